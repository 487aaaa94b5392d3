import { describe, expect, it } from '@jest/globals';
import { DAY, HOUR, MINUTE, SECOND } from '../../src/clock.js';
import { gate, until } from '../support/until.js';
import { orderPath, useWorld } from '../support/world.js';

const PAID = { status: 'paid', effects: 1, cases: [] };

const world = useWorld();

describe.each(['stripe', 'adyen', 'orsunpay'] as const)('the sequence of events from %s', (source) => {
  const provider = world.providers[source];

  it('fulfils nothing when a full refund overtakes the success', async () => {
    const order = await world.placeOrder();
    const payment = provider.begin(order);
    const succeeded = payment.succeed();
    await world.settle(source, payment.refund());
    await world.settle(source, succeeded);
    expect(await world.outcome(order)).toEqual({ status: 'refunded', effects: 0, cases: [] });
  });

  it.each(['in turn', 'reversed'])('pays when "processing" and "succeeded" come %s', async (how) => {
    const order = await world.placeOrder();
    const payment = provider.begin(order);
    const steps = [payment.process(), payment.succeed()];
    for (const events of how === 'reversed' ? steps.reverse() : steps) await world.settle(source, events);
    expect(await world.outcome(order)).toEqual(PAID);
  });

  it('pays after a decline on the same payment', async () => {
    const order = await world.placeOrder();
    const payment = provider.begin(order);
    await world.settle(source, payment.decline());
    expect(await world.outcome(order)).toEqual({ status: 'unpaid', effects: 0, cases: [] });
    await world.settle(source, payment.succeed());
    expect(await world.outcome(order)).toEqual(PAID);
  });

  it('stays paid when an attempt elsewhere fails later', async () => {
    const order = await world.placeOrder();
    const other = source === 'stripe' ? 'adyen' : 'stripe';
    const failure = world.providers[other].begin(order).decline();
    await world.settle(source, provider.pay(order).events);
    await world.settle(other, failure);
    expect(await world.outcome(order)).toEqual(PAID);
    expect((await world.order(order)).attempts).toHaveLength(2);
  });

  it('waits for a bank debit that succeeds days later', async () => {
    const order = await world.placeOrder();
    const payment = provider.begin(order);
    await world.settle(source, payment.process());
    await world.drainAfter(4 * DAY);
    expect(await world.outcome(order)).toEqual({ status: 'pending', effects: 0, cases: [] });
    await world.settle(source, payment.succeed());
    expect(await world.outcome(order)).toEqual(PAID);
  });
});

describe.each(['stripe', 'adyen-manual'] as const)('manual capture at %s', (source) => {
  it('fulfils on the capture, not the authorisation, and speaks up when that is left too long', async () => {
    const order = await world.placeOrder();
    const payment = world.providers[source].begin(order);
    await world.settle(source, payment.authorize());
    expect(await world.outcome(order)).toEqual({ status: 'authorized', effects: 0, cases: [] });

    await world.drainAfter(5 * DAY + MINUTE);
    expect(await world.outcome(order)).toEqual({ status: 'authorized', effects: 0, cases: ['payment_stalled'] });

    await world.settle(source, payment.capture());
    expect(await world.outcome(order)).toEqual(PAID);
  });
});

describe.each(['stripe', 'orsunpay'] as const)('reading from %s', (source) => {
  const provider = world.providers[source];

  it('looks again when a refund lands during a slow read of the earlier state', async () => {
    const order = await world.placeOrder();
    const payment = provider.pay(order);
    const slowRead = gate();
    let held = false;
    provider.interfere = ({ path }) => {
      if (held || (source === 'orsunpay' && !path.endsWith('/refunds'))) return undefined;
      held = true;
      return { holdUntil: slowRead.opened };
    };

    await world.deliver(source, payment.events.slice(-1));
    await until(() => held);
    await world.deliver(source, payment.refund());
    slowRead.open();
    await world.drain();
    expect(await world.outcome(order)).toEqual({ status: 'refunded', effects: 0, cases: [] });
  });

  it('guesses nothing through 429, 429 and 500, and then pays', async () => {
    const order = await world.placeOrder();
    const failures = [429, 429, 500];
    provider.interfere = () => ({ status: failures.shift() });

    await world.settle(source, provider.pay(order).events.slice(-1));
    expect(await world.outcome(order)).toEqual({ status: 'unpaid', effects: 0, cases: ['provider_unreachable'] });
    for (let tries = 0; tries < 4; tries++) await world.drainAfter(10 * SECOND);
    expect(failures).toEqual([]);
    expect(await world.outcome(order)).toEqual(PAID);
  });

  it('asks again when the answer lags behind the event', async () => {
    const order = await world.placeOrder();
    const payment = provider.begin(order);
    await world.settle(source, payment.process());
    provider.interfere = () => ({ stale: true });
    await world.settle(source, payment.succeed());
    expect((await world.outcome(order)).status).toBe('pending');

    provider.interfere = null;
    await world.drainAfter(5 * SECOND);
    expect(await world.outcome(order)).toEqual(PAID);
  });

  it('does not undo a refund when a late event is followed by a read that lags', async () => {
    const order = await world.placeOrder();
    const payment = provider.begin(order);
    const succeeded = payment.succeed();
    await world.settle(source, payment.refund());
    provider.interfere = () => ({ stale: true });
    await world.settle(source, succeeded);

    provider.interfere = null;
    await world.drainAfter(5 * SECOND);
    expect(await world.outcome(order)).toEqual({ status: 'refunded', effects: 0, cases: [] });
  });

  it('lets a payment that always fails block no other', async () => {
    const [cursed, order] = [await world.placeOrder(), await world.placeOrder()];
    const { providerReference, events } = provider.pay(cursed);
    provider.interfere = ({ path }) => (path.includes(providerReference) ? { status: 500 } : undefined);
    await world.settle(source, [...events, ...provider.pay(order).events]);
    await world.drainAfter(HOUR);

    expect(await world.outcome(order)).toEqual(PAID);
    expect(await world.casesOf(cursed)).toMatchObject([{ reason: 'provider_unreachable', status: 'open' }]);
  });
});

describe('a payment that the shop reuses before it is paid', () => {
  it('counts for the order that it names when the customer pays', async () => {
    const [abandoned, order] = [await world.placeOrder(), await world.placeOrder()];
    const payment = world.stripe.begin(abandoned);
    await world.settle('stripe', payment.decline());
    payment.editReference(order.reference);
    await world.settle('stripe', payment.succeed());

    expect(await world.outcome(abandoned)).toEqual({ status: 'unpaid', effects: 0, cases: [] });
    expect(await world.outcome(order)).toEqual(PAID);
  });

  it('keeps the link that the shop made to its open checkout', async () => {
    const order = await world.placeOrder();
    const payment = world.stripe.checkout({ ...order, reference: null });
    await world
      .as('shop')
      .post(`${orderPath(order)}/attempts`, { source: 'stripe', providerReference: payment.sessionId });
    await world.drain();
    await world.settle('stripe', payment.succeed());

    expect(await world.outcome(order)).toEqual(PAID);
    expect((await world.order(order)).attempts).toMatchObject([
      { providerReference: payment.providerReference, linked: true },
    ]);
  });
});
