import { describe, expect, it } from '@jest/globals';
import { SECOND } from '../../src/clock.js';
import { accessibilityFaults, sees, useBrowser } from '../support/browser.js';
import { gate } from '../support/until.js';
import { type Order, orderPath, useWorld, type World } from '../support/world.js';

const UNKNOWN = { payment: 'unknown', fulfilment: 'none' };
const UNPAID = { payment: 'unpaid', fulfilment: 'none' };
const RECEIVED = { payment: 'paid', fulfilment: 'pending' };
const COMPLETE = { payment: 'paid', fulfilment: 'done' };

const AS_JSON = { accept: 'application/json' };

/** What the customer is told when they come back, a few seconds after whatever happened last. */
async function returnTo(world: World, order: Order, query = '') {
  world.clock.advance(3 * SECOND);
  return (await world.as().get((await world.order(order)).returnPath + query, AS_JSON)).body;
}

describe('the customer returns', () => {
  const world = useWorld();
  const { stripe, adyen, orsunpay, access } = world;

  /** Every row that a business record has. */
  async function books() {
    const tables = await world.sql(`SELECT tablename FROM pg_tables WHERE schemaname = 'public'
                                    AND tablename NOT IN ('read_budgets', 'delivery_counts') ORDER BY 1`);
    return world.sql(tables.map(({ tablename }) => `SELECT t::text FROM ${tablename} t`).join(' UNION ALL '));
  }

  it('but nothing was paid', async () => {
    const order = await world.placeOrder();
    const { session } = stripe.checkout(order);
    expect(await returnTo(world, order, `?session_id=${session!.id}&redirect_status=succeeded`)).toEqual(UNPAID);
    expect(await returnTo(world, await world.placeOrder())).toEqual(UNKNOWN);
    await world.drain();
    expect(await world.outcome(order)).toEqual({ status: 'unpaid', effects: 0, cases: [] });
  });

  it.each<[string, string, (order: Order) => [any, string]]>([
    [
      'a Checkout Session',
      'stripe',
      (order) => {
        const payment = stripe.checkout(order);
        payment.succeed();
        return [payment, `?session_id=${payment.session!.id}`];
      },
    ],
    [
      'a PaymentIntent',
      'stripe',
      (order) => {
        const payment = stripe.pay(order);
        return [payment, `?payment_intent=${payment.providerReference}&payment_intent_client_secret=x`];
      },
    ],
    ['OrsunPay, with no parameter', 'orsunpay', (order) => [orsunpay.pay(order), '']],
  ])('from %s before its webhook: the page knows, and writes nothing', async (_, source, pay) => {
    const order = await world.placeOrder();
    const [payment, query] = pay(order);
    const before = await books();

    expect(await returnTo(world, order, query)).toEqual(RECEIVED);
    await world.drain();
    expect(await books()).toEqual(before);
    expect(await world.outcome(order)).toEqual({ status: 'unpaid', effects: 0, cases: [] });

    await world.settle(source, payment.events);
    expect(await returnTo(world, order, query)).toEqual(COMPLETE);
    expect(await world.outcome(order)).toEqual({ status: 'paid', effects: 1, cases: [] });
  });

  it('from Adyen, which cannot be asked: we do not know until its webhook', async () => {
    const order = await world.placeOrder();
    const { events } = adyen.pay(order);
    expect(await returnTo(world, order, '?resultCode=Authorised')).toEqual(UNKNOWN);
    await world.settle('adyen', events);
    expect(await returnTo(world, order)).toEqual(COMPLETE);
  });

  it("with another order's payment, or one that names none", async () => {
    const [order, other] = [await world.placeOrder(), await world.placeOrder()];
    for (const { providerReference } of [stripe.pay(other), stripe.pay({ ...order, reference: null })]) {
      expect(await returnTo(world, order, `?payment_intent=${providerReference}`)).toEqual(UNKNOWN);
    }
  });

  it('with a payment that paid another order, and was then edited to name this one', async () => {
    const [order, other] = [await world.placeOrder(), await world.placeOrder()];
    const payment = stripe.pay(other);
    await world.settle('stripe', payment.events);
    payment.editReference(order.reference);
    expect(await returnTo(world, order, `?payment_intent=${payment.providerReference}`)).toEqual(UNKNOWN);
    expect(await returnTo(world, other)).toEqual(COMPLETE);
  });

  it('from a checkout that names no order, and that the shop linked', async () => {
    const order = await world.placeOrder();
    const payment = stripe.checkout({ ...order, reference: null });
    const link = { source: 'stripe', providerReference: payment.session!.id };
    await world.as('shop').post(`${orderPath(order)}/attempts`, link);
    await world.drain();
    payment.succeed();
    expect(await returnTo(world, order)).toEqual(RECEIVED);
  });

  it('having paid the wrong amount', async () => {
    const order = await world.placeOrder();
    orsunpay.pay({ ...order, amountMinor: 3900 });
    expect(await returnTo(world, order)).toEqual({ payment: 'mismatched', fulfilment: 'none' });
  });

  it('while the shop is down, and again after a refund whose webhook was lost', async () => {
    const order = await world.placeOrder();
    const payment = stripe.pay(order);
    access.interfere = () => ({ status: 400 });
    await world.settle('stripe', payment.events);
    expect(await returnTo(world, order)).toEqual({ payment: 'paid', fulfilment: 'delayed' });
    payment.refund();
    expect(await returnTo(world, order)).toEqual({ payment: 'refunded', fulfilment: 'none' });
  });

  it('while the provider fails: an old decline is not passed off as the result, nor good news taken back', async () => {
    const order = await world.placeOrder();
    const payment = stripe.begin(order);
    await world.settle('stripe', payment.decline());
    expect(await returnTo(world, order)).toEqual(UNPAID);

    payment.succeed();
    stripe.interfere = () => ({ status: 500 });
    expect(await returnTo(world, order)).toEqual(UNKNOWN);
    stripe.interfere = null;
    expect(await returnTo(world, order)).toEqual(RECEIVED);
    stripe.interfere = () => ({ status: 500 });
    expect(await returnTo(world, order)).toEqual(RECEIVED);
  });

  it('while the provider hangs: the page does not', async () => {
    const order = await world.placeOrder();
    orsunpay.pay(order);
    const answer = gate();
    orsunpay.interfere = () => ({ holdUntil: answer.opened });
    expect(await returnTo(world, order)).toEqual(UNKNOWN);
    answer.open();
    expect(await returnTo(world, order)).toEqual(RECEIVED);
  });

  describe('in a browser', () => {
    const open = useBrowser();

    it('to a page that updates itself under its own security policy', async () => {
      const order = await world.placeOrder({ continueUrl: 'https://shop.example/library' });
      const page = await open(world.url + (await world.order(order)).returnPath);
      await sees(page.getByRole('status'), 'Checking your payment');
      await world.settle('adyen', adyen.pay(order).events);
      await sees(page.getByRole('status'), 'Your order is complete');
      expect(await page.getByRole('link').getAttribute('href')).toBe('https://shop.example/library');
      expect(await accessibilityFaults(page)).toEqual([]);
    });
  });

  it.each([
    ['de-AT,de;q=0.9,en;q=0.5', 'de', 'Zahlung erhalten'],
    ['fr,es-419;q=0.8', 'es', 'Pago recibido'],
    ['hu-HU', 'hu', 'A fizetés megérkezett'],
    ['ja', 'en', 'Payment received'],
  ])('speaking %s', async (accepted, language, heading) => {
    const order = await world.placeOrder();
    await world.settle('adyen', adyen.pay(order).events);
    const { body } = await world.as().get((await world.order(order)).returnPath, { 'accept-language': accepted });
    expect(body).toContain(`<html lang="${language}">`);
    expect(body).toContain(`<h1>${heading}</h1>`);
  });

  it("to a page that shows no more than the state, and keeps the shop's address text", async () => {
    const continueUrl = 'https://shop.example/thanks?a=1&b="onclick="alert(1)';
    const order = await world.placeOrder({ reference: 'secret-reference', continueUrl, data: { who: 'secret-data' } });
    const { returnPath } = await world.order(order);

    const { body, headers } = await world.as().get(returnPath);
    expect(body).not.toMatch(/secret-|49\.00|"onclick/);
    expect(body).toContain('href="https://shop.example/thanks?a=1&#38;b=&#34;onclick=&#34;alert(1)"');
    expect(headers.get('content-security-policy')).toMatch(/^default-src 'none'; (?!.*unsafe)/);
    expect(Object.fromEntries(headers)).toMatchObject({
      'referrer-policy': 'no-referrer',
      'cache-control': 'no-store',
    });
    expect((await world.as().get(returnPath, AS_JSON)).headers.get('access-control-allow-origin')).toBe('*');
  });

  it.each(['3b241101-e2bb-4255-8caf-4136c566a962', 'order-1', '%00'])('with the made-up token %s', async (token) => {
    expect(await world.as().get(`/return/${token}`)).toMatchObject({
      status: 404,
      body: expect.stringContaining('Link not recognised'),
    });
    expect((await world.as().get(`/return/${token}`, AS_JSON)).status).toBe(404);
  });
});

describe('a reload storm', () => {
  const world = useWorld((file) => (file.sources.stripe.readsPerSecond = 10));
  const { stripe } = world;

  async function readsFor(paths: string[]) {
    const before = stripe.reads;
    const answers = await Promise.all(paths.map((path) => world.as().get(path, AS_JSON)));
    expect(new Set(answers.map(({ status }) => status))).toEqual(new Set([200]));
    return stripe.reads - before;
  }

  it('costs a few reads, whether it varies the address or the order, and holds up no payment', async () => {
    const orders = await Promise.all(Array.from({ length: 60 }, () => world.placeOrder()));
    const paths = await Promise.all(orders.map(async (order) => (await world.order(order)).returnPath));
    const payment = stripe.pay(orders[0]);

    const same = paths.map(() => `${paths[0]}?payment_intent=${payment.providerReference}`);
    expect(await readsFor(same)).toBeLessThanOrEqual(5);
    expect(await readsFor(paths.map((_, n) => `${paths[1]}?payment_intent=pi_${n}`))).toBeLessThanOrEqual(10);
    expect(await readsFor(paths)).toBeLessThanOrEqual(25);
    expect(stripe.reads).toBeGreaterThan(0);

    await world.settle('stripe', payment.events);
    expect(await returnTo(world, orders[0])).toEqual(COMPLETE);
  });
});
