const MONTHS_OFFERED = 36;
const NAME = new Intl.DateTimeFormat('en', { month: 'long', year: 'numeric', timeZone: 'UTC' });

/** Names by `YYYY-MM`, from the month that it is in the zone backwards. */
export function recentMonths(timeZone: string): Map<string, string> {
  const now = (part: 'year' | 'month'): number =>
    Number(new Date().toLocaleString('en', { [part]: 'numeric', timeZone }));
  const [year, month] = [now('year'), now('month')];
  const firsts = Array.from({ length: MONTHS_OFFERED }, (_, ago) => new Date(Date.UTC(year, month - 1 - ago)));
  return new Map(firsts.map((first) => [first.toISOString().slice(0, 7), NAME.format(first)]));
}
