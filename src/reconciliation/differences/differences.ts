import { Injectable } from '@nestjs/common';
import type { EntityManager } from 'typeorm';
import { type Problem, subjectOf } from '../../cases/case.js';
import { Cases } from '../../cases/cases.js';
import { insert, query, sql } from '../../database/sql.js';
import { groupBy } from '../../group-by.js';
import { type Attempt, paymentId, statedReference } from '../../payment-attempts/attempt.js';
import { Attempts } from '../../payment-attempts/attempts.js';
import { belongsElsewhere } from '../../payment-attempts/decide-attempt.js';
import { factsOf, storeFacts } from '../../payment-attempts/facts.js';
import type { Fact, PaymentDeriver } from '../../providers/provider.js';
import type { ProviderPayment } from '../../providers/provider-payment.js';
import type { Source } from '../../sources/sources.js';
import { decideDifference, describeDifference, endedBefore, type Side } from './decide-difference.js';

/** What a read API said about a payment. */
export interface Statement {
  providerReference: string;
  /** Null if the provider does not know it. */
  payment: ProviderPayment | null;
  /** When the request began. */
  readAt: Date;
  /** From a page of changes, which may leave out what only a look reads. */
  listed?: boolean;
}

/** What a report's rows say about a payment. */
export interface Reported {
  providerReference: string;
  facts: Fact[];
  /** They only confirm what earlier rows booked. */
  onlyConfirms: boolean;
}

/** `in_hand`: an event has brought news as fresh as ours, or is about to. `dismissed`: it differs, and a person knows. */
export const OUTCOMES = ['agrees', 'differs', 'dismissed', 'in_hand', 'other_system'] as const;

export interface Finding {
  providerReference: string;
  orderReference: string | null;
  outcome: (typeof OUTCOMES)[number] | 'not_found' | 'needs_look';
}

interface Pair {
  providerReference: string;
  orderReference: string | null;
  attempt: Attempt | undefined;
  ours: Side | null;
  theirs: ProviderPayment | null;
  /** Where it is known without comparing. */
  outcome?: Finding['outcome'];
}

/** Sets the provider's word beside ours, and keeps one case for each payment that differs. It changes no order. */
@Injectable()
export class Differences {
  constructor(
    private readonly attempts: Attempts,
    private readonly cases: Cases,
  ) {}

  async compareRead(tx: EntityManager, source: Source, read: Statement[], horizon: Date | null): Promise<Finding[]> {
    if (read.length === 0) return [];
    const references = read.map(({ providerReference }) => providerReference);
    const checkouts = read.flatMap(({ payment }) => payment?.checkout?.id ?? []);
    const attemptOf = await this.lock(tx, source, [...references, ...checkouts]);
    const queued = await queuedEvents(tx, source, [...references, ...checkouts]);

    const pairs = read.map(({ providerReference, payment, readAt, listed }): Pair => {
      const checkoutId = payment?.checkout?.id ?? providerReference;
      const attempt = attemptOf(providerReference);
      const pair = pairUp(source, providerReference, attempt, payment, attemptOf(checkoutId));
      if (queued.has(providerReference) || queued.has(checkoutId) || (attempt?.lookedAt && attempt.lookedAt > readAt)) {
        return { ...pair, outcome: 'in_hand' };
      }
      return listed && payment && isUnsaid(pair, payment, horizon) ? { ...pair, outcome: 'needs_look' } : pair;
    });
    return this.record(tx, source, pairs, horizon);
  }

  /** A report's facts are kept only for payments that they would change, and count for nothing until they are adopted. */
  async compareReported(
    tx: EntityManager,
    source: Source,
    deriver: PaymentDeriver,
    reported: Reported[],
    horizon: Date | null,
  ): Promise<Finding[]> {
    const references = reported.map(({ providerReference }) => providerReference);
    const attemptOf = await this.lock(tx, source, references);
    const queued = await queuedEvents(tx, source, references);
    const stored = await factsOf(tx, source.name, references);

    const pairs = reported.map(({ providerReference: reference, facts, onlyConfirms }): Pair => {
      const known = stored.get(reference) ?? [];
      // No later run reads this report again, so a queued event is counted as ours now rather than waited for.
      const coming = queued.get(reference)?.flatMap(({ detail }) => detail ?? []) ?? [];
      const theirs = deriver.derive(reference, [...facts, ...coming, ...known.map(({ fact }) => fact)]);
      const pair = pairUp(source, reference, attemptOf(reference), theirs);
      // Had it been booked in our time, we would have that day's report, or a case about its absence.
      const isOlderThanUs = horizon && onlyConfirms && known.length === 0 && coming.length === 0;
      if (isOlderThanUs) return { ...pair, outcome: pair.outcome ?? 'agrees' };
      if (coming.length === 0) return pair;
      const adopted = known.flatMap((each) => (each.adopted ? each.fact : []));
      return { ...pair, ours: deriver.derive(reference, [...coming, ...adopted]) };
    });

    const findings = await this.record(tx, source, pairs, horizon);
    const differing = reported.filter((_, index) => ['differs', 'dismissed'].includes(findings[index]?.outcome ?? ''));
    await storeFacts(
      tx,
      differing.flatMap(({ providerReference, facts }) =>
        facts.map((fact) => ({ source: source.name, providerReference, fact, adopted: false })),
      ),
    );
    return findings;
  }

  /** Under a payment's lock no look can be recorded between our reading it and our raising its case. */
  private async lock(tx: EntityManager, { name: source }: Source, references: string[]): Promise<AttemptOf> {
    const keys = references.map((providerReference) => ({ source, providerReference }));
    const attempts = await this.attempts.lock(tx, keys);
    return (providerReference) => attempts.get(paymentId({ source, providerReference }));
  }

  private async record(tx: EntityManager, { name }: Source, pairs: Pair[], horizon: Date | null): Promise<Finding[]> {
    const compared = pairs.filter(({ outcome }) => !outcome);
    const imported = await importedAmong(tx, compared);
    const subjects: string[] = [];
    const problems = new Map<string, Problem>();
    for (const pair of compared) {
      const { providerReference, orderReference, ours, theirs } = pair;
      const subject = subjectOf.payment(name, providerReference);
      const kind = decideDifference({ ours, theirs, imported: imported.has(pair), horizon });
      // What lies before this run's horizon may be a difference to a run that was asked to go further back.
      if (kind || ours || !theirs || !horizon || !endedBefore(theirs, horizon)) subjects.push(subject);
      if (!kind) continue;
      const details = describeDifference(kind, name, providerReference, pair);
      const about = { subject, source: name, providerReference, orderReference };
      problems.set(providerReference, { ...about, reason: 'reconciliation_difference', details });
    }
    await this.cases.sync(tx, { subjects, reasons: ['reconciliation_difference'] }, [...problems.values()]);
    const dismissed = await dismissedAmong(tx, [...problems.values()]);

    const foreign = pairs.filter(({ outcome, attempt }) => outcome === 'other_system' && !attempt);
    const foreignRows = foreign.map(({ providerReference }) => ({ providerReference, source: name }));
    await insert(tx, 'foreign_payments', foreignRows, sql`ON CONFLICT DO NOTHING`);

    return pairs.map(({ providerReference, orderReference, theirs, outcome }) => {
      if (problems.has(providerReference)) outcome = dismissed.has(providerReference) ? 'dismissed' : 'differs';
      return { providerReference, orderReference, outcome: outcome ?? (theirs ? 'agrees' : 'not_found') };
    });
  }
}

type AttemptOf = (providerReference: string) => Attempt | undefined;

/** `viaCheckout` is the attempt of the payment's checkout, which the shop may have linked before it was paid. */
function pairUp(
  { settings }: Source,
  providerReference: string,
  attempt: Attempt | undefined,
  theirs: ProviderPayment | null,
  viaCheckout?: Attempt,
): Pair {
  const bound = attempt?.orderReference ?? viaCheckout?.orderReference ?? null;
  const stated = (theirs && statedReference(theirs)) ?? (attempt ? statedReference(attempt) : null);
  const recurring = Boolean(theirs?.recurring) || Boolean(attempt?.recurring);
  const elsewhere = bound === null && belongsElsewhere(stated, recurring, settings);
  return {
    providerReference,
    orderReference: elsewhere ? null : (bound ?? stated),
    attempt,
    ours: attempt?.lookedAt ? attempt : null,
    theirs,
    outcome: elsewhere ? 'other_system' : undefined,
  };
}

/** Whether a page leaves out something that decides the comparison: a dispute, or whose payment this is. */
function isUnsaid({ ours }: Pair, theirs: ProviderPayment, horizon: Date | null): boolean {
  if (ours?.dispute && theirs.dispute === null) return true;
  const isNameless = theirs.ownReference === null && theirs.checkout === undefined && !theirs.recurring;
  return isNameless && !ours && decideDifference({ ours, theirs, imported: false, horizon }) !== null;
}

async function queuedEvents(
  tx: EntityManager,
  source: Source,
  references: string[],
): Promise<Map<string, { detail: Fact | null }[]>> {
  const signals = await query<{ providerReference: string; detail: Fact | null }>(
    tx,
    sql`SELECT provider_reference, detail FROM signals
        WHERE provider_reference = ANY(${references}) AND source = ${source.name} AND is_event`,
  );
  return groupBy(signals, ({ providerReference }) => providerReference);
}

/** An import vouches for the payment that it linked, and otherwise for what was paid before the order reached us. */
async function importedAmong(tx: EntityManager, pairs: Pair[]): Promise<Set<Pair>> {
  const unread = pairs.filter(({ ours, orderReference }) => orderReference && (!ours || ours.state === 'unknown'));
  if (unread.length === 0) return new Set();
  const orders = await query<{ reference: string; registeredAt: Date }>(
    tx,
    sql`SELECT reference, registered_at FROM orders
        WHERE reference = ANY(${unread.map(({ orderReference }) => orderReference)}) AND imported_fulfilled`,
  );
  const importedAt = new Map<string | null, Date>(orders.map((order) => [order.reference, order.registeredAt]));
  return new Set(
    unread.filter(({ orderReference, attempt, theirs }) => {
      const at = importedAt.get(orderReference);
      return at && (attempt?.linked === true || !theirs?.createdAt || theirs.createdAt < at);
    }),
  );
}

/** The provider references of those problems whose case a person has closed. */
export async function dismissedAmong(tx: EntityManager, problems: Problem[]): Promise<Set<string>> {
  if (problems.length === 0) return new Set();
  const closed = await query<{ providerReference: string }>(
    tx,
    sql`SELECT provider_reference FROM cases WHERE standing AND subject = ANY(${problems.map(({ subject }) => subject)})
          AND reason = 'reconciliation_difference' AND status = 'closed'`,
  );
  return new Set(closed.map(({ providerReference }) => providerReference));
}
