import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { AdyenSimulator } from '../src/simulator/adyen/adyen-simulator.js';
import { OrsunPaySimulator } from '../src/simulator/orsunpay/orsunpay-simulator.js';
import { ShopSimulator } from '../src/simulator/shop-simulator.js';
import type { SimulatedPayment } from '../src/simulator/simulated-provider.js';
import { StripeSimulator } from '../src/simulator/stripe/stripe-simulator.js';
import { createDatabase, queryDatabase } from '../test/support/databases.js';
import { ServiceProcess } from '../test/support/service-process.js';
import { encodeRequest, Load } from './load.js';
import { MEASURED } from './usage.js';

const SHOP_TOKEN = randomUUID();
const TERMS = { amountMinor: 4900, currency: 'EUR' };

export const NO_READ_LIMIT = 1_000_000;

export interface Servers {
  redisUrl: string;
  /** Ours. The peer gets a new one on the same server each time. */
  databaseUrl: string;
}

export type SourceName = keyof Stage['providers'];

/** The simulated providers and shop, and the processes that one measurement starts among them. */
export class Stage {
  readonly providers = {
    stripe: new StripeSimulator(),
    adyen: new AdyenSimulator(),
    orsunpay: new OrsunPaySimulator(),
  };
  readonly shop = new ShopSimulator();
  /** When each order's effect came, by `performance.now()`. */
  readonly effectAt = new Map<string, number>();
  private readonly stops: (() => Promise<unknown>)[] = [];

  private constructor(readonly servers: Servers) {
    this.shop.onEffect = (reference) => this.effectAt.set(reference, performance.now());
  }

  static async use<T>(servers: Servers, measure: (stage: Stage) => Promise<T>) {
    const stage = new Stage(servers);
    for (const party of [...Object.values(stage.providers), stage.shop]) {
      await party.start();
      stage.stops.push(() => party.stop());
    }
    try {
      return await measure(stage);
    } finally {
      for (const stop of stage.stops.reverse()) await stop();
    }
  }

  /** Without `readsPerSecond`, every setting is the default. */
  async startService({ readsPerSecond, only }: { readsPerSecond?: number; only?: 'worker' } = {}) {
    const sources = Object.entries(this.providers).map(([name, each]) => [
      name,
      { ...each.sourceSettings(), readsPerSecond },
    ]);
    const service = await ServiceProcess.start({
      config: {
        mode: 'test',
        reconciliationSchedule: 'off',
        sources: Object.fromEntries(sources),
        targets: { access: this.shop.targetSettings() },
        users: [{ name: 'shop', role: 'shop', token: SHOP_TOKEN }],
      },
      env: { DATABASE_URL: this.servers.databaseUrl, REDIS_URL: this.servers.redisUrl },
      nodeFlags: MEASURED,
      only,
    });
    this.stops.push(() => service.stop());
    return service;
  }

  async startPeer({ refetch }: { refetch: boolean }) {
    const { url: apiUrl, apiKey, webhookSecret } = this.providers.stripe;
    const databaseUrl = await createDatabase(this.servers.databaseUrl);
    const settings = JSON.stringify({ databaseUrl, apiUrl, apiKey, webhookSecret, refetch });
    const child = spawn(process.execPath, [join(import.meta.dirname, 'peer-server.js'), settings], {
      stdio: ['pipe', 'pipe', 'inherit'],
    });
    this.stops.push(() => Promise.all([once(child, 'exit'), child.stdin.end()]));
    const [url] = await once(createInterface({ input: child.stdout }), 'line');
    let expected = 0;
    return {
      /** Gives the seconds that it took, and fails unless the payments are then in its table. */
      async store(deliveries: Buffer[], payments: number) {
        const seconds = await Load.run(url, deliveries);
        const [{ count }] = await queryDatabase(databaseUrl, 'SELECT count(*)::int FROM stripe.payment_intents');
        if (count !== (expected += payments)) throw new Error(`The peer has ${count} of ${expected} payments`);
        return seconds;
      },
    };
  }

  /** References in no sequence, which is the harder case for an index. Without a `url` they are not registered. */
  async placeOrders(count: number, url?: string) {
    const references = Array.from({ length: count }, () => randomUUID());
    const content = {
      headers: { authorization: `Bearer ${SHOP_TOKEN}`, 'content-type': 'application/json' },
      body: JSON.stringify(TERMS),
    };
    if (url)
      await Load.run(
        url,
        references.map((reference) => encodeRequest('PUT', `/v1/orders/${reference}`, content)),
      );
    return references;
  }

  /** Pays at the provider. Gives the payment's deliveries: all its events, and then one of them again. */
  pay(reference: string, source: SourceName = 'stripe') {
    const { events }: SimulatedPayment = this.providers[source].pay({ reference, ...TERMS });
    const deliveries = events.map((event) => encodeRequest('POST', `/webhooks/${source}`, event.sign()));
    return [...deliveries, deliveries.at(-2) ?? deliveries[0]!];
  }

  abandon() {
    this.providers.stripe.begin({ reference: randomUUID(), ...TERMS });
  }

  /** Waits until each order has had its effect, and fails unless it had exactly one. Gives the time of the last. */
  async fulfilled(references: string[]) {
    const giveUpAt = performance.now() + 300_000;
    for (const reference of references) {
      while (!this.effectAt.has(reference)) {
        if (performance.now() > giveUpAt) throw new Error(`Order ${reference} was never fulfilled`);
        await sleep(50);
      }
    }
    await sleep(200);
    const twice = references.find((reference) => this.shop.effectsFor(reference) !== 1);
    if (twice) throw new Error(`Order ${twice} was fulfilled more than once`);
    return references.reduce((last, reference) => Math.max(last, this.effectAt.get(reference)!), 0);
  }
}
