import type Stripe from 'stripe';
import type { Movement } from '../provider-payment.js';
import type { LedgerLine } from '../provider.js';
import { currencyOf, instantOf, movedMinor, signedMinorOf } from './stripe-amounts.js';
import { expanded, idOf } from './stripe-ids.js';

/** By reporting category, since `type` calls a dispute an adjustment. Payouts and transfers are no revenue. */
const KIND_BY_CATEGORY = new Map<string, Movement['kind']>([
  ['charge', 'capture'],
  ['charge_failure', 'capture'],
  ['partial_capture_reversal', 'capture'],
  ['refund', 'refund'],
  ['refund_failure', 'refund'],
  ['dispute', 'chargeback'],
  ['dispute_reversal', 'chargeback'],
]);

const FEE_TYPES = new Set(['stripe_fee', 'stripe_fx_fee', 'tax_fee']);

/** A restricted key needs the permission "Balance transaction source" for these, besides "Balance". */
export const SOURCE_EXPANSIONS = ['data.source.payment_intent', 'data.source.refunds'];

export type PaymentSource = Stripe.Charge | Stripe.Refund | Stripe.Dispute;

/** Null for a transaction that is neither a payment's nor a fee. Its `source` must be expanded. */
export function ledgerLineOf(transaction: Stripe.BalanceTransaction): LedgerLine | null {
  const kind = KIND_BY_CATEGORY.get(transaction.reporting_category);
  const isFee = transaction.reporting_category === 'fee' || FEE_TYPES.has(transaction.type);
  const fee = transaction.fee - (isFee ? transaction.amount : 0);
  if (!kind && fee === 0) return null;

  const source = paymentSourceOf(transaction);
  const settledIn = currencyOf(transaction.currency);
  // Stripe cannot expand a refund's balance transaction within a list of intents, so both sides go by the refund's date.
  const dated = transaction.reporting_category === 'refund' && source?.object === 'refund' ? source : transaction;
  return {
    key: transaction.id,
    providerReference: source && paymentIdOf(source),
    movement: kind ? movementOf(kind, transaction, source ?? transaction) : null,
    fee: fee === 0 ? null : { amountMinor: signedMinorOf(fee, settledIn), currency: settledIn },
    occurredAt: instantOf(dated.created),
  };
}

export function paymentSourceOf(transaction: Stripe.BalanceTransaction): PaymentSource | null {
  const source = expanded(transaction.source);
  return source?.object === 'charge' || source?.object === 'refund' || source?.object === 'dispute' ? source : null;
}

export function paymentIdOf(source: PaymentSource): string | null {
  return idOf(source.payment_intent) ?? (source.object === 'charge' ? source.id : idOf(source.charge));
}

function movementOf(
  kind: Movement['kind'],
  transaction: Stripe.BalanceTransaction,
  source: { currency: string; amount: number },
): LedgerLine['movement'] {
  const addedMinor = movedMinor(transaction, source);
  return { kind, amountMinor: kind === 'capture' ? addedMinor : 0 - addedMinor, currency: currencyOf(source.currency) };
}
