import type { EntityManager } from 'typeorm';
import { query, sql } from '../database/sql.js';
import type { Reason } from '../reasons.js';

// Each reads only unfinished work, through a partial index or a queue table, so a long history costs a scrape nothing.

export interface OwedCalls {
  target: string;
  action: 'fulfil' | 'revoke';
  count: number;
  /** Null where none is for an order that is still owed. */
  oldestPaidAt: Date | null;
}

export function owedCalls(db: EntityManager): Promise<OwedCalls[]> {
  return query(
    db,
    sql`SELECT target, action, count(*), min(owed_since) FILTER (WHERE demand = 'owed') AS oldest_paid_at
        FROM fulfilments WHERE status IN ('pending', 'unknown', 'failed') GROUP BY target, action`,
  );
}

export function unclosedCases(db: EntityManager): Promise<{ reason: Reason; status: string; count: number }[]> {
  return query(db, sql`SELECT reason, status, count(*) FROM cases WHERE status <> 'closed' GROUP BY reason, status`);
}

export interface SourceStanding {
  source: string;
  firstUsedAt: Date;
  waitingEvents: number;
  oldestWaitingAt: Date | null;
  reconciledAt: Date | null;
}

export function sourceStandings(db: EntityManager, names: string[]): Promise<SourceStanding[]> {
  return query(
    db,
    sql`SELECT name AS source, first_used_at, coalesce(waiting.count, 0) AS waiting_events,
          (SELECT received_at FROM events WHERE id = waiting.first_id) AS oldest_waiting_at,
          (SELECT finished_at FROM reconciliations WHERE source = name AND status = 'complete' ORDER BY id DESC LIMIT 1) AS reconciled_at
        FROM sources LEFT JOIN (
          SELECT source, count(*), min(id) AS first_id FROM signals WHERE is_event GROUP BY source
        ) AS waiting ON waiting.source = name
        WHERE name = ANY(${names})`,
  );
}
