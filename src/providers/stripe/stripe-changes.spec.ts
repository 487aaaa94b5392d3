import { describe, expect, it } from '@jest/globals';
import { after, DAY, HOUR, MINUTE } from '../../clock.js';
import { sum } from '../../money.js';
import type { StripePayment } from '../../simulator/stripe/simulated-stripe-payment.js';
import type { StripeSale } from '../../simulator/stripe/stripe-state.js';
import type { ProviderPayment } from '../provider-payment.js';
import type { ChangePage, JsonObject } from '../provider.js';
import { authorize, live, LIVES, succeed, USD } from '../../../test/support/stripe-lives.js';
import {
  lookAfterEvents,
  many,
  now,
  pass,
  reader,
  SALE,
  see,
  spend,
  stripe,
  useStripeReader,
} from '../../../test/support/stripe-reading.js';

useStripeReader();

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
