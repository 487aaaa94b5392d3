import { describe, expect, it } from '@jest/globals';
import { orderPath, useWorld } from '../support/world.js';

const world = useWorld();
const shop = world.as('shop');
const TERMS = { amountMinor: 4900, currency: 'EUR' };

describe('registering an order', () => {
  it('is repeatable, also at once', async () => {
    const path = orderPath(world.newOrder());
    const answers = await Promise.all(Array.from({ length: 5 }, () => shop.put(path, { ...TERMS, currency: 'eur' })));
    expect(answers.map(({ status }) => status).sort()).toEqual([200, 200, 200, 200, 201]);
    expect(new Set(answers.map(({ body }) => body.returnPath)).size).toBe(1);
    expect(answers[0].body).toMatchObject({
      ...TERMS,
      financialStatus: 'unpaid',
      targets: ['access'],
      attempts: [],
      fulfilments: [],
    });
  });

  it('can change it until it has a payment', async () => {
    const order = await world.placeOrder({ amountMinor: 100, data: { plan: 'basic' } });
    expect(await shop.put(orderPath(order), { ...TERMS, data: { plan: 'pro', seats: 2 } })).toMatchObject({
      status: 200,
      body: TERMS,
    });
    await world.settle('stripe', world.stripe.pay({ ...order, ...TERMS }).events);

    expect(await shop.put(orderPath(order), { ...TERMS, data: { seats: 2, plan: 'pro' } })).toMatchObject({
      status: 200,
    });
    for (const change of [{ amountMinor: 1 }, { data: { plan: 'gold' } }]) {
      expect(await shop.put(orderPath(order), { ...TERMS, ...change })).toMatchObject({
        status: 409,
        body: { code: 'order_has_payment' },
      });
    }
    expect(await shop.put(orderPath(order), { ...TERMS, targets: [] })).toMatchObject({
      status: 409,
      body: { code: 'targets_fixed' },
    });
    expect(await world.outcome(order)).toEqual({ status: 'paid', effects: 1, cases: [] });
  });

  it.each([
    [{ amountMinor: 49.5 }, 'amountMinor must be an integer'],
    [{ amountMinor: '4900' }, 'amountMinor must be an integer'],
    [{ amountMinor: -1 }, 'amountMinor must not be less than 0'],
    [{ amountMinor: 1e13 }, 'amountMinor must not be greater'],
    [{ currency: 'EURO' }, 'currency must be an ISO 4217 code'],
    [{ amount: 49 }, 'amount is not a known key'],
    [{ targets: ['nowhere'] }, '"nowhere", which is not configured'],
    [{ continueUrl: 'javascript:alert(1)' }, 'continueUrl must be an http or https URL'],
    [{ data: 'text' }, 'data must be an object'],
    [{ data: { text: 'x'.repeat(17_000) } }, 'data must be at most 16 KiB'],
    [{ data: { members: [{ id: 2 ** 60 }] } }, 'too large to be passed on exactly'],
  ])('refuses change number %#, saying why', async (change, why) => {
    const order = world.newOrder();
    const answer = await shop.put(orderPath(order), { ...TERMS, ...change });
    expect(answer).toMatchObject({
      status: 400,
      body: { code: 'invalid_request', detail: expect.stringContaining(why) },
    });
    expect(answer.headers.get('content-type')).toBe('application/problem+json');
    expect(await shop.get(orderPath(order))).toMatchObject({ status: 404, body: { code: 'order_not_found' } });
  });

  it.each(['x'.repeat(201), 'a%00b', 'a%0Ab', '%E0%A4%A'])('refuses the reference %.12s', async (reference) => {
    expect(await shop.put(`/v1/orders/${reference}`, TERMS)).toMatchObject({
      status: 400,
      body: { code: 'invalid_request' },
    });
  });

  it('counts characters, not bytes', async () => {
    const order = await world.placeOrder({ reference: '😀'.repeat(200) });
    expect(await world.order(order)).toMatchObject({ reference: order.reference });
  });
});

describe('linking a payment', () => {
  it('pays an order that the payment does not name, and no second one', async () => {
    const [order, other] = [await world.placeOrder(), await world.placeOrder()];
    const link = {
      source: 'stripe',
      providerReference: world.stripe.pay({ ...order, reference: null }).providerReference,
    };
    for (let tries = 0; tries < 2; tries++)
      expect(await shop.post(`${orderPath(order)}/attempts`, link)).toMatchObject({ status: 200 });
    expect(await shop.post(`${orderPath(other)}/attempts`, link)).toMatchObject({
      status: 409,
      body: { code: 'payment_bound' },
    });
    await world.drain();

    expect(await world.outcome(order)).toEqual({ status: 'paid', effects: 1, cases: [] });
    expect(await world.outcome(other)).toEqual({ status: 'unpaid', effects: 0, cases: [] });
  });

  it('proves nothing by itself', async () => {
    const order = await world.placeOrder();
    await shop.post(`${orderPath(order)}/attempts`, { source: 'stripe', providerReference: 'pi_madeUp' });
    await world.drain();
    expect(await world.outcome(order)).toEqual({ status: 'unpaid', effects: 0, cases: ['account_mismatch'] });
  });
});

describe('the read budget', () => {
  const thrifty = useWorld((file) => (file.sources.orsunpay.readsPerSecond = 20));

  it('is one for all instances', async () => {
    await thrifty.addService();
    const orders = await Promise.all(Array.from({ length: 10 }, () => thrifty.placeOrder()));
    const startedAt = performance.now();
    await Promise.all(
      orders.map((order, index) =>
        thrifty.deliver('orsunpay', thrifty.orsunpay.pay(order).events, thrifty.services[index % 2].url!),
      ),
    );
    await thrifty.drain();

    // A floor, which a slow machine can only raise: twenty reads, 50 ms apart.
    expect(thrifty.orsunpay.reads).toBe(20);
    expect(performance.now() - startedAt).toBeGreaterThan(900);
    for (const order of orders) expect(await thrifty.outcome(order)).toEqual({ status: 'paid', effects: 1, cases: [] });
  });
});

describe('the database', () => {
  it('refuses live mode once it has been used in test mode', async () => {
    const live = world.restart((file) => {
      file.mode = 'live';
      file.sources = { adyen: { ...file.sources.adyen, reportUrl: undefined, reportApiKey: undefined } };
    });
    await expect(live).rejects.toThrow('mode is live, but this database has been used in test mode');
  });
});
