import type { Mode } from '../../config/source-settings.js';
import { isProviderId } from '../../references.js';
import { type Fields, fieldsOf, parseFields } from '../fields.js';
import type { JsonObject, PaymentEvent, ProviderEvent } from '../provider.js';
import { amountOf, referenceOf, stateOf } from './orsunpay-fields.js';

/** What an event claims. It never sets a state; it only shows whether a later read has caught up with it. */
export interface Claim extends JsonObject {
  status?: string;
  /** A refund that has succeeded or failed. */
  settledRefund?: string;
  /** The sale's successful refunds so far. */
  refundedMinor?: number;
}

const PAYMENT_EVENTS = new Set(['transaction.updated', 'refund.succeeded', 'refund.failed']);

/** Reads an authentic body. The `OrsunPay-Event-*` headers are unsigned, so nothing is taken from them. */
export function readEvent(body: Buffer, mode: Mode): ProviderEvent {
  const { id: key, type, livemode, data } = parseFields(body);
  if (!isProviderId(key) || !isProviderId(type)) return { kind: 'unreadable' };
  if (!PAYMENT_EVENTS.has(type)) return { kind: 'ignored', key, type };

  const transaction = fieldsOf(fieldsOf(data).transaction);
  const { id: providerReference, action } = transaction;
  if (!isProviderId(providerReference) || typeof livemode !== 'boolean') return { kind: 'unreadable' };
  // An event may leave the action out. The look then tells a sale from a payout.
  if (typeof action === 'string' && action !== 'SALE') return { kind: 'ignored', key, type };

  const statedReference = referenceOf(transaction.orderId);
  if (livemode !== (mode === 'live')) {
    return { kind: 'misdirected', key, type, providerReference, statedReference, mismatch: 'mode' };
  }
  const detail =
    type === 'transaction.updated' ? statusClaim(transaction) : refundClaim(transaction, fieldsOf(data).refund);
  return { kind: 'payment', key, type, providerReference, statedReference, nature: natureOf(type, detail), detail };
}

function statusClaim({ status }: Fields): Claim {
  return stateOf(status) === 'unknown' ? {} : { status: String(status) };
}

function refundClaim({ refundedAmount }: Fields, refund: unknown): Claim {
  const { id, currency } = fieldsOf(refund);
  return {
    status: 'SUCCESS',
    refundedMinor: amountOf(refundedAmount, currency) ?? 0,
    ...(isProviderId(id) && { settledRefund: id }),
  };
}

function natureOf(type: string, { status }: Claim): PaymentEvent['nature'] {
  if (type === 'refund.succeeded') return 'reversal';
  return status === 'CREATED' || status === 'PROCESSING' ? 'early' : 'progress';
}
