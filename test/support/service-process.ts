import { type ChildProcess, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, writeFileSync } from 'node:fs';
import type { Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';

export const DIST = fileURLToPath(new URL('../../dist', import.meta.url));

export interface ProcessOptions {
  /** The content of the configuration file. */
  config: object;
  /** DATABASE_URL, REDIS_URL, PORT (by default a free one), LOG_LEVEL. None of the four is inherited. */
  env?: Record<string, string | undefined>;
  only?: 'web' | 'worker';
  dist?: string;
  nodeFlags?: string[];
  /** Where the embedded database goes. By default a folder that is deleted with the process. */
  cwd?: string;
}

/** `quittance serve`, as built, in a process of its own that never outlives this one. */
export class ServiceProcess {
  /** Known once it is `ready`. */
  url!: string;
  /** All that it has written to stdout and stderr. */
  log = '';
  /** Rejects, with the log, if the process ends first. */
  readonly ready: Promise<void>;
  /** Its exit code, or the signal that ended it. */
  readonly ended: Promise<number | NodeJS.Signals>;
  private readonly child: ChildProcess;

  static async start(options: ProcessOptions) {
    const service = new ServiceProcess(options);
    await service.ready;
    return service;
  }

  constructor({ config, env, only, dist = DIST, nodeFlags = [], cwd }: ProcessOptions) {
    const folder = mkdtempSync(join(tmpdir(), 'quittance-process-'));
    const file = join(folder, 'quittance.yaml');
    writeFileSync(file, JSON.stringify(config));

    const command = [join(dist, 'cli/main.js'), 'serve', '--config', file, ...(only ? ['--only', only] : [])];
    const defaults = { HOST: '127.0.0.1', PORT: '0', LOG_LEVEL: 'info', DATABASE_URL: '', REDIS_URL: '' };
    this.child = spawn(process.execPath, [...nodeFlags, ...command], {
      cwd: cwd ?? folder,
      env: { ...process.env, ...defaults, ...env },
      stdio: ['ignore', 'pipe', 'pipe'],
    });
    this.ended = once(this.child, 'close').then(([code, signal]) => code ?? signal);
    cleanUpAfter(this.child, folder);

    this.ready = new Promise((resolve, reject) => {
      for (const input of [this.child.stdout!, this.child.stderr!]) {
        createInterface({ input }).on('line', (line) => {
          this.log += `${line}\n`;
          if (!line.includes('"msg":"Ready"')) return;
          this.url = JSON.parse(line).url;
          resolve();
        });
      }
      void this.ended.then((end) => reject(new Error(`The service ended (${end}) before it was ready:\n${this.log}`)));
    });
    // A process may be killed on purpose while nobody waits for it.
    this.ready.catch(() => undefined);
  }

  get pid() {
    return this.child.pid!;
  }

  get isRunning() {
    return this.child.exitCode === null && this.child.signalCode === null;
  }

  kill() {
    this.child.kill('SIGKILL');
    return this.ended;
  }

  /** Lets it finish the work in hand. */
  stop() {
    this.child.kill('SIGTERM');
    this.thaw();
    return this.ended;
  }

  freeze() {
    this.child.kill('SIGSTOP');
  }

  thaw() {
    this.child.kill('SIGCONT');
  }

  residentBytes() {
    return 1024 * Number(execFileSync('ps', ['-o', 'rss=', '-p', String(this.pid)], { encoding: 'utf8' }));
  }
}

/** A shell that waits for a line saying that the child has ended. If its input ends instead, we have died, and it kills the child. */
function cleanUpAfter(child: ChildProcess, folder: string) {
  const janitor = spawn('sh', ['-c', 'read _ || kill -9 "$0"; rm -rf "$1"', String(child.pid), folder], {
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  janitor.unref();
  (janitor.stdin as Socket).unref();
  child.once('exit', () => janitor.stdin.end('\n'));
}
