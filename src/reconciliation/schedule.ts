import { Injectable } from '@nestjs/common';
import { CronTime } from 'cron';
import { DataSource } from 'typeorm';
import { Clock, SECOND } from '../clock.js';
import { Config } from '../config/config.js';
import { query, sql } from '../database/sql.js';
import { Sources } from '../sources/sources.js';
import { ANNOUNCED_REPORTS } from '../webhook-ingress/event-store.js';
import { Workers } from '../work/workers.js';
import { AlreadyScheduled, Reconciliations } from './reconciliations.js';

/** Starts the runs that nobody asks for: by the clock, and when a provider announces a report. */
@Injectable()
export class Schedule {
  constructor(
    private readonly db: DataSource,
    private readonly clock: Clock,
    private readonly config: Config,
    private readonly sources: Sources,
    private readonly reconciliations: Reconciliations,
    workers: Workers,
  ) {
    workers.register(ANNOUNCED_REPORTS, { runOnce: () => this.startAnnounced(), everyMs: 5 * SECOND });
    if (config.reconciliationSchedule === 'off') return;
    const cron = new CronTime(config.reconciliationSchedule, config.timeZone);
    workers.register('reconciliation-schedule', { runOnce: () => this.startDue(cron), everyMs: 5 * SECOND });
  }

  /** The next time counts from the last scheduled run's start, so one run catches up with any length of downtime. */
  private async startDue(cron: CronTime): Promise<boolean> {
    const lastStarts = await query<{ name: string; at: Date }>(
      this.db.manager,
      sql`SELECT name, coalesce(last.started_at, first_used_at) AS at FROM sources LEFT JOIN LATERAL (
            SELECT started_at, status FROM reconciliations WHERE source = name AND scheduled_for IS NOT NULL
            ORDER BY scheduled_for DESC LIMIT 1) AS last ON true
          WHERE name = ANY(${[...this.config.sources.keys()]}) AND last.status IS DISTINCT FROM 'running'`,
    );
    const due = lastStarts
      .map(({ name, at }) => ({ name, scheduledFor: cron.getNextDateFrom(at, this.config.timeZone).toJSDate() }))
      .filter(({ scheduledFor }) => scheduledFor <= this.clock.now());
    for (const { name, scheduledFor } of due) {
      await this.reconciliations.start(name, { by: null, scheduledFor }).catch((error: unknown) => {
        if (!(error instanceof AlreadyScheduled)) throw error;
      });
    }
    return due.length > 0;
  }

  private startAnnounced(): Promise<boolean> {
    return this.db.transaction(async (tx) => {
      const announced = await query<{ source: string; name: string }>(
        tx,
        sql`DELETE FROM announced_reports WHERE source = ANY(${[...this.config.sources.keys()]}) RETURNING source, name`,
      );
      for (const source of this.sources.all) {
        const names = announced.flatMap((report) => (report.source === source.name ? report.name : []));
        await this.reconciliations.download(tx, source, names.sort());
      }
      return announced.length > 0;
    });
  }
}
