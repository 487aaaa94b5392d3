import { backoffMs } from '../backoff.js';
import { after, DAY, MINUTE, SECOND } from '../clock.js';
import type { TargetSettings } from '../config/config.js';
import { AT_REST, begin, isInShadow, isWanted, type Step } from './follow-demand.js';
import type { Fulfilment } from './fulfilment.js';

const GIVE_UP_AFTER_MS = 3 * DAY;
const FRESH_CAPTURE_MS = 5 * MINUTE;
const CLEARANCE_MS = 10 * SECOND;

export type CheckAnswer =
  { kind: 'checked'; exists: boolean } | { kind: 'unanswered'; what: string; retryAfterMs?: number };

export type SendAnswer =
  | { kind: 'accepted'; what: string }
  /** Certainly without effect: no connection, 429 or 503. */
  | { kind: 'not_taken'; what: string; retryAfterMs?: number }
  /** A 3xx or another 4xx. */
  | { kind: 'refused'; what: string }
  /** It may have taken effect: a timeout, a reset, another 5xx, our own crash. */
  | { kind: 'lost'; what: string };

export type Answer = CheckAnswer | SendAnswer | { kind: 'no_call' };

/**
 * Where the target can be asked, it is asked before every send but the first, just after a capture that this process
 * has lived through. An older capture may have been served by hand, or by us before a backup was restored.
 */
export function nextCall(
  fulfilment: Fulfilment,
  target: TargetSettings,
  now: Date,
  runningSince: Date,
): 'send' | 'check' | 'none' {
  const { status, action, generation, tries, capturedAt, clearedUntil } = fulfilment;
  if (status === 'shadowed') return target.checkUrl && isComparable(fulfilment, target) ? 'check' : 'none';
  if (status === 'unknown') {
    if (target.checkUrl) return 'check';
    return target.idempotent && isWanted(fulfilment) && !isInShadow(fulfilment, target) ? 'send' : 'none';
  }
  if (isInShadow(fulfilment, target)) return 'none';
  if (!target.checkUrl || (clearedUntil && clearedUntil > now)) return 'send';

  const isFirst = action === 'fulfil' && generation === 1 && tries === 0;
  return isFirst && capturedAt >= runningSince && capturedAt > after(now, -FRESH_CAPTURE_MS) ? 'send' : 'check';
}

/** The answer table. Its one rule: after a call that may have taken effect, nothing is sent blindly. */
export function followAnswer(fulfilment: Fulfilment, answer: Answer, target: TargetSettings, now: Date): Step {
  const call = fulfilment.action === 'fulfil' ? 'The fulfilment' : 'The revocation';
  if (fulfilment.status === 'shadowed') return compareWithOldHandler(fulfilment, answer, now);

  switch (answer.kind) {
    case 'accepted':
      return { next: finish(fulfilment, now), because: `${call} was sent, and ${answer.what}.` };

    case 'checked':
      if (answer.exists === (fulfilment.action === 'fulfil')) {
        return {
          next: finish(fulfilment, now),
          because: `${call} is already in effect, says the shop. Nothing was sent.`,
        };
      }
      return {
        next: isOutOfTime(fulfilment, now) ? giveUp({ ...fulfilment, status: 'pending' }) : clear(fulfilment, now),
        because: `${call} is not in effect, says the shop.`,
      };

    case 'not_taken':
      return {
        next: tryLater(failed(fulfilment, answer, now), answer.retryAfterMs, now),
        because: `${call} did not go through: ${answer.what}.`,
      };

    case 'unanswered':
      return {
        next: tryLater(
          failed(fulfilment, { what: `its check failed, as ${answer.what}` }, now),
          answer.retryAfterMs,
          now,
        ),
        because: `Nothing was sent, since the check failed: ${answer.what}.`,
      };

    case 'refused':
      return { next: giveUp(failed(fulfilment, answer, now)), because: `${call} was refused: ${answer.what}.` };

    case 'lost':
      return {
        next: afterLostAnswer(failed(fulfilment, answer, now), target, now),
        because: `${call} has an unknown outcome: ${answer.what}.`,
      };

    case 'no_call':
      if (fulfilment.status === 'pending') return begin(fulfilment, { target, now });
      return { next: giveUp(fulfilment), because: `${call} has an unknown outcome, and may not be sent again.` };
  }
}

export function finish(fulfilment: Fulfilment, now: Date): Fulfilment {
  const fulfilledAt = fulfilment.action === 'fulfil' ? now : fulfilment.fulfilledAt;
  return { ...fulfilment, ...AT_REST, status: 'done', fulfilledAt };
}

/** Known not to be done. It goes to the head of the queue, so that it is sent while that is still news. */
export function clear(fulfilment: Fulfilment, now: Date): Fulfilment {
  const dueAt = fulfilment.owedSince < now ? fulfilment.owedSince : now;
  return { ...fulfilment, status: 'pending', dueAt, unsettledUntil: null, clearedUntil: after(now, CLEARANCE_MS) };
}

function afterLostAnswer(fulfilment: Fulfilment, target: TargetSettings, now: Date): Fulfilment {
  const unsettledUntil = after(now, target.timeoutMs);
  const unknown: Fulfilment = { ...fulfilment, status: 'unknown', unsettledUntil };
  if (!target.checkUrl && !target.idempotent) return giveUp(unknown);
  const next = tryLater(unknown, target.checkUrl ? target.timeoutMs : 0, now);
  return next.dueAt ? { ...next, trouble: 'fulfilment_delayed' } : next;
}

function failed(fulfilment: Fulfilment, { what }: { what: string }, now: Date): Fulfilment {
  const { tries, troubledSince } = fulfilment;
  return { ...fulfilment, tries: tries + 1, troubledSince: troubledSince ?? now, lastAnswer: what, clearedUntil: null };
}

function tryLater(fulfilment: Fulfilment, atLeastMs = 0, now: Date): Fulfilment {
  if (isOutOfTime(fulfilment, now)) return giveUp(fulfilment);
  const dueAt = after(now, Math.max(backoffMs(fulfilment.tries), Math.min(atLeastMs, DAY)));
  return {
    ...fulfilment,
    dueAt,
    trouble: fulfilment.status === 'unknown' ? 'fulfilment_unknown' : 'fulfilment_delayed',
  };
}

/** An unknown outcome stays unknown: a later refusal says nothing about the earlier call. */
function giveUp(fulfilment: Fulfilment): Fulfilment {
  return fulfilment.status === 'unknown'
    ? { ...fulfilment, dueAt: null, trouble: 'fulfilment_unknown' }
    : { ...fulfilment, dueAt: null, status: 'failed', trouble: 'fulfilment_failed' };
}

function isOutOfTime({ troubledSince }: Fulfilment, now: Date): boolean {
  return troubledSince !== null && now >= after(troubledSince, GIVE_UP_AFTER_MS);
}

function isComparable({ demand }: Fulfilment, { revokeUrl }: TargetSettings): boolean {
  return demand === 'owed' || (demand === 'reversed' && revokeUrl !== undefined);
}

/** The old handler gets the same event when we do, so it is given time, and asked again, before it is found wanting. */
function compareWithOldHandler(fulfilment: Fulfilment, answer: Answer, now: Date): Step {
  const rested = { ...fulfilment, ...AT_REST };
  if (answer.kind === 'no_call') return { next: rested, because: 'There is nothing to compare with the old handler.' };
  if (answer.kind === 'checked' && answer.exists === (fulfilment.demand === 'owed')) {
    return { next: rested, because: 'The old handler did what we would have done.' };
  }
  const what =
    answer.kind === 'checked' ? 'The old handler has not done what we would have' : `The check failed: ${answer.what}`;
  const tried = failed(fulfilment, { what }, now);
  const dueAt = isOutOfTime(tried, now) ? null : after(now, backoffMs(tried.tries));
  const trouble = answer.kind === 'checked' ? 'shadow_disagreement' : fulfilment.trouble;
  return { next: { ...tried, dueAt, trouble }, because: `${what}.` };
}
