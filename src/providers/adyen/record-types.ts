import type { Movement } from '../provider-payment.js';
import type { FactKind } from './adyen-fact.js';

export interface RecordType {
  kind: FactKind;
  /** What the row adds to month totals. */
  moves?: { kind: Movement['kind']; sign: 1 | -1 };
  /** In the accounting report, the row only confirms a movement that an earlier row booked. */
  confirms?: true;
}

const CAPTURE = { kind: 'capture', moves: { kind: 'capture', sign: 1 } } as const;
const CAPTURE_FAILED = { kind: 'capture_failed', moves: { kind: 'capture', sign: -1 } } as const;
const REFUND = { kind: 'refund', moves: { kind: 'refund', sign: 1 } } as const;

const RECORD_TYPES = new Map<string, RecordType>([
  ['authorised', { kind: 'authorised' }],
  ['refused', { kind: 'declined' }],
  ['error', { kind: 'declined' }],
  ['cancelled', { kind: 'canceled' }],
  ['expired', { kind: 'canceled' }],
  ['sentforsettle', CAPTURE],
  ['settled', { ...CAPTURE, confirms: true }],
  ['capturefailed', CAPTURE_FAILED],
  ['settledreversed', CAPTURE_FAILED],
  ['sentforrefund', REFUND],
  ['refunded', { ...REFUND, confirms: true }],
  ['refundfailed', { kind: 'refund_failed', moves: { kind: 'refund', sign: -1 } }],
  ['refundedreversed', { kind: 'refund_reversed', moves: { kind: 'refund', sign: -1 } }],
  ['chargeback', { kind: 'chargeback', moves: { kind: 'chargeback', sign: 1 } }],
  ['chargebackreversed', { kind: 'chargeback_reversed', moves: { kind: 'chargeback', sign: -1 } }],
  ['secondchargeback', { kind: 'second_chargeback', moves: { kind: 'chargeback', sign: 1 } }],
]);

/** The endings say who paid the money out, and change nothing else. */
export function recordTypeOf(name: string): RecordType | undefined {
  return RECORD_TYPES.get(name.toLowerCase().replace(/(?:externally(?:withinfo)?|bulk)$/, ''));
}

/**
 * Instalments only pay out what SentForSettle or SentForRefund has booked in full: `SettledInInstallments` once for the
 * payment, then `OpenInstallment` and `SettledInstallment` for each part.
 */
export function isInstalment(name: string): boolean {
  return /installment/i.test(name) && !/chargeback/i.test(name);
}
