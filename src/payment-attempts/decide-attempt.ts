import type { SourceSettings } from '../config/source-settings.js';
import { isCaptured } from '../orders/financial-result.js';
import type { ProviderPayment } from '../providers/provider-payment.js';
import { type Attempt, statedReference } from './attempt.js';

export type IsRegistered = (reference: string) => boolean;

/** The provider's word replaces ours, except where it is silent. */
export function withPayment(before: Attempt, payment: ProviderPayment, now: Date): Attempt {
  return {
    ...before,
    ownReference: payment.ownReference,
    checkout: payment.checkout === undefined ? before.checkout : payment.checkout,
    checkoutRead: before.checkoutRead || payment.checkout !== undefined,
    state: payment.state,
    currency: payment.currency,
    requestedMinor: payment.requestedMinor,
    capturedMinor: payment.capturedMinor,
    refundedMinor: payment.refundedMinor,
    refundPendingMinor: payment.refundPendingMinor,
    refundFailedMinor: payment.refundFailedMinor,
    chargedBackMinor: payment.chargedBackMinor,
    dispute: payment.dispute,
    recurring: payment.recurring,
    partial: payment.partial,
    doubt: payment.doubt,
    createdAt: payment.createdAt ?? before.createdAt ?? now,
    capturedAt: isCaptured(payment) ? (payment.capturedAt ?? before.capturedAt ?? now) : null,
    lookedAt: now,
  };
}

/** Whether an answer unsays what an earlier one said. That can be true, but is far more often a read that lags. */
export function goesBackwards(before: Attempt, payment: ProviderPayment): boolean {
  const earlier = progressOf(before);
  return progressOf(payment).some((measure, index) => measure < (earlier[index] ?? 0));
}

/** Measures that only grow in a payment's ordinary life. */
function progressOf(payment: Attempt | ProviderPayment): number[] {
  const { state, capturedMinor, refundPendingMinor, refundedMinor, refundFailedMinor, dispute } = payment;
  return [
    state === 'captured' ? 2 : Number(state !== 'unknown' && state !== 'open'),
    capturedMinor,
    refundFailedMinor,
    refundFailedMinor + refundedMinor,
    refundFailedMinor + refundedMinor + refundPendingMinor,
    dispute === 'won' || dispute === 'lost' ? 2 : Number(dispute !== null),
  ];
}

/** Which order a payment counts for: the one that it is bound to, else the one that it names. */
export function bind(
  before: Attempt,
  seen: Attempt,
  settings: SourceSettings,
  isRegistered: IsRegistered,
): Pick<Attempt, 'orderReference' | 'elsewhere'> {
  if (isBound(before, isRegistered)) return { orderReference: before.orderReference, elsewhere: false };
  const reference = statedReference(seen) ?? before.orderReference;
  const elsewhere = belongsElsewhere(reference, seen.recurring, settings);
  return { orderReference: elsewhere ? null : reference, elsewhere };
}

/**
 * A payment binds once: by a link, or when the customer has paid for an order that exists. Before that, the shop may
 * reuse it for another cart, and whether we happened to look in between must not matter.
 */
export function isBound({ orderReference, linked, state }: Attempt, isRegistered: IsRegistered): boolean {
  if (orderReference === null) return false;
  return linked || (isRegistered(orderReference) && state !== 'unknown' && state !== 'open' && state !== 'declined');
}

/** A link made under one of its `former` names passes to the payment, unless it has already paid another order. */
export function inheritLink(attempt: Attempt, former: Attempt[], isRegistered: IsRegistered): Attempt {
  const link = former.find(({ linked }) => linked);
  if (!link || attempt.linked) return attempt;
  const paidAnother =
    attempt.orderReference !== link.orderReference && attempt.capturedAt !== null && isBound(attempt, isRegistered);
  return paidAnother ? attempt : { ...attempt, linked: true, orderReference: link.orderReference };
}

export function belongsElsewhere(reference: string | null, recurring: boolean, settings: SourceSettings): boolean {
  if (reference === null) return recurring || settings.unreferenced === 'ignore';
  return !reference.startsWith(settings.referencePrefix ?? '');
}
