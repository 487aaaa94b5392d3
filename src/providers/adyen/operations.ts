import { groupBy } from '../../group-by.js';
import type { Movement } from '../provider-payment.js';
import { type AdyenFact, type FactKind, isMarked } from './adyen-fact.js';

/** One capture, refund or dispute, with all that webhooks and reports say of it, oldest first. */
export class Operation {
  constructor(
    readonly reference: string,
    readonly facts: AdyenFact[],
  ) {}

  all(...kinds: FactKind[]): AdyenFact[] {
    return this.facts.filter((fact) => kinds.includes(fact.kind));
  }

  has(...kinds: FactKind[]): boolean {
    return this.facts.some((fact) => kinds.includes(fact.kind));
  }

  step(...kinds: FactKind[]): AdyenFact | undefined {
    return agreed(this.all(...kinds));
  }

  movement(kind: Movement['kind'], step: string, { amountMinor, currency, at }: AdyenFact, sign: 1 | -1): Movement {
    const key = `${step}:${this.reference}`;
    return { key, kind, amountMinor: sign * amountMinor, currency, occurredAt: new Date(at) };
  }
}

/**
 * Sorts facts by the operation they are about. A fact that names none joins the one of its amount, or else the only
 * one. `unplaced` are those that would fit several.
 */
export function groupByOperation(facts: AdyenFact[]): { operations: Operation[]; unplaced: AdyenFact[] } {
  const groups = groupBy(
    facts.filter(({ operation }) => operation !== undefined),
    ({ operation = '' }) => operation,
  );
  if (groups.size === 0) return { operations: facts.length > 0 ? [new Operation('', facts)] : [], unplaced: [] };

  const named = [...groups.values()];
  const unplaced: AdyenFact[] = [];
  for (const fact of facts.filter(({ operation }) => operation === undefined)) {
    const fitting = named.length === 1 ? named : named.filter(([first]) => first?.amountMinor === fact.amountMinor);
    (fitting.length === 1 ? fitting[0] : unplaced)?.push(fact);
  }
  const operations = [...groups].map(([reference, group]) => new Operation(reference, group.sort(byTime)));
  return { operations, unplaced };
}

/**
 * Makes one statement of several about the same step. It has the earliest time, since settlement repeats a movement
 * days later. It has a report's amount before a webhook's, so that a disagreement shows up as a difference.
 */
export function agreed(facts: AdyenFact[]): AdyenFact | undefined {
  const [earliest] = facts;
  if (!earliest) return undefined;
  const exact = facts.filter((fact) => !isMarked(fact, 'estimate'));
  const best = exact.find((fact) => fact.origin !== 'webhook') ?? exact[0] ?? earliest;
  return { ...best, at: earliest.at };
}

export function byTime(a: AdyenFact, b: AdyenFact): number {
  if (a.at !== b.at) return a.at < b.at ? -1 : 1;
  return a.key < b.key ? -1 : 1;
}
