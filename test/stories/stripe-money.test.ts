import { describe, expect, it } from '@jest/globals';
import { FULFILLED, fulfilledOrder, only, UNTOUCHED } from '../support/stripe-stories.js';
import { useWorld } from '../support/world.js';

const world = useWorld((file, { stripe }) => {
  file.sources.connected = { ...stripe.sourceSettings(), account: 'acct_shop', readsPerSecond: 10_000 };
});
const { stripe } = world;

async function casesOfPayment({ providerReference }: { providerReference: string }) {
  const cases: { providerReference: string; reason: string }[] = await world.cases();
  return cases.filter((each) => each.providerReference === providerReference).map(({ reason }) => reason);
}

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
    const { order, payment } = await fulfilledOrder(world);
    const events = Array.from({ length: 14 }, () => payment.refund(350));
    await world.settle('stripe', events[0]);
    expect(await world.outcome(order)).toEqual({ ...FULFILLED, status: 'refunded' });
    expect(world.access.revocationsFor(order.reference)).toBe(1);
  });

  it('revokes nothing while the refund is pending', async () => {
    const { order, payment } = await fulfilledOrder(world);
    await world.settle('stripe', payment.refund(4900, { pending: true }));
    expect(world.access.revocationsFor(order.reference)).toBe(0);
    await world.settle('stripe', payment.settleRefund());
    expect(world.access.revocationsFor(order.reference)).toBe(1);
  });

  it('is not what an inquiry is', async () => {
    const { order, payment } = await fulfilledOrder(world);
    await world.settle('stripe', payment.inquire());
    expect(await world.outcome(order)).toEqual({ ...FULFILLED, cases: ['dispute'] });
    await world.settle('stripe', payment.winDispute());
    expect(await world.outcome(order)).toEqual(FULFILLED);
  });

  it('is gone when a dispute is lost, although an event says that funds were reinstated', async () => {
    const { order, payment } = await fulfilledOrder(world);
    await world.settle('stripe', payment.dispute());
    const [closed] = payment.loseDispute();
    await world.settle('stripe', [closed.edited((event) => (event.type = 'charge.dispute.funds_reinstated'))]);
    expect(await world.outcome(order)).toEqual({ status: 'charged_back', effects: 1, cases: ['dispute'] });
    expect(world.access.revocationsFor(order.reference)).toBe(1);
  });

  it('returns when a lost dispute is won after all', async () => {
    const { order, payment } = await fulfilledOrder(world);
    await world.settle('stripe', [...payment.dispute(), ...payment.loseDispute()]);
    await world.settle('stripe', payment.winDispute());
    expect(await world.outcome(order)).toEqual({ ...FULFILLED, cases: ['paid_after_revocation'] });
  });

  it('is still disputed while the second of two disputes is open', async () => {
    const { order, payment } = await fulfilledOrder(world);
    await world.settle('stripe', [...payment.dispute(1000), ...payment.winDispute(), ...payment.dispute(2000)]);
    expect(await world.outcome(order)).toEqual({ status: 'disputed', effects: 1, cases: ['dispute'] });
  });
});

describe('whose payment it is', () => {
  it('stays with its order when its metadata is edited to name another', async () => {
    const { order, payment } = await fulfilledOrder(world);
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
