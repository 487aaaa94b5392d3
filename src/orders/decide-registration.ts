import { randomUUID } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import type { AmountBasis, Order, OrderText } from './order.js';

export interface Registration {
  reference: string;
  amountMinor: number;
  currency: string;
  amountBasis: AmountBasis;
  /** By default all that are configured, or for a known order, those that it has. */
  targets?: string[];
  data: string | null;
  continueUrl: string | null;
  importedFulfilled?: boolean;
}

export type RegistrationOutcome = 'created' | 'repeated' | 'changed' | 'order_has_payment' | 'targets_fixed';

export function decideRegistration(
  wanted: Registration,
  known: Order | undefined,
  text: OrderText | undefined,
): RegistrationOutcome {
  if (!known) return 'created';
  if (wanted.targets && !isDeepStrictEqual(new Set(wanted.targets), new Set(known.targets))) return 'targets_fixed';

  const sameTerms = (['amountMinor', 'currency', 'amountBasis'] as const).every((term) => wanted[term] === known[term]);
  // Once erased, there is nothing to compare with, and nothing is taken in again.
  const sameText =
    known.erasedAt !== null ||
    (wanted.continueUrl === (text?.continueUrl ?? null) && isDeepStrictEqual(parse(wanted.data), parse(text?.data)));
  if (sameTerms && sameText) return 'repeated';
  return known.financialStatus === 'unpaid' && !known.everCaptured ? 'changed' : 'order_has_payment';
}

export function newOrder(wanted: Registration, allTargets: string[], now: Date): Order {
  const { reference, amountMinor, currency, amountBasis, targets = allTargets, importedFulfilled = false } = wanted;
  return {
    reference,
    amountMinor,
    currency,
    amountBasis,
    targets,
    returnToken: randomUUID(),
    financialStatus: 'unpaid',
    capturedMinor: 0,
    refundedMinor: 0,
    everCaptured: false,
    accepted: null,
    importedFulfilled,
    registeredAt: now,
    paidAt: null,
    cancelledAt: null,
    erasedAt: null,
  };
}

function parse(json: string | null | undefined): unknown {
  return JSON.parse(json ?? 'null');
}
