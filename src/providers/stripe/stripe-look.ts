import type Stripe from 'stripe';
import { HOUR, SECOND } from '../../clock.js';
import type { Checkout, ProviderPayment } from '../provider-payment.js';
import type { Look, Sight, Spend } from '../provider.js';
import { unreadable } from './stripe-amounts.js';
import type { StripeApi } from './stripe-api.js';
import type { Audience } from './stripe-events.js';
import { hintsOf, isBehind, isSessionBehind, unreadSessionOf, type Hint } from './stripe-hints.js';
import { expanded, idOf, objectOf } from './stripe-ids.js';
import { checkoutOf, paymentOf, paymentOfSession } from './stripe-payment.js';
import { coreOf, type PaymentCore, type PaymentObjects } from './stripe-payment-objects.js';

/** What one request for a payment needs: its way to Stripe, whose payment it is, and the budget it draws on. */
export interface Reading {
  api: StripeApi;
  audience: Audience;
  spend: Spend;
}

const NOT_FOUND: Sight = { kind: 'not_found' };

/**
 * An intent shows only its latest charge. If that came this soon, no bank debit before it can have stood in Stripe's
 * books for longer, so the usual payment is spared a read.
 */
const PROMPT_CHARGE_SECONDS = HOUR / SECOND;

/** The expansions that make a charge at this path tell its whole story. Stripe follows four levels at most. */
export function chargeExpansions(path: string): string[] {
  return ['refunds', 'balance_transaction', 'failure_balance_transaction'].map((field) => path + field);
}

export function lookAt(look: Look, reading: Reading): Promise<Sight> {
  const object = objectOf(look.providerReference);
  switch (object) {
    case 'payment_intent':
      return lookAtIntent(look, reading);
    case 'checkout.session':
      return lookAtSession(look, reading);
    case 'charge':
      return lookAtCharge(look, reading);
    case 'refund':
    case 'dispute':
      return lookAtReversal(object, look, reading);
    case null:
      return Promise.resolve(NOT_FOUND);
  }
}

async function lookAtIntent(look: Look, reading: Reading): Promise<Sight> {
  const { api, spend } = reading;
  const id = look.providerReference;

  const sessionId = unreadSessionOf(look);
  if (sessionId) {
    const expand = chargeExpansions('payment_intent.latest_charge.');
    const session = await api.retrieve(sessionId, (v1) => v1.checkout.sessions.retrieve(sessionId, { expand }), spend);
    const intent = expanded(session?.payment_intent);
    if (session && intent?.id === id) return see(intent, session, look, reading);
  }

  const expand = chargeExpansions('latest_charge.');
  const intent = await api.retrieve(id, (v1) => v1.paymentIntents.retrieve(id, { expand }), spend);
  return intent ? see(intent, null, look, reading) : NOT_FOUND;
}

async function lookAtSession(look: Look, { api, audience, spend }: Reading): Promise<Sight> {
  const id = look.providerReference;
  const session = await api.retrieve(id, (v1) => v1.checkout.sessions.retrieve(id), spend);
  if (!session || session.livemode === !audience.live) return NOT_FOUND;
  if (session.mode !== 'payment') return { kind: 'irrelevant' };

  const intentId = idOf(session.payment_intent);
  if (intentId) return alias(intentId, { session: id, createdBy: session.created });
  return {
    kind: 'payment',
    payment: paymentOfSession(session, audience.referenceKey),
    behind: isSessionBehind(look, session),
  };
}

async function lookAtCharge(look: Look, reading: Reading): Promise<Sight> {
  const id = look.providerReference;
  const expand = chargeExpansions('');
  const charge = await reading.api.retrieve(id, (v1) => v1.charges.retrieve(id, { expand }), reading.spend);
  if (!charge) return NOT_FOUND;
  const intentId = idOf(charge.payment_intent);
  return intentId ? alias(intentId, { createdBy: charge.created }) : see(charge, null, look, reading);
}

async function lookAtReversal(object: 'refund' | 'dispute', look: Look, { api, spend }: Reading): Promise<Sight> {
  const id = look.providerReference;
  const reversal = await api.retrieve<Stripe.Refund | Stripe.Dispute>(
    id,
    (v1) => (object === 'refund' ? v1.refunds.retrieve(id) : v1.disputes.retrieve(id)),
    spend,
  );
  if (!reversal) return NOT_FOUND;
  const paymentId = idOf(reversal.payment_intent) ?? idOf(reversal.charge);
  return paymentId ? alias(paymentId, { [object]: id }) : { kind: 'irrelevant' };
}

function alias(providerReference: string, hint: Hint): Sight {
  if (!objectOf(providerReference)) throw unreadable();
  return { kind: 'alias', providerReference, hint };
}

async function see(
  object: Stripe.PaymentIntent | Stripe.Charge,
  session: Stripe.Checkout.Session | null,
  look: Look,
  reading: Reading,
): Promise<Sight> {
  const { live, referenceKey } = reading.audience;
  if (object.livemode === !live) return NOT_FOUND;
  const objects = await readObjects(coreOf(object), look, reading);
  const payment = withContext(paymentOf(objects, referenceKey), session && checkoutOf(session, referenceKey), look);

  if (!objects.intent) payment.checkout = null;
  else {
    if (!session && lacksCheckout(payment, look)) payment.checkout = await readCheckout(object.id, reading);
    if (!payment.ownReference && !payment.checkout) payment.recurring ||= await paysInvoice(object.id, reading);
  }
  return { kind: 'payment', payment, behind: isBehind(look, objects) || awaitsCheckout(payment, look) };
}

/** Adds the checkout that came with the payment, and keeps what earlier looks settled for good. */
export function withContext(payment: ProviderPayment, checkout: Checkout | null, { known }: Look): ProviderPayment {
  const settled = checkout ?? (known?.checkout?.complete ? known.checkout : null);
  return { ...payment, ...(settled && { checkout: settled }), recurring: known?.recurring ?? false };
}

export function lacksCheckout(payment: ProviderPayment, look: Look): boolean {
  return !payment.checkout && !payment.recurring && (!payment.ownReference || look.needsCheckout);
}

/** A session completes a moment after its payment succeeds, and only then is its subtotal final. */
export function awaitsCheckout(payment: ProviderPayment, look: Look): boolean {
  return look.needsCheckout && payment.state === 'captured' && payment.checkout?.complete === false;
}

/** The payment's objects as its charge embeds them, and the lists that must be read because that is not enough. */
export function embeddedObjects(
  core: PaymentCore,
  look: Look,
): { objects: PaymentObjects; unread: Record<Exclude<keyof PaymentObjects, keyof PaymentCore>, boolean> } {
  const { intent, charge } = core;
  const refunds = charge?.refunds?.data ?? [];
  const capture = expanded(charge?.balance_transaction);
  const objects = { ...core, refunds, disputes: [], captures: capture ? [capture] : [], earlierCharges: [] };
  if (!charge) return { objects, unread: { refunds: false, disputes: false, captures: false, earlierCharges: false } };

  // Only a refund's balance transactions tell when it failed, or that it merely released the rest of a hold.
  const returned = refunds.some((refund) => refund.failure_balance_transaction);
  const mayRelease = refunds.some((refund) => refund.amount === charge.amount - charge.amount_captured);
  const multicapture = charge.payment_method_details?.card?.multicapture?.status === 'available';
  const unread = {
    refunds: charge.refunds?.has_more !== false || returned || mayRelease,
    disputes: charge.disputed || Boolean(look.known?.dispute) || hintsOf(look).some((hint) => hint.dispute),
    captures: multicapture && capture !== null && movedLessThan(charge, capture),
    earlierCharges: intent !== null && charge.created - intent.created > PROMPT_CHARGE_SECONDS,
  };
  return { objects, unread };
}

function movedLessThan(charge: Stripe.Charge, capture: Stripe.BalanceTransaction): boolean {
  return capture.currency !== charge.currency || capture.amount < charge.amount_captured;
}

async function readObjects(core: PaymentCore, look: Look, { api, spend }: Reading): Promise<PaymentObjects> {
  const { objects, unread } = embeddedObjects(core, look);
  const owner = core.intent ? { payment_intent: core.intent.id } : { charge: core.charge.id };
  const expand = ['data.balance_transaction', 'data.failure_balance_transaction'];
  if (unread.refunds) {
    objects.refunds = await api.all((v1, paging) => v1.refunds.list({ ...owner, expand, ...paging }), spend);
  }
  if (unread.disputes) {
    objects.disputes = await api.all((v1, paging) => v1.disputes.list({ ...owner, ...paging }), spend);
  }
  if (unread.captures) {
    const source = core.charge?.id;
    const transactions = await api.all((v1, paging) => v1.balanceTransactions.list({ source, ...paging }), spend);
    objects.captures = transactions.filter((transaction) => transaction.reporting_category === 'charge').reverse();
  }
  if (unread.earlierCharges) {
    const ofIntent = { payment_intent: core.intent?.id };
    const charges = await api.all((v1, paging) => v1.charges.list({ ...ofIntent, expand, ...paging }), spend);
    objects.earlierCharges = charges.filter(({ id, status }) => status === 'failed' && id !== core.charge?.id);
  }
  return objects;
}

async function readCheckout(intentId: string, { api, audience, spend }: Reading): Promise<Checkout | null> {
  const { items } = await api.page(
    (v1, paging) => v1.checkout.sessions.list({ payment_intent: intentId, ...paging }),
    spend,
  );
  const session = items.find((candidate) => idOf(candidate.payment_intent) === intentId);
  return session ? checkoutOf(session, audience.referenceKey) : null;
}

async function paysInvoice(intentId: string, { api, spend }: Reading): Promise<boolean> {
  const payment = { type: 'payment_intent', payment_intent: intentId };
  const { items } = await api.page((v1, paging) => v1.invoicePayments.list({ payment, ...paging }), spend, {
    optional: true,
  });
  return items.some((invoicePayment) => idOf(invoicePayment.payment.payment_intent) === intentId);
}
