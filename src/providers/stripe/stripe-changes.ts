import type Stripe from 'stripe';
import { DAY, SECOND } from '../../clock.js';
import { isProviderId } from '../../references.js';
import type { ProviderPayment } from '../provider-payment.js';
import type { ChangePage, JsonObject, Look, Window } from '../provider.js';
import { unixSecondsOf } from './stripe-amounts.js';
import type { Listing } from './stripe-api.js';
import { understandEvent } from './stripe-events.js';
import type { Hint } from './stripe-hints.js';
import { expanded, idOf } from './stripe-ids.js';
import { ledgerLineOf, paymentIdOf, paymentSourceOf, SOURCE_EXPANSIONS } from './stripe-ledger.js';
import { INVOICE_LAG_SECONDS, intentsCreated, invoicePaymentsCreated, listedPayment } from './stripe-lists.js';
import { sessionsCreated } from './stripe-lists.js';
import { chargeExpansions, type Reading } from './stripe-look.js';

const EVENT_RETENTION_MS = 30 * DAY;
const NO_MORE_INVOICES = 'none';
const SESSION_LIFE_SECONDS = DAY / SECOND;

/** The changes that create no refund, dispute or balance transaction. Stripe takes at most 20 types. */
const EVENT_TYPES = [
  'payment_intent.succeeded',
  'payment_intent.processing',
  'payment_intent.amount_capturable_updated',
  'payment_intent.payment_failed',
  'payment_intent.canceled',
  'refund.updated',
  'refund.failed',
  'charge.refund.updated',
  'charge.dispute.updated',
  'charge.dispute.closed',
];

/**
 * Stripe has no "changed since", so a walk takes the union of these. Feeds that carry a payment's state come before
 * those that only name it.
 */
const FEEDS = { sessions, earlierFreeSessions, intents, refunds, balanceTransactions, disputes, events };
const FEED_NAMES = Object.keys(FEEDS) as (keyof typeof FEEDS)[];

export async function readChanges(window: Window, bookmark: JsonObject | null, reading: Reading): Promise<ChangePage> {
  const feed = FEED_NAMES.find((name) => name === bookmark?.feed) ?? 'sessions';
  const step = new Step(window, bookmark, reading);
  await FEEDS[feed](step);

  const nextFeed = step.next ? feed : FEED_NAMES[FEED_NAMES.indexOf(feed) + 1];
  const eventsExpired = !bookmark && window.to.getTime() - window.from.getTime() > EVENT_RETENTION_MS;
  return {
    payments: [...step.payments.values()],
    touched: [...step.touched].map(([providerReference, hint]) => ({ providerReference, hint })),
    ledger: step.ledger,
    gap: eventsExpired
      ? 'Stripe keeps events for 30 days. Before that, a change to an older payment that moved no money, such as a lost dispute or a cancelled hold, cannot be seen.'
      : null,
    ...(eventsExpired && { gapIsPermanent: true }),
    next: nextFeed ? { feed: nextFeed, after: step.next, invoicesAfter: step.invoicesAfter } : null,
  };
}

async function sessions(step: Step): Promise<void> {
  for (const session of await step.read(sessionsCreated(step.created, 'complete'))) {
    if (session.mode === 'payment') step.show(idOf(session.payment_intent) ?? session.id, session);
  }
}

/** A free order leaves no trace but its session, which may have been opened up to a day before it was completed. */
async function earlierFreeSessions(step: Step): Promise<void> {
  const created = { gte: step.created.gte - SESSION_LIFE_SECONDS, lt: step.created.gte };
  const listed = await step.read((v1, paging) => v1.checkout.sessions.list({ created, status: 'complete', ...paging }));
  for (const session of listed) {
    if (session.mode === 'payment' && !session.payment_intent) step.show(session.id, session);
  }
}

async function intents(step: Step): Promise<void> {
  const listed = await step.read(intentsCreated(step.created));
  for (const intent of listed) step.show(intent.id, intent);
  await markRecurring(step, listed);
}

/**
 * Follows the invoices' payments alongside the intents, both newest first. An invoice always has a customer, so other
 * payments cost no read here. A renewal that this misses is still recognised by a look.
 */
async function markRecurring(step: Step, listed: Stripe.PaymentIntent[]): Promise<void> {
  const unexplained = listed.filter(
    ({ id, customer, customer_account }) => (customer ?? customer_account) && !step.payments.get(id)?.ownReference,
  );
  const [newest] = unexplained;
  if (!newest || step.invoicesAfter === NO_MORE_INVOICES) return;

  const { api, spend } = step.reading;
  const created = { gte: step.created.gte - INVOICE_LAG_SECONDS, lte: newest.created + INVOICE_LAG_SECONDS };
  const { items } = await api.page(invoicePaymentsCreated(created), spend, {
    after: step.invoicesAfter,
    optional: true,
  });
  if (items.length === 0) step.invoicesAfter = NO_MORE_INVOICES;
  for (const invoicePayment of items) {
    const payment = step.payments.get(idOf(invoicePayment.payment.payment_intent) ?? '');
    if (!payment) continue;
    Object.assign(payment, { checkout: null, recurring: true });
    step.invoicesAfter = invoicePayment.id;
  }
}

async function refunds(step: Step): Promise<void> {
  const { created } = step;
  const expand = chargeExpansions('data.payment_intent.latest_charge.');
  for (const refund of await step.read((v1, paging) => v1.refunds.list({ created, expand, ...paging }))) {
    const intent = expanded(refund.payment_intent);
    if (!intent) step.touch(paymentIdOf(refund), { refund: refund.id });
    else if (step.predates(intent)) step.show(intent.id, intent);
  }
}

/** Besides the ledger, these find an older payment's capture, failed refund or reversed dispute, however long ago. */
async function balanceTransactions(step: Step): Promise<void> {
  const { created } = step;
  const expand = SOURCE_EXPANSIONS;
  const listed = await step.read((v1, paging) => v1.balanceTransactions.list({ created, expand, ...paging }));
  for (const transaction of listed) {
    const line = ledgerLineOf(transaction);
    if (line) step.ledger.push(line);

    const source = paymentSourceOf(transaction);
    const intent = expanded(source?.payment_intent);
    if (!source || (intent && !step.predates(intent))) continue;
    if (source.object !== 'charge') {
      if (step.predates(source)) step.touch(paymentIdOf(source), { [source.object]: source.id });
    } else if (source.balance_transaction !== transaction.id || (intent && intent.latest_charge !== source.id)) {
      step.touch(paymentIdOf(source), null);
    } else {
      const charge = { ...source, balance_transaction: transaction };
      step.show((intent ?? charge).id, intent ? { ...intent, latest_charge: charge } : charge);
    }
  }
}

async function disputes(step: Step): Promise<void> {
  const { created } = step;
  for (const dispute of await step.read((v1, paging) => v1.disputes.list({ created, ...paging }))) {
    step.touch(paymentIdOf(dispute), { dispute: dispute.id });
  }
}

async function events(step: Step): Promise<void> {
  const { created } = step;
  for (const listed of await step.read((v1, paging) => v1.events.list({ created, types: EVENT_TYPES, ...paging }))) {
    const { object, previous_attributes: before } = listed.data as {
      object: { created: number };
      previous_attributes?: object;
    };
    // Most updates only add a trace number or evidence.
    const idle = listed.type.endsWith('.updated') && before !== undefined && !('status' in before);
    const event = understandEvent(listed, step.reading.audience);
    if (event.kind === 'payment' && step.predates(object) && !idle) step.touch(event.providerReference, event.detail);
  }
}

/** One page of one feed, and what it showed. */
class Step {
  readonly created: { gte: number; lte: number };
  readonly payments = new Map<string, ProviderPayment>();
  readonly touched = new Map<string, Hint | null>();
  readonly ledger: ChangePage['ledger'] = [];
  next: string | null = null;
  invoicesAfter: string | null;
  private readonly after: string | null;

  constructor(
    window: Window,
    bookmark: JsonObject | null,
    readonly reading: Reading,
  ) {
    this.after = isProviderId(bookmark?.after) ? bookmark.after : null;
    this.invoicesAfter = isProviderId(bookmark?.invoicesAfter) ? bookmark.invoicesAfter : null;
    this.created = { gte: unixSecondsOf(window.from), lte: unixSecondsOf(window.to) };
  }

  async read<T extends { id: string }>(listing: Listing<T>): Promise<T[]> {
    const { items, next } = await this.reading.api.page(listing, this.reading.spend, { after: this.after });
    this.next = next;
    return items;
  }

  /** What was created within the window comes up in the feed of its own kind. */
  predates(object: { created: number }): boolean {
    return object.created < this.created.gte;
  }

  show(providerReference: string, listed: Parameters<typeof listedPayment>[0]): void {
    const look: Look = { providerReference, hints: [], known: null, needsCheckout: false };
    const payment = listedPayment(listed, look, this.reading.audience);
    if (payment) this.payments.set(providerReference, payment);
    else this.touch(providerReference, listed.object === 'checkout.session' ? { session: listed.id } : null);
  }

  /** Pages are newest first, so the first hint is the latest. */
  touch(providerReference: string | null, hint: Hint | null): void {
    if (providerReference && !this.touched.has(providerReference)) this.touched.set(providerReference, hint);
  }
}
