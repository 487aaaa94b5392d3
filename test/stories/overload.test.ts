import { once } from 'node:events';
import { connect } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { gzipSync } from 'node:zlib';
import { afterAll, afterEach, beforeAll, describe, expect, it } from '@jest/globals';
import type { SignedDelivery } from '../../src/simulator/simulated-provider.js';
import { stallWrites } from '../support/databases.js';
import { ServiceProcess } from '../support/service-process.js';
import { until } from '../support/until.js';
import { type Order, tokenOf, useWorld } from '../support/world.js';

const MIB = 2 ** 20;
const MAX_RESIDENT_BYTES = 512 * MIB;

const world = useWorld();
let service: ServiceProcess;

beforeAll(async () => {
  await world.restart(undefined, { only: 'web' });
  const nodeFlags = ['--max-old-space-size=160'];
  service = await ServiceProcess.start({ config: world.configFile(), env: world.environment(), nodeFlags });
});
afterAll(() => service.kill());

// Whatever a story did to it, the one process is still small, and still does its job.
afterEach(async () => {
  expect(service.isRunning).toBe(true);
  expect(service.residentBytes()).toBeLessThan(MAX_RESIDENT_BYTES);
  await sellOne();
});

async function sellOne() {
  const order = await world.placeOrder();
  await world.deliver('stripe', world.stripe.pay(order).events, service.url);
  await expectFulfilled(order);
}

async function expectFulfilled(order: Order) {
  await until(() => world.access.effectsFor(order.reference) > 0);
  expect(await world.outcome(order)).toEqual({ status: 'paid', effects: 1, cases: [] });
}

type Body = Iterable<string | Buffer> | AsyncIterable<string>;

/** On a bare socket, since a client library would not send most of these. The status is null if we were cut off first. */
async function sendRaw(target: string, headers: Record<string, string | number>, body: Body) {
  const socket = connect(Number(new URL(service.url).port), '127.0.0.1').on('error', () => undefined);
  const status = new Promise<number | null>((resolve) => {
    socket.once('data', (head) => resolve(Number(head.toString().split(' ')[1])));
    socket.once('close', () => resolve(null));
  }).finally(() => socket.destroy());

  const lines = Object.entries({ host: 'quittance', ...headers }).map(([name, value]) => `${name}: ${value}\r\n`);
  socket.write(`${target} HTTP/1.1\r\n${lines.join('')}\r\n`);
  for await (const part of body) {
    if (socket.destroyed) break;
    await new Promise((written) => socket.write(part, () => setImmediate(written)));
  }
  return status;
}

function post(source: string, { headers, body }: { headers: SignedDelivery['headers']; body: string | Buffer }) {
  return sendRaw(`POST /webhooks/${source}`, { ...headers, 'content-length': Buffer.byteLength(body) }, [body]);
}

function times<T>(count: number, make: (index: number) => T) {
  return Array.from({ length: count }, (_, index) => make(index));
}

describe('bodies that no honest sender would send', () => {
  const ROUTES = ['POST /webhooks/stripe', 'POST /webhooks/adyen', 'PUT /v1/orders/any', 'GET /health/live'];
  const asShop = { authorization: `Bearer ${tokenOf('shop')}`, 'content-type': 'application/json' };
  const toEachRoute = (headers: Record<string, string | number>, body: () => Body) =>
    Promise.all(ROUTES.map((route) => sendRaw(route, { ...asShop, ...headers }, body())));
  const CHUNKED = { 'transfer-encoding': 'chunked' };

  it('refuses an oversized webhook without waiting for it', async () => {
    expect(await sendRaw('POST /webhooks/stripe', { 'content-length': MIB + 1 }, [])).toBe(413);
  });

  it('stops reading an endless one', async () => {
    function* endless() {
      for (;;) yield `4000\r\n${'x'.repeat(0x4000)}\r\n`;
    }
    for (const status of await toEachRoute(CHUNKED, endless)) expect([413, null]).toContain(status);
  });

  it('gives up on a trickled one', async () => {
    async function* trickle() {
      for (;;) yield await sleep(700, ' ');
    }
    expect(await toEachRoute({ 'content-length': 1000 }, trickle)).toEqual([408, 408, 408, 408]);
  });

  it('does not inflate a compressed one', async () => {
    const bomb = gzipSync(Buffer.alloc(32 * MIB));
    const headers = { 'content-encoding': 'gzip', 'content-length': bomb.length };
    expect(await toEachRoute(headers, () => [bomb])).toEqual([415, 415, 415, 415]);
  });

  it('refuses a deeply nested one', async () => {
    const nested = `{"data":${'['.repeat(30_000)}${']'.repeat(30_000)}}`;
    expect(await toEachRoute({ 'content-length': nested.length }, () => [nested])).toEqual([400, 401, 400, 200]);
  });

  it('is not filled up by bodies that come a byte to the chunk', async () => {
    const crumbs = Buffer.from('1\r\nx\r\n'.repeat(MIB / 2));
    const statuses = await Promise.all(times(12, () => sendRaw('POST /webhooks/stripe', CHUNKED, [crumbs])));
    for (const status of statuses) expect([413, 503, null]).toContain(status);
  });

  it('accepts real deliveries while strangers hold large ones open', async () => {
    const port = Number(new URL(service.url).port);
    const head = `POST /webhooks/stripe HTTP/1.1\r\nhost: quittance\r\ncontent-length: ${MIB}\r\n\r\n`;
    const almostAll = Buffer.alloc(MIB - 1);
    const strangers = times(100, () => connect(port, '127.0.0.1').on('error', () => undefined));
    for (const socket of strangers) socket.write(head, () => socket.write(almostAll));
    await Promise.any(strangers.map((socket) => once(socket, 'data')));

    await sellOne();
    for (const socket of strangers) socket.destroy();
  });
});

describe('floods', () => {
  it('keeps a bounded number of deliveries waiting for a stalled database, and stores all that it acknowledges', async () => {
    const resume = await stallWrites(world.databaseUrl, 'events');
    const pings = times(4000, () => world.orsunpay.ping());
    let refused = 0;
    const answers = pings.map(async (ping) => {
      const status = await post('orsunpay', ping.sign());
      if (status === 503) refused += 1;
      return status;
    });
    await until(() => refused >= 1000).finally(resume);

    const statuses = await Promise.all(answers);
    const stored = new Set((await world.sql("SELECT key FROM events WHERE type = 'test.ping'")).map(({ key }) => key));
    expect(statuses.filter((status) => status !== 200 && status !== 503)).toEqual([]);
    expect(pings.filter(({ id }, index) => statuses[index] === 200 && !stored.has(id))).toEqual([]);
    expect(stored.size).toBeLessThanOrEqual(3000);
  });

  it('grows neither the database nor the log with forgeries', async () => {
    const size = async () => {
      const tables = ['events', 'cases', 'history', 'unreadable_bodies', 'delivery_counts'];
      const [{ rows }] = await world.sql(
        `SELECT ${tables.map((table) => `(SELECT count(*)::int FROM ${table})`).join(' + ')} AS rows`,
      );
      return rows + service.log.split('\n').length;
    };
    const before = await size();
    for (let round = 0; round < 20; round++) {
      const forgeries = times(50, (index) => world.stripe.sign(`{"id":"evt_${round}_${index}"}`, { secret: 'wrong' }));
      const statuses = await Promise.all([
        ...forgeries.map((forgery) => post('stripe', forgery)),
        ...forgeries.map((forgery, index) => post(`made-up-${round}-${index}`, forgery)),
      ]);
      expect(new Set(statuses)).toEqual(new Set([400, 404]));
    }
    expect((await size()) - before).toBeLessThan(20);
  });
});

describe('one bad payment', () => {
  const POISONS = ['\0', 'a\0b', '\ud800', 'x'.repeat(100_000), 1e308, 2 ** 63, -1, 0.5];

  it('harms no other with NUL bytes, broken text or absurd amounts in an authentic event', async () => {
    const sale = () => world.newOrder();
    const poisoned = POISONS.flatMap((poison): [string, SignedDelivery][] => {
      const [stripe, adyen] = [world.stripe.pay(sale()).events[1], world.adyen.pay(sale()).events[0]];
      const orsunpay = JSON.parse(world.orsunpay.pay(sale()).events[0].sign().body);
      Object.assign(orsunpay.data.transaction, { orderId: poison, amount: poison, status: poison });
      const inObject = { amount: poison, metadata: { order_reference: poison } };
      const inNotice = typeof poison === 'string' ? { merchantReference: poison } : { amountMinor: poison };
      return [
        ['stripe', stripe.edited((event) => void (event.id = poison)).sign()],
        ['stripe', stripe.edited((_, object) => void Object.assign(object, inObject)).sign()],
        ['adyen', adyen.with(inNotice).sign()],
        ['orsunpay', world.orsunpay.sign(JSON.stringify(orsunpay))],
      ];
    });
    const notUtf8 = world.stripe.sign(Buffer.from('{"id":"evt_\xff\xfe\0"}', 'latin1') as never);
    const orders = await Promise.all(times(10, () => world.placeOrder()));
    const sound = orders.map((order): [string, SignedDelivery] => ['adyen', world.adyen.pay(order).events[0].sign()]);

    // Stalled for a moment, so that they share a commit.
    const resume = await stallWrites(world.databaseUrl, 'events');
    const all = [...poisoned, ['stripe', notUtf8] as const, ...sound];
    const statuses = Promise.all(all.map(([source, delivery]) => post(source, delivery)));
    await sleep(300).then(resume);

    expect(await statuses).toEqual(all.map(() => 200));
    for (const order of orders) await expectFulfilled(order);
    expect(service.log).not.toContain('"level":"error"');
  });

  it('blocks no other when it can never be read', async () => {
    const [cursed, ...others] = await Promise.all(times(20, () => world.placeOrder()));
    const payments = [cursed, ...others].map((order) => world.orsunpay.pay(order));
    world.orsunpay.interfere = ({ path }) => (path.includes(payments[0].providerReference) ? { status: 500 } : {});
    await world.deliver(
      'orsunpay',
      payments.flatMap(({ events }) => events),
      service.url,
    );

    for (const order of others) await expectFulfilled(order);
    expect(await world.outcome(cursed)).toEqual({ status: 'unpaid', effects: 0, cases: ['provider_unreachable'] });
  });
});
