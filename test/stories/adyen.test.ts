import { describe, expect, it } from '@jest/globals';
import { HOUR } from '../../src/clock.js';
import { CUSTOMER, type SignedDelivery } from '../../src/simulator/simulated-provider.js';
import { type Order, useWorld } from '../support/world.js';

const world = useWorld();
const { adyen, adyenManual } = world;

const PAID = { status: 'paid', effects: 1, cases: [] };
const UNPAID = { status: 'unpaid', effects: 0, cases: [] };

async function post({ headers, body }: SignedDelivery) {
  const response = await fetch(`${world.url}/webhooks/adyen`, { method: 'POST', headers, body });
  const answer = { status: response.status, text: await response.text() };
  await world.drain();
  return answer;
}

async function fulfilled(source: 'adyen' | 'adyen-manual' = 'adyen') {
  const order = await world.placeOrder();
  const payment = world.providers[source].pay(order);
  await world.settle(source, payment.events);
  expect(await world.outcome(order)).toEqual(PAID);
  return { order, payment };
}

const revocations = (order: Order) => world.access.revocationsFor(order.reference);

describe('a delivery from Adyen', () => {
  it('is accepted in the words that older webhooks look for, with colons in its reference', async () => {
    const order = await world.placeOrder({ reference: 'shop:2027\\ü:1' });
    expect(await post(adyen.pay(order).events[0].sign())).toEqual({ status: 200, text: '[accepted]' });
    expect(await world.outcome(order)).toEqual(PAID);
  });

  it.each<[string, (signed: SignedDelivery) => SignedDelivery]>([
    ['without Basic auth', ({ body }) => ({ headers: { 'content-type': 'application/json' }, body })],
    [
      'with "false" turned into "true"',
      ({ headers, body }) => ({ headers, body: body.replace('"success":"false"', '"success":"true"') }),
    ],
    ['as a form post', ({ headers }) => ({ headers, body: 'eventCode=AUTHORISATION&success=true' })],
  ])('is refused %s, and the refusal does not say [accepted]', async (_, spoil) => {
    const order = await world.placeOrder();
    const answer = await post(spoil(adyen.begin(order).decline()[0].sign()));
    expect([400, 401]).toContain(answer.status);
    expect(answer.text).not.toContain('[accepted]');
    expect(await world.order(order)).toMatchObject({ financialStatus: 'unpaid', attempts: [] });
  });

  it('counts for nothing if one of its items is forged, and for all if none is', async () => {
    const orders = [await world.placeOrder(), await world.placeOrder()];
    const [first, second] = orders.map((order) => adyen.pay(order).events[0].item());

    await post(adyen.account.deliver([first, { ...second, pspReference: 'FORGED' }]));
    for (const order of orders) expect(await world.outcome(order)).toEqual(UNPAID);

    await post(adyen.account.deliver([first, second, first]));
    for (const order of orders) expect(await world.outcome(order)).toEqual(PAID);
  });

  it("is accepted whatever it says, so that Adyen's queue moves on", async () => {
    const order = await world.placeOrder();
    const [authorisation] = adyen.pay(order).events;
    const oddities = [
      authorisation.with({ eventCode: 'INVENTED_TOMORROW' }),
      authorisation.with({ pspReference: 'test_AUTHORISATION_1' }),
      authorisation.with({
        eventCode: 'REFUND',
        pspReference: 'R1',
        originalReference: 'NEVER-HEARD-OF',
        merchantReference: '',
      }),
      authorisation.with({ amountMinor: -1 }),
    ];
    for (const event of oddities) expect(await post(event.sign())).toEqual({ status: 200, text: '[accepted]' });
    expect(await world.outcome(order)).toEqual(UNPAID);
    expect(await world.cases({ reason: 'event_unreadable' })).toHaveLength(1);
  });

  it.each([
    ["another merchant account's", { merchantAccountCode: 'SisterShopECOM' }],
    ["the other mode's", { live: true }],
  ])('pays nothing if it is %s, and does not hide the real one', async (_, changes) => {
    const order = await world.placeOrder();
    const [authorisation] = adyen.pay(order).events;
    await world.settle('adyen', [authorisation.with(changes)]);
    expect(await world.outcome(order)).toEqual({ ...UNPAID, cases: ['account_mismatch'] });
    await world.settle('adyen', [authorisation]);
    expect(await world.outcome(order)).toMatchObject({ status: 'paid', effects: 1 });
  });

  it('names its order by the signed reference, never by metadata', async () => {
    const [named, other] = [await world.placeOrder(), await world.placeOrder()];
    const additionalData = { 'metadata.order_reference': other.reference, merchantOrderReference: other.reference };
    await world.settle('adyen', [adyen.pay(named).events[0].with({ additionalData })]);
    expect([await world.outcome(named), await world.outcome(other)]).toEqual([PAID, UNPAID]);
  });

  it('from the test button does not pay an order that it names for another amount', async () => {
    const order = await world.placeOrder();
    await world.settle('adyen', adyen.pay({ ...order, amountMinor: 1000 }).events);
    expect(await world.outcome(order)).toEqual({ status: 'mismatched', effects: 0, cases: ['amount_mismatch'] });
  });
});

describe('an authorisation', () => {
  it.each(['before', 'after'])(
    'outranks a refusal of the same reference that arrives %s it, dated later',
    async (when) => {
      const order = await world.placeOrder();
      const payment = adyen.pay(order);
      world.clock.advance(HOUR);
      payment.decline();
      for (const event of when === 'after' ? payment.events : payment.events.toReversed())
        await world.settle('adyen', [event]);
      expect(await world.outcome(order)).toEqual(PAID);
    },
  );

  it.each(['before', 'after'])('outranks the closing of its offer that arrives %s it', async (when) => {
    const order = await world.placeOrder();
    const payment = adyen.begin({ ...order, method: 'pix' });
    const events = [...payment.cancel(), ...payment.succeed()];
    for (const event of when === 'before' ? events : events.toReversed()) await world.settle('adyen', [event]);
    expect(await world.outcome(order)).toEqual(PAID);
  });

  it('that was refused pays nothing', async () => {
    const order = await world.placeOrder();
    await world.settle('adyen', adyen.begin(order).decline());
    expect(await world.outcome(order)).toEqual(UNPAID);
  });

  it.each([
    ['ISK', 500, 50000],
    ['CLP', 500, 50000],
    ['IDR', 1500000, 15000],
    ['JPY', 5000, 5000],
    ['KWD', 1250, 1250],
  ])('in %s pays an order of %d minor units when Adyen writes %d', async (currency, amountMinor, value) => {
    const order = await world.placeOrder({ amountMinor, currency });
    const { events } = adyen.pay(order);
    expect(events[0].item().amount).toEqual({ currency, value });
    await world.settle('adyen', events);
    expect(await world.outcome(order)).toEqual(PAID);
  });

  it('of one part of a split payment fulfils nothing until the other arrives', async () => {
    const order = await world.placeOrder();
    const [giftCard] = adyen.pay({ ...order, amountMinor: 2000, method: 'givex', split: true }).events;
    const ofOrder = { pspReference: 'ADYENORDER1', amountMinor: 4900 };
    await world.settle('adyen', [giftCard, giftCard.with({ ...ofOrder, eventCode: 'ORDER_OPENED' })]);
    await world.settle('adyen', [giftCard.with({ ...ofOrder, eventCode: 'ORDER_CLOSED' })]);
    expect(await world.outcome(order)).toMatchObject({ status: 'mismatched', effects: 0 });
    expect(await world.casesOf(order, { status: 'open' })).toEqual([]);

    await world.settle('adyen', adyen.pay({ ...order, amountMinor: 2900, split: true }).events);
    expect(await world.outcome(order)).toEqual(PAID);
  });
});

describe('a capture', () => {
  it('is awaited under manual capture, in as many parts as it takes', async () => {
    const order = await world.placeOrder();
    const payment = adyenManual.begin(order);
    await world.settle('adyen-manual', payment.authorize());
    expect(await world.outcome(order)).toEqual({ ...UNPAID, status: 'authorized' });
    await world.settle('adyen-manual', payment.capture(2000));
    expect(await world.outcome(order)).toMatchObject({ status: 'mismatched', effects: 0 });
    await world.settle('adyen-manual', payment.capture(2900));
    expect(await world.outcome(order)).toEqual(PAID);
  });

  it('is not awaited for a method that has none', async () => {
    const order = await world.placeOrder();
    await world.settle('adyen-manual', adyenManual.begin({ ...order, method: 'blik' }).authorize());
    expect(await world.outcome(order)).toEqual(PAID);
  });

  it('may arrive before its authorisation', async () => {
    const order = await world.placeOrder();
    const [authorisation, capture] = adyenManual.pay(order).events;
    await world.settle('adyen-manual', [capture]);
    expect(await world.outcome(order)).toMatchObject({ status: 'unpaid', effects: 0 });
    await world.settle('adyen-manual', [authorisation]);
    expect(await world.outcome(order)).toEqual(PAID);
  });

  it('stands when the rest of the authorisation expires', async () => {
    const order = await world.placeOrder();
    const payment = adyenManual.begin({ ...order, amountMinor: 6000 });
    await world.settle('adyen-manual', [...payment.authorize(), ...payment.capture(4900), ...payment.expire()]);
    expect(await world.outcome(order)).toEqual(PAID);
  });

  it.each(['cancel', 'expire', 'cancelOrRefund'] as const)('is no longer awaited after %s', async (action) => {
    const order = await world.placeOrder();
    const payment = adyenManual.begin(order);
    await world.settle('adyen-manual', payment.authorize());
    await world.settle('adyen-manual', payment[action]());
    expect(await world.outcome(order)).toEqual(UNPAID);
  });

  it.each(['adyen', 'adyen-manual'] as const)(
    'at %s can fail after fulfilment, and a later one mend it',
    async (source) => {
      const { order, payment } = await fulfilled(source);
      await world.settle(source, payment.failCapture());
      expect(await world.outcome(order)).toEqual({ status: 'authorized', effects: 1, cases: ['payment_reversed'] });
      await world.settle(source, payment.recapture());
      expect(await world.outcome(order)).toEqual(PAID);
      expect([(await world.order(order)).capturedMinor, revocations(order)]).toEqual([4900, 0]);
    },
  );

  it('that is retried under the failed one’s reference goes to a person, not away as a duplicate', async () => {
    const { order, payment } = await fulfilled('adyen-manual');
    await world.settle('adyen-manual', payment.failCapture());
    await world.settle('adyen-manual', payment.recapture({ sameReference: true }));
    expect(await world.outcome(order)).toEqual({
      status: 'authorized',
      effects: 1,
      cases: ['payment_reversed', 'payment_uncertain'],
    });
  });
});

it.each(['REFUND', 'CAPTURE', 'CANCELLATION'] as const)(
  'changes nothing when Adyen refuses a %s request',
  async (request) => {
    const { order, payment } = await fulfilled();
    await world.settle('adyen', payment.refuse(request));
    expect(await world.outcome(order)).toEqual(PAID);
  },
);

describe('a refund', () => {
  it('joins its payment by originalReference, even if its own reference is another order’s', async () => {
    const [{ order, payment }, other] = [await fulfilled(), await fulfilled()];
    await world.settle('adyen', [payment.refund()[0].with({ merchantReference: other.order.reference })]);
    expect(await world.outcome(order)).toEqual({ ...PAID, status: 'refunded' });
    expect(await world.outcome(other.order)).toEqual(PAID);
    expect([revocations(order), revocations(other.order)]).toEqual([1, 0]);
  });

  it('waits for a payment that it overtook, which is then never fulfilled', async () => {
    const order = await world.placeOrder();
    const payment = adyen.pay(order);
    await world.settle('adyen', payment.refund());
    await world.settle('adyen', payment.events);
    expect(await world.outcome(order)).toEqual({ ...UNPAID, status: 'refunded' });
  });

  it.each(['failRefund', 'reverseRefund'] as const)('is undone by %s, although that says success', async (action) => {
    const { order, payment } = await fulfilled();
    await world.settle('adyen', payment.refund(2000));
    await world.settle('adyen', payment[action]());
    expect(await world.outcome(order)).toEqual({ ...PAID, cases: ['refund_failed'] });
    expect(await world.order(order)).toMatchObject({ refundedMinor: 0 });
  });

  it('is what cancel-or-refund means once the money is captured', async () => {
    const { order, payment } = await fulfilled();
    await world.settle('adyen', payment.cancelOrRefund());
    expect(await world.outcome(order)).toEqual({ ...PAID, status: 'refunded' });
    expect(revocations(order)).toBe(1);
  });
});

describe('a chargeback', () => {
  it('stands until it is reversed, and a second one is final, though neither names an originalReference', async () => {
    const { order, payment } = await fulfilled();
    await world.settle('adyen', payment.dispute());
    expect(await world.outcome(order)).toEqual({ status: 'disputed', effects: 1, cases: ['dispute'] });
    await world.settle('adyen', payment.loseDispute());
    expect(await world.outcome(order)).toEqual({ status: 'charged_back', effects: 1, cases: ['dispute'] });
    await world.settle('adyen', payment.winDispute());
    expect(await world.outcome(order)).toEqual({ ...PAID, cases: ['paid_after_revocation'] });
    await world.settle('adyen', payment.loseDispute());
    expect(await world.outcome(order)).toEqual({ status: 'charged_back', effects: 1, cases: ['dispute'] });
    expect(revocations(order)).toBe(1);
  });

  it('of a part revokes nothing', async () => {
    const { order, payment } = await fulfilled();
    await world.settle('adyen', [...payment.dispute(1000), ...payment.loseDispute()]);
    expect(await world.outcome(order)).toEqual({ status: 'charged_back', effects: 1, cases: ['dispute'] });
    expect(revocations(order)).toBe(0);
  });

  it('whose reversal names only the dispute goes to a person', async () => {
    const { order, payment } = await fulfilled();
    const [{ notice }] = payment.dispute();
    await world.settle('adyen', payment.loseDispute());
    await world.settle('adyen', [payment.winDispute()[0].with({ pspReference: notice.pspReference })]);
    expect(await world.outcome(order)).toMatchObject({ status: 'charged_back' });
    expect(JSON.stringify(await world.cases({ reason: 'payment_uncertain', status: 'open' }))).toContain(
      notice.pspReference,
    );
  });
});

it('keeps nothing of the customer or the card from events that it can read', async () => {
  const { payment } = await fulfilled();
  await world.settle('adyen', payment.dispute());
  const tables = await world.sql(`SELECT tablename FROM pg_tables WHERE schemaname = 'public'`);
  let stored = '';
  for (const { tablename } of tables) stored += JSON.stringify(await world.sql(`SELECT * FROM "${tablename}"`));
  expect(stored).toContain(payment.providerReference);
  for (const planted of [CUSTOMER.name, CUSTOMER.email, '03/2030']) expect(stored).not.toContain(planted);
});
