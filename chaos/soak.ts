import { execFileSync } from 'node:child_process';
import { checkEffects, checkEvents, checkOrders } from './checks.js';
import { settle } from './operators.js';
import { PROMISES } from './proof.js';
import { type Findings, stage } from './run.js';

const PER_SECOND = 10;
const SAMPLES = 80;
const MEGABYTE = 2 ** 20;

/** A steady trickle, with providers and shop misbehaving but no process harmed, to show what grows. */
export function soak(seed: string, minutes: number, dist: string): Promise<Findings> {
  return stage({ seed, dist, parts: ['web', 'worker'] }, async (run) => {
    const { cluster, outside, traffic } = run;
    const redis = (...command: string[]) =>
      execFileSync('redis-cli', ['-u', cluster.redis.url, ...command], { encoding: 'utf8' });
    const gauges = [
      ...cluster.members.map(({ part, process }) => ({
        name: `Resident MB of the ${part} process`,
        read: () => process.residentBytes() / MEGABYTE,
        slack: 10,
      })),
      { name: 'MB in Redis', read: () => Number(/used_memory:(\d+)/.exec(redis('info'))![1]) / MEGABYTE, slack: 0.2 },
      { name: 'Keys in Redis', read: () => Number(redis('dbsize')), slack: 3 },
    ];

    run.begin('soaking');
    const samples: number[][] = [];
    const sampler = setInterval(() => samples.push(gauges.map(({ read }) => read())), (minutes * 60_000) / SAMPLES);
    outside.misbehave(run.dice.for('outside'), run.tally);
    await traffic.run({ payments: minutes * 60 * PER_SECOND, perSecond: PER_SECOND, lossRate: 0 });
    clearInterval(sampler);
    outside.behave();
    await settle(run);

    // The first quarter is the warm-up.
    const growth = gauges.flatMap(({ name, slack }, index) => {
      const quarters = quarterMedians(samples.map((sample) => sample[index]));
      const line = `${name}, by quarter: ${quarters.map((value) => value.toFixed(1)).join(', ')}`;
      console.log(line);
      return quarters[3] - quarters[1] <= slack ? [] : line;
    });
    return {
      'Memory is flat, and Redis does not grow': growth,
      [PROMISES.events]: await checkEvents(run),
      [PROMISES.orders]: await checkOrders(run, traffic.customers),
      [PROMISES.effects]: await checkEffects(run),
      [PROMISES.leaks]: await run.leaks.findings(),
    };
  });
}

function quarterMedians(values: number[]) {
  const size = Math.floor(values.length / 4);
  return [0, 1, 2, 3].map((index) => values.slice(index * size, (index + 1) * size).sort((a, b) => a - b)[size >> 1]);
}
