import { describe, expect, it } from '@jest/globals';
import { useWorld } from '../support/world.js';

const world = useWorld();

describe.each(['stripe', 'adyen', 'orsunpay'] as const)('%s', (source) => {
  it('pays and fulfils', async () => {
    const order = await world.placeOrder();
    const payment = world.providers[source].pay(order);
    await world.settle(source, payment.events);
    expect(await world.outcome(order)).toEqual({ status: 'paid', effects: 1, cases: [] });
    await world.settle(source, payment.refund());
    expect(await world.outcome(order)).toEqual({ status: 'refunded', effects: 1, cases: [] });
    expect(world.access.revocationsFor(order.reference)).toBe(1);
  });
});
