import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import { once } from 'node:events';
import { createServer, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';
import { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { plainToInstance } from 'class-transformer';
import fc from 'fast-check';
import { after, DAY } from '../../clock.js';
import type { AdyenPayment } from '../../simulator/adyen/adyen-payment.js';
import { AdyenSimulator } from '../../simulator/adyen/adyen-simulator.js';
import { CUSTOMER } from '../../simulator/simulated-provider.js';
import { type Movement, sameFigures } from '../provider-payment.js';
import {
  type Fact,
  type PaymentDeriver,
  type Provider,
  type ReportRow,
  type Spend,
  UnreadableReport,
} from '../provider.js';
import { AdyenSettings } from './adyen-settings.js';
import { adyenProvider } from './adyen.provider.js';
import type { GoodRow } from './report-entry.js';

let now = new Date('2027-01-28T23:30:00Z');
const clock = { now: (): Date => now };
const automatic = new AdyenSimulator({ clock });
const manual = new AdyenSimulator({ clock, capture: 'manual' });
const connected: Provider[] = [];

beforeAll(() => Promise.all([automatic.start(), manual.start()]));
afterAll(() => Promise.all([automatic.stop(), manual.stop(), ...connected.map((provider) => provider.close())]));

function connect(simulator: AdyenSimulator, changes = {}): Provider & { payments: PaymentDeriver } {
  const provider = adyenProvider.connect(
    plainToInstance(AdyenSettings, { ...simulator.sourceSettings(), ...changes }),
    'test',
  );
  connected.push(provider);
  return provider as Provider & { payments: PaymentDeriver };
}

async function rowsOf(file: Readable | string[], simulator = automatic): Promise<ReportRow[]> {
  const rows: ReportRow[] = [];
  const stream = Array.isArray(file) ? Readable.from([file.join('\n')]) : file;
  for await (const batch of connect(simulator).payments.readReport(stream)) rows.push(...batch);
  return rows;
}

describe('webhooks and reports of the same payment', () => {
  type Step = (payment: AdyenPayment) => unknown;
  const [succeed, authorize]: [Step, Step] = [(p) => p.succeed(), (p) => p.authorize()];
  const refund: Step = (p) => p.refund(1000);
  const chargeback: Step[] = [succeed, (p) => p.dispute(), (p) => p.loseDispute()];

  const LIVES: [string, AdyenSimulator, Step[]][] = [
    ['paid', automatic, [succeed]],
    ['declined', automatic, [(p) => p.decline()]],
    ['declined, then paid', automatic, [(p) => p.decline(), succeed]],
    ['paid after its offer closed', automatic, [(p) => p.cancel(), succeed]],
    ['refunded in parts', automatic, [succeed, refund, refund, (p) => p.refund()]],
    [
      'a failed and a returned refund',
      automatic,
      [succeed, refund, (p) => p.failRefund(), refund, (p) => p.reverseRefund()],
    ],
    ['undone after capture', automatic, [succeed, refund, (p) => p.cancelOrRefund()]],
    ['a failed automatic capture', automatic, [succeed, (p) => p.failCapture()]],
    ['recaptured', automatic, [succeed, (p) => p.failCapture(), (p) => p.recapture()]],
    ['charged back', automatic, chargeback],
    ['charged back and reversed', automatic, [...chargeback, (p) => p.winDispute()]],
    ['charged back twice', automatic, [...chargeback, (p) => p.winDispute(), (p) => p.loseDispute()]],
    ['captured in parts', manual, [authorize, (p) => p.capture(2000), (p) => p.capture()]],
    ['partly captured, then expired', manual, [authorize, (p) => p.capture(2000), (p) => p.expire()]],
    ['cancelled', manual, [authorize, (p) => p.cancel()]],
    ['undone before capture', manual, [authorize, (p) => p.cancelOrRefund()]],
  ];

  it.each(LIVES)(
    '%s: the same figures from either or any mix, and movements equal to the ledger',
    async (_, adyen, steps) => {
      const provider = connect(adyen);
      const payment = adyen.begin({ reference: 'order-1', amountMinor: 4900, currency: 'EUR' });
      const [daily, batches]: [ReportRow[], ReportRow[]] = [[], []];
      for (const step of [...steps, () => undefined]) {
        batches.push(...(await rowsOf(adyen.publishSettlementReport().open(), adyen)));
        step(payment);
        daily.push(...(await rowsOf(adyen.publishAccountingReport().open(), adyen)));
        now = after(now, DAY);
      }
      const rows = [...daily, ...batches] as GoodRow[];
      expect(rows.filter((row) => 'problem' in row)).toEqual([]);
      expect(JSON.stringify(rows)).not.toContain(CUSTOMER.email);

      const heard = payment.events.map((event) => {
        const { headers, body } = event.sign();
        return (
          provider.receive({ headers, body: Buffer.from(body) }, now) as unknown as { events: [{ detail: Fact }] }
        ).events[0].detail;
      });
      const derive = (facts: Fact[]) => provider.payments.derive(payment.providerReference, facts);
      const factsOf = (some: ReportRow[]): Fact[] => (some as GoodRow[]).flatMap(({ facts }) => facts);
      const ours = derive(heard);
      fc.assert(
        fc.property(fc.subarray(factsOf(rows)), fc.subarray(heard), (someRows, someEvents) => {
          expect(sameFigures(derive([...heard, ...someRows]), ours)).toBe(true);
          expect(sameFigures(derive([...someEvents, ...factsOf(daily)]), ours)).toBe(true);
        }),
        { seed: 5, numRuns: 50 },
      );

      const listed = (movements: Omit<Movement, 'key'>[]): string[] =>
        movements
          .map(({ kind, amountMinor, occurredAt }) => `${occurredAt.toISOString()} ${kind} ${amountMinor}`)
          .sort();
      for (const source of [daily, batches, rows] as GoodRow[][]) {
        const ledger = new Map(source.flatMap(({ ledger: line }) => (line ? [[line.key, line] as const] : [])));
        const booked = [...ledger.values()].map(({ movement, occurredAt }) => ({
          ...(movement as Movement),
          occurredAt,
        }));
        expect(listed(booked)).toEqual(listed(ours.movements));
      }
    },
  );
});

describe('the rows of a report', () => {
  const OURS = automatic.account.name;
  const SETTLEMENT =
    'Merchant Account,Psp Reference,Merchant Reference,Creation Date,TimeZone,Type,Modification Reference,Gross Currency,' +
    'Gross Debit (GC),Gross Credit (GC),Net Currency,Net Debit (NC),Commission (NC),Markup (NC)';
  const ACCOUNTING =
    'Merchant Account,Psp Reference,Merchant Reference,Booking Date,TimeZone,Record Type,Modification Psp Reference,' +
    'Payment Currency,Received (PC),Authorised (PC),Captured (PC),Settlement Currency,Payable (SC),Markup (SC),Original Amount';
  const settlement = (rest: string, start = 'P1,order-1'): string[] => [
    SETTLEMENT,
    `${OURS},${start},2027-01-31 23:30:00,CET,${rest}`,
  ];
  const accounting = (rest: string, time = '2027-01-31 23:30:00,CET'): string[] => [
    ACCOUNTING,
    `${OURS},P1,order-1,${time},${rest}`,
  ];
  const CAPTURE = 'SentForSettle,C1,EUR,,-49,49,EUR,48,1,49';
  const problem = (cause: RegExp): object => ({ line: 2, problem: expect.stringMatching(cause) });
  const at = (instant: string): object => ({ ledger: { occurredAt: new Date(instant) } });

  // prettier-ignore
  it.each<[string, string[], object]>([
    ['gross counts, and fees stay in their own currency', settlement('Settled,C1,JPY,,3158,USD,,.1,0.044'), { covers: null, ledger: { movement: { amountMinor: 3158, currency: 'JPY' }, fee: { amountMinor: 14, currency: 'USD' } } }],
    ['a variant of a type', settlement('RefundedExternallyWithInfo,R1,EUR,3.1,,,,,'), { ledger: { movement: { kind: 'refund', amountMinor: 310 } } }],
    ['a charge of its own', settlement('Fee,Transaction Fees,EUR,,,USD,1.80,,', ','), { providerReference: null, ledger: { movement: null, fee: { amountMinor: 180 } } }],
    ['a payout', settlement('MerchantPayout,"TX1, batch 3",EUR,,,USD,400,,', ','), { facts: [], ledger: null }],
    ['an unknown type that moves money', settlement('Teleported,C1,EUR,,49,,,,'), problem(/^Type is not one that we know/)],
    ['a rounded payment reference', settlement('Settled,C1,EUR,,49,,,,', '4.52227E+15,order-1'), problem(/^Psp Reference "4.52227E\+15" was rounded/)],
    ['a rounded order reference', settlement('Settled,C1,EUR,,49,,,,', 'P1,1.2E+17'), problem(/^Merchant Reference .* was rounded/)],
    ['a refund without its reference', settlement('Refunded,,EUR,49,,,,,'), problem(/^Modification Reference is empty/)],
    ['no amount', settlement('Settled,C1,EUR,,,,,,'), problem(/^Gross Credit \(GC\) is empty/)],
    ['a chargeback without (PC) columns, less its fee', accounting('Chargeback,D1,EUR,,,,EUR,-27.50,7.50,49'), { facts: [{ amountMinor: 2000 }] }],
    ['a chargeback only in another currency', accounting('Chargeback,D1,JPY,,,,USD,-23.87,10.65,2000'), { facts: [{ marks: ['estimate'] }], ledger: null }],
    ['settlement of a capture booked earlier', accounting('Settled,C1,EUR,,0.00,-49,EUR,48,1,49'), { facts: [{ kind: 'capture' }], ledger: null }],
    ['a capture that is to be paid out in instalments', accounting('SettledInInstallments,C1,EUR,,,-49,,,,49'), { facts: [], ledger: null }],
    ['a refund of one', accounting('RefundedInInstallments,R1,EUR,,,49,,,,49'), { facts: [], ledger: null }],
    ['one instalment, which is no partial capture', settlement('SettledInstallment,C1,EUR,,7,,,,'), { facts: [], ledger: null }],
    ['one of a refund', settlement('RefundedInstallment,R1,EUR,7,,,,,'), { facts: [], ledger: null }],
    ['an attempt that went nowhere', accounting('Received,,EUR,49,,,,,,49'), { facts: [], covers: { from: new Date('2027-01-30T23:00Z'), to: new Date('2027-01-31T23:00Z') } }],
    ["the account's zone, where the row names none", accounting(CAPTURE, '2027-07-01 00:30:00,'), at('2027-06-30T22:30Z')],
    ['the first 02:30 when clocks go back', accounting(CAPTURE, '2027-10-31 02:30:00,CEST'), at('2027-10-31T00:30Z')],
    ['the second', accounting(CAPTURE, '2027-10-31 02:30:00,CET'), at('2027-10-31T01:30Z')],
    ['another zone, whose days are not ours', accounting(CAPTURE, '2027-07-01 00:30:00,PDT'), { ...at('2027-07-01T07:30Z'), covers: null }],
  ])('%s', async (_, lines, expected) => {
    expect(await rowsOf(lines)).toMatchObject([expected]);
  });

  it("skips other merchant accounts, but refuses a file that is all another's", async () => {
    const theirs = `Other,P2,order-2,2027-01-31 23:30:00,CET,${CAPTURE}`;
    expect(await rowsOf([...accounting(CAPTURE), theirs])).toMatchObject([{ providerReference: 'P1' }]);
    await expect(rowsOf([ACCOUNTING, theirs])).rejects.toThrow(UnreadableReport);
  });

  it('refuses what is no report', async () => {
    await expect(rowsOf(['<html>Please log in</html>'])).rejects.toThrow(UnreadableReport);
  });

  it.each([
    [
      'payments_accounting_report_2027_03_28.csv',
      { from: new Date('2027-03-27T23:00Z'), to: new Date('2027-03-28T22:00Z') },
    ],
    ['payments_accounting_report_filtered_2027_03_01_2027_03_28_A1.csv', null],
    ['payments_accounting_report_2027_02_30.csv', null],
    ['settlement_detail_report_batch_7.csv', null],
  ])('knows what %s covers', (name, window) => {
    expect(connect(automatic).payments.reportCovers(name)).toEqual(window);
  });
});

describe('downloading a report', () => {
  const spend: Spend = (request) => request();
  const download = async (name: string, changes = {}): Promise<string> =>
    text((await connect(automatic, changes).payments.downloadReport?.(name, spend)) as Readable);

  async function downloadFrom(listener: RequestListener): Promise<string> {
    const server = createServer(listener);
    await once(server.listen(0, '127.0.0.1'), 'listening');
    const reportUrl = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
    return download('settlement_detail_report_batch_1.csv', { reportUrl }).finally(() =>
      server.close().closeAllConnections(),
    );
  }

  it('fetches it by name from the configured host', async () => {
    const report = automatic.publishAccountingReport();
    expect(await download(report.name)).toBe(await text(report.open()));
  });

  it('is off without a key', () => {
    expect(connect(automatic, { reportApiKey: undefined }).payments.downloadReport).toBeNull();
  });

  it('tells a refused key from a rate limit and from a file that is not there', async () => {
    const { name } = automatic.publishAccountingReport();
    await expect(download(name, { reportApiKey: 'wrong' })).rejects.toMatchObject({ reason: 'key_refused' });
    await expect(download('settlement_detail_report_batch_0.csv')).rejects.toMatchObject({
      reason: 'unreadable_answer',
    });
    await expect(
      downloadFrom((_, response) => response.writeHead(429, { 'retry-after': '7' }).end()),
    ).rejects.toMatchObject({
      reason: 'rate_limited',
      retryAfterMs: 7000,
    });
  });

  it('follows no redirect', async () => {
    const readsBefore = automatic.reads;
    const redirected = downloadFrom((_, response) => response.writeHead(302, { location: automatic.url }).end());
    await expect(redirected).rejects.toMatchObject({ reason: 'unreadable_answer' });
    expect(automatic.reads).toBe(readsBefore);
  });

  it('does not take a broken download for a shorter report', async () => {
    const broken = downloadFrom((_, response) => response.write('Company Account,', () => response.destroy()));
    await expect(broken).rejects.toMatchObject({ reason: 'unreachable' });
  });
});
