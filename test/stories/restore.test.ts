import { execFileSync } from 'node:child_process';
import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import { MINUTE, SECOND } from '../../src/clock.js';
import { ShopSimulator } from '../../src/simulator/shop-simulator.js';
import { queryDatabase } from '../support/databases.js';
import { requireProgram } from '../support/private-servers.js';
import { type Order, useWorld } from '../support/world.js';

const idempotent = new ShopSimulator({ idempotent: true });
const blind = new ShopSimulator();
let liveFrom: string | undefined;
beforeAll(() => Promise.all([idempotent.start(), blind.start()]));
afterAll(() => Promise.all([idempotent.stop(), blind.stop()]));

const world = useWorld((file) => {
  file.targets.idempotent = { ...idempotent.targetSettings({ check: false }), idempotent: true };
  file.targets.blind = { ...blind.targetSettings({ check: false }), ...(liveFrom && { liveFrom }) };
});
const shops = [world.access, idempotent];
const targets = ['access', 'idempotent'];

function runClient(name: string, flags: string[], input?: Buffer) {
  const program = requireProgram(name, { debianPackage: 'postgresql-client' });
  return execFileSync(program, [...flags, '--dbname', world.databaseUrl], { input });
}

const backUp = () => runClient('pg_dump', ['--format=custom']);

async function replaceDatabase(backup: Buffer) {
  const name = new URL(world.databaseUrl).pathname.slice(1);
  await queryDatabase(process.env.TEST_POSTGRES_URL!, `DROP DATABASE ${name} WITH (FORCE)`);
  await world.drainAfter(2 * SECOND);
  await queryDatabase(process.env.TEST_POSTGRES_URL!, `CREATE DATABASE ${name}`);
  runClient('pg_restore', ['--single-transaction'], backup);
}

async function restore(backup: Buffer) {
  await world.stopServices();
  await replaceDatabase(backup);
  await world.addService();
}

async function expectOneEffectAtEach(order: Order, financialStatus = 'paid', status = 'done') {
  expect(await world.order(order)).toMatchObject({ financialStatus, fulfilments: [{ status }, { status }] });
  expect(shops.map((shop) => shop.effectsFor(order.reference))).toEqual([1, 1]);
  expect(await world.casesOf(order)).toEqual([]);
}

describe('a restored backup causes no second effect at a target that can be checked or is idempotent', () => {
  it.each(['stripe', 'adyen', 'orsunpay'] as const)('when it is from before a payment at %s', async (source) => {
    const order = await world.placeOrder({ targets });
    const backup = backUp();
    const { events } = world.providers[source].pay(order);
    await world.settle(source, events);

    await restore(backup);
    expect(await world.order(order)).toMatchObject({ financialStatus: 'unpaid' });
    await world.settle(source, events);
    await expectOneEffectAtEach(order);
  });

  it('when it is from a moment at which the fulfilment was owed', async () => {
    await Promise.all(shops.map((shop) => shop.goOffline()));
    const order = await world.placeOrder({ targets });
    await world.settle('stripe', world.stripe.pay(order).events);
    const backup = backUp();
    await Promise.all(shops.map((shop) => shop.comeBack()));
    await world.drainAfter(MINUTE);

    await restore(backup);
    await world.drain();
    await expectOneEffectAtEach(order);
  });

  it('when it is from before a revocation', async () => {
    const order = await world.placeOrder({ targets });
    const payment = world.stripe.pay(order);
    await world.settle('stripe', payment.events);
    const backup = backUp();
    await world.settle('stripe', payment.refund());

    await restore(backup);
    await world.settle('stripe', payment.events);
    await expectOneEffectAtEach(order, 'refunded', 'revoked');
    expect(shops.map((shop) => shop.revocationsFor(order.reference))).toEqual([1, 1]);
  });

  it('when the processes keep running, as in a failover to a replica that was behind', async () => {
    world.clock.advance(5 * SECOND);
    const order = await world.placeOrder({ targets });
    const backup = backUp();
    const { events } = world.stripe.pay(order);
    await world.settle('stripe', events);

    await replaceDatabase(backup);
    await world.settle('stripe', events);
    await expectOneEffectAtEach(order);
  });

  it('when it is from before the order, and the shop and reconciliation bring back what is missing', async () => {
    const [backup, from] = [backUp(), new Date(world.clock.now().getTime() - SECOND)];
    const order = await world.placeOrder({ targets });
    await world.settle('stripe', world.stripe.pay(order).events);

    await restore(backup);
    await world.placeOrder({ ...order, targets });
    const ops = world.as('ops');
    expect(await ops.post('/v1/admin/reconciliations', { source: 'stripe', from })).toMatchObject({ status: 202 });
    await world.drain();
    await ops.post('/v1/admin/cases/retry', { filter: { reason: 'reconciliation_difference' }, note: 'Restored' });
    await world.drain();
    await expectOneEffectAtEach(order);
  });
});

it('a target that is neither is kept from a second effect by a liveFrom that lasts for the catching up', async () => {
  const order = await world.placeOrder({ targets: ['blind'] });
  const backup = backUp();
  const payment = world.stripe.pay(order);
  await world.settle('stripe', payment.events);

  liveFrom = new Date(world.clock.now().getTime() + SECOND).toISOString();
  await restore(backup);
  await world.settle('stripe', payment.events);
  liveFrom = undefined;
  await world.restart();
  await world.settle('stripe', payment.refund(1000));

  expect((await world.order(order)).fulfilments).toMatchObject([{ status: 'shadowed' }]);
  expect(blind.effectsFor(order.reference)).toBe(1);
});
