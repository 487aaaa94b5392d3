import { describe, expect, it } from '@jest/globals';
import { DAY, HOUR, MINUTE } from '../../src/clock.js';
import { CUSTOMER } from '../../src/simulator/simulated-provider.js';
import type { StripeEvent } from '../../src/simulator/stripe/simulated-stripe-event.js';
import { orderPath, useWorld } from '../support/world.js';

const world = useWorld((file, { stripe }) => {
  file.sources.connected = { ...stripe.sourceSettings(), account: 'acct_shop', readsPerSecond: 10_000 };
});
const { stripe } = world;

const FULFILLED = { status: 'paid', effects: 1, cases: [] };
const UNTOUCHED = { status: 'unpaid', effects: 0, cases: [] };

const only = (events: readonly StripeEvent[], prefix: string) => events.filter(({ type }) => type.startsWith(prefix));

async function casesOfPayment({ providerReference }: { providerReference: string }) {
  const cases: { providerReference: string; reason: string }[] = await world.cases();
  return cases.filter((each) => each.providerReference === providerReference).map(({ reason }) => reason);
}

async function fulfilledOrder() {
  const order = await world.placeOrder();
  const payment = stripe.pay(order);
  await world.settle('stripe', payment.events);
  return { order, payment };
}

describe('events', () => {
  it('of the session, the intent and the charge, each twice, fulfil once', async () => {
    const order = await world.placeOrder();
    const { events } = stripe.pay({ ...order, checkout: {} });
    for (const event of [...events.toReversed(), ...events]) await world.settle('stripe', [event]);
    expect(await world.outcome(order)).toEqual(FULFILLED);
    expect((await world.order(order)).attempts).toHaveLength(1);
  });

  describe.each(['thin', 'old'] as const)('in the %s format', (format) => {
    const inFormat = (events: readonly StripeEvent[]) => events.map((event) => event[format]());

    it.each(['payment_intent.succeeded', 'charge.succeeded', 'checkout.session.completed'])(
      'pay an order by %s alone',
      async (type) => {
        const order = await world.placeOrder();
        await world.settle('stripe', inFormat(only(stripe.pay({ ...order, checkout: {} }).events, type)));
        expect(await world.outcome(order)).toEqual(FULFILLED);
      },
    );

    it('tell of refunds and disputes', async () => {
      const { order, payment } = await fulfilledOrder();
      await world.settle('stripe', inFormat(only(payment.refund(900), 'refund.')));
      expect(await world.outcome(order)).toEqual({ ...FULFILLED, status: 'partially_refunded' });
      await world.settle('stripe', inFormat(payment.dispute(4000)));
      expect(await world.outcome(order)).toEqual({ status: 'disputed', effects: 1, cases: ['dispute'] });
    });
  });

  it('that reach a snapshot and a thin endpoint at once, under two ids, fulfil once', async () => {
    const order = await world.placeOrder();
    const twins = stripe.pay(order).events.flatMap((event) => [event, event.thin()]);
    await Promise.all(twins.map((event) => world.deliver('stripe', [event])));
    await world.drainAfter(MINUTE);
    expect(await world.outcome(order)).toEqual(FULFILLED);
  });

  it('of one type about one charge all count', async () => {
    const { order, payment } = await fulfilledOrder();
    for (const amountMinor of [1000, 1000]) await world.settle('stripe', only(payment.refund(amountMinor), 'charge.'));
    expect(await world.order(order)).toMatchObject({ financialStatus: 'partially_refunded', refundedMinor: 2000 });
  });

  it('that name only a charge reach its PaymentIntent', async () => {
    const { order, payment } = await fulfilledOrder();
    const events = payment.dispute().map((event) => event.edited((_, dispute) => (dispute.payment_intent = null)));
    await world.settle('stripe', events);
    expect(await world.outcome(order)).toEqual({ status: 'disputed', effects: 1, cases: ['dispute'] });
  });

  it('are believed in nothing that the API does not confirm', async () => {
    const order = await world.placeOrder();
    const [created] = stripe.begin(order).events;
    const boast = created.edited((event, intent) => {
      event.type = 'payment_intent.succeeded';
      Object.assign(intent, { status: 'succeeded', amount_received: 4900 });
    });
    await world.settle('stripe', [boast]);
    for (let minute = 0; minute < 4; minute++) await world.drainAfter(MINUTE);
    expect(await world.outcome(order)).toEqual(UNTOUCHED);
  });

  it('that are ahead of the API hold the fulfilment until it has caught up', async () => {
    const order = await world.placeOrder();
    const payment = stripe.pay(order);
    payment.refund();
    stripe.interfere = () => ({ stale: true });
    await world.settle('stripe', payment.events);
    stripe.interfere = null;
    await world.drainAfter(MINUTE);
    expect(await world.outcome(order)).toEqual({ status: 'refunded', effects: 0, cases: [] });
  });

  it('of half a megabyte are taken', async () => {
    const order = await world.placeOrder();
    const [succeeded] = only(stripe.pay(order).events, 'payment_intent.succeeded');
    await world.settle('stripe', [succeeded.edited((_, intent) => (intent.description = 'x'.repeat(500_000)))]);
    expect(await world.outcome(order)).toEqual(FULFILLED);
  });

  it('that are refused learn nothing of the secret from the answer', async () => {
    const { headers, body } = stripe.sign('{}', { secret: 'whsec_wrong' });
    const signature = `${headers['stripe-signature']},secret=whsec_***abcd`;
    const answer = await world.as().post('/webhooks/stripe', body, { ...headers, 'stripe-signature': signature });
    expect([400, 401]).toContain(answer.status);
    expect(JSON.stringify(answer.body)).not.toContain(stripe.webhookSecret.slice(-4));
  });
});

describe('Checkout', () => {
  it.each(['client_reference_id', 'metadata', 'payment_intent_data'] as const)(
    'names its order in %s, in one read',
    async (referenceIn) => {
      const order = await world.placeOrder();
      const reads = stripe.reads;
      await world.settle('stripe', only(stripe.pay({ ...order, checkout: { referenceIn } }).events, 'checkout.'));
      expect(await world.outcome(order)).toEqual(FULFILLED);
      expect(stripe.reads - reads).toBe(1);
    },
  );

  it('completes unpaid by bank debit, and succeeds days later', async () => {
    const order = await world.placeOrder();
    const payment = stripe.checkout(order);
    await world.settle('stripe', payment.process());
    expect(await world.outcome(order)).toEqual({ ...UNTOUCHED, status: 'pending' });
    await world.drainAfter(4 * DAY);
    await world.settle('stripe', only(payment.succeed(), 'checkout.'));
    expect(await world.outcome(order)).toEqual(FULFILLED);
  });

  it('completes unpaid by bank debit, and fails', async () => {
    const order = await world.placeOrder();
    const payment = stripe.checkout(order);
    await world.settle('stripe', payment.process());
    await world.settle('stripe', only(payment.decline(), 'checkout.'));
    expect(await world.outcome(order)).toEqual(UNTOUCHED);
  });

  it('expires without a case', async () => {
    const order = await world.placeOrder();
    await world.settle('stripe', stripe.checkout(order).cancel());
    await world.drainAfter(HOUR);
    expect(await world.outcome(order)).toEqual(UNTOUCHED);
  });

  it.each(['client_reference_id', 'payment_intent_data'] as const)(
    'with a coupon and tax pays an order for the subtotal, named in %s',
    async (referenceIn) => {
      const order = await world.placeOrder({ amountBasis: 'subtotal' });
      const { events } = stripe.pay({ ...order, checkout: { referenceIn, discountMinor: 900, taxMinor: 760 } });
      await world.settle('stripe', only(events, 'payment_intent.succeeded'));
      expect(await world.outcome(order)).toEqual(FULFILLED);
      expect(await world.order(order)).toMatchObject({ capturedMinor: 4760 });
    },
  );

  it('with a coupon does not pay an order that expects its whole amount', async () => {
    const order = await world.placeOrder();
    await world.settle('stripe', stripe.pay({ ...order, checkout: { discountMinor: 900 } }).events);
    expect(await world.outcome(order)).toEqual({ status: 'mismatched', effects: 0, cases: ['amount_mismatch'] });
  });

  it.each([5000, 4900])('does not pay an order for the subtotal with %i of a total of 5831', async (part) => {
    const order = await world.placeOrder({ amountBasis: 'subtotal' });
    const payment = stripe.checkout(order, { taxMinor: 931 });
    await world.settle('stripe', [...payment.authorize(), ...payment.capture(part)]);
    expect(await world.casesOf(order)).toMatchObject([{ details: { expectedMinor: 5831, capturedMinor: part } }]);
    expect(await world.outcome(order)).toEqual({ status: 'mismatched', effects: 0, cases: ['amount_mismatch'] });
  });

  it('with a 100% coupon has no PaymentIntent, and pays an order for the subtotal', async () => {
    const order = await world.placeOrder({ amountBasis: 'subtotal' });
    await world.settle('stripe', stripe.pay({ ...order, checkout: { discountMinor: 4900 } }).events);
    expect(await world.outcome(order)).toEqual(FULFILLED);
  });

  it('with a 100% coupon gives nothing away unasked, and says so', async () => {
    const order = await world.placeOrder();
    await world.settle('stripe', stripe.pay({ ...order, checkout: { discountMinor: 4900 } }).events);
    expect(await world.outcome(order)).toEqual({ status: 'mismatched', effects: 0, cases: ['amount_mismatch'] });
  });

  it('in the buyer’s own currency pays the order in the shop’s', async () => {
    const order = await world.placeOrder();
    const presentment = { amountMinor: 1_990_000, currency: 'HUF' };
    await world.settle('stripe', stripe.pay({ ...order, checkout: { presentment } }).events);
    expect(await world.outcome(order)).toEqual(FULFILLED);
  });

  it('by a cheap Payment Link whose buyer put in a dear order’s reference fulfils nothing', async () => {
    const order = await world.placeOrder({ amountBasis: 'subtotal' });
    await world.settle('stripe', stripe.pay({ ...order, amountMinor: 100, checkout: { paymentLink: true } }).events);
    expect(await world.outcome(order)).toEqual({ status: 'mismatched', effects: 0, cases: ['amount_mismatch'] });
  });

  it.each(['payment_intent.', 'checkout.'])('that was linked while open is paid by its %s events', async (prefix) => {
    const order = await world.placeOrder();
    const payment = stripe.checkout({ ...order, reference: null });
    await world
      .as('shop')
      .post(`${orderPath(order)}/attempts`, { source: 'stripe', providerReference: payment.sessionId });
    await world.drain();
    await world.settle('stripe', only(payment.succeed(), prefix));
    expect(await world.outcome(order)).toEqual(FULFILLED);
    expect((await world.order(order)).attempts).toMatchObject([{ providerReference: payment.providerReference }]);
  });

  it.each(['setup', 'subscription'] as const)('in %s mode pays no order, even a free one', async (mode) => {
    const order = await world.placeOrder({ amountBasis: 'subtotal' });
    const { events } = stripe.pay({ ...order, checkout: { mode, discountMinor: 4900 } });
    await world.settle('stripe', [...events, ...events.map((event) => event.thin())]);
    expect(await world.outcome(order)).toEqual(UNTOUCHED);
  });
});

describe('a hold', () => {
  it('fulfils nothing, although its charge says succeeded and its session says complete', async () => {
    const order = await world.placeOrder();
    const payment = stripe.checkout(order);
    await world.settle('stripe', payment.authorize());
    expect(await world.outcome(order)).toEqual({ ...UNTOUCHED, status: 'authorized' });
    await world.settle('stripe', payment.cancel());
    expect(await world.outcome(order)).toEqual(UNTOUCHED);
  });

  it('for the order’s amount that is captured in part is a mismatch', async () => {
    const order = await world.placeOrder();
    const payment = stripe.begin(order);
    await world.settle('stripe', [...payment.authorize(), ...payment.capture(3900)]);
    expect(await world.outcome(order)).toEqual({ status: 'mismatched', effects: 0, cases: ['amount_mismatch'] });
  });

  it.each([false, true])(
    'for more pays the order when just that is captured (old API: %s)',
    async (releaseAsRefund) => {
      const order = await world.placeOrder();
      const payment = stripe.begin({ ...order, amountMinor: 20_000 });
      await world.settle('stripe', [...payment.authorize(), ...payment.capture(4900, { releaseAsRefund })]);
      expect(await world.outcome(order)).toEqual(FULFILLED);
    },
  );

  it('that is captured in two parts fulfils after the second', async () => {
    const order = await world.placeOrder();
    const payment = stripe.begin(order);
    payment.authorize({ multicapture: true });
    await world.settle('stripe', payment.capture(2000, { final: false }));
    expect(await world.outcome(order)).toMatchObject({ effects: 0 });
    await world.settle('stripe', payment.capture());
    expect(await world.outcome(order)).toEqual(FULFILLED);
  });
});

describe('money that goes back, while the intent stays succeeded', () => {
  it('is summed over more refunds than a charge embeds', async () => {
    const { order, payment } = await fulfilledOrder();
    const events = Array.from({ length: 14 }, () => payment.refund(350));
    await world.settle('stripe', events[0]);
    expect(await world.outcome(order)).toEqual({ ...FULFILLED, status: 'refunded' });
    expect(world.access.revocationsFor(order.reference)).toBe(1);
  });

  it('revokes nothing while the refund is pending', async () => {
    const { order, payment } = await fulfilledOrder();
    await world.settle('stripe', payment.refund(4900, { pending: true }));
    expect(world.access.revocationsFor(order.reference)).toBe(0);
    await world.settle('stripe', payment.settleRefund());
    expect(world.access.revocationsFor(order.reference)).toBe(1);
  });

  it('is not what an inquiry is', async () => {
    const { order, payment } = await fulfilledOrder();
    await world.settle('stripe', payment.inquire());
    expect(await world.outcome(order)).toEqual({ ...FULFILLED, cases: ['dispute'] });
    await world.settle('stripe', payment.winDispute());
    expect(await world.outcome(order)).toEqual(FULFILLED);
  });

  it('is gone when a dispute is lost, although an event says that funds were reinstated', async () => {
    const { order, payment } = await fulfilledOrder();
    await world.settle('stripe', payment.dispute());
    const [closed] = payment.loseDispute();
    await world.settle('stripe', [closed.edited((event) => (event.type = 'charge.dispute.funds_reinstated'))]);
    expect(await world.outcome(order)).toEqual({ status: 'charged_back', effects: 1, cases: ['dispute'] });
    expect(world.access.revocationsFor(order.reference)).toBe(1);
  });

  it('returns when a lost dispute is won after all', async () => {
    const { order, payment } = await fulfilledOrder();
    await world.settle('stripe', [...payment.dispute(), ...payment.loseDispute()]);
    await world.settle('stripe', payment.winDispute());
    expect(await world.outcome(order)).toEqual({ ...FULFILLED, cases: ['paid_after_revocation'] });
  });

  it('is still disputed while the second of two disputes is open', async () => {
    const { order, payment } = await fulfilledOrder();
    await world.settle('stripe', [...payment.dispute(1000), ...payment.winDispute(), ...payment.dispute(2000)]);
    expect(await world.outcome(order)).toEqual({ status: 'disputed', effects: 1, cases: ['dispute'] });
  });
});

describe('whose payment it is', () => {
  it('stays with its order when its metadata is edited to name another', async () => {
    const { order, payment } = await fulfilledOrder();
    const other = await world.placeOrder();
    payment.editReference(other.reference);
    await world.settle('stripe', [payment.events[3].thin()]);
    expect(await world.outcome(order)).toEqual({ ...FULFILLED, cases: ['reference_conflict'] });
    expect(await world.outcome(other)).toEqual(UNTOUCHED);
  });

  it('is another system’s for a subscription’s renewal, and a question for any other that names no order', async () => {
    const sale = { ...world.newOrder(), reference: null };
    const [renewal, stray] = [stripe.pay({ ...sale, via: 'invoice' }), stripe.pay(sale)];
    await world.settle('stripe', [...renewal.events, ...stray.events]);
    expect(await casesOfPayment(renewal)).toEqual([]);
    expect(await casesOfPayment(stray)).toEqual(['payment_unreferenced']);
  });

  it.each(['invoice', 'charge'] as const)('is the order’s that a payment by %s names', async (via) => {
    const order = await world.placeOrder();
    const payment = stripe.pay({ ...order, via });
    await world.settle('stripe', payment.events);
    expect(await world.outcome(order)).toEqual(FULFILLED);
    await world.settle('stripe', only(payment.refund(), 'refund.'));
    expect(await world.outcome(order)).toEqual({ ...FULFILLED, status: 'refunded' });
  });

  it('is the connected account’s that the source follows', async () => {
    const order = await world.placeOrder();
    await world.settle('connected', stripe.pay({ ...order, account: 'acct_shop' }).events);
    expect(await world.outcome(order)).toEqual(FULFILLED);
  });

  it.each([
    ['another connected account’s', { account: 'acct_other' }],
    ['the platform’s own', {}],
    ['the other mode’s', { account: 'acct_shop', otherMode: true }],
  ])('is not the connected account’s if it is %s', async (_, owner) => {
    const order = await world.placeOrder();
    await world.settle('connected', stripe.pay({ ...order, ...owner }).events);
    expect(await world.outcome(order)).toEqual({ ...UNTOUCHED, cases: ['account_mismatch'] });
  });
});

it.each([
  ['JPY', 5000],
  ['ISK', 500],
  ['UGX', 180_000],
  ['MGA', 2_000_000],
  ['KWD', 15_250],
  ['IDR', 500_000_000_000],
])('reads %s %d in Stripe’s own decimals', async (currency, amountMinor) => {
  const order = await world.placeOrder({ currency, amountMinor });
  await world.settle('stripe', stripe.pay({ ...order, checkout: {} }).events);
  expect(await world.outcome(order)).toEqual(FULFILLED);
});

describe('a backlog', () => {
  /** 300 payments among as many abandoned ones, stored while no worker runs. Every tenth is already refunded. */
  async function backlog(checkout?: object) {
    await world.restart(undefined, { only: 'web' });
    const orders = await Promise.all(Array.from({ length: 300 }, () => world.placeOrder()));
    await Promise.all(
      orders.map((order, index) => {
        stripe.begin({ ...world.newOrder(), checkout });
        const payment = stripe.pay({ ...order, checkout });
        if (index % 10 === 0) payment.refund();
        return world.deliver('stripe', only(payment.events, 'payment_intent.succeeded'));
      }),
    );
    return orders;
  }

  async function workOff(orders: { reference: string }[], readsPerSecond = 10) {
    const reads = stripe.reads;
    await world.restart((file) => (file.sources.stripe.readsPerSecond = readsPerSecond));
    await world.drain();
    expect(orders.map(({ reference }) => world.access.effectsFor(reference))).toEqual(
      orders.map((_, index) => (index % 10 === 0 ? 0 : 1)),
    );
    return stripe.reads - reads;
  }

  it('is settled by a few pages', async () => {
    expect(await workOff(await backlog())).toBeLessThan(40);
  });

  it('of Checkout payments, which name their orders only on their sessions, is too', async () => {
    expect(await workOff(await backlog({}))).toBeLessThan(70);
  });

  it('is settled by single reads when lists fail', async () => {
    const orders = await backlog();
    stripe.interfere = ({ path }) => (path === '/v1/payment_intents' ? { status: 500 } : undefined);
    expect(await workOff(orders, 10_000)).toBeGreaterThan(300);
  });
});

it('has kept nothing of the customer, and no client secret', async () => {
  await fulfilledOrder();
  const tables = await world.sql(`SELECT tablename FROM pg_tables WHERE schemaname = 'public'`);
  const rows = await Promise.all(tables.map(({ tablename }) => world.sql(`SELECT * FROM "${tablename}"`)));
  const stored = JSON.stringify(rows);
  expect(stored).toContain('pi_');
  for (const planted of [CUSTOMER.name, CUSTOMER.email, '_secret_']) expect(stored).not.toContain(planted);
});
