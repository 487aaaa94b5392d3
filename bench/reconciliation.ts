// Times two reconciliations on a durable PostgreSQL of their own.
// Alone, after a build: tsx bench/reconciliation.ts [--payments 100000] [--rows 1000000]. A size of 0 skips its run.
import { once } from 'node:events';
import { createReadStream, createWriteStream, mkdtempSync, rmSync } from 'node:fs';
import { request } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import type { ReconciliationView } from '../src/reconciliation/runs/run-view.js';
import { AdyenSimulator } from '../src/simulator/adyen/adyen-simulator.js';
import { accountingReport } from '../src/simulator/adyen/adyen-reports.js';
import type { Sale, SimulatedProvider } from '../src/simulator/simulated-provider.js';
import { StripeSimulator } from '../src/simulator/stripe/stripe-simulator.js';
import { apiClient } from '../test/support/api-client.js';
import { createDatabase } from '../test/support/databases.js';
import { startPostgres } from '../test/support/private-servers.js';
import { ServiceProcess } from '../test/support/service-process.js';
import { MEASURED, type Usage, usageOf } from './usage.js';

const TOKEN = 'bench-token-'.padEnd(40, 'x');

/** Received, Authorised and SentForSettle. */
const ROWS_PER_PAYMENT = 3;

interface RunFigures extends Usage {
  payments: number;
  /** From the request to the run's end. */
  seconds: number;
}

// Both measure the costliest run: every webhook was lost, so every payment becomes a case.

async function benchStripeChanges(payments: number): Promise<RunFigures & { readsPer100: number }> {
  const stripe = new StripeSimulator();
  const from = new Date();
  for (let each = 0; each < payments; each++) stripe.pay(sale(each));
  const figures = await timeRun(stripe, payments, async (url) => {
    return (await apiClient(() => url, TOKEN).post('/v1/admin/reconciliations', { source: 'bench', from })).body;
  });
  return { ...figures, readsPer100: (100 * stripe.reads) / payments };
}

async function benchAdyenReport(rows: number): Promise<RunFigures & { rows: number }> {
  const adyen = new AdyenSimulator();
  const { name, books } = adyen.account;
  const payments = Math.ceil(rows / ROWS_PER_PAYMENT);
  for (let each = 0; each < payments; each++) adyen.pay(sale(each));

  const folder = mkdtempSync(join(tmpdir(), 'quittance-report-'));
  try {
    const file = join(folder, 'report.csv');
    await pipeline(accountingReport(name, books.splice(0)), createWriteStream(file));
    const figures = await timeRun(adyen, payments, async (url) => {
      const headers = { authorization: `Bearer ${TOKEN}` };
      const upload = request(`${url}/v1/admin/sources/bench/reports`, { method: 'POST', headers });
      const [[response]] = await Promise.all([once(upload, 'response'), pipeline(createReadStream(file), upload)]);
      return (await json(response)) as ReconciliationView;
    });
    return { ...figures, rows: payments * ROWS_PER_PAYMENT };
  } finally {
    rmSync(folder, { recursive: true });
  }
}

function sale(number: number): Sale {
  return { reference: `order-${number}`, amountMinor: 500 + (number % 20_000), currency: 'EUR' };
}

async function timeRun(
  provider: SimulatedProvider,
  payments: number,
  start: (url: string) => Promise<ReconciliationView>,
): Promise<RunFigures> {
  const postgres = await startPostgres({ fsync: true });
  await provider.start();
  let service: ServiceProcess | undefined;
  try {
    service = await ServiceProcess.start({
      config: {
        mode: 'test',
        reconciliationSchedule: 'off',
        sources: { bench: { ...provider.sourceSettings(), readsPerSecond: 10_000 } },
        users: [{ name: 'bench', role: 'ops', token: TOKEN }],
      },
      env: { DATABASE_URL: await createDatabase(postgres.url) },
      nodeFlags: MEASURED,
    });
    const { url } = service;

    const startedAt = performance.now();
    let run = await start(url);
    while (run.status === 'running') {
      await sleep(200);
      run = (await apiClient(() => url, TOKEN).get(`/v1/admin/reconciliations/${run.id}`)).body;
    }
    const seconds = (performance.now() - startedAt) / 1000;
    if (run.status !== 'complete' || run.checked !== payments || run.differences !== payments) {
      throw new Error(`The run did not find ${payments} differences: ${JSON.stringify(run)}\n${service.log}`);
    }

    return { payments, seconds, ...(await usageOf(service)) };
  } finally {
    await service?.stop();
    await Promise.all([provider.stop(), postgres.stop()]);
  }
}

const { values } = parseArgs({
  options: { payments: { type: 'string', default: '100000' }, rows: { type: 'string', default: '1000000' } },
});
if (Number(values.payments) > 0) console.log('Stripe', await benchStripeChanges(Number(values.payments)));
if (Number(values.rows) > 0) console.log('Adyen', await benchAdyenReport(Number(values.rows)));
