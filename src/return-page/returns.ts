import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import { DataSource } from 'typeorm';
import { Clock, SECOND } from '../clock.js';
import { query, sql } from '../database/sql.js';
import type { Fulfilment } from '../fulfilment/fulfilment.js';
import type { Order } from '../orders/order.js';
import { type Attempt, paymentId, unreadAttempt } from '../payment-attempts/attempt.js';
import { Attempts } from '../payment-attempts/attempts.js';
import { bind, withPayment } from '../payment-attempts/decide-attempt.js';
import { type Source, Sources } from '../sources/sources.js';
import { type KnownPayments, type ReturnStatus, returnStatus } from './return-status.js';
import { type Glance, SourceGlances } from './source-glances.js';

/** How long a customer waits for a provider. A later answer is there for the page's next update. */
const PATIENCE_MS = 2 * SECOND;

const TOKEN = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/;

export interface Return {
  status: ReturnStatus;
  continueUrl: string | null;
}

/** Works out what the workers would make of an order if they looked now, by their own rules, and writes none of it. */
@Injectable()
export class Returns {
  private readonly readable: SourceGlances[];

  constructor(
    private readonly db: DataSource,
    private readonly attempts: Attempts,
    sources: Sources,
    clock: Clock,
  ) {
    this.readable = sources.all.flatMap((source) => {
      const { payments } = source.provider;
      return payments.kind === 'reader' ? [new SourceGlances(source, payments, clock)] : [];
    });
  }

  async find(token: string, parameters: URLSearchParams): Promise<Return | undefined> {
    if (!TOKEN.test(token)) return undefined;
    const [order] = await query<Order & { continueUrl: string | null }>(
      this.db.manager,
      sql`SELECT *, (SELECT continue_url FROM order_texts WHERE order_reference = reference)
          FROM orders WHERE return_token = ${token}`,
    );
    if (!order) return undefined;

    const payments = await this.paymentsOf(order, parameters);
    const fulfilments = await query<Fulfilment>(
      this.db.manager,
      sql`SELECT * FROM fulfilments WHERE order_reference = ${order.reference}`,
    );
    return { status: returnStatus(order, payments, fulfilments), continueUrl: order.continueUrl };
  }

  private async paymentsOf(order: Order, parameters: URLSearchParams): Promise<KnownPayments> {
    const stored = await this.attempts.ofOrders(this.db.manager, [order.reference]);
    const named = this.readable.map(({ reader }) => reader.returnedFrom(parameters));
    const hasLead = named.some(Boolean);
    const patience = sleep(PATIENCE_MS, undefined, { ref: false });

    const answers = await Promise.all(
      this.readable.map(async (glances, index) => {
        const { glance, isCurrent } = await glances.ask(
          { order, stored, named: named[index] ?? null, hasLead },
          patience,
        );
        return { isCurrent, attempts: glance ? await this.asAttempts(glances.source, glance, stored) : [] };
      }),
    );
    const newest = [...stored, ...answers.flatMap(({ attempts }) => attempts)];
    const attempts = [...new Map(newest.map((attempt) => [paymentId(attempt), attempt])).values()];
    return {
      attempts: attempts.filter(({ orderReference }) => orderReference === order.reference),
      outOfDate: answers.some(({ isCurrent }) => !isCurrent),
    };
  }

  /** Each with the order that it would count for. One that is bound stays so, whichever order it names now. */
  private async asAttempts(
    { name: source, settings }: Source,
    { at, seen }: Glance,
    ofOrder: Attempt[],
  ): Promise<Attempt[]> {
    const known = new Map(ofOrder.map((attempt) => [paymentId(attempt), attempt]));
    const keys = seen.map(({ payment }) => ({ source, providerReference: payment.providerReference }));
    const others = keys.filter((key) => !known.has(paymentId(key)));
    if (others.length > 0)
      for (const [id, other] of await this.attempts.find(this.db.manager, others)) known.set(id, other);

    return seen.map(({ askedFor, payment }) => {
      const key = { source, providerReference: payment.providerReference };
      const recorded = known.get(paymentId(key));
      if (recorded?.lookedAt && recorded.lookedAt > at) return recorded;
      // The shop may have linked the checkout, before it had a payment.
      const before = recorded ?? {
        ...(known.get(paymentId({ source, providerReference: askedFor })) ?? unreadAttempt(key)),
        ...key,
      };
      const attempt = withPayment(before, payment, at);
      return { ...attempt, ...bind(before, attempt, settings, () => true) };
    });
  }
}
