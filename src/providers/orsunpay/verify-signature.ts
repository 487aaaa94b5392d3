import { createHmac, timingSafeEqual } from 'node:crypto';
import { SECOND } from '../../clock.js';
import type { Delivery, RefusalCause } from '../provider.js';

const TOLERANCE_SECONDS = 300;
const MAX_HEADER_LENGTH = 4096;

/**
 * Checks `OrsunPay-Signature: t=<unix seconds>,v1=<hex>`, an HMAC-SHA256 of the timestamp, a dot and the raw body.
 * The key is the whole secret as text, although it looks like hex. Null means authentic.
 */
export function signatureFault({ headers, body }: Delivery, secrets: string[], now: Date): RefusalCause | null {
  const header = headers['orsunpay-signature'];
  if (header === undefined) return 'signature_missing';
  if (typeof header !== 'string' || header.length > MAX_HEADER_LENGTH) return 'signature_malformed';

  const parts = header.split(',').map((part) => part.trim());
  // Node joins repeated header lines with a comma, so a second line shows as a second timestamp.
  const [timestamp = '', ...others] = parts.filter((part) => part.startsWith('t=')).map((part) => part.slice(2));
  const signatures = parts
    .filter((part) => /^v1=[0-9a-f]{64}$/i.test(part))
    .map((part) => Buffer.from(part.slice(3), 'hex'));
  if (!/^\d+$/.test(timestamp) || others.length > 0 || signatures.length === 0) return 'signature_malformed';

  const matches = secrets.some((secret) => {
    const expected = createHmac('sha256', secret).update(`${timestamp}.`).update(body).digest();
    return signatures.some((signature) => timingSafeEqual(signature, expected));
  });
  if (!matches) return 'signature_mismatch';

  // Checked last, so that this cause points at a wrong clock or a replay and never at a forgery.
  const ageSeconds = Math.floor(now.getTime() / SECOND) - Number(timestamp);
  return Math.abs(ageSeconds) > TOLERANCE_SECONDS ? 'timestamp_out_of_range' : null;
}
