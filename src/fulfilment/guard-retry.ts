import type { TargetSettings } from '../config/config.js';
import type { Reason } from '../reasons.js';
import { type CheckAnswer, clear, finish } from './follow-answer.js';
import { isWanted, type Step } from './follow-demand.js';
import type { Fulfilment } from './fulfilment.js';

export type RetryRefusal =
  'not_owed' | 'in_progress' | 'outcome_unknown' | 'outcome_unsettled' | 'check_failed' | 'target_not_configured';

/** What a person's retry may do before the target has been asked. `proceed` means: ask it, if it can be asked. */
export function guardRetry(
  fulfilment: Fulfilment,
  reason: Reason,
  target: TargetSettings | undefined,
  now: Date,
): 'proceed' | 'already_done' | RetryRefusal {
  const resumed = resume(fulfilment, reason);
  const { status, leaseToken, dueAt } = resumed;
  if (status === 'done') return 'already_done';
  if (!target) return 'target_not_configured';
  if (leaseToken !== null || (fulfilment.status === 'pending' && dueAt !== null && dueAt <= now)) return 'in_progress';
  // Whether or not the order is still owed, it is worth learning what became of the call.
  if (status === 'unknown' && target.checkUrl) return 'proceed';
  if (status === 'unknown' && !(target.idempotent && isWanted(resumed))) return 'outcome_unknown';
  return isWanted(resumed) ? 'proceed' : 'not_owed';
}

/** What the retry comes to, given the target's answer, or null for a target without a check. */
export function decideRetry(
  resumed: Fulfilment,
  answer: CheckAnswer | null,
  now: Date,
): { outcome: 'retried' | 'already_done' | RetryRefusal; step?: Step } {
  const isUnknown = resumed.status === 'unknown';
  if (answer?.kind === 'unanswered') return { outcome: isUnknown ? 'outcome_unknown' : 'check_failed' };
  if (answer?.exists === (resumed.action === 'fulfil')) {
    return {
      outcome: 'already_done',
      step: { next: finish(resumed, now), because: 'The shop says that it is already done. Nothing was sent.' },
    };
  }
  if (answer && isUnknown && resumed.unsettledUntil && resumed.unsettledUntil > now)
    return { outcome: 'outcome_unsettled' };

  // The retry starts the backoff and the three days anew. An idempotent target's unknown outcome stays so until it answers.
  const afresh = { ...resumed, tries: 1, troubledSince: now };
  const next = isUnknown && !answer ? { ...afresh, dueAt: now } : clear(afresh, now);
  const because = answer ? 'Retried, after the shop said that it is not done.' : 'Retried.';
  return { outcome: isWanted(resumed) ? 'retried' : 'not_owed', step: { next, because } };
}

/** The work that a case asks a person to restart. Two kinds of it are never started by the system alone. */
export function resume(fulfilment: Fulfilment, reason: Reason): Fulfilment {
  const { action, status, generation } = fulfilment;
  if (reason === 'paid_after_revocation' && action === 'revoke' && status === 'done') {
    return { ...fulfilment, action: 'fulfil', status: 'pending', generation: generation + 1, released: true };
  }
  if (reason === 'shadow_disagreement' && status === 'shadowed') {
    return { ...fulfilment, status: 'pending', released: true, trouble: null };
  }
  return fulfilment;
}
