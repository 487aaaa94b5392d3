import { ApiProperty } from '@nestjs/swagger';
import type { EntityManager } from 'typeorm';
import { query, type Sql, sql } from '../../database/sql.js';
import { HISTORY_KINDS, type HistoryKind } from '../../history/history.js';
import { OptionalText } from '../../http/properties.js';

const MAX_ENTRIES = 500;

export class HistoryEntry {
  @ApiProperty() at!: Date;
  @ApiProperty({ enum: [...HISTORY_KINDS, 'delivery'] }) kind!: HistoryKind | 'delivery';
  @ApiProperty({ description: 'What happened, in plain words.' }) message!: string;
  @OptionalText("Null for the system's own decisions.") actor!: string | null;
  @OptionalText('What the actor wrote, unless it has been erased.') note!: string | null;
  @OptionalText() source!: string | null;
  @OptionalText() providerReference!: string | null;
  @ApiProperty({ type: 'integer', nullable: true }) caseId!: number | null;
  @ApiProperty({ type: 'integer', nullable: true }) eventId!: number | null;
}

export class Timeline {
  @ApiProperty({ type: [HistoryEntry], description: `Oldest first; the latest ${MAX_ENTRIES} at most.` })
  history!: HistoryEntry[];
  @ApiProperty({ description: 'Earlier entries were left out.' }) historyTruncated!: boolean;
}

export function timelineOfCase(db: EntityManager, id: number): Promise<Timeline> {
  return timeline(db, decisions(sql`SELECT * FROM history WHERE case_id = ${id}`));
}

/** The order's own lines, those that its payments got before they were known to be its, and their deliveries. */
export function timelineOfOrder(db: EntityManager, reference: string): Promise<Timeline> {
  return timeline(
    db,
    sql`WITH payment AS (${paymentsOf(reference)})
        ${decisions(
          sql`SELECT * FROM history WHERE order_reference = ${reference}
              UNION ALL
              SELECT line.* FROM payment, LATERAL (
                SELECT * FROM history WHERE (provider_reference, source) = (payment.provider_reference, payment.source)
                  AND order_reference IS DISTINCT FROM ${reference} OFFSET 0) AS line`,
        )}
        UNION ALL
        SELECT received_at, 'delivery',
               format('%s delivered %s (%s)%s.', event.source, type, key, CASE WHEN deliveries > 1 THEN format(', %s times', deliveries) END),
               null, null, event.source, event.provider_reference, null, id, id
        FROM payment, LATERAL (${EVENTS_OF_PAYMENT}) AS event`,
  );
}

/** The payments that count for an order, that a case connects with it, or whose waiting events name it. */
export function paymentsOf(reference: string): Sql {
  return sql`SELECT provider_reference, source FROM payment_attempts WHERE order_reference = ${reference}
             UNION SELECT provider_reference, source FROM cases WHERE order_reference = ${reference} AND provider_reference IS NOT NULL
             UNION SELECT provider_reference, source FROM signals WHERE stated_reference = ${reference}`;
}

/** For a lateral join to a row named `payment`. */
export const EVENTS_OF_PAYMENT = sql`SELECT * FROM events WHERE provider_reference = payment.provider_reference AND source || '' = payment.source OFFSET 0`;

function decisions(lines: Sql): Sql {
  return sql`SELECT at, kind, message, actor, (SELECT text FROM notes WHERE id = note_id) AS note,
                    source, provider_reference, case_id, null::bigint AS event_id, id AS position
             FROM (${lines}) AS line`;
}

async function timeline(db: EntityManager, entries: Sql): Promise<Timeline> {
  const latest = await query<HistoryEntry>(
    db,
    sql`SELECT at, kind, message, actor, note, source, provider_reference, case_id, event_id FROM (${entries}) AS entry
        ORDER BY at DESC, kind = 'delivery', position DESC LIMIT ${MAX_ENTRIES + 1}`,
  );
  return { history: latest.slice(0, MAX_ENTRIES).reverse(), historyTruncated: latest.length > MAX_ENTRIES };
}
