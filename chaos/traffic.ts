import { setTimeout as sleep } from 'node:timers/promises';
import type { SimulatedCardPayment, SimulatedEvent } from '../src/simulator/simulated-provider.js';
import type { Cluster } from './cluster.js';
import { type Customer, inventCustomer } from './customers.js';
import type { Dice } from './dice.js';
import type { Outside, SourceName } from './outside.js';
import type { Tally } from './tally.js';

/** Past this many customers under way, new ones wait. */
const MAX_UNDER_WAY = 1000;

export interface Load {
  payments: number;
  perSecond: number;
  /** The share of customers whose events get lost. */
  lossRate: number;
}

/** How an event is told from others in the `events` table. Adyen's have no id, so they are counted by payment and type. */
export function eventName(source: string, id: string, providerReference: string, type: string) {
  return source === 'adyen' ? `${source} ${providerReference} ${type}` : `${source} ${id}`;
}

/** Customers who order and pay, and providers that tell of it late, repeatedly, in any sequence or never. */
export class Traffic {
  readonly customers: Customer[] = [];
  /** How many distinct events of each name got a 200. */
  readonly acknowledged = new Map<string, number>();
  readonly underWay = new Set<Promise<unknown>>();
  payments = 0;

  constructor(
    private readonly cluster: Cluster,
    private readonly outside: Outside,
    private readonly dice: Dice,
    private readonly tally: Tally,
  ) {}

  async run({ payments, perSecond, lossRate }: Load) {
    const { underWay } = this;
    const failures: unknown[] = [];
    for (let dueAt = Date.now(); this.payments < payments && failures.length === 0; dueAt += 1000 / perSecond) {
      while (underWay.size >= MAX_UNDER_WAY) await sleep(20);
      // Little lost time is made up, so that on a busy machine the load eases off instead of swamping the simulators.
      dueAt = Math.max(dueAt, Date.now() - 50);
      if (dueAt > Date.now()) await sleep(dueAt - Date.now());

      const dice = this.dice.for(this.customers.length);
      const customer = inventCustomer(this.customers.length, dice, lossRate);
      this.customers.push(customer);
      this.payments += customer.plot.payments ?? 1;
      const life: Promise<unknown> = this.live(customer, dice)
        .catch((error) => failures.push(error))
        .then(() => underWay.delete(life));
      underWay.add(life);
    }
    if (failures.length === 0) await Promise.all(underWay);
    if (failures.length > 0) throw failures[0];
  }

  /** Signed anew for every try. */
  async deliver(source: SourceName, event: SimulatedEvent) {
    await this.cluster.insist(() => {
      const { headers, body } = event.sign();
      this.tally.add('deliveries tried');
      return this.cluster.send('POST', `/webhooks/${source}`, headers, body);
    });
    this.tally.add('deliveries acknowledged');
  }

  private async live(customer: Customer, dice: Dice) {
    const registersLate = dice.chance(0.1);
    if (!registersLate) await this.register(customer);
    await Promise.all([
      ...Array.from({ length: customer.plot.payments ?? 1 }, (_, index) => this.pay(customer, dice.for(index))),
      registersLate && sleep(dice.between(0, 3000)).then(() => this.register(customer)),
    ]);
  }

  private async register({ reference, amountMinor, currency, targets, plot }: Customer) {
    if (plot.status === null) return;
    const terms = { amountMinor, currency, targets };
    await this.cluster.api(this.outside.tokens.shop, 'PUT', `/v1/orders/${reference}`, terms);
  }

  private async pay(customer: Customer, dice: Dice) {
    const { reference, source, currency, plot } = customer;
    const amountMinor = (customer.amountMinor * (plot.quarters.captured ?? 4)) / 4;
    const checkout = source === 'stripe' && dice.chance(0.3) ? {} : undefined;
    const sale = { reference, amountMinor, currency, checkout };
    const payment = this.outside.providers[source].begin(sale) as SimulatedCardPayment;

    const timeline = plot.steps.map(() => dice.between(0, 4000));
    const sending: Promise<unknown>[] = [];
    for (const [index, step] of plot.steps.entries()) {
      if (index > 0) await sleep(timeline[index]);
      step(payment, amountMinor);
      this.outside.noteChange(payment.providerReference);
      for (const event of payment.events.slice(sending.length)) {
        const sent = this.send(customer, payment, event, dice.for(sending.length));
        sent.catch(() => undefined); // Awaited below.
        sending.push(sent);
      }
    }
    await Promise.all(sending);
  }

  private async send(customer: Customer, payment: SimulatedCardPayment, event: SimulatedEvent, dice: Dice) {
    if (customer.losesEvents && dice.chance(0.8)) return this.tally.add('events lost');
    const firstMs = dice.chance(0.15) ? dice.between(0, 6000) : dice.between(0, 50);
    const repeatsMs = dice.chance(0.15) ? [firstMs, firstMs + dice.between(0, 3000)].slice(dice.between(0, 2)) : [];
    await Promise.all([firstMs, ...repeatsMs].map((ms) => sleep(ms).then(() => this.deliver(customer.source, event))));

    const name = eventName(customer.source, event.id, payment.providerReference, event.type);
    this.acknowledged.set(name, (this.acknowledged.get(name) ?? 0) + 1);
    this.tally.add('events acknowledged');
  }
}
