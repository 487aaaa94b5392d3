import { stat } from 'node:fs/promises';
import { SingleBar } from 'cli-progress';
import { SECOND } from '../../clock.js';
import { type Config, ConfigError } from '../../config/config.js';
import { isDatabaseOutage } from '../../database/outage.js';
import { importFile, type Tally } from '../../import/import-file.js';
import { Importer } from '../../import/importer.js';
import { type OrderRows, readOrderRows } from '../../import/order-row.js';
import { rehearse } from '../../import/rehearse.js';
import { surveyFile } from '../../import/survey.js';
import { exponentOf } from '../../money.js';
import { openApplication } from '../../service.js';
import { UnreadableTable } from '../../spreadsheet/read-table.js';
import { visitDatabase } from '../visit-database.js';

interface Destination {
  take: Importer['take'];
  close(): Promise<void>;
}

/** Refused rows and the summary go to standard output, and progress to standard error. */
export async function runImport(file: string, config: Config, dryRun: boolean): Promise<Tally> {
  await requireRegularFile(file);
  const read = (): OrderRows => readOrderRows(file, [...config.sources.keys()]);
  process.stderr.write(`Checking ${file}\n`);
  const survey = await surveyFile(read).catch((error: unknown) => {
    throw error instanceof UnreadableTable ? new ConfigError(`${file}: ${error.message}`) : error;
  });

  const destination = await (dryRun ? openRehearsal(config) : openImporter(config));
  const progress = new SingleBar({
    format: '{bar} {value} of {total} rows, {duration_formatted}',
    noTTYOutput: true,
    notTTYSchedule: 5 * SECOND,
    linewrap: true,
  });
  progress.start(survey.rows, 0);
  const tally = await importFile(read(), survey, destination.take, ({ rows }, problems) => {
    if (problems.length > 0 && process.stderr.isTTY) process.stderr.write('\n');
    for (const { line, problem } of problems) process.stdout.write(`Line ${line}: ${problem}\n`);
    progress.update(rows);
  })
    .catch((error: unknown) => {
      if (!isDatabaseOutage(error)) throw error;
      throw new ConfigError(`The database failed: ${(error as Error).message}. Run the import again to finish it.`);
    })
    .finally(() => {
      progress.stop();
      return destination.close();
    });

  process.stdout.write(summary(tally, config, dryRun));
  return tally;
}

async function requireRegularFile(file: string): Promise<void> {
  const stats = await stat(file).catch((error: unknown) => {
    throw new ConfigError(`Cannot read the orders: ${(error as Error).message}`);
  });
  if (!stats.isFile()) throw new ConfigError(`${file} must be a regular file, since it is read more than once.`);
}

async function openImporter(config: Config): Promise<Destination> {
  const application = await openApplication(config);
  const importer = application.app.get(Importer);
  return { take: (rows) => importer.take(rows), close: () => application.stop() };
}

async function openRehearsal(config: Config): Promise<Destination> {
  const visit = await visitDatabase(config);
  return { take: (rows) => rehearse(visit?.isSetUp ? visit.db : null, rows), close: async () => visit?.close() };
}

function summary(tally: Tally, { targets }: Config, dryRun: boolean): string {
  const { rows, created, updated, unchanged, refused, fulfilled, unlinked, toLookUp, totalsMinor } = tally;
  const totals = [...totalsMinor].map(([currency, totalMinor]) => formatTotal(totalMinor, currency));
  return [
    `${rows} rows: ${created} new, ${updated} updated, ${unchanged} unchanged, ${refused} refused.`,
    totals.length > 0 && `The orders come to ${totals.sort().join(' and ')}. ${fulfilled} of them are fulfilled.`,
    unlinked > 0 &&
      `${unlinked} fulfilled order(s) have no provider_reference. A refund finds such an order only if its payment ` +
        'names it, and an Adyen refund needs a person.',
    toLookUp > 0 &&
      `${toLookUp} payment(s) will be looked up by the service, or get a case where the provider cannot be asked. ` +
        'An order that proves paid and is not marked as fulfilled is then owed.',
    targets.size === 0 && 'No target is configured, so no call will ever be made for a new order of this file.',
    refused > 0 && 'Mend the refused rows and import the file again.',
    dryRun && 'This was a dry run: nothing was written.',
  ]
    .map((line) => (line ? `${line}\n` : ''))
    .join('');
}

/** Grouped, so that amounts given in cents by mistake stand out. */
function formatTotal(totalMinor: bigint, currency: string): string {
  const digits = exponentOf(currency);
  const format = new Intl.NumberFormat('en', { minimumFractionDigits: digits });
  return `${format.format(`${totalMinor}e-${digits}` as Intl.StringNumericLiteral)} ${currency}`;
}
