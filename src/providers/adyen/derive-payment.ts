import { type PaymentState, type ProviderPayment, unknownPayment } from '../provider-payment.js';
import { type AdyenFact, type FactKind, isAboutDispute, isMarked } from './adyen-fact.js';
import { deriveCaptures } from './derive-captures.js';
import { deriveDisputes } from './derive-disputes.js';
import { deriveRefunds } from './derive-refunds.js';
import { agreed, byTime, Operation } from './operations.js';

/** Adyen has no API to read a payment, so its state is this function of everything that Adyen has said about it. */
export function derivePayment(providerReference: string, stated: AdyenFact[]): ProviderPayment {
  const all = [...new Map(stated.map((fact) => [fact.key, fact])).values()].sort(byTime);
  // A report lists a capture under its payment's own merchant reference, so that row vouches for the authorisation too.
  const authorisation =
    agreed(all.filter(({ kind }) => kind === 'authorised')) ??
    all.find(({ kind, origin }) => kind === 'capture' && origin !== 'webhook');
  const leading = authorisation ?? all.find(({ reference }) => reference !== undefined) ?? all[0];
  if (!leading) return unknownPayment(providerReference);

  const { facts, doubt: currencyDoubt } = inCurrency(all, leading.currency);
  const payment = new Operation(providerReference, facts);
  const captures = authorisation && deriveCaptures(facts, impliesCapture(payment) ? authorisation : undefined);
  const capturedMinor = captures?.capturedMinor ?? 0;
  const refunds = deriveRefunds(facts, captures ? capturedMinor : null);
  const disputes = deriveDisputes(facts, capturedMinor);
  const state = stateOf(payment, authorisation !== undefined, capturedMinor);
  const adrift = all.every((fact) => isAboutDispute(fact.kind) && fact.origin === 'webhook' && !fact.operation);
  const named = all.filter(({ reference }) => reference !== undefined);

  return {
    providerReference,
    ownReference: (named.find(({ origin }) => origin === 'webhook') ?? named[0])?.reference ?? null,
    state,
    currency: leading.currency,
    requestedMinor: state === 'unknown' ? 0 : leading.kind === 'capture' ? capturedMinor : leading.amountMinor,
    capturedMinor,
    refundedMinor: refunds.refundedMinor,
    refundPendingMinor: refunds.refundPendingMinor,
    refundFailedMinor: refunds.refundFailedMinor,
    chargedBackMinor: disputes.chargedBackMinor,
    recurring: false,
    partial: facts.some((fact) => isMarked(fact, 'part')),
    dispute: disputes.dispute,
    doubt: adrift
      ? ADRIFT
      : (doubtAboutAuthorisation(all, state) ?? currencyDoubt ?? captures?.doubt ?? refunds.doubt ?? disputes.doubt),
    createdAt: state === 'unknown' ? null : new Date((named[0] ?? leading).at),
    capturedAt: captures?.capturedAt ?? null,
    // Money adrift is counted under its real payment once a report names that.
    movements: adrift ? [] : [...(captures?.movements ?? []), ...refunds.movements, ...disputes.movements],
  };
}

const ADRIFT =
  'Adyen reported a dispute without naming its payment, and this reference may be the dispute’s own. ' +
  'Find the payment in the Customer Area, or apply the report that lists the dispute.';

/** A success outranks a failure, whichever came last: one reference can be refused or closed, and then authorised. */
function stateOf(payment: Operation, isAuthorised: boolean, capturedMinor: number): PaymentState {
  if (capturedMinor > 0) return 'captured';
  if (isAuthorised) return payment.has('canceled', 'cancel_or_refund') ? 'canceled' : 'authorized';
  // These prove an authorisation that we have yet to hear of, so an earlier refusal is not the last word.
  if (payment.has('capture', 'capture_failed', 'refund', 'chargeback')) return 'unknown';
  if (payment.has('declined')) return 'declined';
  if (payment.has('offer_closed') || wasCanceled(payment)) return 'canceled';
  return payment.has('pending') ? 'pending' : 'unknown';
}

/** With a capture delay, even an automatic capture can be forestalled. */
function impliesCapture(payment: Operation): boolean {
  const authorisations = payment.all('authorised');
  const heard = authorisations.filter(({ origin }) => origin === 'webhook');
  const atOnce = (heard.length > 0 ? heard : authorisations).some((fact) => isMarked(fact, 'at_once'));
  return atOnce && !wasCanceled(payment);
}

function wasCanceled(payment: Operation): boolean {
  return payment.has('canceled') || payment.facts.some((fact) => isMarked(fact, 'as_cancel'));
}

function doubtAboutAuthorisation(facts: AdyenFact[], state: PaymentState): string | null {
  if (state === 'unknown' && facts.some(({ kind }) => kind === 'capture_failed')) {
    return 'A capture of this payment failed, but its authorisation has not reached us.';
  }
  const heard = facts.filter(({ kind, origin }) => kind === 'authorised' && origin === 'webhook');
  const versions = new Set(
    heard.map(({ amountMinor, currency, reference }) => [amountMinor, currency, reference].join()),
  );
  return versions.size > 1 ? 'Adyen authorised this payment more than once, for different amounts or orders.' : null;
}

const CHARGEBACKS = new Set<FactKind>(['chargeback', 'second_chargeback']);
const MOVES_MONEY = new Set<FactKind>([...CHARGEBACKS, 'capture', 'refund']);

/** Currencies are never added. Money that moved in another one, as some chargebacks do, is left to a person or a report. */
function inCurrency(all: AdyenFact[], currency: string): { facts: AdyenFact[]; doubt: string | null } {
  let doubt: string | null = null;
  const facts = all.flatMap((fact): AdyenFact[] => {
    if (fact.currency === currency) return [fact];
    // An undoing needs no amount of its own: it undoes the whole.
    if (!MOVES_MONEY.has(fact.kind)) return [{ ...fact, currency, amountMinor: 0, marks: ['estimate'] }];
    if (all.some((other) => other.kind === fact.kind && other.currency === currency && isSameOperation(other, fact)))
      return [];
    doubt = `Adyen reported a ${fact.kind.replace('_', ' ')} in ${fact.currency} of a payment in ${currency}. It is not counted.`;
    return CHARGEBACKS.has(fact.kind)
      ? [{ ...fact, kind: fact.kind === 'chargeback' ? 'dispute_opened' : 'dispute_lost' }]
      : [];
  });
  return { facts, doubt };
}

function isSameOperation(a: AdyenFact, b: AdyenFact): boolean {
  return a.operation === b.operation || a.operation === undefined || b.operation === undefined;
}
