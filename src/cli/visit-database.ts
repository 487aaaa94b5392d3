import { existsSync } from 'node:fs';
import { DataSource, type EntityManager } from 'typeorm';
import { type Config, ConfigError } from '../config/config.js';
import type { Mode } from '../config/source-settings.js';
import { dataSourceOptions } from '../database/data-source.js';
import type { EmbeddedDatabase } from '../database/embedded-database.js';
import { query, sql } from '../database/sql.js';

const EMBEDDED_DIRECTORY = '.quittance';

export interface Visit {
  db: EntityManager;
  /** Whether Quittance has made its tables there. */
  isSetUp: boolean;
  close(): Promise<void>;
}

/** Connects without migrating, for commands that promise to write nothing. Null for an embedded database not yet made. */
export async function visitDatabase({ databaseUrl, mode }: Config): Promise<Visit | null> {
  let embedded: EmbeddedDatabase | undefined;
  if (databaseUrl === null) {
    if (!existsSync(EMBEDDED_DIRECTORY)) return null;
    const { startEmbeddedDatabase } = await import('../database/embedded-database.js');
    embedded = await startEmbeddedDatabase(EMBEDDED_DIRECTORY);
  }
  const source = new DataSource(dataSourceOptions(databaseUrl ?? embedded?.url, 1));
  const close = async (): Promise<void> => {
    if (source.isInitialized) await source.destroy();
    await embedded?.stop();
  };

  try {
    await source.initialize();
    const usedIn = await modeOf(source.manager);
    if (usedIn && usedIn !== mode) {
      throw new Error(`it has been used in ${usedIn} mode, and mode is ${mode}. Each mode needs a database of its own`);
    }
    return { db: source.manager, isSetUp: usedIn !== undefined, close };
  } catch (error) {
    await close();
    const { message, code = '' } = error as NodeJS.ErrnoException;
    throw new ConfigError(`Cannot use the database of DATABASE_URL: ${message || code}.`);
  }
}

async function modeOf(db: EntityManager): Promise<Mode | undefined> {
  const [table] = await query<{ exists: boolean }>(db, sql`SELECT to_regclass('installation') IS NOT NULL AS exists`);
  if (!table?.exists) return undefined;
  const [installation] = await query<{ mode: Mode }>(db, sql`SELECT mode FROM installation`);
  return installation?.mode;
}
