import { type DataSource, type EntityManager, MigrationExecutor } from 'typeorm';
import { ConfigError } from '../config/config.js';
import type { Mode } from '../config/source-settings.js';
import { dropConnectionsThatTimeOut } from './lost-connections.js';
import { lockNames, query, sql } from './sql.js';

/** Connects and migrates. Processes that start together take turns, and the later ones find nothing to do. */
export async function openDatabase(db: DataSource, mode: Mode): Promise<DataSource> {
  await db.initialize().catch((error: unknown) => {
    const { message, code = '' } = error as NodeJS.ErrnoException;
    throw new ConfigError(`Cannot connect to the database of DATABASE_URL: ${message || code}`);
  });
  dropConnectionsThatTimeOut(db);
  try {
    await db.transaction(async (tx) => {
      await lockNames(tx, 'schema', ['migrations']);
      await new MigrationExecutor(db, tx.queryRunner).executePendingMigrations();
      await tieToMode(tx, mode);
    });
    return db;
  } catch (error) {
    await db.destroy();
    throw error;
  }
}

/** Test payments must never count as money, nor test calls hide a real fulfilment. */
async function tieToMode(tx: EntityManager, mode: Mode): Promise<void> {
  await query(tx, sql`INSERT INTO installation (mode) VALUES (${mode}) ON CONFLICT DO NOTHING`);
  const [installation] = await query<{ mode: Mode }>(tx, sql`SELECT mode FROM installation`);
  if (!installation || installation.mode === mode) return;
  throw new ConfigError(
    `mode is ${mode}, but this database has been used in ${installation.mode} mode. Give each mode a DATABASE_URL of its own.`,
  );
}
