import { type EntityManager, MigrationExecutor } from 'typeorm';
import { SECOND } from '../../clock.js';
import { type Config, ConfigError } from '../../config/config.js';
import { query, sql } from '../../database/sql.js';
import { visitDatabase } from '../visit-database.js';
import { checkDeliveries } from './check-deliveries.js';
import { checkShadow } from './check-shadow.js';
import { failure, type Finding, ok, warning } from './finding.js';

const SUBJECT = 'database';

/** Leases leave a few seconds to spare, and signatures five minutes. */
const MAX_CLOCK_GAP_MS = 2 * SECOND;

const EMBEDDED = warning(
  SUBJECT,
  'The embedded database does not fsync, so it serves test mode only.',
  'Before going live, set DATABASE_URL to a PostgreSQL database.',
);

export async function checkDatabase(config: Config): Promise<Finding[]> {
  const isEmbedded = config.databaseUrl === null;
  const findings = isEmbedded ? [EMBEDDED] : [];
  let visit;
  try {
    visit = await visitDatabase(config);
    if (visit && !isEmbedded) findings.push(...(await checkServer(visit.db)));
    if (visit?.isSetUp) findings.push(...(await checkTables(visit.db, config)));
    else if (visit) findings.push(await checkEmptiness(visit.db));
  } catch (error) {
    const { message } = error as Error;
    findings.push(
      isEmbedded && error instanceof ConfigError
        ? warning(SUBJECT, message, 'To see refused deliveries here, stop the service first.')
        : failure(
            SUBJECT,
            message,
            "Check DATABASE_URL's host, port, database, user and password, and that user's rights.",
          ),
    );
  } finally {
    await visit?.close();
  }
  return findings;
}

async function checkServer(db: EntityManager): Promise<Finding[]> {
  const askedAt = Date.now();
  const rows = await query<{ name: string; setting: string; now: Date }>(
    db,
    sql`SELECT name, setting, now() FROM pg_settings WHERE name IN
          ('server_version', 'server_encoding', 'transaction_read_only', 'fsync', 'full_page_writes', 'synchronous_commit')`,
  );
  const serverTime = Number(rows[0]?.now);
  const clockGapMs = Math.max(askedAt - serverTime, serverTime - Date.now());
  const settings = Object.fromEntries(rows.map(({ name, setting }) => [name, setting]));

  const faults = ['fsync', 'full_page_writes', 'synchronous_commit']
    .filter((name) => settings[name] === 'off')
    .map((name) =>
      failure(
        SUBJECT,
        `Commits are not durable: ${name} is off, so a power cut could lose acknowledged events.`,
        `As a superuser, run ALTER SYSTEM SET ${name} = on, then SELECT pg_reload_conf().`,
      ),
    );
  if (settings.transaction_read_only === 'on') {
    faults.push(failure(SUBJECT, 'It is read-only, or a standby.', 'Point DATABASE_URL at the writable primary.'));
  }
  if (settings.server_encoding !== 'UTF8') {
    const what = `Its encoding is ${String(settings.server_encoding)}, which cannot hold every order reference.`;
    faults.push(failure(SUBJECT, what, "Create the database with ENCODING 'UTF8'."));
  }
  if (clockGapMs > MAX_CLOCK_GAP_MS) {
    const what = `Its clock and this machine's are ${Math.round(clockGapMs / SECOND)} s apart.`;
    faults.push(warning(SUBJECT, what, 'Run NTP on both: leases and signatures depend on the time.'));
  }
  return faults.length > 0
    ? faults
    : [ok(SUBJECT, `PostgreSQL ${String(settings.server_version)}, with durable commits.`)];
}

async function checkTables(db: EntityManager, config: Config): Promise<Finding[]> {
  const { length: pending } = await new MigrationExecutor(db.dataSource).getPendingMigrations();
  if (pending > 0) {
    return [warning(SUBJECT, `${pending} migration(s) are pending.`, 'Take a backup; quittance serve then runs them.')];
  }
  return [
    ok(SUBJECT, 'Its tables are up to date.'),
    ...(await checkDeliveries(db, config)),
    ...(await checkShadow(db, config)),
  ];
}

/** Our tables have plain names, such as `orders`, so they cannot share a schema with a shop's. */
async function checkEmptiness(db: EntityManager): Promise<Finding> {
  const [schema] = await query<{ mayCreate: boolean | null; tables: number }>(
    db,
    sql`SELECT has_schema_privilege(current_schema(), 'CREATE') AS may_create,
               (SELECT count(*) FROM pg_tables WHERE schemaname = current_schema()) AS tables`,
  );
  if (!schema?.mayCreate) {
    return failure(SUBJECT, 'Its user may not create tables.', 'Make that user the owner of the database.');
  }
  return schema.tables > 0
    ? failure(
        SUBJECT,
        `It holds ${schema.tables} table(s) of another program.`,
        'Give Quittance a database of its own.',
      )
    : ok(SUBJECT, 'It is empty; quittance serve will make its tables.');
}
