import { Injectable } from '@nestjs/common';
import type { EntityManager } from 'typeorm';
import { subjectOf } from '../cases/case.js';
import { Cases } from '../cases/cases.js';
import { Clock } from '../clock.js';
import { Config } from '../config/config.js';
import { lockNames, query, sql, upsert } from '../database/sql.js';
import { publicStatus } from '../fulfilment/fulfilment.js';
import { Fulfilments, type OrderDemand } from '../fulfilment/fulfilments.js';
import { groupBy } from '../group-by.js';
import { appendHistory, type Author, type HistoryLine } from '../history/history.js';
import { formatMoney } from '../money.js';
import { decideRegistration, newOrder, type Registration, type RegistrationOutcome } from './decide-registration.js';
import { type AttemptMoney, type FinancialResult, financialResult, isCaptured } from './financial-result.js';
import type { Order, OrderText } from './order.js';
import { orderProblems, soleSource, unknownOrderProblems } from './order-problems.js';

/** Order references that a transaction has to itself, with their orders. Changes to them are written by `settle`. */
export class LockedOrders {
  readonly changed = new Set<string>();
  private readonly orders: Map<string, Order>;

  constructor(
    readonly references: string[],
    orders: Order[],
  ) {
    this.orders = new Map(orders.map((order) => [order.reference, order]));
  }

  /** Undefined for a reference that the shop has not registered. */
  get(reference: string): Order | undefined {
    return this.orders.get(reference);
  }

  set(order: Order): void {
    this.orders.set(order.reference, order);
    this.changed.add(order.reference);
  }
}

/** Whatever changes an order's inputs does three things in one transaction: `lock`, make the change, `settle`. */
@Injectable()
export class Orders {
  constructor(
    private readonly clock: Clock,
    private readonly config: Config,
    private readonly cases: Cases,
    private readonly fulfilments: Fulfilments,
  ) {}

  /** Locks the reference rather than a row, so that an order and its payment take turns even when both are new. */
  async lock(tx: EntityManager, wanted: (string | null | undefined)[]): Promise<LockedOrders> {
    const references = [...new Set(wanted.filter((reference) => typeof reference === 'string'))];
    if (references.length === 0) return new LockedOrders([], []);
    await lockNames(tx, 'order', references);
    return new LockedOrders(
      references,
      await query<Order>(tx, sql`SELECT * FROM orders WHERE reference = ANY(${references})`),
    );
  }

  /** Gives one outcome per registration, taking repeats of a reference in turn. */
  async register(
    tx: EntityManager,
    locked: LockedOrders,
    registrations: Registration[],
    author: Author,
  ): Promise<RegistrationOutcome[]> {
    const now = this.clock.now();
    const texts = await this.textsOf(
      tx,
      locked.references.filter((reference) => locked.get(reference)),
    );
    const newTexts = new Map<string, OrderText>();
    const lines: HistoryLine[] = [];

    const outcomes = registrations.map((wanted) => {
      const { reference, amountMinor, currency, amountBasis, data, continueUrl } = wanted;
      const known = locked.get(reference);
      const text = newTexts.get(reference) ?? texts.get(reference);
      const outcome = decideRegistration(wanted, known, text);
      if (outcome !== 'created' && outcome !== 'changed') return outcome;

      locked.set(
        known
          ? { ...known, amountMinor, currency, amountBasis }
          : newOrder(wanted, [...this.config.targets.keys()], now),
      );
      if ((data ?? continueUrl ?? text) && !known?.erasedAt)
        newTexts.set(reference, { orderReference: reference, data, continueUrl });
      const price =
        formatMoney(amountMinor, currency) + (amountBasis === 'subtotal' ? ' before discounts, tax and shipping' : '');
      lines.push({
        kind: 'order',
        orderReference: reference,
        message: `${known ? 'Changed' : 'Registered'}: ${price}.`,
      });
      return outcome;
    });

    await upsert(tx, 'order_texts', 'order_reference', [...newTexts.values()]);
    await appendHistory(tx, now, lines, author);
    return outcomes;
  }

  /** `what` is the sentence for its history. */
  async amend(tx: EntityManager, locked: LockedOrders, amended: Order, what: string, author: Author): Promise<void> {
    locked.set(amended);
    await appendHistory(
      tx,
      this.clock.now(),
      [{ kind: 'order', orderReference: amended.reference, message: what }],
      author,
    );
  }

  /**
   * Recomputes each locked order from all its attempts, and writes the result together with the fulfilments and cases
   * that follow from it. Gives the attempts whose checkout must be read before they can count.
   */
  async settle(tx: EntityManager, locked: LockedOrders, allAttempts: AttemptMoney[]): Promise<AttemptMoney[]> {
    const now = this.clock.now();
    const attemptsOf = groupBy(allAttempts, (attempt) => attempt.orderReference);
    const lines: HistoryLine[] = [];
    const settled = locked.references.flatMap((reference) => {
      const before = locked.get(reference);
      if (!before) return [];
      const attempts = attemptsOf.get(reference) ?? [];
      const result = financialResult(before, attempts);
      const order = withResult(before, result, attempts);
      if (order !== before) locked.set(order);
      if (result.status !== before.financialStatus) lines.push(statusLine(before, result));
      return [{ order, result, attempts }];
    });

    const changed = settled.map(({ order }) => order).filter(({ reference }) => locked.changed.has(reference));
    await upsert(tx, 'orders', 'reference', changed);
    await appendHistory(tx, now, lines);

    const demands = settled
      .filter(({ order }) => order.everCaptured)
      .map(({ order, result, attempts }) => demandOf(order, result, soleSource(attempts)));
    const fulfilments = await this.fulfilments.follow(tx, demands);
    const fulfilled = new Set(
      fulfilments.filter((each) => publicStatus(each) === 'done').map((each) => each.orderReference),
    );

    const unknown = locked.references.filter((reference) => !locked.get(reference));
    await this.cases.sync(tx, { subjects: locked.references.map(subjectOf.order) }, [
      ...settled.flatMap(({ order, result, attempts }) =>
        orderProblems(order, result, { attempts, fulfilled: fulfilled.has(order.reference), now }),
      ),
      ...unknown.flatMap((reference) => unknownOrderProblems(reference, attemptsOf.get(reference) ?? [], now)),
    ]);
    return settled.flatMap(({ result }) => result.awaitingCheckout);
  }

  private async textsOf(tx: EntityManager, references: string[]): Promise<Map<string, OrderText>> {
    if (references.length === 0) return new Map();
    const texts = await query<OrderText>(tx, sql`SELECT * FROM order_texts WHERE order_reference = ANY(${references})`);
    return new Map(texts.map((text) => [text.orderReference, text]));
  }
}

/** The same object if nothing changes. */
function withResult(order: Order, result: FinancialResult, attempts: AttemptMoney[]): Order {
  const fields = {
    financialStatus: result.status,
    capturedMinor: result.capturedMinor,
    refundedMinor: result.refundedMinor,
    everCaptured: order.everCaptured || order.importedFulfilled || attempts.some(isCaptured),
    paidAt: order.paidAt ?? lastCaptureOf(result.paying),
  };
  const unchanged = (Object.keys(fields) as (keyof typeof fields)[]).every((field) => fields[field] === order[field]);
  return unchanged ? order : { ...order, ...fields };
}

function demandOf(
  { reference, targets, importedFulfilled }: Order,
  { demand, paying }: FinancialResult,
  source: string | null,
): OrderDemand {
  const capturedAt = demand === 'reversed' ? null : lastCaptureOf(paying);
  return { orderReference: reference, targets, demand, source, capturedAt, importedFulfilled };
}

function lastCaptureOf(attempts: AttemptMoney[]): Date | null {
  return attempts.reduce<Date | null>(
    (last, { capturedAt }) => (Number(capturedAt) > Number(last) ? capturedAt : last),
    null,
  );
}

function statusLine(
  { reference, financialStatus, amountMinor, currency }: Order,
  result: FinancialResult,
): HistoryLine {
  const refunded = result.refundedMinor > 0 ? `, ${formatMoney(result.refundedMinor, currency)} refunded` : '';
  const figures = `${formatMoney(result.capturedMinor, currency)} of ${formatMoney(amountMinor, currency)} captured${refunded}`;
  return {
    kind: 'financial_status',
    orderReference: reference,
    message: `From ${financialStatus} to ${result.status}: ${figures}.`,
  };
}
