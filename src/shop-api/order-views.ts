import { Injectable } from '@nestjs/common';
import type { EntityManager } from 'typeorm';
import { query, sql } from '../database/sql.js';
import { type Fulfilment, publicStatus } from '../fulfilment/fulfilment.js';
import { groupBy } from '../group-by.js';
import type { Order, OrderText } from '../orders/order.js';
import type { Attempt } from '../payment-attempts/attempt.js';
import { Attempts } from '../payment-attempts/attempts.js';
import { Sources } from '../sources/sources.js';
import type { AttemptView, FulfilmentView, OrderView } from './order-view.js';

@Injectable()
export class OrderViews {
  constructor(
    private readonly attempts: Attempts,
    private readonly sources: Sources,
  ) {}

  /** By reference, for those that are registered. The order is read first, so its parts are never older than it is. */
  async of(tx: EntityManager, references: string[]): Promise<Map<string, OrderView>> {
    const orders = await query<Order & Omit<OrderText, 'orderReference'>>(
      tx,
      sql`SELECT orders.*, text.* FROM orders
          LEFT JOIN LATERAL (SELECT data, continue_url FROM order_texts WHERE order_reference = reference OFFSET 0) AS text ON true
          WHERE reference = ANY(${references})`,
    );
    const attempts = groupBy(await this.attempts.ofOrders(tx, references), (each) => each.orderReference);
    const paid = orders.filter((order) => order.everCaptured).map((order) => order.reference);
    const fulfilments = groupBy(
      paid.length === 0
        ? []
        : await query<Fulfilment>(
            tx,
            sql`SELECT * FROM fulfilments WHERE order_reference = ANY(${paid}) ORDER BY order_reference, target`,
          ),
      (each) => each.orderReference,
    );

    return new Map(
      orders.map((order) => {
        const { reference } = order;
        const view: OrderView = {
          reference,
          amountMinor: order.amountMinor,
          currency: order.currency,
          amountBasis: order.amountBasis,
          targets: order.targets,
          data: JSON.parse(order.data ?? 'null'),
          continueUrl: order.continueUrl,
          financialStatus: order.financialStatus,
          capturedMinor: order.capturedMinor,
          refundedMinor: order.refundedMinor,
          attempts: this.attemptViews(attempts.get(reference) ?? []),
          fulfilments: (fulfilments.get(reference) ?? []).map(fulfilmentView),
          returnPath: `/return/${order.returnToken}`,
          registeredAt: order.registeredAt,
          paidAt: order.paidAt,
          cancelledAt: order.cancelledAt,
          erasedAt: order.erasedAt,
        };
        return [reference, view];
      }),
    );
  }

  /** Oldest first. */
  attemptViews(attempts: Attempt[]): AttemptView[] {
    return attempts
      .toSorted(
        (a, b) => Number(a.createdAt) - Number(b.createdAt) || a.providerReference.localeCompare(b.providerReference),
      )
      .map((attempt) => ({
        source: attempt.source,
        providerReference: attempt.providerReference,
        checkoutReference: attempt.checkout?.id ?? null,
        dashboardUrl: this.sources.find(attempt.source)?.provider.dashboardUrl(attempt.providerReference) ?? null,
        state: attempt.state,
        currency: attempt.currency,
        requestedMinor: attempt.requestedMinor,
        capturedMinor: attempt.capturedMinor,
        refundedMinor: attempt.refundedMinor,
        refundPendingMinor: attempt.refundPendingMinor,
        chargedBackMinor: attempt.chargedBackMinor,
        dispute: attempt.dispute,
        linked: attempt.linked,
        createdAt: attempt.createdAt,
        capturedAt: attempt.capturedAt,
        lookedAt: attempt.lookedAt,
      }));
  }
}

function fulfilmentView(fulfilment: Fulfilment): FulfilmentView {
  const { target, action, status, generation, lastAnswer, leaseToken, dueAt, fulfilledAt } = fulfilment;
  return {
    target,
    status: publicStatus(fulfilment),
    revocation: action === 'revoke' ? status : null,
    generation,
    lastAnswer,
    nextTryAt: leaseToken ? null : dueAt,
    fulfilledAt,
  };
}
