import { DefaultNamingStrategy, type DataSourceOptions } from 'typeorm';
import { SECOND } from '../clock.js';
import { MIGRATIONS } from './migrations.js';
import { snakeCase } from './sql.js';

const POOL_SIZE = 12;

class SnakeCaseColumns extends DefaultNamingStrategy {
  override columnName(property: string): string {
    return snakeCase(property);
  }
}

export function dataSourceOptions(url: string | undefined, poolSize = POOL_SIZE): DataSourceOptions {
  return {
    type: 'postgres',
    url,
    poolSize,
    applicationName: 'quittance',
    connectTimeoutMS: 5 * SECOND,
    parseInt8: true,
    installExtensions: false,
    namingStrategy: new SnakeCaseColumns(),
    migrations: MIGRATIONS,
    extra: {
      keepAlive: true,
      idleTimeoutMillis: 60 * SECOND,
      statement_timeout: 30 * SECOND,
      // For a server that has stopped answering altogether, and so cannot enforce the line above.
      query_timeout: 35 * SECOND,
      // A frozen process must not keep its locks. No transaction of ours waits for anything but the database.
      idle_in_transaction_session_timeout: 10 * SECOND,
      options: [
        // An acknowledgement means "on disk", whatever the server's default.
        '-c synchronous_commit=on',
        // Compiling our short statements never pays, nor does scanning a young table for a few dozen keys.
        '-c jit=off -c random_page_cost=1.1',
      ].join(' '),
    },
  };
}
