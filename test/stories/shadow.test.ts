import { describe, expect, it } from '@jest/globals';
import { after, DAY, HOUR, MINUTE } from '../../src/clock.js';
import { importRows, rowOf } from '../support/importing.js';
import { reconciling } from '../support/reconciling.js';
import { type Order, useWorld } from '../support/world.js';

const world = useWorld();
const { reconcile, applyAll, retry } = reconciling(world);

/** Restarts with the target live from so long after now, or with no `liveFrom`. */
function goLiveIn(ms: number | null, { check = true } = {}) {
  const liveFrom = ms === null ? undefined : after(world.clock.now(), ms).toISOString();
  return world.restart((file) => {
    file.targets.access = { ...world.access.targetSettings({ check }), liveFrom };
  });
}

async function paidOrder({ byOldHandler = true } = {}) {
  const order = await world.placeOrder();
  const payment = world.stripe.pay(order);
  if (byOldHandler) world.access.grantByHand(order.reference);
  await world.settle('stripe', payment.events);
  return { order, payment };
}

const statusOf = async (order: Order) => (await world.order(order)).fulfilments[0].status;
const sentFor = ({ reference }: Order) =>
  world.access.callsFor(reference).flatMap(({ type }) => (type === 'order.check' ? [] : type));

describe('before liveFrom', () => {
  it('records what it would have sent, and has no case when the old handler agrees', async () => {
    await goLiveIn(DAY);
    const { order } = await paidOrder();
    await world.drainAfter(HOUR);
    expect(await statusOf(order)).toBe('shadowed');
    expect(await world.outcome(order)).toEqual({ status: 'paid', effects: 1, cases: [] });
    expect(world.access.callsFor(order.reference)).toMatchObject([{ type: 'order.check' }]);
  });

  it('calls a target without a checkUrl not at all', async () => {
    await goLiveIn(DAY, { check: false });
    const { order } = await paidOrder({ byOldHandler: false });
    await world.drainAfter(2 * DAY);
    expect(await statusOf(order)).toBe('shadowed');
    expect(world.access.callsFor(order.reference)).toEqual([]);
  });

  it('gives a slow old handler time', async () => {
    await goLiveIn(DAY);
    const { order } = await paidOrder({ byOldHandler: false });
    expect(await world.casesOf(order)).toMatchObject([{ reason: 'shadow_disagreement', status: 'watching' }]);
    world.access.grantByHand(order.reference);
    await world.drainAfter(MINUTE);
    expect(await world.outcome(order)).toEqual({ status: 'paid', effects: 1, cases: [] });
  });

  it('reports an order that the old handler missed, and sends it only when a person says so', async () => {
    await goLiveIn(DAY);
    const { order } = await paidOrder({ byOldHandler: false });
    await world.drainAfter(4 * DAY);
    const [missed] = await world.casesOf(order);
    expect(missed).toMatchObject({ reason: 'shadow_disagreement', status: 'open' });
    expect(sentFor(order)).toEqual([]);

    expect((await retry(missed, 'ops')).body).toMatchObject({ outcome: 'retried' });
    expect(await world.outcome(order)).toEqual({ status: 'paid', effects: 1, cases: [] });
  });

  it('reports a refunded order that the old handler left fulfilled, and revokes nothing', async () => {
    await goLiveIn(DAY);
    const { order, payment } = await paidOrder();
    await world.settle('stripe', payment.refund());
    await world.drainAfter(HOUR);
    const [left] = await world.casesOf(order);
    expect(left).toMatchObject({ reason: 'shadow_disagreement', status: 'open' });
    expect(await retry(left, 'ops')).toMatchObject({ status: 409 });
    expect(sentFor(order)).toEqual([]);
  });

  it('takes a failing check for no disagreement, and compares once it answers', async () => {
    await goLiveIn(DAY);
    world.access.interfere = () => ({ status: 500 });
    const { order } = await paidOrder({ byOldHandler: false });
    expect(await world.casesOf(order)).toEqual([]);
    world.access.interfere = null;
    await world.drainAfter(HOUR);
    expect(await world.outcome(order)).toEqual({ status: 'paid', effects: 0, cases: ['shadow_disagreement'] });
  });
});

describe('the cut-over', () => {
  it.each(['stripe', 'adyen', 'orsunpay'] as const)(
    'goes by when %s captured the money, not by when we hear of it',
    async (source) => {
      await goLiveIn(HOUR, { check: false });
      const [before, since] = [await world.placeOrder(), await world.placeOrder()];
      const early = world.providers[source].pay(before);
      world.clock.advance(2 * HOUR);
      await world.settle(source, [...world.providers[source].pay(since).events, ...early.events]);

      expect([await statusOf(before), await statusOf(since)]).toEqual(['shadowed', 'done']);
      expect([sentFor(before), sentFor(since)]).toEqual([[], ['order.fulfil']]);
    },
  );

  it('fulfils an order that was authorised before it and captured after', async () => {
    await goLiveIn(HOUR);
    const order = await world.placeOrder();
    const payment = world.stripe.begin(order);
    await world.settle('stripe', payment.authorize());
    world.clock.advance(2 * HOUR);
    await world.settle('stripe', payment.capture());
    expect(await world.outcome(order)).toEqual({ status: 'paid', effects: 1, cases: [] });
  });

  it('keeps in the shadow an early payment that only a reconciliation finds', async () => {
    await goLiveIn(HOUR, { check: false });
    const order = await world.placeOrder();
    world.orsunpay.pay(order);
    world.clock.advance(2 * HOUR);
    await reconcile('orsunpay');
    await applyAll();
    expect(await statusOf(order)).toBe('shadowed');
  });

  it('releases nothing when liveFrom passes or is removed, whatever the payment then does', async () => {
    await goLiveIn(HOUR, { check: false });
    const { order, payment } = await paidOrder();
    await world.drainAfter(2 * HOUR);
    await goLiveIn(null, { check: false });
    await world.settle('stripe', payment.dispute());
    await world.settle('stripe', payment.winDispute());
    await world.drainAfter(DAY);

    expect(await statusOf(order)).toBe('shadowed');
    expect(await world.outcome(order)).toEqual({ status: 'paid', effects: 1, cases: [] });
  });

  it('gives a person an order that is refunded and paid anew after it', async () => {
    await goLiveIn(HOUR, { check: false });
    const { order, payment } = await paidOrder({ byOldHandler: false });
    await world.settle('stripe', payment.refund());
    world.clock.advance(2 * HOUR);
    await world.settle('stripe', world.stripe.pay(order).events);
    expect(await world.outcome(order)).toEqual({ status: 'paid', effects: 0, cases: ['shadow_disagreement'] });
  });

  it("leaves an imported order's revocation to the old handler, even if the import ran after it", async () => {
    await goLiveIn(HOUR, { check: false });
    const order = world.newOrder();
    const payment = world.adyen.pay(order);
    world.clock.advance(2 * HOUR);
    await importRows(world, rowOf(order, 'yes', 'adyen', payment.providerReference));
    await world.settle('adyen', payment.refund());
    expect(await world.order(order)).toMatchObject({ fulfilments: [{ status: 'done', revocation: 'shadowed' }] });
    expect(sentFor(order)).toEqual([]);
  });

  it('ends with a second import, after which later refunds of old orders are revoked from here', async () => {
    await goLiveIn(HOUR);
    const { order, payment } = await paidOrder();
    world.clock.advance(2 * HOUR);
    await importRows(world, rowOf(order, 'yes'));
    await goLiveIn(null);
    await world.settle('stripe', payment.refund());
    expect(sentFor(order)).toEqual(['order.revoke']);
  });
});

describe('the way back', () => {
  it('stops even what was already owed, and shows what the old handler must catch up on', async () => {
    await goLiveIn(null);
    await world.access.goOffline();
    const { order } = await paidOrder({ byOldHandler: false });
    await goLiveIn(1000 * DAY);
    await world.access.comeBack();
    await world.drainAfter(HOUR);

    expect(await statusOf(order)).toBe('shadowed');
    expect(await world.outcome(order)).toEqual({ status: 'paid', effects: 0, cases: ['shadow_disagreement'] });
  });
});
