import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, it } from '@jest/globals';
import { loadConfig, parseConfig } from './load-config.js';

const ENVIRONMENT = { WEBHOOK_SECRET: 'whsec_planted', DATABASE_URL: 'postgres://127.0.0.1/unused' };

function read(change: (file: any) => unknown = () => undefined, environment = {}) {
  const file = {
    mode: 'test',
    sources: { main: { provider: 'stripe', webhookSecrets: ['${WEBHOOK_SECRET}'], apiKey: 'rk_test_planted' } },
    targets: { access: { url: 'http://127.0.0.1/fulfil', secret: `whsec_${'A'.repeat(32)}` } },
    users: [{ name: 'shop', role: 'shop', token: 'planted'.repeat(5) }],
  };
  change(file);
  return parseConfig(file, { ...ENVIRONMENT, ...environment });
}

it('fills in the environment and the defaults', () => {
  const config = read();
  expect(config).toMatchObject({ timeZone: 'UTC', host: '127.0.0.1' });
  expect(config.sources.get('main')).toMatchObject({ webhookSecrets: ['whsec_planted'], readsPerSecond: 10 });
  expect(config.targets.get('access')).toMatchObject({ idempotent: false, timeoutMs: 15_000, concurrency: 16 });
});

const unchanged = () => undefined;

it.each<[string, (file: any) => unknown, object]>([
  ['sources.main.webhookSecrets[0] needs the environment variable WEBHOOK_SECRET', unchanged, { WEBHOOK_SECRET: '' }],
  ['sources.main.webhookSecrets', (file) => delete file.sources.main.webhookSecrets, {}],
  ['sources.main.webhookSecrets', (file) => (file.sources.main.webhookSecrets = []), {}],
  ['sources.main.webhookSecrets', (file) => (file.sources.main.webhookSecrets = ['']), {}],
  ['sources.main.provider must be one of', (file) => (file.sources.main.provider = 'paypal'), {}],
  ['sources.main.apiKey', (file) => (file.mode = 'live'), {}],
  ['DATABASE_URL must be set in live mode', (file) => (file.mode = 'live'), { DATABASE_URL: '' }],
  ['targets.access.checkURL', (file) => (file.targets.access.checkURL = 'http://127.0.0.1/check'), {}],
  ['targets.access.secret', (file) => (file.targets.access.secret = 'planted'), {}],
  ['targets.access.liveFrom', (file) => (file.targets.access.liveFrom = '2027-03-01T09:00'), {}],
  ['users[0].token', (file) => (file.users[0].token = 'planted'), {}],
  ['users[1].token is also the token of users[0]', (file) => file.users.push(file.users[0]), {}],
  ['timeZone', (file) => (file.timeZone = 'Amsterdam'), {}],
  ['PORT', unchanged, { PORT: 'eighty' }],
])('names the key and quotes no secret: %s', (key, change, environment) => {
  expect(() => read(change, environment)).toThrow(key);
  expect(() => read(change, environment)).not.toThrow('planted');
});

it('names the line of broken YAML without quoting it', async () => {
  const folder = mkdtempSync(join(tmpdir(), 'quittance-config-'));
  writeFileSync(join(folder, 'quittance.yaml'), 'mode: test\nmode: planted\n');
  const error = await loadConfig(join(folder, 'quittance.yaml')).catch(String);
  rmSync(folder, { recursive: true });
  expect(error).toContain('line 2');
  expect(error).not.toContain('planted');
});
