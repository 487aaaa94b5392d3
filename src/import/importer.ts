import { Injectable } from '@nestjs/common';
import { DataSource, type EntityManager } from 'typeorm';
import { Cases } from '../cases/cases.js';
import { after, Clock, SECOND } from '../clock.js';
import { query, sql } from '../database/sql.js';
import type { Registration } from '../orders/decide-registration.js';
import { Orders } from '../orders/orders.js';
import { type Attempt, paymentId } from '../payment-attempts/attempt.js';
import { Attempts, type Link } from '../payment-attempts/attempts.js';
import { aboutPayment } from '../payment-attempts/payment-problems.js';
import { addSignals } from '../payment-attempts/signals.js';
import { Sources } from '../sources/sources.js';
import type { RowProblem } from '../spreadsheet/read-table.js';
import { isProblem, type OrderRow } from './order-row.js';
import { changesSomething, type Plan, planRows } from './plan-rows.js';

const AUTHOR = { name: 'import' };

/** An import's looks fall due this many reads apart, so that new events never queue behind them. */
const READS_BETWEEN_LOOKS = 5;

const CANNOT_BE_ASKED =
  'The order was imported as not fulfilled, and its provider cannot be asked whether this payment succeeded. ' +
  'If it did, upload the report that lists it.';

/** Writes rows by the shop's own path (lock, change, settle), so a running service is safe beside it. */
@Injectable()
export class Importer {
  private readonly nextLookAt = new Map<string, Date>();
  private written = 0;
  private analyzeAt = 2000;

  constructor(
    private readonly db: DataSource,
    private readonly clock: Clock,
    private readonly sources: Sources,
    private readonly orders: Orders,
    private readonly attempts: Attempts,
    private readonly cases: Cases,
  ) {}

  /** One transaction. No two of the rows name the same order or payment. */
  async take(rows: OrderRow[]): Promise<(Plan | RowProblem)[]> {
    const results = await this.db.transaction(async (tx) => {
      const references = rows.map(({ reference }) => reference);
      const named = rows.flatMap(({ payment, reference }) =>
        payment ? { ...payment, orderReference: reference } : [],
      );
      const locked = await this.attempts.lockForLinks(tx, named, references);
      const attempts = await this.attempts.ofOrders(tx, references);
      const planned = planRows(rows, { orders: locked.orders, payments: locked.attempts, attempts });
      const plans = planned.filter((plan): plan is Plan => !isProblem(plan) && changesSomething(plan));
      if (plans.length === 0) return planned;

      const registrations = plans.flatMap(({ isNew, row }) => (isNew ? registrationOf(row) : []));
      await this.orders.register(tx, locked.orders, registrations, AUTHOR);
      for (const order of plans.flatMap(({ toMark }) => toMark ?? [])) {
        const marked = { ...order, importedFulfilled: true };
        await this.orders.amend(tx, locked.orders, marked, 'Marked as fulfilled by an import.', AUTHOR);
      }
      await this.attempts.link(
        tx,
        locked,
        plans.flatMap(({ link }) => link ?? []),
        AUTHOR,
      );
      await this.attempts.settleOrders(tx, locked.orders);
      await this.followUp(
        tx,
        plans.flatMap(({ link, needsLook }) => (needsLook && link ? link : [])),
        locked.attempts,
      );
      this.written += plans.length;
      return planned;
    });
    await this.refreshStatistics();
    return results;
  }

  /** A paid order that nobody fulfilled must not wait for an event that will never come. */
  private async followUp(tx: EntityManager, links: Link[], known: Map<string, Attempt>): Promise<void> {
    const canBeLookedAt = (link: Link): boolean =>
      this.sources.find(link.source)?.provider.payments.kind === 'reader' ||
      Boolean(known.get(paymentId(link))?.lookedAt);
    await addSignals(
      tx,
      links.filter(canBeLookedAt).map((link) => ({ ...link, cause: 'link', dueAt: this.takeTurn(link.source) })),
    );
    await this.cases.raise(
      tx,
      links
        .filter((link) => !canBeLookedAt(link))
        .map((link) => ({ ...aboutPayment(link), reason: 'payment_uncertain', details: { doubt: CANNOT_BE_ASKED } })),
    );
  }

  private takeTurn(source: string): Date {
    const turn = new Date(Math.max(Number(this.nextLookAt.get(source) ?? 0), Number(this.clock.now())));
    const readsPerSecond = this.sources.find(source)?.settings.readsPerSecond ?? 1;
    this.nextLookAt.set(source, after(turn, (READS_BETWEEN_LOOKS * SECOND) / readsPerSecond));
    return turn;
  }

  /** The tables grow faster than autovacuum notices, and without statistics each batch would scan them whole. */
  private async refreshStatistics(): Promise<void> {
    if (this.written < this.analyzeAt) return;
    this.analyzeAt *= 10;
    await query(this.db.manager, sql`ANALYZE (SKIP_LOCKED) orders, payment_attempts, fulfilments`);
  }
}

function registrationOf({ reference, amountMinor, currency, fulfilled }: OrderRow): Registration {
  return {
    reference,
    amountMinor,
    currency,
    amountBasis: 'total',
    data: null,
    continueUrl: null,
    importedFulfilled: fulfilled,
  };
}
