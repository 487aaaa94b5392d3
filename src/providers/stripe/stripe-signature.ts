import { createHmac } from 'node:crypto';
import Stripe from 'stripe';
import { SECOND } from '../../clock.js';
import type { Delivery, RefusalCause } from '../provider.js';

const TOLERANCE_SECONDS = 300;
const NO_TIME_CHECK = 0;

/**
 * The SDK decodes a body as UTF-8 before hashing it, so a body with an added BOM or a swapped invalid byte would pass.
 * Latin-1 maps bytes to characters one to one, which makes its check exact.
 */
class ExactBytes extends Stripe.CryptoProvider {
  override computeHMACSignature(payload: string, secret: string): string {
    return createHmac('sha256', secret).update(payload, 'latin1').digest('hex');
  }
}
const exactBytes = new ExactBytes();

/** Null if Stripe signed these very bytes, just now, with one of the secrets. */
export function refusalOf({ headers, body }: Delivery, secrets: string[], now: Date): RefusalCause | null {
  const header = headers['stripe-signature'];
  if (!header) return 'signature_missing';

  // Only well-formed items reach the SDK: one broken `v1` makes it throw although another would match.
  const items = String(header)
    .split(',')
    .map((item) => item.trim());
  const timestamp = items.find((item) => /^t=\d{1,12}$/.test(item));
  const signatures = items.filter((item) => /^v1=[0-9a-f]{64}$/.test(item));
  if (!timestamp || signatures.length === 0) return 'signature_malformed';

  const payload = body.toString('latin1');
  const wellFormed = `${timestamp},${signatures.join(',')}`;
  if (!secrets.some((secret) => verifies(payload, wellFormed, secret))) return 'signature_mismatch';

  // The SDK would accept any time in the future.
  const ageSeconds = Math.floor(now.getTime() / SECOND) - Number(timestamp.slice('t='.length));
  return Math.abs(ageSeconds) > TOLERANCE_SECONDS ? 'timestamp_out_of_range' : null;
}

function verifies(payload: string, header: string, secret: string): boolean {
  try {
    return Stripe.webhooks.signature?.verifyHeader(payload, header, secret, NO_TIME_CHECK, exactBytes) === true;
  } catch {
    // The error holds the whole body, so it goes no further.
    return false;
  }
}
