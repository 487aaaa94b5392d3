export const STAFF_ROLES = ['support', 'ops', 'finance'] as const;
export type StaffRole = (typeof STAFF_ROLES)[number];

/** Every reason that a case can have, with the team that owns it unless the configuration says otherwise. */
export const DEFAULT_OWNERS = {
  order_unknown: 'support',
  payment_unreferenced: 'support',
  reference_conflict: 'support',
  account_mismatch: 'ops',
  currency_mismatch: 'finance',
  amount_mismatch: 'finance',
  duplicate_payment: 'finance',
  paid_after_cancellation: 'support',
  paid_after_revocation: 'ops',
  payment_reversed: 'finance',
  payment_stalled: 'support',
  payment_uncertain: 'finance',
  refund_failed: 'finance',
  dispute: 'finance',
  provider_unreachable: 'ops',
  event_unreadable: 'ops',
  fulfilment_delayed: 'ops',
  fulfilment_unknown: 'ops',
  fulfilment_failed: 'ops',
  shadow_disagreement: 'ops',
  reconciliation_difference: 'finance',
  reconciliation_incomplete: 'ops',
} as const satisfies Record<string, StaffRole>;

export type Reason = keyof typeof DEFAULT_OWNERS;
export const REASONS = Object.keys(DEFAULT_OWNERS) as Reason[];
