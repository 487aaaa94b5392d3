import { beforeEach, describe, expect, it } from '@jest/globals';
import { MINUTE } from '../../src/clock.js';
import type { ShopCallType, ShopInterference } from '../../src/simulator/shop-simulator.js';
import { startRedis } from '../support/private-servers.js';
import { gate, until } from '../support/until.js';
import { type Order, useWorld } from '../support/world.js';
import { useProcesses } from '../support/world-processes.js';

const world = useWorld((file, { access }) => {
  file.targets.blind = access.targetSettings({ check: false });
});
const startProcess = useProcesses(world);
const FULFILLED = { status: 'paid', effects: 1, cases: [] };

// Until it takes over, the world's own service does no work, and its clock is that of the real processes.
beforeEach(async () => {
  world.clock.set(new Date());
  await world.restart(undefined, { only: 'web' });
});

/** Long enough for any lease to end, and then for a lost call to be given up on. */
async function takeOver() {
  await world.restart();
  await world.drainAfter(MINUTE);
  await world.drainAfter(MINUTE);
}

async function paidOrder(target = 'access', url?: string) {
  const order = await world.placeOrder({ targets: [target] });
  const payment = world.stripe.pay(order);
  await world.deliver('stripe', payment.events, url);
  return { order, payment };
}

function holdCalls(type: ShopCallType, interference: ShopInterference = {}) {
  const { opened, open } = gate();
  world.access.interfere = (call) => (call.type === type ? { ...interference, holdUntil: opened } : undefined);
  return open;
}

function callOf(type: ShopCallType, { reference }: Order) {
  return until(() => world.access.callsFor(reference).some((call) => call.type === type));
}

/** Resolves once a read is being held, with the function that lets it go. Later reads pass. */
function holdNextRead() {
  const { opened, open } = gate();
  return new Promise<() => void>((resolve) => {
    world.stripe.interfere = () => {
      world.stripe.interfere = null;
      resolve(open);
      return { holdUntil: opened };
    };
  });
}

describe('kill -9', () => {
  it('loses nothing just after the event was acknowledged', async () => {
    const web = await startProcess({ only: 'web' });
    const { order } = await paidOrder('access', web.url);
    await web.kill();
    expect(await world.outcome(order)).toMatchObject({ status: 'unpaid', effects: 0 });

    await takeOver();
    expect(await world.outcome(order)).toEqual(FULFILLED);
  });

  it('loses nothing while the payment is claimed and being read', async () => {
    const { order } = await paidOrder();
    const held = holdNextRead();
    const worker = await startProcess({ only: 'worker' });
    await held;
    await worker.kill();
    expect(await world.outcome(order)).toMatchObject({ status: 'unpaid', effects: 0 });

    await takeOver();
    expect(await world.outcome(order)).toEqual(FULFILLED);
  });

  it('loses nothing between the financial commit and the call', async () => {
    await world.access.goOffline();
    const { order } = await paidOrder();
    const worker = await startProcess({ only: 'worker' });
    await until(async () => (await world.order(order)).financialStatus === 'paid');
    await worker.kill();
    await world.access.comeBack();

    await takeOver();
    expect(await world.outcome(order)).toEqual(FULFILLED);
  });

  it.each([
    ['that took effect sends nothing more', 'access', true, FULFILLED],
    ['that took no effect sends it again', 'access', false, FULFILLED],
    [
      'to a target that cannot be asked leaves it to a person',
      'blind',
      true,
      { ...FULFILLED, cases: ['fulfilment_unknown'] },
    ],
  ])('during a call %s', async (_, target, act, outcome) => {
    holdCalls('order.fulfil', { act });
    const { order } = await paidOrder(target);
    const worker = await startProcess({ only: 'worker' });
    await callOf('order.fulfil', order);
    await worker.kill();
    await world.behave();

    await takeOver();
    expect(await world.outcome(order)).toEqual(outcome);
  });
});

describe('a worker that was frozen until its lease was gone', () => {
  it('does not write the old state that it had read', async () => {
    const worker = await startProcess({ only: 'worker' });
    const { order, payment } = await paidOrder();
    await until(async () => (await world.order(order)).fulfilments[0]?.status === 'done');

    const held = holdNextRead();
    await world.deliver('stripe', payment.refund(2000).slice(0, 1));
    const answerRead = await held;
    worker.freeze();
    await world.deliver('stripe', payment.refund());
    await takeOver();
    answerRead();

    expect(await worker.stop()).toBe(0);
    expect(await world.outcome(order)).toEqual({ status: 'refunded', effects: 1, cases: [] });
  });

  it('does not act on the "not done" that it had been told', async () => {
    const answerCheck = holdCalls('order.check');
    // A capture from before a worker's start is checked first.
    world.clock.advance(-MINUTE);
    const { order } = await paidOrder();
    world.clock.advance(MINUTE);
    const worker = await startProcess({ only: 'worker' });
    await callOf('order.check', order);
    worker.freeze();
    await world.behave();
    await takeOver();
    answerCheck();

    expect(await worker.stop()).toBe(0);
    expect((await world.order(order)).fulfilments).toMatchObject([{ status: 'done' }]);
    await world.drain();
    expect(await world.outcome(order)).toEqual(FULFILLED);
  });
});

describe('SIGTERM', () => {
  it.each(['up', 'down'])('waits for a call under way and records its answer, with Redis %s', async (state) => {
    const answerCall = holdCalls('order.fulfil');
    const redis = await startRedis();
    const service = await startProcess({ env: { REDIS_URL: redis.url } });
    if (state === 'down') await redis.crash();
    const { order } = await paidOrder('blind', service.url);
    await callOf('order.fulfil', order);

    const stopped = service.stop();
    await until(() => service.log.includes('Finishing the work in hand'));
    answerCall();

    expect(await stopped).toBe(0);
    await redis.stop();
    expect((await world.order(order)).fulfilments).toMatchObject([{ status: 'done' }]);
    expect(await world.outcome(order)).toEqual(FULFILLED);
  });
});
