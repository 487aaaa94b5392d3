import type { Client, Pool } from 'pg';
import type { DataSource } from 'typeorm';
import type { PostgresDriver } from 'typeorm/driver/postgres/PostgresDriver.js';

/**
 * When `pg` gives up on a query it leaves the connection as it is, and TypeORM hands that back to the pool even if its
 * ROLLBACK timed out too. The next user's "committed" statement would then be part of a transaction that never ends.
 */
export function dropConnectionsThatTimeOut(db: DataSource): void {
  db.subscribers.push({
    afterQuery: ({ error, queryRunner }) => {
      if ((error as Error | undefined)?.message !== 'Query read timeout') return undefined;
      return queryRunner.connect().then((client: Client) => void client.connection.stream.destroy());
    },
  });
}

/** Every restore and every failover shows as this, whether the connection was idle or in use. */
export function onLostConnection(db: DataSource, listener: () => void): void {
  const pool = (db.driver as PostgresDriver).master as Pool;
  pool.on('error', listener).on('release', (error: Error | undefined) => {
    if (error) listener();
  });
}
