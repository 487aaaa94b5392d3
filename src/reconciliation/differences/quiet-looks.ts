import type { EntityManager } from 'typeorm';
import type { Clock } from '../../clock.js';
import { query, sql } from '../../database/sql.js';
import { type Attempt, lastSeen } from '../../payment-attempts/attempt.js';
import { type JsonObject, type Look, type PaymentReader, ProviderUnavailable } from '../../providers/provider.js';
import type { Spend } from '../../providers/provider.js';
import type { Source } from '../../sources/sources.js';
import type { Statement } from './differences.js';

/** A refund leads to its charge, and that to its payment. */
const MAX_ALIASES = 3;

export interface Reading {
  source: Source;
  reader: PaymentReader;
  spend: Spend;
}

export interface Wanted {
  providerReference: string;
  hints: JsonObject[];
}

export interface Sightings {
  /** The wanted references that this settles. */
  answered: string[];
  /** Under the payments' own references, which may be other ones. */
  statements: Statement[];
  unreadable: string[];
}

/** Reads payments as a look would, from list pages where that pays, but takes no lease and changes nothing. */
export async function* lookWithoutWriting(
  db: EntityManager,
  clock: Clock,
  reading: Reading,
  wanted: Wanted[],
): AsyncGenerator<Sightings> {
  const left = new Map((await looksFor(db, reading.source, wanted)).map((look) => [look.providerReference, look]));

  const readAt = clock.now();
  for await (const page of reading.reader.lookAtMany?.([...left.values()], reading.spend) ?? []) {
    const statements = page.map((payment) => ({ providerReference: payment.providerReference, payment, readAt }));
    const answered = page.map(({ providerReference }) => providerReference).filter((each) => left.delete(each));
    yield { answered, statements, unreadable: [] };
  }

  for (const [reference, look] of left) {
    const statements = await lookAtOne(db, clock, reading, look).catch((error: unknown) => {
      // One payment that can never be read must not hide the others.
      if (error instanceof ProviderUnavailable && error.reason === 'unreadable_answer') return null;
      throw error;
    });
    yield { answered: [reference], statements: statements ?? [], unreadable: statements ? [] : [reference] };
  }
}

/** Gives no statement about an object that is no sale. */
async function lookAtOne(db: EntityManager, clock: Clock, reading: Reading, first: Look): Promise<Statement[]> {
  let look: Look | undefined = first;
  for (let aliases = 0; look && aliases <= MAX_ALIASES; aliases += 1) {
    const readAt = clock.now();
    const sight = await reading.reader.look(look, reading.spend);
    if (sight.kind === 'irrelevant') return [];
    if (sight.kind !== 'alias') {
      const payment = sight.kind === 'payment' ? sight.payment : null;
      return [{ providerReference: look.providerReference, payment, readAt }];
    }
    const hints: JsonObject[] = sight.hint ? [...look.hints, sight.hint] : look.hints;
    [look] = await looksFor(db, reading.source, [{ providerReference: sight.providerReference, hints }]);
  }
  throw new ProviderUnavailable('unreadable_answer');
}

async function looksFor(db: EntityManager, source: Source, wanted: Wanted[]): Promise<Look[]> {
  const attempts = await query<Attempt>(
    db,
    sql`SELECT * FROM payment_attempts
        WHERE provider_reference = ANY(${wanted.map(({ providerReference }) => providerReference)}) AND source = ${source.name}`,
  );
  const known = new Map(attempts.map((attempt) => [attempt.providerReference, lastSeen(attempt)]));
  return wanted.map((each) => ({ ...each, known: known.get(each.providerReference) ?? null, needsCheckout: false }));
}
