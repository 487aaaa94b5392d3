import type { FactKind } from './adyen-fact.js';

export interface EventMeaning {
  /** What `success: "true"` states. On CAPTURE_FAILED and REFUND_FAILED, that is bad news. */
  kind: FactKind;
  /**
   * - `payment`: `pspReference` is the payment.
   * - `operation`: it is a modification, and `originalReference` is the payment.
   * - `either`: the same, except that Adyen may leave `originalReference` out.
   */
  names: 'payment' | 'operation' | 'either';
}

/** The codes that can change a payment. Any other is stored, acknowledged and otherwise ignored. */
export const EVENT_CODES = new Map<string, EventMeaning>([
  ['AUTHORISATION', { kind: 'authorised', names: 'payment' }],
  ['PENDING', { kind: 'pending', names: 'payment' }],
  ['OFFER_CLOSED', { kind: 'offer_closed', names: 'payment' }],
  ['EXPIRE', { kind: 'canceled', names: 'either' }],
  ['CANCELLATION', { kind: 'canceled', names: 'operation' }],
  ['TECHNICAL_CANCEL', { kind: 'canceled', names: 'operation' }],
  ['CANCEL_OR_REFUND', { kind: 'cancel_or_refund', names: 'operation' }],

  ['CAPTURE', { kind: 'capture', names: 'operation' }],
  ['CAPTURE_FAILED', { kind: 'capture_failed', names: 'operation' }],
  ['SETTLED_REVERSED', { kind: 'capture_failed', names: 'either' }],

  ['POSTPONED_REFUND', { kind: 'refund_postponed', names: 'operation' }],
  ['REFUND', { kind: 'refund', names: 'operation' }],
  ['REFUND_WITH_DATA', { kind: 'refund', names: 'either' }],
  ['REFUND_FAILED', { kind: 'refund_failed', names: 'operation' }],
  ['REFUNDED_REVERSED', { kind: 'refund_reversed', names: 'operation' }],

  ['REQUEST_FOR_INFORMATION', { kind: 'inquiry', names: 'either' }],
  ['NOTIFICATION_OF_CHARGEBACK', { kind: 'dispute_opened', names: 'either' }],
  ['DISPUTE_OPENED_WITH_CHARGEBACK', { kind: 'dispute_opened', names: 'either' }],
  ['DISPUTE_DEFENSE_PERIOD_ENDED', { kind: 'dispute_opened', names: 'either' }],
  ['CHARGEBACK', { kind: 'chargeback', names: 'either' }],
  ['CHARGEBACK_REVERSED', { kind: 'chargeback_reversed', names: 'either' }],
  ['PREARBITRATION_OPEN', { kind: 'dispute_escalated', names: 'either' }],
  ['PREARBITRATION_DECLINED', { kind: 'dispute_escalated', names: 'either' }],
  ['SCHEME_ARBITRATION', { kind: 'dispute_escalated', names: 'either' }],
  ['SECOND_CHARGEBACK', { kind: 'second_chargeback', names: 'either' }],
  ['PREARBITRATION_WON', { kind: 'dispute_won', names: 'either' }],
  ['PREARBITRATION_ISSUER_WITHDRAWN', { kind: 'dispute_won', names: 'either' }],
  ['SCHEME_ARBITRATION_WON', { kind: 'dispute_won', names: 'either' }],
  ['ISSUER_RESPONSE_TIMEFRAME_EXPIRED', { kind: 'dispute_won', names: 'either' }],
  ['PREARBITRATION_ACCEPTED', { kind: 'dispute_lost', names: 'either' }],
  ['PREARBITRATION_LOST', { kind: 'dispute_lost', names: 'either' }],
  ['SCHEME_ARBITRATION_LOST', { kind: 'dispute_lost', names: 'either' }],
]);
