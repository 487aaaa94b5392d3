import { setTimeout as sleep } from 'node:timers/promises';
import { queryDatabase } from '../test/support/databases.js';
import type { Size } from './against-peer.js';
import { type Figure, median, percentile, repeat } from './figures.js';
import { Load } from './load.js';
import { NO_READ_LIMIT, type Stage } from './stage.js';
import { usageOf } from './usage.js';

const BACKLOG = 2000;
const STEADY = { perSecond: 50, seconds: 10 };
const SLOW_SHOP = { answerMs: 100, payments: 1200 };
const IDLE_SECONDS = 10;

/** The default budget of ten reads a second, against which single reads would take 200 s. */
export async function backlog(stage: Stage, { runs }: Size): Promise<Figure[]> {
  const service = await stage.startService();
  const seconds = await repeat(runs, async () => {
    const references = await stage.placeOrders(BACKLOG, service.url);
    const deliveries = references.flatMap((reference) => (stage.abandon(), stage.pay(reference)));
    const startedAt = performance.now();
    await Load.run(service.url, deliveries);
    return ((await stage.fulfilled(references)) - startedAt) / 1000;
  });
  return [{ what: 'Backlog of 2,000 among 2,000 abandoned, s', ours: seconds, target: 'under 20' }];
}

/** Payments come by the clock, whether or not earlier ones have been served. */
export async function latency(stage: Stage, { runs }: Size): Promise<Figure[]> {
  const service = await stage.startService({ readsPerSecond: NO_READ_LIMIT });
  const steadily = async () => {
    const references = await stage.placeOrders(STEADY.perSecond * STEADY.seconds, service.url);
    const load = await Load.open(service.url, 256);
    const startedAt = performance.now();
    const sentAt = await Promise.all(
      references.map(async (reference, index) => {
        const dueAt = startedAt + (1000 * index) / STEADY.perSecond;
        await sleep(dueAt - performance.now());
        await load.send(stage.pay(reference));
        return dueAt;
      }),
    );
    load.close();
    await stage.fulfilled(references);
    return references.map((reference, index) => stage.effectAt.get(reference)! - sentAt[index]!);
  };
  await steadily();
  const times = await repeat(runs, steadily);
  return [
    { what: 'Webhook to effect at 50 a second, p50 ms', ours: times.map(median) },
    {
      what: 'Webhook to effect at 50 a second, p99 ms',
      ours: times.map((each) => percentile(each, 0.99)),
      target: 'under 100',
    },
  ];
}

export async function secondWorker(stage: Stage, { runs }: Size): Promise<Figure[]> {
  stage.shop.interfere = () => ({ holdUntil: sleep(SLOW_SHOP.answerMs) });
  const service = await stage.startService({ readsPerSecond: NO_READ_LIMIT });
  const perSecond = async () => {
    const references = await stage.placeOrders(SLOW_SHOP.payments, service.url);
    const deliveries = references.flatMap((reference) => stage.pay(reference));
    const startedAt = performance.now();
    await Load.run(service.url, deliveries);
    return (1000 * references.length) / ((await stage.fulfilled(references)) - startedAt);
  };
  const alone = await repeat(runs, perSecond);
  await stage.startService({ readsPerSecond: NO_READ_LIMIT, only: 'worker' });
  // A new worker asks the shop first about any capture from the second in which it started or before.
  await sleep(1000);
  return [
    { what: 'Payments a second, shop takes 100 ms, one process', ours: alone },
    { what: 'The same with a second worker', ours: await repeat(runs, perSecond) },
  ];
}

export async function startAndIdle(stage: Stage, { runs }: Size): Promise<Figure[]> {
  const seconds = await repeat(runs, async () => {
    const startedAt = performance.now();
    const service = await stage.startService();
    await fetch(`${service.url}/health/ready`);
    const elapsed = (performance.now() - startedAt) / 1000;
    await service.stop();
    return elapsed;
  });

  const service = await stage.startService();
  const sample = async () => {
    const [{ commits }] = await queryDatabase(
      stage.servers.databaseUrl,
      'SELECT xact_commit::float8 AS commits FROM pg_stat_database WHERE datname = current_database()',
    );
    return { commits: commits as number, ...(await usageOf(service)) };
  };
  await sleep(IDLE_SECONDS * 1000);
  const before = await sample();
  await sleep(IDLE_SECONDS * 1000);
  const after = await sample();
  return [
    { what: 'Ready after start, s', ours: seconds, target: 'under 2' },
    { what: 'Idle, % of one core', ours: [(100 * (after.cpuSeconds - before.cpuSeconds)) / IDLE_SECONDS] },
    { what: 'Idle, statements a second', ours: [(after.commits - before.commits) / IDLE_SECONDS] },
  ];
}
