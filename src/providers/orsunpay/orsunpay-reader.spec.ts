import { afterEach, beforeEach, describe, expect, it, jest } from '@jest/globals';
import { after, Clock, DAY } from '../../clock.js';
import { OrsunPaySimulator } from '../../simulator/orsunpay/orsunpay-simulator.js';
import type { OrsunPayTransaction } from '../../simulator/orsunpay/orsunpay-transaction.js';
import type { SimulatedEvent } from '../../simulator/simulated-provider.js';
import type { ChangePage, JsonObject, PaymentEvent, PaymentReader, Provider, Spend } from '../provider.js';
import { OrsunPaySettings, orsunpayProvider } from './orsunpay.provider.js';

const TODAY = new Date('2027-01-04T12:00:00Z');
const SALE = { reference: 'order-1', amountMinor: 4900, currency: 'EUR' };
const spend: Spend = (request) => request();

let now: Date;
let orsunpay: OrsunPaySimulator;
let provider: Provider;
let reader: PaymentReader;

beforeEach(async () => {
  now = TODAY;
  orsunpay = new OrsunPaySimulator({ clock: Object.assign(new Clock(), { now: () => now }) });
  await orsunpay.start();
  provider = orsunpayProvider.connect(Object.assign(new OrsunPaySettings(), orsunpay.sourceSettings()), 'test');
  reader = provider.payments as PaymentReader;
});

afterEach(async () => {
  await provider.close();
  await orsunpay.stop();
});

function look({ providerReference }: { providerReference: string }, events: SimulatedEvent[] = []) {
  const hints = events.map((event) => {
    const { headers, body } = event.sign();
    const reception = provider.receive({ headers, body: Buffer.from(body) }, now);
    return (reception as { events: PaymentEvent[] }).events[0].detail as JsonObject;
  });
  return reader.look({ providerReference, hints, known: null, needsCheckout: false }, spend);
}

function distort(sale: OrsunPayTransaction, fields: object) {
  const honest = sale.toTransaction(false);
  jest.spyOn(sale, 'toTransaction').mockReturnValue({ ...honest, ...fields });
}

describe('a look at OrsunPay', () => {
  it.each([
    ['process', 'pending'],
    ['decline', 'declined'],
    ['cancel', 'canceled'],
    ['expire', 'canceled'],
  ] as const)('finds no money after %s, in one read', async (action, state) => {
    const sale = orsunpay.begin(SALE);
    sale[action]();
    expect(await look(sale)).toMatchObject({ payment: { state, requestedMinor: 4900, capturedMinor: 0 } });
    expect(orsunpay.reads).toBe(1);
  });

  it('sums refunds by their outcome', async () => {
    const sale = orsunpay.pay(SALE);
    sale.refund(1000);
    sale.beginRefund(200);
    sale.failRefund();
    sale.beginRefund(30);
    sale.cancelRefund();
    sale.beginRefund(4);
    expect(await look(sale, sale.events)).toMatchObject({
      behind: false,
      payment: {
        capturedMinor: 4900,
        refundedMinor: 1000,
        refundFailedMinor: 200,
        refundPendingMinor: 4,
        movements: [
          { kind: 'capture', amountMinor: 4900 },
          { kind: 'refund', amountMinor: 1000 },
          { kind: 'refund', amountMinor: 200 },
          { kind: 'refund', amountMinor: -200 },
        ],
      },
    });
  });

  it.each([
    ['a decline', (sale: OrsunPayTransaction) => [sale.process(), sale.decline()]],
    ['a late success', (sale: OrsunPayTransaction) => [sale.expire(), sale.succeed()]],
    ['a refund', (sale: OrsunPayTransaction) => [sale.succeed(), sale.refund(100)]],
    ['a failed refund', (sale: OrsunPayTransaction) => [sale.succeed(), sale.beginRefund(), sale.failRefund()]],
  ])('is behind until it shows %s that an event told of', async (_, act) => {
    const sale = orsunpay.begin(SALE);
    act(sale);
    expect(await look(sale, sale.events)).toMatchObject({ behind: false });
    orsunpay.interfere = () => ({ stale: true });
    expect(await look(sale, sale.events)).toMatchObject({ behind: true });
  });

  it.each([
    ['a new status', { status: 'ON_HOLD' }],
    ['an amount finer than a minor unit', { amount: '0.00000001', currency: 'BTC' }],
    ['an absurd amount', { amount: '9'.repeat(20) }],
  ])('leaves %s to a person', async (_, fields) => {
    const sale = orsunpay.pay(SALE);
    distort(sale, fields);
    expect(await look(sale)).toMatchObject({ payment: { capturedMinor: 0, doubt: expect.any(String) } });
  });

  it.each([
    ['a number for an amount', { amount: 49 }, 'unreadable_answer'],
    ['no action', { action: undefined }, 'unreadable_answer'],
    ['another transaction', { id: 'tr_other' }, 'unreadable_answer'],
    ['5 MB', { padding: 'x'.repeat(5_000_000) }, 'unreachable'],
  ])('does not rely on an answer with %s', async (_, fields, reason) => {
    const sale = orsunpay.pay(SALE);
    distort(sale, fields);
    await expect(look(sale)).rejects.toMatchObject({ reason });
  });

  it.each([
    [{ status: 429, retryAfterSeconds: 7 }, 'rate_limited', 7000],
    [{ status: 401 }, 'key_refused', null],
    [{ status: 503 }, 'server_error', null],
    [{ status: 302 }, 'unreadable_answer', null],
    [{ status: 'reset' }, 'unreachable', null],
  ] as const)('reports %j without retrying', async (interference, reason, retryAfterMs) => {
    orsunpay.interfere = () => interference;
    await expect(look(orsunpay.pay(SALE))).rejects.toMatchObject({ reason, retryAfterMs });
    expect(orsunpay.reads).toBe(1);
  });

  it('never takes missing refunds for none', async () => {
    orsunpay.interfere = ({ path }) => (path.endsWith('/refunds') ? { status: 404 } : undefined);
    await expect(look(orsunpay.pay(SALE))).rejects.toMatchObject({ reason: 'unreadable_answer' });
  });

  it('keeps a reference within its path segment', async () => {
    const sale = orsunpay.pay(SALE);
    expect(await look({ providerReference: `${sale.providerReference}?x` })).toEqual({ kind: 'not_found' });
  });

  it('finds a sale by its order, and no payout', async () => {
    const sale = orsunpay.pay({ ...SALE, reference: 'ordre n°1 & limit=2+' });
    orsunpay.beginPayout(SALE);
    expect(await reader.findByOrder(sale.orderId, spend)).toEqual([sale.providerReference]);
    expect(await reader.findByOrder(SALE.reference, spend)).toEqual([]);
    expect(await reader.findByOrder('no-such-order', spend)).toEqual([]);
  });

  it('probes the key', async () => {
    await reader.probe(spend);
    orsunpay.apiKey = 'test_rotated';
    await expect(reader.probe(spend)).rejects.toMatchObject({ reason: 'key_refused' });
  });
});

describe("the walk over OrsunPay's changes", () => {
  const window = { from: after(TODAY, -DAY), to: after(TODAY, 1) };
  const payMany = (count: number) =>
    Array.from({ length: count }, (_, index) => orsunpay.pay({ ...SALE, reference: `order-${index}` }));

  async function walk() {
    const pages: ChangePage[] = [];
    do pages.push(await reader.changes(window, pages.at(-1)?.next ?? null, spend));
    while (pages.at(-1)?.next);
    return {
      payments: pages.flatMap((page) => page.payments),
      ledger: pages.flatMap((page) => page.ledger),
      gaps: pages.flatMap((page) => page.gap ?? []),
    };
  }

  it('reaches back 60 days before the window, and dates a refund apart from its sale', async () => {
    now = after(window.from, -60 * DAY - 1);
    orsunpay.pay({ ...SALE, reference: 'too-old' });
    now = after(window.from, -60 * DAY);
    const sale = orsunpay.pay(SALE);
    now = TODAY;
    sale.refund(2000);
    orsunpay.beginPayout({ ...SALE, reference: 'payout' }).succeed();

    const { payments, ledger } = await walk();
    expect(payments).toMatchObject([{ ownReference: 'order-1', refundedMinor: 2000 }]);
    expect(ledger).toMatchObject([
      { movement: { kind: 'capture', amountMinor: 4900, currency: 'EUR' }, occurredAt: sale.createdAt },
      { movement: { kind: 'refund', amountMinor: 2000, currency: 'EUR' }, occurredAt: TODAY },
    ]);
  });

  it('gives each sale once, for one read each and one per 50', async () => {
    const sales = payMany(120);
    const { payments } = await walk();
    expect(payments.map((payment) => payment.ownReference)).toEqual(sales.map((sale) => sale.orderId).reverse());
    expect(orsunpay.reads).toBe(123);
  });

  it('finishes although every tenth read fails', async () => {
    payMany(60);
    orsunpay.interfere = () => (orsunpay.reads % 10 === 0 && orsunpay.reads < 70 ? { status: 500 } : undefined);
    expect(await walk()).toMatchObject({ payments: { length: 60 }, gaps: [] });
  });

  it('fails, rather than ends, when the provider stays down', async () => {
    payMany(5);
    orsunpay.interfere = ({ path }) => (orsunpay.reads > 3 && path.endsWith('/refunds') ? { status: 500 } : undefined);
    await expect(walk()).rejects.toMatchObject({ reason: 'server_error' });
  });

  it('names a sale that it cannot read, and goes on to older ones', async () => {
    const [, broken] = payMany(3);
    distort(broken, { createdAt: 'yesterday' });
    const gaps = [expect.stringContaining(broken.providerReference)];
    expect(await walk()).toMatchObject({ payments: { length: 2 }, gaps });
  });
});
