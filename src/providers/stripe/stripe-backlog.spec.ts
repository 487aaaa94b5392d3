import { describe, expect, it } from '@jest/globals';
import { HOUR, MINUTE, SECOND } from '../../clock.js';
import type { StripeSale } from '../../simulator/stripe/stripe-state.js';
import type { ProviderPayment } from '../provider-payment.js';
import type { Look } from '../provider.js';
import { live, LIVES } from '../../../test/support/stripe-lives.js';
import {
  lookAfterEvents,
  lookFor,
  many,
  pass,
  reader,
  SALE,
  see,
  spend,
  stripe,
  useStripeReader,
} from '../../../test/support/stripe-reading.js';

useStripeReader();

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
