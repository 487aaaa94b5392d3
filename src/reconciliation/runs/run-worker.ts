import { Injectable } from '@nestjs/common';
import { DataSource } from 'typeorm';
import { backoffMs } from '../../backoff.js';
import { after, Clock, SECOND } from '../../clock.js';
import { isDatabaseOutage } from '../../database/outage.js';
import { log } from '../../log.js';
import { ProviderUnavailable, type Spend } from '../../providers/provider.js';
import { type Source, Sources } from '../../sources/sources.js';
import { Workers } from '../../work/workers.js';
import { ChangeWalk } from './change-walk.js';
import { HeldRun, LeaseLost } from './held-run.js';
import { ReportCalendar } from './report-calendar.js';
import { ReportComparison } from './report-comparison.js';
import { ReportIntake } from './report-intake.js';
import { runsOf, withGap } from './run.js';
import { RunEndings } from './run-endings.js';

/** A step that keeps failing is tried again after 1, 2, 4, 8 and 16 seconds, for as long as those fit into this. */
const PATIENCE_MS = 35 * SECOND;

/** Takes runs from stage to stage. Any process can pick one up where another left it. */
@Injectable()
export class RunWorker {
  constructor(
    private readonly db: DataSource,
    private readonly clock: Clock,
    private readonly workers: Workers,
    private readonly walk: ChangeWalk,
    private readonly intake: ReportIntake,
    private readonly comparison: ReportComparison,
    private readonly calendar: ReportCalendar,
    private readonly endings: RunEndings,
    sources: Sources,
  ) {
    for (const source of sources.all) workers.register(runsOf(source.name), { runOnce: () => this.runOnce(source) });
  }

  /** Works on the source's next run until it ends, has to wait, or the process stops. */
  async runOnce(source: Source): Promise<boolean> {
    const held = await HeldRun.claim(this.db, this.clock, source.name);
    if (!held) return false;
    try {
      await this.work(held, source).catch((error: unknown) => this.setBack(held, error));
    } catch (error) {
      if (!(error instanceof LeaseLost)) throw error;
    } finally {
      held.letGo();
    }
    return true;
  }

  private async work(held: HeldRun, source: Source): Promise<void> {
    while (held.run.stage !== 'finished') {
      this.workers.stopping.throwIfAborted();
      await this.step(held, source);
    }
    await this.endings.finish(held);
  }

  private step(held: HeldRun, source: Source): Promise<void> {
    const { payments } = source.provider;
    const spend: Spend = (request) => {
      this.workers.stopping.throwIfAborted();
      return source.budget.spend(request);
    };
    if (payments.kind === 'reader') return this.walk.step(held, { source, reader: payments, spend });
    if (held.run.kind === 'calendar') return this.calendar.check(held);
    if (held.run.stage === 'comparing') return this.comparison.step(held, source, payments);
    return held.run.kind === 'download' ? this.intake.download(held, payments, spend) : this.intake.brokenOff(held);
  }

  private async setBack(held: HeldRun, err: unknown): Promise<void> {
    if (err instanceof LeaseLost) throw err;
    const now = this.clock.now();
    if (this.workers.stopping.aborted) return held.commit({ dueAt: now, leaseToken: null });
    if (isDatabaseOutage(err)) throw err;

    const outage = err instanceof ProviderUnavailable ? err : null;
    if (!outage) log.error({ err, runId: held.run.id }, 'A step of a reconciliation failed');
    const { gaps, reportName } = held.run;
    const failures = held.run.failures + 1;
    const failingSince = held.run.failingSince ?? now;
    const dueAt = after(now, Math.max(backoffMs(failures), outage?.retryAfterMs ?? 0));
    if (outage?.reason !== 'key_refused' && dueAt <= after(failingSince, PATIENCE_MS)) {
      return held.commit({ failures, failingSince, dueAt, leaseToken: null });
    }
    const why = outage ? outage.reason.replaceAll('_', ' ') : 'it met an error of our own, which is in the log';
    const cause = `The run stopped before the end of ${reportName ?? 'its window'}: ${why}.`;
    await this.endings.finish(held, withGap(gaps, { cause }));
  }
}
