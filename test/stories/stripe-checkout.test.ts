import { describe, expect, it } from '@jest/globals';
import { DAY, HOUR } from '../../src/clock.js';
import { FULFILLED, only, UNTOUCHED } from '../support/stripe-stories.js';
import { orderPath, useWorld } from '../support/world.js';

const world = useWorld();
const { stripe } = world;

describe('Checkout', () => {
  it.each(['client_reference_id', 'metadata', 'payment_intent_data'] as const)(
    'names its order in %s, in one read',
    async (referenceIn) => {
      const order = await world.placeOrder();
      const reads = stripe.reads;
      await world.settle('stripe', only(stripe.pay({ ...order, checkout: { referenceIn } }).events, 'checkout.'));
      expect(await world.outcome(order)).toEqual(FULFILLED);
      expect(stripe.reads - reads).toBe(1);
    },
  );

  it('completes unpaid by bank debit, and succeeds days later', async () => {
    const order = await world.placeOrder();
    const payment = stripe.checkout(order);
    await world.settle('stripe', payment.process());
    expect(await world.outcome(order)).toEqual({ ...UNTOUCHED, status: 'pending' });
    await world.drainAfter(4 * DAY);
    await world.settle('stripe', only(payment.succeed(), 'checkout.'));
    expect(await world.outcome(order)).toEqual(FULFILLED);
  });

  it('completes unpaid by bank debit, and fails', async () => {
    const order = await world.placeOrder();
    const payment = stripe.checkout(order);
    await world.settle('stripe', payment.process());
    await world.settle('stripe', only(payment.decline(), 'checkout.'));
    expect(await world.outcome(order)).toEqual(UNTOUCHED);
  });

  it('expires without a case', async () => {
    const order = await world.placeOrder();
    await world.settle('stripe', stripe.checkout(order).cancel());
    await world.drainAfter(HOUR);
    expect(await world.outcome(order)).toEqual(UNTOUCHED);
  });

  it.each(['client_reference_id', 'payment_intent_data'] as const)(
    'with a coupon and tax pays an order for the subtotal, named in %s',
    async (referenceIn) => {
      const order = await world.placeOrder({ amountBasis: 'subtotal' });
      const { events } = stripe.pay({ ...order, checkout: { referenceIn, discountMinor: 900, taxMinor: 760 } });
      await world.settle('stripe', only(events, 'payment_intent.succeeded'));
      expect(await world.outcome(order)).toEqual(FULFILLED);
      expect(await world.order(order)).toMatchObject({ capturedMinor: 4760 });
    },
  );

  it('with a coupon does not pay an order that expects its whole amount', async () => {
    const order = await world.placeOrder();
    await world.settle('stripe', stripe.pay({ ...order, checkout: { discountMinor: 900 } }).events);
    expect(await world.outcome(order)).toEqual({ status: 'mismatched', effects: 0, cases: ['amount_mismatch'] });
  });

  it.each([5000, 4900])('does not pay an order for the subtotal with %i of a total of 5831', async (part) => {
    const order = await world.placeOrder({ amountBasis: 'subtotal' });
    const payment = stripe.checkout(order, { taxMinor: 931 });
    await world.settle('stripe', [...payment.authorize(), ...payment.capture(part)]);
    expect(await world.casesOf(order)).toMatchObject([{ details: { expectedMinor: 5831, capturedMinor: part } }]);
    expect(await world.outcome(order)).toEqual({ status: 'mismatched', effects: 0, cases: ['amount_mismatch'] });
  });

  it('with a 100% coupon has no PaymentIntent, and pays an order for the subtotal', async () => {
    const order = await world.placeOrder({ amountBasis: 'subtotal' });
    await world.settle('stripe', stripe.pay({ ...order, checkout: { discountMinor: 4900 } }).events);
    expect(await world.outcome(order)).toEqual(FULFILLED);
  });

  it('with a 100% coupon gives nothing away unasked, and says so', async () => {
    const order = await world.placeOrder();
    await world.settle('stripe', stripe.pay({ ...order, checkout: { discountMinor: 4900 } }).events);
    expect(await world.outcome(order)).toEqual({ status: 'mismatched', effects: 0, cases: ['amount_mismatch'] });
  });

  it('in the buyer’s own currency pays the order in the shop’s', async () => {
    const order = await world.placeOrder();
    const presentment = { amountMinor: 1_990_000, currency: 'HUF' };
    await world.settle('stripe', stripe.pay({ ...order, checkout: { presentment } }).events);
    expect(await world.outcome(order)).toEqual(FULFILLED);
  });

  it('by a cheap Payment Link whose buyer put in a dear order’s reference fulfils nothing', async () => {
    const order = await world.placeOrder({ amountBasis: 'subtotal' });
    await world.settle('stripe', stripe.pay({ ...order, amountMinor: 100, checkout: { paymentLink: true } }).events);
    expect(await world.outcome(order)).toEqual({ status: 'mismatched', effects: 0, cases: ['amount_mismatch'] });
  });

  it.each(['payment_intent.', 'checkout.'])('that was linked while open is paid by its %s events', async (prefix) => {
    const order = await world.placeOrder();
    const payment = stripe.checkout({ ...order, reference: null });
    await world
      .as('shop')
      .post(`${orderPath(order)}/attempts`, { source: 'stripe', providerReference: payment.sessionId });
    await world.drain();
    await world.settle('stripe', only(payment.succeed(), prefix));
    expect(await world.outcome(order)).toEqual(FULFILLED);
    expect((await world.order(order)).attempts).toMatchObject([{ providerReference: payment.providerReference }]);
  });

  it('that was paid under a reference of no order pays the order that it is then linked to', async () => {
    const [order, cart] = [await world.placeOrder(), world.newOrder()];
    const payment = stripe.pay({ ...cart, checkout: {} });
    await world.settle('stripe', payment.events);
    expect(await world.casesOf(cart)).toMatchObject([{ reason: 'order_unknown' }]);

    await world
      .as('shop')
      .post(`${orderPath(order)}/attempts`, { source: 'stripe', providerReference: payment.sessionId });
    await world.drain();
    expect(await world.outcome(order)).toEqual(FULFILLED);
    expect(await world.casesOf(cart)).toEqual([]);
  });

  it('that has paid one order pays no other that it is then linked to', async () => {
    const [first, other] = [await world.placeOrder(), await world.placeOrder()];
    const payment = stripe.pay({ ...first, checkout: {} });
    await world.settle('stripe', payment.events);

    await world
      .as('shop')
      .post(`${orderPath(other)}/attempts`, { source: 'stripe', providerReference: payment.sessionId });
    await world.drain();
    expect(await world.outcome(first)).toMatchObject({ status: 'paid', effects: 1 });
    expect(await world.outcome(other)).toEqual({ status: 'unpaid', effects: 0, cases: ['reference_conflict'] });
  });

  it.each(['setup', 'subscription'] as const)('in %s mode pays no order, even a free one', async (mode) => {
    const order = await world.placeOrder({ amountBasis: 'subtotal' });
    const { events } = stripe.pay({ ...order, checkout: { mode, discountMinor: 4900 } });
    await world.settle('stripe', [...events, ...events.map((event) => event.thin())]);
    expect(await world.outcome(order)).toEqual(UNTOUCHED);
  });
});
