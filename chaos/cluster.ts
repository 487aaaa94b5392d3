import { setTimeout as sleep } from 'node:timers/promises';
import { Agent, type Dispatcher, request } from 'undici';
import { queryDatabase } from '../test/support/databases.js';
import { type PrivatePostgres, type PrivateRedis, startPostgres, startRedis } from '../test/support/private-servers.js';
import { ServiceProcess } from '../test/support/service-process.js';
import { until } from '../test/support/until.js';

export type Part = 'web' | 'worker' | 'both';

/** No fault lasts this long, so a request that nobody has accepted by then shows a service that did not recover. */
export const GIVE_UP_MS = 180_000;

export interface Member {
  part: Part;
  process: ServiceProcess;
  isReady: boolean;
  /** A fault has it, and no other may. */
  isSpokenFor: boolean;
}

export function isAtWork({ isReady, isSpokenFor }: Member) {
  return isReady && !isSpokenFor;
}

/** Real processes on a PostgreSQL and a Redis of their own, behind a load balancer, under a supervisor. */
export class Cluster {
  readonly members: Member[] = [];
  /** Every process that there has been. */
  readonly processes: ServiceProcess[] = [];
  /** Processes that ended without being told to. */
  readonly ownDeaths: string[] = [];
  private readonly agent = new Agent({ headersTimeout: 30_000, connections: 128 });
  private readonly killed = new WeakSet<ServiceProcess>();
  private turn = 0;
  private stopping = false;

  private constructor(
    readonly postgres: PrivatePostgres,
    readonly redis: PrivateRedis,
    private readonly config: object,
    private readonly dist: string,
  ) {}

  /** All start at once on an empty database, and so race to migrate it. */
  static async start(parts: Part[], config: object, dist: string) {
    const cluster = new Cluster(...(await Promise.all([startPostgres(), startRedis()])), config, dist);
    cluster.members.push(...parts.map((part) => cluster.launch({ part })));
    await Promise.all(cluster.members.map((member) => member.process.ready));
    return cluster;
  }

  async stop() {
    this.stopping = true;
    await Promise.all(this.members.map((member) => this.kill(member)));
    await Promise.all([this.agent.destroy(), this.postgres.stop(), this.redis.stop()]);
  }

  kill(member: Member) {
    member.isReady = false;
    this.killed.add(member.process);
    return member.process.kill();
  }

  async freeze(member: Member, ms: number) {
    member.isSpokenFor = true;
    member.process.freeze();
    await sleep(ms);
    member.process.thaw();
    member.isSpokenFor = false;
  }

  whole() {
    return until(() => this.members.every(isAtWork), GIVE_UP_MS);
  }

  sql(text: string, values?: unknown[]) {
    return queryDatabase(this.postgres.url, text, values);
  }

  /** One try, at the next process that serves the web. Null if no answer came. */
  async send(method: Dispatcher.HttpMethod, path: string, headers: Record<string, string>, body?: string) {
    const serving = this.members.filter(({ part, isReady }) => part !== 'worker' && isReady);
    if (serving.length === 0) return null;
    const { url } = serving[this.turn++ % serving.length].process;
    try {
      const response = await request(url + path, { method, headers, body, dispatcher: this.agent });
      return { status: response.statusCode, text: await response.body.text() };
    } catch {
      return null;
    }
  }

  /** Repeats a request, as providers and shops do, until it gets an answer other than 503 or 408. That must be a success. */
  async insist(attempt: () => ReturnType<Cluster['send']>) {
    const deadline = Date.now() + GIVE_UP_MS;
    for (let pauseMs = 100; Date.now() < deadline; pauseMs = Math.min(2 * pauseMs, 3000)) {
      const answer = await attempt();
      if (answer && answer.status < 300) return answer.text;
      if (answer && answer.status !== 503 && answer.status !== 408)
        throw new Error(`A good request got ${answer.status}: ${answer.text}`);
      await sleep(pauseMs);
    }
    throw new Error(`No process accepted a request for ${GIVE_UP_MS / 1000} s`);
  }

  async api(token: string, method: Dispatcher.HttpMethod, path: string, body?: object) {
    const headers = { authorization: `Bearer ${token}` };
    return JSON.parse(await this.insist(() => this.send(method, path, headers, body && JSON.stringify(body))));
  }

  private launch(slot: Pick<Member, 'part'>): Member {
    const process = new ServiceProcess({
      config: this.config,
      dist: this.dist,
      only: slot.part === 'both' ? undefined : slot.part,
      env: { DATABASE_URL: this.postgres.url, REDIS_URL: this.redis.url },
      nodeFlags: ['--max-old-space-size=256'],
    });
    const member = Object.assign(slot, { process, isReady: false, isSpokenFor: false });
    this.processes.push(process);
    process.ready.then(
      () => (member.isReady = true),
      () => undefined, // Its end is dealt with below.
    );
    void process.ended.then((end) => {
      const foundDatabaseDown =
        !member.isReady && /database|connect|already released|ECONNRESET|EPIPE/i.test(process.log);
      if (!this.killed.has(process) && !foundDatabaseDown)
        this.ownDeaths.push(`A ${slot.part} process ended (${end}): ${process.log.slice(-1500)}`);
      member.isReady = false;
      if (!this.stopping) this.launch(member);
    });
    return member;
  }
}
