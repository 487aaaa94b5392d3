import { afterAll, afterEach, beforeAll, expect } from '@jest/globals';
import { type Role, ROLES } from '../../src/config/config.js';
import { parseConfig } from '../../src/config/load-config.js';
import { type Service, type ServiceOptions, startService } from '../../src/service.js';
import { AdyenSimulator } from '../../src/simulator/adyen/adyen-simulator.js';
import { OrsunPaySimulator } from '../../src/simulator/orsunpay/orsunpay-simulator.js';
import { ShopSimulator } from '../../src/simulator/shop-simulator.js';
import type { Sale, SimulatedEvent } from '../../src/simulator/simulated-provider.js';
import { StripeSimulator } from '../../src/simulator/stripe/stripe-simulator.js';
import { Workers } from '../../src/work/workers.js';
import { apiClient } from './api-client.js';
import { createDatabase, queryDatabase } from './databases.js';
import { TestClock } from './test-clock.js';

type Named = { reference: string | null };
export type Order = Sale & { reference: string };

/** Changes the configuration file before it is read. */
export type Configure = (file: Record<string, any>, world: World) => void;

export const tokenOf = (role: Role) => `${role}-token-`.padEnd(40, 'x');
export const orderPath = ({ reference }: Named, under = '/v1/orders') => `${under}/${encodeURIComponent(reference!)}`;

/** One world for the stories of a file or `describe`. Each story makes its own orders, and finds everyone behaving. */
export function useWorld(configure?: Configure) {
  const world = new World(configure);
  beforeAll(() => world.start());
  afterEach(() => world.behave());
  afterAll(() => world.stop());
  return world;
}

/**
 * The real service on a database of its own, among simulated providers and a shop. The sources are `stripe`, `adyen`,
 * `adyen-manual` and `orsunpay`; the one target, `access`, can be checked and revoked. Each role has a user, `the-<role>`.
 */
export class World {
  readonly clock = new TestClock();
  readonly stripe = new StripeSimulator({ clock: this.clock });
  readonly adyen = new AdyenSimulator({ clock: this.clock });
  readonly adyenManual = new AdyenSimulator({ clock: this.clock, capture: 'manual' });
  readonly orsunpay = new OrsunPaySimulator({ clock: this.clock });
  readonly providers = {
    stripe: this.stripe,
    adyen: this.adyen,
    'adyen-manual': this.adyenManual,
    orsunpay: this.orsunpay,
  };
  readonly access = new ShopSimulator();
  /** The first is the one that requests go to. */
  readonly services: Service[] = [];
  databaseUrl!: string;
  private orders = 0;

  constructor(private configure?: Configure) {}

  get url() {
    return this.services[0].url!;
  }

  async start() {
    this.databaseUrl = await createDatabase();
    await Promise.all([...Object.values(this.providers), this.access].map((party) => party.start()));
    await this.addService();
  }

  async stop() {
    await this.stopServices();
    await Promise.all([...Object.values(this.providers), this.access].map((party) => party.stop()));
  }

  async behave() {
    for (const party of [...Object.values(this.providers), this.access]) party.interfere = null;
    await this.access.comeBack();
  }

  configFile() {
    const sources = Object.entries(this.providers).map(([name, each]) => [
      name,
      { ...each.sourceSettings(), readsPerSecond: 10_000 },
    ]);
    const file = {
      mode: 'test',
      reconciliationSchedule: 'off',
      sources: Object.fromEntries(sources),
      targets: { access: this.access.targetSettings() },
      users: ROLES.map((role) => ({ name: `the-${role}`, role, token: tokenOf(role) })),
    };
    this.configure?.(file, this);
    return file;
  }

  environment() {
    return { PORT: '0', DATABASE_URL: this.databaseUrl, REDIS_URL: process.env.TEST_REDIS_URL };
  }

  /** Another instance on the same database. */
  async addService(options: ServiceOptions = {}) {
    const service = await startService(parseConfig(this.configFile(), this.environment()), {
      clock: this.clock,
      ...options,
    });
    this.services.push(service);
    return service;
  }

  async stopServices(keep = 0) {
    await Promise.all(this.services.splice(keep).map((service) => service.stop()));
  }

  /** With a `configure`, that one is used from now on. */
  async restart(configure = this.configure, options?: ServiceOptions) {
    await this.stopServices();
    this.configure = configure;
    await this.addService(options);
  }

  /** Without a role, as anyone. */
  as(role?: Role) {
    return apiClient(() => this.url, role && tokenOf(role));
  }

  /** An order that the shop has not registered. */
  newOrder(terms: Partial<Order> = {}): Order {
    return { reference: `order-${++this.orders}`, amountMinor: 4900, currency: 'EUR', ...terms };
  }

  /** Registers an order, for 49.00 EUR unless told otherwise. The result can be handed to a provider as its sale. */
  async placeOrder(terms: Partial<Order> & Record<string, unknown> = {}): Promise<Order> {
    const { reference, ...body } = this.newOrder(terms);
    expect(await this.as('shop').put(orderPath({ reference }), body)).toMatchObject({ status: 201 });
    return { reference, amountMinor: body.amountMinor, currency: body.currency };
  }

  /** Delivers events one after another, and expects each to be acknowledged. */
  async deliver(source: string, events: readonly SimulatedEvent[], url = this.url) {
    for (const event of events) {
      const { headers, body } = event.sign();
      expect(await apiClient(() => url).post(`/webhooks/${source}`, body, headers)).toMatchObject({ status: 200 });
    }
  }

  /** Delivers, then drains. */
  async settle(source: string, events: readonly SimulatedEvent[]) {
    await this.deliver(source, events);
    await this.drain();
  }

  /** Lets the workers do all that is due. */
  async drain() {
    // One instance may finish work that makes another's due.
    for (let round = 0; round < this.services.length; round++) {
      await Promise.all(this.services.map(({ app }) => app.get(Workers).drain()));
    }
  }

  async drainAfter(ms: number) {
    this.clock.advance(ms);
    await this.drain();
  }

  async order(order: Named) {
    return (await this.as('shop').get(orderPath(order))).body;
  }

  /** Those not closed, unless the filter says otherwise. */
  async cases(filter: Record<string, string> = {}) {
    return (await this.as('ops').get(`/v1/admin/cases?${new URLSearchParams({ limit: '200', ...filter })}`)).body.data;
  }

  casesOf({ reference }: Named, filter?: Record<string, string>) {
    return this.cases({ orderReference: reference!, ...filter });
  }

  /** The three columns of a scenario: the order's status, what the shop really did, and the cases that are left. */
  async outcome(order: Named) {
    return {
      status: (await this.order(order)).financialStatus,
      effects: this.access.effectsFor(order.reference!),
      cases: (await this.casesOf(order)).map(({ reason }: { reason: string }) => reason).sort(),
    };
  }

  sql(text: string, values?: unknown[]) {
    return queryDatabase(this.databaseUrl, text, values);
  }
}
