import { Injectable } from '@nestjs/common';
import { DataSource, type EntityManager } from 'typeorm';
import { backoffMs } from '../backoff.js';
import { type Problem, WATCH_MS } from '../cases/case.js';
import { Cases } from '../cases/cases.js';
import { after, Clock } from '../clock.js';
import { GroupCommit } from '../database/group-commit.js';
import { isDatabaseOutage } from '../database/outage.js';
import { appendHistory } from '../history/history.js';
import { log } from '../log.js';
import type { Fact, PaymentDeriver, Sight, UnavailableCause } from '../providers/provider.js';
import { sameFigures } from '../providers/provider-payment.js';
import type { Source } from '../sources/sources.js';
import { Workers } from '../work/workers.js';
import { factsOf, storeFacts } from './facts.js';
import { PaymentWriter, type SeenPayment } from './payment-writer.js';
import { aboutPayment } from './payment-problems.js';
import { type Claim, looksAt, postponeSignals, redirectSignals, release, removeSignals } from './signals.js';

/** A provider's reads can lag its own events, but not for long: 1, 2 and 4 seconds. */
const TRIES_FOR_A_LAGGING_READ = 3;

/** Each look holds two or three advisory locks, of which PostgreSQL has some thousands in all. */
const GROUP_SIZE = 250;

export interface FinishedLook extends Claim {
  result: Sight | { kind: 'unavailable'; cause: UnavailableCause; retryAfterMs: number | null };
}

/** Writes what looks found. One transaction serves many of them, and begins with the lease check. */
@Injectable()
export class LookRecorder {
  constructor(
    private readonly db: DataSource,
    private readonly clock: Clock,
    private readonly cases: Cases,
    private readonly payments: PaymentWriter,
    private readonly workers: Workers,
  ) {}

  /** Gives the function that records a source's looks, in groups. */
  recording(source: Source): (look: FinishedLook) => Promise<void> {
    const group = new GroupCommit<FinishedLook>((looks) => this.record(source, looks), {
      size: GROUP_SIZE,
      concurrency: 2,
    });
    return (look) => group.add(look).catch((error: unknown) => this.setAside(source, look, error));
  }

  /** The same for a source without a read API, whose looks happen within the transaction. */
  deriving(source: Source, deriver: PaymentDeriver): (claim: Claim) => Promise<void> {
    const group = new GroupCommit<Claim>((claims) => this.derive(source, deriver, claims), { size: GROUP_SIZE });
    return (claim) => group.add(claim).catch((error: unknown) => this.setAside(source, claim, error));
  }

  /** A payment that cannot be recorded gets a case and a growing pause, like one that cannot be read. */
  private async setAside(source: Source, claim: Claim, err: unknown): Promise<void> {
    if (isDatabaseOutage(err)) throw err;
    log.error({ err, source: source.name, providerReference: claim.providerReference }, 'A look could not be recorded');
    await this.record(source, [
      { ...claim, result: { kind: 'unavailable', cause: 'unreadable_answer', retryAfterMs: null } },
    ]);
  }

  private record(source: Source, finished: FinishedLook[]): Promise<void> {
    return this.db.transaction(async (tx) => {
      const looks = await release(tx, finished);
      const seen = looks.flatMap((claim) =>
        claim.result.kind === 'payment'
          ? [{ claim, payment: claim.result.payment, mayLag: triesOf(claim) < TRIES_FOR_A_LAGGING_READ }]
          : [],
      );
      const outdated = await this.payments.write(tx, source, seen);
      await this.noteUnseen(
        tx,
        looks.filter(({ result }) => result.kind !== 'payment'),
      );

      const served: Claim[] = [];
      const postponed: { claim: Claim; dueAt: Date }[] = [];
      for (const look of looks) {
        const { result } = look;
        if (result.kind === 'alias') {
          await redirectSignals(tx, look, result.providerReference, result.hint);
          this.workers.wakeAfterCommit(tx, looksAt(source.name));
        } else if (outdated.has(look) || isWorthRepeating(look)) {
          const waitMs = Math.max(
            backoffMs(triesOf(look) + 1),
            (result.kind === 'unavailable' && result.retryAfterMs) || 0,
          );
          postponed.push({ claim: look, dueAt: after(this.clock.now(), waitMs) });
        } else {
          served.push(look);
        }
      }
      await postponeSignals(tx, postponed);
      await removeSignals(tx, served);
    });
  }

  /** With nothing to read, a look is: keep the events' facts, and derive the payment from all that we have. */
  private derive(source: Source, deriver: PaymentDeriver, claimed: Claim[]): Promise<void> {
    return this.db.transaction(async (tx) => {
      const claims = await release(tx, claimed);
      const delivered = claims.flatMap(({ providerReference, signals }) =>
        signals.flatMap(({ detail }) =>
          detail ? [{ source: source.name, providerReference, fact: detail as Fact, adopted: true }] : [],
        ),
      );
      await storeFacts(tx, delivered);
      const stored = await factsOf(
        tx,
        source.name,
        claims.map(({ providerReference }) => providerReference),
      );

      const seen = claims.map((claim): SeenPayment => {
        const facts = stored.get(claim.providerReference) ?? [];
        const adopted = facts.filter((each) => each.adopted);
        const payment = deriver.derive(
          claim.providerReference,
          adopted.map(({ fact }) => fact),
        );
        const reported =
          adopted.length === facts.length
            ? payment
            : deriver.derive(
                claim.providerReference,
                facts.map(({ fact }) => fact),
              );
        return { claim, payment: { checkout: null, ...payment }, stillDiffers: !sameFigures(payment, reported) };
      });
      await this.payments.write(tx, source, seen);
      await removeSignals(tx, claims);
    });
  }

  /** A look that shows no payment changes no state: we never guess. It only explains the wait. */
  private async noteUnseen(tx: EntityManager, looks: FinishedLook[]): Promise<void> {
    const now = this.clock.now();
    const problems = looks.flatMap((look): Problem[] => {
      const { result } = look;
      const watchUntil = isWorthRepeating(look) ? after(now, WATCH_MS) : undefined;
      if (result.kind === 'not_found') {
        return [{ ...aboutLook(look), reason: 'account_mismatch', details: { mismatch: 'not_found' }, watchUntil }];
      }
      if (result.kind !== 'unavailable') return [];
      const details = { cause: result.cause };
      return [
        {
          ...aboutLook(look),
          reason: 'provider_unreachable',
          details,
          watchUntil: result.cause === 'key_refused' ? undefined : watchUntil,
        },
      ];
    });
    await this.cases.sync(
      tx,
      { subjects: looks.map((look) => aboutLook(look).subject), reasons: ['provider_unreachable'] },
      problems.filter(({ reason }) => reason === 'provider_unreachable'),
    );
    const answered = looks.filter(({ result }) => result.kind !== 'unavailable');
    await this.cases.sync(
      tx,
      { subjects: answered.map((look) => aboutLook(look).subject), reasons: ['account_mismatch'] },
      problems.filter(({ reason }) => reason === 'account_mismatch'),
    );

    const irrelevant = looks.filter(({ result }) => result.kind === 'irrelevant');
    await appendHistory(
      tx,
      now,
      irrelevant.map((look) => ({
        ...aboutLook(look),
        kind: 'payment',
        message: `${look.source} says that ${look.providerReference} is not a sale.`,
      })),
    );
  }
}

function isWorthRepeating(look: FinishedLook): boolean {
  const { result } = look;
  const mayLag = result.kind === 'not_found' || (result.kind === 'payment' && result.behind === true);
  return result.kind === 'unavailable' || (mayLag && triesOf(look) < TRIES_FOR_A_LAGGING_READ);
}

/** A new signal starts the count again. */
function triesOf({ signals }: Claim): number {
  return signals.reduce((fewest, { tries }) => Math.min(fewest, tries), Infinity);
}

function aboutLook(look: Claim): ReturnType<typeof aboutPayment> {
  const stated = look.signals.find(({ statedReference }) => statedReference !== null)?.statedReference;
  return aboutPayment({ ...look, orderReference: look.known?.orderReference ?? stated ?? null });
}
