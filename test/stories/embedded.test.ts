import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import { ShopSimulator } from '../../src/simulator/shop-simulator.js';
import type { SimulatedEvent } from '../../src/simulator/simulated-provider.js';
import { StripeSimulator } from '../../src/simulator/stripe/stripe-simulator.js';
import { apiClient } from '../support/api-client.js';
import { ServiceProcess } from '../support/service-process.js';
import { until } from '../support/until.js';
import { tokenOf } from '../support/world.js';

describe('without DATABASE_URL', () => {
  const cwd = mkdtempSync(join(tmpdir(), 'quittance-embedded-'));
  const stripe = new StripeSimulator();
  const access = new ShopSimulator();
  let service: ServiceProcess;
  const shop = apiClient(() => service.url, tokenOf('shop'));

  const start = () =>
    ServiceProcess.start({
      cwd,
      env: { TMPDIR: cwd },
      config: {
        mode: 'test',
        reconciliationSchedule: 'off',
        sources: { stripe: { ...stripe.sourceSettings(), readsPerSecond: 1000 } },
        targets: { access: access.targetSettings() },
        users: [{ name: 'shop', role: 'shop', token: tokenOf('shop') }],
      },
    });

  async function buy(reference: string) {
    const price = { amountMinor: 4900, currency: 'EUR' };
    expect(await shop.put(`/v1/orders/${reference}`, price)).toMatchObject({ status: 201 });
    const { events } = stripe.pay({ reference, ...price });
    await deliver(events);
    return events;
  }

  async function deliver(events: readonly SimulatedEvent[]) {
    for (const { body, headers } of events.map((event) => event.sign())) {
      expect(await apiClient(() => service.url).post('/webhooks/stripe', body, headers)).toMatchObject({ status: 200 });
    }
  }

  const reaches = (reference: string, status: string) =>
    until(async () => (await shop.get(`/v1/orders/${reference}`)).body.fulfilments[0]?.status === status);

  beforeAll(async () => {
    await Promise.all([stripe.start(), access.start()]);
    service = await start();
  });

  afterAll(async () => {
    await service.kill();
    await Promise.all([stripe.stop(), access.stop()]);
    rmSync(cwd, { recursive: true, force: true });
  });

  it('fulfils twenty simultaneous payments once each', async () => {
    const references = Array.from({ length: 20 }, (_, index) => `rush-${index}`);
    await Promise.all(references.map(buy));
    for (const reference of references) await reaches(reference, 'done');
    expect(references.map((reference) => access.effectsFor(reference))).toEqual(Array(20).fill(1));
  });

  it('keeps what is done and what is owed across a restart', async () => {
    const events = await buy('done');
    await reaches('done', 'done');
    await access.goOffline();
    await buy('owed');
    await reaches('owed', 'pending');

    expect(await service.stop()).toBe(0);
    await access.comeBack();
    service = await start();
    await deliver(events);
    await reaches('owed', 'done');
    expect([access.effectsFor('done'), access.effectsFor('owed')]).toEqual([1, 1]);
  });

  it('keeps its orders when it is killed', async () => {
    await buy('before-the-kill');
    await reaches('before-the-kill', 'done');
    await service.kill();
    service = await start();
    expect((await shop.get('/v1/orders/before-the-kill')).body).toMatchObject({
      financialStatus: 'paid',
      fulfilments: [{ status: 'done' }],
    });
  });

  it('refuses a second process on the same folder, and carries on', async () => {
    await expect(start()).rejects.toThrow('Another process is using the embedded database');
    await buy('afterwards');
    await reaches('afterwards', 'done');
    expect(access.effectsFor('afterwards')).toBe(1);
  });
});
