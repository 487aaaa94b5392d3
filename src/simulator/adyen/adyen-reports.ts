import { Readable } from 'node:stream';
import { stringify } from 'csv-stringify/sync';
import { IANAZone } from 'luxon';
import { HOUR, MINUTE } from '../../clock.js';
import { formatMajor } from '../../money.js';
import { CUSTOMER, type Sale } from '../simulated-provider.js';

export const REPORT_TIME_ZONE = 'Europe/Amsterdam';

/**
 * How each record moves money between the accounting report's stages, and in the merchant's balance, as multiples of
 * its amount. `settledAs` is its type in the settlement report.
 */
const RECORD_TYPES = {
  Received: { received: 1 },
  Refused: { received: -1 },
  Authorised: { received: -1, authorised: 1 },
  Cancelled: { authorised: -1 },
  Expired: { authorised: -1 },
  SentForSettle: { authorised: -1, captured: 1, payable: 1, settledAs: 'Settled' },
  Settled: { captured: -1, payable: 1 },
  CaptureFailed: { captured: -1, payable: -1, settledAs: 'CaptureFailed' },
  SentForRefund: { captured: -1, payable: -1, settledAs: 'Refunded' },
  Refunded: { captured: 1, payable: -1 },
  RefundFailed: { captured: 1, payable: 1, settledAs: 'RefundFailed' },
  RefundedReversed: { payable: 1, settledAs: 'RefundedReversed' },
  Chargeback: { payable: -1, settledAs: 'Chargeback' },
  ChargebackReversed: { payable: 1, settledAs: 'ChargebackReversed' },
  SecondChargeback: { payable: -1, settledAs: 'SecondChargeback' },
};
export type RecordType = keyof typeof RECORD_TYPES;

const EFFECTS: Record<
  RecordType,
  { received?: number; authorised?: number; captured?: number; payable?: number; settledAs?: string }
> = RECORD_TYPES;

export interface Booking {
  type: RecordType;
  payment: { providerReference: string; method: string; sale: Sale & { split?: boolean } };
  modification: string;
  amountMinor: number;
  at: number;
}

/** 1.5% of a capture, and 5% of a chargeback. */
export function feeOf({ type, amountMinor }: Booking): number {
  if (type === 'SentForSettle' || type === 'Settled') return Math.round(amountMinor * 0.015);
  return type === 'Chargeback' ? Math.round(amountMinor * 0.05) : 0;
}

export function isPaidOut(booking: Booking): boolean {
  return EFFECTS[booking.type].settledAs !== undefined;
}

const OPENING = ['Company Account', 'Merchant Account', 'Psp Reference', 'Merchant Reference', 'Payment Method'];
const CLOSING = ['Merchant Order Reference', 'Shopper Name', 'Metadata'];

// prettier-ignore
const ACCOUNTING_COLUMNS = [
  ...OPENING, 'Booking Date', 'TimeZone', 'Record Type', 'Modification Psp Reference', 'Main Currency', 'Main Amount',
  'Payment Currency', 'Received (PC)', 'Exchange Rate', 'Authorised (PC)', 'Captured (PC)', 'Settlement Currency',
  'Payable (SC)', 'Commission (SC)', 'Markup (SC)', 'Scheme Fees (SC)', 'Interchange (SC)', 'Original Amount', ...CLOSING,
];

// prettier-ignore
const SETTLEMENT_COLUMNS = [
  ...OPENING, 'Creation Date', 'TimeZone', 'Type', 'Modification Reference', 'Gross Currency', 'Gross Debit (GC)',
  'Gross Credit (GC)', 'Exchange Rate', 'Net Currency', 'Net Debit (NC)', 'Net Credit (NC)', 'Commission (NC)',
  'Markup (NC)', 'Scheme Fees (NC)', 'Interchange (NC)', 'Batch Number', ...CLOSING,
];

export function accountingReport(account: string, bookings: Booking[]): Readable {
  return render(ACCOUNTING_COLUMNS, bookings, (booking) => {
    const { type, amountMinor, payment } = booking;
    const { currency } = payment.sale;
    const { received, authorised, captured, payable } = EFFECTS[type];
    const times = (factor?: number): string => (factor ? formatMajor(factor * amountMinor, currency) : '');
    const netMinor = (payable ?? 1) * amountMinor - feeOf(booking);
    // prettier-ignore
    return [
      ...opening(account, booking), type, booking.modification, currency, formatMajor(Math.abs(netMinor), currency),
      currency, times(received), payable ? '1.0' : '', times(authorised), times(captured), payable ? currency : '',
      payable ? formatMajor(netMinor, currency) : '', ...fees(booking), formatMajor(payment.sale.amountMinor, currency),
      ...closing(booking),
    ];
  });
}

export function settlementReport(account: string, batch: number, bookings: Booking[]): Readable {
  return render(SETTLEMENT_COLUMNS, bookings, (booking) => {
    const { currency } = booking.payment.sale;
    const { payable = 0, settledAs = '' } = EFFECTS[booking.type];
    const debitAndCredit = (amountMinor: number): string[] =>
      amountMinor < 0 ? [formatMajor(-amountMinor, currency), ''] : ['', formatMajor(amountMinor, currency)];
    const grossMinor = payable * booking.amountMinor;
    // prettier-ignore
    return [
      ...opening(account, booking), settledAs, booking.modification, currency, ...debitAndCredit(grossMinor), '1',
      currency, ...debitAndCredit(grossMinor - feeOf(booking)), ...fees(booking), String(batch), ...closing(booking),
    ];
  });
}

const ROWS_PER_CHUNK = 500;

function render(columns: string[], bookings: Booking[], cellsOf: (booking: Booking) => string[]): Readable {
  function* chunks(): Generator<string> {
    yield stringify([columns]);
    for (let start = 0; start < bookings.length; start += ROWS_PER_CHUNK) {
      yield stringify(bookings.slice(start, start + ROWS_PER_CHUNK).map(cellsOf));
    }
  }
  return Readable.from(chunks(), { objectMode: false });
}

function opening(account: string, { payment, at }: Booking): string[] {
  const offsetMinutes = offsetAt(at);
  const local = new Date(at + offsetMinutes * MINUTE).toISOString().slice(0, 19).replace('T', ' ');
  const { providerReference, sale, method } = payment;
  return [
    'QuittanceDemo',
    account,
    providerReference,
    sale.reference ?? '',
    method,
    local,
    offsetMinutes === 60 ? 'CET' : 'CEST',
  ];
}

function fees(booking: Booking): string[] {
  const feeMinor = feeOf(booking);
  if (feeMinor === 0) return ['', '', '', ''];
  const interchangeMinor = Math.floor(feeMinor / 3);
  const { currency } = booking.payment.sale;
  return ['', formatMajor(feeMinor - interchangeMinor, currency), '', formatMajor(interchangeMinor, currency)];
}

const METADATA = JSON.stringify({ email: CUSTOMER.email, channel: 'web' });

function closing({ payment: { sale } }: Booking): string[] {
  return [sale.split ? (sale.reference ?? '') : '', CUSTOMER.name, METADATA];
}

const offsetsByHour = new Map<number, number>();

function offsetAt(at: number): number {
  const hour = Math.floor(at / HOUR);
  const offset = offsetsByHour.get(hour) ?? IANAZone.create(REPORT_TIME_ZONE).offset(at);
  offsetsByHour.set(hour, offset);
  return offset;
}
