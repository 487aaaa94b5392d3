import { Injectable } from '@nestjs/common';
import { DataSource } from 'typeorm';
import { after, Clock, DAY, HOUR } from '../clock.js';
import { Config } from '../config/config.js';
import { query, sql } from '../database/sql.js';
import { Workers } from '../work/workers.js';

const BATCH_SIZE = 500;

/**
 * Deletes old events that have nothing left to do. One that is delivered again afterwards counts as new, and causes a
 * look like any other: what rules out a second effect is the order's fulfilment row, which is never pruned.
 */
@Injectable()
export class EventPruner {
  /** Where the walk has got to, so that the events that must stay are passed once and hold up no others. */
  private lastId = 0;

  constructor(
    private readonly db: DataSource,
    private readonly clock: Clock,
    private readonly config: Config,
    private readonly workers: Workers,
  ) {
    workers.register('old-events', { runOnce: () => this.runOnce(), everyMs: HOUR });
  }

  /** Passing events that must stay is not work done, so a pass goes on until it prunes some or the walk ends. */
  private async runOnce(): Promise<boolean> {
    let pruned;
    do pruned = await this.pruneNextBatch();
    while (pruned === 0 && this.lastId > 0 && !this.workers.stopping.aborted);
    return pruned > 0;
  }

  /** Ids rise with time, so the walk follows the primary key, and ends at a batch in which no event is old. */
  private async pruneNextBatch(): Promise<number> {
    const oldBefore = after(this.clock.now(), -this.config.eventRetentionDays * DAY);
    const [batch] = await query<{ lastId: number | null; pruned: number }>(
      this.db.manager,
      sql`WITH old AS MATERIALIZED (
            SELECT * FROM (SELECT * FROM events WHERE id > ${this.lastId} ORDER BY id LIMIT ${BATCH_SIZE}) AS next
            WHERE received_at < ${oldBefore}
          ), executed AS (
            SELECT id FROM old AS event
            LEFT JOIN LATERAL (
              SELECT order_reference FROM payment_attempts
              WHERE (provider_reference, source) = (event.provider_reference, event.source) OFFSET 0
            ) AS attempt ON true
            WHERE NOT EXISTS (
                SELECT FROM signals
                WHERE (provider_reference, source, id) = (event.provider_reference, event.source, event.id) OFFSET 0)
              AND NOT EXISTS (
                SELECT FROM cases WHERE status <> 'closed' AND (
                  (provider_reference, source) = (event.provider_reference, event.source)
                  OR order_reference = attempt.order_reference
                  OR standing AND subject = 'event:' || event.source || ':' || event.key) OFFSET 0)
              AND NOT EXISTS (
                SELECT FROM fulfilments
                WHERE order_reference = attempt.order_reference AND status IN ('pending', 'unknown', 'failed') OFFSET 0)
          ), pruned AS (
            DELETE FROM events WHERE id = ANY(ARRAY(
              SELECT id FROM events WHERE id = ANY(ARRAY(SELECT id FROM executed)) FOR UPDATE SKIP LOCKED))
            RETURNING id
          )
          SELECT max(id) AS last_id, (SELECT count(*) FROM pruned) AS pruned FROM old`,
    );
    this.lastId = batch?.lastId ?? 0;
    return batch?.pruned ?? 0;
  }
}
