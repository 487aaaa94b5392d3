import type { Readable } from 'node:stream';
import { type Layout, readTable, UnreadableTable } from '../../spreadsheet/read-table.js';
import { type ReportRow, UnreadableReport } from '../provider.js';
import { accountingReport } from './accounting-report.js';
import type { AdyenSettings } from './adyen-settings.js';
import { ReportCalendar } from './report-calendar.js';
import type { GoodRow } from './report-entry.js';
import { settlementReport } from './settlement-report.js';

/** Reads either kind of report. A company's report lists all its merchant accounts, and only ours is read. */
export async function* readReport(file: Readable, settings: AdyenSettings): AsyncGenerator<ReportRow[]> {
  const account = settings.account.toLowerCase();
  const rows = { ours: 0, others: 0 };
  const onlyOurs = (layout: Layout<GoodRow>): Layout<GoodRow> => ({
    ...layout,
    read(row) {
      const owner = row.text('Merchant Account');
      if (!/^[\w.-]+$/.test(owner)) throw row.bad('Merchant Account', 'is not the name of an account');
      const isOurs = owner.toLowerCase() === account;
      rows[isOurs ? 'ours' : 'others'] += 1;
      return isOurs ? layout.read(row) : null;
    },
  });

  const calendar = new ReportCalendar(settings.timeZone);
  try {
    yield* readTable(file, [onlyOurs(accountingReport(settings, calendar)), onlyOurs(settlementReport(calendar))]);
  } catch (error) {
    throw error instanceof UnreadableTable ? new UnreadableReport(error.message) : error;
  }
  // The wrong file must not pass for a report without differences.
  if (rows.ours === 0 && rows.others > 0) {
    throw new UnreadableReport(`Every row belongs to another merchant account than ${settings.account}.`);
  }
}
