import type { EntityManager } from 'typeorm';
import { insert, sql } from '../../database/sql.js';
import type { LedgerLine } from '../../providers/provider.js';

/** A line stays as it was first read, however many runs and reports list it. */
export async function addToLedger(tx: EntityManager, source: string, lines: LedgerLine[]): Promise<void> {
  const rows = lines.map(({ key, providerReference, movement, fee, occurredAt }) => ({
    providerReference: providerReference ?? '',
    source,
    key,
    kind: movement?.kind,
    amountMinor: movement?.amountMinor,
    currency: movement?.currency,
    feeMinor: fee?.amountMinor,
    feeCurrency: fee?.currency,
    occurredAt,
  }));
  await insert(tx, 'ledger_lines', rows, sql`ORDER BY provider_reference, key, occurred_at ON CONFLICT DO NOTHING`);
}
