import { spawnSync } from 'node:child_process';
import { mkdtempSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { DIST } from '../test/support/service-process.js';
import { Cluster, type Part } from './cluster.js';
import { Dice } from './dice.js';
import { LeakSearch } from './leaks.js';
import { Outside } from './outside.js';
import { Tally } from './tally.js';
import { Traffic } from './traffic.js';

const PROGRESS_EVERY_MS = 15_000;

export interface Run {
  dice: Dice;
  tally: Tally;
  outside: Outside;
  cluster: Cluster;
  traffic: Traffic;
  leaks: LeakSearch;
  /** Names the phase in the lines of progress. */
  begin(phase: string): void;
}

/** What each check found wrong, by the promise that it checks. */
export type Findings = Record<string, string[]>;

/** Sets the stage, plays, prints the report and clears up. */
export async function stage(
  { seed, parts, dist }: { seed: string; parts: Part[]; dist: string },
  play: (run: Run) => Promise<Findings>,
): Promise<Findings> {
  const startedAt = Date.now();
  const [dice, tally, outside] = [new Dice(seed), new Tally(), new Outside()];
  await outside.start();
  const cluster = await Cluster.start(parts, outside.config(), dist);
  const traffic = new Traffic(cluster, outside, dice.for('customers'), tally);
  const leaks = new LeakSearch(cluster, outside.planted());

  let phase = '';
  const showProgress = () => {
    const seconds = String(Math.round((Date.now() - startedAt) / 1000)).padStart(5);
    console.log(
      `${seconds} s  ${phase}: ${traffic.payments} payments, ${tally.of('processes killed')} kills, ${traffic.underWay.size} customers under way`,
    );
  };
  const begin = (next: string) => {
    phase = next;
    showProgress();
  };
  const progress = setInterval(showProgress, PROGRESS_EVERY_MS);
  try {
    const findings = await play({ dice, tally, outside, cluster, traffic, leaks, begin });
    findings['No process ended by itself'] = cluster.ownDeaths;
    tally.add('payments', traffic.payments);
    tally.add('seconds', Math.round((Date.now() - startedAt) / 1000));
    console.log(['', ...tally.lines(), '', ...verdicts(findings), ''].join('\n'));
    if (dist === DIST && !allHold(findings)) keepEvidence(cluster);
    return findings;
  } catch (error) {
    keepEvidence(cluster);
    const errors = cluster.processes.flatMap(({ log }) => log.match(/^.*"level":"error".*$/gm) ?? []);
    console.log(["The last errors in the processes' logs:", ...errors.slice(-10)].join('\n'));
    throw error;
  } finally {
    clearInterval(progress);
    leaks.stop();
    await cluster.stop();
    await outside.stop();
  }
}

export function allHold(findings: Findings) {
  return Object.values(findings).every((faults) => faults.length === 0);
}

/** A seed cannot replay timing, so what went wrong has to be read from the orders' history. */
function keepEvidence({ postgres, processes }: Cluster) {
  const folder = mkdtempSync(join(tmpdir(), 'quittance-chaos-'));
  writeFileSync(join(folder, 'processes.log'), processes.map(({ log }) => log).join(''));
  spawnSync(postgres.program('pg_dump'), ['--file', join(folder, 'database.sql'), postgres.url]);
  console.log(`The logs and a dump of the database are in ${folder}`);
}

function verdicts(findings: Findings) {
  return Object.entries(findings).flatMap(([promise, faults]) => [
    faults.length === 0 ? `holds   ${promise}` : `BROKEN  ${promise} (${faults.length} times)`,
    ...faults.slice(0, 5).map((fault) => `          ${fault}`),
  ]);
}
