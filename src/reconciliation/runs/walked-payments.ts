import type { EntityManager } from 'typeorm';
import { query, sql, upsert } from '../../database/sql.js';
import type { JsonObject } from '../../providers/provider.js';
import type { Wanted } from '../differences/quiet-looks.js';
import type { Run } from './run.js';

interface Walked extends Wanted {
  runId: number;
  needsLook: boolean;
  /** Null until it has been compared. */
  differs: boolean | null;
}

/** What a run remembers of some of its payments, so that one which comes up on several pages counts once. */
export class WalkedPayments {
  private readonly changed = new Set<Walked>();
  private readonly counts: Pick<Run, 'checked' | 'differences'>;

  private constructor(
    private readonly run: Run,
    private readonly rows: Map<string, Walked>,
  ) {
    this.counts = { checked: run.checked, differences: run.differences };
  }

  static async load(tx: EntityManager, run: Run, references: string[]): Promise<WalkedPayments> {
    // One probe each: the table grows too fast for the planner's idea of it to be trusted.
    const rows = await query<Walked>(
      tx,
      sql`SELECT walked.* FROM unnest(${references}::text[]) AS reference, LATERAL (
            SELECT * FROM walked_payments WHERE run_id = ${run.id} AND provider_reference = reference OFFSET 0) AS walked`,
    );
    return new WalkedPayments(run, new Map(rows.map((row) => [row.providerReference, row])));
  }

  has(reference: string): boolean {
    return this.rows.has(reference);
  }

  isCompared(reference: string): boolean {
    return typeof this.rows.get(reference)?.differs === 'boolean';
  }

  needsLook(reference: string, hint: JsonObject | null): void {
    const row = this.change(reference);
    row.needsLook = true;
    if (hint) row.hints.push(hint);
  }

  lookedAt(reference: string): void {
    this.change(reference).needsLook = false;
  }

  compared(reference: string, differs: boolean): void {
    const row = this.change(reference);
    this.counts.checked += Number(row.differs === null);
    this.counts.differences += Number(differs) - Number(row.differs);
    row.differs = differs;
  }

  /** Gives the run's counts as they now stand. */
  async save(tx: EntityManager): Promise<Pick<Run, 'checked' | 'differences'>> {
    await upsert(tx, 'walked_payments', 'run_id, provider_reference', [...this.changed]);
    return this.counts;
  }

  private change(providerReference: string): Walked {
    const fresh = { runId: this.run.id, providerReference, hints: [], needsLook: false, differs: null };
    const row = this.rows.get(providerReference) ?? fresh;
    this.rows.set(providerReference, row);
    this.changed.add(row);
    return row;
  }
}

/**
 * Adds the payments that the pages did not show, but that we have reason to ask about: money that we saw move in the
 * window, and attempts that can still change. Gives how many payments the run then has.
 */
export async function addOwnDoubts(tx: EntityManager, { id, source, windowFrom, windowTo }: Run): Promise<number> {
  await query(
    tx,
    sql`INSERT INTO walked_payments (run_id, provider_reference, hints, needs_look)
        SELECT ${id}, provider_reference, '[]', true FROM (
          SELECT provider_reference FROM movements
          WHERE source = ${source} AND occurred_at BETWEEN ${windowFrom} AND ${windowTo} AND NOT elsewhere
          UNION ALL
          SELECT provider_reference FROM payment_attempts WHERE source = ${source} AND NOT elsewhere
            AND (state IN ('pending', 'authorized') OR refund_pending_minor > 0 OR dispute IN ('inquiry', 'open'))
        ) AS doubts
        ON CONFLICT DO NOTHING`,
  );
  const [all] = await query<{ count: number }>(tx, sql`SELECT count(*) FROM walked_payments WHERE run_id = ${id}`);
  return all?.count ?? 0;
}

export function nextToLookAt(db: EntityManager, run: Run, limit: number): Promise<Wanted[]> {
  return query(
    db,
    sql`SELECT provider_reference, hints FROM walked_payments WHERE run_id = ${run.id} AND needs_look
        ORDER BY provider_reference LIMIT ${limit}`,
  );
}
