import type { Layout } from '../../spreadsheet/read-table.js';
import { BadRow, type TableRow } from '../../spreadsheet/table-row.js';
import type { LedgerLine } from '../provider.js';
import { authorisationMarks, type Mark } from './adyen-fact.js';
import type { AdyenSettings } from './adyen-settings.js';
import { isInstalment, type RecordType, recordTypeOf } from './record-types.js';
import type { ReportCalendar } from './report-calendar.js';
import { feeOf, type GoodRow, otherRow, paymentRow, SHARED_COLUMNS } from './report-entry.js';

const FEES = ['Commission (SC)', 'Markup (SC)', 'Scheme Fees (SC)', 'Interchange (SC)'] as const;
const REQUIRED = [
  ...SHARED_COLUMNS,
  'Booking Date',
  'Record Type',
  'Modification Psp Reference',
  'Payment Currency',
  'Received (PC)',
  'Authorised (PC)',
  'Captured (PC)',
] as const;
const OPTIONAL = [
  ...FEES,
  'TimeZone',
  'Payment Method',
  'Settlement Currency',
  'Payable (SC)',
  'Original Amount',
  'Merchant Order Reference',
] as const;
type Column = (typeof REQUIRED)[number] | (typeof OPTIONAL)[number];

/** One row for each change of a payment's status. Its (PC) columns move the amount from one stage to the next. */
export function accountingReport(settings: AdyenSettings, calendar: ReportCalendar): Layout<GoodRow, Column> {
  return {
    name: 'a payment accounting report',
    required: REQUIRED,
    optional: OPTIONAL,
    read(row) {
      const { at, day: covers } = calendar.locate(row.wallClock('Booking Date'), row.text('TimeZone'));
      const type = recordTypeOf(row.text('Record Type'));
      if (!type) {
        refuseIfMoneyMoved(row);
        return otherRow(row, covers);
      }

      const currency = row.currency('Payment Currency');
      const fee = type.confirms ? null : feeOf(row, 'Settlement Currency', FEES);
      const exactMinor = amountOf(row, type, currency, fee);
      if (exactMinor === 0 && (!type.moves || type.confirms)) return otherRow(row, covers);
      const amountMinor = exactMinor || estimateOf(row, type, currency);

      const isPart = row.text('Merchant Order Reference') !== '';
      const marks: Mark[] =
        type.kind === 'authorised'
          ? authorisationMarks(settings, row.text('Payment Method').toLowerCase(), isPart)
          : [];
      if (exactMinor === 0) marks.push('estimate');
      return paymentRow(row, {
        origin: 'accounting_report',
        type,
        operationColumn: 'Modification Psp Reference',
        amountMinor,
        currency,
        marks,
        at,
        covers,
        // The settlement report books what this one can only estimate.
        booked: type.confirms || exactMinor === 0 ? null : { fee },
      });
    },
  };
}

/** Zero if the row does not say. Main Amount is of no use: it is net of fees, and may be in another currency. */
function amountOf(row: TableRow<Column>, type: RecordType, currency: string, fee: LedgerLine['fee']): number {
  const size = (column: Column): number => Math.abs(row.amountMinor(column, currency) ?? 0);
  if (!type.moves) return size('Authorised (PC)') || size('Received (PC)');

  const capturedMinor = size('Captured (PC)');
  if (capturedMinor > 0 || type.confirms || !mayOmitAmount(type)) return capturedMinor;
  if (row.text('Settlement Currency').toUpperCase() !== currency) return 0;
  const payableMinor = row.amountMinor('Payable (SC)', currency);
  return payableMinor ? Math.abs(payableMinor + (fee?.amountMinor ?? 0)) : 0;
}

/** What happens after settlement touches only the merchant's balance, so its row may leave the (PC) columns empty. */
function mayOmitAmount({ moves }: RecordType): boolean {
  return moves?.kind === 'chargeback' || moves?.sign === -1;
}

function estimateOf(row: TableRow<Column>, type: RecordType, currency: string): number {
  const wholeMinor = mayOmitAmount(type) ? row.amountMinor('Original Amount', currency) : null;
  if (!wholeMinor) throw new BadRow(`The row gives no amount in ${currency} under Captured (PC).`);
  return Math.abs(wholeMinor);
}

function refuseIfMoneyMoved(row: TableRow<Column>): void {
  const name = row.text('Record Type');
  if (name === '' || (/[1-9]/.test(row.text('Captured (PC)')) && !isInstalment(name))) {
    throw row.bad('Record Type', 'is not one that we know, and the row moves money');
  }
}
