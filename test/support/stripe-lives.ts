import { expect } from '@jest/globals';
import { DAY, MINUTE } from '../../src/clock.js';
import type { StripePayment } from '../../src/simulator/stripe/simulated-stripe-payment.js';
import type { StripeSale } from '../../src/simulator/stripe/stripe-state.js';
import type { ProviderPayment } from '../../src/providers/provider-payment.js';
import { many, pass, SALE, stripe } from './stripe-reading.js';

/** What can happen to a payment, and what a look must then show. */
interface Life {
  name: string;
  sale?: Partial<StripeSale>;
  steps: ((payment: StripePayment) => unknown)[];
  shows: Partial<ProviderPayment>;
  reads?: number;
}

export const succeed = (payment: StripePayment): unknown => payment.succeed();
export const authorize = (payment: StripePayment): unknown => payment.authorize();
const dispute = (payment: StripePayment): unknown => payment.dispute();
export const USD = { currency: 'USD', rate: 1.0837 };

// prettier-ignore
export const LIVES: Life[] = [
  { name: 'begun', steps: [], shows: { state: 'open', requestedMinor: 4900, capturedMinor: 0, capturedAt: null } },
  { name: 'paid', steps: [succeed], shows: { state: 'captured', capturedMinor: 4900, currency: 'EUR', ownReference: 'order-1' } },
  { name: 'declined', steps: [(p) => p.decline()], shows: { state: 'declined', capturedMinor: 0 } },
  { name: 'declined, then paid', steps: [(p) => p.decline(), succeed], shows: { state: 'captured', capturedMinor: 4900 } },
  { name: 'a debit under way', steps: [(p) => p.process()], shows: { state: 'pending', capturedMinor: 0 } },
  { name: 'a debit that arrives', steps: [(p) => p.process(), succeed], shows: { state: 'captured', capturedMinor: 4900 } },
  { name: 'a debit that fails', steps: [(p) => p.process(), (p) => p.decline()], shows: { state: 'declined', capturedMinor: 0 } },
  { name: 'a debit that fails days later, then a card', steps: [(p) => p.process(), (p) => (pass(3 * DAY), p.decline()), succeed], shows: { state: 'captured', capturedMinor: 4900 }, reads: 2 },
  { name: 'a debit that fails days later, then another', steps: [(p) => p.process(), (p) => (pass(3 * DAY), p.decline()), (p) => p.process()], shows: { state: 'pending', capturedMinor: 0 }, reads: 2 },
  { name: 'declined, then a debit', steps: [(p) => p.decline(), (p) => p.process()], shows: { state: 'pending' } },
  { name: 'a hold', steps: [authorize], shows: { state: 'authorized', capturedMinor: 0 } },
  { name: 'a hold released', steps: [authorize, (p) => p.cancel()], shows: { state: 'canceled', refundedMinor: 0 } },
  { name: 'a partial capture', steps: [authorize, (p) => p.capture(3900)], shows: { state: 'captured', capturedMinor: 3900, partial: false } },
  { name: 'an overcapture', steps: [authorize, (p) => p.capture(5200)], shows: { capturedMinor: 5200 } },
  { name: 'an old partial capture, whose rest is a Refund', steps: [authorize, (p) => p.capture(900, { releaseAsRefund: true })], shows: { capturedMinor: 900, refundedMinor: 0 }, reads: 2 },
  { name: 'the first of several captures', steps: [(p) => p.authorize({ multicapture: true }), (p) => p.capture(2000, { final: false })], shows: { state: 'captured', capturedMinor: 2000, partial: true } },
  { name: 'the last of several captures', steps: [(p) => p.authorize({ multicapture: true }), (p) => p.capture(2000, { final: false }), (p) => p.capture()], shows: { capturedMinor: 4900, partial: false }, reads: 2 },
  { name: 'two refunds', steps: [succeed, (p) => p.refund(2000), (p) => p.refund()], shows: { state: 'captured', refundedMinor: 4900 } },
  { name: 'more refunds than a charge embeds, or a page holds', steps: [succeed, (p) => many(120, () => p.refund(10))], shows: { refundedMinor: 1200 }, reads: 3 },
  { name: 'a pending refund', steps: [succeed, (p) => p.refund(4900, { pending: true })], shows: { refundedMinor: 0, refundPendingMinor: 4900 } },
  { name: 'a pending refund that goes through', steps: [succeed, (p) => p.refund(4900, { pending: true }), (p) => p.settleRefund()], shows: { refundedMinor: 4900, refundPendingMinor: 0 } },
  { name: 'a failed refund', steps: [succeed, (p) => p.refund(2000), (p) => p.failRefund()], shows: { refundedMinor: 0, refundFailedMinor: 2000 }, reads: 2 },
  { name: 'an inquiry', steps: [succeed, (p) => p.inquire()], shows: { dispute: 'inquiry', chargedBackMinor: 0 }, reads: 2 },
  { name: 'an inquiry closed', steps: [succeed, (p) => p.inquire(), (p) => p.winDispute()], shows: { dispute: 'won' }, reads: 2 },
  { name: 'an inquiry escalated', steps: [succeed, (p) => p.inquire(), dispute], shows: { dispute: 'open', chargedBackMinor: 0 }, reads: 2 },
  { name: 'a dispute lost', steps: [succeed, dispute, (p) => p.loseDispute()], shows: { dispute: 'lost', chargedBackMinor: 4900 }, reads: 2 },
  { name: 'a dispute lost, then won', steps: [succeed, dispute, (p) => p.loseDispute(), (p) => p.winDispute()], shows: { dispute: 'won', chargedBackMinor: 0 }, reads: 2 },
  { name: 'one dispute lost and a later one won', steps: [succeed, (p) => p.dispute(1000), (p) => p.loseDispute(), (p) => p.dispute(500), (p) => p.winDispute()], shows: { dispute: 'lost', chargedBackMinor: 1000 }, reads: 2 },
  { name: 'a dispute prevented by paying', steps: [succeed, dispute, (p) => p.closeDispute('prevented')], shows: { dispute: 'lost', chargedBackMinor: 4900 }, reads: 2 },
  { name: 'a dispute in a status yet to be invented', steps: [succeed, dispute, (p) => p.closeDispute('arbitration')], shows: { dispute: 'open' }, reads: 2 },
  { name: 'yen', sale: { currency: 'JPY', amountMinor: 5000 }, steps: [succeed], shows: { capturedMinor: 5000, currency: 'JPY' } },
  { name: 'krónur, which Stripe writes with decimals', sale: { currency: 'ISK', amountMinor: 500 }, steps: [succeed, (p) => p.refund(100)], shows: { capturedMinor: 500, refundedMinor: 100 } },
  { name: 'ariary, which Stripe writes without', sale: { currency: 'MGA', amountMinor: 500_000 }, steps: [succeed], shows: { capturedMinor: 500_000 } },
  { name: 'dinars', sale: { currency: 'KWD', amountMinor: 12_340 }, steps: [succeed], shows: { capturedMinor: 12_340 } },
  { name: 'an amount beyond 32 bits', sale: { currency: 'IDR', amountMinor: 900_000_000_000 }, steps: [succeed], shows: { capturedMinor: 900_000_000_000 } },
  { name: 'settled in another currency', sale: { settlement: USD }, steps: [succeed, (p) => p.refund(1001), (p) => p.dispute(777)], shows: { capturedMinor: 4900, refundedMinor: 1001, currency: 'EUR' }, reads: 2 },
  { name: 'krónur captured in parts and settled in dollars', sale: { currency: 'ISK', amountMinor: 5000, settlement: { currency: 'USD', rate: 0.007213 } }, steps: [(p) => p.authorize({ multicapture: true }), (p) => p.capture(2000, { final: false }), (p) => p.capture()], shows: { capturedMinor: 5000 }, reads: 2 },
  { name: 'a checkout', sale: { checkout: {} }, steps: [succeed], shows: { capturedMinor: 4900, ownReference: null, checkout: expect.objectContaining({ reference: 'order-1', complete: true }) as never } },
  { name: 'a checkout with coupon and tax', sale: { checkout: { discountMinor: 900, taxMinor: 760 } }, steps: [succeed], shows: { capturedMinor: 4760, checkout: expect.objectContaining({ subtotalMinor: 4900, totalMinor: 4760 }) as never } },
  { name: 'a free checkout', sale: { checkout: { discountMinor: 4900 } }, steps: [succeed], shows: { state: 'captured', capturedMinor: 0, movements: [] } },
  { name: 'a legacy charge', sale: { via: 'charge' }, steps: [succeed, (p) => p.refund(100)], shows: { capturedMinor: 4900, refundedMinor: 100, ownReference: 'order-1' } },
  { name: 'a renewal', sale: { via: 'invoice', reference: null }, steps: [succeed], shows: { recurring: true, checkout: null }, reads: 3 },
  { name: 'a payment that names nothing', sale: { reference: null }, steps: [succeed], shows: { recurring: false, checkout: null }, reads: 3 },
];

export function live({ sale, steps }: Life, between = MINUTE): StripePayment {
  const payment = stripe.begin({ ...SALE, ...sale });
  for (const step of steps) {
    pass(between);
    step(payment);
  }
  return payment;
}
