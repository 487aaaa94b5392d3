import { type ChildProcess, execSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import { apiClient } from '../support/api-client.js';
import { DIST } from '../support/service-process.js';
import { until } from '../support/until.js';

const folder = mkdtempSync(join(tmpdir(), 'quittance-demo-test-'));
const children: ChildProcess[] = [];

afterAll(() => {
  for (const child of children) child.kill('SIGKILL');
  rmSync(folder, { recursive: true, force: true });
});

/** Whatever the demo writes to disk lands in `folder`. Nothing listens where its DATABASE_URL points. */
async function runDemo(port: string, awaited: string) {
  const env = { ...process.env, HOST: '127.0.0.1', PORT: port, TMPDIR: folder };
  const child = spawn(process.execPath, [join(DIST, 'cli/main.js'), 'demo'], {
    cwd: folder,
    env: { ...env, DATABASE_URL: `postgres://${encodeURIComponent(folder)}/none` },
  });
  children.push(child);
  const closed = once(child, 'close');
  let output = '';
  for (const stream of [child.stdout, child.stderr]) stream.setEncoding('utf8').on('data', (text) => (output += text));
  await until(() => output.includes(awaited) || child.exitCode !== null, 110_000);
  expect(output).toContain(awaited);

  const url = /Listening on (\S+)\./.exec(output)![1];
  return {
    url,
    output: () => output,
    as: (role: string) => apiClient(() => url, new RegExp(`^  ${role} +(\\w+)$`, 'm').exec(output)![1]),
    pressCtrlC: async () => (child.kill('SIGINT'), (await closed)[0]),
  };
}

describe('quittance demo', () => {
  let demo: Awaited<ReturnType<typeof runDemo>>;
  beforeAll(async () => void (demo = await runDemo('0', 'Ready.')), 120_000);

  it('tells each story with its outcome', () => {
    const stories = [...demo.output().matchAll(/^\d\. ([\w ]+):[^→]+→ [^:]+: (.+)$/gm)];
    expect(Object.fromEntries(stories.map(([, title, outcome]) => [title, outcome]))).toEqual({
      Twice: 'paid, fulfilment done, 1 effect at the shop',
      Late: 'paid, fulfilment done, 1 effect at the shop',
      Disordered: 'refunded, 0 effects at the shop',
      'Shop down': 'paid, fulfilment done, 1 effect at the shop',
      'No answer': 'paid, fulfilment done, 1 effect at the shop',
    });
  });

  it('prints curl lines that work', () => {
    const [list, pay, report] = demo.output().match(/curl .+/g)!;
    const run = (line: string) => execSync(`${line} --silent --fail --noproxy '*'`, { encoding: 'utf8', cwd: folder });
    expect(JSON.parse(run(list)).data).toContainEqual(expect.objectContaining({ reason: 'dispute', status: 'open' }));
    for (const source of ['stripe', 'adyen', 'orsunpay']) {
      expect(run(pay.replace('stripe', source))).toContain('paid, fulfilment done, 1 effect at the shop');
    }
    expect(run(report.replace('-OJ', ''))).toContain('SentForSettle');
  });

  it('has totals for last month, and serves the console at the address that it prints', async () => {
    const now = new Date();
    const month = new Date(Date.UTC(now.getUTCFullYear(), now.getUTCMonth() - 1)).toISOString().slice(0, 7);
    const { data } = (await demo.as('finance').get(`/v1/admin/totals?month=${month}`)).body;
    expect(data).toContainEqual(expect.objectContaining({ source: 'stripe', currency: 'EUR' }));
    const page = await fetch(/console at (\S+)/.exec(demo.output())![1]);
    expect(await page.text()).toContain('<title>Quittance</title>');
  });

  it('leaves work for every team', async () => {
    const { data } = (await demo.as('support').get('/v1/admin/cases?status=open')).body;
    expect([...new Set(data.map(({ reason, owner }: any) => `${owner}: ${reason}`))].sort()).toEqual([
      'accountant: dispute',
      'finance: amount_mismatch',
      'finance: duplicate_payment',
      'finance: reconciliation_difference',
      'ops: fulfilment_failed',
      'ops: fulfilment_unknown',
      'support: order_unknown',
    ]);
  });

  it('stops on Ctrl-C leaving nothing, starts again on the same port, and can be stopped half way', async () => {
    expect(await demo.pressCtrlC()).toBe(0);
    expect(readdirSync(folder)).toEqual([]);

    const again = await runDemo(new URL(demo.url).port, 'Listening on');
    expect(await again.pressCtrlC()).toBe(0);
    expect(again.output()).not.toMatch(/Ready|Error/);
    expect(readdirSync(folder)).toEqual([]);
  }, 120_000);
});
