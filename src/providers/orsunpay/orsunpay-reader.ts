import { after, DAY } from '../../clock.js';
import type { Mode } from '../../config/source-settings.js';
import { isProviderId } from '../../references.js';
import { type Fields, fieldsOf } from '../fields.js';
import type { ProviderPayment } from '../provider-payment.js';
import {
  type ChangePage,
  type JsonObject,
  type LedgerLine,
  type Look,
  type PaymentReader,
  ProviderUnavailable,
  type Sight,
  type Spend,
  type Window,
} from '../provider.js';
import type { OrsunPayApi } from './orsunpay-api.js';
import {
  isBehind,
  readRefund,
  readTransaction,
  type Refund,
  toPayment,
  type Transaction,
  unreadable,
} from './to-payment.js';

/** Every successful sale on a page costs another read, so a short page keeps a step to a few seconds. */
const SALES_PER_STEP = 50;
/** 2,000 refunds of one sale. Beyond that the list is taken to be going in circles. */
const MAX_REFUND_PAGES = 20;

export class OrsunPayReader implements PaymentReader {
  readonly kind = 'reader';
  readonly ledgerOf = ledgerOf;

  constructor(
    private readonly api: OrsunPayApi,
    private readonly mode: Mode,
    private readonly lookBackDays: number,
  ) {}

  async look({ providerReference, hints }: Look, spend: Spend): Promise<Sight> {
    const answer = await this.api.find(`/transactions/${encodeURIComponent(providerReference)}`, {}, spend);
    if (!answer) return { kind: 'not_found' };
    const transaction = readTransaction(answer.transaction);
    if (transaction.id !== providerReference) throw unreadable();
    if (transaction.livemode === (this.mode !== 'live')) return { kind: 'not_found' };
    if (!transaction.isSale) return { kind: 'irrelevant' };

    const refunds = await this.refundsOf(transaction, spend);
    const behind = hints.some((hint) => isBehind(transaction, refunds, hint));
    return { kind: 'payment', payment: toPayment(transaction, refunds), behind };
  }

  /**
   * OrsunPay lists sales by creation only, and refunds only sale by sale. So the walk reads every sale created in the
   * window or the look-back before it. The newest come first, and with them most of what an outage lost.
   */
  async changes(window: Window, bookmark: JsonObject | null, spend: Spend): Promise<ChangePage> {
    const page = await this.api.list(
      '/payment',
      {
        action: 'SALE',
        created_gte: after(window.from, -this.lookBackDays * DAY).toISOString(),
        created_lt: window.to.toISOString(),
        limit: String(SALES_PER_STEP),
        ...(typeof bookmark?.after === 'string' && { starting_after: bookmark.after }),
      },
      spend,
    );
    const next = bookmarkAfter(page);
    if (next && next.after === bookmark?.after) throw unreadable();

    const payments: ProviderPayment[] = [];
    let gap: string | null = null;
    for (const listed of page.data) {
      try {
        const sale = readTransaction(listed);
        if (sale.isSale) payments.push(toPayment(sale, await this.refundsOf(sale, spend)));
      } catch (error) {
        if (!(error instanceof ProviderUnavailable)) throw error;
        const last = payments.at(-1);
        // One sale that can never be read must not hide the older ones.
        if (error.reason === 'unreadable_answer') gap ??= unreadableSale(listed);
        // Keep what was read and resume there, or a provider that fails now and then would never let a step finish.
        else if (last) return changePage(payments, gap, { after: last.providerReference });
        else throw error;
      }
    }
    return changePage(payments, gap, next);
  }

  /** OrsunPay documents no parameters on the addresses that a customer returns to. */
  returnedFrom(): null {
    return null;
  }

  async findByOrder(orderReference: string, spend: Spend): Promise<string[]> {
    const answer = await this.api.find('/payment', { orderId: orderReference }, spend);
    const transaction = answer && readTransaction(answer.transaction);
    return transaction?.isSale ? [transaction.id] : [];
  }

  async probe(spend: Spend): Promise<void> {
    await this.api.list('/payment', { limit: '1' }, spend);
  }

  /** A refunded sale stays SUCCESS and shows no total, so its refunds are always read. No other sale can have any. */
  private async refundsOf(sale: Transaction, spend: Spend): Promise<Refund[]> {
    if (sale.status !== 'SUCCESS' || !sale.price) return [];
    const path = `/payment/${encodeURIComponent(sale.id)}/refunds`;
    // By id, since a refund made while we page may push another onto two pages.
    const refunds = new Map<string, Refund>();
    let query = {};
    for (let pages = 0; pages < MAX_REFUND_PAGES; pages += 1) {
      const { data, nextCursor } = await this.api.list(path, query, spend);
      for (const refund of data.map((each) => readRefund(each, sale))) refunds.set(refund.id, refund);
      if (nextCursor === null) return [...refunds.values()];
      if (typeof nextCursor !== 'string') break;
      query = { cursor: nextCursor };
    }
    throw unreadable();
  }
}

function bookmarkAfter(page: Fields): { after: string } | null {
  if (page.has_more === false) return null;
  if (!isProviderId(page.next_cursor)) throw unreadable();
  return { after: page.next_cursor };
}

function unreadableSale(listed: unknown): string {
  const { id } = fieldsOf(listed);
  return `OrsunPay's answer about ${isProviderId(id) ? `sale ${id}` : 'a sale'} or its refunds could not be read.`;
}

function changePage(payments: ProviderPayment[], gap: string | null, next: JsonObject | null): ChangePage {
  return { payments, touched: [], ledger: payments.flatMap(ledgerOf), gap, next };
}

/** OrsunPay's API has no books of its own and shows no fees, so its side of the totals is its sales and refunds. */
function ledgerOf({ providerReference, movements }: ProviderPayment): LedgerLine[] {
  return movements.map(({ key, occurredAt, ...movement }) => ({
    key: `${movement.kind}:${key}`,
    providerReference,
    movement,
    fee: null,
    occurredAt,
  }));
}
