import { Injectable } from '@nestjs/common';
import pLimit from 'p-limit';
import { DataSource } from 'typeorm';
import type { Case } from '../../cases/case.js';
import { Clock } from '../../clock.js';
import type { CheckAnswer } from '../../fulfilment/follow-answer.js';
import { type Fulfilment, fulfilmentId, type FulfilmentKey } from '../../fulfilment/fulfilment.js';
import { type Change, Fulfilments } from '../../fulfilment/fulfilments.js';
import { decideRetry, guardRetry, resume, type RetryRefusal } from '../../fulfilment/guard-retry.js';
import { Targets } from '../../fulfilment/targets.js';
import type { Author } from '../../history/history.js';
import { Workers } from '../../work/workers.js';

export type FulfilmentCase = Case & FulfilmentKey;

export function isAboutFulfilment(each: Case): each is FulfilmentCase {
  return each.target !== null && each.orderReference !== null;
}

/** A retry never sends. It makes the row due, and a worker sends it by the one path that there is. */
@Injectable()
export class FulfilmentRetry {
  private readonly checksAtOnce = pLimit(16);

  constructor(
    private readonly db: DataSource,
    private readonly clock: Clock,
    private readonly fulfilments: Fulfilments,
    private readonly targets: Targets,
    private readonly workers: Workers,
  ) {}

  guard(about: FulfilmentCase, fulfilment: Fulfilment | undefined): ReturnType<typeof guardRetry> {
    if (!fulfilment) return 'not_owed';
    return guardRetry(fulfilment, about.reason, this.targets.clients.get(about.target)?.settings, this.clock.now());
  }

  /** `seen` holds the rows as they were when the retry began. One that has moved since is someone else's. By case id. */
  async restart(
    cases: FulfilmentCase[],
    seen: Map<string, Fulfilment>,
    author: Author,
  ): Promise<Map<number, 'retried' | 'already_done' | RetryRefusal>> {
    const answers = await Promise.all(cases.map((each) => this.ask(each, seen.get(fulfilmentId(each)))));

    return this.db.transaction(async (tx) => {
      const current = await this.fulfilments.lock(tx, cases);
      const changes = new Map<string, Change>();
      const outcomes = cases.map((each, index) => {
        const id = fulfilmentId(each);
        const fulfilment = current.get(id);
        const verdict = this.guard(each, fulfilment);
        if (!fulfilment || verdict !== 'proceed')
          return [each.id, verdict === 'proceed' ? 'not_owed' : verdict] as const;
        if (fulfilment.revision !== seen.get(id)?.revision || changes.has(id)) return [each.id, 'in_progress'] as const;

        const { outcome, step } = decideRetry(
          resume(fulfilment, each.reason),
          answers[index] ?? null,
          this.clock.now(),
        );
        if (step) changes.set(id, step);
        return [each.id, outcome] as const;
      });
      await this.fulfilments.apply(tx, [...changes.values()], author);
      return new Map(outcomes);
    });
  }

  private async ask(about: FulfilmentCase, fulfilment: Fulfilment | undefined): Promise<CheckAnswer | null> {
    const client = this.targets.clients.get(about.target);
    if (!fulfilment || !client?.settings.checkUrl) return null;
    return this.checksAtOnce(() => {
      this.workers.stopping.throwIfAborted();
      return client.check(resume(fulfilment, about.reason));
    });
  }
}
