/** A provider's JSON, before any of it has been checked. */
export type Fields = Partial<Record<string, unknown>>;

/** Anything but an object has no fields, so a malformed answer fails at the first one that is required. */
export function fieldsOf(value: unknown): Fields {
  return typeof value === 'object' && value !== null ? value : {};
}

export function parseFields(json: Buffer): Fields {
  try {
    return fieldsOf(JSON.parse(json.toString()));
  } catch {
    return {};
  }
}
