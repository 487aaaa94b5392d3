import { readFileSync, writeFileSync } from 'node:fs';
import { expect, it } from '@jest/globals';
import { DataSource } from 'typeorm';
import { claimDue } from '../../src/payment-attempts/signals.js';
import { useWorld } from '../support/world.js';

const DUMP = new URL('../../src/database/schema.sql', import.meta.url);

const world = useWorld();

/** From the catalogue, since `pg_dump` lays out its files differently from one version to the next. */
async function describeSchema() {
  const tables = await world.sql(`
    SELECT format(E'CREATE %sTABLE %s (\\n  %s\\n);\\n%s',
      CASE relpersistence WHEN 'u' THEN 'UNLOGGED ' END,
      relname,
      array_to_string(
        ARRAY(SELECT attname || ' ' || format_type(atttypid, atttypmod) || CASE WHEN attnotnull THEN ' NOT NULL' ELSE '' END
              FROM pg_attribute WHERE attrelid = class.oid AND attnum > 0 AND NOT attisdropped ORDER BY attnum) ||
        ARRAY(SELECT 'CONSTRAINT ' || conname || ' ' || pg_get_constraintdef(oid, true)
              FROM pg_constraint WHERE conrelid = class.oid AND contype <> 'n' ORDER BY conname),
        E',\\n  '),
      (SELECT string_agg(pg_get_indexdef(indexrelid, 0, true) || E';\\n', '' ORDER BY indexrelid::regclass::text COLLATE "C")
       FROM pg_index WHERE indrelid = class.oid AND NOT EXISTS (SELECT FROM pg_constraint WHERE conindid = indexrelid))) AS text
    FROM pg_class AS class
    WHERE relkind = 'r' AND relnamespace = 'public'::regnamespace AND relname <> 'migrations' ORDER BY relname`);
  const header = '-- What the migrations add up to, for reading. To rewrite it: UPDATE_SCHEMA=1 npm test -- schema\n';
  return [header, ...tables.map(({ text }) => text)].join('\n');
}

it('is what the committed dump says', async () => {
  const schema = await describeSchema();
  if (process.env.UPDATE_SCHEMA) writeFileSync(DUMP, schema);
  expect(schema).toBe(readFileSync(DUMP, 'utf8'));
});

it('lets a backlog be claimed in linear work, although the queue was last analysed empty', async () => {
  const signals = (count: number) => `
    INSERT INTO signals (provider_reference, source, is_event, cause, holds_fulfilment, due_at)
    SELECT 'pi_' || n, 'unwatched', false, 'review', false, 'epoch' FROM generate_series(1, ${count}) AS n`;
  for (const statement of [signals(2000), 'DELETE FROM signals', 'VACUUM ANALYZE signals', signals(1000)]) {
    await world.sql(statement);
  }

  await world.services[0].app.get(DataSource).transaction(async (tx) => {
    const rowsRead = async () => {
      const [{ sum }] = await tx.query(
        `SELECT sum(pg_stat_get_xact_tuples_returned(oid)) FROM pg_class WHERE relname LIKE 'signals%'`,
      );
      return Number(sum);
    };
    const before = await rowsRead();
    expect(await claimDue(tx, 'unwatched', 1000, new Date())).toHaveLength(1000);
    expect((await rowsRead()) - before).toBeLessThan(10 * 1000);
  });
});
