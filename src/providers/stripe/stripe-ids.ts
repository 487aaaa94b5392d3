export type PaymentObject = 'payment_intent' | 'checkout.session' | 'charge' | 'refund' | 'dispute';

const OBJECT_BY_PREFIX = new Map<string | undefined, PaymentObject>([
  ['pi', 'payment_intent'],
  ['cs', 'checkout.session'],
  ['ch', 'charge'],
  ['py', 'charge'],
  ['re', 'refund'],
  ['pyr', 'refund'],
  ['dp', 'dispute'],
  ['du', 'dispute'],
  ['pdp', 'dispute'],
]);

/** Which part of a payment an id names. Null for any other text, so nothing else reaches a request's path. */
export function objectOf(id: string): PaymentObject | null {
  return OBJECT_BY_PREFIX.get(/^([a-z]+)_[\w-]{1,250}$/.exec(id)?.[1]) ?? null;
}

/** The id in a field that may or may not be expanded. */
export function idOf(field: string | { id: string } | null | undefined): string | null {
  return typeof field === 'string' ? field : (field?.id ?? null);
}

/** The object in a field, if it is expanded. */
export function expanded<T extends object>(field: string | T | null | undefined): T | null {
  return typeof field === 'object' ? field : null;
}
