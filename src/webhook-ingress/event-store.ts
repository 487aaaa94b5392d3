import { createHash } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { DataSource, type EntityManager } from 'typeorm';
import { type Problem, subjectOf } from '../cases/case.js';
import { Cases } from '../cases/cases.js';
import { after, Clock, DAY, HOUR, SECOND } from '../clock.js';
import { GroupCommit } from '../database/group-commit.js';
import { insert, query, sql } from '../database/sql.js';
import { Looks } from '../payment-attempts/looks.js';
import { aboutPayment } from '../payment-attempts/payment-problems.js';
import { looksAt } from '../payment-attempts/signals.js';
import type { PaymentEvent, ProviderEvent } from '../providers/provider.js';
import { Workers } from '../work/workers.js';

/** Deliveries waiting for a commit. Past this the database is not keeping up, and the provider is asked to come back. */
const MAX_WAITING = 2000;

/** This many deliveries in one commit are a rush. */
const RUSH_SIZE = 12;

/** A reversal goes ahead of a backlog, since sends wait for it. An early event lets its successors catch up. */
const LOOK_DELAY_MS: Record<PaymentEvent['nature'], number> = { reversal: -HOUR, progress: 0, early: SECOND };

const KEEP_UNREADABLE_MS = 30 * DAY;

export const ANNOUNCED_REPORTS = 'announced-reports';

interface AuthenticDelivery {
  source: string;
  events: ProviderEvent[];
  /** Only where an event is unreadable. No other body outlives its verification. */
  body: Buffer | null;
}

/** One event, however often it came within a group. */
interface Arrival {
  source: string;
  key: string;
  type: string;
  deliveries: number;
  event: ProviderEvent;
  body: Buffer | null;
}

@Injectable()
export class EventStore {
  private readonly commits = new GroupCommit<AuthenticDelivery>((deliveries) => this.commit(deliveries), {
    size: 500,
    backlog: MAX_WAITING,
  });

  constructor(
    private readonly db: DataSource,
    private readonly clock: Clock,
    private readonly cases: Cases,
    private readonly looks: Looks,
    private readonly workers: Workers,
  ) {
    workers.register('unreadable-bodies', { runOnce: () => this.eraseUnreadableBodies(db.manager), everyMs: HOUR });
  }

  /** Resolves once every event of the delivery is committed, now or by an earlier delivery. */
  store(source: string, events: ProviderEvent[], body: Buffer): Promise<void> {
    return this.commits.add({ source, events, body: events.some(({ kind }) => kind === 'unreadable') ? body : null });
  }

  /** Those whose case has closed, or that are too old. */
  async eraseUnreadableBodies(tx: EntityManager): Promise<boolean> {
    await query(
      tx,
      sql`DELETE FROM unreadable_bodies WHERE NOT EXISTS (
            SELECT FROM events JOIN cases ON standing AND subject = 'event:' || events.source || ':' || events.key
            WHERE events.id = event_id AND status <> 'closed' AND received_at > ${after(this.clock.now(), -KEEP_UNREADABLE_MS)})`,
    );
    return false;
  }

  private async commit(deliveries: AuthenticDelivery[]): Promise<void> {
    const isRush = deliveries.length >= RUSH_SIZE;
    if (isRush) this.looks.reportRush();
    const arrivals = merge(deliveries);
    if (arrivals.every(({ event }) => event.kind === 'payment' || event.kind === 'ignored')) {
      await this.receiveOnce(this.db.manager, arrivals);
    } else {
      await this.db.transaction(async (tx) => this.attendTo(tx, arrivals, await this.receiveOnce(tx, arrivals)));
    }
    const sources = new Set(deliveries.map((delivery) => delivery.source));
    for (const source of sources) this.workers.wake(looksAt(source), { othersToo: !isRush });
  }

  /**
   * One statement stores the events and a signal for each new one. The unique index alone decides which are new: a
   * repeat keeps its first id, and so does not match the id drawn for it here. Gives the new ones that need attention.
   */
  private receiveOnce(tx: EntityManager, arrivals: Arrival[]): Promise<{ id: number; position: number }[]> {
    const now = this.clock.now();
    const rows = arrivals.map(({ source, key, type, deliveries, event }, position) => ({
      position,
      source,
      key,
      type,
      deliveries,
      kind: event.kind,
      payment: 'providerReference' in event ? event.providerReference : undefined,
      stated: 'statedReference' in event ? event.statedReference : undefined,
      delay: 'nature' in event ? LOOK_DELAY_MS[event.nature] : undefined,
      detail: 'detail' in event ? event.detail : undefined,
    }));
    return query(
      tx,
      sql`WITH arrived AS MATERIALIZED (
            SELECT nextval('events_id_seq') AS id, * FROM json_to_recordset(${JSON.stringify(rows)}) AS (
              position int, source text, key text, type text, deliveries int, kind text, payment text, stated text, delay int, detail json)
          ), stored AS (
            INSERT INTO events (id, source, key, type, kind, provider_reference, received_at, deliveries)
            SELECT id, source, key, type, kind, payment, ${now}, deliveries FROM arrived
            ORDER BY key COLLATE "C", source COLLATE "C"
            ON CONFLICT (key, source) DO UPDATE SET deliveries = events.deliveries + excluded.deliveries
            RETURNING id
          ), new AS (
            SELECT * FROM arrived WHERE id IN (SELECT id FROM stored)
          ), signalled AS (
            INSERT INTO signals (provider_reference, source, id, is_event, cause, holds_fulfilment, stated_reference, detail, due_at)
            SELECT payment, source, id, true, type, delay < 0, stated, detail, ${now}::timestamptz + delay * interval '1 millisecond'
            FROM new WHERE kind = 'payment'
          )
          SELECT id, position FROM new WHERE kind NOT IN ('payment', 'ignored')`,
      { planOnce: 'receive' },
    );
  }

  private async attendTo(
    tx: EntityManager,
    arrivals: Arrival[],
    unusual: { id: number; position: number }[],
  ): Promise<void> {
    const problems: Problem[] = [];
    for (const { id, position } of unusual) {
      const { source, key, event, body } = arrivals[position] as Arrival;
      if (event.kind === 'misdirected') {
        const about = aboutPayment({
          source,
          providerReference: event.providerReference,
          orderReference: event.statedReference,
        });
        problems.push({ ...about, reason: 'account_mismatch', details: { mismatch: event.mismatch } });
      } else if (event.kind === 'unreadable') {
        await query(tx, sql`INSERT INTO unreadable_bodies VALUES (${id}, ${body})`);
        problems.push({
          subject: subjectOf.event(source, key),
          source,
          reason: 'event_unreadable',
          details: { eventId: id },
        });
      } else if (event.kind === 'report') {
        await insert(
          tx,
          'announced_reports',
          [{ source, name: event.reportName, announcedAt: this.clock.now() }],
          sql`ON CONFLICT DO NOTHING`,
        );
        this.workers.wakeAfterCommit(tx, ANNOUNCED_REPORTS);
      }
    }
    await this.cases.raise(tx, problems);
  }
}

/** An upsert may not touch one row twice, so repeats within a group are counted here. */
function merge(deliveries: AuthenticDelivery[]): Arrival[] {
  const arrivals = new Map<string, Arrival>();
  for (const { source, events, body } of deliveries) {
    let unreadableKey: string | undefined;
    for (const event of events) {
      const key =
        event.kind === 'unreadable'
          ? (unreadableKey ??= `sha256:${createHash('sha256')
              .update(body ?? '')
              .digest('hex')}`)
          : event.key;
      const repeated = arrivals.get(`${source} ${key}`);
      if (repeated) repeated.deliveries += 1;
      else
        arrivals.set(`${source} ${key}`, {
          source,
          key,
          type: 'type' in event ? event.type : 'unreadable',
          deliveries: 1,
          event,
          body,
        });
    }
  }
  return [...arrivals.values()];
}
