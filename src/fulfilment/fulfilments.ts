import { Injectable } from '@nestjs/common';
import type { EntityManager } from 'typeorm';
import { subjectOf } from '../cases/case.js';
import { Cases } from '../cases/cases.js';
import { Clock } from '../clock.js';
import { Config } from '../config/config.js';
import { insert, query, sql, upsert } from '../database/sql.js';
import { appendHistory, type Author, type HistoryLine } from '../history/history.js';
import { Workers } from '../work/workers.js';
import { AT_REST, followDemand, reviewShadow, type Surroundings } from './follow-demand.js';
import { type Demand, type Fulfilment, fulfilmentId, type FulfilmentKey } from './fulfilment.js';
import { fulfilmentProblems } from './fulfilment-problems.js';

/** What an order that is, or once was, paid tells its fulfilments. */
export interface OrderDemand {
  orderReference: string;
  targets: string[];
  demand: Demand;
  source: string | null;
  /** Null when no payment pays the order now. */
  capturedAt: Date | null;
  importedFulfilled: boolean;
}

/** A step for a row as it was read under its lock. `because` is null where there is nothing to tell. */
export interface Change {
  next: Fulfilment;
  because: string | null;
  isNew?: boolean;
}

export function callsTo(target: string): string {
  return `calls:${target}`;
}

/** The only writer of fulfilments, apart from a worker's claim. */
@Injectable()
export class Fulfilments {
  constructor(
    private readonly clock: Clock,
    private readonly config: Config,
    private readonly cases: Cases,
    private readonly workers: Workers,
  ) {}

  /** Stages, withholds or revokes as the orders' money now demands. The caller holds their locks. Gives all their fulfilments. */
  async follow(tx: EntityManager, orders: OrderDemand[]): Promise<Fulfilment[]> {
    const current = await this.lock(tx, orders);
    const changes: Change[] = [];
    for (const order of orders) {
      for (const target of order.targets) {
        const key = { orderReference: order.orderReference, target };
        const change = adopt(current.get(fulfilmentId(key)), key, order, this.around(key));
        if (change) changes.push(change);
      }
    }
    for (const saved of await this.apply(tx, changes)) current.set(fulfilmentId(saved), saved);
    // Changed or not: a call may have been waiting for the very look that is now being recorded.
    this.wakeCallers(tx, current.values());
    return [...current.values()];
  }

  /** All the fulfilments of some orders, by `fulfilmentId`. */
  async find(tx: EntityManager, of: { orderReference: string }[], locking = sql``): Promise<Map<string, Fulfilment>> {
    if (of.length === 0) return new Map();
    const rows = await query<Fulfilment>(
      tx,
      sql`SELECT * FROM fulfilments WHERE order_reference = ANY(${of.map(({ orderReference }) => orderReference)})
          ORDER BY order_reference, target ${locking}`,
    );
    return new Map(rows.map((row) => [fulfilmentId(row), row]));
  }

  /** Every transaction takes them in the one sequence of `find`. */
  lock(tx: EntityManager, of: { orderReference: string }[]): Promise<Map<string, Fulfilment>> {
    return this.find(tx, of, sql`FOR UPDATE`);
  }

  /** Writes changes with whatever the order's demand makes of them, their history and their cases. */
  async apply(tx: EntityManager, changes: Change[], author?: Author): Promise<Fulfilment[]> {
    const now = this.clock.now();
    const lines: HistoryLine[] = [];
    const saved = changes.map(({ next, because }) => {
      const consequence = followDemand(next, this.around(next));
      for (const sentence of [because, consequence?.because]) {
        if (sentence)
          lines.push({
            kind: 'fulfilment',
            orderReference: next.orderReference,
            message: `${next.target}: ${sentence}`,
          });
      }
      return { ...(consequence?.next ?? next), revision: next.revision + 1 };
    });

    // A plain insert, so that it is the primary key that rules out a second fulfilment.
    await insert(
      tx,
      'fulfilments',
      saved.filter((_, index) => changes[index]?.isNew),
    );
    const existing = saved.filter((_, index) => !changes[index]?.isNew);
    await upsert(tx, 'fulfilments', 'order_reference, target', existing);
    await appendHistory(tx, now, lines, author);

    const problems = saved.flatMap(fulfilmentProblems);
    const subjects = existing.map(({ target, orderReference }) => subjectOf.fulfilment(target, orderReference));
    await this.cases.sync(tx, { subjects }, problems);
    this.wakeCallers(tx, saved);
    return saved;
  }

  around({ target }: FulfilmentKey): Surroundings {
    return { target: this.config.targets.get(target), now: this.clock.now() };
  }

  private wakeCallers(tx: EntityManager, fulfilments: Iterable<Fulfilment>): void {
    const now = this.clock.now();
    for (const { target, dueAt } of fulfilments)
      if (dueAt && dueAt <= now) this.workers.wakeAfterCommit(tx, callsTo(target));
  }
}

/** An implied capture has no date, but it was the old handler's, whenever the import ran. */
const BEFORE_ANY_CUT_OVER = new Date(0);

function adopt(
  known: Fulfilment | undefined,
  key: FulfilmentKey,
  order: OrderDemand,
  around: Surroundings,
): Change | null {
  const { demand, source, importedFulfilled } = order;
  const capturedAt = order.capturedAt ?? known?.capturedAt ?? (importedFulfilled ? BEFORE_ANY_CUT_OVER : null);
  if (!capturedAt) return null;

  const row = known ? { ...known, demand, source, capturedAt } : blank(key, order, capturedAt, around.now);
  const isNew = !known;
  if (importedFulfilled && row.action === 'fulfil' && row.generation === 1 && row.status !== 'done') {
    return { next: { ...row, ...AT_REST, status: 'done', leaseToken: null }, because: 'Imported as fulfilled.', isNew };
  }
  if (isNew) return { next: row, because: demand === 'owed' ? null : 'Withheld: the order is not owed.', isNew };
  if (known.demand !== demand || known.capturedAt.getTime() !== capturedAt.getTime()) {
    return { next: reviewShadow(row, around), because: null };
  }
  return known.source === source ? null : { next: row, because: null };
}

function blank(
  { orderReference, target }: FulfilmentKey,
  { demand, source }: OrderDemand,
  capturedAt: Date,
  now: Date,
): Fulfilment {
  return {
    orderReference,
    target,
    demand,
    source,
    capturedAt,
    generation: 1,
    action: 'fulfil',
    status: 'withheld',
    released: false,
    leaseToken: null,
    revision: 0,
    tries: 0,
    owedSince: now,
    fulfilledAt: null,
    ...AT_REST,
  };
}
