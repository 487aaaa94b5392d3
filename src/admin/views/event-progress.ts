import type { EntityManager } from 'typeorm';
import { query, type Sql, sql } from '../../database/sql.js';
import { notFound } from '../../http/problem.js';

export const EVENT_STAGES = ['received', 'applied', 'executed'] as const;
export type EventStage = (typeof EVENT_STAGES)[number];

/** An event and how far it has come. The stage is derived from the work still owed, so the two cannot disagree. */
export interface EventProgress {
  id: number;
  source: string;
  key: string;
  type: string;
  providerReference: string | null;
  receivedAt: Date;
  deliveries: number;
  orderReference: string | null;
  stage: EventStage;
  /** The unclosed case that holds it up. */
  caseId: number | null;
  /** A target to which a call for its order is owed. */
  owedTarget: string | null;
}

export async function eventWith(db: EntityManager, id: number): Promise<EventProgress> {
  const [event] = await query<EventProgress>(db, withProgress(sql`SELECT * FROM events WHERE id = ${id}`));
  if (!event) throw notFound('event');
  return event;
}

/**
 * Adds the columns of `EventProgress` to rows of `events`, by a few index look-ups each.
 * - An event that still waits for its look is held up only by a case about that look.
 * - One that saw its order fulfilled has done its work, and a later dispute or revocation does not open it again.
 * - Of several cases, one that needs a person comes first.
 */
export function withProgress(events: Sql): Sql {
  const ofItsPayment = sql`(provider_reference, source) = (event.provider_reference, event.source)`;
  return sql`
    SELECT event.*, obstacle.id AS case_id, calls.owed_target,
      CASE WHEN signal.waits OR (obstacle.id IS NOT NULL AND event.kind <> 'payment') THEN 'received'
           WHEN obstacle.id IS NOT NULL OR calls.owed_target IS NOT NULL THEN 'applied'
           ELSE 'executed' END AS stage,
      coalesce(
        attempt.order_reference,
        (SELECT max(stated_reference) FROM signals WHERE ${ofItsPayment}),
        (SELECT max(order_reference || '') FROM cases WHERE ${ofItsPayment})) AS order_reference
    FROM (${events}) AS event
    LEFT JOIN LATERAL (SELECT true AS waits FROM signals WHERE ${ofItsPayment} AND id = event.id OFFSET 0) AS signal ON true
    LEFT JOIN LATERAL (SELECT order_reference FROM payment_attempts WHERE ${ofItsPayment} OFFSET 0) AS attempt ON true
    LEFT JOIN LATERAL (
      SELECT min(target) FILTER (WHERE status IN ('pending', 'unknown', 'failed') AND (fulfilled_at >= event.received_at) IS NOT TRUE) AS owed_target,
             CASE WHEN every(fulfilled_at IS NOT NULL) AND max(fulfilled_at) >= event.received_at THEN max(fulfilled_at) END AS finished_at
      FROM fulfilments WHERE order_reference = attempt.order_reference
    ) AS calls ON true
    LEFT JOIN LATERAL (
      SELECT id FROM (
        SELECT id, status, reason, created_at FROM cases WHERE ${ofItsPayment}
        UNION ALL
        SELECT id, status, reason, created_at FROM cases
        WHERE order_reference = attempt.order_reference AND provider_reference IS NULL
        UNION ALL
        SELECT id, status, reason, created_at FROM cases
        WHERE event.kind = 'unreadable' AND standing AND subject = 'event:' || event.source || ':' || event.key
        OFFSET 0
      ) AS related
      WHERE ${HOLDS_UP_EVENTS} AND CASE
        WHEN signal.waits OR event.kind = 'misdirected' THEN reason IN ('provider_unreachable', 'account_mismatch')
        ELSE reason <> 'provider_unreachable' AND (created_at > calls.finished_at AND reason <> 'duplicate_payment') IS NOT TRUE END
      ORDER BY status, id LIMIT 1
    ) AS obstacle ON true`;
}

/** Of cases. A reconciliation's are about the events that never came. */
export const HOLDS_UP_EVENTS = sql`status <> 'closed' AND reason NOT IN ('reconciliation_difference', 'reconciliation_incomplete')`;
