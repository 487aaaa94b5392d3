import { isDeepStrictEqual } from 'node:util';
import { Injectable } from '@nestjs/common';
import { DataSource, type EntityManager } from 'typeorm';
import { Clock, SECOND } from '../clock.js';
import { Config } from '../config/config.js';
import { insert, query, rowsOf, sql } from '../database/sql.js';
import { appendHistory, type Author, type HistoryLine } from '../history/history.js';
import { DEFAULT_OWNERS, type Reason } from '../reasons.js';
import { Workers } from '../work/workers.js';
import type { Case, Problem, Resolution } from './case.js';
import { explain } from './explain.js';

/** What a decision has examined, and so may close. */
export interface Scope {
  subjects: string[];
  /** By default, all. */
  reasons?: readonly Reason[];
}

@Injectable()
export class Cases {
  constructor(
    private readonly db: DataSource,
    private readonly clock: Clock,
    private readonly config: Config,
    workers: Workers,
  ) {
    workers.register('cases', { runOnce: () => this.openOverdue(), everyMs: 10 * SECOND });
  }

  /** Makes the cases within a scope match the problems that exist now: opens, updates and closes. */
  async sync(tx: EntityManager, { subjects, reasons }: Scope, problems: Problem[]): Promise<void> {
    if (subjects.length === 0) {
      await this.raise(tx, problems);
      return;
    }
    const now = this.clock.now();
    const standing = await query<Case>(
      tx,
      sql`SELECT * FROM cases WHERE standing AND subject = ANY(${subjects})
          ${reasons ? sql`AND reason = ANY(${reasons})` : sql``} ORDER BY id FOR UPDATE`,
    );

    const unmatched = new Map(problems.map((problem) => [identity(problem), problem]));
    const changed: Case[] = [];
    const lines: HistoryLine[] = [];
    for (const known of standing) {
      const problem = unmatched.get(identity(known));
      const next = follow(known, problem, now);
      if (next.standing) unmatched.delete(identity(known));
      if (isDeepStrictEqual(next, known)) continue;
      changed.push(next);
      if (next.status !== known.status)
        lines.push(lineAbout(next, next.status === 'closed' ? 'closed: its cause is gone.' : NEEDS_A_PERSON));
    }

    await this.save(tx, changed);
    await appendHistory(tx, now, lines);
    await this.raise(tx, [...unmatched.values()]);
  }

  /** Opens a case for each problem that has none, and leaves all others alone. */
  async raise(tx: EntityManager, problems: Problem[]): Promise<Case[]> {
    const now = this.clock.now();
    const rows = problems.map(({ subject, reason, details, watchUntil = now, ...about }) => ({
      subject,
      reason,
      details,
      status: watchUntil > now ? 'watching' : 'open',
      standing: true,
      owner: this.ownerOf(reason),
      orderReference: about.orderReference,
      source: about.source,
      providerReference: about.providerReference,
      target: about.target,
      createdAt: now,
      opensAt: watchUntil > now ? watchUntil : now,
    }));
    const raised = await insert<Case>(tx, 'cases', rows, sql`ORDER BY subject ON CONFLICT DO NOTHING RETURNING *`);
    await appendHistory(
      tx,
      now,
      raised.map((each) => lineAbout(each, `raised for ${each.owner}. ${explain(each).summary}`)),
    );
    return raised;
  }

  ownerOf(reason: Reason): string {
    const team = DEFAULT_OWNERS[reason];
    return this.config.owners[reason] ?? this.config.owners[team] ?? team;
  }

  /** False if the case has closed or its facts have changed since the person saw it. */
  async resolve(tx: EntityManager, seen: Case, resolution: Resolution, author: Author): Promise<boolean> {
    const now = this.clock.now();
    const resolved = await query<Case>(
      tx,
      sql`UPDATE cases SET status = 'closed', closed_at = ${now}, resolution = ${resolution}, resolved_by = ${author.name}
          WHERE id = ${seen.id} AND status <> 'closed' AND details = ${JSON.stringify(seen.details)} RETURNING *`,
    );
    await this.remark(tx, resolved, `resolved as ${resolution}.`, author);
    return resolved.length > 0;
  }

  async assign(tx: EntityManager, id: number, owner: string, author: Author): Promise<void> {
    const assigned = await query<Case>(tx, sql`UPDATE cases SET owner = ${owner} WHERE id = ${id} RETURNING *`);
    await this.remark(tx, assigned, `assigned to ${owner}.`, author);
  }

  /** Records what a person did about cases. `what` continues "Case 7 (dispute) …". */
  async remark(tx: EntityManager, cases: Case[], what: string, author: Author): Promise<void> {
    await appendHistory(
      tx,
      this.clock.now(),
      cases.map((each) => lineAbout(each, what)),
      author,
    );
  }

  private async openOverdue(): Promise<boolean> {
    const now = this.clock.now();
    return this.db.transaction(async (tx) => {
      const opened = await query<Case>(
        tx,
        sql`UPDATE cases SET status = 'open' WHERE id = ANY(ARRAY(
              SELECT id FROM cases WHERE status = 'watching' AND opens_at <= ${now} LIMIT 1000 FOR UPDATE SKIP LOCKED))
            RETURNING *`,
      );
      await appendHistory(
        tx,
        now,
        opened.map((each) => lineAbout(each, NEEDS_A_PERSON)),
      );
      return opened.length > 0;
    });
  }

  private async save(tx: EntityManager, cases: Case[]): Promise<void> {
    if (cases.length === 0) return;
    await query(
      tx,
      sql`UPDATE cases SET (status, standing, details, order_reference, source, opens_at, closed_at) =
            (next.status, next.standing, next.details, next.order_reference, next.source, next.opens_at, next.closed_at)
          FROM ${rowsOf('cases', cases)} AS next WHERE cases.id = next.id AND cases.id = ANY(${cases.map(({ id }) => id)})`,
    );
  }
}

const NEEDS_A_PERSON = 'now needs a person.';

function follow(known: Case, problem: Problem | undefined, now: Date): Case {
  if (known.status === 'closed') return { ...known, standing: isDeepStrictEqual(problem?.details, known.details) };
  if (!problem) return { ...known, status: 'closed', standing: false, closedAt: now };

  const updated = {
    ...known,
    details: problem.details,
    orderReference: problem.orderReference ?? known.orderReference,
    source: problem.source ?? null,
  };
  const givenUp = known.status === 'watching' && !(problem.watchUntil && problem.watchUntil > now);
  return givenUp ? { ...updated, status: 'open', opensAt: now } : updated;
}

function identity({ reason, subject }: Problem | Case): string {
  return `${reason} ${subject}`;
}

function lineAbout({ id, reason, orderReference, source, providerReference }: Case, what: string): HistoryLine {
  return {
    kind: 'case',
    message: `Case ${id} (${reason}) ${what}`,
    caseId: id,
    orderReference,
    source,
    providerReference,
  };
}
