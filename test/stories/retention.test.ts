import { describe, expect, it } from '@jest/globals';
import { DAY, HOUR } from '../../src/clock.js';
import { type Order, orderPath, useWorld } from '../support/world.js';

// Without a check, only our own books stand between a forgotten event and a second effect.
const world = useWorld((file, { access }) => {
  file.eventRetentionDays = 40;
  file.targets.access = access.targetSettings({ check: false });
});

const eventsOf = ({ providerReference }: { providerReference: string }) =>
  world.sql('SELECT id FROM events WHERE provider_reference = $1', [providerReference]);

describe('pruning', () => {
  it.each(['stripe', 'adyen', 'orsunpay'] as const)(
    'forgets executed %s events in time, and their return has no effect',
    async (source) => {
      const order = await world.placeOrder();
      const payment = world.providers[source].pay(order);
      payment.refund(2000);
      await world.settle(source, payment.events);
      await world.drainAfter(39 * DAY);
      expect(await eventsOf(payment)).not.toEqual([]);
      await world.drainAfter(2 * DAY);
      expect(await eventsOf(payment)).toEqual([]);

      await world.settle(source, payment.events);
      expect(await world.order(order)).toMatchObject({ capturedMinor: 4900, refundedMinor: 2000 });
      expect(await world.outcome(order)).toEqual({ status: 'partially_refunded', effects: 1, cases: [] });
    },
  );

  it('still knows an Adyen payment whose events are gone', async () => {
    const order = await world.placeOrder();
    const payment = world.adyen.pay(order);
    await world.settle('adyen', payment.events);
    await world.drainAfter(41 * DAY);
    await world.settle('adyen', payment.refund());
    expect(await world.outcome(order)).toEqual({ status: 'refunded', effects: 1, cases: [] });
  });

  it('keeps events that wait for a person, the shop or the provider, until they no longer do', async () => {
    const unregistered = world.newOrder();
    const unknown = world.adyen.pay(unregistered);
    const refused = world.adyen.pay(await world.placeOrder());
    const unread = world.orsunpay.pay(await world.placeOrder());
    world.access.interfere = () => ({ status: 400 });
    world.orsunpay.interfere = () => ({ status: 500 });
    await world.settle('adyen', [...unknown.events, ...refused.events]);
    await world.settle('orsunpay', unread.events);
    await world.drainAfter(41 * DAY);
    for (const payment of [unknown, refused, unread]) expect(await eventsOf(payment)).not.toEqual([]);

    await world.behave();
    await world.placeOrder({ ...unregistered });
    await world.drain();
    await world.drainAfter(HOUR);
    await world.drainAfter(HOUR);
    expect(await eventsOf(unknown)).toEqual([]);
    expect(await eventsOf(unread)).toEqual([]);
  });

  it('works through many batches, past a long run of events that must stay', async () => {
    const waiting = world.adyen.pay(world.newOrder());
    await world.settle('adyen', waiting.events);
    await world.sql(
      `INSERT INTO events (source, key, type, kind, provider_reference, received_at, deliveries)
       SELECT 'adyen', 'kept-' || n, 'AUTHORISATION', 'payment', $2, $1, 1 FROM generate_series(1, 1100) AS n`,
      [world.clock.now(), waiting.providerReference],
    );
    await world.sql(
      `INSERT INTO events (source, key, type, kind, received_at, deliveries)
       SELECT 'stripe', 'many-' || n, 'customer.created', 'ignored', $1, 1 FROM generate_series(1, 1600) AS n`,
      [world.clock.now()],
    );
    await world.drainAfter(41 * DAY);
    expect(await world.sql(`SELECT FROM events WHERE key LIKE 'many-%'`)).toEqual([]);
    expect(await eventsOf(waiting)).toHaveLength(1101);
  });
});

describe('erasure', () => {
  const PERSON = 'erika.mustermann';
  const personal = { data: { email: `${PERSON}@example.com` }, continueUrl: `https://shop.example/${PERSON}` };
  const erase = (order: Order, role: 'support' | 'shop' = 'support') =>
    world.as(role).post(`${orderPath(order, '/v1/admin/orders')}/erase`);
  const noteOn = (id: number, note: string) => world.as('support').post(`/v1/admin/cases/${id}/notes`, { note });

  async function tablesThatHold(text: string) {
    const holding = [];
    for (const { name } of await world.sql(`SELECT tablename AS name FROM pg_tables WHERE schemaname = 'public'`)) {
      const rows = await world.sql(`SELECT FROM ${name} AS row WHERE row::text LIKE $1`, [`%${text}%`]);
      if (rows.length > 0) holding.push(name);
    }
    return holding.sort();
  }

  it("removes an order's free text from every table, for good, and keeps its books", async () => {
    const order = await world.placeOrder(personal);
    const payment = world.stripe.pay(order);
    await world.settle('stripe', payment.events);
    await world.settle('stripe', payment.dispute());
    await noteOn((await world.casesOf(order))[0].id, `Wrote to ${PERSON}.`);
    const before = await world.order(order);
    expect(await tablesThatHold(PERSON)).toEqual(['notes', 'order_texts']);

    expect(await erase(order)).toMatchObject({ status: 200, body: { notesErased: 1, owedTargets: [] } });
    const { reference, ...terms } = order;
    expect(await world.as('shop').put(orderPath(order), { ...terms, ...personal })).toMatchObject({ status: 200 });

    expect(await tablesThatHold(PERSON)).toEqual([]);
    expect(await world.order(order)).toEqual({
      ...before,
      data: null,
      continueUrl: null,
      erasedAt: expect.any(String),
    });
    const { body: story } = await world.as('support').get(orderPath(order, '/v1/admin/orders'));
    expect(story.history.at(-1)).toMatchObject({ actor: 'the-support', message: expect.stringContaining('Erased') });
    expect(await erase(order)).toMatchObject({ status: 200, body: { notesErased: 0 } });
  });

  it('finds a note that was written before the payment had its order, and spares the notes of others', async () => {
    const [order, other] = [await world.placeOrder(), world.newOrder()];
    const { events, providerReference } = world.stripe.pay({ ...order, reference: null });
    await world.settle('stripe', [...events, ...world.stripe.pay(other).events]);
    await noteOn((await world.cases({ reason: 'payment_unreferenced' }))[0].id, `Paid by ${PERSON}.`);
    await noteOn((await world.casesOf(other))[0].id, 'About someone else.');
    await world.as('shop').post(`${orderPath(order)}/attempts`, { source: 'stripe', providerReference });

    await erase(order);
    expect(await tablesThatHold(PERSON)).toEqual([]);
    expect(await tablesThatHold('someone else')).toEqual(['notes']);
  });

  it('warns of a call that is still owed, which is then sent without data', async () => {
    const order = await world.placeOrder(personal);
    await world.access.goOffline();
    await world.settle('stripe', world.stripe.pay(order).events);
    expect((await erase(order)).body).toMatchObject({ owedTargets: ['access'] });
    await world.access.comeBack();
    await world.drain();
    await world.drainAfter(HOUR);
    expect(world.access.callsFor(order.reference)).toMatchObject([{ type: 'order.fulfil', data: { data: null } }]);
  });

  it('is for staff, and for orders that exist', async () => {
    expect(await erase(await world.placeOrder(), 'shop')).toMatchObject({ status: 403 });
    expect(await erase(world.newOrder())).toMatchObject({ status: 404 });
  });
});
