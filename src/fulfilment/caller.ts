import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { DataSource } from 'typeorm';
import { after, Clock, SECOND } from '../clock.js';
import { GroupCommit } from '../database/group-commit.js';
import { onLostConnection } from '../database/lost-connections.js';
import { persistently } from '../database/outage.js';
import { firstDue, query, sql } from '../database/sql.js';
import { Workers } from '../work/workers.js';
import { type Answer, followAnswer, nextCall } from './follow-answer.js';
import { type Fulfilment, fulfilmentId } from './fulfilment.js';
import { callsTo, type Change, Fulfilments } from './fulfilments.js';
import { type OrderContent, START_WITHIN_MS, type TargetClient } from './target-client.js';
import { Targets } from './targets.js';

/** What a lease allows, beyond the call itself, for recording its answer. */
const RECORD_WITHIN_MS = 3 * SECOND;

/** Answers waiting for the database. Past this, claiming more would only widen what a crash leaves unknown. */
const MAX_UNRECORDED = 256;

interface Claim extends Fulfilment, OrderContent {
  /** Its last lease ran out, so a call may have been made and never recorded. */
  abandoned: boolean;
}

interface Result {
  claim: Claim;
  answer: Answer;
  client: TargetClient;
}

/** The worker that calls the shop: claim, make one call, record its answer. Each target has a loop of its own. */
@Injectable()
export class Caller {
  private readonly results = new GroupCommit<Result>((results) => this.record(results), { size: 250, restMs: 20 });
  private unrecorded = 0;
  /** On this database, without a break. At first in whole seconds, as providers date their captures. */
  private runningSince: Date;

  constructor(
    private readonly db: DataSource,
    private readonly clock: Clock,
    private readonly workers: Workers,
    private readonly fulfilments: Fulfilments,
    targets: Targets,
  ) {
    this.runningSince = after(clock.now(), -clock.now().getMilliseconds());
    // The database that comes back may be a replica that never heard of our last calls.
    onLostConnection(db, () => (this.runningSince = clock.now()));
    for (const [name, client] of targets.clients) {
      const line = { name, client, calling: 0 };
      workers.register(callsTo(name), { runOnce: () => this.runOnce(line) });
    }
  }

  /** Claims no more than can be called at once, so that nothing sits between its claim and the wire. */
  private async runOnce(line: { name: string; client: TargetClient; calling: number }): Promise<boolean> {
    const { name, client } = line;
    const room = client.settings.concurrency - line.calling;
    if (room === 0 || this.unrecorded >= MAX_UNRECORDED) return false;

    const claimedAt = Date.now();
    const claims = await this.claimDue(name, room, START_WITHIN_MS + client.settings.timeoutMs + RECORD_WITHIN_MS);
    line.calling += claims.length;
    for (const claim of claims) {
      const answered = this.call(claim, client, claimedAt).finally(() => (line.calling -= 1));
      this.workers.carry(callsTo(name), answered);
      this.workers.carry(
        callsTo(name),
        answered.then((answer) => this.keep({ claim, answer, client })),
      );
    }
    return claims.length > 0;
  }

  private async call(claim: Claim, client: TargetClient, claimedAt: number): Promise<Answer> {
    if (claim.abandoned) return { kind: 'lost', what: 'a worker stopped in the middle of the call' };
    switch (nextCall(claim, client.settings, this.clock.now(), this.runningSince)) {
      case 'send':
        return client.send(claim, claim, claimedAt);
      case 'check':
        return client.check(claim);
      case 'none':
        return { kind: 'no_call' };
    }
  }

  /** An answer that is dropped becomes an unknown outcome, so it is held through a short database outage. */
  private async keep(result: Result): Promise<void> {
    this.unrecorded += 1;
    await persistently(() => this.results.add(result), this.workers.stopping).finally(() => (this.unrecorded -= 1));
  }

  /**
   * The claim is also the last check before a send. A row whose order is no longer owed is not due, and one waits while
   * an event that may take the money back is still unapplied.
   */
  private claimDue(target: string, limit: number, leaseMs: number): Promise<Claim[]> {
    const now = this.clock.now();
    return query<Claim>(
      this.db.manager,
      sql`WITH due AS MATERIALIZED (
            SELECT ctid AS row_id, lease_token IS NOT NULL AS abandoned FROM fulfilments
            WHERE target = ${target} AND due_at <= ${now}
              AND NOT EXISTS (
                SELECT FROM payment_attempts AS attempt
                WHERE attempt.order_reference = fulfilments.order_reference AND EXISTS (
                  SELECT FROM signals
                  WHERE (provider_reference, source) = (attempt.provider_reference, attempt.source) AND holds_fulfilment
                  OFFSET 0)
                OFFSET 0)
            ${firstDue(limit)}
          ), claimed AS (
            UPDATE fulfilments SET lease_token = ${randomUUID()}, due_at = ${after(now, leaseMs)}, revision = revision + 1
            FROM due WHERE fulfilments.ctid = due.row_id AND fulfilments.ctid = ANY(ARRAY(SELECT row_id FROM due))
            RETURNING fulfilments.*, due.abandoned
          )
          SELECT claimed.*, content.*, (SELECT data FROM order_texts WHERE order_reference = claimed.order_reference)
          FROM claimed, LATERAL (SELECT amount_minor, currency FROM orders WHERE reference = claimed.order_reference OFFSET 0) AS content`,
    );
  }

  private record(results: Result[]): Promise<void> {
    return this.db.transaction(async (tx) => {
      const current = await this.fulfilments.lock(
        tx,
        results.map(({ claim }) => claim),
      );
      const changes = results.flatMap(({ claim, answer, client }): Change[] => {
        const fulfilment = current.get(fulfilmentId(claim));
        // The lease has passed to another worker, whose view of this call is the one that counts.
        if (fulfilment?.leaseToken !== claim.leaseToken) return [];
        return [followAnswer({ ...fulfilment, leaseToken: null }, answer, client.settings, this.clock.now())];
      });
      await this.fulfilments.apply(tx, changes);
    });
  }
}
