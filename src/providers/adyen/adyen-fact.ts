import type { Fact } from '../provider.js';
import type { AdyenSettings } from './adyen-settings.js';

/** What a webhook item or a report row says about a payment, in words common to both. */
export interface AdyenFact extends Fact {
  kind: FactKind;
  origin: 'webhook' | 'accounting_report' | 'settlement_report';
  /** Adyen's reference of the capture, refund or dispute. Absent where the fact names only the payment. */
  operation?: string;
  amountMinor: number;
  currency: string;
  /** An ISO instant. A webhook's is not signed, so it dates a movement and never outranks another webhook. */
  at: string;
  /** The order, from facts that are sure to give the payment's merchant reference rather than a modification's. */
  reference?: string;
  marks?: Mark[];
}

/**
 * What no signature vouches for. Marks are part of a fact's key, so a marked item is never a repeat of a plain one.
 *
 * - `at_once`: the authorisation is also the capture. Kept with the fact, so a later change of setting rewrites nothing.
 * - `part`: one part of a split payment.
 * - `recapture`: Adyen's own retry of a failed capture.
 * - `as_cancel`: a cancel-or-refund that came in time to cancel.
 * - `estimate`: the row gives no amount in the payment's currency, so this is the whole payment's.
 */
export type Mark = 'at_once' | 'part' | 'recapture' | 'as_cancel' | 'estimate';

const DISPUTE_KINDS = [
  'inquiry',
  'dispute_opened',
  'chargeback',
  'chargeback_reversed',
  'dispute_escalated',
  'second_chargeback',
  'dispute_won',
  'dispute_lost',
] as const;

export type FactKind =
  | 'pending'
  | 'declined'
  | 'offer_closed'
  | 'authorised'
  | 'canceled'
  | 'capture'
  | 'capture_failed'
  | 'refund_postponed'
  | 'refund'
  | 'refund_failed'
  | 'refund_reversed'
  | 'cancel_or_refund'
  | 'request_refused'
  | (typeof DISPUTE_KINDS)[number];

export function isAboutDispute(kind: FactKind): boolean {
  return (DISPUTE_KINDS as readonly FactKind[]).includes(kind);
}

export function isMarked(fact: AdyenFact, mark: Mark): boolean {
  return fact.marks?.includes(mark) ?? false;
}

const WITHOUT_SEPARATE_CAPTURE =
  /^(?:alipay|wechatpay|bcmc|boleto)|^(?:blik|eps|ideal|mbway|multibanco|oxxo|pix|swish|trustly)$/;

export function authorisationMarks(settings: AdyenSettings, paymentMethod: string, isPart: boolean): Mark[] {
  const atOnce =
    settings.capture === 'automatic' ||
    WITHOUT_SEPARATE_CAPTURE.test(paymentMethod) ||
    settings.capturedAtOnce.includes(paymentMethod);
  const marks: Mark[] = atOnce ? ['at_once'] : [];
  return isPart ? [...marks, 'part'] : marks;
}
