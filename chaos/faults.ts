import { setTimeout as sleep } from 'node:timers/promises';
import type { ShopCallType } from '../src/simulator/shop-simulator.js';
import { stallWrites } from '../test/support/databases.js';
import { until } from '../test/support/until.js';
import { GIVE_UP_MS, isAtWork } from './cluster.js';
import type { Run } from './run.js';

/** Longer than any lease, so that others have taken the work over by the time the sleeper wakes. */
const LONG_FREEZE_MS = 36_000;

/** Spreads every kind of fault over the traffic. The kinds run side by side, and so also strike together. */
export async function inflictFaults(run: Run, payments: number, kills: number) {
  const spread = async (name: string, times: number, fault: Fault, within: [number, number] = [0.2, 0.7]) => {
    const dice = run.dice.for(name);
    for (let index = 0; index < times; index++) {
      const at = (payments * (index + dice.between(...within))) / times;
      await until(() => run.traffic.payments >= at, Infinity);
      await fault({ ...run, dice });
      run.tally.add(name);
    }
  };
  const oncePer = (count: number) => Math.ceil(kills / count);
  await Promise.all([
    spread('processes killed', kills, kill),
    spread('freezes of both workers past their leases', oncePer(25), freezeWorkersWithAnswersInHand, [0.05, 0.1]),
    spread('processes frozen briefly', oncePer(8), freezeBriefly),
    spread('Redis flushes', oncePer(8), ({ cluster }) => cluster.redis.flush().catch(unlessDown)),
    spread('Redis outages', oncePer(16), (own) => takeDown(own.cluster.redis, own.dice.between(2000, 15_000))),
    spread('PostgreSQL crashes', oncePer(16), (own) => takeDown(own.cluster.postgres, own.dice.between(0, 2000))),
    spread('shop outages', oncePer(12), closeShop),
  ]);
}

type Fault = (run: Run) => Promise<unknown>;

const kill: Fault = async (run) => run.cluster.kill(await victim(run));

const freezeBriefly: Fault = async (run) => run.cluster.freeze(await victim(run), run.dice.between(500, 5000));

/**
 * The worst moment to fall asleep is between hearing "not done" and writing it down. So the shop turns calls away, which
 * makes checks fall due; the database stalls while those are answered; and the workers are frozen with them unrecorded.
 */
const freezeWorkersWithAnswersInHand: Fault = async ({ cluster, outside }) => {
  const workers = cluster.members.filter(({ part }) => part === 'worker');
  await until(() => workers.every(isAtWork), GIVE_UP_MS);
  for (const worker of workers) worker.isSpokenFor = true;

  const heard = { 'order.fulfil': 0, 'order.revoke': 0, 'order.check': 0 };
  outside.overrule = ({ type }) => {
    heard[type] += 1;
    return type === 'order.fulfil' ? { status: 503 } : {};
  };
  const hear = (type: ShopCallType, count: number, withinMs: number) => {
    heard[type] = 0;
    return until(() => heard[type] >= count, withinMs).then(
      () => true,
      () => false,
    );
  };

  // A crash of the database, or a lull in the traffic, can spoil a try.
  let resume;
  for (let tries = 0, isReady = false; tries < 4 && !isReady; tries++) {
    await resume?.();
    if (!(await hear('order.fulfil', 40, 10_000))) continue;
    resume = await stallWrites(cluster.postgres.url, 'history').catch(unlessDown);
    isReady = resume !== undefined && (await Promise.all([hear('order.check', 12, 4000), sleep(2000)]))[0];
  }
  outside.overrule = null;
  await Promise.all([...workers.map((worker) => cluster.freeze(worker, LONG_FREEZE_MS)), resume?.()]);
};

const closeShop: Fault = async ({ outside, dice }) => {
  const shop = dice.pick(Object.values(outside.shops));
  await shop.goOffline();
  await sleep(dice.between(1000, 5000));
  await shop.comeBack();
};

async function takeDown(server: { crash(): Promise<void>; restart(): Promise<void> }, ms: number) {
  await server.crash();
  await sleep(ms);
  await server.restart();
}

/** One that is at work, and not the last to serve the web: without traffic, the other faults would strike nothing. */
async function victim({ cluster, dice }: Run) {
  const candidates = () => {
    const atWork = cluster.members.filter(isAtWork);
    const workers = atWork.filter(({ part }) => part === 'worker');
    return atWork.length - workers.length > 1 ? atWork : workers;
  };
  await until(() => candidates().length > 0, GIVE_UP_MS);
  return dice.pick(candidates());
}

/** Another fault has got there first. */
function unlessDown() {
  return undefined;
}
