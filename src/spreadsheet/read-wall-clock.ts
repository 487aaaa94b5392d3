const DATE_AND_TIME =
  /^(\d{1,4})([-/. ])(\d\d?|[a-z]{3})\2(\d{1,4})(?:(?:,? +|T)(\d\d?):(\d\d)(?::(\d\d)(?:\.\d+)?)?(?:\s?([ap])m)?)?$/i;
const MONTHS = ['jan', 'feb', 'mar', 'apr', 'may', 'jun', 'jul', 'aug', 'sep', 'oct', 'nov', 'dec'];
const NO_DATE = 'is not a date and time such as 2025-01-31 14:30:00';

/**
 * Reads a date and time without a zone, however a spreadsheet spelled it, as the milliseconds that it would be in UTC.
 * Where it cannot, it gives a complaint to follow the value in a sentence.
 */
export function readWallClock(text: string): number | string {
  const [, first, mark, middle = '', last = '', hours = '0', minutes = '0', seconds = '0', half] =
    DATE_AND_TIME.exec(text) ?? [];
  if (first === undefined || (first.length !== 4 && last.length !== 4)) return NO_DATE;

  const isNamed = middle.length === 3;
  const year = Number(first.length === 4 ? first : last);
  let month = isNamed ? MONTHS.indexOf(middle.toLowerCase()) + 1 : Number(middle);
  let day = Number(first.length === 4 ? last : first);
  // Only where the year comes last, after slashes or dashes, do some countries put the month first.
  if (first.length !== 4 && !isNamed && mark !== '.' && day <= 12 && day !== month) {
    if (month <= 12) return 'could be day-first or month-first. Use the original file, or write it year-first';
    [day, month] = [month, day];
  }

  const hour = half ? (Number(hours) % 12) + (half.toLowerCase() === 'p' ? 12 : 0) : Number(hours);
  const time = new Date(Date.UTC(year, month - 1, day, hour, Number(minutes), Number(seconds)));
  const exists =
    time.getUTCMonth() === month - 1 && time.getUTCDate() === day && time.getUTCMinutes() === Number(minutes);
  return exists && year >= 1970 ? time.getTime() : NO_DATE;
}
