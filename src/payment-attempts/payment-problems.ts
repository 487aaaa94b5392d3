import { type Problem, subjectOf, WATCH_MS } from '../cases/case.js';
import { after, DAY, HOUR } from '../clock.js';
import { sum } from '../money.js';
import { holdsMoney, keptMinor } from '../orders/financial-result.js';
import type { Movement } from '../providers/provider-payment.js';
import { type Attempt, type PaymentKey, statedReference } from './attempt.js';
import type { IsRegistered } from './decide-attempt.js';

/** Card authorisations lapse after seven days; the slowest bank debits take about eight. */
const STALLED_AFTER_DAYS: Partial<Record<Attempt['state'], number>> = { authorized: 5, pending: 10 };

export const BINDING_REASONS = ['payment_unreferenced', 'reference_conflict'] as const;

export function paymentProblems(
  attempt: Attempt,
  movements: Movement[],
  isRegistered: IsRegistered,
  now: Date,
): Problem[] {
  if (attempt.elsewhere) return [];
  const { state, currency, dispute, doubt, chargedBackMinor, refundFailedMinor: failedMinor } = attempt;
  const about = aboutPayment(attempt);
  const problems = bindingProblems(attempt, isRegistered, now);

  if (dispute !== null && dispute !== 'won') {
    problems.push({ ...about, reason: 'dispute', details: { dispute, chargedBackMinor, currency } });
  }
  if (failedMinor > 0 && keptMinor(attempt) > 0 && !wasRefundedAgain(movements)) {
    problems.push({ ...about, reason: 'refund_failed', details: { failedMinor, currency } });
  }
  if (doubt !== null) problems.push({ ...about, reason: 'payment_uncertain', details: { doubt } });
  if ((stallsAt(attempt) ?? Infinity) <= now) {
    problems.push({ ...about, reason: 'payment_stalled', details: { state, days: STALLED_AFTER_DAYS[state] } });
  }
  return problems;
}

export function bindingProblems(attempt: Attempt, isRegistered: IsRegistered, now: Date): Problem[] {
  const { orderReference, linked, capturedMinor, currency, state } = attempt;
  if (orderReference === null) {
    const moneyMoved = state === 'unknown' ? keptMinor(attempt) < 0 : capturedMinor > 0 && holdsMoney(attempt);
    if (!moneyMoved) return [];
    return [
      {
        ...aboutPayment(attempt),
        reason: 'payment_unreferenced',
        details: { capturedMinor, currency },
        watchUntil: after(now, WATCH_MS),
      },
    ];
  }
  // A link exists because the payment's own reference will not do, so that reference matters only if it is some order's.
  const stated = statedReference(attempt);
  if (stated === null || stated === orderReference || (linked && !isRegistered(stated))) return [];
  return [{ ...aboutPayment(attempt), reason: 'reference_conflict', details: { statedReference: stated } }];
}

/** A link to a checkout or charge is taken before we know its payment, which may prove to be another order's. */
export function refusedLinkProblems({ orderReference: paidReference }: Attempt, formerSelves: Attempt[]): Problem[] {
  return formerSelves
    .filter(({ linked, orderReference }) => linked && orderReference !== paidReference)
    .map((link) => ({ ...aboutPayment(link), reason: 'reference_conflict', details: { paidReference } }));
}

/** When to look again without being prompted, because something hangs on a change that may come with no event. */
export function reviewAt(attempt: Attempt, now: Date): Date | null {
  const withholdsFulfilment = attempt.refundPendingMinor > 0 && attempt.refundPendingMinor >= keptMinor(attempt);
  if (withholdsFulfilment && attempt.orderReference !== null) return after(now, HOUR);
  const stall = stallsAt(attempt);
  return stall && stall > now ? stall : null;
}

/** When a payment that is waiting for its money will have waited too long. */
function stallsAt({ state, createdAt, orderReference }: Attempt): Date | null {
  const days = STALLED_AFTER_DAYS[state];
  return days && createdAt && orderReference !== null ? after(createdAt, days * DAY) : null;
}

export function aboutPayment({
  source,
  providerReference,
  orderReference,
}: PaymentKey & Pick<Attempt, 'orderReference'>): Omit<Problem, 'reason' | 'details'> {
  return { subject: subjectOf.payment(source, providerReference), source, providerReference, orderReference };
}

/** Whether, after the last refund that came back, at least as much went out again. */
function wasRefundedAgain(movements: Movement[]): boolean {
  const refunds = movements
    .filter(({ kind }) => kind === 'refund')
    .toSorted((a, b) => Number(a.occurredAt) - Number(b.occurredAt));
  const failure = refunds.findLast(({ amountMinor }) => amountMinor < 0);
  if (!failure) return false;
  return (
    sum(
      refunds.filter(({ occurredAt }) => occurredAt > failure.occurredAt),
      (each) => each.amountMinor,
    ) >= -failure.amountMinor
  );
}
