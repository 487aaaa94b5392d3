import { createHmac, randomBytes } from 'node:crypto';
import { Clock, SECOND } from '../../clock.js';
import { SimulatedApi, type ApiAnswer, type ApiRequest } from '../simulated-api.js';
import type { Sale, SignedDelivery, SimulatedProvider, SimulatorOptions } from '../simulated-provider.js';
import { StripePayment } from './simulated-stripe-payment.js';
import { fromStripeUnits, PATHS, REFERENCE_KEY, render, type ApiObject } from './stripe-objects.js';
import { Refusal, StripeRead } from './stripe-reads.js';
import { StripeRecords, type CheckoutOptions, type Kind, type StripeAccount, type StripeSale } from './stripe-state.js';

/** Expanding a balance transaction's `source` takes a permission of its own. */
type Permission = Kind | 'balance_transaction_source';

const KINDS = Object.keys(PATHS) as Kind[];

const REFERENCE_PARAMETERS = [
  ['payment_intent_data', `payment_intent_data[metadata][${REFERENCE_KEY}]`],
  ['metadata', `metadata[${REFERENCE_KEY}]`],
  ['client_reference_id', 'client_reference_id'],
] as const;

/** A stateful Stripe on loopback, for the real SDK to talk to. */
export class StripeSimulator extends SimulatedApi implements SimulatedProvider<StripePayment>, StripeAccount {
  readonly records = new StripeRecords();
  readonly live: boolean;
  readonly apiKey: string;
  readonly webhookSecret = `whsec_${randomBytes(16).toString('hex')}`;
  /** What the key has no permission to read. */
  readonly forbidden = new Set<Permission>();
  private readonly clock: Clock;

  constructor({ clock = new Clock(), live = false }: SimulatorOptions = {}) {
    super();
    this.clock = clock;
    this.live = live;
    this.apiKey = `rk_${live ? 'live' : 'test'}_${randomBytes(16).toString('hex')}`;
  }

  sourceSettings(): Record<string, unknown> {
    return { provider: 'stripe', webhookSecrets: [this.webhookSecret], apiKey: this.apiKey, apiUrl: this.url };
  }

  begin(sale: StripeSale): StripePayment {
    return new StripePayment(this, sale);
  }

  pay(sale: StripeSale): StripePayment {
    const payment = this.begin(sale);
    payment.succeed();
    return payment;
  }

  /** An open Checkout Session. */
  checkout(sale: Sale, checkout: CheckoutOptions = {}): StripePayment {
    return this.begin({ ...sale, checkout });
  }

  /** The payment that an object belongs to, such as a session that a shop created through the API. */
  paymentOf(id: string): StripePayment | null {
    const payment = this.records.find(id)?.payment;
    return payment instanceof StripePayment ? payment : null;
  }

  sign(body: string, { secret = this.webhookSecret, at = this.clock.now() } = {}): SignedDelivery {
    const timestamp = Math.floor(at.getTime() / SECOND);
    const signature = createHmac('sha256', secret).update(`${timestamp}.`).update(body).digest('hex');
    return {
      headers: {
        'content-type': 'application/json; charset=utf-8',
        'stripe-signature': `t=${timestamp},v1=${signature}`,
      },
      body,
    };
  }

  nowSeconds(): number {
    return Math.floor(this.clock.now().getTime() / SECOND);
  }

  protected answer(request: ApiRequest): ApiAnswer {
    try {
      return { status: 200, body: this.route(request) };
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      const { status, code, message } = error;
      return { status, body: { error: { type: 'invalid_request_error', code, message } } };
    }
  }

  protected errorBody(status: number): unknown {
    const type = status >= 500 ? 'api_error' : 'invalid_request_error';
    return { error: { type, code: status === 429 ? 'rate_limit' : undefined, message: `Simulated error ${status}.` } };
  }

  private route(request: ApiRequest): ApiObject {
    const { method, path, headers, body } = request;
    if (headers.authorization !== `Bearer ${this.apiKey}`) throw new Refusal(401, 'Invalid API Key provided.');
    if (method === 'POST' && path === PATHS['checkout.session']) return this.createSession(new URLSearchParams(body));

    const kind = KINDS.find((candidate) => `${path}/`.startsWith(`${PATHS[candidate]}/`));
    if (method !== 'GET' || !kind) throw new Refusal(404, `Unrecognized request URL (${method}: ${path}).`);
    const expandsSource = [...request.query.values()].some((value) => /^(data\.)?source(\.|$)/.test(value));
    if (this.forbidden.has(kind) || (expandsSource && this.forbidden.has('balance_transaction_source'))) {
      throw new Refusal(403, 'The provided key does not have the required permissions.');
    }
    return new StripeRead(this, request).answer(kind);
  }

  /** Takes line items with inline prices. */
  private createSession(form: URLSearchParams): ApiObject {
    const currency = form.get('line_items[0][price_data][currency]')?.toUpperCase();
    if (!currency) throw new Refusal(400, 'Missing required param: line_items[0][price_data][currency].');
    let amount = 0;
    for (let line = 0; form.has(`line_items[${line}][price_data][unit_amount]`); line += 1) {
      const quantity = Number(form.get(`line_items[${line}][quantity]`) ?? 1);
      amount += quantity * Number(form.get(`line_items[${line}][price_data][unit_amount]`));
    }
    const [referenceIn, parameter = ''] = REFERENCE_PARAMETERS.find(([, name]) => form.has(name)) ?? [];
    const sale = { reference: form.get(parameter), amountMinor: fromStripeUnits(amount, currency), currency };
    const { session, state } = this.checkout(sale, { referenceIn, successUrl: form.get('success_url') ?? undefined });
    return session ? render(session, state) : {};
  }
}
