import type { ReactNode } from 'react';
import { exponentOf, formatMajor, isCurrency } from '../../../src/money';

const formats = new Map<string, Intl.NumberFormat>();

export function Money({ minor, currency }: { minor: number; currency: string | null }): ReactNode {
  if (currency === null) return <span className="muted">–</span>;
  return <span className={minor === 0 ? 'money muted' : 'money'}>{format(minor, currency)}</span>;
}

/** Amounts are in ISO 4217 minor units, whereas a browser has its own idea of some currencies' decimals. */
function format(minor: number, currency: string): string {
  const major = formatMajor(minor, currency) as `${number}`;
  if (!isCurrency(currency)) return `${major} ${String(currency)}`;
  const digits = exponentOf(currency);
  const known =
    formats.get(currency) ??
    new Intl.NumberFormat(undefined, {
      style: 'currency',
      currency,
      minimumFractionDigits: digits,
      maximumFractionDigits: digits,
    });
  formats.set(currency, known);
  return known.format(major);
}
