import { mkdir, mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { PGlite } from '@electric-sql/pglite';
import { PGLiteSocketServer } from '@electric-sql/pglite-socket';
import { lock } from 'proper-lockfile';
import { ConfigError } from '../config/config.js';

export interface EmbeddedDatabase {
  url: string;
  stop(): Promise<void>;
}

/** PostgreSQL in this process, behind a private Unix socket. It has one session, so its pool must be of one. */
export async function startEmbeddedDatabase(directory: string): Promise<EmbeddedDatabase> {
  await mkdir(directory, { recursive: true, mode: 0o700 });
  // Two processes on one directory would corrupt it. The retries outlast the lock that a killed one leaves.
  const unlock = await lock(directory, {
    lockfilePath: join(directory, 'in-use'),
    stale: 5000,
    retries: { retries: 14, factor: 1, minTimeout: 500 },
  }).catch(() => {
    throw new ConfigError(
      `Another process is using the embedded database in ${directory}. To share one, set DATABASE_URL.`,
    );
  });

  const db = await PGlite.create(join(directory, 'postgres'));
  const socketDirectory = await mkdtemp(join(tmpdir(), 'quittance-'));
  const server = new PGLiteSocketServer({ db, path: join(socketDirectory, '.s.PGSQL.5432'), maxConnections: 4 });
  await server.start();

  return {
    url: `postgres://postgres@${encodeURIComponent(socketDirectory)}/postgres`,
    async stop() {
      await server.stop();
      await db.close();
      await rm(socketDirectory, { recursive: true, force: true });
      await unlock();
    },
  };
}
