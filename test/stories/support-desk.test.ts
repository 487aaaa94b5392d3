import { describe, expect, it } from '@jest/globals';
import { DAY, MINUTE } from '../../src/clock.js';
import { orderPath, useWorld } from '../support/world.js';

describe('"I paid and have no access"', () => {
  const world = useWorld();
  const { stripe, access } = world;
  const support = world.as('support');
  const search = async (q: string, more = {}) =>
    (await support.get(`/v1/admin/search?${new URLSearchParams({ q, ...more })}`)).body;
  const matches = async (q: string) => (await search(q)).data.map(({ match }: any) => match);

  it('is answered by one response, with who did what and why', async () => {
    const order = await world.placeOrder({ reference: 'INV/2027 #7' });
    const payment = stripe.pay(order);
    access.interfere = () => ({ status: 400 });
    await world.settle('stripe', payment.events);
    const [{ id }] = await world.casesOf(order);
    access.interfere = null;
    await world.as('ops').post(`/v1/admin/cases/${id}/retry`, { note: 'The shop is mended.' });
    await world.drain();

    const { body: story } = await support.get(orderPath(order, '/v1/admin/orders'));
    expect(story).toMatchObject({
      registered: true,
      financialStatus: 'paid',
      fulfilments: [{ status: 'done' }],
      cases: [{ id, status: 'closed', reason: 'fulfilment_failed' }],
      historyTruncated: false,
    });
    expect([...new Set(story.history.map(({ kind }: any) => kind))]).toEqual(
      expect.arrayContaining(['order', 'delivery', 'payment', 'financial_status', 'fulfilment', 'case']),
    );
    expect(story.history[0].kind).toBe('order');
    expect(story.history.filter(({ kind }: any) => kind === 'delivery')).toHaveLength(payment.events.length);
    const retried = expect.objectContaining({ actor: 'the-ops', note: 'The shop is mended.', caseId: id });
    expect(story.history).toContainEqual(retried);
    expect((await support.get(`/v1/admin/cases/${id}`)).body.history).toContainEqual(retried);
  });

  it('is answered even if the shop never registered the order', async () => {
    const order = world.newOrder({ reference: 'Forgotten-1' });
    await world.settle('stripe', stripe.pay(order).events);

    expect((await search('forgot')).data).toMatchObject([{ orderReference: 'Forgotten-1', financialStatus: null }]);
    expect((await support.get(orderPath(order, '/v1/admin/orders'))).body).toMatchObject({
      registered: false,
      attempts: [{ capturedMinor: 4900 }],
      cases: [{ reason: 'order_unknown' }],
    });
    expect(await support.get('/v1/admin/orders/never-heard-of')).toMatchObject({ status: 404 });
  });

  it('counts an unregistered reference once towards a page, however many cases it has', async () => {
    const disputed = stripe.pay(world.newOrder({ reference: 'lost-1' }));
    disputed.dispute();
    await world.settle('stripe', [...disputed.events, ...stripe.pay(world.newOrder({ reference: 'lost-2' })).events]);
    expect(await world.casesOf({ reference: 'lost-1' })).toHaveLength(2);
    expect((await search('lost', { limit: '1' })).nextCursor).not.toBeNull();
  });

  it("finds the order by the provider's id of its payment, checkout or event", async () => {
    const order = await world.placeOrder();
    const payment = stripe.checkout(order);
    await world.settle('stripe', payment.succeed());
    const { checkoutReference } = (await world.order(order)).attempts[0];

    const ids = { payment: payment.providerReference, checkout: checkoutReference, event: payment.events[0].id };
    for (const [kind, id] of Object.entries(ids)) {
      expect((await search(` ${id}\n`)).data).toMatchObject([
        { kind, orderReference: order.reference, financialStatus: 'paid' },
      ]);
    }
  });

  it('finds references by their beginning, in any letter case, and takes no character for a wildcard', async () => {
    const references = ['AB-1', 'ab-1', 'Ab-2', 'ab-3', 'ab%', 'ab_', 'Übung-1'];
    for (const reference of references) await world.placeOrder({ reference });

    expect(await matches('aB-')).toEqual(['AB-1', 'ab-1', 'Ab-2', 'ab-3']);
    expect(await matches('ab%')).toEqual(['ab%']);
    expect(await matches('ab_')).toEqual(['ab_']);
    expect(await matches('übung')).toEqual(['Übung-1']);
    expect(await matches("' OR true --")).toEqual([]);

    const paged = [];
    for (let more: object | null = {}; more;) {
      const { data, nextCursor } = await search('ab-', { limit: '1', ...more });
      paged.push(...data.map(({ match }: any) => match));
      more = nextCursor && { cursor: nextCursor };
    }
    expect(paged).toEqual(['AB-1', 'ab-1', 'Ab-2', 'ab-3']);
  });

  it.each(['', 'q=', 'q=%00', 'q=a&q=b', 'q=a&cursor=AA'])('refuses the search "%s"', async (query) => {
    expect((await support.get(`/v1/admin/search?${query}`)).status).toBe(400);
  });
});

describe('the overview', () => {
  const world = useWorld((file) => {
    file.timeZone = 'Pacific/Auckland';
    file.owners = { ops: 'on-call' };
  });
  const { adyen, access } = world;
  const read = async (path: string) => (await world.as('ops').get(`/v1/admin/${path}`)).body;

  it('tells a user who they are, and which owners mean them', async () => {
    expect(await read('me')).toMatchObject({ role: 'ops', mode: 'test', myOwners: ['the-ops', 'ops', 'on-call'] });
  });

  it("counts by the shop's own days, and reads an outage as one line", async () => {
    world.clock.set('2027-03-01T11:30:00Z');
    await world.settle('adyen', adyen.pay(await world.placeOrder()).events);
    world.clock.advance(DAY);
    await access.goOffline();
    const waiting = [await world.placeOrder(), await world.placeOrder(), await world.placeOrder()];
    for (const order of waiting) await world.settle('adyen', adyen.pay(order).events);
    await world.as().post('/webhooks/stripe', '{}');
    await world.drainAfter(16 * MINUTE);

    const overview = await read('overview');
    expect(overview.days.slice(-2)).toEqual([
      { date: '2027-03-02', paid: 1, fulfilled: 1 },
      { date: '2027-03-03', paid: 3, fulfilled: 0 },
    ]);
    expect(overview.oldestWaiting).toMatchObject({ orderReference: waiting[0].reference, target: 'access' });
    expect(overview.sources.slice(0, 2)).toMatchObject([
      { name: 'stripe', lastEventAt: null, refusals: [{ cause: 'signature_missing', count: 1 }] },
      { name: 'adyen', lastEventAt: expect.stringContaining('2027-03-02'), refusals: [] },
    ]);
    expect((await read('cases/summary')).data).toMatchObject([
      { reason: 'fulfilment_delayed', owner: 'on-call', status: 'open', count: 3 },
    ]);

    const first = await read('cases?limit=2');
    const second = await read(`cases?limit=2&cursor=${first.nextCursor}`);
    expect([...first.data, ...second.data].map(({ orderReference }) => orderReference)).toEqual(
      waiting.map(({ reference }) => reference).reverse(),
    );
    expect(second.nextCursor).toBeNull();
  });
});
