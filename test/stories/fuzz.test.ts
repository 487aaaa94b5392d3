import { describe, expect, it } from '@jest/globals';
import fc from 'fast-check';
import { MINUTE } from '../../src/clock.js';
import { ConfigError } from '../../src/config/config.js';
import { parseConfig } from '../../src/config/load-config.js';
import { orderPath, useWorld } from '../support/world.js';

const world = useWorld();

const ODD_TEXTS = ['', ' ', '\0', 'a\0b', '%', "'", '\\', '__proto__', 'constructor', 'x'.repeat(3000), '😀'];
const ODD_FIGURES = ['0', '-1', '1.5', '1e400', '9'.repeat(30), 'NaN', '0000-00', '9999-12', '0000-01-01T00:00:00Z'];
const ODD_VALUES = [
  ...[...ODD_TEXTS, ...ODD_FIGURES, '\ud800', '2027-02-30T00:00:00Z', '+275760-09-13T00:00:00Z', '2027-W01'],
  ...[undefined, null, true, 0, -1, 0.5, 2 ** 31, 2 ** 63, 1e308, [], [null], [[]], {}, { id: null }, { toString: 1 }],
];

/** The path of every value in a document, containers included. */
function pathsIn(value: unknown): string[][] {
  if (typeof value !== 'object' || value === null) return [];
  return Object.entries(value).flatMap(([key, inner]) => [[key], ...pathsIn(inner).map((path) => [key, ...path])]);
}

/** Copies of a sound document, each with one of its values replaced by an odd one. */
function spoiled(document: object, count: number) {
  const changes = fc.tuple(fc.constantFrom(...pathsIn(document)), fc.constantFrom<unknown>(...ODD_VALUES));
  return fc.sample(fc.noBias(changes), { seed: 7, numRuns: count }).map(([path, value]) => {
    const copy = JSON.parse(JSON.stringify(document));
    path.slice(0, -1).reduce((inner, key) => inner[key], copy)[path.at(-1)!] = value;
    return { copy, change: `${path.join('.')} = ${JSON.stringify(value)?.slice(0, 40)}` };
  });
}

describe('whatever one value is replaced with', () => {
  it("an authentic Stripe event is acknowledged, and the order gets Stripe's own word", async () => {
    const order = await world.placeOrder();
    const payment = world.stripe.pay({ ...order, checkout: {} });
    payment.refund(1000);

    let number = 0;
    for (const event of payment.events) {
      const sound = JSON.parse(event.sign().body);
      // Without the many empty fields that nothing reads.
      sound.data.object = Object.fromEntries(
        Object.entries(sound.data.object).filter(([key, value]) => key === 'metadata' || typeof value !== 'object'),
      );
      const answers = spoiled(sound, 150).map(async ({ copy, change }) => {
        if (copy.id === sound.id) copy.id += ++number;
        const { headers, body } = world.stripe.sign(JSON.stringify(copy));
        return (await world.as().post('/webhooks/stripe', body, headers)).status === 200 ? [] : change;
      });
      expect((await Promise.all(answers)).flat()).toEqual([]);
    }
    for (let tries = 0; tries < 5; tries++) await world.drainAfter(MINUTE);

    expect(await world.outcome(order)).toMatchObject({ status: 'partially_refunded', effects: 1 });
    expect(await world.cases({ reason: 'provider_unreachable' })).toEqual([]);
  });

  it('a request is served or refused, and never fails', async () => {
    const order = await world.placeOrder();
    await world.settle('stripe', world.stripe.pay({ ...order, amountMinor: 3900 }).events);
    const [{ id }] = await world.casesOf(order);
    const terms = { amountMinor: 1, currency: 'EUR', amountBasis: 'total', targets: ['access'], data: { a: 1 } };
    const link = { source: 'stripe', providerReference: 'pi_1' };
    const filter = { status: 'open', reason: 'dispute', owner: 'ops', orderReference: 'any' };
    const requests = [
      ['shop', 'PUT', '/v1/orders/fuzzed', { ...terms, continueUrl: 'https://shop.example/' }],
      ['shop', 'POST', `${orderPath(order)}/attempts`, link],
      ['ops', 'POST', `${orderPath(order, '/v1/admin/orders')}/recheck`, link],
      ['ops', 'POST', '/v1/admin/cases/retry', { filter, note: 'Why', dryRun: true }],
      ['ops', 'POST', `/v1/admin/cases/${id}/assign`, { owner: 'ops' }],
      ['ops', 'POST', `/v1/admin/cases/${id}/notes`, { note: 'Why' }],
      ['ops', 'POST', `/v1/admin/cases/${id}/resolve`, { resolution: 'link_order', note: 'Why', orderReference: 'a' }],
      ['ops', 'POST', '/v1/admin/reconciliations', { source: 'adyen', from: '2027-01-01T00:00:00Z' }],
    ] as const;

    const failures = [];
    for (const [role, method, path, body] of requests) {
      for (const { copy, change } of spoiled(body, 15 * pathsIn(body).length)) {
        if ((await world.as(role).send(method, path, copy)).status >= 500) failures.push(`${path}: ${change}`);
      }
    }
    expect(failures).toEqual([]);
  });

  it('every address that the API describes is served or refused, and never fails', async () => {
    const sound: Record<string, string> = { month: '2027-01', source: 'stripe', currency: 'EUR', q: 'order' };
    const failures = [];
    for (const [route, { get }] of Object.entries<any>((await world.as().get('/openapi.json')).body.paths)) {
      const parameters: { name: string; in: string; required: boolean }[] = get?.parameters ?? [];
      for (const odd of parameters) {
        const answers = [...ODD_TEXTS, ...ODD_FIGURES].map(async (text) => {
          let address = `${route}?`;
          for (const { name, in: place } of parameters.filter((each) => each.required || each === odd)) {
            const value = encodeURIComponent(name === odd.name ? text : (sound[name] ?? '1'));
            address = place === 'path' ? address.replace(`{${name}}`, value) : `${address}${name}=${value}&`;
          }
          return (await world.as('ops').get(address)).status < 500 ? [] : address.slice(0, 120);
        });
        failures.push(...(await Promise.all(answers)).flat());
      }
    }
    expect(failures).toEqual([]);
  });

  it('a configuration is accepted or objected to', () => {
    const failures = spoiled(world.configFile(), 800).flatMap(({ copy, change }) => {
      try {
        parseConfig(copy, {});
        return [];
      } catch (error) {
        return error instanceof ConfigError ? [] : `${change}: ${error}`;
      }
    });
    expect(failures).toEqual([]);
  });
});
