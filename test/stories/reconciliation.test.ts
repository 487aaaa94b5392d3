import { afterEach, beforeEach, describe, expect, it } from '@jest/globals';
import { DAY, MINUTE } from '../../src/clock.js';
import type { SimulatedProvider } from '../../src/simulator/simulated-provider.js';
import { DIFFERENCE, reconciling } from '../support/reconciling.js';
import { useWorld } from '../support/world.js';

const PAID = { status: 'paid', effects: 1, cases: [] };

const world = useWorld((file) => {
  for (const source of Object.values<any>(file.sources)) source.referencePrefix = 'order-';
});
const { reconcile, retry, applyAll, dismiss, dismissAll } = reconciling(world);
world.clock.set('2027-02-01T11:00:00Z');

describe.each(['stripe', 'adyen', 'adyen-manual', 'orsunpay'] as const)('reconciling %s', (source) => {
  const provider: SimulatedProvider = world.providers[source];

  // Each story has a day, and so a report and a window, of its own.
  beforeEach(() => world.clock.advance(DAY));
  afterEach(async () => {
    world.clock.advance(20 * MINUTE);
    await reconcile(source);
    await dismissAll();
  });

  async function fulfilled() {
    const order = await world.placeOrder();
    const payment = provider.pay(order);
    await world.settle(source, payment.events);
    expect(await world.outcome(order)).toEqual(PAID);
    return { order, payment };
  }

  it('reports 20 payments whose events never came, once, and fulfils each once when they are applied', async () => {
    await fulfilled();
    const orders = await Promise.all(Array.from({ length: 20 }, () => world.placeOrder()));
    const payments = orders.map((order) => provider.pay(order));

    expect(await reconcile(source)).toMatchObject({ status: 'complete', checked: 21, differences: 20, cause: null });
    const cases = await world.cases();
    expect(cases).toHaveLength(20);
    for (const order of orders) {
      expect(await world.outcome(order)).toEqual({ status: 'unpaid', effects: 0, cases: [DIFFERENCE] });
    }

    await reconcile(source);
    expect(await world.cases()).toEqual(cases);

    await applyAll();
    for (const order of orders) expect(await world.outcome(order)).toEqual(PAID);

    const late = payments.flatMap(({ events }) => events);
    await world.settle(source, late);
    expect(await reconcile(source)).toMatchObject({ status: 'complete', differences: 0 });
    for (const order of orders) {
      expect(await world.outcome(order)).toEqual(PAID);
      expect(await world.order(order)).toMatchObject({ capturedMinor: 4900 });
    }
  });

  it('finds the lost refund of a 45-day-old payment, and shows both sides', async () => {
    const { order, payment } = await fulfilled();
    for (const days of [23, 22]) {
      world.clock.advance(days * DAY);
      await reconcile(source);
    }
    const lost = payment.refund(2000);

    expect(await reconcile(source)).toMatchObject({ status: 'complete', differences: 1 });
    expect(await world.outcome(order)).toEqual({ ...PAID, cases: [DIFFERENCE] });
    const [difference] = await world.casesOf(order);
    expect(difference).toMatchObject({
      owner: 'finance',
      details: { kind: 'refunds', currency: 'EUR', ours: { refundedMinor: 0 }, provider: { refundedMinor: 2000 } },
    });

    expect(await retry(difference)).toMatchObject({ status: 200, body: { outcome: 'retried' } });
    await world.settle(source, lost);
    expect(await world.outcome(order)).toEqual({ status: 'partially_refunded', effects: 1, cases: [] });
    expect(await world.order(order)).toMatchObject({ refundedMinor: 2000 });
  });

  it('finds a payment that we last saw pending', async () => {
    const order = await world.placeOrder();
    const payment = provider.begin(order);
    await world.settle(source, payment.process());
    await world.drainAfter(3 * DAY);
    payment.succeed();

    await reconcile(source);
    expect(await world.casesOf(order)).toMatchObject([{ details: { kind: 'state', ours: { state: 'pending' } } }]);
    await applyAll();
    expect(await world.outcome(order)).toEqual(PAID);
  });

  it('applies under the usual checks: a wrong amount or a refunded payment is not fulfilled', async () => {
    const [short, refunded] = [await world.placeOrder(), await world.placeOrder()];
    provider.pay({ ...short, amountMinor: 3900 });
    provider.pay(refunded).refund();

    await reconcile(source);
    await applyAll();
    expect(await world.outcome(short)).toEqual({ status: 'mismatched', effects: 0, cases: ['amount_mismatch'] });
    expect(await world.outcome(refunded)).toEqual({ status: 'refunded', effects: 0, cases: [] });
  });

  it('closes a difference by itself when the webhook comes after all', async () => {
    const order = await world.placeOrder();
    const payment = provider.pay(order);
    await reconcile(source);
    expect(await world.casesOf(order)).toMatchObject([{ details: { kind: 'missing_here', ours: null } }]);

    await world.settle(source, payment.events);
    expect(await world.outcome(order)).toEqual(PAID);
  });

  it("takes abandoned, declined and other systems' payments for no difference", async () => {
    provider.begin(await world.placeOrder());
    provider.begin(await world.placeOrder()).decline();
    provider.pay(world.newOrder({ reference: `kiosk-${source}` }));

    expect(await reconcile(source)).toMatchObject({ status: 'complete', differences: 0 });
    expect(await world.cases()).toEqual([]);
  });

  it('takes a payment whose event is still in our queue for no difference', async () => {
    const order = await world.placeOrder();
    await world.restart(undefined, { only: 'web' });
    await world.deliver(source, provider.pay(order).events);
    await world.sql(`UPDATE signals SET due_at = due_at + interval '1 minute' WHERE is_event`);
    await world.restart();

    expect(await reconcile(source)).toMatchObject({ status: 'complete', differences: 0 });
    expect(await world.outcome(order)).toEqual({ status: 'unpaid', effects: 0, cases: [] });
    await world.drainAfter(2 * MINUTE);
    expect(await world.outcome(order)).toEqual(PAID);
  });

  it('leaves a dismissed difference closed until its figures change', async () => {
    const order = await world.placeOrder();
    const payment = provider.pay(order);
    await reconcile(source);
    await dismiss((await world.casesOf(order))[0]);

    expect(await reconcile(source)).toMatchObject({ differences: 0 });
    expect(await world.casesOf(order)).toEqual([]);

    payment.refund(1000);
    expect(await reconcile(source)).toMatchObject({ differences: 1 });
    expect(await world.outcome(order)).toEqual({ status: 'unpaid', effects: 0, cases: [DIFFERENCE] });
  });
});
