import { describe, expect, it } from '@jest/globals';
import { DAY, HOUR } from '../../src/clock.js';
import type { StripePayment } from '../../src/simulator/stripe/simulated-stripe-payment.js';
import { importRows, rowOf } from '../support/importing.js';
import { reconciling } from '../support/reconciling.js';
import { useWorld } from '../support/world.js';

const world = useWorld();
const { reconcile, run, applyAll } = reconciling(world);
const UNTOUCHED = { status: 'paid', effects: 0, cases: [] };

/** Paid and served before Quittance was there, so its events were never delivered. */
async function oldOrder<Source extends 'stripe' | 'adyen' | 'orsunpay'>(source: Source, { named = true } = {}) {
  const order = world.newOrder();
  const payment = world.providers[source].pay(order) as ReturnType<(typeof world.providers)[Source]['pay']>;
  world.access.grantByHand(order.reference);
  await importRows(world, named ? rowOf(order, 'yes', source, payment.providerReference) : rowOf(order, 'yes'));
  return { order, payment };
}

const callsOf = ({ reference }: { reference: string }) => world.access.callsFor(reference).map(({ type }) => type);

describe.each(['stripe', 'adyen', 'orsunpay'] as const)('an order imported as fulfilled, paid by %s', (source) => {
  it('is paid and done without a read of the provider or a call to the shop', async () => {
    const readsBefore = world.providers[source].reads;
    const { order } = await oldOrder(source);
    await world.drainAfter(HOUR);

    expect(await world.order(order)).toMatchObject({ financialStatus: 'paid', fulfilments: [{ status: 'done' }] });
    expect(world.providers[source].reads).toBe(readsBefore);
    expect(callsOf(order)).toEqual([]);
  });

  it.each([true, false])('is not fulfilled by its events or their retry (payment named: %s)', async (named) => {
    const { order, payment } = await oldOrder(source, { named });
    await world.settle(source, payment.events);
    const events = await world.as('ops').get(`/v1/admin/events?orderReference=${order.reference}`);
    const retry = await world.as('ops').post(`/v1/admin/events/${events.body.data[0].id}/retry`, { note: 'In case.' });
    await world.drainAfter(HOUR);

    expect(retry.body).toMatchObject({ outcome: 'already_done' });
    expect(await world.order(order)).toMatchObject({ capturedMinor: 4900, attempts: [{ state: 'captured' }] });
    expect(await world.outcome(order)).toEqual({ ...UNTOUCHED, effects: 1 });
    expect(callsOf(order)).toEqual([]);
  });

  it.each([true, false])('is not fulfilled by a reconciliation (payment named: %s)', async (named) => {
    const { order } = await oldOrder(source, { named });
    world.clock.advance(HOUR);
    expect(await reconcile(source)).toMatchObject({ status: 'complete' });
    await applyAll();

    expect(await world.order(order)).toMatchObject({ financialStatus: 'paid', capturedMinor: 4900 });
    expect(await world.casesOf(order)).toEqual([]);
    expect(callsOf(order)).toEqual([]);
  });

  it('takes its later refunds, and is revoked once', async () => {
    const { order, payment } = await oldOrder(source);
    await world.settle(source, payment.refund(2000));
    expect(await world.order(order)).toMatchObject({ financialStatus: 'partially_refunded', refundedMinor: 2000 });

    await world.settle(source, payment.refund());
    await world.settle(source, payment.events);
    expect(await world.order(order)).toMatchObject({ capturedMinor: 4900, refundedMinor: 4900 });
    expect(await world.outcome(order)).toEqual({ status: 'refunded', effects: 1, cases: [] });
    expect(callsOf(order)).toEqual(['order.check', 'order.revoke']);
  });
});

describe.each(['stripe', 'adyen'] as const)('a dispute at %s over an imported order', (source) => {
  it('is followed, and winning it fulfils nothing', async () => {
    const { order, payment } = await oldOrder(source);
    await world.settle(source, payment.dispute());
    expect(await world.outcome(order)).toMatchObject({ status: 'disputed', cases: ['dispute'] });

    await world.settle(source, payment.winDispute());
    expect(await world.outcome(order)).toMatchObject({ status: 'paid', effects: 1 });
    expect(callsOf(order)).not.toContain('order.fulfil');
  });

  it('revokes the order when it is lost', async () => {
    const { order, payment } = await oldOrder(source);
    await world.settle(source, [...payment.dispute(), ...payment.loseDispute()]);
    expect(await world.outcome(order)).toEqual({ status: 'charged_back', effects: 1, cases: ['dispute'] });
    expect(world.access.revocationsFor(order.reference)).toBe(1);
  });
});

describe('a Stripe payment that the shop knows by another id', () => {
  const ids = {
    session: (payment: StripePayment) => payment.sessionId,
    charge: (payment: StripePayment) => payment.state.charges[0].record.id,
  };

  it.each([
    ['session', true],
    ['session', false],
    ['charge', true],
    ['charge', false],
  ] as const)('takes its refund: by its %s (it names the order: %s)', async (kind, namesOrder) => {
    const order = world.newOrder();
    const sale = { ...order, reference: namesOrder ? order.reference : null };
    const payment = world.stripe.checkout(sale, { referenceIn: 'payment_intent_data' });
    payment.succeed();
    await importRows(world, rowOf(order, 'yes', 'stripe', ids[kind](payment)));
    await world.settle('stripe', payment.refund());

    expect(await world.order(order)).toMatchObject({
      financialStatus: 'refunded',
      capturedMinor: 4900,
      attempts: [{ providerReference: payment.providerReference, linked: true }],
    });
    expect(await world.casesOf(order, { status: 'closed' })).toEqual([]);

    expect(await importRows(world, rowOf(order, 'yes', 'stripe', ids[kind](payment)))).toMatchObject({ unchanged: 1 });
    expect(await world.outcome(order)).toEqual({ status: 'refunded', effects: 0, cases: [] });
  });
});

describe('the capture that a fulfilled row implies', () => {
  it("gives way to the provider's figures", async () => {
    const order = world.newOrder();
    const payment = world.adyen.pay({ ...order, amountMinor: 3900 });
    await importRows(world, rowOf(order, 'yes', 'adyen', payment.providerReference));
    await world.settle('adyen', payment.events);
    expect(await world.order(order)).toMatchObject({ financialStatus: 'mismatched', capturedMinor: 3900 });
  });

  it('makes a second payment a duplicate', async () => {
    const { order } = await oldOrder('stripe');
    await world.settle('stripe', world.stripe.pay(order).events);
    expect(await world.outcome(order)).toEqual({ status: 'paid', effects: 1, cases: ['duplicate_payment'] });
  });

  it('takes an Adyen refund that names no order, once a person has linked it', async () => {
    const { order, payment } = await oldOrder('adyen', { named: false });
    await world.settle('adyen', payment.refund());
    const { id } = (await world.cases({ reason: 'payment_unreferenced' })).find(
      (each: any) => each.providerReference === payment.providerReference,
    );
    const link = { resolution: 'link_order', orderReference: order.reference, note: 'Found in the Customer Area.' };
    expect(await world.as('ops').post(`/v1/admin/cases/${id}/resolve`, link)).toMatchObject({ status: 200 });
    await world.drain();
    expect(await world.outcome(order)).toEqual({ status: 'refunded', effects: 1, cases: [] });
  });

  it('yields to a refund that only a reconciliation finds', async () => {
    const order = world.newOrder();
    const payment = world.stripe.pay({ ...order, reference: null });
    await importRows(world, rowOf(order, 'yes', 'stripe', payment.providerReference));
    world.clock.advance(45 * DAY);
    payment.refund();
    world.clock.advance(HOUR);
    await run('stripe', new Date(Number(world.clock.now()) - DAY));
    await applyAll();
    expect(await world.outcome(order)).toEqual({ status: 'refunded', effects: 0, cases: [] });
  });
});

describe('an order imported as not fulfilled', () => {
  it('implies no capture, and is fulfilled when it is paid', async () => {
    const order = world.newOrder();
    await importRows(world, rowOf(order, 'no'));
    expect(await world.outcome(order)).toEqual({ status: 'unpaid', effects: 0, cases: [] });

    await world.settle('adyen', world.adyen.pay(order).events);
    expect(await world.outcome(order)).toEqual({ status: 'paid', effects: 1, cases: [] });
  });

  it('is fulfilled, after asking the shop, if its payment proves to have succeeded', async () => {
    const order = world.newOrder();
    const payment = world.stripe.pay(order);
    world.clock.advance(DAY);
    await importRows(world, rowOf(order, 'no', 'stripe', payment.providerReference));
    await world.drain();
    expect(await world.outcome(order)).toEqual({ status: 'paid', effects: 1, cases: [] });
    expect(callsOf(order)).toEqual(['order.check', 'order.fulfil']);
  });

  it('gets a case where the provider cannot be asked', async () => {
    const order = world.newOrder();
    await importRows(world, rowOf(order, 'no', 'adyen', world.adyen.pay(order).providerReference));
    await world.drain();
    expect(await world.outcome(order)).toEqual({ status: 'unpaid', effects: 0, cases: ['payment_uncertain'] });
  });
});

describe('an import beside what Quittance already knows', () => {
  it('stops a fulfilment that is owed', async () => {
    const order = await world.placeOrder();
    await world.access.goOffline();
    await world.settle('stripe', world.stripe.pay(order).events);
    expect(await importRows(world, rowOf(order, 'yes'))).toMatchObject({ updated: 1 });
    await world.access.comeBack();
    await world.drainAfter(HOUR);
    expect(await world.outcome(order)).toEqual(UNTOUCHED);
  });

  it('settles a payment that came first without fulfilling it', async () => {
    const order = world.newOrder();
    await world.settle('stripe', world.stripe.pay(order).events);
    await importRows(world, rowOf(order, 'yes'));
    await world.drain();
    expect(await world.outcome(order)).toEqual(UNTOUCHED);
  });

  it('changes no terms, moves no payment and takes no "fulfilled" back', async () => {
    const [registered, other] = [await world.placeOrder(), world.newOrder()];
    const { order, payment } = await oldOrder('stripe');
    const { problems } = await importRows(
      world,
      rowOf({ ...registered, amountMinor: 5900 }, 'no'),
      rowOf(other, 'yes', 'stripe', payment.providerReference),
      rowOf(order, 'no'),
    );
    expect(problems).toEqual([
      { line: 2, problem: 'The order is already registered for 49.00 EUR, not 59.00 EUR.' },
      { line: 3, problem: `The payment already belongs to order "${order.reference}".` },
      { line: 4, problem: 'The order was imported as fulfilled, and stays so.' },
    ]);
  });

  it('believes neither of two rows that disagree, and takes a repeated row once', async () => {
    const [torn, repeated] = [world.newOrder(), world.newOrder()];
    const rows = [rowOf(torn, 'no'), rowOf(repeated, 'yes'), rowOf(torn, 'yes'), rowOf(repeated, 'yes')];
    expect(await importRows(world, ...rows)).toMatchObject({
      created: 1,
      unchanged: 1,
      problems: [{ line: 2 }, { line: 4 }],
    });
    expect(await world.order(torn)).toMatchObject({ code: 'order_not_found' });
  });

  it('fulfils nothing while the same orders are being paid', async () => {
    const orders = Array.from({ length: 900 }, () => world.newOrder());
    const payments = orders.map((order) => world.adyen.pay(order));
    const rows = orders.map((order, index) => rowOf(order, 'yes', 'adyen', payments[index].providerReference));
    const events = payments.filter((_, index) => index % 9 === 0).flatMap((payment) => payment.events);

    const [tally] = await Promise.all([importRows(world, ...rows), world.deliver('adyen', events)]);
    await world.drain();
    expect(tally).toMatchObject({ created: 900, refused: 0 });
    expect(orders.flatMap(callsOf)).toEqual([]);
    expect(await world.cases({ reason: 'order_unknown' })).toEqual([]);
  });
});
