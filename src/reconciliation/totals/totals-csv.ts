import { stringify } from 'csv-stringify/sync';
import { formatMajor } from '../../money.js';
import type { BothSides, MonthTotals, Sums } from './totals-views.js';

const SIDES = { ours: 'Our', provider: 'Provider', difference: 'Difference in' } as const;
const FIGURES = {
  capturedMinor: 'captured',
  refundedMinor: 'refunded',
  chargedBackMinor: 'charged back',
  netMinor: 'net',
};

const HEADER = [
  ...['Month', 'Time zone', 'Source', 'Currency', 'Payments', 'Provider data'],
  ...Object.values(SIDES).flatMap((side) => Object.values(FIGURES).map((figure) => `${side} ${figure}`)),
  'Provider fees',
];

/** A negative amount starts like a formula, but must stay a number. Every other cell is escaped. */
interface Amount {
  decimal: string;
}

/** In major units, with the byte order mark and line ends that spreadsheets expect. */
export function totalsAsCsv({ month, timeZone, data, sources }: MonthTotals): string {
  const lines = sources.flatMap(({ source, complete }) => {
    const opening = (currency: string, whose: string): string[] => {
      return [month, timeZone, source, currency, whose, complete ? 'complete' : 'incomplete'];
    };
    const rows = data.filter((row) => row.source === source);
    if (rows.length === 0) return [[...opening('', 'none'), ...HEADER.slice(6).map(() => '')]];
    return rows.flatMap(({ currency, feesMinor, otherSystems, ...own }) => [
      [...opening(currency, 'this shop'), ...amountsOf(own, currency), { decimal: formatMajor(feesMinor, currency) }],
      ...(otherSystems ? [[...opening(currency, 'other systems'), ...amountsOf(otherSystems, currency), '']] : []),
    ]);
  });
  return stringify([HEADER, ...lines], {
    bom: true,
    record_delimiter: 'windows',
    escape_formulas: true,
    cast: { object: (amount) => ({ value: (amount as unknown as Amount).decimal, escape_formulas: false }) },
  });
}

function amountsOf(sides: BothSides, currency: string): Amount[] {
  return (Object.keys(SIDES) as (keyof BothSides)[]).flatMap((side) =>
    (Object.keys(FIGURES) as (keyof Sums)[]).map((figure) => ({ decimal: formatMajor(sides[side][figure], currency) })),
  );
}
