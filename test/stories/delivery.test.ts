import { describe, expect, it } from '@jest/globals';
import { MINUTE } from '../../src/clock.js';
import { DeliveryCounts } from '../../src/webhook-ingress/delivery-counts.js';
import { CUSTOMER } from '../../src/simulator/simulated-provider.js';
import { orderPath, useWorld } from '../support/world.js';

const SOURCES = ['stripe', 'adyen', 'orsunpay'] as const;
const PAID = { status: 'paid', effects: 1, cases: [] };
const UNTOUCHED = { status: 'unpaid', effects: 0, cases: [] };

const world = useWorld((file) => {
  for (const source of SOURCES) file.sources[source].webhookSecrets.unshift('AB'.repeat(32));
});

const storedEvents = async (providerReference: string) =>
  world.sql('SELECT deliveries FROM events WHERE provider_reference = $1', [providerReference]);

const refusalsAt = async (source: string) => {
  const counts = await world.services[0].app.get(DeliveryCounts).all();
  const refusals = counts.filter((each) => each.source === source && each.outcome !== 'accepted');
  return refusals.reduce((total, { count }) => total + count, 0);
};

describe.each(SOURCES)('deliveries from %s, signed with the older of two secrets', (source) => {
  const provider = world.providers[source];

  it('takes one event, three times at once, to two instances, as one', async () => {
    const second = await world.addService();
    const order = await world.placeOrder();
    const payment = provider.pay(order);
    const event = payment.events.at(-1)!;

    await Promise.all([world.url, second.url!, world.url].map((url) => world.deliver(source, [event], url)));
    await world.drain();
    await world.stopServices(1);

    expect(await world.outcome(order)).toEqual(PAID);
    expect(await storedEvents(payment.providerReference)).toEqual([{ deliveries: 3 }]);
  });

  it('fulfils once when every event comes twice, backwards', async () => {
    const order = await world.placeOrder();
    const events = provider.pay(order).events.toReversed();
    await world.settle(source, events);
    await world.settle(source, events);
    expect(await world.outcome(order)).toEqual(PAID);
  });

  it('keeps a reference of any characters as it is', async () => {
    const order = await world.placeOrder({ reference: `Ünï/çø:dé "${source}" 100% \\ {😀}, 'x'` });
    await world.settle(source, provider.pay(order).events);
    expect(await world.outcome(order)).toEqual(PAID);
  });

  it('refuses and counts a changed byte, and another provider’s scheme', async () => {
    const order = await world.placeOrder();
    const payment = provider.pay(order);
    const { headers, body } = payment.events.at(-1)!.sign();
    const foreign = world.providers[source === 'stripe' ? 'orsunpay' : 'stripe'].pay(order).events.at(-1)!.sign();
    const refusalsBefore = await refusalsAt(source);

    const answers = [
      await world
        .as()
        .post(`/webhooks/${source}`, body.replace(order.reference, `O${order.reference.slice(1)}`), headers),
      await world.as().post(`/webhooks/${source}`, foreign.body, foreign.headers),
      await world.as().post(`/webhooks/${source}`, body),
    ];
    await world.drain();

    for (const { status } of answers) expect([400, 401]).toContain(status);
    expect(await refusalsAt(source)).toBe(refusalsBefore + 3);
    expect(await storedEvents(payment.providerReference)).toEqual([]);
    expect(await world.outcome(order)).toEqual(UNTOUCHED);
  });

  it('fulfils a payment that came before its order', async () => {
    const order = world.newOrder();
    await world.settle(source, provider.pay(order).events);
    expect(await world.casesOf(order)).toMatchObject([{ reason: 'order_unknown', status: 'watching' }]);

    await world.placeOrder(order);
    await world.drain();
    expect(await world.outcome(order)).toEqual(PAID);
  });

  it('fulfils each of many orders that arrive in the same instant as their payments', async () => {
    const orders = Array.from({ length: 30 }, () => world.newOrder());
    await Promise.all(
      orders.map(async (order, index) => {
        const delivered = world.deliver(source, provider.pay(order).events.slice(-1));
        if (index % 2 === 0) await delivered;
        await Promise.all([delivered, world.placeOrder(order)]);
      }),
    );
    await world.drain();
    for (const order of orders) expect(await world.outcome(order)).toEqual(PAID);
  });

  it('asks for a person when the order is never registered', async () => {
    const order = world.newOrder();
    await world.settle(source, provider.pay(order).events);
    await world.drainAfter(15 * MINUTE);

    expect(await world.casesOf(order)).toMatchObject([{ reason: 'order_unknown', status: 'open', owner: 'support' }]);
    expect(await world.as('shop').get(orderPath(order))).toMatchObject({ status: 404 });
    expect(world.access.effectsFor(order.reference)).toBe(0);
  });
});

describe.each(['stripe', 'orsunpay'] as const)('the timestamp of %s', (source) => {
  it.each([-10, 10])('is refused when it is %i minutes off', async (minutes) => {
    const order = await world.placeOrder();
    const event = world.providers[source].pay(order).events.at(-1)!;
    world.clock.advance(minutes * MINUTE);
    const { headers, body } = event.sign();
    world.clock.advance(-minutes * MINUTE);

    const answer = await world.as().post(`/webhooks/${source}`, body, headers);
    await world.drain();
    expect(answer).toMatchObject({ status: 400, body: { code: 'timestamp_out_of_range' } });
    expect(await world.outcome(order)).toEqual(UNTOUCHED);
  });
});

describe('an authentic body that cannot be read', () => {
  it('is acknowledged and kept until its case is dismissed', async () => {
    const { headers, body } = world.stripe.sign('{"this is": not JSON');
    for (let tries = 0; tries < 2; tries++) {
      expect(await world.as().post('/webhooks/stripe', body, headers)).toMatchObject({ status: 200 });
    }
    const cases = await world.cases({ reason: 'event_unreadable' });
    expect(cases).toHaveLength(1);
    const bodyPath = `/v1/admin/events/${cases[0].details.eventId}/body`;
    expect(await world.as('ops').get(bodyPath)).toMatchObject({ status: 200, body });

    await world
      .as('ops')
      .post(`/v1/admin/cases/${cases[0].id}/resolve`, { resolution: 'dismiss', note: 'A test event.' });
    expect(await world.as('ops').get(bodyPath)).toMatchObject({ status: 404 });
    expect(await world.sql('SELECT FROM unreadable_bodies')).toEqual([]);
  });
});

describe('what is kept', () => {
  it('holds nothing of the customer', async () => {
    for (const source of SOURCES) {
      const { events } = world.providers[source].pay(await world.placeOrder());
      expect(events.map((event) => event.sign().body).join()).toContain(CUSTOMER.email);
      await world.settle(source, events);
    }
    for (const { tablename } of await world.sql(`SELECT tablename FROM pg_tables WHERE schemaname = 'public'`)) {
      const rows = JSON.stringify(await world.sql(`SELECT whole::text FROM ${tablename} AS whole`));
      expect([tablename, rows.includes(CUSTOMER.email), rows.includes(CUSTOMER.name)]).toEqual([
        tablename,
        false,
        false,
      ]);
    }
  });
});
