// Times `quittance import` on a durable PostgreSQL of its own. Alone, after a build: tsx bench/import.ts [ROWS]
import { spawn } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { createWriteStream, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { queryDatabase } from '../test/support/databases.js';
import { startPostgres } from '../test/support/private-servers.js';
import { MEASURED, usageIn } from './usage.js';

const CLI = join(import.meta.dirname, '../dist/cli/main.js');

const CONFIGURATION = `
mode: test
sources:
  stripe: { provider: stripe, webhookSecrets: [whsec_unused], apiKey: rk_test_unused, apiUrl: 'http://127.0.0.1:9' }
targets:
  access: { url: 'http://127.0.0.1:9', secret: whsec_${'A'.repeat(32)} }
`;

/** The costliest ordinary file: every order is fulfilled and names its payment, by an id in no sequence. */
async function benchImport(rows: number) {
  const folder = mkdtempSync(join(tmpdir(), 'quittance-import-'));
  const postgres = await startPostgres();
  try {
    writeFileSync(join(folder, 'quittance.yaml'), CONFIGURATION);

    await pipeline(csvLines(rows), createWriteStream(join(folder, 'orders.csv')));

    const startedAt = performance.now();
    const child = spawn(process.execPath, [...MEASURED, CLI, 'import', 'orders.csv'], {
      cwd: folder,
      env: { ...process.env, DATABASE_URL: postgres.url, REDIS_URL: '' },
      stdio: ['ignore', 'pipe', process.stderr],
    });
    const output = text(child.stdout);
    const [status] = await once(child, 'exit');
    const seconds = (performance.now() - startedAt) / 1000;

    const [{ done }] = await queryDatabase(
      postgres.url,
      `SELECT count(*)::int AS done FROM fulfilments WHERE status = 'done'`,
    );
    if (status !== 0 || done !== rows) throw new Error(`The import ended with status ${status} and ${done} orders`);
    return { rows, seconds, ...usageIn(await output) };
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

console.log(await benchImport(Number(process.argv[2] ?? 1_000_000)));
