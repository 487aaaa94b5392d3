import { sum } from '../../money.js';
import { isProviderId } from '../../references.js';
import { fieldsOf } from '../fields.js';
import { type Movement, type ProviderPayment, unknownPayment } from '../provider-payment.js';
import { ProviderUnavailable } from '../provider.js';
import { amountOf, instantOf, progressOf, referenceOf, stateOf } from './orsunpay-fields.js';
import type { Claim } from './read-event.js';

export interface Transaction {
  id: string;
  reference: string | null;
  isSale: boolean;
  /** The API's guide leaves it out of its example, although the schema requires it. */
  livemode: boolean | null;
  status: string;
  /** What the shop asked for. The `processing…` fields are what OrsunPay converted that to for its own provider. */
  price: { amountMinor: number; currency: string } | null;
  createdAt: Date;
}

export interface Refund {
  id: string;
  outcome: 'pending' | 'succeeded' | 'failed' | 'canceled';
  amountMinor: number;
  createdAt: Date;
}

const REFUND_OUTCOMES = new Map<unknown, Refund['outcome']>([
  ['PENDING', 'pending'],
  ['PROCESSING', 'pending'],
  ['SUCCEEDED', 'succeeded'],
  ['FAILED', 'failed'],
  ['CANCELED', 'canceled'],
]);

/** OrsunPay tells only when a sale or refund was created, not when it succeeded, so that is the date of its movement. */
export function toPayment(sale: Transaction, refunds: Refund[]): ProviderPayment {
  const { id, price, createdAt } = sale;
  const state = stateOf(sale.status);
  const identity = { ...unknownPayment(id), ownReference: sale.reference, createdAt };
  if (state === 'unknown') return { ...identity, doubt: 'OrsunPay gives this sale a status that is not documented.' };
  if (!price) {
    const doubt = 'OrsunPay took an amount that is too large, or is no whole number of ISO 4217 minor units.';
    return { ...identity, doubt: state === 'captured' ? doubt : null };
  }

  const { amountMinor, currency } = price;
  const asked = { ...identity, state, currency, requestedMinor: amountMinor };
  if (state !== 'captured') return asked;

  return {
    ...asked,
    capturedMinor: amountMinor,
    capturedAt: createdAt,
    refundedMinor: totalOf(refunds, 'succeeded'),
    refundPendingMinor: totalOf(refunds, 'pending'),
    refundFailedMinor: totalOf(refunds, 'failed'),
    movements: [
      { key: id, kind: 'capture', amountMinor, currency, occurredAt: createdAt },
      ...refunds.flatMap((refund) => movementsOf(refund, currency)),
    ],
  };
}

/** A failed refund goes out and comes back in one instant: it moves no total, and shows which refunds came after it. */
function movementsOf({ id, outcome, amountMinor, createdAt }: Refund, currency: string): Movement[] {
  const refund: Movement = { key: id, kind: 'refund', amountMinor, currency, occurredAt: createdAt };
  if (outcome === 'failed') return [refund, { ...refund, key: `${id}:failed`, amountMinor: -amountMinor }];
  return outcome === 'succeeded' ? [refund] : [];
}

function totalOf(refunds: Refund[], outcome: Refund['outcome']): number {
  return sum(refunds, (refund) => (refund.outcome === outcome ? refund.amountMinor : 0));
}

/** Whether an event has told of something that this reading does not show yet. */
export function isBehind(sale: Transaction, refunds: Refund[], claim: Claim): boolean {
  const isSettled = refunds.some(({ id, outcome }) => id === claim.settledRefund && outcome !== 'pending');
  return (
    progressOf(claim.status) > progressOf(sale.status) ||
    (claim.refundedMinor ?? 0) > totalOf(refunds, 'succeeded') ||
    (claim.settledRefund !== undefined && !isSettled)
  );
}

export function readTransaction(value: unknown): Transaction {
  const { id, orderId, action, livemode, status, amount, currency, ...rest } = fieldsOf(value);
  const createdAt = instantOf(rest.createdAt);
  if (!isProviderId(id) || !isProviderId(action) || !isProviderId(status) || !createdAt) throw unreadable();
  if (typeof amount !== 'string' || typeof currency !== 'string') throw unreadable();
  const amountMinor = amountOf(amount, currency);
  return {
    id,
    reference: referenceOf(orderId),
    isSale: action === 'SALE',
    livemode: typeof livemode === 'boolean' ? livemode : null,
    status,
    price: amountMinor === null ? null : { amountMinor, currency },
    createdAt,
  };
}

/** A refund that cannot be read spoils the whole look: without it, the sale would seem to hold money that is gone. */
export function readRefund(value: unknown, sale: Transaction): Refund {
  const { id, transactionId, status, amount, currency, ...rest } = fieldsOf(value);
  const outcome = REFUND_OUTCOMES.get(status);
  const amountMinor = amountOf(amount, currency);
  const createdAt = instantOf(rest.createdAt);
  if (!isProviderId(id) || !outcome || amountMinor === null || !createdAt) throw unreadable();
  if (transactionId !== sale.id || currency !== sale.price?.currency) throw unreadable();
  return { id, outcome, amountMinor, createdAt };
}

export function unreadable(): ProviderUnavailable {
  return new ProviderUnavailable('unreadable_answer');
}
