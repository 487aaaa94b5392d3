import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Cluster } from './cluster.js';

const PLACES = ['Redis', 'the database', 'the logs'] as const;
type Place = (typeof PLACES)[number];

/** Searches for planted names and secrets: in every command that Redis gets, a dump of the database, and every log. */
export class LeakSearch {
  private readonly needles: [what: string, needle: string][];
  private readonly found = new Set<string>();
  private readonly searched = new Set<Place>();
  private monitor: ChildProcess | undefined;
  private watching = true;

  constructor(
    private readonly cluster: Cluster,
    planted: Record<string, string>,
  ) {
    const all = { ...planted, "the database's password": new URL(cluster.postgres.url).password };
    // A dump shows binary columns in hexadecimal.
    this.needles = Object.entries(all).flatMap(([what, text]) =>
      [text, Buffer.from(text).toString('hex')].map((needle): [string, string] => [what, needle]),
    );
    void this.watchRedis();
  }

  async findings() {
    const { postgres, processes } = this.cluster;
    const dump = spawn(postgres.program('pg_dump'), [postgres.url], { stdio: ['ignore', 'pipe', 'inherit'] });
    const [[code]] = await Promise.all([once(dump, 'exit'), this.searchLines('the database', dump.stdout)]);
    if (code !== 0) throw new Error('pg_dump failed');
    for (const { log } of processes) this.search('the logs', log);

    const unsearched = PLACES.filter((place) => !this.searched.has(place));
    return [
      ...this.found,
      ...unsearched.map((place) => `Nothing of ours was seen in ${place}, so it was not searched`),
    ];
  }

  stop() {
    this.watching = false;
    this.monitor?.kill();
  }

  /** Jobs live for milliseconds, so looking afterwards would prove nothing. */
  private async watchRedis() {
    while (this.watching) {
      const monitor = spawn('redis-cli', ['-u', this.cluster.redis.url, 'monitor'], {
        stdio: ['ignore', 'pipe', 'ignore'],
      });
      this.monitor = monitor;
      await this.searchLines('Redis', monitor.stdout);
      await sleep(200);
    }
  }

  private async searchLines(place: Place, input: Readable) {
    await once(
      createInterface({ input }).on('line', (line) => this.search(place, line)),
      'close',
    );
  }

  private search(place: Place, text: string) {
    if (/quittance:|order-\d|"Ready"/.test(text)) this.searched.add(place);
    for (const [what, needle] of this.needles) if (text.includes(needle)) this.found.add(`${what} is in ${place}`);
  }
}
