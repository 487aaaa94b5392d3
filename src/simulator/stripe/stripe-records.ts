import { randomBytes } from 'node:crypto';
import type { StripePayment } from './simulated-stripe-payment.js';

const PREFIXES = {
  payment_intent: 'pi',
  charge: 'ch',
  refund: 're',
  dispute: 'dp',
  'checkout.session': 'cs',
  balance_transaction: 'txn',
  invoice_payment: 'inpay',
  event: 'evt',
};
export type Kind = keyof typeof PREFIXES;

const SERIAL_DIGITS = 8;

/** The identity of one API object. What it says is rendered on demand from its payment's state. */
export class StripeRecord {
  readonly serial: number;
  /** Unix seconds, from the moment that it is published. */
  created = 0;

  constructor(
    readonly kind: Kind,
    readonly payment: StripePayment,
  ) {
    this.serial = payment.account.records.enrol(this);
  }

  get id(): string {
    const mode = this.kind === 'checkout.session' ? (this.payment.live ? 'live_' : 'test_') : '';
    const serial = this.serial.toString(36).padStart(SERIAL_DIGITS, '0');
    return `${PREFIXES[this.kind]}_${mode}${this.payment.account.records.tag}${serial}`;
  }
}

export interface Range {
  /** Unix seconds, both included. */
  from: number;
  to: number;
  after: StripeRecord | null;
}

/** Every object of a simulator. An id ends in its record's position, so no index of ids is kept. */
export class StripeRecords {
  readonly tag = randomBytes(8).toString('hex');
  private readonly all: StripeRecord[] = [];
  private readonly timelines = new Map<Kind, { records: StripeRecord[]; sorted: boolean }>();

  enrol(record: StripeRecord): number {
    return this.all.push(record) - 1;
  }

  publish<R extends StripeRecord>(record: R, created: number): R {
    record.created = created;
    const timeline = this.timelines.get(record.kind) ?? { records: [], sorted: true };
    const last = timeline.records.at(-1);
    if (last && compare(last, record) > 0) timeline.sorted = false;
    timeline.records.push(record);
    this.timelines.set(record.kind, timeline);
    return record;
  }

  find(id: string): StripeRecord | null {
    const record = this.all[parseInt(id.slice(-SERIAL_DIGITS), 36)];
    return record?.created && record.id === id ? record : null;
  }

  *newestFirst(kind: Kind, { from, to, after }: Range): Iterable<StripeRecord> {
    const timeline = this.timelines.get(kind);
    if (!timeline) return;
    const { records } = timeline;
    if (!timeline.sorted) records.sort(compare);
    timeline.sorted = true;

    let [low, high] = [0, records.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (isWithin(records[middle] as StripeRecord, { from: 0, to, after })) low = middle + 1;
      else high = middle;
    }
    for (let record = records[--low]; record && record.created >= from; record = records[--low]) yield record;
  }
}

export function isWithin(record: StripeRecord, { from, to, after }: Range): boolean {
  return record.created >= from && record.created <= to && (!after || compare(record, after) < 0);
}

function compare(a: StripeRecord, b: StripeRecord): number {
  return a.created - b.created || a.serial - b.serial;
}
