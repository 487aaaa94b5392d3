import { describe, expect, it } from '@jest/globals';
import { DIFFERENCE, reconciling } from '../support/reconciling.js';
import { type Order, orderPath, useWorld } from '../support/world.js';

const world = useWorld();
const { retry } = reconciling(world);

const PAID = { status: 'paid', effects: 1, cases: [] };
const adminPath = (order: Order) => orderPath(order, '/v1/admin/orders');

async function recheck(order: Order, request?: object) {
  const answer = await world.as('support').post(`${adminPath(order)}/recheck`, request);
  await world.drain();
  return answer;
}

describe.each(['stripe', 'orsunpay'] as const)('a recheck at %s', (source) => {
  const provider = world.providers[source];

  it('finds the payment whose webhook never came, from the order alone, and changes nothing', async () => {
    const order = await world.placeOrder();
    const { providerReference } = provider.pay(order);

    await recheck(order);
    const { body } = await recheck(order);
    expect(body).toMatchObject({ differences: 1, payments: [{ source, providerReference, outcome: 'differs' }] });
    expect(await world.outcome(order)).toEqual({ status: 'unpaid', effects: 0, cases: [DIFFERENCE] });
    expect((await world.as('support').get(adminPath(order))).body.history).toContainEqual(
      expect.objectContaining({ actor: 'the-support', message: body.summary }),
    );

    await retry({ id: body.payments[0].caseId }, 'ops');
    expect(await world.outcome(order)).toEqual(PAID);
  });

  it('agrees with a payment that we know, until its refund is lost', async () => {
    const order = await world.placeOrder();
    const payment = provider.pay(order);
    await world.settle(source, payment.events);
    expect((await recheck(order, { source })).body).toMatchObject({ payments: [{ outcome: 'agrees' }], unasked: [] });

    payment.refund();
    await recheck(order, { source });
    expect(await world.outcome(order)).toEqual({ ...PAID, cases: [DIFFERENCE] });
  });

  it('opens no case for a decline', async () => {
    const order = await world.placeOrder();
    provider.begin(order).decline();
    expect((await recheck(order, { source })).body).toMatchObject({ differences: 0 });
    expect(await world.casesOf(order)).toEqual([]);
  });

  it("never gives an order another order's payment", async () => {
    const [order, other] = [await world.placeOrder(), await world.placeOrder()];
    const { body } = await recheck(order, { providerReference: provider.pay(other).providerReference });
    expect(body.payments).toMatchObject([{ orderReference: other.reference }]);

    await retry({ id: body.payments[0].caseId });
    expect(await world.outcome(order)).toEqual({ status: 'unpaid', effects: 0, cases: [] });
    expect(await world.outcome(other)).toEqual(PAID);
  });

  it('says so when the provider does not answer', async () => {
    provider.interfere = () => ({ status: 500 });
    const { body } = await recheck(await world.placeOrder(), { source });
    expect(body.unasked).toEqual([{ source, cause: 'No answer: server error.' }]);
    expect(body.summary).toContain('Not everything could be asked');
  });
});

describe('a recheck', () => {
  it('finds by its id a checkout that no search can', async () => {
    const order = await world.placeOrder();
    const payment = world.stripe.checkout(order, { referenceIn: 'client_reference_id' });
    payment.succeed();
    expect((await recheck(order, {})).body).toMatchObject({ payments: [], summary: expect.stringMatching(/its id/) });

    const { body } = await recheck(order, { providerReference: payment.sessionId });
    await retry({ id: body.payments[0].caseId });
    expect(await world.outcome(order)).toEqual(PAID);
  });

  it('says that a provider without a read API cannot be asked', async () => {
    const { body } = await recheck(await world.placeOrder(), { source: 'adyen' });
    expect(body.unasked).toEqual([{ source: 'adyen', cause: expect.stringContaining('next report') }]);
  });

  it('is refused for an unknown order or source', async () => {
    expect((await recheck(world.newOrder(), {})).body).toMatchObject({ status: 404, code: 'order_not_found' });
    const { body } = await recheck(await world.placeOrder(), { source: 'paypal' });
    expect(body).toMatchObject({ status: 404, code: 'source_not_found' });
  });
});
