import { createServer } from 'node:http';
import { once } from 'node:events';
import type { AddressInfo } from 'node:net';
import { afterEach, beforeEach, describe, expect, it } from '@jest/globals';
import { after, DAY, HOUR, MINUTE, SECOND } from '../../clock.js';
import { sum } from '../../money.js';
import type { SimulatedEvent } from '../../simulator/simulated-provider.js';
import type { StripePayment } from '../../simulator/stripe/simulated-stripe-payment.js';
import { StripeSimulator } from '../../simulator/stripe/stripe-simulator.js';
import type { StripeSale } from '../../simulator/stripe/stripe-state.js';
import type { ProviderPayment } from '../provider-payment.js';
import type { ChangePage, JsonObject, Look, PaymentEvent, PaymentReader, Provider, Sight, Spend } from '../provider.js';
import { StripeSettings } from './stripe-settings.js';
import { stripeProvider } from './stripe.provider.js';

const SALE = { reference: 'order-1', amountMinor: 4900, currency: 'EUR' };
const spend: Spend = (request) => request();

let now: Date;
let stripe: StripeSimulator;
let provider: Provider;
let reader: Required<PaymentReader>;

beforeEach(async () => {
  now = new Date('2027-01-20T12:00:00Z');
  stripe = new StripeSimulator({ clock: { now: () => now } });
  await stripe.start();
  connect();
});

afterEach(async () => {
  await provider.close();
  await stripe.stop();
});

function connect(settings: Partial<StripeSettings> = {}): void {
  provider = stripeProvider.connect(Object.assign(new StripeSettings(), stripe.sourceSettings(), settings), 'test');
  reader = provider.payments as Required<PaymentReader>;
}

function pass(ms: number): void {
  now = after(now, ms);
}

function received(event: SimulatedEvent): PaymentEvent {
  const { headers, body } = event.sign();
  const reception = provider.receive({ headers, body: Buffer.from(body) }, now);
  if (!reception.authentic) throw new Error(reception.cause);
  return reception.events[0] as PaymentEvent;
}

function lookFor(providerReference: string, events: readonly SimulatedEvent[] = []): Look {
  const hints = events.flatMap((event) => received(event).detail ?? []);
  return { providerReference, hints, known: null, needsCheckout: false };
}

function lookAfterEvents(payment: StripePayment): Look {
  return lookFor(payment.providerReference, payment.events);
}

async function see(look: Look): Promise<ProviderPayment> {
  const sight = await reader.look(look, spend);
  if (sight.kind !== 'payment') throw new Error(sight.kind);
  return sight.payment;
}

function many<T>(count: number, make: (index: number) => T): T[] {
  return Array.from({ length: count }, (_, index) => make(index));
}

interface Life {
  name: string;
  sale?: Partial<StripeSale>;
  steps: ((payment: StripePayment) => unknown)[];
  shows: Partial<ProviderPayment>;
  reads?: number;
}

const succeed = (payment: StripePayment): unknown => payment.succeed();
const authorize = (payment: StripePayment): unknown => payment.authorize();
const dispute = (payment: StripePayment): unknown => payment.dispute();
const USD = { currency: 'USD', rate: 1.0837 };

// prettier-ignore
const LIVES: Life[] = [
  { name: 'begun', steps: [], shows: { state: 'open', requestedMinor: 4900, capturedMinor: 0, capturedAt: null } },
  { name: 'paid', steps: [succeed], shows: { state: 'captured', capturedMinor: 4900, currency: 'EUR', ownReference: 'order-1' } },
  { name: 'declined', steps: [(p) => p.decline()], shows: { state: 'declined', capturedMinor: 0 } },
  { name: 'declined, then paid', steps: [(p) => p.decline(), succeed], shows: { state: 'captured', capturedMinor: 4900 } },
  { name: 'a debit under way', steps: [(p) => p.process()], shows: { state: 'pending', capturedMinor: 0 } },
  { name: 'a debit that arrives', steps: [(p) => p.process(), succeed], shows: { state: 'captured', capturedMinor: 4900 } },
  { name: 'a debit that fails', steps: [(p) => p.process(), (p) => p.decline()], shows: { state: 'declined', capturedMinor: 0 } },
  { name: 'declined, then a debit', steps: [(p) => p.decline(), (p) => p.process()], shows: { state: 'pending' } },
  { name: 'a hold', steps: [authorize], shows: { state: 'authorized', capturedMinor: 0 } },
  { name: 'a hold released', steps: [authorize, (p) => p.cancel()], shows: { state: 'canceled', refundedMinor: 0 } },
  { name: 'a partial capture', steps: [authorize, (p) => p.capture(3900)], shows: { state: 'captured', capturedMinor: 3900, partial: false } },
  { name: 'an overcapture', steps: [authorize, (p) => p.capture(5200)], shows: { capturedMinor: 5200 } },
  { name: 'an old partial capture, whose rest is a Refund', steps: [authorize, (p) => p.capture(900, { releaseAsRefund: true })], shows: { capturedMinor: 900, refundedMinor: 0 }, reads: 2 },
  { name: 'the first of several captures', steps: [(p) => p.authorize({ multicapture: true }), (p) => p.capture(2000, { final: false })], shows: { state: 'captured', capturedMinor: 2000, partial: true } },
  { name: 'the last of several captures', steps: [(p) => p.authorize({ multicapture: true }), (p) => p.capture(2000, { final: false }), (p) => p.capture()], shows: { capturedMinor: 4900, partial: false }, reads: 2 },
  { name: 'two refunds', steps: [succeed, (p) => p.refund(2000), (p) => p.refund()], shows: { state: 'captured', refundedMinor: 4900 } },
  { name: 'more refunds than a charge embeds, or a page holds', steps: [succeed, (p) => many(120, () => p.refund(10))], shows: { refundedMinor: 1200 }, reads: 3 },
  { name: 'a pending refund', steps: [succeed, (p) => p.refund(4900, { pending: true })], shows: { refundedMinor: 0, refundPendingMinor: 4900 } },
  { name: 'a pending refund that goes through', steps: [succeed, (p) => p.refund(4900, { pending: true }), (p) => p.settleRefund()], shows: { refundedMinor: 4900, refundPendingMinor: 0 } },
  { name: 'a failed refund', steps: [succeed, (p) => p.refund(2000), (p) => p.failRefund()], shows: { refundedMinor: 0, refundFailedMinor: 2000 }, reads: 2 },
  { name: 'an inquiry', steps: [succeed, (p) => p.inquire()], shows: { dispute: 'inquiry', chargedBackMinor: 0 }, reads: 2 },
  { name: 'an inquiry closed', steps: [succeed, (p) => p.inquire(), (p) => p.winDispute()], shows: { dispute: 'won' }, reads: 2 },
  { name: 'an inquiry escalated', steps: [succeed, (p) => p.inquire(), dispute], shows: { dispute: 'open', chargedBackMinor: 0 }, reads: 2 },
  { name: 'a dispute lost', steps: [succeed, dispute, (p) => p.loseDispute()], shows: { dispute: 'lost', chargedBackMinor: 4900 }, reads: 2 },
  { name: 'a dispute lost, then won', steps: [succeed, dispute, (p) => p.loseDispute(), (p) => p.winDispute()], shows: { dispute: 'won', chargedBackMinor: 0 }, reads: 2 },
  { name: 'one dispute lost and a later one won', steps: [succeed, (p) => p.dispute(1000), (p) => p.loseDispute(), (p) => p.dispute(500), (p) => p.winDispute()], shows: { dispute: 'lost', chargedBackMinor: 1000 }, reads: 2 },
  { name: 'a dispute prevented by paying', steps: [succeed, dispute, (p) => p.closeDispute('prevented')], shows: { dispute: 'lost', chargedBackMinor: 4900 }, reads: 2 },
  { name: 'a dispute in a status yet to be invented', steps: [succeed, dispute, (p) => p.closeDispute('arbitration')], shows: { dispute: 'open' }, reads: 2 },
  { name: 'yen', sale: { currency: 'JPY', amountMinor: 5000 }, steps: [succeed], shows: { capturedMinor: 5000, currency: 'JPY' } },
  { name: 'krónur, which Stripe writes with decimals', sale: { currency: 'ISK', amountMinor: 500 }, steps: [succeed, (p) => p.refund(100)], shows: { capturedMinor: 500, refundedMinor: 100 } },
  { name: 'ariary, which Stripe writes without', sale: { currency: 'MGA', amountMinor: 500_000 }, steps: [succeed], shows: { capturedMinor: 500_000 } },
  { name: 'dinars', sale: { currency: 'KWD', amountMinor: 12_340 }, steps: [succeed], shows: { capturedMinor: 12_340 } },
  { name: 'an amount beyond 32 bits', sale: { currency: 'IDR', amountMinor: 900_000_000_000 }, steps: [succeed], shows: { capturedMinor: 900_000_000_000 } },
  { name: 'settled in another currency', sale: { settlement: USD }, steps: [succeed, (p) => p.refund(1001), (p) => p.dispute(777)], shows: { capturedMinor: 4900, refundedMinor: 1001, currency: 'EUR' }, reads: 2 },
  { name: 'a checkout', sale: { checkout: {} }, steps: [succeed], shows: { capturedMinor: 4900, ownReference: null, checkout: expect.objectContaining({ reference: 'order-1', complete: true }) as never } },
  { name: 'a checkout with coupon and tax', sale: { checkout: { discountMinor: 900, taxMinor: 760 } }, steps: [succeed], shows: { capturedMinor: 4760, checkout: expect.objectContaining({ subtotalMinor: 4900, totalMinor: 4760 }) as never } },
  { name: 'a free checkout', sale: { checkout: { discountMinor: 4900 } }, steps: [succeed], shows: { state: 'captured', capturedMinor: 0, movements: [] } },
  { name: 'a legacy charge', sale: { via: 'charge' }, steps: [succeed, (p) => p.refund(100)], shows: { capturedMinor: 4900, refundedMinor: 100, ownReference: 'order-1' } },
  { name: 'a renewal', sale: { via: 'invoice', reference: null }, steps: [succeed], shows: { recurring: true, checkout: null }, reads: 3 },
  { name: 'a payment that names nothing', sale: { reference: null }, steps: [succeed], shows: { recurring: false, checkout: null }, reads: 3 },
];

function live({ sale, steps }: Life, between = MINUTE): StripePayment {
  const payment = stripe.begin({ ...SALE, ...sale });
  for (const step of steps) {
    pass(between);
    step(payment);
  }
  return payment;
}

describe('a look', () => {
  it.each(LIVES)('shows $name', async (life) => {
    const sight = await reader.look(lookAfterEvents(live(life)), spend);
    expect(sight).toMatchObject({ kind: 'payment', payment: life.shows, behind: false });
    expect(stripe.reads).toBe(life.reads ?? 1);
  });

  it.each(LIVES.filter(({ steps, name }) => steps.length > 0 && !/prevented|invented/.test(name)))(
    'knows that a stale answer is behind: $name',
    async (life) => {
      const look = lookAfterEvents(live(life));
      stripe.interfere = () => ({ stale: true });
      expect(await reader.look(look, spend)).toMatchObject({ kind: 'payment', behind: true });
    },
  );

  it('finds the session of a payment that names no order, once', async () => {
    const look = lookFor(stripe.pay({ ...SALE, checkout: { referenceIn: 'metadata' } }).providerReference);
    const known = await see(look);
    expect([known.checkout?.reference, stripe.reads]).toEqual(['order-1', 2]);
    expect([(await see({ ...look, known })).checkout, stripe.reads]).toEqual([known.checkout, 3]);
  });

  it('leaves the session of a payment that names its order unread, unless its subtotal is needed', async () => {
    const look = lookFor(stripe.pay({ ...SALE, checkout: { referenceIn: 'payment_intent_data' } }).providerReference);
    expect(await see(look)).not.toHaveProperty('checkout');
    expect((await see({ ...look, needsCheckout: true })).checkout).toMatchObject({ subtotalMinor: 4900 });
  });

  it('does without the permission to read invoices, but not without the one for sessions', async () => {
    const look = lookAfterEvents(stripe.pay({ ...SALE, reference: null, via: 'invoice' }));
    stripe.forbidden.add('invoice_payment');
    expect(await see(look)).toMatchObject({ state: 'captured', recurring: false });
    stripe.forbidden.add('checkout.session');
    await expect(see(look)).rejects.toMatchObject({ reason: 'key_refused' });
  });

  it('leads from every thin event to the PaymentIntent', async () => {
    const payment = stripe.pay({ ...SALE, checkout: {} });
    payment.refund(100);
    payment.dispute();
    const others = payment.events.filter(({ type }) => !type.startsWith('payment_intent.'));
    const sights = await Promise.all(
      others.map((e) => reader.look(lookFor(received(e.thin()).providerReference), spend)),
    );
    const alias = expect.objectContaining({ kind: 'alias', providerReference: payment.providerReference });
    expect(sights).toEqual(many(7, () => alias));
  });

  it.each<[string, () => string, Sight['kind']]>([
    ['a setup session', () => stripe.pay({ ...SALE, checkout: { mode: 'setup' } }).sessionId, 'irrelevant'],
    [
      'a subscription session',
      () => stripe.pay({ ...SALE, checkout: { mode: 'subscription' } }).sessionId,
      'irrelevant',
    ],
    ['an open session', () => stripe.checkout(SALE).sessionId, 'payment'],
    ['another account’s payment', () => stripe.pay({ ...SALE, account: 'acct_other' }).providerReference, 'not_found'],
    ['the other mode’s payment', () => stripe.pay({ ...SALE, otherMode: true }).providerReference, 'not_found'],
    ['a path', () => 'pi_1/../../customers', 'not_found'],
  ])('tells what %s is', async (_, id, kind) => {
    expect((await reader.look(lookFor(id()), spend)).kind).toBe(kind);
  });

  it('reads as the connected account', async () => {
    connect({ account: 'acct_shop' });
    expect(await see(lookAfterEvents(stripe.pay({ ...SALE, account: 'acct_shop' })))).toMatchObject({
      state: 'captured',
    });
  });
});

describe('a read that fails', () => {
  it.each([
    [429, { reason: 'rate_limited', retryAfterMs: 2000 }],
    [401, { reason: 'key_refused' }],
    [403, { reason: 'key_refused' }],
    [409, { reason: 'unreadable_answer' }],
    [500, { reason: 'server_error' }],
    ['reset' as const, { reason: 'unreachable' }],
  ])('with %s is sent once, and says why', async (status, error) => {
    stripe.interfere = () => ({ status, retryAfterSeconds: 2 });
    await expect(see(lookFor(stripe.pay(SALE).providerReference))).rejects.toMatchObject(error);
    expect(stripe.reads).toBe(1);
  });

  it.each([
    [404, '{"message":"no route"}', 'unreadable_answer'],
    [502, '<html>Bad gateway</html>', 'server_error'],
    [429, 'Slow down', 'rate_limited'],
    [302, '', 'unreadable_answer'],
    [200, '', 'unreadable_answer'],
    [200, '"ok"', 'unreadable_answer'],
    [200, 'null', 'unreadable_answer'],
    [200, '{"id":"pi_other","object":"payment_intent"}', 'unreadable_answer'],
    [200, '{"id":"pi_1","object":"payment_intent"}', 'unreadable_answer'],
    [200, '{"data":[],"has_more":true}', 'unreadable_answer'],
  ])('with a proxy’s %s %s is never taken for an answer', async (status, body, reason) => {
    const proxy = createServer((_, response) => response.writeHead(status).end(body));
    await once(proxy.listen(0, '127.0.0.1'), 'listening');
    try {
      connect({ apiUrl: `http://127.0.0.1:${(proxy.address() as AddressInfo).port}` });
      await expect(see(lookFor('pi_1'))).rejects.toMatchObject({ reason });
      await expect(reader.changes({ from: now, to: now }, null, spend)).rejects.toMatchObject({ reason });
    } finally {
      proxy.close().closeAllConnections();
    }
  });
});

describe('a backlog', () => {
  async function settle(looks: Look[]): Promise<ProviderPayment[]> {
    const payments: ProviderPayment[] = [];
    for await (const page of reader.lookAtMany(looks, spend)) payments.push(...page);
    return payments;
  }

  const abandon = (count: number): unknown => many(count, () => stripe.begin(SALE));
  const paid = (sale: Partial<StripeSale> = {}): Look => lookAfterEvents(stripe.pay({ ...SALE, ...sale }));

  it('yields exactly what single looks give', async () => {
    const looks = [...LIVES, ...LIVES, ...LIVES].map((life) => lookAfterEvents(live(life)));
    const payments = await settle(looks);
    expect(payments.length).toBeGreaterThan(looks.length / 2);
    for (const payment of payments) {
      expect(payment).toEqual(
        await see(looks.find((look) => look.providerReference === payment.providerReference) as Look),
      );
    }
  });

  it.each<[string, () => Look[], number]>([
    ['in one second, among as many abandoned ones', () => many(1000, () => (abandon(1), paid())), 20],
    [
      'in one second, behind a wall of abandoned ones',
      () => [many(1000, () => paid()), abandon(1000)][0] as Look[],
      20,
    ],
    ['of checkouts', () => many(500, () => (stripe.checkout(SALE), paid({ checkout: {} }))), 10],
    [
      'of checkouts known only by their intents',
      () => many(500, () => (pass(SECOND), lookFor(stripe.pay({ ...SALE, checkout: {} }).providerReference))),
      10,
    ],
    ['of free checkouts', () => many(200, () => paid({ checkout: { discountMinor: 4900 } })), 2],
    ['of renewals', () => many(200, () => paid({ via: 'invoice', reference: null })), 5],
    [
      'in two bursts, a busy day apart',
      () => many(2, () => [many(100, () => paid()), pass(HOUR), abandon(1500), pass(HOUR)][0] as Look[]).flat(),
      2,
    ],
  ])('%s is settled by pages', async (_, backlog, reads) => {
    const looks = backlog();
    const payments = await settle(looks);
    expect(payments.map((payment) => payment.providerReference).sort()).toEqual(
      looks.map((look) => look.providerReference).sort(),
    );
    expect(stripe.reads).toBeLessThanOrEqual(reads);
  });

  it('that is sparse is soon left to single reads', async () => {
    await settle(many(20, () => (pass(MINUTE), abandon(150), pass(MINUTE), paid())));
    expect(stripe.reads).toBeLessThanOrEqual(4);
  });

  it('leaves out a payment whose page is behind its events', async () => {
    const looks = many(10, () => paid());
    stripe.interfere = () => ({ stale: true });
    expect(await settle(looks)).toEqual([]);
  });

  it('is left to single reads when a list fails, unless those would fail too', async () => {
    const looks = many(10, () => paid());
    stripe.interfere = () => ({ status: 500 });
    expect(await settle(looks)).toEqual([]);
    stripe.interfere = () => ({ status: 429 });
    await expect(settle(looks)).rejects.toMatchObject({ reason: 'rate_limited' });
  });
});

describe('the walk over changes', () => {
  async function changesSince(from: Date): Promise<Omit<ChangePage, 'next' | 'gap'> & { gaps: string[] }> {
    const pages: ChangePage[] = [];
    let bookmark: JsonObject | null = null;
    do {
      const page: ChangePage = await reader.changes({ from, to: now }, bookmark, spend);
      pages.push(page);
      bookmark = page.next;
    } while (bookmark);
    return {
      payments: pages.flatMap((page) => page.payments),
      touched: pages.flatMap((page) => page.touched),
      ledger: pages.flatMap((page) => page.ledger),
      gaps: pages.flatMap((page) => page.gap ?? []),
    };
  }

  it.each(LIVES.filter(({ steps }) => steps.length > 0))('finds the last step alone of $name', async (life) => {
    const payment = live(life, life.sale?.checkout ? HOUR : 45 * DAY);
    const { payments, touched } = await changesSince(after(now, -MINUTE));
    const found = new Set([...payments, ...touched].map((change) => change.providerReference));
    expect(found).toEqual(new Set([payment.providerReference]));
    const { checkout: _checkout, recurring: _recurring, ...figures } = life.shows;
    for (const shown of payments) expect(shown).toMatchObject(figures);
  });

  it.each(LIVES)('gives a ledger that agrees, day by day, with the movements of $name', async (life) => {
    const from = now;
    const payment = live(life, DAY);
    const { movements } = await see(lookAfterEvents(payment));
    const { ledger } = await changesSince(from);
    const byDay = (lines: ProviderPayment['movements']): object =>
      Object.fromEntries(
        lines.map((line) => {
          const alike = lines.filter(({ kind, occurredAt }) => kind === line.kind && +occurredAt === +line.occurredAt);
          return [`${line.occurredAt.toISOString()} ${line.kind} ${line.currency}`, sum(alike, (l) => l.amountMinor)];
        }),
      );
    expect(byDay(ledger.flatMap((line) => (line.movement ? { ...line, ...line.movement } : [])))).toEqual(
      byDay(movements),
    );
    expect(ledger.filter((line) => line.providerReference !== payment.providerReference)).toEqual([]);
  });

  it('shows fees in the currency that they were charged in', async () => {
    stripe.pay({ ...SALE, settlement: USD }).dispute();
    expect((await changesSince(now)).ledger).toMatchObject([
      {
        movement: { kind: 'chargeback', amountMinor: 4900, currency: 'EUR' },
        fee: { amountMinor: 2000, currency: 'USD' },
      },
      { movement: { kind: 'capture', amountMinor: 4900, currency: 'EUR' }, fee: { amountMinor: 105, currency: 'USD' } },
    ]);
  });

  it.each<[string, Partial<StripeSale>, ((payment: StripePayment) => unknown)[], Partial<ProviderPayment>]>([
    ['new', {}, [succeed], { ownReference: 'order-1' }],
    [
      'new, by Checkout',
      { checkout: {} },
      [succeed],
      { checkout: expect.objectContaining({ reference: 'order-1' }) as never },
    ],
    ['renewals', { via: 'invoice', reference: null }, [succeed], { recurring: true }],
    ['old and refunded', {}, [succeed, (p) => p.refund()], { refundedMinor: 4900 }],
    ['old and captured', {}, [authorize, (p) => p.capture()], { capturedMinor: 4900 }],
  ])('takes at most 5 reads per 100 payments that are %s', async (_, sale, steps, shows) => {
    const sales = many(600, () => stripe.begin({ ...SALE, ...sale }));
    for (const step of steps.slice(0, -1)) sales.forEach(step);
    if (steps.length > 1) pass(45 * DAY);
    for (const step of steps.slice(-1)) sales.forEach(step);

    const { payments, gaps } = await changesSince(now);
    const first = new Map(payments.reverse().map((payment) => [payment.providerReference, payment]));
    expect([...first.values()]).toMatchObject(many(600, () => shows));
    expect(gaps).toEqual([]);
    expect(stripe.reads).toBeLessThanOrEqual(30);
  });

  it('admits to a gap beyond the 30 days of events', async () => {
    expect((await changesSince(after(now, -31 * DAY))).gaps).toEqual([expect.stringContaining('30 days')]);
  });
});

describe('the rest of the reader', () => {
  it('finds payments by their exact order reference, whatever it contains', async () => {
    const reference = String.raw`A"\ OR status:'succeeded'`;
    const payment = stripe.pay({ ...SALE, reference });
    stripe.pay({ ...SALE, reference: reference.toLowerCase() });
    expect(await reader.findByOrder(reference, spend)).toEqual([payment.providerReference]);
  });

  it.each([
    ['session_id=cs_test_1', 'cs_test_1'],
    ['payment_intent=pi_1&payment_intent_client_secret=pi_1_secret_2&redirect_status=succeeded', 'pi_1'],
    ['session_id={CHECKOUT_SESSION_ID}', null],
    ['payment_intent=re_1', null],
    ['', null],
  ])('takes the return address ?%s to name %s', (query, id) => {
    expect(reader.returnedFrom(new URLSearchParams(query))).toBe(id);
  });

  it('proves each permission that the key needs', async () => {
    await expect(reader.probe(spend)).resolves.toBeUndefined();
    stripe.forbidden.add('dispute');
    await expect(reader.probe(spend)).rejects.toMatchObject({ reason: 'key_refused' });
  });
});
