import type { EntityManager } from 'typeorm';
import { query, sql } from '../database/sql.js';
import type { Order } from '../orders/order.js';
import { type Attempt, paymentId } from '../payment-attempts/attempt.js';
import type { RowProblem } from '../spreadsheet/read-table.js';
import type { OrderRow } from './order-row.js';
import { type Plan, planRows } from './plan-rows.js';

/** The plans that `Importer` would follow, without a lock or a write. `db` is null where there are no tables yet. */
export async function rehearse(db: EntityManager | null, rows: OrderRow[]): Promise<(Plan | RowProblem)[]> {
  if (!db) return planRows(rows, { orders: new Map(), payments: new Map(), attempts: [] });

  const references = rows.map(({ reference }) => reference);
  const attempts = await query<Attempt>(
    db,
    sql`SELECT * FROM payment_attempts WHERE order_reference = ANY(${references})
          OR provider_reference = ANY(${rows.flatMap(({ payment }) => payment?.providerReference ?? [])})`,
  );
  const wanted = [...references, ...attempts.map(({ orderReference }) => orderReference)];
  const orders = await query<Order>(db, sql`SELECT * FROM orders WHERE reference = ANY(${wanted})`);
  return planRows(rows, {
    orders: new Map(orders.map((order) => [order.reference, order])),
    payments: new Map(attempts.map((attempt) => [paymentId(attempt), attempt])),
    attempts,
  });
}
