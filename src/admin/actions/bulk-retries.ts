import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { DataSource } from 'typeorm';
import type { Case } from '../../cases/case.js';
import { after, Clock, SECOND } from '../../clock.js';
import { firstDue, insert, query, sql } from '../../database/sql.js';
import { signNote } from '../../history/history.js';
import { Workers } from '../../work/workers.js';
import { type CaseFilter, casesMatching } from '../views/case-filter.js';
import type { BulkRetryView } from './action-views.js';
import { Retries, type RetryOutcome } from './retries.js';

export const MAX_BULK_CASES = 100_000;

const KIND = 'bulk-retries';
const LEASE_MS = 30 * SECOND;

/** Enough for their payments to be read from list pages. */
const CASES_AT_ONCE = 1000;

type Tally = Partial<Record<RetryOutcome, number>>;

interface BulkRetry {
  id: number;
  requestedBy: string;
  noteId: number;
  matched: number;
  handled: number;
  outcomes: Tally;
}

/** A bulk retry is a row that workers go through, so it outlives the request, and the process. */
@Injectable()
export class BulkRetries {
  constructor(
    private readonly db: DataSource,
    private readonly clock: Clock,
    private readonly retries: Retries,
    private readonly workers: Workers,
  ) {
    workers.register(KIND, { runOnce: () => this.runOnce(), everyMs: 2 * SECOND });
  }

  /** The ids of the cases that match now, up to one more than a bulk retry takes. */
  async matching(filter: CaseFilter): Promise<number[]> {
    const cases = await query<{ id: number }>(
      this.db.manager,
      sql`SELECT id FROM cases WHERE ${casesMatching(filter)} ORDER BY id LIMIT ${MAX_BULK_CASES + 1}`,
    );
    return cases.map(({ id }) => id);
  }

  /** Writes nothing and calls nobody. */
  async dryRun(caseIds: number[]): Promise<BulkRetryView> {
    let outcomes: Tally = {};
    for (let from = 0; from < caseIds.length; from += CASES_AT_ONCE) {
      outcomes = tally(
        outcomes,
        await this.retries.predict(await this.casesWith(caseIds.slice(from, from + CASES_AT_ONCE))),
      );
    }
    return viewOf({ id: null, matched: caseIds.length, handled: 0, outcomes });
  }

  start(caseIds: number[], by: string, note: string): Promise<BulkRetryView> {
    return this.db.transaction(async (tx) => {
      const { noteId } = await signNote(tx, by, note);
      const now = this.clock.now();
      const row = { requestedBy: by, noteId, caseIds, requestedAt: now, dueAt: caseIds.length > 0 ? now : null };
      const [started] = await insert<{ id: number }>(tx, 'bulk_retries', [row], sql`RETURNING id`);
      this.workers.wakeAfterCommit(tx, KIND);
      return viewOf({ id: started?.id ?? null, matched: caseIds.length, handled: 0, outcomes: {} });
    });
  }

  async progress(id: number): Promise<BulkRetryView | undefined> {
    const [bulk] = await query<BulkRetry>(
      this.db.manager,
      sql`SELECT id, cardinality(case_ids) AS matched, handled, outcomes FROM bulk_retries WHERE id = ${id}`,
    );
    return bulk && viewOf(bulk);
  }

  private async runOnce(): Promise<boolean> {
    const token = randomUUID();
    const [bulk] = await query<BulkRetry & { nextIds: string[] }>(
      this.db.manager,
      sql`UPDATE bulk_retries SET lease_token = ${token}, due_at = ${after(this.clock.now(), LEASE_MS)}
          WHERE id = (SELECT id FROM bulk_retries WHERE due_at <= ${this.clock.now()} ${firstDue(1)})
          RETURNING id, requested_by, note_id, cardinality(case_ids) AS matched, handled, outcomes,
                    case_ids[handled + 1 : handled + ${CASES_AT_ONCE}] AS next_ids`,
    );
    if (!bulk) return false;

    const stillOurs = sql`id = ${bulk.id} AND lease_token = ${token}`;
    const renewal = setInterval(() => {
      query(
        this.db.manager,
        sql`UPDATE bulk_retries SET due_at = ${after(this.clock.now(), LEASE_MS)} WHERE ${stillOurs}`,
      ).catch(() => undefined);
    }, LEASE_MS / 3);
    try {
      const cases = await this.casesWith(bulk.nextIds.map(Number));
      const outcomes = tally(
        bulk.outcomes,
        await this.retries.retry(cases, { name: bulk.requestedBy, noteId: bulk.noteId }),
      );
      const handled = bulk.handled + bulk.nextIds.length;
      await query(
        this.db.manager,
        sql`UPDATE bulk_retries SET handled = ${handled}, outcomes = ${JSON.stringify(outcomes)}, lease_token = null,
              due_at = ${handled < bulk.matched ? this.clock.now() : null}
            WHERE ${stillOurs}`,
      );
    } finally {
      clearInterval(renewal);
    }
    return true;
  }

  private casesWith(ids: number[]): Promise<Case[]> {
    return query(this.db.manager, sql`SELECT * FROM cases WHERE id = ANY(${ids}) ORDER BY id`);
  }
}

function tally(sofar: Tally, outcomes: RetryOutcome[]): Tally {
  const counts = { ...sofar };
  for (const outcome of outcomes) counts[outcome] = (counts[outcome] ?? 0) + 1;
  return counts;
}

function viewOf({
  id,
  matched,
  handled,
  outcomes,
}: Pick<BulkRetry, 'matched' | 'handled' | 'outcomes'> & { id: number | null }): BulkRetryView {
  const { retried = 0, already_done: alreadyDone = 0, ...refused } = outcomes;
  const status = handled < matched ? 'running' : 'complete';
  return {
    id,
    dryRun: id === null,
    status: id === null ? 'complete' : status,
    matched,
    handled,
    retried,
    alreadyDone,
    refused,
  };
}
