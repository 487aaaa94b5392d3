import { describe, expect, it } from '@jest/globals';
import type { Sight } from '../provider.js';
import { live, LIVES } from '../../../test/support/stripe-lives.js';
import {
  connect,
  lookAfterEvents,
  lookFor,
  many,
  reader,
  received,
  SALE,
  see,
  spend,
  stripe,
  useStripeReader,
} from '../../../test/support/stripe-reading.js';

useStripeReader();

describe('a look', () => {
  it.each(LIVES)('shows $name', async (life) => {
    const sight = await reader.look(lookAfterEvents(live(life)), spend);
    expect(sight).toMatchObject({ kind: 'payment', payment: life.shows, behind: false });
    expect(stripe.reads).toBe(life.reads ?? 1);
  });

  it.each(LIVES.filter(({ steps, name }) => steps.length > 0 && !/prevented|invented/.test(name)))(
    'knows that a stale answer is behind: $name',
    async (life) => {
      const look = lookAfterEvents(live(life));
      stripe.interfere = () => ({ stale: true });
      expect(await reader.look(look, spend)).toMatchObject({ kind: 'payment', behind: true });
    },
  );

  it('takes a status that Stripe has yet to invent for money neither received nor returned', async () => {
    const [unpaid, paid] = [stripe.begin(SALE), stripe.pay(SALE)];
    unpaid.state = { ...unpaid.state, status: 'under_review' };
    paid.refund();
    paid.state = {
      ...paid.state,
      refunds: paid.state.refunds.map((refund) => ({ ...refund, status: 'under_review' })),
    };
    expect(await see(lookFor(unpaid.providerReference))).toMatchObject({ state: 'pending', capturedMinor: 0 });
    expect(await see(lookFor(paid.providerReference))).toMatchObject({ refundedMinor: 0, refundPendingMinor: 4900 });
  });

  it('finds the session of a payment that names no order, once', async () => {
    const look = lookFor(stripe.pay({ ...SALE, checkout: { referenceIn: 'metadata' } }).providerReference);
    const known = await see(look);
    expect([known.checkout?.reference, stripe.reads]).toEqual(['order-1', 2]);
    expect([(await see({ ...look, known })).checkout, stripe.reads]).toEqual([known.checkout, 3]);
  });

  it('leaves the session of a payment that names its order unread, unless its subtotal is needed', async () => {
    const look = lookFor(stripe.pay({ ...SALE, checkout: { referenceIn: 'payment_intent_data' } }).providerReference);
    expect(await see(look)).not.toHaveProperty('checkout');
    expect((await see({ ...look, needsCheckout: true })).checkout).toMatchObject({ subtotalMinor: 4900 });
  });

  it('does without the permission to read invoices, but not without the one for sessions', async () => {
    const look = lookAfterEvents(stripe.pay({ ...SALE, reference: null, via: 'invoice' }));
    stripe.forbidden.add('invoice_payment');
    expect(await see(look)).toMatchObject({ state: 'captured', recurring: false });
    stripe.forbidden.add('checkout.session');
    await expect(see(look)).rejects.toMatchObject({ reason: 'key_refused' });
  });

  it('leads from every thin event to the PaymentIntent', async () => {
    const payment = stripe.pay({ ...SALE, checkout: {} });
    payment.refund(100);
    payment.dispute();
    const others = payment.events.filter(({ type }) => !type.startsWith('payment_intent.'));
    const sights = await Promise.all(
      others.map((e) => reader.look(lookFor(received(e.thin()).providerReference), spend)),
    );
    const alias = expect.objectContaining({ kind: 'alias', providerReference: payment.providerReference });
    expect(sights).toEqual(many(7, () => alias));
  });

  it.each<[string, () => string, Sight['kind']]>([
    ['a setup session', () => stripe.pay({ ...SALE, checkout: { mode: 'setup' } }).sessionId, 'irrelevant'],
    [
      'a subscription session',
      () => stripe.pay({ ...SALE, checkout: { mode: 'subscription' } }).sessionId,
      'irrelevant',
    ],
    ['an open session', () => stripe.checkout(SALE).sessionId, 'payment'],
    ['another account’s payment', () => stripe.pay({ ...SALE, account: 'acct_other' }).providerReference, 'not_found'],
    ['the other mode’s payment', () => stripe.pay({ ...SALE, otherMode: true }).providerReference, 'not_found'],
    ['a path', () => 'pi_1/../../customers', 'not_found'],
  ])('tells what %s is', async (_, id, kind) => {
    expect((await reader.look(lookFor(id()), spend)).kind).toBe(kind);
  });

  it('reads as the connected account', async () => {
    connect({ account: 'acct_shop' });
    expect(await see(lookAfterEvents(stripe.pay({ ...SALE, account: 'acct_shop' })))).toMatchObject({
      state: 'captured',
    });
  });
});
