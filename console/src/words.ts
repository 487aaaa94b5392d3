import type { Reason, Resolution } from './api/types';

export const REASONS: Record<Reason, string> = {
  order_unknown: 'Unknown order',
  payment_unreferenced: 'Payment names no order',
  reference_conflict: 'Conflicting reference',
  account_mismatch: 'Wrong account',
  currency_mismatch: 'Wrong currency',
  amount_mismatch: 'Wrong amount',
  duplicate_payment: 'Paid twice',
  paid_after_cancellation: 'Paid after cancellation',
  paid_after_revocation: 'Paid after revocation',
  payment_reversed: 'Payment reversed',
  payment_stalled: 'Payment stalled',
  payment_uncertain: 'Payment uncertain',
  refund_failed: 'Refund failed',
  dispute: 'Dispute',
  provider_unreachable: 'Provider unreachable',
  event_unreadable: 'Unreadable event',
  fulfilment_delayed: 'Fulfilment delayed',
  fulfilment_unknown: 'Fulfilment unknown',
  fulfilment_failed: 'Fulfilment failed',
  shadow_disagreement: 'Shadow disagreement',
  reconciliation_difference: 'Reconciliation difference',
  reconciliation_incomplete: 'Reconciliation incomplete',
};

export const RESOLUTIONS: Record<Resolution, { label: string; effect: string }> = {
  done_by_hand: { label: 'Done by hand', effect: 'It has taken effect in the shop. Nothing more is sent.' },
  not_done: { label: 'Not done', effect: 'You looked, and it has not taken effect. It is sent again.' },
  accept_payment: { label: 'Accept the payment', effect: 'The order counts as paid, and is fulfilled.' },
  link_order: { label: 'Link to an order', effect: 'The payment counts for the order that you name, for good.' },
  dismiss: { label: 'Dismiss', effect: 'Nothing changes. The case comes back if its facts do.' },
};

export const REFUSALS: Record<string, string> = {
  not_retryable: 'A retry cannot help',
  not_owed: 'No longer owed',
  in_progress: 'Already under way',
  outcome_unknown: 'May have taken effect already',
  outcome_unsettled: 'The shop may still be at it',
  check_failed: 'The target’s check did not answer',
  target_not_configured: 'The target is gone',
  case_closed: 'Already closed',
};

/** `partially_refunded` gives `Partially refunded`. */
export function labelOf(code: string): string {
  return code.charAt(0).toUpperCase() + code.slice(1).replaceAll('_', ' ');
}

const CODES = new Map([
  ...Object.entries(REASONS),
  ...Object.entries(REFUSALS),
  ...Object.entries(RESOLUTIONS).map(([code, { label }]) => [code, label] as const),
]);

/** The API's sentences name reasons, refusals and resolutions by code. Here they get the names that they have on screen. */
export function withoutCodes(sentence: string): string {
  return sentence.replace(/\b[a-z]+(_[a-z]+)+\b/g, (code) => (CODES.has(code) ? `“${CODES.get(code) ?? ''}”` : code));
}

export function counted(count: number, noun: string): string {
  return `${count.toLocaleString()} ${noun}${count === 1 ? '' : 's'}`;
}
