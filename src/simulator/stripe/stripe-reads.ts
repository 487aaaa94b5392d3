import type { ApiRequest } from '../simulated-api.js';
import { StripeEvent } from './simulated-stripe-event.js';
import { PATHS, pathOf, REFERENCE_KEY, render, type ApiObject } from './stripe-objects.js';
import type { Kind, PaymentState, RecordedPayment, StripeAccount, StripeRecord } from './stripe-state.js';
import { isWithin, type Range } from './timeline.js';

const MAX_EXPANSION_DEPTH = 4;
const MAX_EVENT_TYPES = 20;
const EMBEDDED_REFUNDS = 10;
const EVENT_RETENTION_SECONDS = 30 * 24 * 3600;
const EVER: Range = { from: 0, to: Infinity, after: null };

/** The parameters that name the one payment that a list is about. */
const OWNER_FILTERS = ['payment_intent', 'charge', 'source', 'payment[payment_intent]'];

export class Refusal extends Error {
  constructor(
    readonly status: number,
    message: string,
    readonly code?: string,
  ) {
    super(message);
  }
}

/** One GET request, answered as Stripe would. */
export class StripeRead {
  private readonly query: URLSearchParams;

  constructor(
    private readonly account: StripeAccount,
    private readonly request: ApiRequest,
  ) {
    this.query = request.query;
  }

  answer(kind: Kind): ApiObject {
    const id = decodeURIComponent(this.request.path.slice(PATHS[kind].length + 1));
    const object = id === '' ? this.list(kind) : id === 'search' ? this.search() : this.show(this.find(id, kind));
    for (const path of this.listed('expand')) {
      const fields = path.split('.');
      if (fields.length > MAX_EXPANSION_DEPTH) throw new Refusal(400, 'You cannot expand more than 4 levels.');
      this.expand(object, fields, false);
    }
    return object;
  }

  private list(kind: Kind): ApiObject {
    const types = this.listed('types');
    if (types.length > MAX_EVENT_TYPES) throw new Refusal(400, 'You may pass at most 20 types.');
    const status = this.query.get('status');
    const matches = (record: StripeRecord): boolean =>
      record instanceof StripeEvent
        ? types.length === 0 || types.includes(record.type)
        : !status || this.stateOf(record.payment).session === status;
    return this.page(this.candidates(kind), matches);
  }

  private search(): ApiObject {
    const [, key, quoted] = /^metadata\["(.+?)"\]:"((?:[^"\\]|\\.)*)"$/.exec(this.query.get('query') ?? '') ?? [];
    if (quoted === undefined) throw new Refusal(400, 'The simulator searches by one metadata value only.');
    const wanted = quoted.replace(/\\(.)/g, '$1').toLowerCase();
    const matches = ({ payment: { sale, state } }: StripeRecord): boolean =>
      key === REFERENCE_KEY &&
      (!sale.checkout || sale.checkout.referenceIn === 'payment_intent_data') &&
      state.reference?.toLowerCase() === wanted;
    return { ...this.page(this.account.records.newestFirst('payment_intent', EVER), matches), object: 'search_result' };
  }

  private page(candidates: Iterable<StripeRecord>, matches: (record: StripeRecord) => boolean): ApiObject {
    const limit = Number(this.query.get('limit') ?? 10);
    if (!(limit >= 1 && limit <= 100)) throw new Refusal(400, 'The limit must be between 1 and 100.');
    const found: StripeRecord[] = [];
    for (const record of candidates) {
      if (this.sees(record) && matches(record) && found.push(record) > limit) break;
    }
    const data = found.slice(0, limit).map((record) => this.show(record));
    return { object: 'list', data, has_more: found.length > limit, url: this.request.path };
  }

  private candidates(kind: Kind): Iterable<StripeRecord> {
    const range = this.range(kind);
    const ownerId = OWNER_FILTERS.map((name) => this.query.get(name)).find(Boolean);
    if (!ownerId) return this.account.records.newestFirst(kind, range);

    const { payment } = this.find(ownerId);
    const { charges, refunds, disputes } = this.stateOf(payment);
    const parts = [...charges, ...refunds, ...disputes];
    const transactions = parts.flatMap((part) => part.transactions).filter(({ source }) => source.id === ownerId);
    return [payment.session, payment.invoicePayment, ...parts.map(({ record }) => record), ...transactions]
      .filter((record) => record !== null)
      .filter((record) => record.kind === kind && isWithin(record, range))
      .reverse();
  }

  private range(kind: Kind): Range {
    const bound = (name: string, otherwise: number): number => Number(this.query.get(`created[${name}]`) ?? otherwise);
    const kept = kind === 'event' ? this.account.nowSeconds() - EVENT_RETENTION_SECONDS : 0;
    const cursor = this.query.get('starting_after');
    return {
      from: Math.max(bound('gte', 0), bound('gt', -1) + 1, kept),
      to: Math.min(bound('lte', Infinity), bound('lt', Infinity) - 1),
      after: cursor ? this.find(cursor, kind) : null,
    };
  }

  /** Under a balance transaction's `source`, which can be any object, a field that is not there is no error. */
  private expand(object: ApiObject, [field, ...rest]: string[], polymorphic: boolean): void {
    if (field === undefined) return;
    const value = object[field];
    if (typeof value === 'string') object[field] = this.show(this.find(value));
    else if (value === undefined && field === 'refunds' && object.object === 'charge') this.embedRefunds(object);
    else if (value === undefined && !polymorphic && field !== 'failure_balance_transaction') {
      throw new Refusal(400, `This property cannot be expanded (${field}).`);
    }
    for (const child of [object[field] ?? []].flat()) this.expand(child as ApiObject, rest, field === 'source');
  }

  private embedRefunds(charge: ApiObject): void {
    const record = this.find(String(charge.id));
    const refunds = charge.status === 'failed' ? [] : this.stateOf(record.payment).refunds;
    charge.refunds = {
      object: 'list',
      data: refunds
        .slice(-EMBEDDED_REFUNDS)
        .map((refund) => this.show(refund.record))
        .reverse(),
      has_more: refunds.length > EMBEDDED_REFUNDS,
      total_count: refunds.length,
      url: `${pathOf(record)}/refunds`,
    };
  }

  private find(id: string, kind?: Kind): StripeRecord {
    const record = this.account.records.find(id);
    if (record && this.sees(record) && (!kind || record.kind === kind)) return record;
    throw new Refusal(404, `No such ${kind ?? 'object'}: '${id}'`, 'resource_missing');
  }

  private sees({ payment: { sale } }: StripeRecord): boolean {
    return !sale.otherMode && sale.account === this.request.headers['stripe-account'];
  }

  private show(record: StripeRecord): ApiObject {
    return record instanceof StripeEvent ? record.body() : render(record, this.stateOf(record.payment));
  }

  private stateOf(payment: RecordedPayment): PaymentState {
    return this.request.stale ? payment.previous : payment.state;
  }

  /** An array parameter, as `name[0]=` or `name[]=`. */
  private listed(name: string): string[] {
    return [...this.query].filter(([key]) => key.startsWith(`${name}[`)).map(([, value]) => value);
  }
}
