import type { Demand } from '../fulfilment/fulfilment.js';
import { sum } from '../money.js';
import {
  type Checkout,
  type DisputeState,
  type PaymentFigures,
  UNKNOWN_FIGURES,
} from '../providers/provider-payment.js';
import type { FinancialStatus, Order } from './order.js';

/** What an order needs to know of a payment attempt. */
export interface AttemptMoney extends PaymentFigures {
  source: string;
  providerReference: string;
  orderReference: string | null;
  linked: boolean;
  checkout: Checkout | null;
  checkoutRead: boolean;
  partial: boolean;
  dispute: DisputeState | null;
  capturedAt: Date | null;
}

export type OrderTerms = Pick<
  Order,
  'amountMinor' | 'currency' | 'amountBasis' | 'accepted' | 'importedFulfilled' | 'cancelledAt'
>;

export interface FinancialResult {
  status: FinancialStatus;
  demand: Demand;
  capturedMinor: number;
  refundedMinor: number;
  /** The attempts that pay the order, and alone set its status. */
  paying: AttemptMoney[];
  /** Attempts that hold money and do not pay it: a surplus if others do, and a mismatch if none does. */
  stray: AttemptMoney[];
  /** Attempts that cannot be judged until their checkout has been read. */
  awaitingCheckout: AttemptMoney[];
}

/** Past this many part payments, only all of them together are tried. */
const MAX_PARTS_TO_COMBINE = 12;

/** A function of the order and the set of its attempts: not of their sequence, nor of any earlier result. */
export function financialResult(order: OrderTerms, known: AttemptMoney[]): FinancialResult {
  const attempts = withImpliedCapture(order, known).toSorted(soundestFirst);
  const captured = attempts.filter(isCaptured);
  // An import may have named a payment by its checkout's id, and only that checkout shows that the two are one.
  const needsCheckout = order.amountBasis === 'subtotal' || (order.importedFulfilled && known.some(isOnlyLinked));
  const awaitingCheckout = captured.filter((each) => needsCheckout && !each.checkoutRead);
  const judged = captured.filter((each) => !awaitingCheckout.includes(each));
  const holding = judged.filter(holdsMoney);

  // Money that wholly went back counts only when there is no other.
  const candidates = captured.some(holdsMoney) ? holding : judged;
  const paying = exactly(order, candidates) ?? acceptedOf(order, candidates) ?? [];
  const stray = holding.filter((each) => !paying.includes(each));

  const own = attempts.filter((each) => isInCurrency(order, each));
  const figures = {
    capturedMinor: sum(own, (each) => each.capturedMinor),
    refundedMinor: sum(own, (each) => each.refundedMinor),
    paying,
    stray,
    awaitingCheckout,
  };
  if (paying.length > 0) return { ...figures, ...standingOf(order, paying) };
  if (awaitingCheckout.length > 0) return { ...figures, stray: [], status: 'pending', demand: 'suspended' };
  if (stray.length > 0) return { ...figures, status: 'mismatched', demand: 'unfunded' };
  if (judged.length > 0) return { ...figures, ...standingOf(order, judged) };

  const promised = (['authorized', 'pending'] as const).find((state) => attempts.some((each) => each.state === state));
  return { ...figures, status: promised ?? 'unpaid', demand: 'unfunded' };
}

function standingOf(order: OrderTerms, attempts: AttemptMoney[]): { status: FinancialStatus; demand: Demand } {
  const reversed = !attempts.some(holdsMoney);
  const inQuestion = reversed ? 'reversed' : 'suspended';
  if (attempts.some((each) => each.chargedBackMinor > 0)) return { status: 'charged_back', demand: inQuestion };
  if (attempts.some((each) => each.dispute === 'open')) return { status: 'disputed', demand: inQuestion };
  if (reversed) return { status: 'refunded', demand: 'reversed' };

  const beingRefunded = attempts.every((each) => each.capturedMinor > 0 && keptMinor(each) <= each.refundPendingMinor);
  return {
    status: attempts.some((each) => each.refundedMinor > 0) ? 'partially_refunded' : 'paid',
    demand: beingRefunded || order.cancelledAt ? 'suspended' : 'owed',
  };
}

/** One attempt, or else several together, worth exactly the order's amount. */
function exactly(order: OrderTerms, candidates: AttemptMoney[]): AttemptMoney[] | undefined {
  const worth = (attempt: AttemptMoney): number => worthMinor(order, attempt);
  const usable = candidates.filter((each) => isInCurrency(order, each) && !isShortOfItsTotal(order, each));
  const single = usable.find((each) => worth(each) === order.amountMinor);
  if (single) return [single];

  const parts = usable.filter((each) => worth(each) < order.amountMinor);
  if (parts.length > MAX_PARTS_TO_COMBINE) return sum(parts, worth) === order.amountMinor ? parts : undefined;
  const waysToReach = new Map<number, AttemptMoney[]>([[0, []]]);
  for (const part of parts) {
    for (const [reached, way] of [...waysToReach]) {
      if (!waysToReach.has(reached + worth(part))) waysToReach.set(reached + worth(part), [...way, part]);
    }
  }
  return order.amountMinor > 0 ? waysToReach.get(order.amountMinor) : undefined;
}

/** An acceptance lapses when what was accepted changes. */
function acceptedOf({ accepted }: OrderTerms, candidates: AttemptMoney[]): AttemptMoney[] | undefined {
  const found = candidates.filter((attempt) =>
    accepted?.some(
      ({ source, providerReference, capturedMinor }) =>
        source === attempt.source &&
        providerReference === attempt.providerReference &&
        capturedMinor === attempt.capturedMinor,
    ),
  );
  return found.length === accepted?.length ? found : undefined;
}

/** What an attempt counts for: the subtotal of a checkout that was paid in full, where the order asks for that. */
export function worthMinor({ amountBasis }: OrderTerms, { checkout, capturedMinor }: AttemptMoney): number {
  const paidInFull = checkout?.complete && checkout.totalMinor === capturedMinor;
  return amountBasis === 'subtotal' && paidInFull ? (checkout.subtotalMinor ?? capturedMinor) : capturedMinor;
}

/** Part of a checkout's total pays no subtotal, even where it happens to equal one: the tax would be missing. */
function isShortOfItsTotal({ amountBasis }: OrderTerms, { checkout, capturedMinor }: AttemptMoney): boolean {
  return amountBasis === 'subtotal' && capturedMinor < (checkout?.totalMinor ?? 0);
}

/**
 * An order imported as fulfilled was paid before we were listening. Until a provider says otherwise, its capture is
 * implied: on the payment that the import named, so that later refunds have something to be set against.
 */
function withImpliedCapture(order: OrderTerms, attempts: AttemptMoney[]): AttemptMoney[] {
  if (!order.importedFulfilled) return attempts;
  const unread = attempts.toSorted(soundestFirst).findLast(isOnlyLinked);
  if (!unread && attempts.some((each) => each.linked || isCaptured(each))) return attempts;

  const implied: AttemptMoney = {
    ...(unread ?? NO_ATTEMPT),
    state: 'captured',
    currency: order.currency,
    capturedMinor: order.amountMinor,
    checkoutRead: true,
    capturedAt: null,
  };
  return [implied, ...attempts.filter((each) => each !== unread)];
}

function isOnlyLinked({ linked, state }: AttemptMoney): boolean {
  return linked && state === 'unknown';
}

const NO_ATTEMPT: AttemptMoney = {
  source: '',
  providerReference: '',
  orderReference: null,
  linked: false,
  ...UNKNOWN_FIGURES,
  checkout: null,
  checkoutRead: true,
  partial: false,
  dispute: null,
  capturedAt: null,
};

/** Of two payments that could each pay the order, the one in less trouble does, and then the earlier. */
function soundestFirst(a: AttemptMoney, b: AttemptMoney): number {
  const trouble = (each: AttemptMoney): number =>
    each.refundedMinor +
    each.refundPendingMinor +
    2 * (each.chargedBackMinor + (each.dispute === 'open' ? each.capturedMinor : 0));
  const name = (each: AttemptMoney): string => `${each.source}:${each.providerReference}`;
  return trouble(a) - trouble(b) || Number(a.capturedAt) - Number(b.capturedAt) || (name(a) < name(b) ? -1 : 1);
}

export function isInCurrency(order: OrderTerms, { currency }: PaymentFigures): boolean {
  return (currency ?? order.currency) === order.currency;
}

/** A payment that is still being captured in parts counts for what has arrived. */
export function isCaptured({ state, capturedMinor }: PaymentFigures): boolean {
  return state === 'captured' || capturedMinor > 0;
}

export function keptMinor({ capturedMinor, refundedMinor, chargedBackMinor }: PaymentFigures): number {
  return capturedMinor - refundedMinor - chargedBackMinor;
}

/** A free checkout holds all of its nothing. */
export function holdsMoney(payment: PaymentFigures): boolean {
  return isCaptured(payment) && (payment.capturedMinor === 0 || keptMinor(payment) > 0);
}
