import type { TargetSettings } from '../config/config.js';
import type { Demand, Fulfilment } from './fulfilment.js';

/** A fulfilment's next state, with the sentence that its history gets. */
export interface Step {
  next: Fulfilment;
  because: string;
}

export interface Surroundings {
  /** Undefined once the target has been taken out of the configuration. */
  target: TargetSettings | undefined;
  now: Date;
}

export const TARGET_REMOVED = 'the target is no longer configured';

/** The fields of a row on which nothing has been tried, or nothing is left to try. */
export const AT_REST = {
  dueAt: null,
  trouble: null,
  troubledSince: null,
  lastAnswer: null,
  unsettledUntil: null,
  clearedUntil: null,
} as const;

/**
 * Brings a fulfilment in line with what its order now demands. Null if it already is.
 *
 * | action | status           | demand       | becomes                         |
 * | ------ | ---------------- | ------------ | ------------------------------- |
 * | fulfil | withheld         | owed         | pending, or shadowed            |
 * | fulfil | pending, failed  | any other    | withheld                        |
 * | fulfil | done             | reversed     | revoke: pending, or shadowed    |
 * | revoke | not yet sent     | owed         | fulfil: done                    |
 *
 * A call that is under way or whose outcome is unknown is left alone: what follows depends on whether it took effect.
 */
export function followDemand(fulfilment: Fulfilment, around: Surroundings): Step | null {
  const { action, status, demand, leaseToken } = fulfilment;
  if (leaseToken !== null || status === 'unknown') return null;

  if (action === 'revoke') {
    if (status === 'done' || demand !== 'owed') return null;
    return {
      next: { ...fulfilment, ...AT_REST, action: 'fulfil', status: 'done' },
      because: 'The revocation was called off, since the order is paid again.',
    };
  }
  if (status === 'withheld' && demand === 'owed') return begin(fulfilment, around);
  if ((status === 'pending' || status === 'failed') && demand !== 'owed') {
    return { next: { ...fulfilment, ...AT_REST, status: 'withheld' }, because: `Withheld: ${WHY_NOT_OWED[demand]}.` };
  }
  if (status === 'done' && demand === 'reversed' && around.target?.revokeUrl) {
    return begin({ ...fulfilment, action: 'revoke', tries: 0 }, around);
  }
  return null;
}

/** Schedules the row's action. */
export function begin(fulfilment: Fulfilment, { target, now }: Surroundings): Step {
  const fresh = { ...fulfilment, ...AT_REST, owedSince: now };
  const what = fulfilment.action === 'fulfil' ? 'A fulfilment' : 'A revocation';
  if (!target) {
    return {
      next: {
        ...fresh,
        status: 'failed',
        trouble: 'fulfilment_failed',
        troubledSince: now,
        lastAnswer: TARGET_REMOVED,
      },
      because: `${what} is owed, but ${TARGET_REMOVED}.`,
    };
  }
  if (isInShadow(fulfilment, target)) {
    return {
      next: { ...fresh, status: 'shadowed', dueAt: target.checkUrl ? now : null },
      because: `${what} would have been sent, but the money was captured before the target's liveFrom.`,
    };
  }
  return { next: { ...fresh, status: 'pending', dueAt: now }, because: `${what} is owed.` };
}

/** The order's money has changed under a shadowed row, so the old handler's work is worth comparing again. */
export function reviewShadow(fulfilment: Fulfilment, { target, now }: Surroundings): Fulfilment {
  if (fulfilment.status !== 'shadowed' || fulfilment.leaseToken !== null) return fulfilment;
  const reviewed = { ...fulfilment, ...AT_REST, tries: 0 };
  if (target?.checkUrl) return { ...reviewed, dueAt: now };
  // Paid anew after the cut-over: the old handler has let go, and we never release by ourselves.
  const orphaned = fulfilment.demand === 'owed' && target !== undefined && isPaidAnew(fulfilment, target);
  return orphaned ? { ...reviewed, trouble: 'shadow_disagreement', troubledSince: now } : reviewed;
}

/** Once `liveFrom` has been removed, all that tells is a capture later than the shadowing. */
function isPaidAnew(fulfilment: Fulfilment, target: TargetSettings): boolean {
  return target.liveFrom ? !isInShadow(fulfilment, target) : fulfilment.capturedAt > fulfilment.owedSince;
}

export function isInShadow({ capturedAt, released }: Fulfilment, { liveFrom }: TargetSettings): boolean {
  return !released && liveFrom !== undefined && capturedAt < new Date(liveFrom);
}

/** Whether the order's money still calls for the row's action. */
export function isWanted({ action, demand }: Fulfilment): boolean {
  return action === 'fulfil' ? demand === 'owed' : demand !== 'owed';
}

const WHY_NOT_OWED: Record<Exclude<Demand, 'owed'>, string> = {
  suspended: 'the order is cancelled, disputed or being refunded in full',
  unfunded: 'the order is no longer paid',
  reversed: 'the money went back to the customer',
};
