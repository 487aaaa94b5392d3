import currencyCodes from 'currency-codes';

/** Above any real payment, and low enough that thousands of them still add up exactly in a double. */
export const MAX_AMOUNT_MINOR = 999_999_999_999;

const ISO_EXPONENTS = new Map(currencyCodes.data.map(({ code, digits }) => [code, digits]));

export function isCurrency(code: unknown): code is string {
  return typeof code === 'string' && ISO_EXPONENTS.has(code);
}

export function isAmountMinor(value: unknown): value is number {
  return typeof value === 'number' && Number.isInteger(value) && value >= 0 && value <= MAX_AMOUNT_MINOR;
}

/** The ISO 4217 decimals of an upper-case code. A withdrawn or unlisted one, seen only at providers, has two. */
export function exponentOf(currency: string): number {
  return ISO_EXPONENTS.get(currency) ?? 2;
}

/** Reads `49`, `49.00` or `.91` without floats. Null if it is no such number, or is finer than a minor unit. */
export function parseMajor(decimal: string, currency: string): number | null {
  const [, whole = '', fraction = ''] = /^(\d*)(?:\.(\d*))?$/.exec(decimal) ?? [];
  const exponent = exponentOf(currency);
  if (whole + fraction === '' || /[^0]/.test(fraction.slice(exponent))) return null;
  const amountMinor = Number(whole + fraction.slice(0, exponent).padEnd(exponent, '0'));
  return isAmountMinor(amountMinor) ? amountMinor : null;
}

/** Converts from a provider's own exponent. Null if the value is no amount, or is finer than a minor unit. */
export function toMinor(value: unknown, providerExponent: number, currency: string): number | null {
  if (typeof value !== 'number' || !Number.isInteger(value)) return null;
  const shift = exponentOf(currency) - providerExponent;
  const amountMinor = shift >= 0 ? value * 10 ** shift : value / 10 ** -shift;
  return isAmountMinor(amountMinor) ? amountMinor : null;
}

/** `4900, 'EUR'` gives `49.00`. */
export function formatMajor(amountMinor: number, currency: string): string {
  const exponent = exponentOf(currency);
  const digits = String(Math.abs(amountMinor)).padStart(exponent + 1, '0');
  const decimal = exponent === 0 ? digits : `${digits.slice(0, -exponent)}.${digits.slice(-exponent)}`;
  return amountMinor < 0 ? `-${decimal}` : decimal;
}

/** `4900, 'EUR'` gives `49.00 EUR`. */
export function formatMoney(amountMinor: number, currency: string): string {
  return `${formatMajor(amountMinor, currency)} ${currency}`;
}

export function sum<T>(items: readonly T[], amountOf: (item: T) => number): number {
  return items.reduce((total, item) => total + amountOf(item), 0);
}
