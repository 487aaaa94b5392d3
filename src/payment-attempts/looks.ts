import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import { DataSource, type EntityManager } from 'typeorm';
import { Clock, MINUTE, SECOND } from '../clock.js';
import { Sources } from '../sources/sources.js';
import { Workers } from '../work/workers.js';
import { paymentId, type PaymentKey } from './attempt.js';
import { Attempts } from './attempts.js';
import { LookRecorder } from './look-recorder.js';
import { AT_ONCE, claimDue, looksAt, stillWaiting } from './signals.js';
import { SourceReader } from './source-reader.js';

/** A rush of deliveries is over when none has been reported for this long. */
const RUSH_LULL_MS = 60;

/** During a rush, looks take one small turn this often. */
const RUSH_TURN_MS = 500;
const RUSH_TURN_SIZE = 32;

/** One that lasts longer than this is the new normal, and looks get their full share again. */
const LONGEST_RUSH_MS = 10 * SECOND;

const DERIVED_AT_ONCE = 250;

/** The workers that turn signals into payment states: one loop per source. */
@Injectable()
export class Looks {
  private rush = { beganAt: -Infinity, reportedAt: -Infinity };

  constructor(
    private readonly db: DataSource,
    private readonly clock: Clock,
    private readonly sources: Sources,
    private readonly attempts: Attempts,
    private readonly workers: Workers,
    recorder: LookRecorder,
  ) {
    for (const source of sources.all) {
      const { payments } = source.provider;
      const claim = (limit: number): ReturnType<typeof claimDue> =>
        claimDue(db.manager, source.name, limit, clock.now());
      if (payments.kind === 'reader') {
        const reader = new SourceReader(source, payments, { claim, db: db.manager, recorder, workers });
        workers.register(looksAt(source.name), { runOnce: async () => reader.runOnce(await this.turn()) });
        continue;
      }
      const derived = recorder.deriving(source, payments);
      workers.register(looksAt(source.name), {
        runOnce: async () => {
          const claims = await claim(Math.min(await this.turn(), DERIVED_AT_ONCE));
          await Promise.all(claims.map(derived));
          return claims.length > 0;
        },
      });
    }
  }

  /**
   * Acknowledging comes first: a provider gives up on a slow answer, while a stored event can wait. It also pays, since
   * a payment's events then share one look, and many payments one page.
   */
  reportRush(): void {
    const now = performance.now();
    this.rush = { beganAt: now - this.rush.reportedAt < SECOND ? this.rush.beganAt : now, reportedAt: now };
  }

  /**
   * Has the workers look at payments afresh, and waits for that. Gives the `paymentId` of each that could not be read.
   * `prepare` commits together with the request.
   */
  async lookAgain(payments: PaymentKey[], prepare?: (tx: EntityManager) => Promise<void>): Promise<Set<string>> {
    if (payments.length === 0) return new Set();
    const configured = payments.filter(({ source }) => this.sources.find(source));
    const unread = payments.filter(({ source }) => !this.sources.find(source));
    // One person's request goes ahead of a backlog. A bulk of them takes its place in it, and has the time.
    const [dueAt, patienceMs] = payments.length <= 10 ? [AT_ONCE, 12 * SECOND] : [this.clock.now(), 5 * MINUTE];
    let waiting = await this.db.transaction(async (tx) => {
      await prepare?.(tx);
      return this.attempts.requestLooks(tx, configured, { cause: 'retry', dueAt });
    });

    let progressAt = performance.now();
    for (let pauseMs = 10; waiting.length > 0 && performance.now() - progressAt < patienceMs; pauseMs *= 1.5) {
      await sleep(Math.min(pauseMs, 200), null, { signal: this.workers.stopping });
      const left = await stillWaiting(this.db.manager, waiting);
      unread.push(...left.filter(({ tries }) => tries > 0));
      if (left.length < waiting.length) progressAt = performance.now();
      waiting = left.filter(({ tries }) => tries === 0);
    }
    return new Set([...unread, ...waiting].map(paymentId));
  }

  /** Waits out a rush, or one turn of it. Gives how many payments may then be taken on. */
  private async turn(): Promise<number> {
    const startedAt = performance.now();
    while (performance.now() - this.rush.reportedAt < RUSH_LULL_MS && startedAt - this.rush.beganAt < LONGEST_RUSH_MS) {
      if (performance.now() - startedAt >= RUSH_TURN_MS) return RUSH_TURN_SIZE;
      await sleep(RUSH_LULL_MS / 6);
    }
    return Infinity;
  }
}
