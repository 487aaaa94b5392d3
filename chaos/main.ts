import { randomInt } from 'node:crypto';
import { Command, InvalidArgumentError, Option } from 'commander';
import { DIST } from '../test/support/service-process.js';
import { prove, type Size } from './proof.js';
import { allHold } from './run.js';
import { sabotage, SABOTAGES } from './sabotage.js';
import { soak } from './soak.js';

const FULL: Size = { payments: 100_000, kills: 100, perSecond: 200 };
const QUICK: Size = { payments: 2000, kills: 4, perSecond: 120 };

const options = new Command('npm run chaos --')
  .description('Runs Quittance through crashes, races and lost messages, then checks it against a model of the truth.')
  .option('--quick', `about a minute: ${QUICK.payments} payments and ${QUICK.kills} kills`)
  .option('--seed <text>', 'the same customers and faults again, although not the same timing (default: a new one)')
  .option('--payments <count>', `(default: ${FULL.payments})`, wholeNumber(100))
  .option('--kills <count>', `the other faults are in proportion (default: ${FULL.kills})`, wholeNumber(0))
  .option('--per-second <count>', `new payments (default: ${FULL.perSecond})`, wholeNumber(1))
  .addOption(
    new Option('--sabotage [safeguard]', 'take out a safeguard, and succeed only if the quick run catches that')
      .choices(['all', ...Object.keys(SABOTAGES)])
      .preset('all'),
  )
  .addOption(
    new Option('--soak [minutes]', 'instead, watch memory and Redis under a steady load')
      .preset('20')
      .argParser(wholeNumber(1))
      .conflicts(['quick', 'payments', 'kills', 'perSecond', 'sabotage']),
  )
  .parse()
  .opts<Partial<Size> & { quick?: true; seed?: string; sabotage?: string; soak?: number }>();

const seed = options.seed ?? String(randomInt(1e9));
const size = { ...(options.quick || options.sabotage ? QUICK : FULL), ...options };
console.log(`Seed ${seed}`);
// Exits rather than ends, since after a failure customers and faults may still be under way.
process.exit((await succeeds()) ? 0 : 1);

async function succeeds() {
  if (options.soak) return allHold(await soak(seed, options.soak, DIST));
  if (!options.sabotage) return allHold(await prove(seed, size, DIST));

  const caught = [];
  for (const name of options.sabotage === 'all' ? Object.keys(SABOTAGES) : [options.sabotage]) {
    caught.push(await sabotage(name, seed, size));
  }
  return caught.every(Boolean);
}

function wholeNumber(least: number) {
  return (text: string) => {
    if (/^\d+$/.test(text) && Number(text) >= least) return Number(text);
    throw new InvalidArgumentError(`It must be a whole number, ${least} or more.`);
  };
}
