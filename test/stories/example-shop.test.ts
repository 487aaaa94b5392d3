import { type ChildProcess, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { afterAll, beforeAll, expect, it } from '@jest/globals';
import { Webhook } from 'standardwebhooks';
import { apiClient } from '../support/api-client.js';
import { freePort } from '../support/private-servers.js';
import { tokenOf, useWorld } from '../support/world.js';

const SHOP = fileURLToPath(new URL('../../examples/shop/shop.js', import.meta.url));
const SECRET = `whsec_${Buffer.from(randomUUID()).toString('base64')}`;
const port = await freePort();
const shopUrl = `http://127.0.0.1:${port}`;
const shop = apiClient(() => shopUrl);

const world = useWorld(({ targets }) => {
  const [url, checkUrl, revokeUrl] = ['fulfil', 'check', 'revoke'].map((route) => `${shopUrl}/hooks/${route}`);
  targets.access = { url, checkUrl, revokeUrl, secret: SECRET };
});

const folder = mkdtempSync(join(tmpdir(), 'quittance-shop-'));
let child: ChildProcess;

beforeAll(async () => {
  const env = {
    SHOP_PORT: String(port),
    QUITTANCE_URL: world.url,
    SHOP_TOKEN: tokenOf('shop'),
    ACCESS_SECRET: SECRET,
    STRIPE_SECRET_KEY: world.stripe.apiKey,
    STRIPE_API_URL: world.stripe.url,
  };
  child = spawn(process.execPath, [SHOP], { cwd: folder, env, stdio: ['ignore', 'pipe', 'inherit'] });
  await once(child.stdout!, 'data');
});

afterAll(async () => {
  if (child.kill()) await once(child, 'exit');
  rmSync(folder, { recursive: true });
});

const hasAccess = async (reference: string) => (await shop.get(`/course/${reference}`)).status === 200;

function call(route: string, id: string, reference: string, { secret = SECRET, ageMs = 0 } = {}) {
  const body = JSON.stringify({ type: `order.${route}`, data: { reference } });
  const sentAt = new Date(Date.now() - ageMs);
  return shop.post(`/hooks/${route}`, body, {
    'content-type': 'application/json',
    'webhook-id': id,
    'webhook-timestamp': String(Math.floor(Number(sentAt) / 1000)),
    'webhook-signature': new Webhook(secret).sign(id, sentAt, body),
  });
}

it('sells a course, gives access once it is paid, and takes it away after a refund', async () => {
  const { headers } = await fetch(`${shopUrl}/buy`, { method: 'POST', redirect: 'manual' });
  const payment = world.stripe.paymentOf(/cs_\w+/.exec(headers.get('location')!)![0])!;
  const reference = payment.sale.reference!;
  expect(await world.order({ reference })).toMatchObject({ financialStatus: 'unpaid', amountMinor: 4900 });
  expect(await hasAccess(reference)).toBe(false);

  await world.settle('stripe', payment.succeed());
  expect(await hasAccess(reference)).toBe(true);
  const returnPage = await fetch(
    payment.sale.checkout!.successUrl!.replace('{CHECKOUT_SESSION_ID}', payment.sessionId),
  );
  expect(await returnPage.text()).toContain(`${shopUrl}/course/${reference}`);

  await world.settle('stripe', payment.refund());
  expect(await hasAccess(reference)).toBe(false);
  expect(await world.order({ reference })).toMatchObject({ fulfilments: [{ status: 'revoked' }] });
});

it('acts once on each webhook-id, and its check tells how things stand', async () => {
  await call('fulfil', 'msg_1', 'twice');
  expect((await call('check', 'msg_2', 'twice')).body).toEqual({ done: true });
  await call('revoke', 'msg_3', 'twice');
  expect(await call('fulfil', 'msg_1', 'twice')).toMatchObject({ status: 204 });
  expect((await call('check', 'msg_4', 'twice')).body).toEqual({ done: false });
});

it('does nothing about a call that Quittance has given up, and acts when it is sent again', async () => {
  expect(await call('fulfil', 'msg_late', 'late', { ageMs: 20_000 })).toMatchObject({ status: 503 });
  expect(await hasAccess('late')).toBe(false);
  expect(await call('fulfil', 'msg_late', 'late')).toMatchObject({ status: 204 });
  expect(await hasAccess('late')).toBe(true);
});

it('refuses a call that is signed with another secret', async () => {
  expect(await call('fulfil', 'msg_5', 'unpaid', { secret: `whsec_${'A'.repeat(32)}` })).toMatchObject({ status: 401 });
  expect(await hasAccess('unpaid')).toBe(false);
});
