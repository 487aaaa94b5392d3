import type { EntityManager } from 'typeorm';
import { SECOND } from '../clock.js';
import { isDatabaseOutage } from '../database/outage.js';
import { log } from '../log.js';
import { type Look, type PaymentReader, ProviderUnavailable, type Spend } from '../providers/provider.js';
import type { Source } from '../sources/sources.js';
import type { Workers } from '../work/workers.js';
import { lastSeen } from './attempt.js';
import type { FinishedLook, LookRecorder } from './look-recorder.js';
import { type Claim, LEASE_MS, looksAt, release } from './signals.js';

const MAX_SINGLE_LOOKS = 64;

/** A walk over list pages is for at most this many payments, and for at least this many. */
const MAX_WALK = 5000;
const MIN_WALK = 8;

/** After a walk that found under half of its payments, they are too sparse for pages to pay. */
const REST_AFTER_POOR_WALK_MS = 5 * SECOND;

interface Collaborators {
  claim: (limit: number) => Promise<Claim[]>;
  db: EntityManager;
  recorder: LookRecorder;
  workers: Workers;
}

/**
 * Reads one source's waiting payments: singly while it keeps up, and from list pages when it does not. Either way a
 * payment is leased before the request that reads it begins, so a slow old answer can never overwrite a newer one.
 */
export class SourceReader {
  private readonly record: (look: FinishedLook) => Promise<void>;
  /** About a second of the budget, so that no lease runs out while its read queues. */
  private readonly capacity: number;
  private looking = 0;
  private walking = false;
  private backlog = false;
  private noWalkBefore = 0;

  constructor(
    private readonly source: Source,
    private readonly reader: PaymentReader,
    private readonly using: Collaborators,
  ) {
    this.record = using.recorder.recording(source);
    this.capacity = Math.min(Math.ceil(source.settings.readsPerSecond), MAX_SINGLE_LOOKS);
  }

  async runOnce(allowance: number): Promise<boolean> {
    const { claim, workers } = this.using;
    const kind = looksAt(this.source.name);

    // A few out of a backlog would be too sparse for pages, so a small turn is for single looks.
    const mayWalk = allowance === Infinity && !this.walking && performance.now() >= this.noWalkBefore;
    if (this.backlog && this.reader.lookAtMany && mayWalk) {
      const claims = await claim(Math.min(MAX_WALK, Math.ceil(500 * this.source.settings.readsPerSecond)));
      if (claims.length >= MIN_WALK) {
        this.walking = true;
        workers.carry(
          kind,
          this.walk(claims).finally(() => (this.walking = false)),
        );
        return true;
      }
      this.backlog = false;
      if (claims.length > 0) await release(this.using.db, claims);
    }

    // A read spent on a page does a hundred times the good, so during a walk single looks only keep a foot in the door.
    const room = Math.min((this.walking ? 1 : this.capacity) - this.looking, allowance);
    if (room <= 0) return false;
    const claims = await claim(room);
    this.backlog ||= claims.length === room;
    this.looking += claims.length;
    for (const each of claims)
      workers.carry(
        kind,
        this.lookAt(each).finally(() => (this.looking -= 1)),
      );
    return claims.length > 0;
  }

  private async lookAt(claim: Claim): Promise<void> {
    const result = await this.reader.look(lookFor(claim), this.source.budget.spend).catch(asUnavailable);
    await this.record({ ...claim, result });
  }

  private async walk(claims: Claim[]): Promise<void> {
    const waiting = new Map(claims.map((claim) => [claim.providerReference, claim]));
    const recorded: Promise<void>[] = [];
    const finish = (claim: Claim, result: FinishedLook['result']): void => {
      waiting.delete(claim.providerReference);
      recorded.push(this.record({ ...claim, result }));
      recorded.at(-1)?.catch(() => undefined); // Awaited below.
    };

    const endBy = performance.now() + LEASE_MS / 2;
    const spend: Spend = (request) => {
      if (performance.now() > endBy || this.using.workers.stopping.aborted) throw new WalkEnded();
      return this.source.budget.spend(request);
    };
    try {
      for await (const page of this.reader.lookAtMany?.(claims.map(lookFor), spend) ?? []) {
        for (const payment of page) {
          const claim = waiting.get(payment.providerReference);
          if (claim) finish(claim, { kind: 'payment', payment });
        }
      }
      if (waiting.size > claims.length / 2) this.noWalkBefore = performance.now() + REST_AFTER_POOR_WALK_MS;
    } catch (error) {
      if (!(error instanceof WalkEnded)) {
        const result = asUnavailable(error);
        for (const claim of [...waiting.values()]) finish(claim, result);
      }
    }
    if (waiting.size > 0) await release(this.using.db, [...waiting.values()]);
    await Promise.all(recorded);
  }
}

class WalkEnded extends Error {}

function lookFor({ providerReference, signals, known }: Claim): Look {
  return {
    providerReference,
    hints: signals.flatMap(({ detail }) => (detail ? [detail] : [])),
    known: known && lastSeen(known),
    needsCheckout: signals.some(({ cause }) => cause === 'checkout'),
  };
}

function asUnavailable(err: unknown): FinishedLook['result'] {
  if (err instanceof ProviderUnavailable)
    return { kind: 'unavailable', cause: err.reason, retryAfterMs: err.retryAfterMs };
  if (isDatabaseOutage(err)) throw err;
  log.error({ err }, 'A provider adapter failed');
  return { kind: 'unavailable', cause: 'unreadable_answer', retryAfterMs: null };
}
