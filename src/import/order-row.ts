import { createReadStream } from 'node:fs';
import { isCurrency } from '../money.js';
import type { PaymentKey } from '../payment-attempts/attempt.js';
import { isOrderReference, isProviderId } from '../references.js';
import { readTable, type RowProblem } from '../spreadsheet/read-table.js';
import type { TableRow } from '../spreadsheet/table-row.js';

const REQUIRED = ['reference', 'amount', 'currency', 'fulfilled'] as const;
const OPTIONAL = ['source', 'provider_reference'] as const;
type Row = TableRow<(typeof REQUIRED | typeof OPTIONAL)[number]>;

export interface OrderRow {
  line: number;
  reference: string;
  amountMinor: number;
  currency: string;
  fulfilled: boolean;
  payment: PaymentKey | null;
}

export type OrderRows = AsyncIterable<(OrderRow | RowProblem)[]>;

/** `sources` are the configured names. */
export function readOrderRows(file: string, sources: string[]): OrderRows {
  const layout = { name: 'a list of orders', required: REQUIRED, optional: OPTIONAL };
  return readTable(createReadStream(file), [{ ...layout, read: (row: Row) => readOrderRow(row, sources) }]);
}

export function isProblem(row: object): row is RowProblem {
  return 'problem' in row;
}

function readOrderRow(row: Row, sources: string[]): OrderRow {
  const reference = row.identifier('reference');
  if (!isOrderReference(reference)) throw row.bad('reference', 'is over 200 characters or holds a control character');
  const currency = row.currency('currency');
  if (!isCurrency(currency)) throw row.bad('currency', 'is not an ISO 4217 code');
  const amountMinor = row.amountMinor('amount', currency);
  if (amountMinor === null || amountMinor < 0) throw row.bad('amount', 'is negative');
  return {
    line: row.line,
    reference,
    amountMinor,
    currency,
    fulfilled: readFulfilled(row),
    payment: readPayment(row, sources),
  };
}

/** An empty cell is never taken for "no": that could fulfil the order again. */
function readFulfilled(row: Row): boolean {
  const text = row.text('fulfilled');
  if (/^(?:y|yes|t|true|1(?:[.,]0+)?)$/i.test(text)) return true;
  if (/^(?:n|no|f|false|0(?:[.,]0+)?)$/i.test(text)) return false;
  throw row.bad('fulfilled', 'is none of yes, no, true, false, 1 and 0');
}

function readPayment(row: Row, sources: string[]): PaymentKey | null {
  const providerReference = row.identifier('provider_reference');
  // Database exports spell a missing value out.
  if (/^(?:|null|\\N)$/i.test(providerReference)) return null;
  if (!isProviderId(providerReference)) throw row.bad('provider_reference', "is not a provider's id");

  const named = row.text('source');
  const fitting = sources.filter((name) => named === '' || name.toLowerCase() === named.toLowerCase());
  const source = fitting.length === 1 ? fitting[0] : fitting.find((name) => name === named);
  if (source !== undefined) return { source, providerReference };
  throw row.bad(
    'provider_reference',
    `needs one of these as its source: ${sources.join(', ')}. For a payment made elsewhere, leave it empty`,
  );
}
