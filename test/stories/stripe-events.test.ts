import { describe, expect, it } from '@jest/globals';
import { HOUR, MINUTE } from '../../src/clock.js';
import { CUSTOMER } from '../../src/simulator/simulated-provider.js';
import type { StripeEvent } from '../../src/simulator/stripe/simulated-stripe-event.js';
import { FULFILLED, fulfilledOrder, only, UNTOUCHED } from '../support/stripe-stories.js';
import { useWorld } from '../support/world.js';

const world = useWorld();
const { stripe } = world;

describe('events', () => {
  it('of the session, the intent and the charge, each twice, fulfil once', async () => {
    const order = await world.placeOrder();
    const { events } = stripe.pay({ ...order, checkout: {} });
    for (const event of [...events.toReversed(), ...events]) await world.settle('stripe', [event]);
    expect(await world.outcome(order)).toEqual(FULFILLED);
    expect((await world.order(order)).attempts).toHaveLength(1);
  });

  describe.each(['thin', 'old'] as const)('in the %s format', (format) => {
    const inFormat = (events: readonly StripeEvent[]) => events.map((event) => event[format]());

    it.each(['payment_intent.succeeded', 'charge.succeeded', 'checkout.session.completed'])(
      'pay an order by %s alone',
      async (type) => {
        const order = await world.placeOrder();
        await world.settle('stripe', inFormat(only(stripe.pay({ ...order, checkout: {} }).events, type)));
        expect(await world.outcome(order)).toEqual(FULFILLED);
      },
    );

    it('tell of refunds and disputes', async () => {
      const { order, payment } = await fulfilledOrder(world);
      await world.settle('stripe', inFormat(only(payment.refund(900), 'refund.')));
      expect(await world.outcome(order)).toEqual({ ...FULFILLED, status: 'partially_refunded' });
      await world.settle('stripe', inFormat(payment.dispute(4000)));
      expect(await world.outcome(order)).toEqual({ status: 'disputed', effects: 1, cases: ['dispute'] });
    });
  });

  it('that reach a snapshot and a thin endpoint at once, under two ids, fulfil once', async () => {
    const order = await world.placeOrder();
    const twins = stripe.pay(order).events.flatMap((event) => [event, event.thin()]);
    await Promise.all(twins.map((event) => world.deliver('stripe', [event])));
    await world.drainAfter(MINUTE);
    expect(await world.outcome(order)).toEqual(FULFILLED);
  });

  it('of one type about one charge all count', async () => {
    const { order, payment } = await fulfilledOrder(world);
    for (const amountMinor of [1000, 1000]) await world.settle('stripe', only(payment.refund(amountMinor), 'charge.'));
    expect(await world.order(order)).toMatchObject({ financialStatus: 'partially_refunded', refundedMinor: 2000 });
  });

  it('that name only a charge reach its PaymentIntent', async () => {
    const { order, payment } = await fulfilledOrder(world);
    const events = payment.dispute().map((event) => event.edited((_, dispute) => (dispute.payment_intent = null)));
    await world.settle('stripe', events);
    expect(await world.outcome(order)).toEqual({ status: 'disputed', effects: 1, cases: ['dispute'] });
  });

  it('are believed in nothing that the API does not confirm', async () => {
    const order = await world.placeOrder();
    const [created] = stripe.begin(order).events;
    const boast = created.edited((event, intent) => {
      event.type = 'payment_intent.succeeded';
      Object.assign(intent, { status: 'succeeded', amount_received: 4900 });
    });
    await world.settle('stripe', [boast]);
    for (let minute = 0; minute < 4; minute++) await world.drainAfter(MINUTE);
    expect(await world.outcome(order)).toEqual(UNTOUCHED);
  });

  it('that are ahead of the API hold the fulfilment until it has caught up', async () => {
    const order = await world.placeOrder();
    const payment = stripe.pay(order);
    payment.refund();
    stripe.interfere = () => ({ stale: true });
    await world.settle('stripe', payment.events);
    stripe.interfere = null;
    await world.drainAfter(MINUTE);
    expect(await world.outcome(order)).toEqual({ status: 'refunded', effects: 0, cases: [] });
  });

  it('of half a megabyte are taken', async () => {
    const order = await world.placeOrder();
    const [succeeded] = only(stripe.pay(order).events, 'payment_intent.succeeded');
    await world.settle('stripe', [succeeded.edited((_, intent) => (intent.description = 'x'.repeat(500_000)))]);
    expect(await world.outcome(order)).toEqual(FULFILLED);
  });

  it('are taken at an address with a slash or a query after it, since Stripe follows no redirect', async () => {
    const order = await world.placeOrder();
    const { headers, body } = only(stripe.pay(order).events, 'payment_intent.succeeded')[0].sign();
    const answer = await fetch(`${world.url}/webhooks/stripe/?v=2`, {
      method: 'POST',
      headers,
      body,
      redirect: 'manual',
    });
    expect([answer.status, await answer.json()]).toEqual([200, { received: true }]);
    await world.drain();
    expect(await world.outcome(order)).toEqual(FULFILLED);
  });

  it('count although their signature has expired by the time they are worked on', async () => {
    const order = await world.placeOrder();
    stripe.interfere = () => ({ status: 500 });
    await world.settle('stripe', stripe.pay(order).events);
    expect(await world.outcome(order)).toMatchObject({ status: 'unpaid' });
    stripe.interfere = null;
    await world.drainAfter(HOUR);
    expect(await world.outcome(order)).toEqual(FULFILLED);
  });

  it('that are refused learn nothing of the secret from the answer', async () => {
    const { headers, body } = stripe.sign('{}', { secret: 'whsec_wrong' });
    const signature = `${headers['stripe-signature']},secret=whsec_***abcd`;
    const answer = await world.as().post('/webhooks/stripe', body, { ...headers, 'stripe-signature': signature });
    expect([400, 401]).toContain(answer.status);
    expect(JSON.stringify(answer.body)).not.toContain(stripe.webhookSecret.slice(-4));
  });
});

describe('a backlog', () => {
  /** 300 payments among as many abandoned ones, stored while no worker runs. Every tenth is already refunded. */
  async function backlog(checkout?: object) {
    await world.restart(undefined, { only: 'web' });
    const orders = await Promise.all(Array.from({ length: 300 }, () => world.placeOrder()));
    await Promise.all(
      orders.map((order, index) => {
        stripe.begin({ ...world.newOrder(), checkout });
        const payment = stripe.pay({ ...order, checkout });
        if (index % 10 === 0) payment.refund();
        return world.deliver('stripe', only(payment.events, 'payment_intent.succeeded'));
      }),
    );
    return orders;
  }

  async function workOff(orders: { reference: string }[], readsPerSecond = 10) {
    const reads = stripe.reads;
    await world.restart((file) => (file.sources.stripe.readsPerSecond = readsPerSecond));
    await world.drain();
    expect(orders.map(({ reference }) => world.access.effectsFor(reference))).toEqual(
      orders.map((_, index) => (index % 10 === 0 ? 0 : 1)),
    );
    return stripe.reads - reads;
  }

  it('is settled by a few pages', async () => {
    expect(await workOff(await backlog())).toBeLessThan(40);
  });

  it('of Checkout payments, which name their orders only on their sessions, is too', async () => {
    expect(await workOff(await backlog({}))).toBeLessThan(70);
  });

  it('is settled by single reads when lists fail', async () => {
    const orders = await backlog();
    stripe.interfere = ({ path }) => (path === '/v1/payment_intents' ? { status: 500 } : undefined);
    expect(await workOff(orders, 10_000)).toBeGreaterThan(300);
  });
});

it('has kept nothing of the customer, and no client secret', async () => {
  await fulfilledOrder(world);
  const tables = await world.sql(`SELECT tablename FROM pg_tables WHERE schemaname = 'public'`);
  const rows = await Promise.all(tables.map(({ tablename }) => world.sql(`SELECT * FROM "${tablename}"`)));
  const stored = JSON.stringify(rows);
  expect(stored).toContain('pi_');
  for (const planted of [CUSTOMER.name, CUSTOMER.email, '_secret_']) expect(stored).not.toContain(planted);
});
