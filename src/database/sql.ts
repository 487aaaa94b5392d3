import { randomUUID } from 'node:crypto';
import type { EntityManager } from 'typeorm';

/** A statement, or part of one. Every value placed in it is bound, unless it is itself `Sql`. */
export class Sql {
  constructor(
    private readonly texts: readonly string[],
    private readonly values: readonly unknown[] = [],
  ) {}

  render(parameters: unknown[]): string {
    return this.texts.reduce((statement, text, index) => {
      const value = this.values[index - 1];
      return statement + (value instanceof Sql ? value.render(parameters) : `$${parameters.push(value)}`) + text;
    });
  }
}

export function sql(texts: TemplateStringsArray, ...values: unknown[]): Sql {
  return new Sql(texts, values);
}

/**
 * Runs a statement. Columns come back in camel case. With `planOnce`, each connection keeps its plan under that name,
 * which suits only a statement that searches no table: a plan made while a table is small goes bad as it grows.
 */
export async function query<Row = never>(tx: EntityManager, statement: Sql, { planOnce = '' } = {}): Promise<Row[]> {
  const parameters: unknown[] = [];
  const text = statement.render(parameters);
  const runner = tx.queryRunner ?? tx.dataSource.createQueryRunner();
  try {
    // TypeORM hands its first argument to `pg` as it is.
    const request = planOnce ? { text, name: nameOn((await runner.connect()) as object, planOnce) } : text;
    const { records } = await runner.query(request as string, parameters, true);
    return renameKeys(records as object[], camelCase) as Row[];
  } finally {
    if (runner !== tx.queryRunner) await runner.release();
  }
}

const connectionIds = new WeakMap<object, string>();

/** Unique to the connection, since the embedded database has one session for all that it ever gets. */
function nameOn(connection: object, name: string): string {
  const id = connectionIds.get(connection) ?? randomUUID();
  connectionIds.set(connection, id);
  return `${name} ${id}`;
}

/** All the conditions that are given. */
export function allOf(...conditions: (Sql | false | undefined | null | '')[]): Sql {
  return conditions.reduce<Sql>((all, condition) => (condition ? sql`${all} AND (${condition})` : all), sql`true`);
}

/**
 * The head of a queue. Its statistics are always out of date, and a planner that expects few rows reads and sorts them
 * all. One that cannot see the limit walks the index from its start, which is right at any length.
 */
export function firstDue(limit: number): Sql {
  return sql`ORDER BY due_at LIMIT (SELECT ${limit}::int) FOR UPDATE SKIP LOCKED`;
}

/** Objects as rows of a table's type, for a FROM clause: any number of them is one parameter. */
export function rowsOf(table: string, rows: readonly object[]): Sql {
  return sql`json_populate_recordset(null::${new Sql([table])}, ${JSON.stringify(asColumns(rows))})`;
}

/** A missing key is read as null, and many columns are, so leaving them out saves work at both ends. */
function asColumns(rows: readonly object[]): object[] {
  let last: { time: number; text: string } | undefined;
  return renameKeys(rows, snakeCase, (value) => {
    if (!(value instanceof Date)) return value ?? undefined;
    // Most instants in a batch are its one "now", and spelling one out costs as much as the rest of its row.
    if (last?.time !== value.getTime()) last = { time: value.getTime(), text: value.toJSON() };
    return last.text;
  });
}

/** Inserts objects that all have the same keys, in one statement, which `ending` may continue. */
export async function insert<Row = never>(
  tx: EntityManager,
  table: string,
  rows: readonly object[],
  ending: Sql = sql``,
): Promise<Row[]> {
  if (!rows[0]) return [];
  const columns = new Sql([Object.keys(rows[0]).map(snakeCase).join(', ')]);
  return query(
    tx,
    sql`INSERT INTO ${new Sql([table])} (${columns}) SELECT ${columns} FROM ${rowsOf(table, rows)} ${ending}`,
  );
}

/** Inserts whole rows, or overwrites those whose `key` columns exist. */
export async function upsert(tx: EntityManager, table: string, key: string, rows: readonly object[]): Promise<void> {
  const assignments = Object.keys(rows[0] ?? {})
    .map(snakeCase)
    .map((column) => `${column} = excluded.${column}`);
  await insert(tx, table, rows, new Sql([`ON CONFLICT (${key}) DO UPDATE SET ${assignments.join(', ')}`]));
}

/**
 * Takes turns on names until the transaction ends, whether or not any row bears them. The fixed sequence keeps two
 * transactions from each holding what the other wants.
 */
export async function lockNames(tx: EntityManager, kind: string, names: readonly string[]): Promise<void> {
  await query(
    tx,
    sql`SELECT count(pg_advisory_xact_lock(hashtext(${kind}), hash))
        FROM (SELECT DISTINCT hashtext(name) AS hash FROM unnest(${names}::text[]) AS name ORDER BY hash) AS hashes`,
  );
}

export function snakeCase(name: string): string {
  return name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
}

function camelCase(name: string): string {
  return name.replace(/_(.)/g, (_, letter: string) => letter.toUpperCase());
}

function renameKeys(
  rows: readonly object[],
  rename: (key: string) => string,
  convert = (value: unknown): unknown => value,
): object[] {
  const names = Object.keys(rows[0] ?? {}).map((key) => [key, rename(key)] as const);
  // Copies of one blank share its layout. Objects of this many keys, added one by one, would each become a hash table.
  const blank = Object.fromEntries<unknown>(names.map(([, to]) => [to, null]));
  return rows.map((row) => {
    const renamed = { ...blank };
    for (const [from, to] of names) renamed[to] = convert((row as Record<string, unknown>)[from]);
    return renamed;
  });
}
