import { randomInt, randomUUID } from 'node:crypto';
import { availableParallelism } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { Command } from 'commander';
import { ShopSimulator } from '../src/simulator/shop-simulator.js';
import { StripeSimulator } from '../src/simulator/stripe/stripe-simulator.js';
import { apiClient } from '../test/support/api-client.js';
import { createDatabase, queryDatabase } from '../test/support/databases.js';
import { startPostgres } from '../test/support/private-servers.js';
import { ServiceProcess } from '../test/support/service-process.js';
import { percentile } from './figures.js';
import { encodeRequest, Load } from './load.js';
import { seedHistory } from './seed-history.js';

const size = new Command('npx tsx bench/interfaces.ts')
  .description('times what the shop, staff, Prometheus and customers ask for, one request at a time, on a long history')
  .option('--orders <number>', 'finished orders in the database', Number, 1_000_000)
  .option('--cases <number>', 'open cases besides', Number, 50_000)
  .option('--requests <number>', 'of each kind', Number, 300)
  .option('--bulk <number>', 'cases in the bulk retry', Number, 10_000)
  .option('--only <text>', 'only the lines that contain this', '')
  .option('--database <url>', 'one of your own, to seed once and keep; by default a temporary one')
  .parse()
  .opts<{ orders: number; cases: number; requests: number; bulk: number; only: string; database?: string }>();

/** A slow route gets fewer requests. */
const MS_PER_LINE = 20_000;
const WARM_UP = 3;
const TERMS = { amountMinor: 4900, currency: 'EUR' };
const TOKENS = { shop: randomUUID(), ops: randomUUID() };

const postgres = size.database ? null : await startPostgres({ fsync: true });
const databaseUrl = size.database ?? (await createDatabase(postgres!.url));
const [stripe, shop] = [new StripeSimulator(), new ShopSimulator()];
await Promise.all([stripe.start(), shop.start()]);

let service = await startService();
const asShop = apiClient(() => service.url, TOKENS.shop);
const asOps = apiClient(() => service.url, TOKENS.ops);
try {
  if ((await queryDatabase(databaseUrl, 'SELECT FROM orders LIMIT 1')).length === 0) {
    await service.stop();
    console.log('Seeding…');
    await seedHistory(databaseUrl, { payments: size.orders, cases: size.cases });
    service = await startService();
  }
  const [{ orders, cases }] = await queryDatabase(
    databaseUrl,
    `SELECT (SELECT count(*) FROM orders) AS orders, (SELECT count(*) FROM cases WHERE status <> 'closed') AS cases`,
  );
  console.log(`${availableParallelism()} ${process.arch} cores. ${orders} orders, ${cases} unclosed cases.\n`);
  console.log(`${''.padEnd(48)}  p50 ms  p99 ms  requests`);
  await timeRoutes();
  if ('bulk retry'.includes(size.only)) await timeBulkRetry();
} finally {
  await service.stop();
  await Promise.all([stripe.stop(), shop.stop(), postgres?.stop()]);
}

function startService() {
  return ServiceProcess.start({
    config: {
      mode: 'test',
      reconciliationSchedule: 'off',
      sources: { stripe: { ...stripe.sourceSettings(), readsPerSecond: 10_000 } },
      targets: { access: shop.targetSettings() },
      users: Object.entries(TOKENS).map(([role, token]) => ({ name: role, role, token })),
      // Tells the bulk retry's cases from the seeded ones, whose payments the simulator does not have.
      owners: { fulfilment_failed: 'bulk' },
    },
    env: { DATABASE_URL: databaseUrl },
  });
}

/** Gives a function that draws one of a thousand random rows, so that requests do not keep to cached pages. */
async function sample(statement: string) {
  const rows = await queryDatabase(databaseUrl, `${statement} ORDER BY random() LIMIT 1000`);
  return () => rows[randomInt(rows.length)];
}

async function timeRoutes() {
  const order = await sample('SELECT reference, return_token FROM orders');
  const attempt = await sample(`SELECT provider_reference, checkout ->> 'id' AS checkout FROM payment_attempts`);
  const event = await sample('SELECT id, key FROM events');
  const open = await sample(`SELECT id, order_reference FROM cases WHERE status <> 'closed'`);
  const month = new Date(Date.now() - 35 * 86_400_000).toISOString().slice(0, 7);
  const behindTotal = `totals/payments?month=${month}&source=stripe&currency=EUR`;

  await time('register an order', () => asShop.put(`/v1/orders/${randomUUID()}`, TERMS));
  await time('read an order', () => asShop.get(`/v1/orders/${order().reference}`));
  await time('return page, with a read of the provider', () => asShop.get(`/return/${order().return_token}`));
  await time('metrics', () => asOps.get('/metrics'));

  const drawn: Record<string, () => string> = {
    "an order's story": () => `orders/${order().reference}`,
    "an order's story, with a case": () => `orders/${open().order_reference}`,
    'search: whole reference': () => `search?q=${order().reference}`,
    'search: beginning, in lower case': () => `search?q=${order().reference.slice(0, -3).toLowerCase()}`,
    'search: deep page': () => `search?q=ORD&cursor=${Buffer.from(order().reference).toString('base64url')}`,
    'search: payment': () => `search?q=${attempt().provider_reference}`,
    'search: checkout': () => `search?q=${attempt().checkout}`,
    'search: event': () => `search?q=${event().key}`,
    'cases: one': () => `cases/${open().id}`,
    'cases: of an order': () => `cases?orderReference=${open().order_reference}`,
    'cases: deep page': () => `cases?cursor=${open().id}`,
    'events: one': () => `events/${event().id}`,
    'events: of an order': () => `events?orderReference=${open().order_reference}`,
    'events: deep page': () => `events?cursor=${event().id}`,
    'events: deep page of the open ones': () => `events?open=true&cursor=0_${open().id}_0`,
    'totals: deep page of payments': () =>
      `${behindTotal}&cursor=${Buffer.from(attempt().provider_reference).toString('base64url')}`,
  };
  for (const [what, path] of Object.entries(drawn)) await time(what, () => asOps.get(`/v1/admin/${path()}`));

  // A filter that matches nothing is the hard case: nothing ends its scan early.
  const caseFilters = [
    'limit=50',
    'limit=200',
    'status=watching',
    'status=closed',
    'reason=dispute',
    'reason=refund_failed',
    'owner=finance',
    'owner=nobody',
    'source=stripe',
    'source=none',
    'status=closed&owner=nobody',
  ];
  const eventFilters = [
    'limit=50',
    'limit=200',
    'open=false',
    'source=stripe',
    'source=none',
    'open=true',
    'open=true&limit=200',
    'open=true&owner=finance',
    'open=true&owner=nobody',
    'open=true&source=stripe',
    'open=true&source=none',
  ];
  const fixed = [
    ...['me', 'overview', 'search?q=O', 'search?q=nothing', 'cases/summary'],
    ...caseFilters.map((filter) => `cases?${filter}`),
    ...eventFilters.map((filter) => `events?${filter}`),
    ...['reconciliations', `totals?month=${month}`, behindTotal],
  ];
  for (const path of fixed) await time(path.slice(0, 48), () => asOps.get(`/v1/admin/${path}`));
}

async function time(what: string, request: () => Promise<{ status: number; body: unknown }>) {
  if (!what.includes(size.only)) return;
  const times: number[] = [];
  const endAt = performance.now() + MS_PER_LINE;
  while (times.length <= WARM_UP || (times.length < WARM_UP + size.requests && performance.now() < endAt)) {
    const startedAt = performance.now();
    const { status, body } = await request();
    if (status >= 300) throw new Error(`${what} answered ${status}: ${JSON.stringify(body)}`);
    times.push(performance.now() - startedAt);
  }
  const measured = times.slice(WARM_UP);
  const figures = [percentile(measured, 0.5).toFixed(1), percentile(measured, 0.99).toFixed(1), `  ${measured.length}`];
  console.log(what.padEnd(48) + figures.map((figure) => figure.padStart(8)).join(''));
}

/** Real payments that the shop refuses, and then a retry of them all: each is read again, checked and sent. */
async function timeBulkRetry() {
  const references = Array.from({ length: size.bulk }, () => randomUUID());
  const content = { headers: { authorization: `Bearer ${TOKENS.shop}` }, body: JSON.stringify(TERMS) };
  shop.interfere = ({ type }) => (type === 'order.fulfil' ? { status: 400 } : undefined);
  await Load.run(
    service.url,
    references.map((reference) => encodeRequest('PUT', `/v1/orders/${reference}`, content)),
  );
  const events = references.map((reference) => stripe.pay({ reference, ...TERMS }).events.at(-1)!);
  await Load.run(
    service.url,
    events.map((event) => encodeRequest('POST', '/webhooks/stripe', event.sign())),
  );

  const retry = async (dryRun: boolean) =>
    (await asOps.post('/v1/admin/cases/retry', { filter: { owner: 'bulk' }, note: 'The shop is mended.', dryRun }))
      .body;
  const stuck = async () =>
    (await asOps.get('/v1/admin/cases/summary')).body.data.find(({ owner }: { owner: string }) => owner === 'bulk')
      ?.count;
  await secondsUntil(async () => (await stuck()) === size.bulk);
  shop.interfere = null;

  const dry = await secondsUntil(async () => (await retry(true)).retried === size.bulk);
  await retry(false);
  const real = await secondsUntil(() => references.every((reference) => shop.effectsFor(reference) > 0));
  await secondsUntil(async () => (await stuck()) === undefined);
  if (references.some((reference) => shop.effectsFor(reference) !== 1)) throw new Error('An order was fulfilled twice');
  console.log(
    `\nBulk retry of ${size.bulk} cases: dry run ${dry.toFixed(2)} s; ${real.toFixed(1)} s until each had its one effect.`,
  );
}

async function secondsUntil(isDone: () => boolean | Promise<boolean>) {
  const startedAt = performance.now();
  while (!(await isDone())) {
    if (performance.now() - startedAt > 600_000) throw new Error(`Gave up waiting for ${isDone}`);
    await sleep(200);
  }
  return (performance.now() - startedAt) / 1000;
}
