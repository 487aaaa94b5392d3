import type { RetryRefusal } from '../../fulfilment/guard-retry.js';
import { HttpProblem } from '../../http/problem.js';

export type Refusal =
  | RetryRefusal
  | 'not_retryable'
  | 'provider_unreachable'
  | 'case_closed'
  | 'case_changed'
  | 'resolution_not_allowed'
  | 'order_not_found'
  | 'payment_bound';

/** Each says why, and what the person can do instead. */
const DETAILS: Record<Refusal, string> = {
  not_owed: 'The order is no longer owed: it was refunded, disputed or cancelled. Nothing was sent.',
  in_progress: 'A worker or another retry is already on it. Look again in a moment.',
  outcome_unknown:
    'The last call may have taken effect, and that cannot be verified, so sending again could fulfil twice. Look in the shop, then resolve the case as done_by_hand or not_done.',
  outcome_unsettled:
    'The shop may still be working on the last call. We ask it again shortly and send only if it is not done. If you know better, resolve the case as done_by_hand or not_done.',
  check_failed:
    "The target's check did not answer, so we cannot tell whether someone has done this by hand. Retry when the target is back, or resolve the case as done_by_hand.",
  target_not_configured:
    'The target is no longer configured. Put it back and retry, or resolve the case as done_by_hand.',
  not_retryable: 'A retry cannot change this case. Follow its next step.',
  provider_unreachable:
    'The payment could not be read again just now, so nothing was sent. We keep trying; retry when the provider is back.',
  case_closed: 'The case has been closed.',
  case_changed: 'The case closed or its facts changed just now. Look at it again.',
  resolution_not_allowed: 'That resolution makes no sense for this case. Its `resolutions` lists those that do.',
  order_not_found: 'The shop has not registered an order with that reference.',
  payment_bound: 'The payment already belongs to another order.',
};

export function refusalProblem(refusal: Refusal): HttpProblem {
  return new HttpProblem(409, refusal, DETAILS[refusal]);
}
