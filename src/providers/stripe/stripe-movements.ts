import type Stripe from 'stripe';
import type { Movement } from '../provider-payment.js';
import { currencyOf, instantOf, minorOf, movedMinor } from './stripe-amounts.js';
import { expanded } from './stripe-ids.js';
import type { PaymentObjects } from './stripe-payment-objects.js';

/** Mirrors the payment's balance transactions, so that a month's totals agree with Stripe's books. */
export function movementsOf(objects: PaymentObjects, captured: boolean): Movement[] {
  const { charge, earlierCharges, captures, refunds, disputes } = objects;
  if (!charge) return [];
  return [
    ...earlierCharges.flatMap(failedChargeMovements),
    ...captureMovements(charge, captures, captured),
    ...refunds.flatMap(refundMovements),
    ...disputes.flatMap(disputeMovements),
  ];
}

function failedChargeMovements(charge: Stripe.Charge): Movement[] {
  const booked = expanded(charge.balance_transaction);
  return captureMovements(charge, booked ? [booked] : [], false);
}

function captureMovements(charge: Stripe.Charge, captures: Stripe.BalanceTransaction[], captured: boolean): Movement[] {
  const currency = currencyOf(charge.currency);
  const movement = (key: string, amountMinor: number, created: number): Movement => ({
    key,
    kind: 'capture',
    amountMinor,
    currency,
    occurredAt: instantOf(created),
  });

  const [first] = captures;
  if (captures.length > 1) {
    return captures.map((capture) =>
      movement(capture === first ? charge.id : capture.id, movedMinor(capture, charge), capture.created),
    );
  }
  // The balance transaction of a card payment can take an hour to appear.
  if (captured) return [movement(charge.id, minorOf(charge.amount_captured, currency), (first ?? charge).created)];

  // Stripe books a bank debit when it starts, and takes it out again if it fails.
  const failure = expanded(charge.failure_balance_transaction);
  return [
    ...(first ? [movement(charge.id, movedMinor(first, charge), first.created)] : []),
    ...(failure ? [movement(failure.id, movedMinor(failure, charge), failure.created)] : []),
  ];
}

function refundMovements(refund: Stripe.Refund): Movement[] {
  const booked = Boolean(refund.balance_transaction) || refund.status === 'succeeded';
  if (!booked) return [];
  const currency = currencyOf(refund.currency);
  const amountMinor = minorOf(refund.amount, currency);
  const made: Movement = {
    key: refund.id,
    kind: 'refund',
    amountMinor,
    currency,
    occurredAt: instantOf(refund.created),
  };
  if (refund.status !== 'failed' && refund.status !== 'canceled') return [made];

  const returnedAt = instantOf((expanded(refund.failure_balance_transaction) ?? refund).created);
  return [made, { ...made, key: `${refund.id}:returned`, amountMinor: -amountMinor, occurredAt: returnedAt }];
}

function disputeMovements(dispute: Stripe.Dispute): Movement[] {
  return dispute.balance_transactions
    .filter((transaction) => transaction.amount !== 0)
    .map((transaction) => ({
      key: transaction.id,
      kind: 'chargeback',
      amountMinor: -movedMinor(transaction, dispute),
      currency: currencyOf(dispute.currency),
      occurredAt: instantOf(transaction.created),
    }));
}
