import { groupBy } from '../group-by.js';
import { formatMoney } from '../money.js';
import { isCaptured } from '../orders/financial-result.js';
import type { Order } from '../orders/order.js';
import { type Attempt, paymentId } from '../payment-attempts/attempt.js';
import type { Link } from '../payment-attempts/attempts.js';
import { isBound, type IsRegistered } from '../payment-attempts/decide-attempt.js';
import type { RowProblem } from '../spreadsheet/read-table.js';
import type { OrderRow } from './order-row.js';

/** What the database holds about some rows. */
export interface Known {
  orders: { get(reference: string): Order | undefined };
  /** The payments that the rows name, by `paymentId`. */
  payments: Map<string, Attempt>;
  /** The payments that count for the rows' orders. */
  attempts: Attempt[];
}

export interface Plan {
  row: OrderRow;
  isNew: boolean;
  /** A known order, to be marked as fulfilled. */
  toMark: Order | null;
  link: Link | null;
  /** Only the provider can say what the linked payment means for the order. */
  needsLook: boolean;
}

/** An import only adds: it changes no order's terms, moves no payment and takes no "fulfilled" back. */
export function planRows(rows: OrderRow[], known: Known): (Plan | RowProblem)[] {
  const inBatch = new Set(rows.map(({ reference }) => reference));
  const isRegistered: IsRegistered = (reference) => inBatch.has(reference) || known.orders.get(reference) !== undefined;
  const attemptsOf = groupBy(known.attempts, ({ orderReference }) => orderReference);

  return rows.map((row) => {
    const order = known.orders.get(row.reference);
    const payment = row.payment ? known.payments.get(paymentId(row.payment)) : undefined;
    const problem = conflictWith(order, row) ?? conflictOver(payment, row, isRegistered);
    if (problem) return { line: row.line, problem };

    const link = linkFor(row, payment, attemptsOf.get(row.reference) ?? []);
    return {
      row,
      isNew: !order,
      toMark: order && row.fulfilled && !order.importedFulfilled ? order : null,
      link,
      needsLook: link !== null && (payment?.lookedAt ? payment.elsewhere : !row.fulfilled),
    };
  });
}

export function changesSomething({ isNew, toMark, link }: Plan): boolean {
  return isNew || toMark !== null || link !== null;
}

function conflictWith(order: Order | undefined, { amountMinor, currency, fulfilled }: OrderRow): string | null {
  if (!order) return null;
  if (order.amountMinor !== amountMinor || order.currency !== currency) {
    const terms = `${formatMoney(order.amountMinor, order.currency)}, not ${formatMoney(amountMinor, currency)}`;
    const risk = fulfilled && !order.importedFulfilled ? ' Until the row agrees, it is not marked as fulfilled.' : '';
    return `The order is already registered for ${terms}.${risk}`;
  }
  return order.importedFulfilled && !fulfilled ? 'The order was imported as fulfilled, and stays so.' : null;
}

function conflictOver(payment: Attempt | undefined, row: OrderRow, isRegistered: IsRegistered): string | null {
  if (!payment || payment.orderReference === row.reference || !isBound(payment, isRegistered)) return null;
  return `The payment already belongs to order ${JSON.stringify(payment.orderReference)}.`;
}

function linkFor(row: OrderRow, payment: Attempt | undefined, attempts: Attempt[]): Link | null {
  if (!row.payment || payment?.linked) return null;
  // A shop often keeps a checkout's or a charge's id. Beside the payment itself, that would imply a second capture.
  const isOtherName = !payment && attempts.some((each) => isCaptured(each) && (row.fulfilled || each.linked));
  return isOtherName ? null : { ...row.payment, orderReference: row.reference };
}
