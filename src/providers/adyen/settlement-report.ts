import { hash } from 'node:crypto';
import type { Layout } from '../../spreadsheet/read-table.js';
import type { TableRow } from '../../spreadsheet/table-row.js';
import type { LedgerLine } from '../provider.js';
import { isInstalment, recordTypeOf } from './record-types.js';
import type { ReportCalendar } from './report-calendar.js';
import { adyenReference, feeOf, type GoodRow, otherRow, paymentRow, SHARED_COLUMNS } from './report-entry.js';

const FEES = ['Commission (NC)', 'Markup (NC)', 'Scheme Fees (NC)', 'Interchange (NC)'] as const;
const REQUIRED = [
  ...SHARED_COLUMNS,
  'Creation Date',
  'Type',
  'Modification Reference',
  'Gross Currency',
  'Gross Debit (GC)',
  'Gross Credit (GC)',
] as const;
const OPTIONAL = [
  ...FEES,
  'TimeZone',
  'Net Currency',
  'Net Debit (NC)',
  'Net Credit (NC)',
  'Merchant Order Reference',
] as const;
type Column = (typeof REQUIRED)[number] | (typeof OPTIONAL)[number];

/** Charges with a row of their own. Payouts, deposits and transfers only move the merchant's own money. */
const CHARGES = /^(?:fee|misccosts|paymentcost|settlecost|invoicededuction|authorisationschemefee)$/i;

/** One row for each debit and credit of a payout. Gross is the payment's own money; Net is after fees and exchange. */
export function settlementReport(calendar: ReportCalendar): Layout<GoodRow, Column> {
  return {
    name: 'a settlement details report',
    required: REQUIRED,
    optional: OPTIONAL,
    read(row) {
      const { at } = calendar.locate(row.wallClock('Creation Date'), row.text('TimeZone'));
      const name = row.text('Type');
      if (CHARGES.test(name)) return otherRow(row, null, chargeOf(row, at));

      const type = recordTypeOf(name);
      if (!type?.moves) {
        const isGross = /[1-9]/.test(row.text('Gross Debit (GC)') + row.text('Gross Credit (GC)'));
        if (!isGross || isInstalment(name) || row.text('Psp Reference') === '') return otherRow(row, null);
        throw row.bad('Type', 'is not one that we know, and the row moves money. Use the payment accounting report');
      }

      const currency = row.currency('Gross Currency');
      const isCredit = (type.moves.kind === 'capture') === (type.moves.sign === 1);
      const column = isCredit ? 'Gross Credit (GC)' : 'Gross Debit (GC)';
      const amountMinor = row.amountMinor(column, currency) ?? 0;
      if (amountMinor <= 0) throw row.bad(column, 'must be more than zero');
      return paymentRow(row, {
        origin: 'settlement_report',
        type,
        operationColumn: 'Modification Reference',
        amountMinor,
        currency,
        marks: type.kind === 'capture' && row.text('Merchant Order Reference') !== '' ? ['part'] : [],
        at,
        covers: null,
        booked: { fee: feeOf(row, 'Net Currency', FEES) },
      });
    },
  };
}

/** A charge has no reference of its own, so all that its row says identifies it. */
function chargeOf(row: TableRow<Column>, at: Date): LedgerLine {
  const currency = row.currency('Net Currency');
  const net = (column: Column): number => row.amountMinor(column, currency, { round: true }) ?? 0;
  const amountMinor = net('Net Debit (NC)') - net('Net Credit (NC)');
  const providerReference = row.text('Psp Reference') === '' ? null : adyenReference(row, 'Psp Reference');
  const identity = [
    row.text('Type').toLowerCase(),
    row.text('Modification Reference'),
    providerReference,
    at.toISOString().slice(0, 16),
    amountMinor,
    currency,
  ];
  return {
    key: `charge:${hash('sha256', JSON.stringify(identity), 'base64url')}`,
    providerReference,
    movement: null,
    fee: { amountMinor, currency },
    occurredAt: at,
  };
}
