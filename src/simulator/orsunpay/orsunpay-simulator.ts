import { createHmac, randomBytes } from 'node:crypto';
import { STATUS_CODES } from 'node:http';
import { Clock, MINUTE, SECOND } from '../../clock.js';
import { type ApiAnswer, type ApiRequest, SimulatedApi } from '../simulated-api.js';
import type { SignedDelivery, SimulatedEvent, SimulatedProvider, SimulatorOptions } from '../simulated-provider.js';
import { type Merchant, type OrsunPaySale, OrsunPayTransaction } from './orsunpay-transaction.js';

/** OrsunPay blocks an address after repeated bad keys, but publishes neither figure. */
const BAD_KEYS_BEFORE_BLOCK = 10;
const BLOCK_MS = 15 * MINUTE;

/** One merchant's account in one mode, after OrsunPay's public documentation for payload version 2026-10-31. */
export class OrsunPaySimulator extends SimulatedApi implements SimulatedProvider<OrsunPayTransaction> {
  /** Replace it to rotate: as at OrsunPay, every later delivery is signed with the new one alone, retries too. */
  webhookSecret = `whsec_${randomBytes(32).toString('hex')}`;
  /** Replace it to revoke the one in use. */
  apiKey: string;

  private readonly clock: Clock;
  private readonly merchant: Merchant;
  private readonly byId = new Map<string, OrsunPayTransaction>();
  private readonly byOrderId = new Map<string, OrsunPayTransaction>();
  private readonly oldestFirst: OrsunPayTransaction[] = [];
  private readonly idStem = randomBytes(8).toString('hex');
  private idsIssued = 0;
  private badKeys = 0;
  private blockedUntil = 0;

  constructor({ clock = new Clock(), live = false }: SimulatorOptions = {}) {
    super();
    this.clock = clock;
    this.apiKey = `${live ? 'live' : 'test'}_${randomBytes(32).toString('hex')}`;
    this.merchant = {
      live,
      now: () => clock.now(),
      newId: (prefix) => `${prefix}_0${this.idStem}${(this.idsIssued += 1).toString(16).padStart(9, '0')}`,
      publish: (type, data) => this.publish(type, live, data),
    };
  }

  sourceSettings(): Record<string, unknown> {
    return { provider: 'orsunpay', webhookSecrets: [this.webhookSecret], apiKey: this.apiKey, apiUrl: this.url };
  }

  /** The reference becomes the `orderId`, which OrsunPay accepts only once. See `beginAgain`. */
  begin(sale: OrsunPaySale): OrsunPayTransaction {
    return this.create('SALE', sale);
  }

  /** A further attempt at an order, under an `orderId` of its own. It counts for the order only if the shop links it. */
  beginAgain(sale: OrsunPaySale & { reference: string }): OrsunPayTransaction {
    let attempt = 2;
    while (this.byOrderId.has(`${sale.reference}-attempt-${attempt}`)) attempt += 1;
    return this.begin({ ...sale, reference: `${sale.reference}-attempt-${attempt}` });
  }

  pay(sale: OrsunPaySale): OrsunPayTransaction {
    const transaction = this.begin(sale);
    transaction.succeed();
    return transaction;
  }

  /** Money paid out to a customer. Its events differ from a sale's only in `action`. */
  beginPayout(payout: OrsunPaySale): OrsunPayTransaction {
    return this.create('PAYOUT', payout);
  }

  /** What the merchant cabinet sends on "Send test webhook". */
  ping(): SimulatedEvent {
    return this.publish('test.ping', true, () => ({ merchantId: `mr_${this.idStem}`, test: true }));
  }

  /** Signs any body as of now, for deliveries that no action here would produce. */
  sign(body: string): SignedDelivery {
    const timestamp = Math.floor(this.clock.now().getTime() / SECOND);
    const signature = createHmac('sha256', this.webhookSecret).update(`${timestamp}.${body}`).digest('hex');
    return {
      headers: { 'content-type': 'application/json', 'orsunpay-signature': `t=${timestamp},v1=${signature}` },
      body,
    };
  }

  protected answer(request: ApiRequest): ApiAnswer {
    const refusal = this.authenticate(request.headers['x-api-key']);
    if (refusal) return refusal;
    const { method, path, query, stale } = request;
    const [, id, refunds] = /^\/v1\/(?:transactions|payment)\/([^/]+)(\/refunds)?$/.exec(path) ?? [];
    if (method !== 'GET' || (id === undefined && path !== '/v1/payment')) return this.error(404);

    const orderId = query.get('orderId');
    if (id === undefined && orderId === null) return this.listTransactions(query, stale);
    if (orderId !== null && query.size > 1) return this.error(400);
    const transaction = id === undefined ? this.byOrderId.get(orderId ?? '') : this.byId.get(id);
    if (!transaction) return this.error(404);
    if (refunds) return this.listRefunds(transaction.toRefunds(stale), query);
    return { status: 200, body: { status: true, transaction: transaction.toTransaction(stale) } };
  }

  protected errorBody(status: number): unknown {
    const message = STATUS_CODES[status];
    if (status !== 429) return { statusCode: status, error: message, message };
    return { status: false, statusCode: status, errorCode: 'RATE_LIMITED', error: 'RATE_LIMITED', message };
  }

  private create(action: OrsunPayTransaction['action'], sale: OrsunPaySale): OrsunPayTransaction {
    const transaction = new OrsunPayTransaction(this.merchant, action, sale);
    if (this.byOrderId.has(transaction.orderId)) throw new Error(`DUPLICATE_ORDER_ID: ${transaction.orderId}`);
    this.byId.set(transaction.providerReference, transaction);
    this.byOrderId.set(transaction.orderId, transaction);
    // Not always the end: a test may have set the clock back.
    this.oldestFirst.splice(this.countBefore(transaction), 0, transaction);
    return transaction;
  }

  private publish(type: string, livemode: boolean, data: () => object): SimulatedEvent {
    const [id, createdAt] = [this.merchant.newId('evt'), this.clock.now()];
    const sign = (): SignedDelivery => {
      const envelope = { id, livemode, type, api_version: '2026-10-31', created_at: createdAt };
      const alias = type.startsWith('refund.') && { created: createdAt };
      const { headers, body } = this.sign(JSON.stringify({ ...envelope, ...alias, data: data() }));
      return { headers: { ...headers, 'orsunpay-event-id': id, 'orsunpay-event-type': type }, body };
    };
    return { id, type, sign };
  }

  private authenticate(key: unknown): ApiAnswer | null {
    const now = this.clock.now().getTime();
    if (now < this.blockedUntil) {
      return { ...this.error(429), headers: { 'retry-after': String(Math.ceil((this.blockedUntil - now) / SECOND)) } };
    }
    if (key === this.apiKey) return null;
    this.badKeys += 1;
    if (this.badKeys % BAD_KEYS_BEFORE_BLOCK === 0) this.blockedUntil = now + BLOCK_MS;
    return this.error(401);
  }

  /** Newest first, paged by `starting_after`. */
  private listTransactions(query: URLSearchParams, stale: boolean): ApiAnswer {
    const limit = limitOf(query, 25);
    const [from, to] = [query.get('created_gte') ?? 0, query.get('created_lt') ?? '9999-01-01T00:00:00Z'];
    const bounds = [from, to].map((instant) => ({ createdAt: new Date(instant), providerReference: '' }));
    const cursor = this.byId.get(query.get('starting_after') ?? '');
    const badCursor = query.has('starting_after') && !cursor;
    if (!limit || badCursor || bounds.some(({ createdAt }) => Number.isNaN(createdAt.getTime()))) {
      return this.error(400);
    }

    const [first = 0, end = 0] = bounds.map((bound) => this.countBefore(bound));
    const [action, status] = [query.get('action'), query.get('status')];
    const found: OrsunPayTransaction[] = [];
    let index = cursor ? Math.min(end, this.countBefore(cursor)) : end;
    while (index > first && found.length <= limit) {
      const each = this.oldestFirst[(index -= 1)];
      if (each && each.action === (action ?? each.action) && each.status === (status ?? each.status)) found.push(each);
    }
    const page = found.slice(0, limit);
    const hasMore = found.length > limit;
    const data = page.map((transaction) => transaction.toTransaction(stale));
    const nextCursor = hasMore ? page.at(-1)?.providerReference : null;
    return { status: 200, body: { status: true, data, has_more: hasMore, next_cursor: nextCursor } };
  }

  /** Paged in OrsunPay's other style, by an opaque `cursor`. */
  private listRefunds(refunds: object[], query: URLSearchParams): ApiAnswer {
    const limit = limitOf(query, 100);
    const start = Number(Buffer.from(query.get('cursor') ?? '', 'base64url').toString());
    if (!limit || !Number.isInteger(start)) return this.error(400);
    const end = start + limit;
    const nextCursor = end < refunds.length ? Buffer.from(String(end)).toString('base64url') : null;
    return { status: 200, body: { data: refunds.slice(start, end), nextCursor } };
  }

  /** A binary search in OrsunPay's own order: by creation time, then id. */
  private countBefore(mark: Pick<OrsunPayTransaction, 'createdAt' | 'providerReference'>): number {
    let [low, high] = [0, this.oldestFirst.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      const { createdAt, providerReference } = this.oldestFirst[middle] ?? mark;
      const gapMs = createdAt.getTime() - mark.createdAt.getTime();
      if (gapMs < 0 || (gapMs === 0 && providerReference < mark.providerReference)) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  private error(status: number): ApiAnswer {
    return { status, body: this.errorBody(status) };
  }
}

function limitOf(query: URLSearchParams, byDefault: number): number | null {
  const limit = Number(query.get('limit') ?? byDefault);
  return Number.isInteger(limit) && limit >= 1 && limit <= 100 ? limit : null;
}
