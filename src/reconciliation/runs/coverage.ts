import type { EntityManager } from 'typeorm';
import { insert, query, sql } from '../../database/sql.js';
import type { Window } from '../../providers/provider.js';

// A covered span is a stretch of time for which we have read all of a source's books.

export async function cover(tx: EntityManager, source: string, { from, to }: Window): Promise<void> {
  if (from < to)
    await insert(tx, 'covered_spans', [{ source, startsAt: from, endsAt: to }], sql`ON CONFLICT DO NOTHING`);
}

/** The parts of a window that no run has covered, earliest first. */
export async function uncovered(tx: EntityManager, source: string, window: Window): Promise<Window[]> {
  const spans = await query<Window>(
    tx,
    sql`SELECT starts_at AS "from", ends_at AS "to" FROM covered_spans
        WHERE source = ${source} AND starts_at < ${window.to} AND ends_at > ${window.from} ORDER BY starts_at`,
  );
  const holes: Window[] = [];
  let reached = window.from;
  for (const { from, to } of spans) {
    if (from > reached) holes.push({ from: reached, to: from });
    if (to > reached) reached = to;
  }
  return reached < window.to ? [...holes, { from: reached, to: window.to }] : holes;
}

export async function hasCoverage(tx: EntityManager, source: string): Promise<boolean> {
  return (await query(tx, sql`SELECT source FROM covered_spans WHERE source = ${source} LIMIT 1`)).length > 0;
}

export async function firstUseOf(tx: EntityManager, source: string): Promise<Date> {
  const [row] = await query<{ firstUsedAt: Date }>(tx, sql`SELECT first_used_at FROM sources WHERE name = ${source}`);
  if (!row) throw new Error(`Source ${source} was never started`);
  return row.firstUsedAt;
}

export function earliest(first: Date, ...others: (Date | null | undefined)[]): Date {
  return others.reduce<Date>((least, each) => (each && each < least ? each : least), first);
}
