import type { EntityManager } from 'typeorm';
import { insert, query, sql } from '../database/sql.js';
import { groupBy } from '../group-by.js';
import type { Fact } from '../providers/provider.js';
import type { PaymentKey } from './attempt.js';

// Where a provider has no read API, its facts are the only record there is, so they are never pruned. One from a
// webhook counts at once. One from a report waits, unadopted, until a person applies the difference.

export interface StoredFact extends PaymentKey {
  fact: Fact;
  adopted: boolean;
}

/** A fact that is already known stays as it is, unless it was only reported and has now been delivered. */
export async function storeFacts(tx: EntityManager, facts: StoredFact[]): Promise<void> {
  const rows = new Map(
    facts.map((each) => [`${each.source} ${each.providerReference} ${each.fact.key}`, { ...each, key: each.fact.key }]),
  );
  await insert(
    tx,
    'payment_facts',
    [...rows.values()],
    sql`ORDER BY provider_reference, key ON CONFLICT (provider_reference, source, key)
        DO UPDATE SET fact = excluded.fact, adopted = true WHERE excluded.adopted AND NOT payment_facts.adopted`,
  );
}

/** By provider reference. */
export async function factsOf(
  tx: EntityManager,
  source: string,
  providerReferences: string[],
): Promise<Map<string, StoredFact[]>> {
  const facts = await query<StoredFact>(
    tx,
    sql`SELECT provider_reference, source, fact, adopted FROM payment_facts
        WHERE provider_reference = ANY(${providerReferences}) AND source = ${source}`,
  );
  return groupBy(facts, ({ providerReference }) => providerReference);
}

export async function adoptFacts(tx: EntityManager, source: string, providerReferences: string[]): Promise<void> {
  await query(
    tx,
    sql`UPDATE payment_facts SET adopted = true WHERE provider_reference = ANY(${providerReferences}) AND source = ${source} AND NOT adopted`,
  );
}
