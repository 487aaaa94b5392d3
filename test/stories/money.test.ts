import { describe, expect, it } from '@jest/globals';
import { MINUTE } from '../../src/clock.js';
import { type Order, orderPath, useWorld } from '../support/world.js';

const PAID = { status: 'paid', effects: 1, cases: [] };

const world = useWorld((file) => {
  file.sources.shared = { ...file.sources.stripe, referencePrefix: 'order-', unreferenced: 'ignore' };
});

describe.each(['stripe', 'adyen', 'orsunpay'] as const)('money at %s', (source) => {
  const pay = async (order: Order, changes: Partial<Order> = {}) => {
    const payment = world.providers[source].pay({ ...order, ...changes });
    await world.settle(source, payment.events);
    return payment;
  };

  /** OrsunPay takes each reference once, so there the shop links a further attempt. */
  const payAgain = async (order: Order, changes: Partial<Order> = {}) => {
    if (source !== 'orsunpay') return pay(order, changes);
    const payment = world.orsunpay.beginAgain({ ...order, ...changes });
    await world
      .as('shop')
      .post(`${orderPath(order)}/attempts`, { source, providerReference: payment.providerReference });
    await world.settle(source, payment.succeed());
    return payment;
  };

  it.each([3900, 5900])('does not fulfil 49.00 for %i', async (amountMinor) => {
    const order = await world.placeOrder();
    await pay(order, { amountMinor });
    expect(await world.outcome(order)).toEqual({ status: 'mismatched', effects: 0, cases: ['amount_mismatch'] });
    expect(await world.casesOf(order)).toMatchObject([
      {
        status: 'open',
        details: { expectedMinor: 4900, capturedMinor: amountMinor },
        summary: `The order is for 49.00 EUR, but ${amountMinor / 100}.00 EUR was captured.`,
      },
    ]);
  });

  it('does not take dollars for euros, and closes the case when they are refunded', async () => {
    const order = await world.placeOrder();
    const payment = await pay(order, { currency: 'USD' });
    expect(await world.outcome(order)).toEqual({ status: 'mismatched', effects: 0, cases: ['currency_mismatch'] });
    expect(await world.order(order)).toMatchObject({ capturedMinor: 0 });

    await world.settle(source, payment.refund());
    expect(await world.outcome(order)).toEqual({ status: 'refunded', effects: 0, cases: [] });
  });

  it('adds 20.00 and 29.00', async () => {
    const order = await world.placeOrder();
    await pay(order, { amountMinor: 2000 });
    await payAgain(order, { amountMinor: 2900 });
    expect(await world.outcome(order)).toEqual(PAID);
  });

  it.each([0, 1])('fulfils once for two payments, and revokes nothing when number %i is refunded', async (which) => {
    const order = await world.placeOrder();
    const payments = [await pay(order), await payAgain(order)];
    expect(await world.outcome(order)).toEqual({ ...PAID, cases: ['duplicate_payment'] });
    expect(await world.order(order)).toMatchObject({ capturedMinor: 9800 });

    await world.settle(source, payments[which].refund());
    expect(await world.outcome(order)).toEqual(PAID);
    expect(world.access.revocationsFor(order.reference)).toBe(0);
  });

  it('does not count a part that was refunded', async () => {
    const order = await world.placeOrder();
    await world.settle(source, (await pay(order, { amountMinor: 2000 })).refund());
    await payAgain(order, { amountMinor: 2900 });
    expect(await world.outcome(order)).toEqual({ status: 'mismatched', effects: 0, cases: ['amount_mismatch'] });
  });

  it('withholds an order that was paid after it was cancelled', async () => {
    const order = await world.placeOrder();
    await world.as('shop').post(`${orderPath(order)}/cancel`);
    await pay(order);
    expect(await world.outcome(order)).toEqual({ status: 'paid', effects: 0, cases: ['paid_after_cancellation'] });
    expect((await world.order(order)).fulfilments).toMatchObject([{ status: 'withheld' }]);
  });

  it.each([
    [5000, 'JPY'],
    [500, 'ISK'],
    [12_340, 'KWD'],
    [99_999_999_900, 'HUF'],
  ])('pays %i minor units of %s', async (amountMinor, currency) => {
    const order = await world.placeOrder({ amountMinor, currency });
    await pay(order);
    expect(await world.outcome(order)).toEqual(PAID);
  });

  it('raises a payment that names no order', async () => {
    const { providerReference } = await pay({ ...world.newOrder(), reference: null as never });
    expect(await world.cases({ reason: 'payment_unreferenced', source })).toMatchObject([{ providerReference }]);
  });

  it('follows two refunds, one delivered twice, and revokes once', async () => {
    const order = await world.placeOrder();
    const payment = await pay(order);
    const first = payment.refund(2000);
    await world.settle(source, [...first, ...first]);
    expect(await world.order(order)).toMatchObject({ financialStatus: 'partially_refunded', refundedMinor: 2000 });
    expect(world.access.revocationsFor(order.reference)).toBe(0);

    await world.settle(source, payment.refund(2900));
    expect(await world.outcome(order)).toEqual({ status: 'refunded', effects: 1, cases: [] });
    expect((await world.order(order)).fulfilments).toMatchObject([{ status: 'revoked' }]);
    expect(world.access.revocationsFor(order.reference)).toBe(1);
  });

  it('fulfils a revoked order that is paid again only on a retry, under a new id', async () => {
    const order = await world.placeOrder();
    await world.settle(source, (await pay(order)).refund());
    await payAgain(order);
    expect(await world.outcome(order)).toEqual({ ...PAID, cases: ['paid_after_revocation'] });

    const [{ id }] = await world.casesOf(order);
    const retry = () => world.as('ops').post(`/v1/admin/cases/${id}/retry`, { note: 'A real second purchase.' });
    expect(await retry()).toMatchObject({ body: { outcome: 'retried' } });
    await world.drain();
    expect(await retry()).toMatchObject({ body: { outcome: 'already_done' } });

    expect(await world.outcome(order)).toEqual({ ...PAID, effects: 2 });
    const sent = world.access.callsFor(order.reference).filter(({ type }) => type !== 'order.check');
    expect(new Set(sent.map(({ webhookId }) => webhookId)).size).toBe(3);
  });
});

describe.each(['stripe', 'adyen'] as const)('money that goes back at %s', (source) => {
  const fulfilledOrder = async () => {
    const order = await world.placeOrder();
    const payment = world.providers[source].pay(order);
    await world.settle(source, payment.events);
    return { order, payment };
  };

  it('raises a refund that fails, until it is made again', async () => {
    const { order, payment } = await fulfilledOrder();
    await world.settle(source, payment.refund(2000));
    await world.settle(source, payment.failRefund());
    expect(await world.outcome(order)).toEqual({ ...PAID, cases: ['refund_failed'] });
    expect(await world.order(order)).toMatchObject({ refundedMinor: 0 });

    world.clock.advance(MINUTE);
    await world.settle(source, payment.refund(2000));
    expect(await world.outcome(order)).toEqual({ ...PAID, status: 'partially_refunded' });
  });

  it('returns to paid when a dispute is won', async () => {
    const { order, payment } = await fulfilledOrder();
    await world.settle(source, payment.dispute());
    expect(await world.outcome(order)).toEqual({ status: 'disputed', effects: 1, cases: ['dispute'] });
    await world.settle(source, payment.winDispute());
    expect(await world.outcome(order)).toEqual(PAID);
    expect(world.access.revocationsFor(order.reference)).toBe(0);
  });

  it('revokes once when a dispute is lost', async () => {
    const { order, payment } = await fulfilledOrder();
    await world.settle(source, payment.dispute());
    await world.settle(source, payment.loseDispute());
    expect(await world.outcome(order)).toEqual({ status: 'charged_back', effects: 1, cases: ['dispute'] });
    expect(world.access.revocationsFor(order.reference)).toBe(1);
  });
});

describe('an account shared with another system', () => {
  it.each([null, 'invoice-77'])('raises nothing for a payment that names %p', async (reference) => {
    const { providerReference, events } = world.stripe.pay({ reference, amountMinor: 4900, currency: 'EUR' });
    await world.settle('shared', events);
    expect(await world.cases({ source: 'shared' })).toEqual([]);
    expect(
      await world.sql('SELECT elsewhere FROM movements WHERE provider_reference = $1', [providerReference]),
    ).toEqual([{ elsewhere: true }]);
  });
});
