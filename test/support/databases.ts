import { randomUUID } from 'node:crypto';
import pg from 'pg';

export async function queryDatabase(url: string, text: string, values?: unknown[]) {
  const client = new pg.Client(url);
  await client.connect();
  try {
    return (await client.query(text, values)).rows;
  } finally {
    await client.end();
  }
}

/** An empty database on the private server, which goes when that does. */
export async function createDatabase(serverUrl = process.env.TEST_POSTGRES_URL!) {
  const url = new URL(serverUrl);
  url.pathname = `/quittance_${randomUUID().replaceAll('-', '')}`;
  await queryDatabase(serverUrl, `CREATE DATABASE ${url.pathname.slice(1)}`);
  return url.href;
}

/** Makes every write to a table wait, until the function that it gives is called. */
export async function stallWrites(url: string, table: string) {
  // If the server crashes meanwhile, the stall is simply over.
  const client = new pg.Client(url).on('error', () => undefined);
  await client.connect();
  await client.query(`BEGIN; LOCK ${table} IN SHARE MODE`);
  return () => client.end();
}
