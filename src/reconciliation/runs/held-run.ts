import { randomUUID } from 'node:crypto';
import type { DataSource, EntityManager } from 'typeorm';
import { after, type Clock, SECOND } from '../../clock.js';
import { insert, query, rowsOf, Sql, snakeCase, sql } from '../../database/sql.js';
import type { Run } from './run.js';

const LEASE_MS = 30 * SECOND;

/** Another worker has taken the run over, so this one must write nothing more. */
export class LeaseLost extends Error {}

/** A run under this process's lease. Each step commits its findings together with the place to resume from. */
export class HeldRun {
  private readonly renewal: NodeJS.Timeout;
  private readonly stillOurs: Sql;

  private constructor(
    private readonly db: DataSource,
    clock: Clock,
    public run: Run,
  ) {
    this.stillOurs = sql`id = ${run.id} AND lease_token = ${run.leaseToken}`;
    this.renewal = setInterval(() => {
      const renew = sql`UPDATE reconciliations SET due_at = ${after(clock.now(), LEASE_MS)} WHERE ${this.stillOurs}`;
      query(db.manager, renew).catch(() => undefined);
    }, LEASE_MS / 3).unref();
  }

  /** A source's runs take turns, oldest first. An upload that is still arriving holds up none. */
  static async claim(db: DataSource, clock: Clock, source: string): Promise<HeldRun | null> {
    const now = clock.now();
    const [run] = await query<Run>(
      db.manager,
      sql`UPDATE reconciliations SET lease_token = ${randomUUID()}, due_at = ${after(now, LEASE_MS)}
          WHERE due_at <= ${now} AND status = 'running' AND id = (
            SELECT min(id) FROM reconciliations
            WHERE source = ${source} AND status = 'running' AND (stage <> 'receiving' OR due_at <= ${now}))
          RETURNING *`,
    );
    return run ? new HeldRun(db, clock, run) : null;
  }

  static async create(db: DataSource, clock: Clock, fields: Partial<Run>): Promise<HeldRun> {
    const now = clock.now();
    const row = { ...fields, startedAt: now, dueAt: after(now, LEASE_MS), leaseToken: randomUUID() };
    const [run] = await insert<Run>(db.manager, 'reconciliations', [row], sql`RETURNING *`);
    if (!run) throw new Error('The run was not stored');
    return new HeldRun(db, clock, run);
  }

  /** Commits what `step` writes and the changes that it gives, or, if the lease is gone, neither. */
  async commit(step: Partial<Run> | ((tx: EntityManager) => Promise<Partial<Run>>)): Promise<void> {
    this.run = await this.db.transaction(async (tx) => {
      const changes = { failures: 0, failingSince: null, ...(typeof step === 'function' ? await step(tx) : step) };
      const columns = new Sql([Object.keys(changes).map(snakeCase).join(', ')]);
      const [run] = await query<Run>(
        tx,
        sql`UPDATE reconciliations SET (${columns}) = (SELECT ${columns} FROM ${rowsOf('reconciliations', [changes])})
            WHERE ${this.stillOurs} RETURNING *`,
      );
      if (!run) throw new LeaseLost();
      return run;
    });
  }

  /** Stops renewing the lease. Unless a commit has given it up, it then runs out. */
  letGo(): void {
    clearInterval(this.renewal);
  }
}
