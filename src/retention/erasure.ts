import { Injectable } from '@nestjs/common';
import { ApiProperty } from '@nestjs/swagger';
import { DataSource, type EntityManager } from 'typeorm';
import { Clock } from '../clock.js';
import { query, sql } from '../database/sql.js';
import { Fulfilments } from '../fulfilment/fulfilments.js';
import { appendHistory, type Author } from '../history/history.js';
import { Orders } from '../orders/orders.js';
import { Attempts } from '../payment-attempts/attempts.js';

export class ErasureView {
  @ApiProperty() reference!: string;
  @ApiProperty({ type: 'integer', description: 'By this request.' }) notesErased!: number;

  @ApiProperty({ type: [String], description: 'The targets to which a call is still owed.' })
  owedTargets!: string[];

  @ApiProperty({ description: 'For people: what is gone, and what that means for calls still owed.' })
  summary!: string;
}

@Injectable()
export class Erasure {
  constructor(
    private readonly db: DataSource,
    private readonly clock: Clock,
    private readonly orders: Orders,
    private readonly attempts: Attempts,
    private readonly fulfilments: Fulfilments,
  ) {}

  /** A reference that only payments name can have notes too. Null if there is neither an order nor a note. */
  erase(reference: string, author: Author): Promise<ErasureView | null> {
    return this.db.transaction(async (tx) => {
      const now = this.clock.now();
      const locked = await this.orders.lock(tx, [reference]);
      const order = locked.get(reference);
      const notesErased = await eraseNotes(tx, reference);
      if (!order && notesErased === 0) return null;

      await query(tx, sql`DELETE FROM order_texts WHERE order_reference = ${reference}`);
      const message = `Erased the order's data and ${notesErased} note(s).`;
      if (order && !order.erasedAt) {
        await this.orders.amend(tx, locked, { ...order, erasedAt: now }, message, author);
        await this.attempts.settleOrders(tx, locked);
      } else if (notesErased > 0) {
        await appendHistory(tx, now, [{ kind: 'order', orderReference: reference, message }], author);
      }

      const owedTargets = await this.owedTargets(tx, reference);
      const warning = ` A call is still owed to ${owedTargets.join(', ')}. It will be sent with "data": null.`;
      return { reference, notesErased, owedTargets, summary: owedTargets.length > 0 ? message + warning : message };
    });
  }

  private async owedTargets(tx: EntityManager, orderReference: string): Promise<string[]> {
    const fulfilments = [...(await this.fulfilments.find(tx, [{ orderReference }])).values()];
    return fulfilments.filter(({ status }) => OWED.includes(status)).map(({ target }) => target);
  }
}

const OWED = ['pending', 'unknown', 'failed'];

/** A note may have been written on a payment's case before that payment had an order. */
async function eraseNotes(tx: EntityManager, reference: string): Promise<number> {
  const erased = await query(
    tx,
    sql`DELETE FROM notes WHERE id = ANY(ARRAY(
          SELECT note_id FROM history WHERE order_reference = ${reference}
          UNION SELECT note_id FROM history JOIN cases ON cases.id = case_id WHERE cases.order_reference = ${reference}
          UNION SELECT note_id FROM history JOIN payment_attempts AS attempt USING (provider_reference, source)
                WHERE attempt.order_reference = ${reference}))
        RETURNING id`,
  );
  return erased.length;
}
