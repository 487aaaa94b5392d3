import { DateTime } from 'luxon';
import type { Window } from '../provider.js';

/** A report of a kind that we read, under a name that is safe in a path. */
export function isReportName(name: string): boolean {
  return /^(?:payments?_accounting_report|settlement_detail_report)[\w.-]{0,200}$/.test(name);
}

/** Only the daily accounting report lists a whole span of time. A settlement batch lists what was paid out. */
export function reportCovers(name: string, timeZone: string): Window | null {
  const [, date] = /^payments?_accounting_report_(\d{4}_\d\d_\d\d)\.[a-z]+$/.exec(name) ?? [];
  const day = DateTime.fromFormat(date ?? '', 'yyyy_MM_dd', { zone: timeZone });
  return day.isValid ? wholeDay(day) : null;
}

export function wholeDay(day: DateTime): Window {
  return { from: day.startOf('day').toJSDate(), to: day.plus({ days: 1 }).startOf('day').toJSDate() };
}
