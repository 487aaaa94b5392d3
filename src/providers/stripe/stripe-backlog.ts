import type { ProviderPayment } from '../provider-payment.js';
import { ProviderUnavailable, type Look } from '../provider.js';
import { unixSecondsOf } from './stripe-amounts.js';
import type { Listing, Page } from './stripe-api.js';
import { hintsOf, unreadSessionOf } from './stripe-hints.js';
import { idOf, objectOf } from './stripe-ids.js';
import { INVOICE_LAG_SECONDS, intentsCreated, invoicePaymentsCreated, listedPayment } from './stripe-lists.js';
import { sessionsCreated, type Created } from './stripe-lists.js';
import { lacksCheckout, type Reading } from './stripe-look.js';

/** A page is slower than a single read, so it has to find this many payments to break even. */
const PAGE_COST = 2;
/** To cross a stretch of abandoned payments, a walk may waste this share of what single reads would cost. */
const PATIENCE = 0.05;

interface Wanted {
  look: Look;
  /** In Unix seconds: the listed object was created no later than this. Infinity if nothing is known. */
  createdBy: number;
}

/** Walks the intents, then the sessions and invoices of those that could not be settled without them. */
export async function* lookAtMany(looks: Look[], reading: Reading): AsyncIterable<ProviderPayment[]> {
  const { audience } = reading;
  const inIntents = new Map<string, Wanted>();
  const inSessions = new Map<string, Wanted>();
  const inInvoices = new Map<string, Wanted & { payment: ProviderPayment }>();

  for (const look of looks) {
    const object = objectOf(look.providerReference);
    if (object !== 'payment_intent' && object !== 'checkout.session') continue;
    const bySession = object === 'checkout.session' || unreadSessionOf(look) !== null;
    (bySession ? inSessions : inIntents).set(look.providerReference, { look, createdBy: createdBy(look, bySession) });
  }

  yield* walk(reading, inIntents, {
    listing: intentsCreated,
    paymentIdOf: (intent) => intent.id,
    settle(intent, { look }) {
      const payment = listedPayment(intent, look, audience);
      if (!payment || !lacksCheckout(payment, look)) return payment;
      inSessions.set(intent.id, { look, createdBy: intent.created });
      if (!payment.ownReference) {
        inInvoices.set(intent.id, { look, payment, createdBy: intent.created + INVOICE_LAG_SECONDS });
      }
      return null;
    },
  });

  yield* walk(reading, inSessions, {
    listing: sessionsCreated,
    paymentIdOf: (session) => idOf(session.payment_intent) ?? session.id,
    settle(session, { look }) {
      inInvoices.delete(look.providerReference);
      return listedPayment(session, look, audience);
    },
  });

  yield* walk(reading, inInvoices, {
    listing: invoicePaymentsCreated,
    optional: true,
    paymentIdOf: ({ payment }) => idOf(payment.payment_intent) ?? '',
    settle: (_, { payment }) => ({ ...payment, checkout: null, recurring: true }),
  });
}

/** A session is older than its intent, so its time bounds the intent's no more. */
function createdBy(look: Look, ofSession: boolean): number {
  const times = hintsOf(look).map((hint) => (ofSession || !hint.session ? hint.createdBy : undefined));
  const known = look.known?.createdAt;
  return times.reduce<number>((least, time) => Math.min(least, time ?? least), known ? unixSecondsOf(known) : Infinity);
}

interface List<T, W> {
  listing(created: Created): Listing<T>;
  optional?: boolean;
  paymentIdOf(item: T): string;
  settle(item: T, wanted: W): ProviderPayment | null;
}

/** Goes back in time through a list, leaping over stretches where nothing is wanted, while the pages pay. */
async function* walk<T extends { id: string; created: number }, W extends Wanted>(
  { api, spend }: Reading,
  wanted: Map<string, W>,
  list: List<T, W>,
): AsyncIterable<ProviderPayment[]> {
  const patience = (): number => PAGE_COST * (1 + wanted.size * PATIENCE);
  let credit = patience();
  let from = latestBefore(Infinity, wanted) ?? Infinity;
  let after: string | null = null;

  while (wanted.size > PAGE_COST && credit > 0) {
    let page: Page<T>;
    try {
      const listing = list.listing(Number.isFinite(from) ? { lte: from } : {});
      page = await api.page(listing, spend, { after, optional: list.optional });
    } catch (error) {
      if (leavesSingleReads(error)) return;
      throw error;
    }

    const wantedBefore = wanted.size;
    const payments = page.items.flatMap((item) => {
      const id = list.paymentIdOf(item);
      const entry = wanted.get(id);
      wanted.delete(id);
      return (entry && list.settle(item, entry)) ?? [];
    });
    if (payments.length > 0) yield payments;

    const oldest = page.items.at(-1)?.created;
    if (!page.next || oldest === undefined) return;
    const found = wantedBefore - wanted.size;
    credit = Math.min(credit + found - PAGE_COST, patience());

    // A time that the walk has passed was only an upper bound: its payment may be on the very next page.
    const overdue = [...wanted.values()].some((entry) => entry.createdBy > oldest);
    const target = latestBefore(oldest, wanted) ?? oldest;
    if (target < oldest && !(overdue && found > PAGE_COST)) [from, after] = [target, null];
    else after = page.next;
  }
}

function latestBefore(limit: number, wanted: Map<string, Wanted>): number | null {
  let latest: number | null = null;
  for (const { createdBy: time } of wanted.values()) {
    if (time <= limit && (latest === null || time > latest)) latest = time;
  }
  return latest;
}

/** A heavy page can time out where single reads work. A rate limit or a refused key would stop those too. */
function leavesSingleReads(error: unknown): boolean {
  return error instanceof ProviderUnavailable && error.reason !== 'rate_limited' && error.reason !== 'key_refused';
}
