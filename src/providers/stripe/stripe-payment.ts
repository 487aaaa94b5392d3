import type Stripe from 'stripe';
import { sum } from '../../money.js';
import { isOrderReference } from '../../references.js';
import {
  DISPUTE_STATES,
  unknownPayment,
  type Checkout,
  type DisputeState,
  type PaymentState,
  type ProviderPayment,
} from '../provider-payment.js';
import { currencyOf, instantOf, minorOf } from './stripe-amounts.js';
import { expanded } from './stripe-ids.js';
import { movementsOf } from './stripe-movements.js';
import type { PaymentObjects } from './stripe-payment-objects.js';

export function paymentOf(objects: PaymentObjects, referenceKey: string): ProviderPayment {
  const { intent, charge, disputes } = objects;
  const subject = objects.intent ?? objects.charge;
  const currency = currencyOf(subject.currency);
  const total = (items: { amount: number }[]): number => sum(items, ({ amount }) => minorOf(amount, currency));

  const state = objects.intent ? intentState(objects.intent) : chargeState(objects.charge);
  const captured = state === 'captured';
  const refunds = captured ? objects.refunds.filter((refund) => !releasesHold(refund)) : [];
  const movements = movementsOf({ ...objects, refunds }, captured);
  const disputeStates = disputes.map(disputeState);
  const createdAt = instantOf(subject.created);

  return {
    providerReference: subject.id,
    ...(charge && { otherReference: charge.id }),
    ownReference: referenceIn(subject, referenceKey),
    state,
    currency,
    requestedMinor: minorOf(subject.amount, currency),
    capturedMinor: captured ? minorOf(intent ? intent.amount_received : charge.amount_captured, currency) : 0,
    refundedMinor: total(refunds.filter((refund) => refundOutcome(refund) === 'succeeded')),
    refundPendingMinor: total(refunds.filter((refund) => refundOutcome(refund) === 'pending')),
    refundFailedMinor: total(refunds.filter((refund) => refundOutcome(refund) === 'failed')),
    chargedBackMinor: total(disputes.filter((dispute) => disputeState(dispute) === 'lost')),
    recurring: false,
    partial: captured && intent?.status === 'requires_capture',
    dispute: DISPUTE_STATES.findLast((candidate) => disputeStates.includes(candidate)) ?? null,
    doubt: disputes.some((dispute) => dispute.currency !== subject.currency)
      ? 'A dispute is in another currency than the payment, so the amount charged back may be wrong.'
      : null,
    createdAt,
    capturedAt: captured ? (movements.findLast(({ kind }) => kind === 'capture')?.occurredAt ?? createdAt) : null,
    movements,
  };
}

/** A session without a PaymentIntent: the customer has not tried to pay, or there was nothing to pay. */
export function paymentOfSession(session: Stripe.Checkout.Session, referenceKey: string): ProviderPayment {
  const checkout = checkoutOf(session, referenceKey);
  const state = sessionState(session);
  const createdAt = instantOf(session.created);
  return {
    ...unknownPayment(session.id),
    checkout,
    state,
    currency: session.currency ? currencyOf(session.currency) : null,
    requestedMinor: checkout.totalMinor ?? 0,
    createdAt,
    capturedAt: state === 'captured' ? createdAt : null,
  };
}

export function checkoutOf(session: Stripe.Checkout.Session, referenceKey: string): Checkout {
  const minor = (amount: number | null): number | null =>
    typeof amount === 'number' ? minorOf(amount, currencyOf(session.currency)) : null;
  return {
    id: session.id,
    reference: referenceIn(session, referenceKey),
    complete: session.status === 'complete',
    subtotalMinor: minor(session.amount_subtotal),
    totalMinor: minor(session.amount_total),
  };
}

/** Metadata comes first: only the shop can set it, while a Payment Link's buyer can edit `client_reference_id`. */
export function referenceIn(
  object: { metadata?: unknown; client_reference_id?: unknown },
  referenceKey: string,
): string | null {
  const metadata = object.metadata as Record<string, unknown> | null | undefined;
  return [metadata?.[referenceKey], object.client_reference_id].find(isOrderReference) ?? null;
}

function intentState(intent: Stripe.PaymentIntent): PaymentState {
  if (intent.status === 'succeeded' || intent.amount_received > 0) return 'captured';
  switch (intent.status) {
    case 'requires_payment_method':
      return intent.last_payment_error ? 'declined' : 'open';
    case 'requires_confirmation':
    case 'requires_action':
      return 'open';
    case 'requires_capture':
      return 'authorized';
    case 'canceled':
      return 'canceled';
    default:
      // `processing`, and any status that Stripe adds: it fulfils nothing, and reaches a person if it lasts.
      return 'pending';
  }
}

function chargeState(charge: Stripe.Charge): PaymentState {
  if (charge.status === 'failed') return 'declined';
  if (charge.status !== 'succeeded') return 'pending';
  if (charge.captured) return 'captured';
  return charge.refunded ? 'canceled' : 'authorized';
}

function sessionState(session: Stripe.Checkout.Session): PaymentState {
  if (session.status === 'expired') return 'canceled';
  if (session.status !== 'complete') return 'open';
  return session.amount_total === 0 && session.payment_status !== 'unpaid' ? 'captured' : 'pending';
}

/** Before API version 2025-03-31, the part of a hold that was not captured came back as a Refund. */
function releasesHold(refund: Stripe.Refund): boolean {
  return expanded(refund.balance_transaction)?.reporting_category === 'partial_capture_reversal';
}

/** A canceled refund was withdrawn on purpose, so it is in no figure. */
function refundOutcome({ status }: Stripe.Refund): string {
  return status === 'succeeded' || status === 'failed' || status === 'canceled' ? status : 'pending';
}

function disputeState(dispute: Stripe.Dispute): DisputeState {
  switch (dispute.status) {
    case 'warning_needs_response':
    case 'warning_under_review':
      return 'inquiry';
    case 'warning_closed':
    case 'won':
      return 'won';
    case 'lost':
      return 'lost';
    case 'prevented':
      // Prevention either blocks the dispute or settles it by paying the cardholder.
      return sum(dispute.balance_transactions, ({ amount }) => amount) < 0 ? 'lost' : 'won';
    default:
      return 'open';
  }
}
