import { Injectable } from '@nestjs/common';
import { DataSource, type EntityManager } from 'typeorm';
import type { Case } from '../../cases/case.js';
import { Cases } from '../../cases/cases.js';
import { explain } from '../../cases/explain.js';
import { after, Clock, HOUR } from '../../clock.js';
import { clear, finish } from '../../fulfilment/follow-answer.js';
import { fulfilmentId } from '../../fulfilment/fulfilment.js';
import { Fulfilments } from '../../fulfilment/fulfilments.js';
import { resume } from '../../fulfilment/guard-retry.js';
import { type Author, signNote } from '../../history/history.js';
import { financialResult } from '../../orders/financial-result.js';
import { Orders } from '../../orders/orders.js';
import type { PaymentKey } from '../../payment-attempts/attempt.js';
import { Attempts } from '../../payment-attempts/attempts.js';
import { AT_ONCE } from '../../payment-attempts/signals.js';
import { Sources } from '../../sources/sources.js';
import { EventStore } from '../../webhook-ingress/event-store.js';
import type { ResolveRequest } from './action-requests.js';
import { isAboutFulfilment } from './fulfilment-retry.js';
import { refusalProblem } from './refusals.js';

/** Closes the case under the person's name. Called once the locks are held, and before the change that removes its cause. */
type Close = () => Promise<void>;

/** A person's decisions. Each is one transaction, which a refusal rolls back. */
@Injectable()
export class Resolutions {
  constructor(
    private readonly db: DataSource,
    private readonly clock: Clock,
    private readonly sources: Sources,
    private readonly cases: Cases,
    private readonly fulfilments: Fulfilments,
    private readonly orders: Orders,
    private readonly attempts: Attempts,
    private readonly events: EventStore,
  ) {}

  async resolve(seen: Case, { resolution, note, orderReference = '' }: ResolveRequest, name: string): Promise<void> {
    if (seen.status === 'closed') throw refusalProblem('case_closed');
    if (!explain(seen).resolutions.includes(resolution)) throw refusalProblem('resolution_not_allowed');

    await this.db.transaction(async (tx) => {
      const close: Close = async () => {
        if (!(await this.cases.resolve(tx, seen, resolution, await signNote(tx, name, note))))
          throw refusalProblem('case_changed');
      };
      switch (resolution) {
        case 'done_by_hand':
        case 'not_done':
          return this.stateOutcome(tx, seen, resolution === 'done_by_hand', close, { name });
        case 'accept_payment':
          return this.acceptPayment(tx, seen, close, { name });
        case 'link_order':
          return this.linkOrder(tx, seen, orderReference, close, { name });
        case 'dismiss':
          await close();
          if (seen.reason === 'event_unreadable') await this.events.eraseUnreadableBodies(tx);
      }
    });
  }

  private async stateOutcome(
    tx: EntityManager,
    seen: Case,
    isDone: boolean,
    close: Close,
    author: Author,
  ): Promise<void> {
    if (!isAboutFulfilment(seen)) throw refusalProblem('resolution_not_allowed');
    const fulfilment = (await this.fulfilments.lock(tx, [seen])).get(fulfilmentId(seen));
    if (!fulfilment) throw refusalProblem('case_changed');
    const now = this.clock.now();

    if (isDone) {
      // Even under a worker's lease: the sooner this is known, the fewer calls can follow.
      await close();
      const next = { ...finish(resume(fulfilment, seen.reason), now), leaseToken: null };
      await this.fulfilments.apply(tx, [{ next, because: 'Done by hand.' }], author);
      return;
    }

    if (fulfilment.leaseToken !== null) throw refusalProblem('in_progress');
    await close();
    await this.readBeforeSending(tx, await this.attempts.ofOrders(tx, [seen.orderReference]));
    // The person's word stands in for the check, which may be what is broken, for long enough to outlast that read.
    const next = {
      ...clear(fulfilment, now),
      tries: 1,
      trouble: null,
      troubledSince: null,
      clearedUntil: after(now, HOUR),
    };
    await this.fulfilments.apply(tx, [{ next, because: 'Found not to be done, and so to be sent again.' }], author);
  }

  private async acceptPayment(
    tx: EntityManager,
    { orderReference, reason }: Case,
    close: Close,
    author: Author,
  ): Promise<void> {
    const locked = await this.orders.lock(tx, [orderReference]);
    const order = locked.get(orderReference ?? '');
    if (!order) throw refusalProblem('order_not_found');
    const attempts = await this.attempts.ofOrders(tx, [order.reference]);
    await close();

    if (reason === 'paid_after_cancellation') {
      await this.orders.amend(tx, locked, { ...order, cancelledAt: null }, 'The cancellation was undone.', author);
    } else {
      const accepted = financialResult(order, attempts).stray.map(({ source, providerReference, capturedMinor }) => ({
        source,
        providerReference,
        capturedMinor,
      }));
      const what = `Accepted as paying the order: ${accepted.map((each) => each.providerReference).join(', ')}.`;
      await this.orders.amend(tx, locked, { ...order, accepted }, what, author);
    }
    await this.readBeforeSending(tx, attempts);
    await this.attempts.settleOrders(tx, locked);
  }

  private async linkOrder(
    tx: EntityManager,
    seen: Case,
    orderReference: string,
    close: Close,
    author: Author,
  ): Promise<void> {
    const { source, providerReference } = seen;
    const payments =
      source && providerReference
        ? [{ source, providerReference }]
        : await this.attempts.ofOrders(tx, [seen.orderReference ?? '']);
    const links = payments.map((each) => ({
      source: each.source,
      providerReference: each.providerReference,
      orderReference,
    }));
    const locked = await this.attempts.lockForLinks(tx, links);
    await close();

    const outcomes = await this.attempts.link(tx, locked, links, author);
    const refusal = outcomes.find((outcome) => outcome === 'order_not_found' || outcome === 'payment_bound');
    if (refusal) throw refusalProblem(refusal);
    await this.readBeforeSending(tx, links);
    await this.attempts.settleOrders(tx, locked.orders);
  }

  /** A case may be days old, and a refund's webhook may have been lost meanwhile. */
  private async readBeforeSending(tx: EntityManager, payments: PaymentKey[]): Promise<void> {
    const readable = payments.filter(({ source }) => this.sources.find(source));
    await this.attempts.requestLooks(tx, readable, { cause: 'resolution', dueAt: AT_ONCE, holdsFulfilment: true });
  }
}
