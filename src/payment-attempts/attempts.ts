import { Injectable } from '@nestjs/common';
import type { EntityManager } from 'typeorm';
import { subjectOf } from '../cases/case.js';
import { Cases } from '../cases/cases.js';
import { Clock } from '../clock.js';
import { lockNames, query, sql, upsert } from '../database/sql.js';
import { appendHistory, type Author } from '../history/history.js';
import { type LockedOrders, Orders } from '../orders/orders.js';
import { Workers } from '../work/workers.js';
import { type Attempt, paymentId, type PaymentKey, statedReference, unreadAttempt } from './attempt.js';
import { isBound } from './decide-attempt.js';
import { BINDING_REASONS, bindingProblems } from './payment-problems.js';
import { addSignals, type LookRequest, looksAt, type SignalKey } from './signals.js';

export interface Link extends PaymentKey {
  orderReference: string;
}

export type LinkOutcome = 'linked' | 'already_linked' | 'order_not_found' | 'payment_bound';

/** Locks are always taken in one sequence: payments, then orders, then fulfilments, then cases. */
@Injectable()
export class Attempts {
  constructor(
    private readonly clock: Clock,
    private readonly orders: Orders,
    private readonly cases: Cases,
    private readonly workers: Workers,
  ) {}

  /** The attempts that exist, by `paymentId`. The lock holds for those that do not, too. */
  async lock(tx: EntityManager, keys: PaymentKey[]): Promise<Map<string, Attempt>> {
    if (keys.length === 0) return new Map();
    await lockNames(tx, 'payment', keys.map(paymentId));
    return this.find(tx, keys);
  }

  async find(tx: EntityManager, keys: PaymentKey[]): Promise<Map<string, Attempt>> {
    const references = keys.map(({ providerReference }) => providerReference);
    const attempts = await query<Attempt>(
      tx,
      sql`SELECT * FROM payment_attempts WHERE provider_reference = ANY(${references})`,
    );
    return new Map(attempts.map((attempt) => [paymentId(attempt), attempt]));
  }

  async ofOrders(tx: EntityManager, references: string[]): Promise<Attempt[]> {
    if (references.length === 0) return [];
    return query<Attempt>(tx, sql`SELECT * FROM payment_attempts WHERE order_reference = ANY(${references})`);
  }

  async save(tx: EntityManager, attempts: Attempt[]): Promise<void> {
    await upsert(tx, 'payment_attempts', 'provider_reference, source', attempts);
  }

  /** Recomputes locked orders from their attempts as they now stand. The last step of every change to either. */
  async settleOrders(tx: EntityManager, locked: LockedOrders): Promise<void> {
    const awaitingCheckout = await this.orders.settle(tx, locked, await this.ofOrders(tx, locked.references));
    await this.requestLooks(tx, awaitingCheckout, { cause: 'checkout', dueAt: this.clock.now() });
  }

  requestLooks(tx: EntityManager, payments: PaymentKey[], request: LookRequest): Promise<SignalKey[]> {
    for (const { source } of payments) this.workers.wakeAfterCommit(tx, looksAt(source));
    return addSignals(
      tx,
      payments.map(({ source, providerReference }) => ({ source, providerReference, ...request })),
    );
  }

  /** Locks all that these links touch: the payments, the orders that they leave or name, and those that they join. */
  async lockForLinks(tx: EntityManager, links: Link[], alsoOrders: string[] = []): Promise<LockedForLinks> {
    const attempts = await this.lock(tx, links);
    const current = [...attempts.values()].flatMap((attempt) => [attempt.orderReference, statedReference(attempt)]);
    const orders = await this.orders.lock(tx, [...alsoOrders, ...links.map((link) => link.orderReference), ...current]);
    return { attempts, orders };
  }

  /** Binds payments to orders by name, unless they are bound to others. Reads nothing from the provider; the caller settles. */
  async link(
    tx: EntityManager,
    { attempts, orders }: LockedForLinks,
    links: Link[],
    author: Author,
  ): Promise<LinkOutcome[]> {
    const isRegistered = (reference: string): boolean => orders.get(reference) !== undefined;
    const linked: Attempt[] = [];
    const outcomes = links.map((link): LinkOutcome => {
      const { orderReference } = link;
      const before = attempts.get(paymentId(link)) ?? unreadAttempt(link);
      if (!isRegistered(orderReference)) return 'order_not_found';
      if (before.orderReference !== orderReference && isBound(before, isRegistered)) return 'payment_bound';
      if (before.linked) return 'already_linked';

      const attempt = { ...before, orderReference, linked: true, elsewhere: false };
      attempts.set(paymentId(link), attempt);
      linked.push(attempt);
      return 'linked';
    });

    const now = this.clock.now();
    await this.save(tx, linked);
    const lines = linked.map(({ source, providerReference, orderReference }) => {
      return {
        kind: 'payment' as const,
        source,
        providerReference,
        orderReference,
        message: `Linked ${source} payment ${providerReference}.`,
      };
    });
    await appendHistory(tx, now, lines, author);

    const seen = linked.filter(({ lookedAt }) => lookedAt !== null);
    const subjects = seen.map(({ source, providerReference }) => subjectOf.payment(source, providerReference));
    await this.cases.sync(
      tx,
      { subjects, reasons: BINDING_REASONS },
      seen.flatMap((each) => bindingProblems(each, isRegistered, now)),
    );
    return outcomes;
  }
}

export interface LockedForLinks {
  attempts: Map<string, Attempt>;
  orders: LockedOrders;
}
