import { setTimeout as sleep } from 'node:timers/promises';
import { queryDatabase } from '../test/support/databases.js';
import { type Figure, repeat } from './figures.js';
import { Load } from './load.js';
import { NO_READ_LIMIT, type Stage } from './stage.js';
import { usageOf } from './usage.js';

export interface Size {
  runs: number;
  /** In each run. */
  payments: number;
}

/** Both sides store each event before they answer. Ours, at its default read budget, then has to fulfil them all. */
export async function acknowledgements(stage: Stage, size: Size): Promise<Figure[]> {
  const service = await stage.startService();
  const peer = await stage.startPeer({ refetch: false });
  const runs = await inTurn(size, async (payments) => {
    const references = await stage.placeOrders(payments, service.url);
    const deliveries = references.flatMap((reference) => stage.pay(reference));
    const ours = deliveries.length / (await Load.run(service.url, deliveries));
    await stage.fulfilled(references);
    return { ours, peer: deliveries.length / (await peer.store(deliveries, payments)) };
  });
  return [
    {
      what: 'Durable acknowledgements a second',
      ours: runs.map(({ ours }) => ours),
      peer: runs.map(({ peer }) => peer),
      target: '4x',
    },
    { what: 'Peak memory meanwhile, MB', ours: [(await usageOf(service)).peakMb], target: 'under 300' },
  ];
}

/** From the first webhook to the last effect at the shop. The peer is done when it has written its own tables. */
export async function payments(stage: Stage, size: Size): Promise<Figure[]> {
  const service = await stage.startService({ readsPerSecond: NO_READ_LIMIT });
  const peer = await stage.startPeer({ refetch: true });
  const { stripe } = stage.providers;
  const runs = await inTurn(size, async (payments) => {
    const references = await stage.placeOrders(payments, service.url);
    const deliveries = references.flatMap((reference) => stage.pay(reference));
    const [startedAt, readsBefore] = [performance.now(), stripe.reads];
    await Load.run(service.url, deliveries);
    const ours = (1000 * payments) / ((await stage.fulfilled(references)) - startedAt);
    const reads = (stripe.reads - readsBefore) / payments;
    return { ours, reads, peer: payments / (await peer.store(deliveries, payments)) };
  });
  return [
    {
      what: 'Payments a second, webhook to effect',
      ours: runs.map(({ ours }) => ours),
      peer: runs.map(({ peer }) => peer),
      target: '2x',
    },
    { what: 'Provider reads per payment', ours: runs.map(({ reads }) => reads), target: 'at most 1.1' },
    { what: 'Peak memory meanwhile, MB', ours: [(await usageOf(service)).peakMb], target: 'under 300' },
  ];
}

/** The other providers beside Stripe, in turn. Each run's backlog is discarded, since OrsunPay's would take minutes. */
export async function providers(stage: Stage, size: Size): Promise<Figure[]> {
  const service = await stage.startService();
  const sources = ['stripe', 'adyen', 'orsunpay'] as const;
  const runs = await inTurn(size, async (payments) => {
    const rates = [];
    for (const source of sources) {
      const deliveries: Buffer[] = [];
      while (deliveries.length < 5 * payments) deliveries.push(...stage.pay(crypto.randomUUID(), source));
      rates.push(deliveries.length / (await Load.run(service.url, deliveries)));
      await discardBacklog(stage.servers.databaseUrl);
    }
    return rates;
  });
  return sources.map((source, index) => ({
    what: `Acknowledgements a second, ${source}`,
    ours: runs.map((rates) => rates[index]!),
    target: index > 0 ? "within 25% of Stripe's" : undefined,
  }));
}

async function discardBacklog(databaseUrl: string) {
  await queryDatabase(databaseUrl, 'TRUNCATE signals');
  // Looks that have begun go on to their end.
  while ((await queryDatabase(databaseUrl, 'SELECT FROM payment_leases LIMIT 1')).length > 0) await sleep(100);
}

/** After one run to warm up. */
async function inTurn<T>({ runs, payments }: Size, run: (payments: number) => Promise<T>) {
  await run(payments);
  return repeat(runs, () => run(payments));
}
