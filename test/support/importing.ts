import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { importFile } from '../../src/import/import-file.js';
import { Importer } from '../../src/import/importer.js';
import { readOrderRows } from '../../src/import/order-row.js';
import { surveyFile } from '../../src/import/survey.js';
import type { RowProblem } from '../../src/spreadsheet/read-table.js';
import type { Order, World } from './world.js';

export const HEADER = 'reference,amount,currency,fulfilled,source,provider_reference';

export function rowOf(order: Order, fulfilled: 'yes' | 'no', source = '', providerReference = '') {
  return [order.reference, order.amountMinor / 100, order.currency, fulfilled, source, providerReference].join();
}

/** What `quittance import` does, within the world's own service and by its clock. */
export async function importRows(world: World, ...rows: string[]) {
  const folder = mkdtempSync(join(tmpdir(), 'quittance-import-'));
  writeFileSync(join(folder, 'orders.csv'), [HEADER, ...rows].join('\n'));
  const read = () => readOrderRows(join(folder, 'orders.csv'), Object.keys(world.providers));
  const importer = world.services[0].app.get(Importer);
  const problems: RowProblem[] = [];
  try {
    const tally = await importFile(
      read(),
      await surveyFile(read),
      (batch) => importer.take(batch),
      (_, found) => problems.push(...found),
    );
    return { ...tally, problems };
  } finally {
    rmSync(folder, { recursive: true });
  }
}
