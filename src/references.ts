/** 1 to 200 Unicode characters, none of them a control or half a surrogate pair. */
export const ORDER_REFERENCE = /^[^\p{Cc}\p{Cs}]{1,200}$/u;

/** An id or type name from a provider: printable ASCII without spaces, so it is safe to store, index and log. */
export const PROVIDER_ID = /^[!-~]{1,255}$/;

export function isOrderReference(value: unknown): value is string {
  return typeof value === 'string' && ORDER_REFERENCE.test(value);
}

export function isProviderId(value: unknown): value is string {
  return typeof value === 'string' && PROVIDER_ID.test(value);
}
