import { isOrderReference } from '../../references.js';
import type { TableRow } from '../../spreadsheet/table-row.js';
import type { LedgerLine, ReportRow, Window } from '../provider.js';
import type { AdyenFact, Mark } from './adyen-fact.js';
import type { RecordType } from './record-types.js';

export type GoodRow = Exclude<ReportRow, { problem: string }>;

export const SHARED_COLUMNS = ['Merchant Account', 'Psp Reference', 'Merchant Reference'] as const;
type SharedColumn = (typeof SHARED_COLUMNS)[number];

/** What either report says in a row about a payment. */
export interface Entry<Column extends string> {
  origin: AdyenFact['origin'];
  type: RecordType;
  operationColumn: Column;
  amountMinor: number;
  currency: string;
  marks: Mark[];
  at: Date;
  covers: Window | null;
  /** Null keeps the row out of the ledger. */
  booked: { fee: LedgerLine['fee'] } | null;
}

export function paymentRow<Column extends string>(row: TableRow<Column | SharedColumn>, entry: Entry<Column>): GoodRow {
  const { origin, type, amountMinor, currency, marks, at, covers, booked } = entry;
  const providerReference = adyenReference(row, 'Psp Reference');
  // Without its reference, a refund could not be told from another of the same amount.
  const mayBeUnnamed = type.moves?.kind !== 'refund' && row.text(entry.operationColumn) === '';
  const stated = mayBeUnnamed ? '' : adyenReference(row, entry.operationColumn);
  const operation = stated === providerReference ? '' : stated;
  const reference = row.identifier('Merchant Reference');
  const instant = at.toISOString();

  // To the minute, since a spreadsheet drops the seconds. The time tells a recapture from the capture that failed.
  const key = [origin, type.kind, operation, amountMinor, instant.slice(0, 16), ...marks].join(':');
  const fact: AdyenFact = { key, kind: type.kind, origin, amountMinor, currency, at: instant };
  if (operation !== '') fact.operation = operation;
  if (isOrderReference(reference)) fact.reference = reference;
  if (marks.length > 0) fact.marks = marks;

  const ledger: LedgerLine | null =
    booked && type.moves
      ? {
          // Holds nothing in which the two reports differ, so a movement that both list is counted once.
          key: `${providerReference}:${type.kind}:${operation}`,
          providerReference,
          movement: { kind: type.moves.kind, amountMinor: type.moves.sign * amountMinor, currency },
          fee: booked.fee,
          occurredAt: at,
        }
      : null;
  return {
    line: row.line,
    providerReference,
    facts: [fact],
    ledger,
    covers,
    ...(!booked && type.confirms && { confirms: true }),
  };
}

/** A row that changes no payment. */
export function otherRow(row: TableRow<never>, covers: Window | null, ledger: LedgerLine | null = null): GoodRow {
  return { line: row.line, providerReference: null, facts: [], ledger, covers };
}

export function adyenReference<Column extends string>(row: TableRow<Column>, column: Column): string {
  const reference = row.identifier(column);
  if (!/^[\w-]{1,64}$/.test(reference)) throw row.bad(column, 'is not an Adyen reference');
  return reference;
}

/** Adyen may work out a fee to less than a minor unit. */
export function feeOf<Column extends string>(
  row: TableRow<Column>,
  currencyColumn: Column,
  columns: readonly Column[],
): LedgerLine['fee'] {
  if (columns.every((column) => row.text(column) === '')) return null;
  const currency = row.currency(currencyColumn);
  let amountMinor = 0;
  for (const column of columns) amountMinor += row.amountMinor(column, currency, { round: true }) ?? 0;
  return amountMinor === 0 ? null : { amountMinor, currency };
}
