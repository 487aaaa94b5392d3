import { Injectable } from '@nestjs/common';
import { DataSource } from 'typeorm';
import { Clock } from '../clock.js';
import { GroupCommit } from '../database/group-commit.js';
import { groupBy } from '../group-by.js';
import type { Author } from '../history/history.js';
import type { Registration, RegistrationOutcome } from '../orders/decide-registration.js';
import { Orders } from '../orders/orders.js';
import { Attempts, type Link, type LinkOutcome } from '../payment-attempts/attempts.js';
import type { OrderView } from './order-view.js';
import { OrderViews } from './order-views.js';

interface Request {
  registration: Registration;
  by: string;
}

interface Registered {
  outcome: RegistrationOutcome;
  order: OrderView | undefined;
}

/** What the shop can do to an order. Each is one transaction: lock, change, settle. */
@Injectable()
export class OrderDesk {
  private readonly registrations = new GroupCommit<Request, Registered>((requests) => this.registerAll(requests), {
    size: 250,
    concurrency: 2,
    backlog: 2000,
  });

  constructor(
    private readonly db: DataSource,
    private readonly clock: Clock,
    private readonly orders: Orders,
    private readonly attempts: Attempts,
    private readonly views: OrderViews,
  ) {}

  /** If its payment came first, the order is paid and its fulfilment staged in this same commit. */
  register(registration: Registration, by: string): Promise<Registered> {
    return this.registrations.add({ registration, by });
  }

  link(link: Link, author: Author): Promise<LinkOutcome> {
    return this.db.transaction(async (tx) => {
      const locked = await this.attempts.lockForLinks(tx, [link]);
      const [outcome = 'order_not_found'] = await this.attempts.link(tx, locked, [link], author);
      if (outcome !== 'linked') return outcome;
      await this.attempts.requestLooks(tx, [link], { cause: 'link', dueAt: this.clock.now() });
      await this.attempts.settleOrders(tx, locked.orders);
      return outcome;
    });
  }

  /** Withholds whatever has not been sent. It moves no money and revokes nothing. */
  cancel(reference: string, author: Author): Promise<void> {
    return this.db.transaction(async (tx) => {
      const locked = await this.orders.lock(tx, [reference]);
      const order = locked.get(reference);
      if (!order || order.cancelledAt) return;
      await this.orders.amend(tx, locked, { ...order, cancelledAt: this.clock.now() }, 'Cancelled.', author);
      await this.attempts.settleOrders(tx, locked);
    });
  }

  private registerAll(requests: Request[]): Promise<Registered[]> {
    return this.db.transaction(async (tx) => {
      const locked = await this.orders.lock(
        tx,
        requests.map(({ registration }) => registration.reference),
      );
      const outcomes = new Map<Request, RegistrationOutcome | undefined>();
      for (const [name, own] of groupBy(requests, ({ by }) => by)) {
        const decided = await this.orders.register(
          tx,
          locked,
          own.map(({ registration }) => registration),
          { name },
        );
        own.forEach((request, index) => outcomes.set(request, decided[index]));
      }
      await this.attempts.settleOrders(tx, locked);
      const views = await this.views.of(tx, locked.references);
      return requests.map((request) => ({
        outcome: outcomes.get(request) ?? 'repeated',
        order: views.get(request.registration.reference),
      }));
    });
  }
}
