import { Injectable } from '@nestjs/common';
import pLimit from 'p-limit';
import { DataSource, type EntityManager } from 'typeorm';
import type { Problem } from '../../cases/case.js';
import { Cases } from '../../cases/cases.js';
import { after, MINUTE } from '../../clock.js';
import { query, sql } from '../../database/sql.js';
import type { Attempt } from '../../payment-attempts/attempt.js';
import type { Fact, PaymentDeriver } from '../../providers/provider.js';
import type { Source } from '../../sources/sources.js';
import { describeDifference } from '../differences/decide-difference.js';
import { Differences, dismissedAmong, type Finding, type Reported } from '../differences/differences.js';
import { earliest, firstUseOf } from './coverage.js';
import type { HeldRun } from './held-run.js';
import { type Run, windowOf } from './run.js';

/** Each payment holds an advisory lock, of which PostgreSQL has some thousands in all. */
const GROUP_SIZE = 400;
const GROUPS_AT_ONCE = 3;
const PAYMENTS_PER_STEP = 12 * GROUP_SIZE;

/** A webhook's time and its booking's differ a little, so a payment this close to midnight may be in either day's report. */
const EDGE_OF_DAY_MS = 5 * MINUTE;

/** Compares a stored report with what we know: first what it lists, payment by payment, then what it should have listed. */
@Injectable()
export class ReportComparison {
  constructor(
    private readonly db: DataSource,
    private readonly cases: Cases,
    private readonly differences: Differences,
  ) {}

  async step(held: HeldRun, source: Source, deriver: PaymentDeriver): Promise<void> {
    const { run } = held;
    if (run.total === null) return held.commit((tx) => this.begin(tx, run));
    if (run.bookmark?.unlistedAfter !== undefined) return held.commit((tx) => this.raiseUnlisted(tx, run));

    const reported = await this.db.transaction((tx) => nextReported(tx, run));
    if (reported.length === 0) return held.commit({ bookmark: { unlistedAfter: '' } });
    // A person who uploads a report asks about all its rows. The provider's own may reach back before our time.
    const horizon = run.kind === 'download' ? await firstUseOf(this.db.manager, run.source) : null;

    // Comparing twice does no harm, so groups commit ahead of the bookmark, and one is decided while another is written.
    const limit = pLimit(GROUPS_AT_ONCE);
    const comparisons: Promise<Finding[]>[] = [];
    for (let first = 0; first < reported.length; first += GROUP_SIZE) {
      const group = reported.slice(first, first + GROUP_SIZE);
      const compare = (tx: EntityManager): Promise<Finding[]> =>
        this.differences.compareReported(tx, source, deriver, group, horizon);
      comparisons.push(limit(() => this.db.transaction(compare)));
    }
    const found = await Promise.all(comparisons).finally(limit.clearQueue);
    return held.commit({
      checked: run.checked + reported.length,
      differences: run.differences + found.flat().filter(({ outcome }) => outcome === 'differs').length,
      bookmark: { after: reported.at(-1)?.providerReference },
    });
  }

  /** Counts the payments, and closes the cases of those that an earlier report lacked. */
  private async begin(tx: EntityManager, run: Run): Promise<Partial<Run>> {
    const found = await query<{ subject: string }>(
      tx,
      sql`SELECT subject FROM cases WHERE standing AND starts_with(subject, ${subjectOfUnlisted(run.source, '')})
            AND EXISTS (SELECT FROM reported_facts WHERE run_id = ${run.id} AND provider_reference = cases.provider_reference OFFSET 0)`,
    );
    await this.cases.sync(tx, { subjects: found.map(({ subject }) => subject) }, []);
    const [payments] = await query<{ count: number }>(
      tx,
      sql`SELECT count(DISTINCT provider_reference) FROM reported_facts WHERE run_id = ${run.id}`,
    );
    return { total: payments?.count ?? 0 };
  }

  /** Only a whole day's report, read without fault, shows that a payment of that day does not exist. */
  private async raiseUnlisted(tx: EntityManager, run: Run): Promise<Partial<Run>> {
    const day = run.gaps.length === 0 && windowOf(run);
    if (!day) return { stage: 'finished' };
    const [from, to] = [after(day.from, EDGE_OF_DAY_MS), after(earliest(day.to, run.startedAt), -EDGE_OF_DAY_MS)];
    const unlisted = await query<Attempt>(
      tx,
      sql`WITH unlisted AS MATERIALIZED (
            SELECT DISTINCT provider_reference FROM movements AS ours
            WHERE source = ${run.source} AND occurred_at BETWEEN ${from} AND ${to} AND kind = 'capture' AND NOT elsewhere
              AND provider_reference > ${run.bookmark?.unlistedAfter}
              AND NOT EXISTS (SELECT FROM reported_facts WHERE run_id = ${run.id} AND provider_reference = ours.provider_reference OFFSET 0)
              AND NOT EXISTS (SELECT FROM ledger_lines WHERE (provider_reference, source) = (ours.provider_reference, ours.source) OFFSET 0))
          SELECT attempt.* FROM unlisted JOIN payment_attempts AS attempt USING (provider_reference)
          WHERE source = ${run.source} AND created_at BETWEEN ${from} AND ${to}
          ORDER BY provider_reference LIMIT ${PAYMENTS_PER_STEP}`,
    );
    if (unlisted.length === 0) return { stage: 'finished', total: run.checked };

    const problems = unlisted.map((ours): Problem => {
      const { source, providerReference, orderReference } = ours;
      const details = describeDifference('missing_there', source, providerReference, { ours, theirs: null });
      const subject = subjectOfUnlisted(source, providerReference);
      return { subject, reason: 'reconciliation_difference', details, source, providerReference, orderReference };
    });
    await this.cases.sync(tx, { subjects: problems.map(({ subject }) => subject) }, problems);
    return {
      checked: run.checked + problems.length,
      differences: run.differences + problems.length - (await dismissedAmong(tx, problems)).size,
      bookmark: { unlistedAfter: unlisted.at(-1)?.providerReference },
    };
  }
}

/** Not the payment's own subject: a look closes the cases on that, and here a look only repeats what we were told. */
function subjectOfUnlisted(source: string, providerReference: string): string {
  return `unlisted:${source}:${providerReference}`;
}

/** The facts of the next payments, from wherever in the file their rows stood. */
async function nextReported(tx: EntityManager, { id, bookmark }: Run): Promise<Reported[]> {
  // The table has just been filled, so the planner takes it for small, and would sort all of it for every step.
  await query(tx, sql`SET LOCAL enable_sort = off`);
  const rows = await query<{ providerReference: string; facts: Fact[][]; onlyConfirms: boolean }>(
    tx,
    sql`SELECT provider_reference, json_agg(facts) AS facts, bool_and(only_confirms) AS only_confirms FROM reported_facts
        WHERE run_id = ${id} AND provider_reference > ${bookmark?.after ?? ''}
        GROUP BY provider_reference ORDER BY provider_reference LIMIT ${PAYMENTS_PER_STEP}`,
  );
  return rows.map((row) => ({ ...row, facts: row.facts.flat() }));
}
