import { setImmediate as nextTurn } from 'node:timers/promises';
import { type BeforeApplicationShutdown, Injectable } from '@nestjs/common';
import { Interval } from '@nestjs/schedule';
import { DataSource, type EntityManager, type QueryRunner } from 'typeorm';
import { Clock, MINUTE, SECOND } from '../clock.js';
import { log } from '../log.js';
import { WakeUps } from './wake-ups.js';

export interface Work {
  /** One bounded pass over what is due in PostgreSQL. True if it found something, and so should be called again. */
  runOnce(): Promise<boolean>;
  /** How often the sweep tries it unprompted. By default, at every sweep. */
  everyMs?: number;
}

interface Loop {
  work: Work;
  running: boolean;
  /** A wake-up came during a pass, perhaps for a row which that pass could not yet see. */
  woken: boolean;
  sweptAt: number;
  complainedAt: number;
}

/** Runs each kind of work in a loop of its own, so that none can delay another. */
@Injectable()
export class Workers implements BeforeApplicationShutdown {
  private readonly loops = new Map<string, Loop>();
  private readonly inHand = new Set<Promise<void>>();
  private readonly wakeOnCommit = new WeakMap<QueryRunner, Set<string>>();
  private readonly shutdown = new AbortController();
  private started = false;
  private progress = 0;

  constructor(
    db: DataSource,
    private readonly clock: Clock,
    private readonly wakeUps: WakeUps,
  ) {
    db.subscribers.push({
      afterTransactionCommit: ({ queryRunner }) => {
        for (const kind of this.wakeOnCommit.get(queryRunner) ?? []) this.wake(kind);
      },
    });
  }

  /** Aborted when the process is told to stop. Long tasks watch it, and hand their work back. */
  get stopping(): AbortSignal {
    return this.shutdown.signal;
  }

  register(kind: string, work: Work): void {
    this.loops.set(kind, { work, running: false, woken: false, sweptAt: 0, complainedAt: 0 });
  }

  /** Never called in a process that only serves the web. */
  start(): void {
    this.started = true;
    this.wakeUps.listen((kind) => {
      this.run(kind);
    });
    this.sweep();
  }

  /**
   * Says that work of this kind is due: to this process if it is free, and to the others if not. Never waits or fails.
   * Without `othersToo`, a process that works leaves the others to their sweep.
   */
  wake(kind: string, { othersToo = true } = {}): void {
    if (!this.started || (othersToo && this.loops.get(kind)?.running)) this.wakeUps.send(kind);
    this.run(kind);
  }

  wakeAfterCommit({ queryRunner }: EntityManager, kind: string): void {
    if (queryRunner)
      this.wakeOnCommit.set(queryRunner, (this.wakeOnCommit.get(queryRunner) ?? new Set<string>()).add(kind));
    else this.wake(kind);
  }

  /** Keeps a task that outlives its pass, such as a call, so that shutdown waits for it. Its end wakes its loop. */
  carry(kind: string, task: Promise<unknown>): void {
    this.hold(
      kind,
      task.finally(() => {
        this.progress += 1;
        this.run(kind);
      }),
    );
  }

  /** Finds whatever no wake-up announced: retries that fell due, expired leases, jobs that Redis lost. */
  @Interval(SECOND / 2)
  sweep(): void {
    const now = this.clock.now().getTime();
    for (const [kind, loop] of this.loops) {
      if (Math.abs(now - loop.sweptAt) < (loop.work.everyMs ?? 0.9 * SECOND)) continue;
      loop.sweptAt = now;
      this.run(kind);
    }
  }

  /** Works until nothing is due. */
  async drain(): Promise<void> {
    let progressBefore;
    do {
      progressBefore = this.progress;
      for (const kind of this.loops.keys()) this.run(kind);
      await this.idle();
    } while (this.progress > progressBefore);
  }

  /** Claims nothing more, and finishes the work in hand. */
  async beforeApplicationShutdown(): Promise<void> {
    this.shutdown.abort();
    await this.idle();
  }

  private run(kind: string): void {
    const loop = this.loops.get(kind);
    if (!loop || !this.started) return;
    loop.woken = true;
    if (!loop.running) this.hold(kind, this.passes(loop));
  }

  private async passes(loop: Loop): Promise<void> {
    loop.running = true;
    try {
      while (loop.woken && !this.stopping.aborted) {
        // Answers that arrived together are heard out first, so that one claim fills all the room that they leave.
        await nextTurn();
        loop.woken = false;
        if (await loop.work.runOnce()) {
          this.progress += 1;
          loop.woken = true;
        }
      }
    } finally {
      loop.running = false;
    }
  }

  private hold(kind: string, task: Promise<unknown>): void {
    const held: Promise<void> = task
      .catch((err: unknown) => {
        // The rows are still due, and the next sweep tries again. An outage should not cost a line per try.
        const loop = this.loops.get(kind);
        if (!loop || Date.now() - loop.complainedAt < MINUTE) return;
        loop.complainedAt = Date.now();
        log.error({ err, kind }, 'Work failed and will be tried again');
      })
      .then(() => void this.inHand.delete(held));
    this.inHand.add(held);
  }

  private async idle(): Promise<void> {
    while (this.inHand.size > 0) await Promise.all(this.inHand);
  }
}
