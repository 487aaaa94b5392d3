// Times `quittance import` on a durable PostgreSQL of its own. Alone, after a build: tsx bench/import.ts [ROWS]
import { execFileSync, spawn } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { createWriteStream, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { queryDatabase } from '../test/support/databases.js';
import { startPostgres } from '../test/support/private-servers.js';

const CLI = join(import.meta.dirname, '../dist/cli/main.js');

const CONFIGURATION = `
mode: test
sources:
  stripe: { provider: stripe, webhookSecrets: [whsec_unused], apiKey: rk_test_unused, apiUrl: 'http://127.0.0.1:9' }
targets:
  access: { url: 'http://127.0.0.1:9', secret: whsec_${'A'.repeat(32)} }
`;

const REPORT_USAGE = `import { writeFileSync } from 'node:fs';
process.on('exit', () => writeFileSync('usage.json', JSON.stringify(process.resourceUsage())));`;

export interface ImportFigures {
  rows: number;
  seconds: number;
  peakMemoryMb: number;
  nodeCpuSeconds: number;
  /** Null where there is no /proc to read it from. */
  postgresCpuSeconds: number | null;
}

/** The costliest ordinary file: every order is fulfilled and names its payment, by an id in no sequence. */
export async function benchImport(rows = 1_000_000): Promise<ImportFigures> {
  const folder = mkdtempSync(join(tmpdir(), 'quittance-import-'));
  const postgres = await startPostgres();
  try {
    writeFileSync(join(folder, 'quittance.yaml'), CONFIGURATION);
    writeFileSync(join(folder, 'usage.mjs'), REPORT_USAGE);
    await pipeline(csvLines(rows), createWriteStream(join(folder, 'orders.csv')));

    const startedAt = performance.now();
    const child = spawn(process.execPath, ['--import', './usage.mjs', CLI, 'import', 'orders.csv'], {
      cwd: folder,
      env: { ...process.env, DATABASE_URL: postgres.url, REDIS_URL: '' },
      stdio: ['ignore', process.stderr, process.stderr],
    });
    const [status] = await once(child, 'exit');
    const seconds = (performance.now() - startedAt) / 1000;
    const postgresCpuSeconds = await cpuSecondsOf(postgres.url);

    const [{ done }] = await queryDatabase(
      postgres.url,
      `SELECT count(*)::int AS done FROM fulfilments WHERE status = 'done'`,
    );
    if (status !== 0 || done !== rows) throw new Error(`The import ended with status ${status} and ${done} orders`);
    const usage = JSON.parse(readFileSync(join(folder, 'usage.json'), 'utf8')) as NodeJS.ResourceUsage;
    const nodeCpuSeconds = (usage.userCPUTime + usage.systemCPUTime) / 1e6;
    return { rows, seconds, peakMemoryMb: (usage.maxRSS * 1024) / 1e6, nodeCpuSeconds, postgresCpuSeconds };
  } finally {
    await postgres.stop();
    rmSync(folder, { recursive: true });
  }
}

function* csvLines(rows: number) {
  yield 'reference,amount,currency,fulfilled,source,provider_reference\n';
  for (let row = 1; row <= rows; row++) {
    const id = createHash('md5').update(String(row)).digest('hex').slice(0, 24);
    yield `order-${String(row).padStart(7, '0')},${5 + (row % 200)}.90,EUR,yes,stripe,pi_${id}\n`;
  }
}

/** Of the server and the connections that have ended, which are all the import's. */
async function cpuSecondsOf(url: string): Promise<number | null> {
  if (process.platform !== 'linux') return null;
  const [{ pid }] = await queryDatabase(url, `SELECT split_part(pg_read_file('postmaster.pid'), E'\\n', 1) AS pid`);
  const helpers = await queryDatabase(
    url,
    `SELECT pid FROM pg_stat_activity WHERE backend_type IN ('checkpointer', 'background writer', 'walwriter')`,
  );
  const ticks = [pid, ...helpers.map((helper) => helper.pid)]
    .flatMap((each) => readFileSync(`/proc/${each}/stat`, 'utf8').split(') ')[1]!.split(' ').slice(11, 15))
    .reduce((total, field) => total + Number(field), 0);
  return ticks / Number(execFileSync('getconf', ['CLK_TCK'], { encoding: 'utf8' }));
}

if (process.argv[1] === import.meta.filename) console.log(await benchImport(Number(process.argv[2] ?? 1_000_000)));
