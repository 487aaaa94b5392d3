import { once } from 'node:events';
import { request } from 'node:http';
import { Readable } from 'node:stream';
import { json } from 'node:stream/consumers';
import { afterEach, beforeEach, describe, expect, it } from '@jest/globals';
import { DAY, HOUR, MINUTE, SECOND } from '../../src/clock.js';
import { CUSTOMER } from '../../src/simulator/simulated-provider.js';
import { DIFFERENCE, INCOMPLETE, reconciling, textOf } from '../support/reconciling.js';
import { until } from '../support/until.js';
import { tokenOf, useWorld } from '../support/world.js';

const PAID = { status: 'paid', effects: 1, cases: [] };
const UNAPPLIED = { status: 'unpaid', effects: 0, cases: [DIFFERENCE] };

describe('a report', () => {
  const world = useWorld();
  const { adyen, adyenManual } = world;
  const { upload, send, download, runWith, runsOf, reconcile, retry, applyAll, dismissAll } = reconciling(world);
  world.clock.set('2027-02-01T11:00:00Z');
  beforeEach(() => world.clock.advance(DAY));
  afterEach(dismissAll);

  /** Today's, once the day is over. */
  function dailyReport(provider = adyen) {
    const today = world.clock.now();
    world.clock.advance(DAY);
    return provider.publishAccountingReport(today);
  }

  function beginUpload(headers = {}) {
    const options = { method: 'POST', headers: { authorization: `Bearer ${tokenOf('ops')}`, ...headers } };
    return request(`${world.url}/v1/admin/sources/adyen/reports`, options).on('error', () => undefined);
  }

  it('is downloaded from the configured host, never from the address in its event', async () => {
    const order = await world.placeOrder();
    adyen.pay(order);
    const report = dailyReport();
    const events = report.events.map((event) => event.with({ reason: `${adyenManual.url}/${report.name}` }));

    const run = await download('adyen', { ...report, events });
    expect(run).toMatchObject({ kind: 'download', status: 'complete', reportName: report.name, differences: 1 });
    expect(adyenManual.reads).toBe(0);
    expect(await world.outcome(order)).toEqual(UNAPPLIED);
  });

  it('that cannot be downloaded is tried again, then incomplete, and fetched by a retry of the case', async () => {
    const order = await world.placeOrder();
    adyen.pay(order);
    adyen.interfere = () => ({ status: 404 });
    const report = dailyReport();
    const { id, status } = await download('adyen', report);
    expect(status).toBe('running');
    await world.drainAfter(40 * SECOND);
    expect(await runWith(id)).toMatchObject({ status: 'incomplete', cause: expect.stringContaining(report.name) });

    await world.behave();
    await retry((await world.cases({ reason: INCOMPLETE }))[0], 'ops');
    expect(await world.outcome(order)).toEqual(UNAPPLIED);
  });

  it('counts a refund once, whether both reports list it, one is read twice, or its webhook follows', async () => {
    const order = await world.placeOrder();
    const payment = adyen.pay(order);
    await world.settle('adyen', payment.events);
    const lost = payment.refund(1000);
    const files = [await textOf(adyen.publishSettlementReport()), await textOf(adyen.publishAccountingReport())];

    for (const file of [...files, ...files]) await upload('adyen', file);
    expect(await world.casesOf(order, { status: 'closed' })).toEqual([]);
    await retry((await world.casesOf(order))[0]);
    await world.settle('adyen', lost);
    for (const file of files) expect(await upload('adyen', file)).toMatchObject({ differences: 0 });

    expect(await world.outcome(order)).toEqual({ status: 'partially_refunded', effects: 1, cases: [] });
    expect(await world.order(order)).toMatchObject({ capturedMinor: 4900, refundedMinor: 1000 });
    const origins = await world.sql(
      `SELECT DISTINCT fact ->> 'origin' AS origin FROM payment_facts WHERE provider_reference = $1 ORDER BY 1`,
      [payment.providerReference],
    );
    expect(origins.map(({ origin }) => origin)).toEqual(['accounting_report', 'settlement_report', 'webhook']);
  });

  it('changes no order before it is applied, even when another event of the payment arrives', async () => {
    const order = await world.placeOrder();
    const payment = adyenManual.begin(order);
    const authorisation = payment.authorize();
    payment.capture();
    await reconcile('adyen-manual');
    await world.settle('adyen-manual', authorisation);
    expect(await world.outcome(order)).toEqual({ ...UNAPPLIED, status: 'authorized' });
  });

  it('shows another amount than the webhook gave', async () => {
    const order = await world.placeOrder();
    const [authorisation] = adyen.pay({ ...order, amountMinor: 3900 }).events;
    await world.settle('adyen', [authorisation.with({ amountMinor: 4900 })]);
    await reconcile('adyen');
    expect(await world.casesOf(order)).toMatchObject([
      { details: { kind: 'amount', ours: { capturedMinor: 4900 }, provider: { capturedMinor: 3900 } } },
    ]);
  });

  it('shows that a payment from the test button is missing there', async () => {
    const [real, tried] = [await world.placeOrder(), await world.placeOrder()];
    const [authorisation] = adyen.pay(real).events;
    const button = authorisation.with({ pspReference: '8815000000000001', merchantReference: tried.reference });
    await world.settle('adyen', [authorisation, button]);

    const report = dailyReport();
    expect(await download('adyen', report)).toMatchObject({ status: 'complete', checked: 2, differences: 1 });
    await upload('adyen', await textOf(report), report.name);
    expect(await world.outcome(real)).toEqual(PAID);
    expect(await world.casesOf(tried)).toMatchObject([{ retryable: false, details: { kind: 'missing_there' } }]);
  });

  it('shows nothing missing merely because it is a batch, an unfinished day, or late', async () => {
    const [early, batch] = [adyen.publishAccountingReport(), adyen.publishSettlementReport()];
    await download('adyen', early);
    const yesterdays = adyen.publishAccountingReport(new Date(world.clock.now().getTime() - 400 * DAY));
    world.clock.advance(HOUR);
    const order = await world.placeOrder();
    await world.settle('adyen', adyen.pay(order).events);
    await upload('adyen', await textOf(early), early.name);
    world.clock.advance(3 * DAY);

    await download('adyen', batch);
    await download('adyen', yesterdays);
    expect(await world.outcome(order)).toEqual(PAID);
  });

  it("proves a recapture under the failed capture's own reference", async () => {
    const order = await world.placeOrder();
    const payment = adyenManual.pay(order);
    for (const act of [() => [], () => payment.failCapture(), () => payment.recapture({ sameReference: true })]) {
      act();
      await world.settle('adyen-manual', payment.events);
      world.clock.advance(5 * MINUTE);
    }
    await download('adyen-manual', dailyReport(adyenManual));
    expect(await world.outcome(order)).toMatchObject({ status: 'authorized', effects: 1 });

    await retry((await world.casesOf(order, { reason: DIFFERENCE }))[0]);
    expect(await world.outcome(order)).toEqual(PAID);
  });

  it("joins a payment's rows, however far apart they stand, and keeps nothing of the customer", async () => {
    const order = await world.placeOrder();
    const payment = adyen.pay(order);
    for (let each = 0; each < 1200; each++) adyen.begin(world.newOrder()).decline();
    payment.refund();

    expect(await reconcile('adyen')).toMatchObject({ rowsRead: 2404, checked: 1201, differences: 1 });
    await applyAll();
    expect(await world.outcome(order)).toEqual({ status: 'refunded', effects: 0, cases: [] });
    const [{ everything }] = await world.sql(`SELECT schema_to_xml('public', true, false, '') AS everything`);
    expect(everything).toContain(payment.providerReference);
    for (const planted of Object.values(CUSTOMER)) expect(everything).not.toContain(planted);
  });

  it('names a bad row by line and cause, compares the rest, and is incomplete until it is read whole', async () => {
    const [spoilt, sound] = [await world.placeOrder(), await world.placeOrder()];
    adyen.pay(spoilt);
    adyen.pay(sound);
    const file = await textOf(adyen.publishAccountingReport());
    const lines = file.split('\n');
    lines[3] = lines[3].replace(/\d{4}-\d\d-\d\d/, '01/02/2027');

    expect(await upload('adyen', lines.join('\n'))).toMatchObject({
      status: 'incomplete',
      cause: expect.stringContaining('line 4'),
      badRows: [{ line: 4, problem: expect.stringContaining('Booking Date') }],
    });
    expect(await world.outcome(sound)).toEqual(UNAPPLIED);

    world.clock.advance(DAY);
    for (let each = 0; each < 5; each++) adyen.begin(world.newOrder()).decline();
    await reconcile('adyen');
    expect(await world.cases({ reason: INCOMPLETE })).toHaveLength(1);
    await upload('adyen', file);
    expect(await world.cases({ reason: INCOMPLETE })).toEqual([]);
  });

  it("is incomplete under another day's name", async () => {
    adyen.begin(world.newOrder()).decline();
    const file = await textOf(adyen.publishAccountingReport());
    expect(await upload('adyen', file, 'payments_accounting_report_2027_01_05.csv')).toMatchObject({
      status: 'incomplete',
      cause: expect.stringContaining('the day that its name gives'),
    });
  });

  it('is incomplete if its upload breaks off', async () => {
    for (let each = 0; each < 1500; each++) adyen.begin(world.newOrder()).decline();
    const sending = beginUpload();
    sending.write(await textOf(adyen.publishAccountingReport()));
    await until(async () => (await runsOf('adyen'))[0]?.stage === 'receiving' && (await runsOf('adyen'))[0].rowsRead);
    sending.destroy();
    await until(async () => (await runsOf('adyen'))[0].status !== 'running');
    expect((await runsOf('adyen'))[0]).toMatchObject({
      status: 'incomplete',
      cause: expect.stringMatching(/broke off/),
    });
  });

  it('is refused, leaving no run, if it is no report, another account’s, over 1 GiB or for a source with an API', async () => {
    adyen.begin(world.newOrder()).decline();
    const file = await textOf(adyen.publishAccountingReport());
    const runs = await runsOf('adyen');

    for (const wrong of ['', 'a,b\n1,2\n', file.replaceAll(adyen.account.name, 'OtherECOM')]) {
      expect(await send('adyen', wrong)).toMatchObject({ status: 422, body: { code: 'report_unreadable' } });
    }
    expect(await send('stripe', file)).toMatchObject({ status: 409, body: { code: 'reports_not_supported' } });

    const huge = beginUpload({ 'content-length': 2 ** 30 + 1 });
    huge.write(file);
    const [answer] = (await once(huge, 'response')) as [Readable];
    expect(await json(answer)).toMatchObject({ status: 413, code: 'report_too_large' });
    huge.destroy();
    expect(await runsOf('adyen')).toEqual(runs);
  });
});

describe('the days of a source without a read API', () => {
  const world = useWorld((file) => {
    file.reconciliationSchedule = '0 4 * * *';
    file.sources = { adyen: file.sources.adyen };
  });
  const { adyen } = world;
  const { run, runsOf, download, upload } = reconciling(world);
  const noonOf = (day: number) => new Date(Date.UTC(2027, 2, day, 12));
  world.clock.set(noonOf(10));

  it('are not called clean before any report has been read', async () => {
    expect(await run('adyen')).toMatchObject({ status: 'incomplete', cause: expect.stringMatching(/No daily report/) });
  });

  it('hold no difference for a payment from before our time, though it is paid out in it', async () => {
    world.clock.set(noonOf(8));
    adyen.pay(world.newOrder());
    world.clock.set('2027-03-10T15:00:00Z');
    const batch = adyen.publishSettlementReport();
    world.clock.set('2027-03-11T02:00:00Z');

    for (const report of [batch, adyen.publishAccountingReport(noonOf(10))]) {
      expect(await download('adyen', report)).toMatchObject({ status: 'complete', checked: 1, differences: 0 });
    }
    expect(await world.cases()).toEqual([]);
  });

  it('make a scheduled run incomplete when the report of one is missing, until it is uploaded', async () => {
    world.clock.set('2027-03-13T02:00:00Z');
    await download('adyen', adyen.publishAccountingReport(noonOf(12)));
    await world.drainAfter(3 * HOUR);

    const cause = expect.stringContaining('2027-03-10 23:00 to 2027-03-11');
    expect((await runsOf('adyen'))[0]).toMatchObject({ status: 'incomplete', requestedBy: null, cause });
    expect(await world.cases()).toMatchObject([{ reason: INCOMPLETE, details: { cause } }]);

    const missing = adyen.publishAccountingReport(noonOf(11));
    await upload('adyen', await textOf(missing), missing.name);
    expect(await world.cases()).toEqual([]);
  });
});
