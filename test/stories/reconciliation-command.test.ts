import { execFile } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, describe, expect, it } from '@jest/globals';
import { DIFFERENCE, textOf } from '../support/reconciling.js';
import { DIST } from '../support/service-process.js';
import { useWorld } from '../support/world.js';

const world = useWorld();
const cwd = mkdtempSync(join(tmpdir(), 'quittance-reconcile-'));
afterAll(() => rmSync(cwd, { recursive: true }));

function reconcile(...options: string[]) {
  writeFileSync(join(cwd, 'quittance.yaml'), JSON.stringify(world.configFile()));
  const env = { ...process.env, ...world.environment() };
  return new Promise<{ status: unknown; stdout: string; stderr: string }>((resolve) => {
    execFile(
      process.execPath,
      [join(DIST, 'cli/main.js'), 'reconcile', ...options],
      { cwd, env },
      (error, stdout, stderr) => resolve({ status: error?.code ?? 0, stdout, stderr }),
    );
  });
}

describe('quittance reconcile', () => {
  it('exits 0 when clean, beside the service', async () => {
    await world.settle('stripe', world.stripe.pay(await world.placeOrder()).events);
    expect(await reconcile('stripe')).toMatchObject({
      status: 0,
      stdout: 'stripe: 1 payment checked, 0 differences.\n',
    });
  });

  it('exits 2 while a difference is open, with no worker running, and changes no order', async () => {
    await world.restart(undefined, { only: 'web' });
    const order = await world.placeOrder();
    world.stripe.pay(order);
    expect(
      await reconcile('stripe', '--from', new Date(Date.now() - 86_400_000).toISOString().slice(0, 10)),
    ).toMatchObject({
      status: 2,
      stdout: expect.stringContaining('Open differences: 1.'),
    });
    expect(await world.outcome(order)).toEqual({ status: 'unpaid', effects: 0, cases: [DIFFERENCE] });
  });

  it('exits 3 when incomplete, differences or not, and names the bad rows', async () => {
    world.adyen.pay(await world.placeOrder());
    writeFileSync(join(cwd, 'report.csv'), `${await textOf(world.adyen.publishAccountingReport())}cut,off\n`);
    expect(await reconcile('adyen', '--report', 'report.csv')).toMatchObject({
      status: 3,
      stdout: expect.stringMatching(/^adyen: Incomplete, after 1 payment checked, 1 difference\..*\n {2}Line 5: /),
    });
  });

  it('exits 1 when it cannot run', async () => {
    expect(await reconcile('adyen', '--report', 'absent.csv')).toMatchObject({
      status: 1,
      stdout: '',
      stderr: expect.stringMatching(/^Cannot read the report/),
    });
  });
});
