import { expect, it } from '@jest/globals';
import { seededReference, seedHistory } from '../../bench/seed-history.js';
import { DAY } from '../../src/clock.js';
import { useWorld } from '../support/world.js';

const world = useWorld();

it("reads the benchmarks' seeded history as its own, and leaves it at rest", async () => {
  await world.stopServices();
  const indexes = () => world.sql(`SELECT indexdef FROM pg_indexes WHERE schemaname = 'public' ORDER BY 1`);
  const before = await indexes();
  await seedHistory(world.databaseUrl, { payments: 200, cases: 20 });
  expect(await indexes()).toEqual(before);
  await world.addService();
  await world.drainAfter(DAY);

  expect(await world.order({ reference: seededReference(1) })).toMatchObject({
    financialStatus: 'paid',
    attempts: [{ state: 'captured' }],
    fulfilments: [{ status: 'done' }],
  });
  const cases = await world.cases();
  expect(cases).toHaveLength(20);
  for (const { summary } of cases) expect(summary).not.toMatch(/NaN|null|undefined/);
  expect(await world.sql('SELECT count(*)::int FROM payment_attempts')).toEqual([{ count: 220 }]);
  expect(world.stripe.reads).toBe(0);
});
