import { type Problem, subjectOf, WATCH_MS } from '../cases/case.js';
import { after } from '../clock.js';
import { sum } from '../money.js';
import type { Order } from './order.js';
import {
  type AttemptMoney,
  type FinancialResult,
  holdsMoney,
  isInCurrency,
  keptMinor,
  worthMinor,
} from './financial-result.js';

export function orderProblems(
  order: Order,
  { paying, stray }: FinancialResult,
  circumstances: { attempts: AttemptMoney[]; fulfilled: boolean; now: Date },
): Problem[] {
  const problems: Problem[] = [];
  if (paying.length === 0 && stray.length > 0) problems.push(mismatch(order, stray, circumstances));

  if (paying.length > 0 && stray.length > 0) {
    const { amountMinor: surplusMinor, currency } = totalOf(stray, keptMinor);
    const payments = stray.map(({ providerReference }) => providerReference).sort();
    problems.push({
      ...about(order.reference, circumstances.attempts),
      reason: 'duplicate_payment',
      details: { surplusMinor, currency, payments },
    });
  }
  if (order.cancelledAt && paying.some(holdsMoney) && !circumstances.fulfilled) {
    const { amountMinor: capturedMinor, currency } = totalOf(paying, keptMinor);
    problems.push({
      ...about(order.reference, circumstances.attempts),
      reason: 'paid_after_cancellation',
      details: { capturedMinor, currency },
    });
  }
  return problems;
}

/** For a reference that payments name and the shop has not registered. It usually does so within moments. */
export function unknownOrderProblems(reference: string, attempts: AttemptMoney[], now: Date): Problem[] {
  const holding = attempts.filter(holdsMoney);
  if (holding.length === 0) return [];
  const { amountMinor: capturedMinor, currency } = totalOf(holding, (each) => each.capturedMinor);
  return [
    {
      ...about(reference, attempts),
      reason: 'order_unknown',
      details: { capturedMinor, currency },
      watchUntil: after(now, WATCH_MS),
    },
  ];
}

function mismatch(
  order: Order,
  stray: AttemptMoney[],
  { attempts, now }: { attempts: AttemptMoney[]; now: Date },
): Problem {
  const foreign = stray.filter((each) => !isInCurrency(order, each));
  const culprits = foreign.length > 0 ? foreign : stray;
  const { amountMinor: capturedMinor, currency: capturedCurrency } = totalOf(culprits, (each) => each.capturedMinor);
  const details = { expectedMinor: order.amountMinor, currency: order.currency, capturedMinor, capturedCurrency };
  if (foreign.length > 0) return { ...about(order.reference, attempts), reason: 'currency_mismatch', details };

  const subtotalMinor = sum(stray, (each) => worthMinor(order, each));
  const totalMinor = order.amountBasis === 'subtotal' ? sum(stray, (each) => each.checkout?.totalMinor ?? 0) : 0;
  if (totalMinor > capturedMinor) details.expectedMinor = totalMinor;
  const moreIsComing = attempts.some(({ partial, state }) => partial || state === 'pending' || state === 'authorized');
  return {
    ...about(order.reference, attempts),
    reason: 'amount_mismatch',
    details: subtotalMinor === capturedMinor ? details : { ...details, subtotalMinor },
    watchUntil: subtotalMinor < details.expectedMinor && moreIsComing ? after(now, WATCH_MS) : undefined,
  };
}

function about(reference: string, attempts: AttemptMoney[]): Omit<Problem, 'reason' | 'details'> {
  return { subject: subjectOf.order(reference), orderReference: reference, source: soleSource(attempts) };
}

/** A case about an order has a source only while all the order's payments are at one. */
export function soleSource([first, ...others]: AttemptMoney[]): string | null {
  return first && others.every(({ source }) => source === first.source) ? first.source : null;
}

/** Currencies are never added: this is the total of those in the first one's. */
function totalOf(
  attempts: AttemptMoney[],
  amountOf: (attempt: AttemptMoney) => number,
): { amountMinor: number; currency: string } {
  const currency = attempts[0]?.currency ?? null;
  return {
    amountMinor: sum(
      attempts.filter((each) => each.currency === currency),
      amountOf,
    ),
    currency: currency ?? '',
  };
}
