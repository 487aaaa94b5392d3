import type { Sale, SignedDelivery } from '../simulated-provider.js';
import type { StripePayment } from './simulated-stripe-payment.js';
import { StripeRecord, type StripeRecords } from './stripe-records.js';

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
    payment: StripePayment,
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
