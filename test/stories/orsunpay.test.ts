import { randomUUID } from 'node:crypto';
import { describe, expect, it } from '@jest/globals';
import { DAY, HOUR, MINUTE, SECOND } from '../../src/clock.js';
import { OrsunPaySimulator } from '../../src/simulator/orsunpay/orsunpay-simulator.js';
import type { SignedDelivery, SimulatedEvent, SimulatedPayment } from '../../src/simulator/simulated-provider.js';
import { type Order, orderPath, useWorld } from '../support/world.js';

const world = useWorld();
const { orsunpay } = world;

const PAID = { status: 'paid', effects: 1, cases: [] };
const UNPAID = { status: 'unpaid', effects: 0, cases: [] };

const settle = (events: readonly SimulatedEvent[]) => world.settle('orsunpay', events);
const post = async ({ body, headers }: SignedDelivery) =>
  (await world.as().post('/webhooks/orsunpay', body, headers)).status;

/** The event as OrsunPay would sign it with other content. */
function edited(event: SimulatedEvent, edit: (envelope: any) => unknown): SimulatedEvent {
  const envelope = JSON.parse(event.sign().body);
  edit(envelope);
  return { ...event, sign: () => orsunpay.sign(JSON.stringify(envelope)) };
}

async function link(order: Order, { providerReference }: SimulatedPayment) {
  const attempt = { source: 'orsunpay', providerReference };
  expect((await world.as('shop').post(`${orderPath(order)}/attempts`, attempt)).status).toBeLessThan(300);
}

describe('what counts as a sale', () => {
  it('never takes a payout for a payment, whether or not its event says what it is', async () => {
    const order = await world.placeOrder();
    const [paidOut] = orsunpay.beginPayout(order).succeed();
    const silent = edited(paidOut, (event) => {
      event.id = 'evt_without_action';
      delete event.data.transaction.action;
    });
    await settle([paidOut, silent]);
    expect(await world.outcome(order)).toEqual(UNPAID);
  });

  it('fulfils a sale whose event leaves the action out', async () => {
    const order = await world.placeOrder();
    await settle([edited(orsunpay.pay(order).events[0], (event) => delete event.data.transaction.action)]);
    expect(await world.outcome(order)).toEqual(PAID);
  });

  it("believes neither an event's SUCCESS nor the `status: true` around a read", async () => {
    const order = await world.placeOrder();
    const [processing] = orsunpay.begin(order).process();
    await settle([edited(processing, (event) => (event.data.transaction.status = 'SUCCESS'))]);
    await world.drainAfter(MINUTE);
    expect(await world.outcome(order)).toMatchObject({ status: 'pending', effects: 0 });
  });

  it.each(['decline', 'cancel', 'expire'] as const)('fulfils a sale that succeeds days after its %s', async (end) => {
    const order = await world.placeOrder();
    const sale = orsunpay.begin(order);
    await settle(sale[end]());
    await world.drainAfter(3 * DAY);
    expect(await world.outcome(order)).toEqual(UNPAID);
    await settle(sale.succeed());
    expect(await world.outcome(order)).toEqual(PAID);
  });

  it.each(['ADYEN_REFUSED', 'PSP_OUTCOME_UNKNOWN'])('keeps a sale pending despite the error %s', async (errorCode) => {
    const order = await world.placeOrder();
    const sale = orsunpay.begin(order);
    await settle(sale.process(errorCode));
    await world.drainAfter(MINUTE);
    expect(await world.outcome(order)).toEqual({ status: 'pending', effects: 0, cases: [] });
    await settle(sale.succeed());
    expect(await world.outcome(order)).toEqual(PAID);
  });

  it('acknowledges the test ping, which claims to be live, without a read or a case', async () => {
    const [reads, cases] = [orsunpay.reads, await world.cases()];
    await settle([orsunpay.ping()]);
    expect(orsunpay.reads).toBe(reads);
    expect(await world.cases()).toHaveLength(cases.length);
  });

  it("pays nothing for another merchant's sale, which our key cannot see", async () => {
    const order = await world.placeOrder();
    const otherMerchant = new OrsunPaySimulator({ clock: world.clock });
    otherMerchant.webhookSecret = orsunpay.webhookSecret;
    await settle(otherMerchant.pay(order).events);
    expect(await world.outcome(order)).toEqual({ ...UNPAID, cases: ['account_mismatch'] });
  });
});

describe('amounts', () => {
  it.each([
    [1999, 'EUR'],
    [29, 'USD'],
    [5000, 'JPY'],
    [1005, 'BHD'],
    [999_999_999_999, 'IDR'],
  ])('reads %d minor units of %s exactly', async (amountMinor, currency) => {
    const order = await world.placeOrder({ amountMinor, currency });
    await settle(orsunpay.pay(order).events);
    expect(await world.order(order)).toMatchObject({ capturedMinor: amountMinor });
    expect(await world.outcome(order)).toEqual(PAID);
  });

  it('compares the price with the order, never what OrsunPay converted it to', async () => {
    const [converted, short] = [await world.placeOrder(), await world.placeOrder()];
    await settle(orsunpay.pay({ ...converted, processing: { amount: '211.68', currency: 'PLN' } }).events);
    await settle(
      orsunpay.pay({ ...short, amountMinor: 3900, processing: { amount: '49.00', currency: 'EUR' } }).events,
    );
    expect(await world.outcome(converted)).toEqual(PAID);
    expect(await world.outcome(short)).toEqual({ status: 'mismatched', effects: 0, cases: ['amount_mismatch'] });
  });
});

describe('refunds, which leave a sale at SUCCESS', () => {
  it('sees a refund whose event was lost', async () => {
    const order = await world.placeOrder();
    const sale = orsunpay.begin(order);
    const succeeded = sale.succeed();
    sale.refund();
    await settle(succeeded);
    expect(await world.outcome(order)).toEqual({ status: 'refunded', effects: 0, cases: [] });
  });

  it('counts refunds beyond the first page', async () => {
    const order = await world.placeOrder();
    const sale = orsunpay.pay(order);
    for (let refunds = 0; refunds < 245; refunds += 1) sale.refund(20);
    await settle([sale.events[0]]);
    expect(await world.order(order)).toMatchObject({ financialStatus: 'refunded', refundedMinor: 4900 });
  });

  it('keeps the highest total when the earlier refund is delivered last', async () => {
    const order = await world.placeOrder();
    const sale = orsunpay.pay(order);
    await settle(sale.events);
    const [first, second] = [sale.refund(2000), sale.refund(900)];
    await settle(second);
    await settle(first);
    expect(await world.order(order)).toMatchObject({ financialStatus: 'partially_refunded', refundedMinor: 2900 });
  });

  it('asks again when a read does not yet show the refund that an event told of', async () => {
    const order = await world.placeOrder();
    const sale = orsunpay.pay(order);
    await settle(sale.events);
    orsunpay.interfere = () => ({ stale: true });
    await settle(sale.refund());
    expect(await world.outcome(order)).toEqual(PAID);
    orsunpay.interfere = null;
    await world.drainAfter(5 * SECOND);
    expect(await world.outcome(order)).toEqual({ ...PAID, status: 'refunded' });
    expect(world.access.revocationsFor(order.reference)).toBe(1);
  });

  it('closes the case of a failed refund when a later one succeeds', async () => {
    const order = await world.placeOrder();
    const sale = orsunpay.pay(order);
    sale.beginRefund(2000);
    sale.failRefund();
    await settle(sale.events);
    expect(await world.outcome(order)).toEqual({ ...PAID, cases: ['refund_failed'] });
    await world.drainAfter(HOUR);
    await settle(sale.refund(2000));
    expect(await world.outcome(order)).toEqual({ ...PAID, status: 'partially_refunded' });
  });

  it('sends a withheld fulfilment when the refund is cancelled, for which there is no event', async () => {
    const order = await world.placeOrder();
    const sale = orsunpay.pay(order);
    sale.beginRefund();
    await settle(sale.events);
    sale.cancelRefund();
    await world.drainAfter(DAY);
    // A refund that is gone may be a read that lags, so it is believed only when three more reads agree.
    for (let reads = 0; reads < 3; reads++) await world.drainAfter(5 * SECOND);
    expect(await world.outcome(order)).toEqual(PAID);
  });

  it('withholds the fulfilment during a full refund, and sends it when that refund fails', async () => {
    const order = await world.placeOrder();
    const sale = orsunpay.pay(order);
    sale.beginRefund();
    await settle(sale.events);
    expect(await world.outcome(order)).toMatchObject({ effects: 0 });
    await settle(sale.failRefund());
    expect(await world.outcome(order)).toEqual({ ...PAID, cases: ['refund_failed'] });
  });
});

describe('further attempts, each under an orderId of its own', () => {
  it('counts a linked second attempt', async () => {
    const order = await world.placeOrder();
    await settle(orsunpay.begin(order).decline());
    const second = orsunpay.beginAgain(order);
    await link(order, second);
    await settle(second.succeed());
    expect(await world.outcome(order)).toEqual(PAID);
  });

  it('counts it too when its event comes before the link', async () => {
    const order = await world.placeOrder();
    const second = orsunpay.beginAgain(order);
    await settle(second.succeed());
    expect(await world.casesOf({ reference: second.orderId })).toMatchObject([{ reason: 'order_unknown' }]);
    await link(order, second);
    await world.drain();
    expect(await world.outcome(order)).toEqual(PAID);
    expect(await world.casesOf({ reference: second.orderId })).toEqual([]);
  });

  it('fulfils once when the expired first attempt succeeds after all', async () => {
    const order = await world.placeOrder();
    const [first, second] = [orsunpay.begin(order), orsunpay.beginAgain(order)];
    await link(order, second);
    await settle([...first.expire(), ...second.succeed()]);
    await settle(first.succeed());
    expect(await world.outcome(order)).toEqual({ ...PAID, cases: ['duplicate_payment'] });
  });

  it("takes a payment link's sale for unreferenced until it is linked", async () => {
    const order = await world.placeOrder();
    const sale = orsunpay.pay({ ...order, reference: null });
    await settle(sale.events);
    expect(await world.cases({ reason: 'payment_unreferenced' })).toHaveLength(1);
    await link(order, sale);
    await world.drain();
    expect(await world.outcome(order)).toEqual(PAID);
    expect(await world.cases({ reason: 'payment_unreferenced' })).toEqual([]);
  });
});

describe('deliveries', () => {
  it('tells events apart by the signed id, whatever the unsigned headers say', async () => {
    const order = await world.placeOrder();
    const sale = orsunpay.begin(order);
    const [declined] = sale.decline();
    await settle([declined]);
    const { headers, body } = sale.succeed()[0].sign();
    const misleading = { ...headers, 'orsunpay-event-id': declined.id, 'orsunpay-event-type': 'test.ping' };
    expect(await post({ headers: misleading, body })).toBe(200);
    await world.drain();
    expect(await world.outcome(order)).toEqual(PAID);
  });

  it('fulfils once when an event with an old UUID id is redriven under its new id', async () => {
    const order = await world.placeOrder();
    const [succeeded] = orsunpay.pay(order).events;
    await settle([edited(succeeded, (event) => (event.id = randomUUID()))]);
    await world.drainAfter(10 * DAY);
    await settle([succeeded]);
    expect(await world.outcome(order)).toEqual(PAID);
  });

  it('refuses deliveries after a rotation, and takes their retries once it has the new secret', async () => {
    const order = await world.placeOrder();
    const { events } = orsunpay.pay(order);
    orsunpay.webhookSecret = 'whsec_rotated';
    expect(await post(events[0].sign())).toBe(400);
    await world.drainAfter(30 * HOUR);
    expect(await world.outcome(order)).toEqual(UNPAID);
    await world.restart();
    await settle(events);
    expect(await world.outcome(order)).toEqual(PAID);
  });
});

describe('reading', () => {
  async function payMany(count: number) {
    const orders = await Promise.all(Array.from({ length: count }, () => world.placeOrder()));
    return { orders, events: orders.flatMap((order) => orsunpay.pay(order).events) };
  }

  it('reads nothing for any payment until Retry-After has passed', async () => {
    const { orders, events } = await payMany(2);
    orsunpay.interfere = () => ({ status: 429, retryAfterSeconds: 600 });
    await settle([events[0]]);
    orsunpay.interfere = null;
    const { reads } = orsunpay;
    await settle([events[1]]);
    await world.drainAfter(9 * MINUTE);
    expect(orsunpay.reads).toBe(reads);
    await world.drainAfter(2 * MINUTE);
    for (const order of orders) expect(await world.outcome(order)).toEqual(PAID);
  });

  it('does not get its address blocked with a revoked key, and catches up with the new one', async () => {
    const { orders, events } = await payMany(30);
    await world.restart(undefined, { only: 'web' });
    await world.deliver('orsunpay', events);
    const revoked = orsunpay.apiKey;
    orsunpay.apiKey = 'test_rotated';
    const { reads } = orsunpay;
    await world.restart((file) => (file.sources.orsunpay.apiKey = revoked));
    await world.drain();
    for (let minutes = 0; minutes < 15; minutes += 1) await world.drainAfter(MINUTE);
    expect(orsunpay.reads - reads).toBeLessThan(10);
    expect(await world.outcome(orders[0])).toEqual({ ...UNPAID, cases: ['provider_unreachable'] });

    await world.restart(() => undefined);
    await world.drainAfter(15 * MINUTE);
    for (const order of orders) expect(await world.outcome(order)).toEqual(PAID);
  });
});
