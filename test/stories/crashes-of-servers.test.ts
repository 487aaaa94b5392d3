import { execFileSync } from 'node:child_process';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import { after, MINUTE } from '../../src/clock.js';
import { parseConfig } from '../../src/config/load-config.js';
import { MIGRATIONS } from '../../src/database/migrations.js';
import { startService } from '../../src/service.js';
import { apiClient } from '../support/api-client.js';
import { createDatabase, queryDatabase, stallWrites } from '../support/databases.js';
import { type PrivateRedis, startPostgres, startRedis } from '../support/private-servers.js';
import type { ServiceProcess } from '../support/service-process.js';
import { until } from '../support/until.js';
import { type Order, orderPath, tokenOf, useWorld } from '../support/world.js';
import { useProcesses } from '../support/world-processes.js';

const world = useWorld();
const startProcess = useProcesses(world);
beforeAll(() => world.restart(undefined, { only: 'web' }));

const shopAt = ({ url }: ServiceProcess) => apiClient(() => url, tokenOf('shop'));

async function placeOrderAt(service: ServiceProcess, order = world.newOrder()) {
  const { reference, ...terms } = order;
  expect(await shopAt(service).put(orderPath({ reference }), terms)).toMatchObject({ status: 201 });
  return order;
}

async function expectFulfilledOnce(service: ServiceProcess, order: Order) {
  const read = async () => (await shopAt(service).get(orderPath(order))).body;
  await until(async () => (await read()).fulfilments?.[0]?.status === 'done');
  expect(await read()).toMatchObject({ financialStatus: 'paid' });
  expect(world.access.effectsFor(order.reference)).toBe(1);
}

describe('Redis', () => {
  let redis: PrivateRedis;
  beforeAll(async () => void (redis = await startRedis()));
  afterAll(() => redis.stop());
  const ask = (...command: string[]) => execFileSync('redis-cli', ['-u', redis.url, ...command], { encoding: 'utf8' });

  const startPair = () => {
    const env = { REDIS_URL: redis.url };
    return Promise.all([startProcess({ only: 'web', env }), startProcess({ only: 'worker', env })]);
  };
  const sellOne = async (web: ServiceProcess, meanwhile?: () => Promise<void>) => {
    const order = await placeOrderAt(web);
    await world.deliver('adyen', world.adyen.pay(order).events, web.url);
    await meanwhile?.();
    await expectFulfilledOnce(web, order);
  };

  it('carries wake-ups from the web to a worker, and keeps none of them', async () => {
    const env = { ...world.environment(), REDIS_URL: redis.url };
    // On a clock that stands still, no sweep follows the first.
    const later = after(new Date(), MINUTE);
    const worker = await startService(parseConfig(world.configFile(), env), {
      only: 'worker',
      clock: { now: () => later },
    });
    try {
      await sellOne(await startProcess({ only: 'web', env }));
      await until(() => !/:(\d+|failed)$/m.test(ask('keys', '*')));
    } finally {
      await worker.stop();
    }
  });

  it('may be flushed, restarted or gone, even at the start', async () => {
    const [web, worker] = await startPair();
    await sellOne(web, () => redis.flush());
    await sellOne(web, () => redis.crash().then(redis.restart));
    await sellOne(web, () => redis.crash());

    expect(await Promise.all([web.stop(), worker.stop()])).toEqual([0, 0]);
    const [laterWeb] = await startPair();
    await sellOne(laterWeb);
  });
});

describe('PostgreSQL', () => {
  it('gives 503 while it is down, and the same process carries on when it is back', async () => {
    const postgres = await startPostgres();
    const service = await startProcess({ env: { DATABASE_URL: postgres.url } });
    const anyone = apiClient(() => service.url);
    const order = await placeOrderAt(service);
    const { events } = world.adyen.pay(order);
    const { headers, body } = events[0].sign();

    await postgres.crash();
    expect(await anyone.post('/webhooks/adyen', body, headers)).toMatchObject({ status: 503 });
    expect(await anyone.get('/health/ready')).toMatchObject({ status: 503 });
    expect(await anyone.get('/health/live')).toMatchObject({ status: 200 });

    await postgres.restart();
    await world.deliver('adyen', events, service.url);
    await expectFulfilledOnce(service, order);
    await postgres.stop();
  });

  it('never has an event stored within a transaction that was given up on, which would be rolled back', async () => {
    const web = await startProcess({ only: 'web', env: { DATABASE_URL: `${world.databaseUrl}?query_timeout=1000` } });
    const { reference, ...terms } = world.newOrder();
    const resume = await stallWrites(world.databaseUrl, 'orders');
    expect(await shopAt(web).put(orderPath({ reference }), terms)).toMatchObject({ status: 503 });
    await resume();

    const ping = world.orsunpay.ping();
    await world.deliver('orsunpay', [ping], web.url);
    await web.kill();
    expect(await world.sql('SELECT FROM events WHERE key = $1', [ping.id])).toHaveLength(1);
  });

  it('is migrated once by processes that start together', async () => {
    const env = { DATABASE_URL: await createDatabase() };
    const [service] = await Promise.all([1, 2, 3, 4].map(() => startProcess({ env })));
    expect(await queryDatabase(env.DATABASE_URL, 'SELECT FROM migrations')).toHaveLength(MIGRATIONS.length);

    const order = await placeOrderAt(service);
    await world.deliver('adyen', world.adyen.pay(order).events, service.url);
    await expectFulfilledOnce(service, order);
  });
});

describe('the embedded database', () => {
  it('keeps what was acknowledged through kill -9', async () => {
    const cwd = await mkdtemp(join(tmpdir(), 'quittance-embedded-'));
    const embedded = { cwd, env: { DATABASE_URL: '', REDIS_URL: '' } };
    const first = await startProcess({ ...embedded, only: 'web' });
    const order = await placeOrderAt(first);
    await world.deliver('adyen', world.adyen.pay(order).events, first.url);
    await first.kill();

    const second = await startProcess(embedded);
    await expectFulfilledOnce(second, order);
    expect(await second.stop()).toBe(0);
    await rm(cwd, { recursive: true });
  });
});
