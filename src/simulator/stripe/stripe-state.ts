import { randomBytes } from 'node:crypto';
import type { Sale, SignedDelivery } from '../simulated-provider.js';
import { Timeline, type Range } from './timeline.js';

export interface StripeSale extends Sale {
  /** Pay through a Checkout Session. The sale's amount is its subtotal. */
  checkout?: CheckoutOptions;
  /** `invoice`: a subscription's renewal. `charge`: the legacy Charges API, without a PaymentIntent. */
  via?: 'invoice' | 'charge';
  /** A connected account's payment, which only requests with that `Stripe-Account` can see. */
  account?: string;
  /** A payment in the other mode, which the simulator's key cannot see. */
  otherMode?: boolean;
  /** The account settles in another currency, at so many of its minor units for one of the sale's. */
  settlement?: { currency: string; rate: number };
}

export interface CheckoutOptions {
  /** By default `client_reference_id`, which leaves the PaymentIntent without a reference. */
  referenceIn?: 'client_reference_id' | 'metadata' | 'payment_intent_data';
  mode?: 'payment' | 'setup' | 'subscription';
  paymentLink?: boolean;
  discountMinor?: number;
  taxMinor?: number;
  /** Adaptive Pricing: what the buyer saw and paid. */
  presentment?: { amountMinor: number; currency: string };
  successUrl?: string;
}

/** What payments need of the simulator that they live in. */
export interface StripeAccount {
  readonly records: StripeRecords;
  readonly live: boolean;
  readonly url: string;
  nowSeconds(): number;
  sign(body: string): SignedDelivery;
}

/** What the API's objects are rendered from. */
export interface RecordedPayment {
  readonly account: StripeAccount;
  readonly sale: StripeSale;
  readonly live: boolean;
  readonly totalMinor: number;
  readonly session: StripeRecord | null;
  readonly intent: StripeRecord | null;
  readonly invoicePayment: StripeRecord | null;
  readonly state: PaymentState;
  /** Before the latest action. */
  readonly previous: PaymentState;
}

/** A payment at one moment. It is never changed, so an event keeps its snapshot for the price of a pointer. */
export interface PaymentState {
  readonly reference: string | null;
  /** The PaymentIntent's, or null while there is none. */
  readonly status: string | null;
  readonly session: 'open' | 'complete' | 'expired';
  readonly charges: readonly ChargeState[];
  readonly refunds: readonly RefundState[];
  readonly disputes: readonly DisputeState[];
}

export interface ChargeState {
  readonly record: StripeRecord;
  readonly status: 'pending' | 'succeeded' | 'failed';
  readonly method: 'card' | 'sepa_debit';
  readonly manual: boolean;
  readonly multicapture: boolean;
  readonly capturedMinor: number;
  readonly transactions: readonly Transaction[];
}

export interface RefundState {
  readonly record: StripeRecord;
  readonly amountMinor: number;
  readonly status: string;
  /** The refund, then its failure. */
  readonly transactions: readonly Transaction[];
}

/** Its transactions are the withdrawal, then the reinstatement. */
export type DisputeState = RefundState;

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
    readonly payment: RecordedPayment,
  ) {
    this.serial = payment.account.records.enrol(this);
  }

  get id(): string {
    const mode = this.kind === 'checkout.session' ? (this.payment.live ? 'live_' : 'test_') : '';
    const serial = this.serial.toString(36).padStart(SERIAL_DIGITS, '0');
    return `${PREFIXES[this.kind]}_${mode}${this.payment.account.records.tag}${serial}`;
  }
}

/** Every object of a simulator. An id ends in its record's position, so no index of ids is kept. */
export class StripeRecords {
  readonly tag = randomBytes(8).toString('hex');
  private readonly all: StripeRecord[] = [];
  private readonly timelines = new Map<Kind, Timeline<StripeRecord>>();

  enrol(record: StripeRecord): number {
    return this.all.push(record) - 1;
  }

  publish<R extends StripeRecord>(record: R, created: number): R {
    record.created = created;
    const timeline = this.timelines.get(record.kind) ?? new Timeline();
    timeline.add(record);
    this.timelines.set(record.kind, timeline);
    return record;
  }

  find(id: string): StripeRecord | null {
    const record = this.all[parseInt(id.slice(-SERIAL_DIGITS), 36)];
    return record?.created && record.id === id ? record : null;
  }

  newestFirst(kind: Kind, range: Range): Iterable<StripeRecord> {
    return this.timelines.get(kind)?.newestFirst(range) ?? [];
  }
}

export type Category =
  | 'charge'
  | 'charge_failure'
  | 'partial_capture_reversal'
  | 'refund'
  | 'refund_failure'
  | 'dispute'
  | 'dispute_reversal';

export class Transaction extends StripeRecord {
  constructor(
    payment: RecordedPayment,
    readonly category: Category,
    readonly source: StripeRecord,
    /** Positive when it adds to the balance. */
    readonly amountMinor: number,
  ) {
    super('balance_transaction', payment);
  }
}

export function refundedMinorOf({ refunds }: PaymentState): number {
  const standing = refunds.filter(({ status }) => status !== 'failed' && status !== 'canceled');
  return standing.reduce((total, refund) => total + refund.amountMinor, 0);
}

export function receivedMinorOf({ charges }: PaymentState): number {
  const charge = charges.at(-1);
  return charge?.status === 'succeeded' ? charge.capturedMinor : 0;
}
