import { afterEach, beforeEach, describe, expect, it } from '@jest/globals';
import { after, DAY, HOUR, MINUTE, SECOND } from '../../src/clock.js';
import { DIFFERENCE, INCOMPLETE, reconciling } from '../support/reconciling.js';
import { gate, until } from '../support/until.js';
import { useWorld } from '../support/world.js';

describe.each([
  ['stripe', 101],
  ['orsunpay', 51],
] as const)('a run over %s', (source, twoPages) => {
  const world = useWorld((file) => (file.sources.orsunpay.lookBackDays = 1));
  const { run, runWith, runsOf, start, retry, dismissAll } = reconciling(world);
  const provider = world.providers[source];

  beforeEach(async () => {
    await world.drainAfter(2 * DAY);
    await run(source);
  });
  afterEach(async () => {
    await world.behave();
    await world.drainAfter(2 * HOUR);
    await run(source);
    await world.sql(`UPDATE cases SET status = 'closed', closed_at = now() WHERE reason = $1`, [DIFFERENCE]);
    await dismissAll();
  });

  /** Its lost payment is the oldest, and so on the second page. */
  async function twoPagesOfPayments() {
    const order = await world.placeOrder();
    provider.pay(order);
    world.clock.advance(MINUTE);
    for (let each = 1; each < twoPages; each++) provider.begin(world.newOrder());
    world.clock.advance(HOUR);
    return order;
  }

  const onSecondPage = (interference: object) => {
    const asked = { times: 0 };
    provider.interfere = ({ query }) => {
      if (!query.has('starting_after')) return undefined;
      asked.times += 1;
      return interference;
    };
    return asked;
  };

  it('is incomplete after half a minute if page 2 fails, and the next covers the window again', async () => {
    const order = await twoPagesOfPayments();
    const asked = onSecondPage({ status: 500 });
    const { id, from } = await run(source);
    for (const seconds of [1, 2, 4, 8]) await world.drainAfter(seconds * SECOND);
    expect(await runWith(id)).toMatchObject({ status: 'running' });
    for (const seconds of [16, 5]) await world.drainAfter(seconds * SECOND);

    const failed = await runWith(id);
    expect(failed).toMatchObject({ status: 'incomplete', cause: expect.stringContaining('server error') });
    expect(failed.summary).toMatch(/^Incomplete/);
    expect(asked.times).toBeLessThanOrEqual(6);
    const [incomplete] = await world.cases({ reason: INCOMPLETE });
    expect(incomplete).toMatchObject({ source, owner: 'ops', details: { cause: failed.cause } });

    await world.behave();
    expect(await retry(incomplete, 'finance')).toMatchObject({ status: 403 });
    expect(await retry(incomplete, 'ops')).toMatchObject({ status: 200 });
    expect((await runsOf(source))[0]).toMatchObject({ status: 'complete', from, requestedBy: 'the-ops' });
    expect(await world.cases({ reason: INCOMPLETE })).toEqual([]);
    expect(await world.outcome(order)).toEqual({ status: 'unpaid', effects: 0, cases: [DIFFERENCE] });
  });

  it('shows its progress, and goes on from the same page after a restart', async () => {
    const order = await twoPagesOfPayments();
    onSecondPage({ status: 503 });
    const halfway = await run(source);
    expect(halfway).toMatchObject({ status: 'running', stage: 'reading', summary: expect.stringMatching(/so far/) });
    expect(halfway.checked).toBeGreaterThanOrEqual(twoPages - 1);

    await world.stopServices();
    const resumed: boolean[] = [];
    provider.interfere = ({ query }) => void resumed.push(query.has('starting_after'));
    await world.addService();
    await world.drainAfter(5 * SECOND);

    expect(resumed[0]).toBe(true);
    expect(await runWith(halfway.id)).toMatchObject({ status: 'complete', differences: 1 });
    expect(await world.casesOf(order)).toHaveLength(1);
  });

  it('is taken over from a worker that hangs, whose late answer then counts for nothing', async () => {
    const order = await twoPagesOfPayments();
    const answer = gate();
    const asked = onSecondPage({ holdUntil: answer.opened });
    const { id } = (await start(source)).body;
    await until(() => asked.times > 0);

    provider.interfere = null;
    await world.addService();
    await until(async () => {
      world.clock.advance(MINUTE);
      return (await runWith(id)).status === 'complete';
    });
    const finished = await runWith(id);
    answer.open();
    await world.drain();
    await world.stopServices(1);

    expect(await runWith(id)).toEqual(finished);
    expect(await world.casesOf(order)).toHaveLength(1);
  });

  it('holds up no live payment, and takes what it read before that for no difference', async () => {
    const order = await world.placeOrder();
    const payment = provider.pay(order);
    world.clock.advance(SECOND);
    const answer = gate();
    let held = false;
    provider.interfere = ({ path }) => {
      if (held || !/payment_intents$|refunds$/.test(path)) return undefined;
      held = true;
      return { holdUntil: answer.opened };
    };
    const { id } = (await start(source)).body;
    await until(() => held);

    payment.refund(1000);
    await world.deliver(source, payment.events);
    await until(() => world.access.effectsFor(order.reference) === 1);
    answer.open();
    await world.drain();

    expect(await runWith(id)).toMatchObject({ status: 'complete', differences: 0 });
    expect(await world.outcome(order)).toEqual({ status: 'partially_refunded', effects: 1, cases: [] });
  });

  it('starts a little before the last one ended', async () => {
    const [last] = await runsOf(source);
    world.clock.advance(DAY);
    expect(new Date((await run(source)).from)).toEqual(after(new Date(last.to), -10 * MINUTE));
  });

  it('asks about our own unsettled payments, however old, and reports one that the provider does not know', async () => {
    const order = await world.placeOrder();
    const payment = provider.begin(order);
    await world.settle(source, payment.process());
    await world.drainAfter(3 * DAY);
    await run(source);

    provider.interfere = ({ path }) => (path.endsWith(payment.providerReference) ? { status: 404 } : undefined);
    expect(await run(source)).toMatchObject({ status: 'complete', differences: 1 });
    expect(await world.casesOf(order)).toMatchObject([
      { retryable: false, details: { kind: 'missing_there', provider: null } },
    ]);

    await world.behave();
    await world.settle(source, payment.succeed());
    expect(await world.outcome(order)).toEqual({ status: 'paid', effects: 1, cases: [] });
  });

  it('gives up at once on a refused key', async () => {
    provider.interfere = () => ({ status: 401 });
    expect(await run(source)).toMatchObject({ status: 'incomplete', cause: expect.stringContaining('key refused') });
  });
});

describe('a four-hour outage', () => {
  const world = useWorld();
  const { reconcile, applyAll } = reconciling(world);
  world.clock.set('2027-03-01T08:00:00Z');

  it.each(['stripe', 'adyen', 'orsunpay'] as const)(
    'at %s ends with each late order fulfilled once',
    async (source) => {
      await world.stopServices();
      const orders = [world.newOrder(), world.newOrder(), world.newOrder()];
      const payments = orders.map((order) => world.providers[source].pay(order));
      world.access.grantByHand(orders[0].reference);
      world.clock.advance(4 * HOUR);
      await world.addService();

      await world.placeOrder(orders[0]);
      await world.placeOrder(orders[1]);
      expect(await reconcile(source)).toMatchObject({ status: 'complete', differences: 3 });
      await applyAll();
      expect(await world.casesOf(orders[2])).toMatchObject([{ reason: 'order_unknown' }]);

      await world.placeOrder(orders[2]);
      for (const { events } of payments) await world.settle(source, events);
      for (const order of orders) expect(await world.outcome(order)).toEqual({ status: 'paid', effects: 1, cases: [] });
    },
  );
});

describe('the first run', () => {
  const world = useWorld();
  const { run, start, dismiss } = reconciling(world);

  it.each(['stripe', 'orsunpay'] as const)('of %s starts at its first use, unless given from', async (source) => {
    const order = await world.placeOrder();
    world.clock.advance(-3 * HOUR);
    const from = world.clock.now();
    world.providers[source].pay(order);
    world.clock.advance(3 * HOUR);

    expect(await run(source)).toMatchObject({ status: 'complete', differences: 0 });
    expect(await run(source, from)).toMatchObject({ status: 'complete', differences: 1 });
    await run(source);
    expect(await world.outcome(order)).toEqual({ status: 'unpaid', effects: 0, cases: [DIFFERENCE] });
  });

  it("after more than Stripe's 30 days is incomplete until a person has taken note, yet finds what it can", async () => {
    const order = await world.placeOrder();
    world.stripe.pay(order);
    world.clock.advance(40 * DAY);
    expect(await run('stripe')).toMatchObject({ status: 'incomplete', cause: expect.stringContaining('30 days') });
    expect(await world.casesOf(order)).toHaveLength(1);

    expect(await run('stripe')).toMatchObject({ status: 'complete' });
    const [incomplete] = await world.cases({ reason: INCOMPLETE });
    await dismiss(incomplete);
    await run('stripe');
    expect(await world.cases({ reason: INCOMPLETE })).toEqual([]);
  });

  it('is refused for an unknown source, or a from that is no past instant', async () => {
    expect(await start('paypal')).toMatchObject({ status: 404, body: { code: 'source_not_found' } });
    for (const from of ['2027-01-01', 'yesterday', '2027-02-30T00:00:00Z', after(world.clock.now(), HOUR)]) {
      expect(await start('stripe', from as Date)).toMatchObject({ status: 400 });
    }
  });
});

describe('the schedule', () => {
  const world = useWorld((file) => {
    Object.assign(file, { reconciliationSchedule: '0 4 * * *', timeZone: 'Europe/Berlin' });
    file.sources = { stripe: file.sources.stripe };
  });
  const { runsOf } = reconciling(world);
  world.clock.set('2027-03-01T12:00:00Z');

  it('runs once a day in the time zone, however many processes there are, and once after downtime', async () => {
    await world.addService();
    world.clock.set('2027-03-02T02:59:00Z');
    await world.drain();
    expect(await runsOf('stripe')).toEqual([]);
    await world.drainAfter(2 * MINUTE);
    await world.drainAfter(HOUR);
    expect(await runsOf('stripe')).toMatchObject([{ status: 'complete', requestedBy: null }]);

    const order = await world.placeOrder();
    await world.stopServices();
    world.stripe.pay(order);
    world.clock.advance(5 * DAY);
    await world.addService();
    await world.drain();
    expect(await runsOf('stripe')).toMatchObject([{ status: 'complete', differences: 1 }, {}]);
  });
});
