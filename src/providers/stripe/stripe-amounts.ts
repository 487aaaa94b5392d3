import type Stripe from 'stripe';
import { SECOND } from '../../clock.js';
import { exponentOf, toMinor } from '../../money.js';
import { ProviderUnavailable } from '../provider.js';

/** Where Stripe does not use two decimals. It does for ISK and UGX, which have none in ISO 4217; MGA is the reverse. */
const NO_DECIMALS = new Set('BIF CLP DJF GNF JPY KMF KRW MGA PYG RWF VND VUV XAF XOF XPF'.split(' '));
const THREE_DECIMALS = new Set('BHD JOD KWD OMR TND'.split(' '));

function stripeExponentOf(currency: string): number {
  if (NO_DECIMALS.has(currency)) return 0;
  return THREE_DECIMALS.has(currency) ? 3 : 2;
}

export function currencyOf(stripeCurrency: unknown): string {
  if (typeof stripeCurrency !== 'string' || !/^[a-z]{3}$/i.test(stripeCurrency)) throw unreadable();
  return stripeCurrency.toUpperCase();
}

export function minorOf(stripeAmount: unknown, currency: string): number {
  const amountMinor = toMinor(stripeAmount, stripeExponentOf(currency), currency);
  if (amountMinor === null) throw unreadable();
  return amountMinor;
}

export function signedMinorOf(stripeAmount: number, currency: string): number {
  return stripeAmount < 0 ? -minorOf(-stripeAmount, currency) : minorOf(stripeAmount, currency);
}

/**
 * What a balance transaction added to the balance, in the currency of the charge, refund or dispute behind it.
 * Converting back from the settlement currency loses a little to rounding, so the source's own figure is preferred.
 */
export function movedMinor(
  transaction: Stripe.BalanceTransaction,
  source: { currency: string; amount: number; amount_captured?: number },
): number {
  const currency = currencyOf(source.currency);
  if (transaction.currency === source.currency) return signedMinorOf(transaction.amount, currency);

  const rate = transaction.exchange_rate;
  const settled = Math.abs(transaction.amount);
  const stated = source.amount_captured || source.amount;
  const amount = rate
    ? ([stated, source.amount].find((whole) => Math.abs(whole * rate - settled) <= 1 + settled / 10_000) ??
      roundToMinor(settled / rate, currency))
    : stated;
  return signedMinorOf(Math.sign(transaction.amount) * amount, currency);
}

/** Stays in Stripe's units, a hundred of which make one króna. */
function roundToMinor(stripeAmount: number, currency: string): number {
  const step = 10 ** Math.max(0, stripeExponentOf(currency) - exponentOf(currency));
  return Math.round(stripeAmount / step) * step;
}

export function instantOf(unixSeconds: unknown): Date {
  const instant = new Date(typeof unixSeconds === 'number' ? unixSeconds * SECOND : NaN);
  if (Number.isNaN(instant.getTime())) throw unreadable();
  return instant;
}

export function unixSecondsOf(instant: Date): number {
  return Math.floor(instant.getTime() / SECOND);
}

export function unreadable(): ProviderUnavailable {
  return new ProviderUnavailable('unreadable_answer');
}
