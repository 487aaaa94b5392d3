import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import { HOUR, MINUTE } from '../../src/clock.js';
import type { Role } from '../../src/config/config.js';
import { type ShopInterference, ShopSimulator } from '../../src/simulator/shop-simulator.js';
import { type Order, orderPath, useWorld } from '../support/world.js';

const PAID = { status: 'paid', effects: 1, cases: [] };

const blind = new ShopSimulator();
beforeAll(() => blind.start());
afterAll(() => blind.stop());

const world = useWorld((file) => {
  file.targets.blind = blind.targetSettings({ check: false });
  file.owners = { finance: 'bookkeeping', currency_mismatch: 'treasury' };
});

const placeOrder = (terms = {}) => world.placeOrder({ targets: ['access'], ...terms });
const caseOf = async (order: Order) => (await world.casesOf(order))[0].id as number;
const retry = (id: number) => world.as('ops').post(`/v1/admin/cases/${id}/retry`, { note: 'The shop is mended.' });
const resolve = (id: number, resolution: string, more = {}, role: Role = 'ops') =>
  world.as(role).post(`/v1/admin/cases/${id}/resolve`, { resolution, note: 'Checked in the shop.', ...more });
const refusal = (code: string) => ({ status: 409, body: { code } });
const sendsTo = (shop: ShopSimulator, { reference }: Order) =>
  shop.callsFor(reference).filter(({ type }) => type === 'order.fulfil');

/** A paid order whose fulfilment met with this, at a shop that has since recovered. */
async function troubledOrder(trouble: ShopInterference, shop = world.access) {
  const order = await placeOrder(shop === blind ? { targets: ['blind'] } : {});
  const payment = world.stripe.pay(order);
  shop.interfere = () => trouble;
  await world.settle('stripe', payment.events);
  shop.interfere = null;
  return { order, payment, id: await caseOf(order) };
}

describe('the guarded retry', () => {
  it('re-reads the payment, asks the target, sends once, and says who asked', async () => {
    const { order, id } = await troubledOrder({ status: 400 });
    const readsBefore = world.stripe.reads;
    expect(await retry(id)).toMatchObject({ status: 200, body: { outcome: 'retried' } });
    await world.drain();

    expect(world.stripe.reads).toBe(readsBefore + 1);
    expect(world.access.callsFor(order.reference).map(({ type }) => type)).toEqual([
      'order.fulfil',
      'order.check',
      'order.fulfil',
    ]);
    expect(await world.outcome(order)).toEqual(PAID);
    expect((await world.as('support').get(orderPath(order, '/v1/admin/orders'))).body.history).toContainEqual(
      expect.objectContaining({ actor: 'the-ops', note: 'The shop is mended.' }),
    );
  });

  it('sends nothing when access was given by hand', async () => {
    const { order, id } = await troubledOrder({ status: 400 });
    world.access.grantByHand(order.reference);
    expect(await retry(id)).toMatchObject({ status: 200, body: { outcome: 'already_done' } });
    await world.drain();
    expect(sendsTo(world.access, order)).toHaveLength(1);
    expect(await world.outcome(order)).toEqual(PAID);
  });

  it.each(['with a check', 'without one'])(
    'acts once when five people press it at once, at a target %s',
    async (how) => {
      const shop = how === 'with a check' ? world.access : blind;
      const { order, id } = await troubledOrder({ status: 400 }, shop);
      const answers = await Promise.all(Array.from({ length: 5 }, () => retry(id)));
      await world.drain();
      expect(answers.filter(({ body }) => body.outcome === 'retried')).toHaveLength(1);
      expect(shop.effectsFor(order.reference)).toBe(1);
      expect(await world.casesOf(order)).toEqual([]);
    },
  );

  it('acts once when it races the worker', async () => {
    const { order, id } = await troubledOrder({ status: 503, retryAfterSeconds: 30 });
    await Promise.all([retry(id), world.drainAfter(MINUTE)]);
    await world.drain();
    expect(await world.outcome(order)).toEqual(PAID);
  });

  it('finds a refund whose webhook was lost, and sends nothing', async () => {
    const { order, payment, id } = await troubledOrder({ status: 400 });
    payment.refund();
    expect(await retry(id)).toMatchObject(refusal('not_owed'));
    await world.drain();
    expect(await world.outcome(order)).toEqual({ status: 'refunded', effects: 0, cases: [] });
  });

  it('sends nothing while the provider cannot be read', async () => {
    const { order, id } = await troubledOrder({ status: 400 });
    world.stripe.interfere = () => ({ status: 500 });
    expect(await retry(id)).toMatchObject(refusal('provider_unreachable'));
    world.stripe.interfere = null;
    await world.drainAfter(MINUTE);
    expect(await world.outcome(order)).toEqual({ status: 'paid', effects: 0, cases: ['fulfilment_failed'] });
  });

  it('sends nothing while the check does not answer', async () => {
    const { order, id } = await troubledOrder({ status: 400 });
    world.access.interfere = () => ({ status: 503 });
    expect(await retry(id)).toMatchObject(refusal('check_failed'));
    await world.drain();
    expect(sendsTo(world.access, order)).toHaveLength(1);
  });

  it('does not take "not done" from a shop that may still be working', async () => {
    const { order, id } = await troubledOrder({ status: 504 });
    expect(await retry(id)).toMatchObject(refusal('outcome_unsettled'));
    world.access.grantByHand(order.reference);
    await world.drainAfter(MINUTE);
    expect(await world.outcome(order)).toEqual(PAID);
  });

  it('keeps the case, and its owner, when the shop refuses again', async () => {
    const { order, id } = await troubledOrder({ status: 400 });
    await world.as('support').post(`/v1/admin/cases/${id}/assign`, { owner: 'night shift' });
    world.access.interfere = ({ type }) => (type === 'order.fulfil' ? { status: 422 } : undefined);
    await retry(id);
    await world.drain();
    expect(await world.casesOf(order)).toMatchObject([
      { id, owner: 'night shift', summary: expect.stringContaining('422') },
    ]);
  });

  it('works from an event as from its case', async () => {
    const { order } = await troubledOrder({ status: 400 });
    const [event] = (await world.as('ops').get(`/v1/admin/events?open=true&orderReference=${order.reference}`)).body
      .data;
    const retryEvent = () => world.as('ops').post(`/v1/admin/events/${event.id}/retry`, { note: 'Mended.' });
    expect(await retryEvent()).toMatchObject({ body: { outcome: 'retried' } });
    await world.drain();
    expect(await retryEvent()).toMatchObject({ body: { outcome: 'already_done' } });
    expect(await world.outcome(order)).toEqual(PAID);
  });

  it('needs a note, and the right role', async () => {
    const { order, id } = await troubledOrder({ status: 400 });
    const path = `/v1/admin/cases/${id}/retry`;
    expect(await world.as('ops').post(path, { note: ' ' })).toMatchObject({
      status: 400,
      body: { code: 'invalid_request' },
    });
    expect(await world.as('finance').post(path, { note: 'Why not.' })).toMatchObject({ status: 403 });
    await world.drain();
    expect(world.access.effectsFor(order.reference)).toBe(0);
  });
});

describe('an outcome that cannot be verified', () => {
  it('refuses the retry, and takes the word of support that it was done', async () => {
    const { order, id } = await troubledOrder({ status: 'reset', act: true }, blind);
    expect(await retry(id)).toMatchObject({
      status: 409,
      body: { code: 'outcome_unknown', detail: expect.stringMatching(/done_by_hand or not_done/) },
    });
    expect(await resolve(id, 'not_done', {}, 'support')).toMatchObject({ status: 403 });
    expect(await resolve(id, 'dismiss')).toMatchObject(refusal('resolution_not_allowed'));
    expect(await resolve(id, 'done_by_hand', {}, 'support')).toMatchObject({
      body: { status: 'closed', resolvedBy: 'the-support' },
    });

    await world.drainAfter(HOUR);
    expect(sendsTo(blind, order)).toHaveLength(1);
    expect((await world.order(order)).fulfilments).toMatchObject([{ status: 'done' }]);
  });

  it('is sent once more on not_done, and raised again if that is lost too', async () => {
    const { order, id } = await troubledOrder({ status: 'reset' }, blind);
    blind.interfere = () => ({ status: 'reset' });
    await Promise.all([resolve(id, 'not_done'), resolve(id, 'not_done')]);
    await world.drain();
    blind.interfere = null;
    expect(sendsTo(blind, order)).toHaveLength(2);

    await resolve(await caseOf(order), 'not_done');
    await world.drain();
    expect(blind.effectsFor(order.reference)).toBe(1);
    expect(await world.casesOf(order)).toEqual([]);
  });
});

describe('resolutions', () => {
  it('accepts a mismatch, and keeps to that until the facts change', async () => {
    const order = await placeOrder();
    const payment = world.stripe.pay({ ...order, amountMinor: 3900 });
    await world.settle('stripe', payment.events.slice(0, -1));
    expect(await world.casesOf(order)).toMatchObject([{ owner: 'bookkeeping' }]);
    expect(await resolve(await caseOf(order), 'accept_payment', {}, 'finance')).toMatchObject({ status: 200 });
    await world.settle('stripe', payment.events);
    expect(await world.outcome(order)).toEqual(PAID);

    await world.settle('stripe', payment.refund());
    expect(await world.outcome(order)).toEqual({ status: 'refunded', effects: 1, cases: [] });
    expect(world.access.revocationsFor(order.reference)).toBe(1);
  });

  it('does not fulfil an accepted payment that has been refunded unannounced', async () => {
    const order = await placeOrder();
    const payment = world.stripe.pay({ ...order, currency: 'USD' });
    await world.settle('stripe', payment.events);
    expect(await world.casesOf(order)).toMatchObject([{ owner: 'treasury' }]);
    payment.refund();
    await resolve(await caseOf(order), 'accept_payment');
    await world.drain();
    expect(await world.outcome(order)).toEqual({ status: 'refunded', effects: 0, cases: [] });
  });

  it('fulfils a cancelled order whose payment is accepted', async () => {
    const order = await placeOrder();
    await world.as('shop').post(`${orderPath(order)}/cancel`);
    await world.settle('adyen', world.adyen.pay(order).events);
    await resolve(await caseOf(order), 'accept_payment');
    await world.drain();
    expect(await world.outcome(order)).toEqual(PAID);
  });

  it.each([
    ['payment_unreferenced', null],
    ['order_unknown', 'a typo'],
  ])('links the payment behind %s', async (reason, reference) => {
    const order = await placeOrder();
    const { events } = world.stripe.pay({ ...order, reference });
    await world.settle('stripe', events.slice(0, -1));
    const [{ id }] = await world.cases({ reason });

    expect(await resolve(id, 'link_order', { orderReference: 'nowhere' })).toMatchObject(refusal('order_not_found'));
    expect(await resolve(id, 'link_order', { orderReference: order.reference })).toMatchObject({ status: 200 });
    await world.settle('stripe', events);
    expect(await world.outcome(order)).toEqual(PAID);
    expect(await world.cases({ reason })).toEqual([]);
  });

  it('leaves a dismissed case closed until its facts change', async () => {
    const order = await placeOrder();
    const payment = world.stripe.pay(order);
    await world.settle('stripe', payment.events);
    const disputed = payment.dispute();
    await world.settle('stripe', disputed.slice(0, 1));
    await resolve(await caseOf(order), 'dismiss');
    await world.settle('stripe', disputed);
    expect(await world.casesOf(order)).toEqual([]);

    await world.settle('stripe', payment.loseDispute());
    expect(await world.casesOf(order)).toMatchObject([{ reason: 'dispute', details: { dispute: 'lost' } }]);
  });
});

describe('a bulk retry', () => {
  it('says what it would do, and then puts each case through the same guard', async () => {
    const many = await Promise.all(Array.from({ length: 40 }, () => placeOrder()));
    const payments = many.map((order) => world.stripe.pay(order));
    world.access.interfere = () => ({ status: 400 });
    await world.settle(
      'stripe',
      payments.flatMap(({ events }) => events.slice(-1)),
    );
    world.access.interfere = null;
    const unknown = await troubledOrder({ status: 500, act: true }, blind);
    for (const order of [...many, unknown.order]) {
      await world.as('ops').post(`/v1/admin/cases/${await caseOf(order)}/assign`, { owner: 'outage' });
    }
    world.access.grantByHand(many[0].reference);
    payments[1].refund();

    const request = { filter: { owner: 'outage' }, note: 'The deploy is rolled back.' };
    expect(await world.as('ops').post('/v1/admin/cases/retry', { ...request, dryRun: true })).toMatchObject({
      status: 200,
      body: { matched: 41, retried: 40, refused: { outcome_unknown: 1 } },
    });
    await world.drain();
    expect(await world.cases(request.filter)).toHaveLength(41);

    const started = await world.as('ops').post('/v1/admin/cases/retry', request);
    await world.drain();
    expect((await world.as('ops').get(`/v1/admin/bulk-retries/${started.body.id}`)).body).toMatchObject({
      status: 'complete',
      retried: 38,
      alreadyDone: 1,
      refused: { outcome_unknown: 1, not_owed: 1 },
    });
    expect(many.map(({ reference }) => world.access.effectsFor(reference))).toEqual([1, 0, ...Array(38).fill(1)]);
    expect(blind.effectsFor(unknown.order.reference)).toBe(1);
  });

  it('refuses a filter that it does not understand, rather than retry everything', async () => {
    expect(
      await world.as('ops').post('/v1/admin/cases/retry', { filter: { reasons: 'dispute' }, note: 'Oops.' }),
    ).toMatchObject({
      status: 400,
      body: { detail: 'filter.reasons is not a known key.' },
    });
  });
});
