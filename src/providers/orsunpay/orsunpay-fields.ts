import { parseMajor } from '../../money.js';
import { isOrderReference } from '../../references.js';
import type { PaymentState } from '../provider-payment.js';

/** Each status of a transaction, and how far along it is. Only SUCCESS is final: even an expired sale may reach it. */
const STATUSES = new Map<unknown, { state: PaymentState; progress: number }>([
  ['CREATED', { state: 'open', progress: 0 }],
  ['PROCESSING', { state: 'pending', progress: 1 }],
  ['WAIT_APPROVE', { state: 'pending', progress: 1 }],
  ['DECLINED', { state: 'declined', progress: 2 }],
  ['CANCELED', { state: 'canceled', progress: 2 }],
  ['EXPIRED', { state: 'canceled', progress: 2 }],
  ['SUCCESS', { state: 'captured', progress: 3 }],
]);

export function stateOf(status: unknown): PaymentState {
  return STATUSES.get(status)?.state ?? 'unknown';
}

export function progressOf(status: unknown): number {
  return STATUSES.get(status)?.progress ?? 0;
}

/** OrsunPay reserves `pl_` for the order ids that it makes up for payment links. Those name no order of the shop's. */
export function referenceOf(orderId: unknown): string | null {
  return isOrderReference(orderId) && !orderId.startsWith('pl_') ? orderId : null;
}

/** Money is a decimal string in major units. Null for anything else, and for what minor units cannot hold exactly. */
export function amountOf(amount: unknown, currency: unknown): number | null {
  if (typeof amount !== 'string' || typeof currency !== 'string' || !/^[A-Z]{3}$/.test(currency)) return null;
  return parseMajor(amount, currency);
}

export function instantOf(value: unknown): Date | null {
  if (typeof value !== 'string' || !/^\d{4}-\d\d-\d\dT[\d:.]+(Z|[+-]\d\d:\d\d)$/.test(value)) return null;
  const instant = new Date(value);
  return Number.isNaN(instant.getTime()) ? null : instant;
}
