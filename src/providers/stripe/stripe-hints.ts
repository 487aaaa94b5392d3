import { sum } from '../../money.js';
import type { JsonObject, Look } from '../provider.js';
import { objectOf } from './stripe-ids.js';
import type { PaymentObjects } from './stripe-payment-objects.js';

/** What an event told. It chooses the cheapest read and shows when an answer is out of date, but never sets a state. */
export interface Hint extends JsonObject {
  /** In Unix seconds: the session named here, or else the payment, was created no later than this. */
  createdBy?: number;
  session?: string;
  refund?: string;
  dispute?: string;
  /** The charge that was processing or had failed. */
  charge?: string;
  /** Of the refund or dispute named here, or else of the PaymentIntent or its session. */
  status?: string;
  /** In Stripe's own units. */
  received?: number;
  refunded?: number;
}

/** For each status that an event may tell of, the statuses that can only have come before it. */
type Precursors = ReadonlyMap<string | undefined, readonly string[]>;

const UNCONFIRMED = ['requires_payment_method', 'requires_confirmation', 'requires_action'];
const INTENT_PRECURSORS: Precursors = new Map([
  ['requires_capture', [...UNCONFIRMED, 'processing']],
  ['succeeded', [...UNCONFIRMED, 'processing', 'requires_capture']],
  ['canceled', [...UNCONFIRMED, 'processing', 'requires_capture']],
]);

const REFUND_PRECURSORS: Precursors = new Map([
  ['succeeded', ['pending']],
  ['failed', ['pending', 'requires_action', 'succeeded']],
  ['canceled', ['pending', 'requires_action', 'succeeded']],
]);

const INQUIRING = ['warning_needs_response', 'warning_under_review'];
const UNDECIDED = [...INQUIRING, 'needs_response', 'under_review'];
const DISPUTE_PRECURSORS: Precursors = new Map([
  ['warning_closed', INQUIRING],
  ['needs_response', INQUIRING],
  ['closed', UNDECIDED],
  ['lost', UNDECIDED],
  ['won', [...UNDECIDED, 'lost', 'appeal_needs_response', 'appeal_under_review']],
]);

const SESSION_ENDINGS = ['succeeded', 'complete', 'completed', 'expired'];

export function hintsOf(look: Look): Hint[] {
  return look.hints;
}

/** The payment's Checkout Session, if its id is at hand and it may have changed since it was last read. */
export function unreadSessionOf(look: Look): string | null {
  if (look.known?.checkout?.complete) return null;
  const id = hintsOf(look).find((hint) => hint.session)?.session ?? look.known?.checkout?.id;
  return id && objectOf(id) === 'checkout.session' ? id : null;
}

/** Whether an event told of something that these objects do not show yet. */
export function isBehind(look: Look, objects: PaymentObjects): boolean {
  return hintsOf(look).some((hint) => isAhead(hint, objects));
}

/** The same, for a session without a PaymentIntent. */
export function isSessionBehind(look: Look, session: { status: string | null }): boolean {
  return session.status === 'open' && hintsOf(look).some(({ status }) => SESSION_ENDINGS.includes(status ?? ''));
}

function isAhead(hint: Hint, { intent, charge, refunds, disputes }: PaymentObjects): boolean {
  const precedes = (precursors: Precursors, object: { status: string | null } | undefined): boolean =>
    !object || (precursors.get(hint.status) ?? []).includes(object.status ?? '');
  const named = ({ id }: { id: string }): boolean => id === hint.refund || id === hint.dispute;

  if (hint.refund) return precedes(REFUND_PRECURSORS, refunds.find(named));
  if (hint.dispute) return precedes(DISPUTE_PRECURSORS, disputes.find(named));
  if ((hint.refunded ?? 0) > sum(refunds, (refund) => refund.amount)) return true;
  if ((hint.received ?? 0) > (intent?.amount_received ?? charge?.amount_captured ?? 0)) return true;
  if (!intent) return false;

  // An intent can go round between these two, so only the charge tells which came last.
  if (hint.status === 'processing') {
    return UNCONFIRMED.includes(intent.status) && (!charge || charge.id !== (hint.charge ?? charge.id));
  }
  if (hint.status === 'payment_failed') {
    if (intent.status === 'processing') return charge?.id === hint.charge;
    return intent.status === 'requires_payment_method' && !intent.last_payment_error;
  }
  return precedes(INTENT_PRECURSORS, intent);
}
