import { Injectable } from '@nestjs/common';
import { DataSource } from 'typeorm';
import type { Case } from '../../cases/case.js';
import { Cases } from '../../cases/cases.js';
import { explain } from '../../cases/explain.js';
import { type Fulfilment, fulfilmentId } from '../../fulfilment/fulfilment.js';
import { Fulfilments } from '../../fulfilment/fulfilments.js';
import { groupBy } from '../../group-by.js';
import type { Author } from '../../history/history.js';
import { paymentId, type PaymentKey } from '../../payment-attempts/attempt.js';
import { Attempts } from '../../payment-attempts/attempts.js';
import { adoptFacts } from '../../payment-attempts/facts.js';
import { Looks } from '../../payment-attempts/looks.js';
import { Reconciliations } from '../../reconciliation/reconciliations.js';
import { Sources } from '../../sources/sources.js';
import { FulfilmentRetry, isAboutFulfilment } from './fulfilment-retry.js';
import type { Refusal } from './refusals.js';

export type RetryOutcome = 'retried' | 'already_done' | Refusal;

/** The guarded retry, for one case or a thousand: it restarts only what is missing, through the workers' own path. */
@Injectable()
export class Retries {
  constructor(
    private readonly db: DataSource,
    private readonly cases: Cases,
    private readonly attempts: Attempts,
    private readonly looks: Looks,
    private readonly fulfilments: Fulfilments,
    private readonly fulfilmentRetry: FulfilmentRetry,
    private readonly sources: Sources,
    private readonly reconciliations: Reconciliations,
  ) {}

  /** Gives an outcome per case, in their sequence, and records it under the author's name. */
  async retry(cases: Case[], author: Author): Promise<RetryOutcome[]> {
    const seen = await this.fulfilments.find(this.db.manager, cases.filter(isAboutFulfilment));
    const outcomes = new Map(cases.map((each) => [each.id, this.triage(each, seen)]));
    const goingAhead = (): Case[] => cases.filter(({ id }) => outcomes.get(id) === 'retried');

    for (const { id } of await this.readAgain(goingAhead())) outcomes.set(id, 'provider_unreachable');
    for (const { reason, source } of goingAhead()) {
      if (reason === 'reconciliation_incomplete' && source)
        await this.reconciliations.start(source, { by: author.name });
    }
    const restarted = await this.fulfilmentRetry.restart(goingAhead().filter(isAboutFulfilment), seen, {
      name: author.name,
    });

    const outcomeOf = ({ id }: Case): RetryOutcome => restarted.get(id) ?? outcomes.get(id) ?? 'retried';
    for (const [outcome, same] of groupBy(cases, outcomeOf)) {
      await this.cases.remark(this.db.manager, same, describe(outcome), author);
    }
    return cases.map(outcomeOf);
  }

  /** What the guard says before anyone has been asked. Provider and target may yet turn a `retried` into something else. */
  async predict(cases: Case[]): Promise<RetryOutcome[]> {
    const seen = await this.fulfilments.find(this.db.manager, cases.filter(isAboutFulfilment));
    return cases.map((each) => this.triage(each, seen));
  }

  private triage(each: Case, seen: Map<string, Fulfilment>): RetryOutcome {
    const verdict = isAboutFulfilment(each) ? this.fulfilmentRetry.guard(each, seen.get(fulfilmentId(each))) : null;
    if (each.status === 'closed') {
      if (verdict) return verdict === 'proceed' ? 'case_closed' : verdict;
      return each.resolution === 'dismiss' ? 'case_closed' : 'already_done';
    }
    if (!explain(each).retryable) return 'not_retryable';
    if (each.reason === 'reconciliation_incomplete' && !this.sources.find(each.source)) return 'not_retryable';
    return verdict === null || verdict === 'proceed' ? 'retried' : verdict;
  }

  /** Has every payment behind the cases looked at now, a report's facts included. Gives the cases for which that failed. */
  private async readAgain(cases: Case[]): Promise<Case[]> {
    const references = cases.flatMap(({ orderReference, providerReference }) =>
      providerReference ? [] : (orderReference ?? []),
    );
    const attempts = groupBy(await this.attempts.ofOrders(this.db.manager, references), (each) => each.orderReference);
    const paymentsOf = ({ source, providerReference, orderReference }: Case): PaymentKey[] =>
      source && providerReference ? [{ source, providerReference }] : (attempts.get(orderReference) ?? []);

    const differences = cases.filter(({ reason }) => reason === 'reconciliation_difference').flatMap(paymentsOf);
    const payments = new Map(cases.flatMap(paymentsOf).map((payment) => [paymentId(payment), payment]));
    const unread = await this.looks.lookAgain([...payments.values()], async (tx) => {
      for (const [source, own] of groupBy(differences, (each) => each.source)) {
        await adoptFacts(
          tx,
          source,
          own.map(({ providerReference }) => providerReference),
        );
      }
    });
    return cases.filter((each) => paymentsOf(each).some((payment) => unread.has(paymentId(payment))));
  }
}

function describe(outcome: RetryOutcome): string {
  if (outcome === 'retried') return 'was retried.';
  return outcome === 'already_done' ? 'was retried, and found already done.' : `was not retried: ${outcome}.`;
}
