import { createHmac, createSecretKey, type KeyObject, timingSafeEqual } from 'node:crypto';
import { type Fields, fieldsOf, parseFields } from '../fields.js';
import type { Delivery, RefusalCause } from '../provider.js';
import type { AdyenSettings } from './adyen-settings.js';

/** The eight signed values, as the text that was signed: a field's JSON type is not, so nothing may depend on it. */
export interface SignedFields {
  pspReference: string;
  originalReference: string;
  merchantAccountCode: string;
  merchantReference: string;
  value: string;
  currency: string;
  eventCode: string;
  success: string;
}

export interface VerifiedItem {
  signed: SignedFields;
  signedText: string;
  /** Only Basic auth vouches for these. */
  unsigned: { live: unknown; eventDate: unknown; reason: unknown; paymentMethod: unknown; additionalData: Fields };
}

/** A delivery is authentic if it carries our Basic credentials and every one of its items is signed by one of our keys. */
export class DeliveryVerifier {
  private readonly keys: KeyObject[];
  private readonly credentials: Buffer;

  constructor({ webhookSecrets, basicAuth }: AdyenSettings) {
    this.keys = webhookSecrets.map((secret) => createSecretKey(secret, 'hex'));
    this.credentials = Buffer.from(Buffer.from(`${basicAuth.username}:${basicAuth.password}`).toString('base64'));
  }

  verify({ headers, body }: Delivery): VerifiedItem[] | RefusalCause {
    const [, credentials = ''] = /^basic +(\S+)$/i.exec(headers.authorization ?? '') ?? [];
    if (!sameBytes(Buffer.from(credentials), this.credentials)) return 'credentials_wrong';

    const { live, notificationItems } = parseFields(body);
    if (!Array.isArray(notificationItems)) return 'format_unsupported';
    if (notificationItems.length === 0) return 'signature_missing';

    const items: VerifiedItem[] = [];
    for (const wrapper of notificationItems) {
      const item = this.verifyItem(fieldsOf(fieldsOf(wrapper).NotificationRequestItem), live);
      if (typeof item === 'string') return item;
      items.push(item);
    }
    return items;
  }

  private verifyItem(item: Fields, live: unknown): VerifiedItem | RefusalCause {
    const additionalData = fieldsOf(item.additionalData);
    const { hmacSignature } = additionalData;
    if (!hmacSignature) return 'signature_missing';
    const signed = signedFieldsOf(item);
    if (typeof hmacSignature !== 'string' || !signed) return 'signature_malformed';

    const signedText = Object.values(signed).join(':');
    const given = Buffer.from(hmacSignature);
    const signs = (key: KeyObject): boolean =>
      sameBytes(given, Buffer.from(createHmac('sha256', key).update(signedText).digest('base64')));
    if (!this.keys.some(signs)) return 'signature_mismatch';

    const { eventDate, reason, paymentMethod } = item;
    return { signed, signedText, unsigned: { live, eventDate, reason, paymentMethod, additionalData } };
  }
}

/** In the order of signing. Null if the signed text could stand for other values than these. */
function signedFieldsOf(item: Fields): SignedFields | null {
  const amount = fieldsOf(item.amount);
  const fields: Record<keyof SignedFields, unknown> = {
    pspReference: item.pspReference,
    originalReference: item.originalReference,
    merchantAccountCode: item.merchantAccountCode,
    merchantReference: item.merchantReference,
    value: amount.value,
    currency: amount.currency,
    eventCode: item.eventCode,
    success: item.success,
  };
  for (const name of Object.keys(fields) as (keyof SignedFields)[]) {
    const value = fields[name] ?? '';
    if (typeof value !== 'string' && typeof value !== 'number' && typeof value !== 'boolean') return null;
    const text = String(value);
    // Adyen escapes nothing, so a colon could be moved to a neighbouring field without breaking the signature.
    if (name !== 'merchantReference' && text.includes(':')) return null;
    fields[name] = text;
  }
  return fields as SignedFields;
}

function sameBytes(a: Buffer, b: Buffer): boolean {
  return a.length === b.length && timingSafeEqual(a, b);
}
