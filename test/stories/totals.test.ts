import { beforeAll, describe, expect, it } from '@jest/globals';
import { parse } from 'csv-parse/sync';
import { after, DAY } from '../../src/clock.js';
import type { SimulatedPayment } from '../../src/simulator/simulated-provider.js';
import { reconciling } from '../support/reconciling.js';
import { type Order, tokenOf, useWorld } from '../support/world.js';

const sums = (capturedMinor: number, refundedMinor = 0, chargedBackMinor = 0) => {
  return { capturedMinor, refundedMinor, chargedBackMinor, netMinor: capturedMinor - refundedMinor - chargedBackMinor };
};
const agreeing = (...amounts: Parameters<typeof sums>) => {
  return { ours: sums(...amounts), provider: sums(...amounts), difference: sums(0) };
};

describe.each(['stripe', 'adyen', 'orsunpay'] as const)('the totals of %s', (source) => {
  const world = useWorld((file) => {
    file.timeZone = 'Europe/Berlin';
    file.sources = { [source]: { ...file.sources[source], referencePrefix: 'order-' } };
  });
  const { run, download, applyAll } = reconciling(world);
  const provider = world.providers[source];
  world.clock.set('2026-11-30T12:00:00Z');

  const get = async (path: string) => (await world.as('finance').get(`/v1/admin/totals${path}`)).body;
  const rowOf = async (month: string, currency = 'EUR') =>
    (await get(`?month=${month}`)).data.find((row: any) => row.currency === currency);

  async function pay(at: string, terms: Partial<Order> = {}, { lost = false } = {}) {
    world.clock.set(at);
    const payment: SimulatedPayment = provider.pay(await world.placeOrder(terms));
    if (!lost) await world.settle(source, payment.events);
    return payment;
  }

  let reportedUntil = world.clock.now();
  async function reconcileAt(instant: string) {
    world.clock.set(instant);
    if (source !== 'adyen') return run(source);
    for (; after(reportedUntil, DAY / 2) < world.clock.now(); reportedUntil = after(reportedUntil, DAY)) {
      await download(source, world.adyen.publishAccountingReport(reportedUntil));
    }
  }

  let lost: SimulatedPayment;
  beforeAll(async () => {
    const december = await pay('2026-12-15T10:00:00Z');
    await pay('2026-12-16T10:00:00Z', { amountMinor: 5000, currency: 'JPY' });
    await pay('2026-12-17T10:00:00Z', { reference: 'kiosk-1', amountMinor: 700 });
    await pay('2026-12-17T11:00:00Z', { reference: 'kiosk-2', amountMinor: 300 }, { lost: true });
    await reconcileAt('2026-12-20T06:00:00Z');
    lost = await pay('2026-12-21T10:00:00Z', { amountMinor: 1500 }, { lost: true });
    await pay('2026-12-31T22:30:00Z', { amountMinor: 100 });
    await pay('2026-12-31T23:30:00Z', { amountMinor: 200 });
    world.clock.set('2027-01-02T10:00:00Z');
    await world.settle(source, december.refund(2000));
  });

  it('are marked incomplete while the provider has not been read to the end of the month', async () => {
    const { data, sources } = await get('?month=2026-12');
    expect(data).toMatchObject([{ complete: false }, { complete: false }]);
    expect(sources).toMatchObject([{ source, complete: false, unread: [{ to: '2026-12-31T23:00:00.000Z' }] }]);
    expect(await get('?month=2026-10')).toMatchObject({ data: [], sources: [{ complete: false }] });
  });

  it('keep currencies and other systems apart, in the time zone that they state', async () => {
    await reconcileAt('2027-01-03T06:00:00Z');
    expect(await get('?month=2026-12')).toMatchObject({
      timeZone: 'Europe/Berlin',
      from: '2026-11-30T23:00:00.000Z',
      datedBy: expect.stringContaining('booked'),
      data: [
        {
          ...{ source, currency: 'EUR', complete: true, ours: sums(5000), provider: sums(6500) },
          otherSystems: { ours: sums(700), provider: sums(1000) },
        },
        { source, currency: 'JPY', complete: true, ...agreeing(5000), otherSystems: null },
      ],
    });
  });

  it("put January's refund of a December sale into January", async () => {
    expect(await rowOf('2027-01')).toMatchObject({ ...agreeing(200, 2000), complete: false });
  });

  it('trace a difference to its payment and case, and agree once that is applied', async () => {
    const behind = `/payments?month=2026-12&source=${source}&currency=EUR`;
    const [{ id: caseId, orderReference }] = await world.cases();
    expect((await get(`${behind}&differing=true`)).data).toMatchObject([
      { providerReference: lost.providerReference, orderReference, caseId, difference: sums(-1500), differs: true },
    ]);
    const first = await get(`${behind}&limit=2`);
    const second = await get(`${behind}&limit=2&cursor=${first.nextCursor}`);
    const amounts = [...first.data, ...second.data].map((payment) => payment.provider.capturedMinor);
    expect(amounts.sort((a, b) => a - b)).toEqual([100, 1500, 4900]);
    expect((await get(`${behind}&otherSystems=true`)).data).toHaveLength(2);

    await applyAll();
    expect(await rowOf('2026-12')).toMatchObject(agreeing(6500));
  });

  it('come as CSV for a spreadsheet, whose negative amounts stay numbers', async () => {
    const { headers, body } = await world.as('finance').get('/v1/admin/totals?month=2027-01', { accept: 'text/csv' });
    expect(headers.get('content-disposition')).toContain('quittance-totals-2027-01.csv');
    expect(parse(body, { columns: true })).toMatchObject([
      { Source: source, Currency: 'EUR', 'Provider data': 'incomplete', 'Our net': '-18.00', 'Provider net': '-18.00' },
    ]);
  });

  if (source === 'orsunpay') {
    it('take in a refund of a sale from before the look-back', async () => {
      const payment = await pay('2027-02-02T10:00:00Z');
      await reconcileAt('2027-05-02T06:00:00Z');
      await world.settle(source, payment.refund());
      await reconcileAt('2027-05-03T06:00:00Z');
      expect(await rowOf('2027-05')).toMatchObject(agreeing(0, 4900));
    });
  } else {
    it('count a chargeback, and show fees apart and once', async () => {
      const payment: any = await pay('2027-02-02T10:00:00Z', { amountMinor: 10_000 });
      await world.settle(source, [...payment.dispute(), ...payment.loseDispute()]);
      await reconcileAt('2027-02-03T06:00:00Z');
      const row = await rowOf('2027-02');
      expect(row).toMatchObject(agreeing(10_000, 0, 10_000));
      expect(row.feesMinor).toBeGreaterThan(0);

      if (source === 'adyen') await download(source, world.adyen.publishSettlementReport());
      else await run(source, new Date('2027-02-01T00:00:00Z'));
      expect(await rowOf('2027-02')).toEqual(row);
    });
  }
});

describe('the totals', () => {
  const world = useWorld();

  it('hold no cell that a spreadsheet would run, and tell it their encoding', async () => {
    await world.sql(`INSERT INTO movements VALUES ('p', '=1+1', 'k', 'capture', 100, '@A1', '2020-01-15', false)`);
    const headers = { authorization: `Bearer ${tokenOf('finance')}` };
    const response = await fetch(`${world.url}/v1/admin/totals?month=2020-01&format=csv`, { headers });
    const text = Buffer.from(await response.arrayBuffer()).toString();
    expect(text).toMatch(/^\uFEFFMonth,.*\r\n2020-01,UTC,'=1\+1,'@A1,/);
  });

  it.each(['', '?month=2027-13', '?month=2027-1', '/payments?month=2027-01'])('are refused for "%s"', async (query) => {
    expect(await world.as('finance').get(`/v1/admin/totals${query}`)).toMatchObject({ status: 400 });
  });
});
