import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import { DAY, HOUR, MINUTE, SECOND } from '../../src/clock.js';
import { ShopSimulator } from '../../src/simulator/shop-simulator.js';
import { gate, until } from '../support/until.js';
import { type Configure, type Order, useWorld } from '../support/world.js';

const PAID = { status: 'paid', effects: 1, cases: [] };

const blind = new ShopSimulator();
const idempotent = new ShopSimulator({ idempotent: true });
beforeAll(() => Promise.all([blind.start(), idempotent.start()]));
afterAll(() => Promise.all([blind.stop(), idempotent.stop()]));

const threeTargets: Configure = (file) => {
  file.targets.blind = blind.targetSettings({ check: false });
  file.targets.idempotent = { ...idempotent.targetSettings({ check: false }), idempotent: true };
  file.targets.impatient = { ...file.targets.access, timeoutMs: 500 };
};
const world = useWorld(threeTargets);

async function paidOrder(targets = ['access'], terms = {}) {
  const order = await world.placeOrder({ targets, ...terms });
  const payment = world.stripe.pay(order);
  await world.settle('stripe', payment.events);
  return { order, payment };
}

const callsTo = (shop: ShopSimulator, { reference }: Order) =>
  shop.callsFor(reference).map(({ type }) => type.slice('order.'.length));
const statusesOf = async (order: Order) =>
  (await world.order(order)).fulfilments.map(({ status }: { status: string }) => status);

describe('a call to the shop', () => {
  it("carries the order and the shop's own data, untouched", async () => {
    const data = { plan: 'pro', constructor: { nul: '\u0000', half: '\ud800' }, seats: [1, null] };
    const { order } = await paidOrder(['access'], { data });
    expect(world.access.callsFor(order.reference)).toEqual([
      {
        type: 'order.fulfil',
        reference: order.reference,
        webhookId: expect.stringMatching(/^msg_\w+$/),
        signedAt: expect.any(Date),
        data: { ...order, data },
      },
    ]);
  });

  it('asks first when the capture is more than five minutes old', async () => {
    const order = await world.placeOrder({ targets: ['access'] });
    const { events } = world.stripe.pay(order);
    world.clock.advance(6 * MINUTE);
    await world.settle('stripe', events);
    expect(callsTo(world.access, order)).toEqual(['check', 'fulfil']);
  });

  it('waits while a refund event is still unapplied', async () => {
    await world.access.goOffline();
    const { order, payment } = await paidOrder();
    world.stripe.interfere = () => ({ status: 500 });
    await world.settle('stripe', payment.refund());
    await world.access.comeBack();
    await world.drainAfter(MINUTE);
    expect(callsTo(world.access, order)).toEqual([]);

    world.stripe.interfere = null;
    await world.drainAfter(MINUTE);
    expect(await world.outcome(order)).toEqual({ status: 'refunded', effects: 0, cases: [] });
  });

  it('is followed by a revocation when the refund came while it was under way', async () => {
    const answer = gate();
    world.access.interfere = ({ type }) => (type === 'order.fulfil' ? { holdUntil: answer.opened } : undefined);
    const order = await world.placeOrder({ targets: ['access'] });
    const payment = world.stripe.pay(order);
    await world.deliver('stripe', payment.events);
    await until(() => world.access.effectsFor(order.reference));
    await world.deliver('stripe', payment.refund());
    await until(async () => (await world.order(order)).financialStatus === 'refunded');

    answer.open();
    await world.drain();
    expect(await statusesOf(order)).toEqual(['revoked']);
    expect(world.access.revocationsFor(order.reference)).toBe(1);
  });
});

describe('a shop that is down', () => {
  it('leaves the order paid, and is called once it is back', async () => {
    await world.access.goOffline();
    const { order } = await paidOrder();
    expect(await world.outcome(order)).toEqual({ status: 'paid', effects: 0, cases: ['fulfilment_delayed'] });
    expect(await world.casesOf(order)).toMatchObject([{ status: 'watching' }]);
    await world.drainAfter(15 * MINUTE);
    expect(await world.casesOf(order)).toMatchObject([{ status: 'open' }]);

    await world.access.comeBack();
    await world.drainAfter(10 * MINUTE);
    expect(await world.outcome(order)).toEqual(PAID);
    expect(await world.casesOf(order, { status: 'closed' })).toHaveLength(1);
  });

  it('is the only one called again of two targets', async () => {
    await world.access.goOffline();
    const { order } = await paidOrder(['access', 'blind']);
    await world.access.comeBack();
    await world.drainAfter(MINUTE);
    expect(callsTo(world.access, order)).toEqual(['check', 'fulfil']);
    expect(callsTo(blind, order)).toEqual(['fulfil']);
  });

  it('delays no other target by being slow', async () => {
    const answer = gate();
    world.access.interfere = () => ({ holdUntil: answer.opened });
    const orders = await Promise.all(
      Array.from({ length: 20 }, () => world.placeOrder({ targets: ['access', 'blind'] })),
    );
    await world.deliver(
      'stripe',
      orders.flatMap((order) => world.stripe.pay(order).events.slice(-1)),
    );
    await until(() => orders.every(({ reference }) => blind.effectsFor(reference) === 1));
    expect(orders.filter((order) => callsTo(world.access, order).length > 0)).toHaveLength(16);

    answer.open();
    await world.drain();
    for (const order of orders) expect(await world.outcome(order)).toEqual(PAID);
  });

  it('is not called again when access was given by hand meanwhile', async () => {
    world.access.interfere = () => ({ status: 503 });
    const { order } = await paidOrder();
    world.access.grantByHand(order.reference);
    world.access.interfere = null;
    await world.drainAfter(MINUTE);
    expect(await world.outcome(order)).toEqual(PAID);
  });

  it('is never called for an order that was refunded meanwhile', async () => {
    await world.access.goOffline();
    const { order, payment } = await paidOrder();
    await world.settle('stripe', payment.refund());
    await world.access.comeBack();
    await world.drainAfter(HOUR);
    expect(await world.outcome(order)).toEqual({ status: 'refunded', effects: 0, cases: [] });
    expect(await statusesOf(order)).toEqual(['withheld']);
    expect(callsTo(world.access, order)).toEqual([]);
  });

  it('is left alone for as long as its Retry-After says', async () => {
    world.access.interfere = () => ({ status: 429, retryAfterSeconds: 3600 });
    const { order } = await paidOrder();
    world.access.interfere = null;
    await world.drainAfter(59 * MINUTE);
    expect(callsTo(world.access, order)).toEqual(['fulfil']);
    await world.drainAfter(2 * MINUTE);
    expect(await world.outcome(order)).toEqual(PAID);
  });

  it('is given up on after three days', async () => {
    await world.access.goOffline();
    const { order } = await paidOrder();
    await world.drainAfter(3 * DAY);
    expect(await statusesOf(order)).toEqual(['failed']);
    expect(await world.outcome(order)).toEqual({ status: 'paid', effects: 0, cases: ['fulfilment_failed'] });
  });
});

describe('an answer that is lost', () => {
  it.each([
    ['a reset', { status: 'reset' }],
    ['a 500', { status: 500 }],
    ['a timeout', { holdUntil: new Promise(() => undefined) }],
  ] as const)('in %s is settled by asking', async (_, trouble) => {
    world.access.interfere = ({ type }) => (type === 'order.fulfil' ? { ...trouble, act: true } : undefined);
    const { order } = await paidOrder(['impatient']);
    await world.drainAfter(2 * SECOND);
    expect(callsTo(world.access, order)).toEqual(['fulfil', 'check']);
    expect(await world.outcome(order)).toEqual(PAID);
  });

  it('is sent again, under the same id, only after one more timeout and a "not done"', async () => {
    world.access.interfere = () => ({ status: 502 });
    const { order } = await paidOrder();
    world.access.interfere = null;
    await world.drainAfter(5 * SECOND);
    expect(await statusesOf(order)).toEqual(['unknown']);

    await world.drainAfter(10 * SECOND);
    expect(callsTo(world.access, order)).toEqual(['fulfil', 'check', 'fulfil']);
    const [first, check, second] = world.access.callsFor(order.reference);
    expect([second.webhookId, check.data.webhookId]).toEqual([first.webhookId, first.webhookId]);
    expect(await world.outcome(order)).toEqual(PAID);
  });

  it.each([{ status: 404 }, { body: { done: 'false' } }, { body: 'OK' }])(
    'stays unknown while the check answers %j',
    async (answer) => {
      world.access.interfere = ({ type }) => (type === 'order.check' ? answer : { status: 500, act: true });
      const { order } = await paidOrder();
      await world.drainAfter(HOUR);
      expect(await world.outcome(order)).toEqual({ ...PAID, cases: ['fulfilment_unknown'] });
    },
  );

  it('is sent again to an idempotent target', async () => {
    idempotent.interfere = () => ({ status: 'reset', act: true });
    const { order } = await paidOrder(['idempotent']);
    idempotent.interfere = null;
    await world.drainAfter(MINUTE);
    expect(await statusesOf(order)).toEqual(['done']);
    expect(idempotent.effectsFor(order.reference)).toBe(1);
  });

  it('is never sent again to a target that can be neither asked nor trusted', async () => {
    blind.interfere = () => ({ status: 'reset', act: true });
    const { order } = await paidOrder(['blind']);
    blind.interfere = null;
    await world.drainAfter(DAY);
    expect(callsTo(blind, order)).toEqual(['fulfil']);
    expect(await world.casesOf(order)).toMatchObject([{ reason: 'fulfilment_unknown', status: 'open' }]);
  });

  it('from a revocation is settled by asking too', async () => {
    const { order, payment } = await paidOrder();
    world.access.interfere = ({ type }) => (type === 'order.revoke' ? { status: 500, act: true } : undefined);
    await world.settle('stripe', payment.refund());
    expect((await world.order(order)).fulfilments).toMatchObject([{ status: 'done', revocation: 'unknown' }]);
    await world.drainAfter(MINUTE);
    expect(await statusesOf(order)).toEqual(['revoked']);
    expect(world.access.revocationsFor(order.reference)).toBe(1);
  });
});

describe('a refusal', () => {
  it.each([302, 400, 410])('with %i fails at once, and leaves the money alone', async (status) => {
    world.access.interfere = () => ({ status });
    const { order } = await paidOrder();
    await world.drainAfter(HOUR);
    expect(callsTo(world.access, order)).toEqual(['fulfil']);
    expect(await world.outcome(order)).toEqual({ status: 'paid', effects: 0, cases: ['fulfilment_failed'] });
  });
});

describe('a change of targets', () => {
  const changing = useWorld();
  const withBlind: Configure = (file) => (file.targets.blind = blind.targetSettings({ check: false }));

  it('fulfils no old order at a new target', async () => {
    const order = await changing.placeOrder();
    const payment = changing.stripe.pay(order);
    await changing.settle('stripe', payment.events.slice(0, -1));
    await changing.restart(withBlind);
    await changing.settle('stripe', payment.events);
    expect(await changing.outcome(order)).toEqual(PAID);
    expect(callsTo(blind, order)).toEqual([]);
  });

  it('raises an order that is paid after its target was removed', async () => {
    await changing.restart(withBlind);
    const order = await changing.placeOrder();
    await changing.restart(() => undefined);
    await changing.settle('stripe', changing.stripe.pay(order).events);
    await changing.restart();
    expect(await changing.outcome(order)).toEqual({ ...PAID, cases: ['fulfilment_failed'] });
  });

  it('refuses to start without a target that is still owed a call', async () => {
    await changing.access.goOffline();
    await changing.settle('stripe', changing.stripe.pay(await changing.placeOrder()).events);
    await expect(changing.restart((file) => (file.targets = {}))).rejects.toThrow(
      'targets.access is missing, but 1 call',
    );
  });
});
