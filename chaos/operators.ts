import { setTimeout as sleep } from 'node:timers/promises';
import { until } from '../test/support/until.js';
import type { Run } from './run.js';

const FULFILMENT_REASONS = ['fulfilment_delayed', 'fulfilment_unknown', 'fulfilment_failed'];
const NOTE = 'Pressed during the chaos run';

/** Work that makes no progress for this long is left for the checks to find. */
const STUCK_MS = 120_000;

/** A backoff can grow to ten minutes. When nothing has moved for this long, a person cuts it short. */
const PATIENCE_MS = 10_000;

/** Impatient people who press retry on whatever they see, two at once, and now and then on everything. */
export async function pressRetry({ cluster, outside, dice: runDice, tally }: Run, calm: AbortSignal) {
  const dice = runDice.for('operators');
  const headers = { authorization: `Bearer ${outside.tokens.ops}` };
  const press = async (path: string, body: object) => {
    const answer = await cluster.send('POST', path, headers, JSON.stringify({ ...body, note: NOTE }));
    if (answer?.status === 500) throw new Error(`A retry got 500: ${answer.text}`);
    if (answer) tally.add(answer.status < 300 ? 'retries accepted' : 'retries refused');
  };

  while (!calm.aborted) {
    const reason = dice.pick([...FULFILMENT_REASONS, 'provider_unreachable', 'amount_mismatch', 'duplicate_payment']);
    const list = await cluster.send('GET', `/v1/admin/cases?reason=${reason}&limit=50`, headers);
    const cases: { id: number }[] = list?.status === 200 ? JSON.parse(list.text).data : [];
    const chosen = cases.filter(() => dice.chance(3 / cases.length));
    await Promise.all([
      ...[...chosen, ...chosen].map(({ id }) => press(`/v1/admin/cases/${id}/retry`, {})),
      FULFILMENT_REASONS.includes(reason) &&
        dice.chance(0.05) &&
        press('/v1/admin/cases/retry', { filter: { reason } }),
      sleep(250),
    ]);
  }
}

/** Waits until the workers have nothing left to do, and has a person retry the calls that the shop refused. */
export async function settle(run: Run) {
  await quiet(run);
  await retryAll(run, 'fulfilment_failed');
  // At an idempotent target, a refusal after a lost answer leaves this.
  await retryAll(run, 'fulfilment_unknown');
  await quiet(run);
}

/** Compares every source with its provider, and has a person apply the differences. */
export async function reconcileAndApply(run: Run, since: Date) {
  const { cluster, outside, traffic, tally } = run;
  const ops = (method: 'GET' | 'POST', path: string, body?: object) =>
    cluster.api(outside.tokens.ops, method, path, body);
  const upload = async (day: Date) => {
    const report = (await outside.providers.adyen.publishAccountingReport(day).open().toArray()).join('');
    const headers = { authorization: `Bearer ${outside.tokens.ops}`, 'content-type': 'text/csv' };
    const post = () => cluster.send('POST', '/v1/admin/sources/adyen/reports', headers, report);
    return JSON.parse(await cluster.insist(post));
  };

  const adyenDay = (instant: Date) => outside.providers.adyen.publishAccountingReport(instant).name;
  const days = new Map([since, new Date()].map((instant) => [adyenDay(instant), instant]));
  const started = await Promise.all([
    ...['stripe', 'orsunpay'].map((source) => ops('POST', '/v1/admin/reconciliations', { source, from: since })),
    ...[...days.values()].map(upload),
  ]);
  for (const { id } of started) {
    let outcome = { status: 'running', checked: 0, differences: 0 };
    const isOver = async () => {
      await sleep(250);
      outcome = await ops('GET', `/v1/admin/reconciliations/${id}`);
      return outcome.status !== 'running';
    };
    await until(isOver, STUCK_MS + 20 * traffic.payments);
    if (outcome.status !== 'complete') throw new Error(`A reconciliation failed: ${JSON.stringify(outcome)}`);
    tally.add('payments reconciled', outcome.checked);
    tally.add('differences found and applied', outcome.differences);
  }
  await retryAll(run, 'reconciliation_difference');
  await quiet(run);
}

function retryAll({ cluster, outside }: Run, reason: string) {
  return cluster.api(outside.tokens.ops, 'POST', '/v1/admin/cases/retry', { filter: { reason }, note: NOTE });
}

async function quiet(run: Run) {
  let least = { left: Infinity, at: Date.now() };
  let hurriedAt = 0;
  while (Date.now() - least.at < STUCK_MS) {
    const left = await workLeft(run);
    if (left === 0) return;
    if (left < least.left) least = { left, at: Date.now() };
    if (Date.now() - Math.max(least.at, hurriedAt) > PATIENCE_MS) {
      hurriedAt = Date.now();
      for (const reason of ['fulfilment_delayed', 'provider_unreachable']) await retryAll(run, reason);
    }
    await sleep(250);
  }
}

/** Looks, calls and bulk retries that are scheduled. A review, days from now, of a payment that is still pending is not. */
export async function workLeft({ cluster }: Run) {
  const [{ left }] = await cluster.sql(`
    SELECT (SELECT count(*) FROM signals WHERE cause <> 'review')
         + (SELECT count(*) FROM fulfilments WHERE due_at IS NOT NULL)
         + (SELECT coalesce(sum(cardinality(case_ids) - handled + 1), 0) FROM bulk_retries WHERE due_at IS NOT NULL) AS left`);
  return Number(left);
}
