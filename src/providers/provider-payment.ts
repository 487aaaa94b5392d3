/** What a provider says about one payment, in our words. Amounts are ISO 4217 minor units; currencies are upper case. */
export interface ProviderPayment extends PaymentFigures {
  providerReference: string;
  /** Another id that a shop may have kept for it, and linked it by. */
  otherReference?: string;
  /** The order that the payment itself names. */
  ownReference: string | null;
  /** Null when the payment has no checkout. Absent when none was looked for: unread is never empty. */
  checkout?: Checkout | null;
  /** A subscription or invoice payment. Unless it names an order, it belongs to another system. */
  recurring: boolean;
  /** The provider says that more is to come: one part of a split payment, or one of several captures. */
  partial: boolean;
  dispute: DisputeState | null;
  /** A question that the provider's facts cannot settle, as a sentence for the person who must. */
  doubt: string | null;
  createdAt: Date | null;
  capturedAt: Date | null;
  /** Every movement of money so far, for month totals. */
  movements: Movement[];
}

export interface PaymentFigures {
  state: PaymentState;
  /** Null only while the state is `unknown`, or for a checkout that sells nothing. */
  currency: string | null;
  /** What was asked for or authorised. Never compare an order with this. */
  requestedMinor: number;
  capturedMinor: number;
  /** Refunds that succeeded. */
  refundedMinor: number;
  refundPendingMinor: number;
  /** Refunds that were accepted and then failed or came back. */
  refundFailedMinor: number;
  /** Taken by chargebacks that stand: lost disputes, not open ones. */
  chargedBackMinor: number;
}

/**
 * - `unknown`: nothing is known of its authorisation: it is linked but unread, or only its modifications have arrived.
 * - `open`: begun, and the customer has not paid.
 * - `declined`, `canceled`: no money, although it may yet succeed.
 * - `pending`: the customer has paid by a method that takes time.
 * - `authorized`: held for a later capture.
 * - `captured`: money arrived, or a free checkout completed. Refunds and disputes leave this state as it is.
 */
export const PAYMENT_STATES = ['unknown', 'open', 'declined', 'canceled', 'pending', 'authorized', 'captured'] as const;
export type PaymentState = (typeof PAYMENT_STATES)[number];

/** The worst of a payment's disputes, mildest first. An `inquiry` questions the payment but threatens no money yet. */
export const DISPUTE_STATES = ['won', 'inquiry', 'open', 'lost'] as const;
export type DisputeState = (typeof DISPUTE_STATES)[number];

/** The hosted checkout that a payment came from. Its amounts are in the payment's currency. */
export interface Checkout {
  id: string;
  reference: string | null;
  complete: boolean;
  /** Before discounts, tax and shipping. */
  subtotalMinor: number | null;
  totalMinor: number | null;
}

export interface Movement {
  /** Unique within the payment, and the same on every read. */
  key: string;
  kind: 'capture' | 'refund' | 'chargeback';
  /** Negative when it undoes an earlier movement of its kind: a failed refund, a dispute won. */
  amountMinor: number;
  currency: string;
  occurredAt: Date;
}

const FIGURES = [
  'state',
  'currency',
  'requestedMinor',
  'capturedMinor',
  'refundedMinor',
  'refundPendingMinor',
  'refundFailedMinor',
  'chargedBackMinor',
] as const satisfies readonly (keyof PaymentFigures)[];

export function sameFigures(a: PaymentFigures, b: PaymentFigures): boolean {
  return FIGURES.every((figure) => a[figure] === b[figure]);
}

export const UNKNOWN_FIGURES: Readonly<PaymentFigures> = {
  state: 'unknown',
  currency: null,
  requestedMinor: 0,
  capturedMinor: 0,
  refundedMinor: 0,
  refundPendingMinor: 0,
  refundFailedMinor: 0,
  chargedBackMinor: 0,
};

/** A payment of which nothing is known yet. Adapters spread it and fill in what they have. */
export function unknownPayment(providerReference: string): ProviderPayment {
  return {
    providerReference,
    ownReference: null,
    ...UNKNOWN_FIGURES,
    recurring: false,
    partial: false,
    dispute: null,
    doubt: null,
    createdAt: null,
    capturedAt: null,
    movements: [],
  };
}
