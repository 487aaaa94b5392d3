import type Stripe from 'stripe';
import type { ProviderPayment } from '../provider-payment.js';
import { ProviderUnavailable, type Look } from '../provider.js';
import type { Listing } from './stripe-api.js';
import type { Audience } from './stripe-events.js';
import { isBehind, isSessionBehind } from './stripe-hints.js';
import { expanded } from './stripe-ids.js';
import { awaitsCheckout, chargeExpansions, embeddedObjects, withContext } from './stripe-look.js';
import { coreOf } from './stripe-payment-objects.js';
import { checkoutOf, paymentOf, paymentOfSession } from './stripe-payment.js';

// One list page gives the current state of 100 payments. A backlog and a reconciliation both read them here.

export type Created = { gte?: number; lte?: number };

export function intentsCreated(created: Created): Listing<Stripe.PaymentIntent> {
  const expand = chargeExpansions('data.latest_charge.');
  return (v1, paging) => v1.paymentIntents.list({ created, expand, ...paging });
}

export function sessionsCreated(created: Created, status?: 'complete'): Listing<Stripe.Checkout.Session> {
  const expand = chargeExpansions('data.payment_intent.latest_charge.');
  return (v1, paging) => v1.checkout.sessions.list({ created, status, expand, ...paging });
}

/** An invoice's payment is recorded within moments of its PaymentIntent. */
export const INVOICE_LAG_SECONDS = 60;

export function invoicePaymentsCreated(created: Created): Listing<Stripe.InvoicePayment> {
  return (v1, paging) => v1.invoicePayments.list({ created, ...paging });
}

/** The payment as a look would give it, or null if that takes a read of its own. */
export function listedPayment(
  listed: Stripe.PaymentIntent | Stripe.Charge | Stripe.Checkout.Session,
  look: Look,
  { live, referenceKey }: Audience,
): ProviderPayment | null {
  if (listed.livemode === !live) return null;
  try {
    const session = listed.object === 'checkout.session' ? listed : null;
    if (session && !session.payment_intent) {
      return session.mode === 'payment' && !isSessionBehind(look, session)
        ? paymentOfSession(session, referenceKey)
        : null;
    }
    const object = listed.object === 'checkout.session' ? expanded(listed.payment_intent) : listed;
    if (!object) return null;

    const { objects, unread } = embeddedObjects(coreOf(object), look);
    if (Object.values(unread).includes(true) || isBehind(look, objects)) return null;
    const payment = withContext(paymentOf(objects, referenceKey), session && checkoutOf(session, referenceKey), look);
    return awaitsCheckout(payment, look) ? null : payment;
  } catch (error) {
    // One unreadable payment must not cost its 99 neighbours their page.
    if (error instanceof ProviderUnavailable) return null;
    throw error;
  }
}
