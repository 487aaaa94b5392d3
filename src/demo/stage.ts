import { randomBytes } from 'node:crypto';
import { parseConfig } from '../config/load-config.js';
import { type Service, startService } from '../service.js';
import { AdyenSimulator } from '../simulator/adyen/adyen-simulator.js';
import { OrsunPaySimulator } from '../simulator/orsunpay/orsunpay-simulator.js';
import { ShopSimulator } from '../simulator/shop-simulator.js';
import type { Sale, SimulatedEvent } from '../simulator/simulated-provider.js';
import { StripeSimulator } from '../simulator/stripe/stripe-simulator.js';
import { Workers } from '../work/workers.js';
import { MovableClock } from './movable-clock.js';

export const SOURCES = ['stripe', 'adyen', 'orsunpay'] as const;
export type SourceName = (typeof SOURCES)[number];

const USER_NAMES = { support: 'help-desk', ops: 'on-call', finance: 'accountant', shop: 'shop' };
export type DemoRole = keyof typeof USER_NAMES;

export type Order = Sale & { reference: string };
export type Terms = Partial<Order> & { target?: 'access' | 'warehouse' };

/** The real service among simulated providers and a shop. Whatever is done to it goes through its HTTP API. */
export class Stage {
  readonly clock = new MovableClock();
  readonly stripe = new StripeSimulator({ clock: this.clock });
  readonly adyen = new AdyenSimulator({ clock: this.clock });
  readonly orsunpay = new OrsunPaySimulator({ clock: this.clock });
  /** Can be asked whether a fulfilment took effect. */
  readonly access = new ShopSimulator();
  /** Cannot be asked, and would ship twice if it were called twice. */
  readonly warehouse = new ShopSimulator();
  readonly tokens = { support: newToken(), ops: newToken(), finance: newToken(), shop: newToken() };
  private readonly parties = [this.stripe, this.adyen, this.orsunpay, this.access, this.warehouse];
  private service: Service | null = null;
  private lastOrderNumber = 1000;

  /** Once `stopping` is aborted, each further request throws, which ends whatever is being played. */
  constructor(private readonly stopping: AbortSignal) {}

  /** Where this machine reaches the service, also when it listens on every address. */
  get url(): string {
    return (this.service?.url ?? '').replace('//0.0.0.0:', '//127.0.0.1:').replace('//[::]:', '//[::1]:');
  }

  async start(dataDirectory: string, { PORT, HOST }: NodeJS.ProcessEnv): Promise<void> {
    await Promise.all(this.parties.map((party) => party.start()));
    const file = {
      mode: 'test',
      reconciliationSchedule: 'off',
      sources: Object.fromEntries(
        SOURCES.map((name) => [name, { ...this[name].sourceSettings(), readsPerSecond: 1000 }]),
      ),
      targets: { access: this.access.targetSettings(), warehouse: this.warehouse.targetSettings({ check: false }) },
      users: Object.entries(USER_NAMES).map(([role, name]) => ({ name, role, token: this.tokens[role as DemoRole] })),
    };
    this.service = await startService(parseConfig(file, { PORT, HOST }), { clock: this.clock, dataDirectory });
  }

  async stop(): Promise<void> {
    await this.service?.stop();
    await Promise.all(this.parties.map((party) => party.stop()));
  }

  /** An order that the shop has not registered. */
  newOrder({ reference, amountMinor = 4900, currency = 'EUR' }: Terms = {}): Order {
    return { reference: reference ?? `order-${(this.lastOrderNumber += 1)}`, amountMinor, currency };
  }

  async placeOrder(terms: Terms = {}): Promise<Order> {
    const order = this.newOrder(terms);
    const { reference, ...price } = order;
    await this.call('shop', 'PUT', `/v1/orders/${reference}`, { ...price, targets: [terms.target ?? 'access'] });
    return order;
  }

  async deliver(source: SourceName, events: readonly SimulatedEvent[]): Promise<void> {
    await Promise.all(events.map((event) => this.send(`/webhooks/${source}`, { method: 'POST', ...event.sign() })));
  }

  /** Delivers, then lets the workers do all that is due. */
  async settle(source: SourceName, events: readonly SimulatedEvent[]): Promise<void> {
    await this.deliver(source, events);
    await this.drain();
  }

  async drain(): Promise<void> {
    await this.service?.app.get(Workers).drain();
  }

  async drainAfter(ms: number): Promise<void> {
    this.clock.advance(ms);
    await this.drain();
  }

  async call<Answer>(role: DemoRole, method: string, path: string, body?: object): Promise<Answer> {
    const headers = { authorization: `Bearer ${this.tokens[role]}` };
    return JSON.parse(await this.send(path, { method, headers, body: JSON.stringify(body) })) as Answer;
  }

  private async send(path: string, request: RequestInit): Promise<string> {
    this.stopping.throwIfAborted();
    const response = await fetch(this.url + path, request);
    const text = await response.text();
    if (!response.ok) throw new Error(`${path} answered ${response.status}: ${text}`);
    return text;
  }
}

function newToken(): string {
  return randomBytes(16).toString('hex');
}
