import { checkEffects, checkEvents, checkOrders, checkTotals, checkUnfinished } from './checks.js';
import { inflictFaults } from './faults.js';
import { pressRetry, reconcileAndApply, settle } from './operators.js';
import { type Findings, stage } from './run.js';

export const PROMISES = {
  events: '1. Every acknowledged event is stored, once',
  orders: "2. Each order's status and sums are the provider's",
  effects: '3. No second effect, none unpaid for, none forgotten',
  unfinished: '4. All that is unfinished has a reason, a next step and an owner',
  totals: '5. Month totals agree',
  leaks: '6. No name, address or secret is in the database, Redis or a log',
};

export interface Size {
  payments: number;
  kills: number;
  perSecond: number;
}

export function prove(seed: string, { payments, kills, perSecond }: Size, dist: string): Promise<Findings> {
  return stage({ seed, dist, parts: ['web', 'both', 'worker', 'worker'] }, async (run) => {
    const { cluster, outside, traffic } = run;
    const since = new Date(Date.now() - 1000);

    run.begin('paying under faults');
    outside.misbehave(run.dice.for('outside'), run.tally);
    const calm = new AbortController();
    const paid = traffic.run({ payments, perSecond, lossRate: 0.03 }).then(() => {
      outside.behave();
      calm.abort();
    });
    await Promise.all([paid, inflictFaults(run, payments, kills), pressRetry(run, calm.signal)]);
    run.begin('settling');
    await cluster.whole();
    await settle(run);
    // Reconciliation would hide a wrong result by curing it, so whoever lost no event must be right without it.
    const fullyTold = traffic.customers.filter(({ losesEvents }) => !losesEvents);
    const wrongBefore = (await checkOrders(run, fullyTold)).map((fault) => `Before reconciling, ${fault}`);

    run.begin('reconciling');
    await reconcileAndApply(run, since);

    run.begin('checking');
    return {
      [PROMISES.events]: await checkEvents(run),
      [PROMISES.orders]: [...wrongBefore, ...(await checkOrders(run, traffic.customers))],
      [PROMISES.effects]: await checkEffects(run),
      [PROMISES.unfinished]: await checkUnfinished(run),
      [PROMISES.totals]: await checkTotals(run, since),
      [PROMISES.leaks]: await run.leaks.findings(),
    };
  });
}
