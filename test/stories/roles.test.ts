import { beforeAll, expect, it } from '@jest/globals';
import { type Role, ROLES } from '../../src/config/config.js';
import { apiClient } from '../support/api-client.js';
import { orderPath, tokenOf, useWorld } from '../support/world.js';

const PUBLIC = /^GET \/(health\/(live|ready)$|return\/\{token\}$|openapi\.json$|docs\b|console\b)/;

const STAFF: Role[] = ['support', 'ops', 'finance'];

/** Who may call what. The first match counts, and a route that matches none fails the test. */
const RIGHTS: [RegExp, Role[]][] = [
  [/^GET \/metrics$/, ['monitor', ...STAFF]],
  [/^GET \/v1\/orders\/\{reference\}$/, ['shop', ...STAFF]],
  [/^(PUT|POST) \/v1\/orders\//, ['shop']],
  [/ \/v1\/admin\/events\/\{id\}\/(body|retry)$/, ['ops']],
  [/^GET \/v1\/admin\//, STAFF],
  [/^POST \/v1\/admin\/orders\/\{reference\}\/erase$/, ['support', 'ops']],
  [/^POST \/v1\/admin\/.*\/(assign|notes|resolve|recheck)$/, STAFF],
  [/^POST \/v1\/admin\/(cases\/(\{id\}\/)?retry|reconciliations|sources\/\{source\}\/reports)$/, ['ops', 'finance']],
];

const world = useWorld();

/** From the router itself, so that a route which the OpenAPI document omits is walked too. */
let routes: { name: string; method: string; path: string }[];
beforeAll(() => {
  const layers = world.services[0].app.getHttpAdapter().getInstance().router.stack;
  routes = layers
    .flatMap(({ route }: any) => (route ? Object.keys(route.methods).map((method) => [method, route.path]) : []))
    .map(([method, path]) => ({
      name: `${method.toUpperCase()} ${String(path).replace(/:(\w+)/g, '{$1}')}`,
      method: method.toUpperCase(),
      path: String(path).replace(/:\w+/g, '1'),
    }));
});
const closedRoutes = () => routes.filter(({ name }) => !PUBLIC.test(name));

it('admits to each route only the roles that it is meant for, and nobody without a token', async () => {
  expect(closedRoutes().length).toBeGreaterThan(20);
  for (const { name, method, path } of closedRoutes()) {
    const allowed = RIGHTS.find(([pattern]) => pattern.test(name))?.[1];
    const admitted = [];
    for (const role of ROLES) if ((await world.as(role).send(method, path)).status !== 403) admitted.push(role);
    const { status } = await world.as().send(method, path);
    expect({ name, status, admitted }).toEqual({ name, status: 401, admitted: allowed });
  }
});

it('describes each of those routes in OpenAPI, with its roles and the schema of its answer', async () => {
  const { paths } = (await world.as().get('/openapi.json')).body;
  for (const { name, method } of closedRoutes()) {
    const operation = paths[name.split(' ')[1]]?.[method.toLowerCase()];
    const successes = Object.entries<any>(operation?.responses ?? {}).filter(([status]) => status.startsWith('2'));
    const schemas = successes.map(([, { content = {} }]) => Object.values<any>(content)[0]?.schema);
    expect({ name, roles: operation?.['x-roles'], described: schemas.length > 0 && schemas.every(Boolean) }).toEqual({
      name,
      roles: expect.any(Array),
      described: true,
    });
  }
});

it('limits wrong tokens, without locking out a valid one from the same address', async () => {
  const guesses = [];
  for (let n = 0; n < 60; n++) {
    guesses.push((await apiClient(() => world.url, tokenOf('ops') + n).get('/v1/admin/me')).status);
  }
  expect([guesses[0], guesses.at(-1)]).toEqual([401, 429]);
  expect((await world.as('ops').get('/v1/admin/me')).status).toBe(200);
});

it.each(["UPDATE history SET message = ''", 'DELETE FROM history', 'TRUNCATE history'])(
  'keeps history append-only against %s',
  async (statement) => {
    const order = await world.placeOrder();
    await expect(world.sql(statement)).rejects.toThrow('history is append-only');
    expect((await world.as('support').get(orderPath(order, '/v1/admin/orders'))).body.history).toHaveLength(1);
  },
);
