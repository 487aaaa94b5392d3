import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import { HOUR, MINUTE, SECOND } from '../../src/clock.js';
import { useWorld } from '../support/world.js';

describe('metrics', () => {
  const world = useWorld();
  const { stripe, adyen, access } = world;

  async function scrape(): Promise<Record<string, number>> {
    const { body } = await world.as('monitor').get('/metrics');
    const samples = [...body.matchAll(/^quittance_(\S+) (\S+)$/gm)];
    return Object.fromEntries(samples.map(([, series, value]) => [series, Number(value)]));
  }
  const inHours = (seconds: number) => Math.round(seconds / 3600);

  it('follow an outage of the shop and of a provider, and their end', async () => {
    expect(await scrape()).toMatchObject({
      'oldest_unfulfilled_order_age_seconds{target="access"}': 0,
      'deliveries_refused_total{source="stripe",cause="signature_missing"}': 0,
    });

    await access.goOffline();
    stripe.interfere = () => ({ status: 500 });
    world.clock.advance(HOUR);
    await world.settle('adyen', adyen.pay(await world.placeOrder()).events);
    const { events } = stripe.pay(await world.placeOrder());
    await world.settle('stripe', events);
    await world.as().post('/webhooks/stripe', '{}');
    await world.drainAfter(2 * HOUR);

    const during = await scrape();
    expect(during).toMatchObject({
      'calls_owed{target="access",action="fulfil"}': 1,
      'cases{reason="fulfilment_delayed",status="open"}': 1,
      'cases{reason="provider_unreachable",status="open"}': 1,
      'events_waiting{source="stripe"}': events.length,
      'deliveries_accepted_total{source="stripe"}': events.length,
      'deliveries_refused_total{source="stripe",cause="signature_missing"}': 1,
    });
    expect(inHours(during['oldest_unfulfilled_order_age_seconds{target="access"}'])).toBe(2);
    expect(inHours(during['oldest_waiting_event_age_seconds{source="stripe"}'])).toBe(2);
    expect(inHours(during['last_event_age_seconds{source="stripe"}'])).toBe(2);
    expect(inHours(during['last_event_age_seconds{source="orsunpay"}'])).toBe(3);
    expect(inHours(during['last_reconciliation_age_seconds{source="stripe"}'])).toBe(3);

    await world.behave();
    await world.drainAfter(11 * MINUTE);
    await world.as('ops').post('/v1/admin/reconciliations', { source: 'stripe' });
    await world.drain();
    const afterwards = await scrape();
    expect(afterwards).toMatchObject({
      'oldest_unfulfilled_order_age_seconds{target="access"}': 0,
      'oldest_waiting_event_age_seconds{source="stripe"}': 0,
      'cases{reason="fulfilment_delayed",status="open"}': 0,
    });
    expect(inHours(afterwards['last_reconciliation_age_seconds{source="stripe"}'])).toBe(0);
  });

  it('are those that the manual lists, and include all that the alert rules use', async () => {
    const named = (file: string) => [...new Set(readFileSync(file, 'utf8').match(/\bquittance_\w+/g))].sort();
    const served = [...new Set(Object.keys(await scrape()).map((series) => `quittance_${series.split('{')[0]}`))];
    expect(named('docs/monitoring.md')).toEqual(served.sort());
    expect(served).toEqual(expect.arrayContaining(named('deploy/alerts.yml')));
  });
});

describe('the notification', () => {
  const taken: string[] = [];
  let status = 200;
  const chat = createServer(async (request, response) => {
    const { text } = (await json(request)) as { text: string };
    if (status === 200) taken.push(text);
    response.writeHead(status, { connection: 'close' }).end();
  });
  beforeAll(() => once(chat.listen(0, '127.0.0.1'), 'listening'));
  afterAll(() => once(chat.close(), 'close'));

  const world = useWorld((file) => {
    file.notificationUrl = `http://127.0.0.1:${(chat.address() as AddressInfo).port}/hook`;
    file.publicUrl = 'https://pay.shop.example/';
    file.owners = { finance: '<!channel> & co' };
  });
  beforeAll(() => world.addService());
  const { adyen, access } = world;
  const underpay = async () =>
    world.settle('adyen', adyen.pay({ ...(await world.placeOrder()), amountMinor: 1 }).events);

  it('tells of an outage in one message between two processes, and only once a person is needed', async () => {
    await access.goOffline();
    for (let n = 0; n < 3; n++) await world.settle('adyen', adyen.pay(await world.placeOrder()).events);
    await world.drainAfter(10 * MINUTE);
    expect(taken).toEqual([]);

    await world.drainAfter(6 * MINUTE);
    await world.drainAfter(HOUR);
    expect(taken.splice(0)).toEqual([
      'Quittance (test): 3 new cases need a person.\n• 3 × fulfilment_delayed, for ops\nhttps://pay.shop.example/console',
    ]);
  });

  it('is sent again after a failure, keeps names text, and then saves up for five minutes', async () => {
    status = 500;
    await underpay();
    await world.drainAfter(15 * SECOND);
    status = 200;
    await world.drainAfter(MINUTE);
    expect(taken.splice(0)).toEqual([expect.stringContaining('1 × amount_mismatch, for &lt;!channel&gt; &amp; co')]);

    for (let n = 0; n < 2; n++) {
      await underpay();
      await world.drainAfter(MINUTE);
    }
    expect(taken).toEqual([]);
    await world.drainAfter(3 * MINUTE);
    expect(taken).toEqual([expect.stringContaining('2 new cases')]);
  });
});
