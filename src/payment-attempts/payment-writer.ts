import { Injectable } from '@nestjs/common';
import type { EntityManager } from 'typeorm';
import { type Problem, subjectOf } from '../cases/case.js';
import { Cases } from '../cases/cases.js';
import { Clock } from '../clock.js';
import { insert, query, sql } from '../database/sql.js';
import { appendHistory, type HistoryLine } from '../history/history.js';
import { formatMoney } from '../money.js';
import { Orders } from '../orders/orders.js';
import type { ProviderPayment } from '../providers/provider-payment.js';
import { REASONS } from '../reasons.js';
import type { Source } from '../sources/sources.js';
import { type Attempt, paymentId, type PaymentKey, statedReference, unreadAttempt } from './attempt.js';
import { Attempts } from './attempts.js';
import { bind, goesBackwards, inheritLink, withPayment } from './decide-attempt.js';
import { paymentProblems, refusedLinkProblems, reviewAt } from './payment-problems.js';
import { addSignals, type Claim } from './signals.js';

export interface SeenPayment {
  claim: Claim;
  payment: ProviderPayment;
  /** A report says more than this, so its reconciliation case stays. Any other look settles the difference. */
  stillDiffers?: boolean;
  /** The provider will be asked again if this answer goes backwards. */
  mayLag?: boolean;
}

interface Update extends SeenPayment {
  before: Attempt;
  attempt: Attempt;
}

const ALL_BUT_DIFFERENCES = REASONS.filter((reason) => reason !== 'reconciliation_difference');

/** From the provider's word to the order's result, within the caller's transaction. */
@Injectable()
export class PaymentWriter {
  constructor(
    private readonly clock: Clock,
    private readonly attempts: Attempts,
    private readonly orders: Orders,
    private readonly cases: Cases,
  ) {}

  /** Gives the claims whose answers seem out of date, and were left unwritten. */
  async write(tx: EntityManager, source: Source, seen: SeenPayment[]): Promise<Set<Claim>> {
    const known = await this.attempts.lock(
      tx,
      seen.flatMap((each) => [each.claim, ...formerNames(each)]),
    );
    const outdated = new Set<Claim>();
    for (const { claim, payment, mayLag } of seen) {
      const before = known.get(paymentId(claim));
      if (mayLag && before && goesBackwards(before, payment)) outdated.add(claim);
    }
    const current = seen.filter(({ claim }) => !outdated.has(claim));
    if (current.length > 0) await this.apply(tx, source, current, known);
    return outdated;
  }

  private async apply(
    tx: EntityManager,
    source: Source,
    seen: SeenPayment[],
    known: Map<string, Attempt>,
  ): Promise<void> {
    const now = this.clock.now();
    const superseded = seen.flatMap(formerNames).flatMap((key) => known.get(paymentId(key)) ?? []);

    const updates = seen.map((each): Update => {
      const before = known.get(paymentId(each.claim)) ?? unreadAttempt(each.claim);
      const attempt = withPayment(before, each.payment, now);
      // A provider that was asked for the checkout and gave none has none.
      attempt.checkoutRead ||= each.claim.signals.some(({ cause }) => cause === 'checkout');
      return { ...each, before, attempt };
    });

    const locked = await this.orders.lock(tx, [
      ...updates.flatMap(({ before, attempt }) => [before.orderReference, statedReference(attempt)]),
      ...superseded.map(({ orderReference }) => orderReference),
    ]);
    const isRegistered = (reference: string): boolean => locked.get(reference) !== undefined;
    const refusedLinks: Problem[] = [];
    for (const update of updates) {
      const former = formerNames(update).flatMap((key) => known.get(paymentId(key)) ?? []);
      const held = inheritLink(update.before, former, isRegistered);
      Object.assign(update.attempt, { linked: held.linked }, bind(held, update.attempt, source.settings, isRegistered));
      refusedLinks.push(...refusedLinkProblems(update.attempt, former));
    }

    await this.forget(tx, source, superseded);
    await this.attempts.save(
      tx,
      updates.map(({ attempt }) => attempt),
    );
    await this.replaceMovements(tx, source, updates);
    await appendHistory(tx, now, updates.map(lineAbout));
    await this.attempts.settleOrders(tx, locked);
    await this.cases.raise(tx, refusedLinks);

    for (const stillDiffers of [false, true]) {
      const group = updates.filter((update) => Boolean(update.stillDiffers) === stillDiffers);
      await this.cases.sync(
        tx,
        {
          subjects: group.map(({ attempt }) => subjectOf.payment(source.name, attempt.providerReference)),
          reasons: stillDiffers ? ALL_BUT_DIFFERENCES : undefined,
        },
        group.flatMap(({ attempt, payment }) => paymentProblems(attempt, payment.movements, isRegistered, now)),
      );
    }
    await addSignals(
      tx,
      updates.flatMap(({ attempt }) => {
        const dueAt = reviewAt(attempt, now);
        return dueAt ? [{ ...attempt, cause: 'review' as const, dueAt }] : [];
      }),
    );
  }

  private async forget(tx: EntityManager, source: Source, attempts: Attempt[]): Promise<void> {
    if (attempts.length === 0) return;
    const references = attempts.map(({ providerReference }) => providerReference);
    await query(
      tx,
      sql`DELETE FROM payment_attempts WHERE provider_reference = ANY(${references}) AND source = ${source.name}`,
    );
    await this.cases.sync(
      tx,
      { subjects: references.map((reference) => subjectOf.payment(source.name, reference)) },
      [],
    );
  }

  private async replaceMovements(tx: EntityManager, source: Source, updates: Update[]): Promise<void> {
    const seenBefore = updates
      .filter(({ before }) => before.lookedAt !== null)
      .map(({ before }) => before.providerReference);
    if (seenBefore.length > 0) {
      await query(
        tx,
        sql`DELETE FROM movements WHERE provider_reference = ANY(${seenBefore}) AND source = ${source.name}`,
      );
    }
    const movements = updates.flatMap(({ attempt: { providerReference, elsewhere }, payment }) =>
      payment.movements.map((movement) => ({ source: source.name, providerReference, elsewhere, ...movement })),
    );
    await insert(tx, 'movements', movements);
  }
}

/** Names under which the payment may have been recorded before it had its own, such as its checkout's. */
function formerNames({ claim: { source, providerReference: own, signals }, payment }: SeenPayment): PaymentKey[] {
  const names = new Set([
    payment.checkout?.id,
    payment.otherReference,
    ...signals.map(({ formerReference }) => formerReference),
  ]);
  return [...names].flatMap((name) => (name && name !== own ? [{ source, providerReference: name }] : []));
}

function lineAbout({ claim, attempt }: Update): HistoryLine {
  const { source, providerReference, orderReference, state, currency, dispute } = attempt;
  const amounts = {
    captured: attempt.capturedMinor,
    refunded: attempt.refundedMinor,
    'being refunded': attempt.refundPendingMinor,
    'in failed refunds': attempt.refundFailedMinor,
    'charged back': attempt.chargedBackMinor,
  };
  const facts = Object.entries(amounts).flatMap(([what, amountMinor]) =>
    amountMinor > 0 ? `${formatMoney(amountMinor, currency ?? '')} ${what}` : [],
  );
  if (state !== 'captured' || attempt.capturedMinor === 0) facts.unshift(state);
  if (dispute) facts.push(`dispute ${dispute}`);
  if (attempt.elsewhere) facts.push("another system's");
  const causes = [...new Set(claim.signals.map(({ cause }) => cause))].slice(0, 8).join(', ');
  return {
    kind: 'payment',
    source,
    providerReference,
    orderReference,
    message: `${source} says of ${providerReference}: ${facts.join(', ')}. Prompted by ${causes}.`,
  };
}
