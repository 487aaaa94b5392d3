import { formatMoney } from '../money.js';
import type { JsonObject, UnavailableCause } from '../providers/provider.js';
import type { Reason } from '../reasons.js';
import type { Case, Resolution } from './case.js';

/** A case in plain words, and what a person may do about it. */
export interface Explanation {
  summary: string;
  nextStep: string;
  retryable: boolean;
  resolutions: Resolution[];
}

type Names = 'source' | 'providerReference' | 'target';

/** Each reason speaks only of the names that its cases have. */
type Facts = Pick<Case, 'status' | 'details'> & Record<Names, string>;

export function explain(known: Pick<Case, 'reason' | 'status' | 'details' | Names>): Explanation {
  const [summary, nextStep, ...actions] = EXPLANATIONS[known.reason]({
    ...known,
    source: text(known.source),
    providerReference: text(known.providerReference),
    target: text(known.target),
  });
  if (known.status === 'closed')
    return { summary, nextStep: 'Nothing: the case is closed.', retryable: false, resolutions: [] };
  return {
    summary,
    nextStep,
    retryable: actions.includes('retry'),
    resolutions: actions.filter((action) => action !== 'retry'),
  };
}

type Entry = [summary: string, nextStep: string, ...actions: (Resolution | 'retry')[]];

const EXPLANATIONS: Record<Reason, (facts: Facts) => Entry> = {
  order_unknown: ({ details }) => [
    `${money(details, 'captured')} was paid for an order that the shop has not registered.`,
    'Have the shop register the order, and fulfilment follows by itself. If the reference is wrong, link the payment to the right order.',
    'retry',
    'link_order',
    'dismiss',
  ],
  payment_unreferenced: ({ details, providerReference }) => [
    details.capturedMinor === 0
      ? `Money went back on payment ${providerReference}, but we have not heard of the payment itself, or of its order.`
      : `Payment ${providerReference} of ${money(details, 'captured')} names no order.`,
    "Find its order in the provider's dashboard and link it. If it belongs to another system, dismiss this.",
    'retry',
    'link_order',
    'dismiss',
  ],
  reference_conflict: ({ details, providerReference }) =>
    details.paidReference
      ? [
          `${providerReference} was linked to this order, but its payment belongs to order ${text(details.paidReference)}.`,
          'Nothing was moved. Find out why the shop made the link, and dismiss this; this order needs a payment of its own.',
          'dismiss',
        ]
      : [
          `Payment ${providerReference} belongs to this order, but now names order ${text(details.statedReference)}.`,
          'Nothing was moved. Restore the reference at the provider and retry, or dismiss this; the other order needs a payment of its own.',
          'retry',
          'dismiss',
        ],
  account_mismatch: ({ details, providerReference, source }) =>
    details.mismatch === 'not_found'
      ? [
          `The API key of ${source} cannot see payment ${providerReference}.`,
          'Check that the webhook secret and the API key are of the same account and mode, then retry. If the payment is not ours, dismiss this.',
          'retry',
          'dismiss',
        ]
      : [
          `An authentic event about ${providerReference} is for another ${text(details.mismatch)} than that of ${source}. It was not counted.`,
          "Check the source's account and mode, and which events the provider sends here. If the payment is ours, mend that and reconcile; if not, dismiss this.",
          'dismiss',
        ],
  currency_mismatch: ({ details }) => [
    `The order is for ${money(details, 'expected')}, but ${money(details, 'captured')} was captured.`,
    'Refund the payment at the provider, or accept it to fulfil the order anyway.',
    'retry',
    'accept_payment',
    'dismiss',
  ],
  amount_mismatch: ({ details }) => [
    `The order is for ${money(details, 'expected')}, but ${money(details, 'captured')} was captured${
      'subtotalMinor' in details ? `, on a subtotal of ${money(details, 'subtotal')}` : ''
    }.`,
    Number(details.subtotalMinor ?? details.capturedMinor) < Number(details.expectedMinor)
      ? 'Collect the rest, refund the payment at the provider, or accept it to fulfil the order anyway.'
      : 'Accept the payment to fulfil the order, and refund any excess at the provider; or refund all of it.',
    'retry',
    'accept_payment',
    'dismiss',
  ],
  duplicate_payment: ({ details }) => [
    `The order is paid, and ${money(details, 'surplus')} more was taken by ${text(details.payments)}.`,
    'Refund the extra payment at the provider, and this closes by itself.',
    'retry',
    'dismiss',
  ],
  paid_after_cancellation: ({ details }) => [
    `${money(details, 'captured')} is held for an order that the shop cancelled. It was not fulfilled.`,
    'Refund the payment at the provider, or accept it to undo the cancellation and fulfil the order.',
    'accept_payment',
    'dismiss',
  ],
  paid_after_revocation: ({ target }) => [
    `The order was revoked at ${target}, and is now paid again.`,
    'Retry to fulfil it again, or refund the payment at the provider.',
    'retry',
    'done_by_hand',
    'dismiss',
  ],
  payment_reversed: ({ target }) => [
    `The order was fulfilled at ${target}, but is no longer paid.`,
    'Capture or collect the money again, and this closes by itself. Otherwise take the goods back by hand and dismiss this.',
    'dismiss',
  ],
  payment_stalled: ({ details, providerReference }) => [
    `Payment ${providerReference} has been ${text(details.state)} for more than ${text(details.days)} days.`,
    details.state === 'authorized'
      ? 'Capture or cancel it at the provider before the authorisation lapses.'
      : 'Look it up at the provider, and ask the customer whether the money left their account.',
    'retry',
    'dismiss',
  ],
  payment_uncertain: ({ details }) => [
    text(details.doubt),
    "Look the payment up in the provider's dashboard. Reconciling the provider's report for that day may settle it.",
    'dismiss',
  ],
  refund_failed: ({ details, providerReference }) => [
    `A refund of ${money(details, 'failed')} on ${providerReference} failed, so the customer does not have the money.`,
    'Refund again at the provider, or repay the customer another way. Dismiss this if it is still open afterwards.',
    'retry',
    'dismiss',
  ],
  dispute: ({ details, providerReference }) =>
    details.dispute === 'lost'
      ? [
          `${money(details, 'chargedBack')} of ${providerReference} was charged back.`,
          'Defend it at the provider if that is still possible. Otherwise book the loss and dismiss this.',
          'retry',
          'dismiss',
        ]
      : [
          `The customer's bank ${details.dispute === 'inquiry' ? 'is asking about' : 'disputes'} payment ${providerReference}.`,
          "Answer in the provider's dashboard before its deadline. This closes by itself if you win.",
          'retry',
          'dismiss',
        ],
  provider_unreachable: ({ details, source, providerReference }) => [
    `Payment ${providerReference} could not be read from ${source}: ${UNAVAILABLE[details.cause as UnavailableCause]}.`,
    details.cause === 'key_refused'
      ? "Mend the source's apiKey or its permissions, and restart the service."
      : "We keep trying. Check the provider's status page, and retry once it is back to skip the wait.",
    'retry',
  ],
  event_unreadable: ({ source }) => [
    `An authentic delivery to ${source} could not be read. Its body is kept until this closes, for 30 days at most.`,
    'Check the format of the webhook at the provider. Reconcile the source to find anything that it announced, then dismiss this.',
    'dismiss',
  ],
  fulfilment_delayed: (facts) => [
    `${call(facts)} has not gone through yet: ${text(facts.details.answer)}.`,
    `We keep trying for three days. Check ${facts.target}, and retry once it is back to skip the wait.`,
    'retry',
    'done_by_hand',
  ],
  fulfilment_unknown: (facts) => [
    `${call(facts)} may or may not have taken effect: ${text(facts.details.answer)}.`,
    `Look in ${facts.target}. If it took effect, resolve this as done_by_hand; if not, as not_done, and we send it again.`,
    'retry',
    'done_by_hand',
    'not_done',
  ],
  fulfilment_failed: (facts) => [
    `${call(facts)} failed: ${text(facts.details.answer)}.`,
    `Mend the cause at ${facts.target} and retry. Or do it there yourself, and resolve this as done_by_hand.`,
    'retry',
    'done_by_hand',
  ],
  shadow_disagreement: ({ details, target }) =>
    details.owed
      ? [
          `In shadow mode we would have fulfilled this order at ${target}, but the old handler has not.`,
          'Find out why the old handler missed it. Retry to send the fulfilment from here, or dismiss this.',
          'retry',
          'done_by_hand',
          'dismiss',
        ]
      : [
          `In shadow mode we would have revoked this order at ${target}, but it is still fulfilled there.`,
          'Take it back by hand if that is your policy, then dismiss this.',
          'dismiss',
        ],
  reconciliation_difference: ({ details }) => [
    text(details.summary),
    details.kind === 'missing_there'
      ? "Look the payment up in the provider's dashboard. If it does not exist there, take the goods back by hand and dismiss this."
      : "Retry to apply the provider's figures. The usual checks follow, and a fulfilment if one is owed.",
    ...(details.kind === 'missing_there' ? [] : (['retry'] as const)),
    'dismiss',
  ],
  reconciliation_incomplete: ({ details, source }) => [
    `The reconciliation of ${source} could not see everything: ${text(details.cause)}`,
    'Differences may have been missed. Mend the cause and reconcile again, or upload the missing report.',
    'retry',
    'dismiss',
  ],
};

const UNAVAILABLE: Record<UnavailableCause, string> = {
  rate_limited: 'the provider is limiting our reads',
  key_refused: 'the provider refuses our API key',
  unreachable: 'the provider does not answer',
  server_error: 'the provider answers with an error',
  unreadable_answer: "the provider's answer makes no sense to us",
};

function call({ details, target }: Facts): string {
  return `The ${details.action === 'revoke' ? 'revocation' : 'fulfilment'} at ${target}`;
}

/** Reads the pair `<name>Minor` and `<name>Currency`, or plain `currency`. */
function money(details: JsonObject, name: string): string {
  return formatMoney(Number(details[`${name}Minor`]), text(details[`${name}Currency`] ?? details.currency));
}

function text(value: JsonObject[string]): string {
  if (Array.isArray(value)) return value.map(text).join(', ');
  return typeof value === 'string' || typeof value === 'number' ? String(value) : '';
}
