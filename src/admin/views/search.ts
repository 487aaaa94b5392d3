import { ApiProperty } from '@nestjs/swagger';
import type { EntityManager } from 'typeorm';
import { query, type Sql, sql } from '../../database/sql.js';
import { OptionalInstant, OptionalText } from '../../http/properties.js';
import { FINANCIAL_STATUSES, type FinancialStatus } from '../../orders/order.js';
import { isProviderId } from '../../references.js';
import { withProgress } from './event-progress.js';

const HIT_KINDS = ['order', 'payment', 'checkout', 'event'] as const;

export class SearchHit {
  @ApiProperty({ enum: HIT_KINDS }) kind!: (typeof HIT_KINDS)[number];
  @ApiProperty({ description: 'The reference or id that matched.' }) match!: string;
  @OptionalText('Null for a payment or event that names no order.') orderReference!: string | null;
  @OptionalText() source!: string | null;
  @OptionalText() providerReference!: string | null;
  @ApiProperty({ type: 'integer', nullable: true, description: 'An unclosed case about it.' }) caseId!: number | null;
  @ApiProperty({ enum: FINANCIAL_STATUSES, nullable: true, description: 'Null unless the order is registered.' })
  financialStatus!: FinancialStatus | null;
  @ApiProperty({ type: 'integer', nullable: true }) amountMinor!: number | null;
  @OptionalText() currency!: string | null;
  @OptionalInstant() registeredAt!: Date | null;
}

/** Sorts after every other character. */
const LAST_CHARACTER = '\u{10FFFF}';

const MAX_SPELLINGS = 64;

const FIRST_UNCLOSED_OF_ITS_ORDER = sql`status <> 'closed' AND id = (
  SELECT min(id) FILTER (WHERE status <> 'closed') FROM cases AS own WHERE own.order_reference = cases.order_reference)`;

/**
 * References that begin with some text, in alphabetical sequence from `after`. Money for an unregistered reference
 * has an unclosed case, so only a reference with neither an order nor such a case has to be given whole.
 */
export function findByReference(db: EntityManager, text: string, after: string, limit: number): Promise<SearchHit[]> {
  const last = sql`${after}::text COLLATE "C"`;
  // In exactly the index's sequence, or the planner sorts every match, which for a short beginning is every order.
  const beginningSo = (table: Sql, column: Sql, among = sql`true`): Sql => sql`
    SELECT found.* FROM unnest(${spellingsOf(text)}::text[]) AS spelling, LATERAL (
      SELECT lower(${column}) AS folded, ${column} AS name FROM ${table}
      WHERE ${among} AND lower(${column}) >= greatest(lower(spelling COLLATE "C"), lower(${last}))
        AND lower(${column}) < lower(spelling COLLATE "C") || ${LAST_CHARACTER}
        AND (lower(${column}) <> lower(${last}) OR ${column} > ${last})
      ORDER BY folded FETCH FIRST ${limit} ROWS WITH TIES) AS found`;
  return query(
    db,
    sql`${withOrders(sql`
          SELECT 'order' AS kind, name AS match, name AS order_reference, null AS source, null AS provider_reference,
                 (SELECT min(id) FILTER (WHERE status <> 'closed') FROM cases WHERE order_reference = name) AS case_id
          FROM (
            ${beginningSo(sql`orders`, sql`reference`)}
            UNION ${beginningSo(sql`cases`, sql`order_reference`, FIRST_UNCLOSED_OF_ITS_ORDER)}
            UNION SELECT lower(order_reference), order_reference FROM payment_attempts
                  WHERE order_reference = ANY(${[text, text.toLowerCase(), text.toUpperCase()]})
                    AND (lower(order_reference), order_reference || '') > (lower(${last}), ${last})
            ORDER BY folded, name LIMIT ${limit}) AS names`)}
        ORDER BY lower(match), match`,
  );
}

/** A payment is found even if only its events or a case know of it. */
export async function findByProviderId(db: EntityManager, id: string): Promise<SearchHit[]> {
  if (!isProviderId(id)) return [];
  const spellings = [id, id.toLowerCase(), id.toUpperCase()];
  return query(
    db,
    withOrders(sql`
      SELECT kind, match, order_reference, source, provider_reference, (
               SELECT min(id) FILTER (WHERE status <> 'closed') FROM cases
               WHERE (provider_reference, source) = (payment.provider_reference, payment.source)) AS case_id
      FROM (
        SELECT DISTINCT ON (provider_reference, source) * FROM (
          SELECT 'payment' AS kind, provider_reference AS match, order_reference, source, provider_reference, 1 AS rank
          FROM payment_attempts WHERE provider_reference = ANY(${spellings})
          UNION ALL
          SELECT 'checkout', checkout ->> 'id', order_reference, source, provider_reference, 2
          FROM payment_attempts WHERE checkout IS NOT NULL AND checkout ->> 'id' = ${id}
          UNION ALL
          SELECT 'payment', provider_reference, order_reference, source, provider_reference, 3
          FROM cases WHERE provider_reference = ANY(${spellings})
          UNION ALL
          SELECT 'payment', provider_reference, stated_reference, source, provider_reference, 4
          FROM signals WHERE provider_reference = ANY(${spellings})
        ) AS mention ORDER BY provider_reference, source, order_reference IS NULL, rank
      ) AS payment
      UNION ALL
      SELECT 'event', key, order_reference, source, provider_reference, case_id
      FROM (${withProgress(sql`SELECT * FROM events WHERE key = ${id}`)}) AS event`),
  );
}

function withOrders(hits: Sql): Sql {
  return sql`SELECT * FROM (${hits}) AS hit LEFT JOIN LATERAL (
               SELECT financial_status, amount_minor, currency, registered_at FROM orders WHERE reference = hit.order_reference OFFSET 0
             ) AS registered ON true`;
}

/** The index folds the case of ASCII letters only, so other letters are tried both ways. */
function spellingsOf(text: string): string[] {
  let spellings = [''];
  for (const letter of text) {
    const tryBoth = letter > '\x7f' && spellings.length < MAX_SPELLINGS;
    const forms = new Set(tryBoth ? [letter, letter.toLowerCase(), letter.toUpperCase()] : [letter]);
    spellings = spellings.flatMap((start) => [...forms].map((form) => start + form));
  }
  const plain = [text.toLowerCase(), text.toUpperCase()];
  return spellings.length < MAX_SPELLINGS ? spellings : [...spellings, ...plain];
}
