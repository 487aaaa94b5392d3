import { Injectable } from '@nestjs/common';
import type { EntityManager } from 'typeorm';
import { Cases } from '../../cases/cases.js';
import { after, Clock, MINUTE } from '../../clock.js';
import { lockNames, query, sql } from '../../database/sql.js';
import { log } from '../../log.js';
import { cover, earliest, hasCoverage, uncovered } from './coverage.js';
import type { HeldRun } from './held-run.js';
import { causeOf, type Gap, type Run, windowOf } from './run.js';

/** A provider lists an object some time after its date, so the next walk reads a window's last minutes again. */
const OVERLAP_MS = 10 * MINUTE;

/** Ends runs, and keeps each source's one `reconciliation_incomplete` case true to what is still unseen. */
@Injectable()
export class RunEndings {
  constructor(
    private readonly clock: Clock,
    private readonly cases: Cases,
  ) {}

  async finish(held: HeldRun, gaps: Gap[] = held.run.gaps): Promise<void> {
    const run: Run = { ...held.run, gaps, status: gaps.length === 0 ? 'complete' : 'incomplete' };
    const { id, source, status, checked, differences } = run;
    await held.commit(async (tx) => {
      await lockNames(tx, 'reconciliation', [source]);
      await recordCoverage(tx, run);
      const stillUnseen = await mendEarlier(tx, run);
      await query(tx, sql`DELETE FROM walked_payments WHERE run_id = ${id}`);
      await query(tx, sql`DELETE FROM reported_facts WHERE run_id = ${id}`);
      await this.syncCase(tx, source, status === 'incomplete' ? run : stillUnseen[0]);
      return { gaps, status, stage: 'finished', bookmark: null, finishedAt: this.clock.now(), leaseToken: null };
    });
    log.info({ runId: id, source, status, checked, differences }, 'A reconciliation ended');
  }

  private async syncCase(tx: EntityManager, source: string, incomplete: Run | undefined): Promise<void> {
    const subject = subjectOfRuns(source);
    const details = incomplete && { cause: causeOf(incomplete), runId: incomplete.id };
    await this.cases.sync(
      tx,
      { subjects: [subject] },
      details ? [{ subject, source, reason: 'reconciliation_incomplete', details }] : [],
    );
  }
}

/** The incomplete runs that no later one has made good and no person has dismissed, newest first. */
export function unmendedRuns(tx: EntityManager, source: string): Promise<Run[]> {
  return query(
    tx,
    sql`SELECT * FROM reconciliations WHERE source = ${source} AND status = 'incomplete' AND NOT mended AND NOT EXISTS (
          SELECT FROM cases WHERE standing AND subject = ${subjectOfRuns(source)} AND status = 'closed')
        ORDER BY id DESC`,
  );
}

function subjectOfRuns(source: string): string {
  return `reconciliation:${source}`;
}

async function recordCoverage(tx: EntityManager, run: Run): Promise<void> {
  const window = windowOf(run);
  if (!window || run.kind === 'calendar' || !readItsBooks(run)) return;
  // A report cannot list what happened after we received it, whatever its name says.
  const to = run.kind === 'changes' ? after(window.to, -OVERLAP_MS) : earliest(window.to, run.startedAt);
  await cover(tx, run.source, { from: window.from, to });
}

/** Settles the earlier incomplete runs that this one makes good, or that were dismissed. Gives the others. */
async function mendEarlier(tx: EntityManager, run: Run): Promise<Run[]> {
  const left: Run[] = [];
  for (const earlier of await unmendedRuns(tx, run.source)) {
    if (!(await mends(tx, run, earlier))) left.push(earlier);
  }
  await query(
    tx,
    sql`UPDATE reconciliations SET mended = true
        WHERE source = ${run.source} AND status = 'incomplete' AND NOT mended AND id <> ALL(${left.map(({ id }) => id)})`,
  );
  return left;
}

async function mends(tx: EntityManager, run: Run, earlier: Run): Promise<boolean> {
  const [window, missed] = [windowOf(run), windowOf(earlier)];
  if (earlier.kind === 'calendar') {
    return (await hasCoverage(tx, run.source)) && (!missed || (await uncovered(tx, run.source, missed)).length === 0);
  }
  if (earlier.kind === 'changes') {
    if (!window || !readItsBooks(run) || earlier.gaps.some(({ permanent }) => permanent)) return false;
    return !missed || window.from <= missed.from;
  }
  // A second failure of one report takes the first one's place.
  if (earlier.reportName !== null && run.reportName === earlier.reportName) return true;
  if (run.kind !== 'upload' || run.status !== 'complete' || run.rowsRead < earlier.rowsRead) return false;
  if (earlier.firstPayment === null) return earlier.reportName === null;
  const listed = await query(
    tx,
    sql`SELECT run_id FROM reported_facts WHERE run_id = ${run.id} AND provider_reference = ${earlier.firstPayment} LIMIT 1`,
  );
  return listed.length > 0;
}

function readItsBooks({ gaps }: Run): boolean {
  return gaps.every(({ permanent }) => permanent);
}
