import { exponentOf } from '../../money.js';
import * as boilerplate from './stripe-boilerplate.js';
import type { Category, Kind, PaymentState, RecordedPayment, StripeRecord } from './stripe-state.js';
import { receivedMinorOf, refundedMinorOf, Transaction } from './stripe-state.js';

export type ApiObject = Record<string, unknown>;

export const REFERENCE_KEY = 'order_reference';

export const PATHS: Record<Kind, string> = {
  payment_intent: '/v1/payment_intents',
  charge: '/v1/charges',
  refund: '/v1/refunds',
  dispute: '/v1/disputes',
  'checkout.session': '/v1/checkout/sessions',
  balance_transaction: '/v1/balance_transactions',
  invoice_payment: '/v1/invoice_payments',
  event: '/v1/events',
};

/** Where Stripe departs from ISO 4217. Kept apart from the adapter's table, so that each checks the other. */
const STRIPE_UNITS_PER_MINOR: Partial<Record<string, number>> = { ISK: 100, UGX: 100, MGA: 1 / 100 };

const TRANSACTION_TYPES: Record<Category, string> = {
  charge: 'charge',
  charge_failure: 'payment_failure_refund',
  partial_capture_reversal: 'refund',
  refund: 'refund',
  refund_failure: 'refund_failure',
  dispute: 'adjustment',
  dispute_reversal: 'adjustment',
};

function toStripeUnits(amountMinor: number, currency: string): number {
  return Math.round(amountMinor * (STRIPE_UNITS_PER_MINOR[currency] ?? 1));
}

export function fromStripeUnits(amount: number, currency: string): number {
  return Math.round(amount / (STRIPE_UNITS_PER_MINOR[currency] ?? 1));
}

export function pathOf(record: StripeRecord): string {
  return `${PATHS[record.kind]}/${record.id}`;
}

/**
 * The object as the API shows it in this state of its payment, with nothing expanded. Spreads come last in each: V8 is
 * some thirty times slower at adding fields after one.
 */
export function render(record: StripeRecord, state: PaymentState): ApiObject {
  if (record instanceof Transaction) return transaction(record);
  switch (record.kind) {
    case 'payment_intent':
      return intent(record, state);
    case 'charge':
      return charge(record, state);
    case 'refund':
      return refund(record, state);
    case 'dispute':
      return dispute(record, state);
    case 'checkout.session':
      return session(record, state);
    default:
      return invoicePayment(record, state);
  }
}

function intent({ id, created, payment }: StripeRecord, state: PaymentState): ApiObject {
  const latest = state.charges.at(-1);
  const receivedMinor = receivedMinorOf(state);
  return {
    id,
    object: 'payment_intent',
    amount: units(payment, payment.totalMinor),
    amount_capturable: state.status === 'requires_capture' ? units(payment, payment.totalMinor - receivedMinor) : 0,
    amount_received: units(payment, receivedMinor),
    capture_method: latest?.manual ? 'manual' : 'automatic_async',
    client_secret: `${id}_secret_simulated`,
    created,
    currency: currency(payment),
    customer: payment.invoicePayment && 'cus_simulated',
    last_payment_error: latest?.status === 'failed' ? boilerplate.DECLINE : null,
    latest_charge: latest?.record.id ?? null,
    livemode: payment.live,
    metadata: metadata(payment, state.reference, 'payment_intent_data'),
    presentment_details: presentment(payment),
    status: state.status ?? 'requires_payment_method',
    ...boilerplate.INTENT_BOILERPLATE,
  };
}

function charge(record: StripeRecord, state: PaymentState): ApiObject {
  const { id, created, payment } = record;
  const { status, method, manual, multicapture, capturedMinor, transactions } = partOf(record, state, 'charges');
  const failed = status === 'failed';
  const refundedMinor = failed ? 0 : refundedMinorOf(state);
  const card = {
    multicapture: { status: multicapture ? 'available' : 'unavailable' },
    ...boilerplate.CARD_BOILERPLATE,
  };
  return {
    id,
    object: 'charge',
    amount: units(payment, payment.totalMinor),
    amount_captured: units(payment, capturedMinor),
    amount_refunded: units(payment, refundedMinor),
    balance_transaction: transactions[0]?.id ?? null,
    captured: capturedMinor > 0 && (!manual || state.status === 'succeeded'),
    created,
    currency: currency(payment),
    customer: payment.invoicePayment && 'cus_simulated',
    disputed: !failed && state.disputes.length > 0,
    failure_balance_transaction: transactions.find(({ category }) => category === 'charge_failure')?.id ?? null,
    failure_code: failed ? boilerplate.DECLINE.code : null,
    livemode: payment.live,
    metadata: metadata(payment, payment.intent ? payment.sale.reference : state.reference, 'payment_intent_data'),
    outcome: { risk_level: 'normal', type: failed ? 'issuer_declined' : 'authorized' },
    paid: status === 'succeeded',
    payment_intent: payment.intent?.id ?? null,
    payment_method_details: { type: method, [method]: method === 'card' ? card : { country: 'DE', last4: '3000' } },
    presentment_details: presentment(payment),
    refunded: refundedMinor > 0 && refundedMinor >= capturedMinor,
    status,
    ...boilerplate.CHARGE_BOILERPLATE,
  };
}

function refund(record: StripeRecord, state: PaymentState): ApiObject {
  const [made, failure] = partOf(record, state, 'refunds').transactions;
  return {
    balance_transaction: made?.id ?? null,
    destination_details: { card: { reference_status: 'pending', type: 'refund' }, type: 'card' },
    ...(failure && { failure_balance_transaction: failure.id, failure_reason: 'expired_or_canceled_card' }),
    metadata: {},
    reason: null,
    receipt_number: null,
    ...reversal(record, state, 'refunds'),
  };
}

function dispute(record: StripeRecord, state: PaymentState): ApiObject {
  const { transactions } = partOf(record, state, 'disputes');
  return {
    balance_transactions: transactions.map(transaction),
    is_charge_refundable: transactions.length === 0,
    livemode: record.payment.live,
    ...boilerplate.DISPUTE_BOILERPLATE,
    ...reversal(record, state, 'disputes'),
  };
}

function reversal(record: StripeRecord, state: PaymentState, list: 'refunds' | 'disputes'): ApiObject {
  const { id, kind, created, payment } = record;
  const { amountMinor, status } = partOf(record, state, list);
  return {
    id,
    object: kind,
    amount: units(payment, amountMinor),
    charge: payment.state.charges.at(-1)?.record.id,
    created,
    currency: currency(payment),
    payment_intent: payment.intent?.id ?? null,
    status,
  };
}

function session({ id, created, payment }: StripeRecord, state: PaymentState): ApiObject {
  const { amountMinor, reference, checkout = {} } = payment.sale;
  const { mode = 'payment', referenceIn = 'client_reference_id', discountMinor = 0, taxMinor = 0 } = checkout;
  const sells = mode !== 'setup';
  const paid = payment.intent ? state.status === 'succeeded' : state.session === 'complete';
  return {
    id,
    object: 'checkout.session',
    adaptive_pricing: { enabled: Boolean(checkout.presentment) },
    amount_subtotal: sells ? units(payment, amountMinor) : null,
    amount_total: sells ? units(payment, payment.totalMinor) : null,
    client_reference_id: referenceIn === 'client_reference_id' ? reference : null,
    created,
    currency: sells ? currency(payment) : null,
    expires_at: created + 24 * 3600,
    livemode: payment.live,
    metadata: metadata(payment, state.reference, 'metadata'),
    mode,
    payment_intent: (state.status && payment.intent?.id) ?? null,
    payment_link: checkout.paymentLink ? 'plink_simulated' : null,
    payment_status: !sells || payment.totalMinor === 0 ? 'no_payment_required' : paid ? 'paid' : 'unpaid',
    presentment_details: presentment(payment),
    status: state.session,
    success_url: checkout.successUrl ?? 'https://example.com/success',
    total_details: {
      amount_discount: units(payment, discountMinor),
      amount_shipping: 0,
      amount_tax: units(payment, taxMinor),
    },
    url: state.session === 'open' ? `${payment.account.url}/c/pay/${id}` : null,
    ...boilerplate.SESSION_BOILERPLATE,
  };
}

function transaction({ id, created, payment, category, source, amountMinor }: Transaction): ApiObject {
  const { settlement } = payment.sale;
  const settledIn = settlement?.currency ?? payment.sale.currency;
  const amount = Math.round(units(payment, amountMinor) * (settlement?.rate ?? 1));
  const major = toStripeUnits(10 ** exponentOf(settledIn), settledIn);
  const feeMinor = category === 'charge' ? fromStripeUnits(amount * 0.015 + major / 4, settledIn) : 0;
  const fee = category === 'dispute' ? 20 * major : toStripeUnits(feeMinor, settledIn);
  return {
    id,
    object: 'balance_transaction',
    amount,
    available_on: created + 7 * 24 * 3600,
    created,
    currency: settledIn.toLowerCase(),
    description: null,
    exchange_rate: settlement?.rate ?? null,
    fee,
    fee_details: fee ? [{ amount: fee, currency: settledIn.toLowerCase(), type: 'stripe_fee' }] : [],
    net: amount - fee,
    reporting_category: category,
    source: source.id,
    status: 'pending',
    type: TRANSACTION_TYPES[category],
  };
}

function invoicePayment({ id, created, payment }: StripeRecord, state: PaymentState): ApiObject {
  const paid = state.status === 'succeeded';
  return {
    id,
    object: 'invoice_payment',
    amount_paid: paid ? units(payment, payment.totalMinor) : null,
    amount_requested: units(payment, payment.totalMinor),
    created,
    currency: currency(payment),
    invoice: id.replace('inpay_', 'in_'),
    is_default: true,
    livemode: payment.live,
    payment: { payment_intent: payment.intent?.id, type: 'payment_intent' },
    status: paid ? 'paid' : 'open',
  };
}

/** A stale state may lack the object altogether. It then shows as it is now. */
function partOf<List extends 'charges' | 'refunds' | 'disputes'>(
  record: StripeRecord,
  state: PaymentState,
  list: List,
): PaymentState[List][number] {
  const part = [...state[list], ...record.payment.state[list]].find((candidate) => candidate.record === record);
  if (!part) throw new Error(`${record.id} is not among its payment's ${list}`);
  return part;
}

function metadata({ sale }: RecordedPayment, reference: string | null, place: string): ApiObject {
  const here = !sale.checkout || sale.checkout.referenceIn === place;
  return here && reference !== null ? { [REFERENCE_KEY]: reference } : {};
}

function presentment({ sale }: RecordedPayment): ApiObject | undefined {
  const shown = sale.checkout?.presentment;
  return (
    shown && {
      presentment_amount: toStripeUnits(shown.amountMinor, shown.currency),
      presentment_currency: shown.currency.toLowerCase(),
    }
  );
}

function units({ sale }: RecordedPayment, amountMinor: number): number {
  return toStripeUnits(amountMinor, sale.currency);
}

function currency({ sale }: RecordedPayment): string {
  return sale.currency.toLowerCase();
}
