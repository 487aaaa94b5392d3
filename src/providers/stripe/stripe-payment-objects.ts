import type Stripe from 'stripe';
import { unreadable } from './stripe-amounts.js';
import { expanded } from './stripe-ids.js';

/** A PaymentIntent with its latest charge, or a legacy charge that has no intent. */
export type PaymentCore =
  { intent: Stripe.PaymentIntent; charge: Stripe.Charge | null } | { intent: null; charge: Stripe.Charge };

/** All that Stripe holds about one payment's money. */
export type PaymentObjects = PaymentCore & {
  refunds: Stripe.Refund[];
  disputes: Stripe.Dispute[];
  /** The charge's balance transactions, oldest first: one for each capture. */
  captures: Stripe.BalanceTransaction[];
  /** The intent's charges before its latest. All failed, but a bank debit among them was in Stripe's books meanwhile. */
  earlierCharges: Stripe.Charge[];
};

export function coreOf(object: Stripe.PaymentIntent | Stripe.Charge): PaymentCore {
  if (object.object === 'charge') return { intent: null, charge: object };
  // Without its charge, a refunded payment would pass for a paid one.
  if (typeof object.latest_charge === 'string') throw unreadable();
  return { intent: object, charge: expanded(object.latest_charge) };
}
