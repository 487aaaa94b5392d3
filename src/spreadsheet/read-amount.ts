import { exponentOf, MAX_AMOUNT_MINOR, parseMajor } from '../money.js';

const PLAIN = /^\d*(?:\.\d{0,2})?$/;
const SCIENTIFIC = /^(\d)(?:[.,](\d+))?E\+?(\d\d?)$/i;
/** One mark before exactly three digits. */
const THOUSANDS_OR_DECIMALS = /^[1-9]\d{0,2}([.,])\d{3}$/;
/** Whole units, perhaps in groups (Indian ones too), then perhaps decimals after a different mark. */
const SPELLINGS = [
  /^(?<whole>\d*)(?:[.,](?<fraction>\d*))?$/,
  /^(?<whole>[1-9]\d{0,2}(?:,\d{2,3})*,\d{3})(?:\.(?<fraction>\d*))?$/,
  /^(?<whole>[1-9]\d{0,2}(?:\.\d{3})+)(?:,(?<fraction>\d*))?$/,
  /^(?<whole>[1-9]\d{0,2}(?:[ '’]\d{3})+)(?:[.,](?<fraction>\d*))?$/,
];

/**
 * Reads an amount in major units, however a spreadsheet spelled it, as signed minor units. Where it cannot, it gives
 * a complaint to follow the value in a sentence. `separator` is the file's, which hints at its decimal mark.
 */
export function readAmount(text: string, currency: string, separator: string, round = false): number | string {
  if (text.length > 40) return 'is not an amount';
  const isNegative = /^[-−]|^\(.*\)$/.test(text);
  const unsigned = isNegative ? text.replace(/^[-−]|^\((.*)\)$/, '$1') : text;

  const decimal = PLAIN.test(unsigned) ? unsigned : plainDecimal(bareNumber(unsigned, currency), currency, separator);
  if (decimal === AMBIGUOUS)
    return 'could have decimals or thousands. Write it with a decimal point and no grouping, such as 1234.00';
  if (decimal === null || !/\d/.test(decimal)) return `is not an amount in ${currency}`;

  const amountMinor = parseMajor(decimal, currency) ?? (round ? rounded(decimal, currency) : null);
  if (amountMinor !== null) return isNegative ? 0 - amountMinor : amountMinor;
  return rounded(decimal, currency) === null ? 'is too large' : `has more decimals than ${currency}`;
}

const AMBIGUOUS = Symbol('ambiguous');

function plainDecimal(number: string, currency: string, separator: string): string | null | typeof AMBIGUOUS {
  const [, mark] = THOUSANDS_OR_DECIMALS.exec(number) ?? [];
  if (mark) {
    // Spreadsheets separate by semicolons where the comma is the decimal mark.
    const decimalMark = separator === ';' ? ',' : '.';
    if (exponentOf(currency) === 3) return mark === decimalMark ? number.replace(mark, '.') : AMBIGUOUS;
    return mark === ',' && separator === ',' ? number.replace(mark, '') : AMBIGUOUS;
  }

  const [, first, rest = '', power] = SCIENTIFIC.exec(number) ?? [];
  // With fewer digits than its power calls for, the number has been rounded.
  if (first)
    return rest.length < Number(power) ? null : `${first}${rest.slice(0, Number(power))}.${rest.slice(Number(power))}`;

  for (const spelling of SPELLINGS) {
    const { whole, fraction = '' } = spelling.exec(number)?.groups ?? {};
    if (whole !== undefined) return `${whole.replace(/\D/g, '')}.${fraction}`;
  }
  return null;
}

const symbols = new Map<string, string>();

/** Takes off the currency's own code or symbol. Another's stays, and makes the cell no amount. */
function bareNumber(text: string, currency: string): string {
  let symbol = symbols.get(currency);
  if (symbol === undefined) {
    const format = new Intl.NumberFormat('en', { style: 'currency', currency, currencyDisplay: 'narrowSymbol' });
    symbol = format.formatToParts(0).find(({ type }) => type === 'currency')?.value ?? currency;
    symbols.set(currency, symbol);
  }
  const number = text.normalize('NFKC');
  const sign = [currency, symbol].find((candidate) => number.startsWith(candidate) || number.endsWith(candidate));
  return number.replace(sign ?? '', '').trim();
}

function rounded(decimal: string, currency: string): number | null {
  const amountMinor = Math.round(Number(`${decimal}e${exponentOf(currency)}`));
  return amountMinor <= MAX_AMOUNT_MINOR ? amountMinor : null;
}
