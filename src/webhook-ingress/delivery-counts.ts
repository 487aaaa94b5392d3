import { type BeforeApplicationShutdown, Injectable } from '@nestjs/common';
import { Interval } from '@nestjs/schedule';
import { DataSource } from 'typeorm';
import { Clock, MINUTE, SECOND } from '../clock.js';
import { insert, query, sql } from '../database/sql.js';
import { log } from '../log.js';
import type { RefusalCause } from '../providers/provider.js';

export type Refusal =
  RefusalCause | 'unknown_source' | 'body_too_large' | 'body_too_slow' | 'body_compressed' | 'not_stored';

/** Stands for every name that is not configured, so that made-up names take no space. */
export const UNKNOWN_SOURCE = '(unknown)';

export interface DeliveryCount {
  source: string;
  outcome: Refusal | 'accepted';
  count: number;
  lastAt: Date;
}

/** Counts deliveries by source and outcome. A flood of any size costs one row, and one line of log a minute. */
@Injectable()
export class DeliveryCounts implements BeforeApplicationShutdown {
  private readonly tallies = new Map<string, DeliveryCount & { loggedAt: number }>();

  constructor(
    private readonly db: DataSource,
    private readonly clock: Clock,
  ) {}

  count(source: string, outcome: DeliveryCount['outcome']): void {
    const lastAt = this.clock.now();
    const tally = this.tallies.get(`${source} ${outcome}`) ?? { source, outcome, count: 0, lastAt, loggedAt: 0 };
    this.tallies.set(`${source} ${outcome}`, tally);
    tally.count += 1;
    tally.lastAt = lastAt;
    if (outcome === 'accepted' || Date.now() - tally.loggedAt < MINUTE) return;
    tally.loggedAt = Date.now();
    log.warn({ source, cause: outcome }, 'A delivery was refused');
  }

  /** Of all processes, since the database was created. */
  async all(): Promise<DeliveryCount[]> {
    await this.flush();
    return query(this.db.manager, sql`SELECT * FROM delivery_counts ORDER BY source, outcome`);
  }

  @Interval(2 * SECOND)
  async flush(): Promise<void> {
    const due = [...this.tallies.values()].filter(({ count }) => count > 0);
    const rows = due.map(({ source, outcome, count, lastAt }) => ({ source, outcome, count, lastAt }));
    for (const tally of due) tally.count = 0;
    await insert(
      this.db.manager,
      'delivery_counts',
      rows,
      sql`ORDER BY source, outcome ON CONFLICT (source, outcome) DO UPDATE
          SET count = delivery_counts.count + excluded.count, last_at = greatest(delivery_counts.last_at, excluded.last_at)`,
    ).catch(() => {
      // The database is down. The counts wait for the next flush.
      for (const [index, tally] of due.entries()) tally.count += rows[index]?.count ?? 0;
    });
  }

  beforeApplicationShutdown(): Promise<void> {
    return this.flush();
  }
}
