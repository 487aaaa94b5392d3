import { Injectable } from '@nestjs/common';
import { DataSource, type EntityManager } from 'typeorm';
import { Clock } from '../clock.js';
import { allOf, insert, query, sql } from '../database/sql.js';
import { HttpProblem, invalidRequest } from '../http/problem.js';
import { type Source, Sources } from '../sources/sources.js';
import { Workers } from '../work/workers.js';
import { type Run, runsOf } from './runs/run.js';
import { unmendedRuns } from './runs/run-endings.js';
import { type ReconciliationView, reconciliationView } from './runs/run-view.js';

export interface RunRequest {
  /** By default, the earliest time that no run has covered. */
  from?: Date;
  /** Null for the schedule. */
  by: string | null;
  /** Two processes that ask for the same scheduled time start one run. */
  scheduledFor?: Date;
}

/** Starts runs and tells how they stand. Workers carry them out. */
@Injectable()
export class Reconciliations {
  constructor(
    private readonly db: DataSource,
    private readonly clock: Clock,
    private readonly sources: Sources,
    private readonly workers: Workers,
  ) {}

  async start(sourceName: string, { from, by, scheduledFor }: RunRequest): Promise<ReconciliationView> {
    const source = this.sourceNamed(sourceName);
    if (from && from > this.clock.now()) throw invalidRequest('from must not be in the future.');
    const hasApi = source.provider.payments.kind === 'reader';

    return this.db.transaction(async (tx) => {
      // Runs take turns, so these downloads end before the check that asks whether they are missing.
      const failed = (await unmendedRuns(tx, source.name)).filter(({ kind }) => kind === 'download');
      await this.download(tx, source, failed.flatMap(({ reportName }) => reportName ?? []).reverse());

      const row = { kind: hasApi ? 'changes' : 'calendar', requestedBy: by, windowFrom: from, scheduledFor };
      const [run] = await this.enqueue(tx, source, [row]);
      if (!run) throw new AlreadyScheduled();
      return reconciliationView(run);
    });
  }

  /** Starts a run for each report that the provider has announced, if the source can fetch them. */
  async download(tx: EntityManager, source: Source, reportNames: string[]): Promise<void> {
    const { payments } = source.provider;
    if (payments.kind !== 'deriver' || !payments.downloadReport) return;
    await this.enqueue(
      tx,
      source,
      reportNames.map((reportName) => ({ kind: 'download', reportName })),
    );
  }

  async find(id: number): Promise<ReconciliationView | undefined> {
    const runs = await query<Run>(this.db.manager, sql`SELECT * FROM reconciliations WHERE id = ${id}`);
    return runs.map(reconciliationView)[0];
  }

  /** Newest first. */
  async list(source: string | undefined, belowId: number, limit: number): Promise<ReconciliationView[]> {
    const runs = await query<Run>(
      this.db.manager,
      sql`SELECT * FROM reconciliations WHERE ${allOf(sql`id < ${belowId}`, source && sql`source = ${source}`)}
          ORDER BY id DESC LIMIT ${limit}`,
    );
    return runs.map(reconciliationView);
  }

  /** What a source's runs have left for people: how many differences, and what is still unseen. */
  async outstanding(source: string): Promise<{ differences: number; unseen: string | null }> {
    const [left] = await query<{ differences: number; unseen: string | null }>(
      this.db.manager,
      sql`SELECT count(*) FILTER (WHERE reason = 'reconciliation_difference') AS differences,
                 max(details ->> 'cause') FILTER (WHERE reason = 'reconciliation_incomplete') AS unseen
          FROM cases WHERE status <> 'closed' AND source = ${source}`,
    );
    return left ?? { differences: 0, unseen: null };
  }

  sourceNamed(name: string): Source {
    const source = this.sources.find(name);
    if (source) return source;
    const names = this.sources.all.map((each) => each.name).join(', ');
    throw new HttpProblem(404, 'source_not_found', `There is no such source. These are configured: ${names}.`);
  }

  private enqueue(tx: EntityManager, { name }: Source, runs: object[]): Promise<Run[]> {
    const now = this.clock.now();
    if (runs.length > 0) this.workers.wakeAfterCommit(tx, runsOf(name));
    return insert(
      tx,
      'reconciliations',
      runs.map((run) => ({ ...run, source: name, startedAt: now, dueAt: now })),
      sql`ON CONFLICT DO NOTHING RETURNING *`,
    );
  }
}

/** Another process has started the run for this scheduled time. */
export class AlreadyScheduled extends Error {}
