import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import { MINUTE } from '../../src/clock.js';
import { ShopSimulator } from '../../src/simulator/shop-simulator.js';
import { gate, until } from '../support/until.js';
import { type Order, useWorld, type World } from '../support/world.js';

const NOTE = { note: 'The customer wrote in.' };

/** Every page of a list of events. */
async function eventsIn(world: World, filter: Record<string, string>) {
  const events = [];
  let cursor: string | null = null;
  do {
    const query: URLSearchParams = new URLSearchParams({ ...filter, ...(cursor && { cursor }) });
    const { status, body } = await world.as('support').get(`/v1/admin/events?${query}`);
    expect(status).toBe(200);
    events.push(...body.data);
    cursor = body.nextCursor;
  } while (cursor);
  return events;
}

const retry = (world: World, { id }: { id: number }) => world.as('ops').post(`/v1/admin/events/${id}/retry`, NOTE);

describe('an event', () => {
  const world = useWorld();
  const { stripe, orsunpay, access } = world;
  const eventsOf = ({ reference }: Order) => eventsIn(world, { orderReference: reference });

  it('is open under its own source, also once a stuck order has payments at two', async () => {
    const order = await world.placeOrder();
    const openAt = async (source: string) =>
      (await eventsIn(world, { open: 'true', source })).filter((each) => each.orderReference === order.reference);
    access.interfere = () => ({ status: 400 });
    const { events } = stripe.pay(order);
    await world.settle('stripe', events);
    expect(await world.casesOf(order, { source: 'stripe' })).toMatchObject([{ reason: 'fulfilment_failed' }]);
    expect(await openAt('orsunpay')).toEqual([]);

    const declined = orsunpay.begin(order).decline();
    await world.settle('orsunpay', declined);
    expect(await world.casesOf(order)).toMatchObject([{ reason: 'fulfilment_failed', source: null }]);
    expect(await openAt('stripe')).toHaveLength(events.length);
    expect(await openAt('orsunpay')).toHaveLength(declined.length);

    access.interfere = null;
    await retry(world, (await openAt('orsunpay'))[0]);
    await world.drain();
    expect(await world.outcome(order)).toEqual({ status: 'paid', effects: 1, cases: [] });
  });

  it('is executed once its order is fulfilled, and a retry then sends nothing', async () => {
    const order = await world.placeOrder();
    const [paid] = orsunpay.pay(order).events;
    await world.settle('orsunpay', [paid, paid]);

    const [event] = await eventsOf(order);
    expect(event).toMatchObject({ key: paid.id, deliveries: 2, stage: 'executed', reason: null, owner: null });
    expect((await world.as('support').get(`/v1/admin/events/${event.id}`)).body).toEqual(event);
    expect(await retry(world, event)).toMatchObject({ status: 200, body: { outcome: 'already_done' } });
    await world.drain();
    expect(access.callsFor(order.reference)).toHaveLength(1);
  });

  it('stays received while the provider is down, and a retry takes it all the way once that is back', async () => {
    const order = await world.placeOrder();
    orsunpay.interfere = () => ({ status: 500 });
    await world.settle('orsunpay', orsunpay.pay(order).events);

    const [event] = await eventsOf(order);
    expect(event).toMatchObject({ stage: 'received', reason: 'provider_unreachable', owner: 'ops' });
    expect(await retry(world, event)).toMatchObject({ status: 409, body: { code: 'provider_unreachable' } });

    orsunpay.interfere = null;
    expect(await retry(world, event)).toMatchObject({ status: 200, body: { outcome: 'retried' } });
    await world.drain();
    expect(await eventsOf(order)).toMatchObject([{ stage: 'executed' }]);
    expect(await world.outcome(order)).toEqual({ status: 'paid', effects: 1, cases: [] });
  });

  it('is applied while the call to the shop is under way, and a retry leaves that call alone', async () => {
    const order = await world.placeOrder();
    const answer = gate();
    access.interfere = () => ({ holdUntil: answer.opened });
    await world.deliver('orsunpay', orsunpay.pay(order).events);
    await until(() => access.effectsFor(order.reference) === 1);

    const open = await eventsIn(world, { open: 'true' });
    expect(open).toMatchObject([{ stage: 'applied', reason: 'fulfilment_under_way', owner: 'ops', caseId: null }]);
    expect(await retry(world, open[0])).toMatchObject({ status: 409, body: { code: 'in_progress' } });
    answer.open();
    await world.drain();
    expect(await world.outcome(order)).toEqual({ status: 'paid', effects: 1, cases: [] });
  });

  it('follows its case to a new owner', async () => {
    const order = await world.placeOrder();
    await world.settle('orsunpay', orsunpay.pay({ ...order, amountMinor: 3900 }).events);
    const [event] = await eventsOf(order);
    expect(event).toMatchObject({ stage: 'applied', reason: 'amount_mismatch', owner: 'finance' });
    expect(event.nextStep).toContain('Collect the rest');

    await world.as('support').post(`/v1/admin/cases/${event.caseId}/assign`, { owner: 'Dana' });
    expect(await eventsIn(world, { owner: 'Dana' })).toMatchObject([{ id: event.id }]);
    expect(await eventsIn(world, { owner: 'finance', orderReference: order.reference })).toEqual([]);
  });

  it('does not open again when its payment is disputed later', async () => {
    const order = await world.placeOrder();
    const payment = stripe.pay(order);
    await world.settle('stripe', payment.events);
    world.clock.advance(MINUTE);
    const disputed = payment.dispute();
    await world.settle('stripe', disputed);

    const open = await eventsIn(world, { open: 'true', orderReference: order.reference });
    expect(open.map(({ key }) => key).sort()).toEqual(disputed.map(({ id }) => id).sort());
    expect(open[0]).toMatchObject({ reason: 'dispute' });
  });

  it('shows ops an unreadable body as inert text, until its case closes', async () => {
    const body = '<script>alert("é")</script>';
    await world.settle('orsunpay', [{ id: '', type: '', sign: () => orsunpay.sign(body) }]);
    const event = (await eventsIn(world, { open: 'true' })).find(({ reason }) => reason === 'event_unreadable');
    expect(event).toMatchObject({ stage: 'received', owner: 'ops' });
    expect(await retry(world, event)).toMatchObject({ status: 409, body: { code: 'not_retryable' } });

    const kept = await world.as('ops').get(`/v1/admin/events/${event.id}/body`);
    expect(kept.body).toBe(body);
    expect(Object.fromEntries(kept.headers)).toMatchObject({
      'content-type': 'text/plain; charset=utf-8',
      'x-content-type-options': 'nosniff',
      'content-security-policy': "default-src 'none'; sandbox",
    });

    await world.as('ops').post(`/v1/admin/cases/${event.caseId}/resolve`, { resolution: 'dismiss', ...NOTE });
    expect((await world.as('ops').get(`/v1/admin/events/${event.id}/body`)).status).toBe(404);
    expect((await world.as('ops').get(`/v1/admin/events/${event.id}`)).body.stage).toBe('executed');
  });

  it('that does not exist is a 404', async () => {
    expect(await retry(world, { id: 999_999 })).toMatchObject({ status: 404, body: { code: 'event_not_found' } });
  });
});

describe('with two targets', () => {
  const mail = new ShopSimulator();
  beforeAll(() => mail.start());
  const world = useWorld((file) => (file.targets.mail = mail.targetSettings()));
  afterAll(() => mail.stop());

  it("an event's retry restarts every refused call, once", async () => {
    const order = await world.placeOrder();
    world.access.interfere = mail.interfere = () => ({ status: 400 });
    await world.settle('orsunpay', world.orsunpay.pay(order).events);
    const [event] = await eventsIn(world, { open: 'true' });
    expect(event).toMatchObject({ stage: 'applied', reason: 'fulfilment_failed' });

    world.access.interfere = mail.interfere = null;
    const answers = await Promise.all([retry(world, event), retry(world, event)]);
    await world.drain();
    expect(answers.map(({ body }) => body.outcome)).toContain('retried');
    expect(await world.outcome(order)).toEqual({ status: 'paid', effects: 1, cases: [] });
    expect(mail.effectsFor(order.reference)).toBe(1);
    expect(await eventsIn(world, { open: 'true' })).toEqual([]);
  });
});

describe('the list of open events', () => {
  const world = useWorld();
  const { stripe, adyen, access } = world;

  it('holds each event that is not executed exactly once, under any filter and page size', async () => {
    await world.settle('stripe', stripe.pay(await world.placeOrder()).events);
    await world.settle('stripe', stripe.pay(world.newOrder()).events);
    await world.settle('adyen', adyen.pay({ ...world.newOrder(), reference: null }).events);
    const twice = await world.placeOrder();
    access.interfere = () => ({ status: 400 });
    await world.settle('stripe', stripe.pay(twice).events);
    await world.settle('adyen', adyen.pay(twice).events);
    stripe.interfere = () => ({ status: 500 });
    await world.settle('stripe', stripe.pay(await world.placeOrder()).events);
    await world.restart(undefined, { only: 'web' });
    await world.deliver('stripe', stripe.pay(await world.placeOrder()).events);

    const all = await eventsIn(world, { limit: '3' });
    const open = all.filter(({ stage }) => stage !== 'executed');
    expect(new Set(open.map(({ reason }) => reason))).toEqual(
      new Set(['order_unknown', 'payment_unreferenced', 'fulfilment_failed', 'provider_unreachable', 'queued']),
    );
    for (const { nextStep, owner } of open) expect(nextStep && owner).toBeTruthy();

    const filters: Record<string, string>[] = [{}, { source: 'adyen' }, { owner: 'ops' }, { owner: 'support' }];
    for (const filter of filters) {
      const expected = open.filter((event) => Object.entries(filter).every(([key, value]) => event[key] === value));
      for (const limit of ['1', '4', '200']) {
        const listed = await eventsIn(world, { open: 'true', limit, ...filter });
        expect(listed.toSorted((a, b) => b.id - a.id)).toEqual(expected);
      }
    }
    expect(await eventsIn(world, { open: 'false', limit: '2' })).toEqual(all.filter((each) => !open.includes(each)));
  });

  it.each(['cursor=nonsense', 'open=true&cursor=12', 'open=yes', 'limit=201'])('refuses %s', async (query) => {
    expect((await world.as('ops').get(`/v1/admin/events?${query}`)).status).toBe(400);
  });
});
