import { LRUCache } from 'lru-cache';
import pLimit, { type LimitFunction } from 'p-limit';
import { RateLimiterMemory } from 'rate-limiter-flexible';
import { type Clock, MINUTE, SECOND } from '../clock.js';
import { isDatabaseOutage } from '../database/outage.js';
import { log } from '../log.js';
import type { Order } from '../orders/order.js';
import type { Attempt } from '../payment-attempts/attempt.js';
import { belongsElsewhere } from '../payment-attempts/decide-attempt.js';
import type { ProviderPayment } from '../providers/provider-payment.js';
import { type JsonObject, type PaymentReader, ProviderUnavailable, type Spend } from '../providers/provider.js';
import type { Source } from '../sources/sources.js';

/** Reloads within this time share one answer. */
const FRESH_MS = 2 * SECOND;

/** However its address is varied. */
const GLANCES_PER_ORDER_AND_MINUTE = 10;

/** Of a source's `readsPerSecond`, in each process. */
const BUDGET_SHARE = 1 / 4;
const BUDGET_WINDOW_SECONDS = 10;

/** Of one order at one source: the newest ones. */
const MAX_PAYMENTS = 3;

export interface Question {
  order: Order;
  /** The order's attempts, at every source. */
  stored: Attempt[];
  /** The payment that the customer's address names at this source, which may be anybody's. */
  named: string | null;
  /** The address names a payment at some source. */
  hasLead: boolean;
}

export interface Glance {
  /** When it began. Whatever a worker has recorded since is newer. */
  at: Date;
  /** `askedFor` may be the payment's checkout. */
  seen: { askedFor: string; payment: ProviderPayment }[];
}

interface Latest {
  askedAt: Date;
  /** Settles, and never rejects, once `glance` is as new as it will get. */
  answered: Promise<void>;
  /** Kept when a later one fails, so that the page does not take back what it has said. */
  glance?: Glance;
}

/**
 * Reads one source for customers. A glance is a look without a lease, and so is only ever shown, never recorded. Anyone
 * with a link can cause one, so they are rationed: by order, and as a share of the budget that the workers live on.
 */
export class SourceGlances {
  private readonly latest = new LRUCache<string, Latest>({ max: 5000, ttl: 15 * MINUTE });
  private readonly perOrder = new RateLimiterMemory({ points: GLANCES_PER_ORDER_AND_MINUTE, duration: 60 });
  private readonly share: RateLimiterMemory;
  /** Few at a time, so that a worker's read never queues behind many of these. */
  private readonly inTurn: LimitFunction;

  constructor(
    readonly source: Source,
    readonly reader: PaymentReader,
    private readonly clock: Clock,
  ) {
    const perSecond = source.settings.readsPerSecond * BUDGET_SHARE;
    const points = Math.ceil(perSecond * BUDGET_WINDOW_SECONDS);
    this.share = new RateLimiterMemory({ points, duration: BUDGET_WINDOW_SECONDS });
    this.inTurn = pLimit(Math.min(Math.ceil(perSecond), 32));
  }

  /** The newest glance there is when the provider has answered or `patience` ends, and whether it is that answer. */
  async ask(question: Question, patience: Promise<void>): Promise<{ glance?: Glance; isCurrent: boolean }> {
    const key = `${question.named ?? ''} ${question.order.reference}`;
    const now = this.clock.now();
    const latest = this.latest.get(key) ?? { askedAt: new Date(0), answered: Promise.resolve() };
    if (now.getTime() - latest.askedAt.getTime() >= FRESH_MS) {
      latest.askedAt = now;
      latest.answered = this.glance(question).then((seen) => {
        if (seen && now >= (latest.glance?.at ?? now)) latest.glance = { at: now, seen };
      });
      this.latest.set(key, latest);
    }
    await Promise.race([latest.answered, patience]);
    return { glance: latest.glance, isCurrent: latest.glance?.at === latest.askedAt };
  }

  private async glance(question: Question): Promise<Glance['seen'] | null> {
    const { order, stored, named, hasLead } = question;
    const own = stored
      .filter(({ source }) => source === this.source.name)
      .toSorted((a, b) => Number(b.createdAt) - Number(a.createdAt))
      .slice(0, MAX_PAYMENTS);
    const leads = own.map(({ providerReference }) => providerReference);
    if (named && !own.some(({ checkout }) => checkout?.id === named)) leads.unshift(named);

    const hasPaid = stored.some(({ state }) => state === 'captured' || state === 'authorized' || state === 'pending');
    const searches = !hasLead && !hasPaid && !belongsElsewhere(order.reference, false, this.source.settings);
    if (leads.length === 0 && !searches) return [];
    if (!(await admits(this.perOrder, order.reference))) return null;

    try {
      if (searches) leads.push(...(await this.reader.findByOrder(order.reference, this.spend)).slice(0, MAX_PAYMENTS));
      const seen: Glance['seen'] = [];
      for (const askedFor of new Set(leads)) {
        const payment = await this.read(askedFor, question);
        if (payment) seen.push({ askedFor, payment });
      }
      return seen;
    } catch (err) {
      if (!(err instanceof ProviderUnavailable) && !isDatabaseOutage(err)) log.error({ err }, 'A glance failed');
      return null;
    }
  }

  private async read(providerReference: string, { order }: Question): Promise<ProviderPayment | null> {
    const needsCheckout = order.amountBasis === 'subtotal';
    const look = (at: string, hint: JsonObject | null): ReturnType<PaymentReader['look']> =>
      this.reader.look({ providerReference: at, hints: hint ? [hint] : [], known: null, needsCheckout }, this.spend);
    const first = await look(providerReference, null);
    const sight = first.kind === 'alias' ? await look(first.providerReference, first.hint) : first;
    return sight.kind === 'payment' ? sight.payment : null;
  }

  private readonly spend: Spend = async (request) => {
    const queueIsShort = this.inTurn.pendingCount < this.inTurn.concurrency * BUDGET_WINDOW_SECONDS;
    if (!queueIsShort || !(await admits(this.share, 'all'))) throw new ProviderUnavailable('rate_limited');
    return this.inTurn(() => this.source.budget.spend(request));
  };
}

function admits(limiter: RateLimiterMemory, key: string): Promise<boolean> {
  return limiter.consume(key).then(
    () => true,
    () => false,
  );
}
