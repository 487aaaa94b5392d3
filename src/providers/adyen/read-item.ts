import { hash } from 'node:crypto';
import type { Mode } from '../../config/source-settings.js';
import { exponentOf, toMinor } from '../../money.js';
import { isOrderReference, isProviderId } from '../../references.js';
import type { PaymentEvent, ProviderEvent } from '../provider.js';
import { type AdyenFact, authorisationMarks, type FactKind, type Mark } from './adyen-fact.js';
import type { AdyenSettings } from './adyen-settings.js';
import { EVENT_CODES } from './event-codes.js';
import { isReportName } from './report-names.js';
import type { SignedFields, VerifiedItem } from './verify-delivery.js';

const UNREADABLE = { kind: 'unreadable' } as const;

/** Where Adyen's decimals are not those of ISO 4217. */
const ADYEN_EXPONENTS: Partial<Record<string, number>> = { CLP: 2, ISK: 2, CVE: 0, IDR: 0 };

/** How the Customer Area's test button used to name its payments. Today's look like any other. */
const TEST_BUTTON_REFERENCE = /^test(?:notification)?_/;

/** Says what an authentic item means for us. */
export function readItem(item: VerifiedItem, settings: AdyenSettings, mode: Mode, now: Date): ProviderEvent {
  const { pspReference, originalReference, merchantReference, eventCode: type, success, currency } = item.signed;
  if (!isProviderId(type)) return UNREADABLE;

  const mismatch = mismatchOf(item, settings, mode);
  if (type === 'REPORT_AVAILABLE' && !mismatch && isReportName(pspReference)) {
    return { kind: 'report', key: keyOf(item), type, reportName: pspReference };
  }

  const meaning = EVENT_CODES.get(type);
  const onlySavesCard = type === 'AUTHORISATION' && item.signed.value === '0';
  if (!meaning || onlySavesCard || TEST_BUTTON_REFERENCE.test(pspReference)) {
    return { kind: 'ignored', key: keyOf(item, mismatch ?? ''), type };
  }

  const providerReference =
    meaning.names === 'payment' || (meaning.names === 'either' && !originalReference)
      ? pspReference
      : originalReference;
  if (!isProviderId(providerReference) || !isProviderId(pspReference)) return UNREADABLE;
  const statedReference = isOrderReference(merchantReference) ? merchantReference : null;
  if (mismatch)
    return { kind: 'misdirected', key: keyOf(item, mismatch), type, providerReference, statedReference, mismatch };

  const amountMinor = amountOf(item.signed);
  if (amountMinor === null || (success !== 'true' && success !== 'false')) return UNREADABLE;
  const kind = success === 'true' ? meaning.kind : refusalOf(meaning.kind);
  const marks = marksOf(kind, item, settings);
  const key = keyOf(item, marks.join());

  const fact: AdyenFact = { key, kind, origin: 'webhook', amountMinor, currency, at: timeOf(item, now) };
  if (pspReference !== providerReference) fact.operation = pspReference;
  if (meaning.names === 'payment' && statedReference !== null) fact.reference = statedReference;
  if (marks.length > 0) fact.marks = marks;
  return { kind: 'payment', key, type, providerReference, statedReference, nature: natureOf(kind), detail: fact };
}

/** Adyen gives events no id, and one code and reference can be a failure first and a success later. */
function keyOf({ signedText }: VerifiedItem, unsigned = ''): string {
  return hash('sha256', `${signedText}:${unsigned}`, 'base64url');
}

function mismatchOf(
  { signed, unsigned }: VerifiedItem,
  settings: AdyenSettings,
  mode: Mode,
): 'account' | 'mode' | null {
  if (signed.merchantAccountCode !== settings.account) return 'account';
  const otherMode = mode !== 'live';
  return unsigned.live === otherMode || unsigned.live === String(otherMode) ? 'mode' : null;
}

function amountOf({ value, currency }: SignedFields): number | null {
  if (!/^\d+$/.test(value) || !/^[A-Z]{3}$/.test(currency)) return null;
  return toMinor(Number(value), ADYEN_EXPONENTS[currency] ?? exponentOf(currency), currency);
}

/** `success: "false"` is a failed payment only on an authorisation. A refused request leaves the payment as it was. */
function refusalOf(kind: FactKind): FactKind {
  return kind === 'authorised' ? 'declined' : 'request_refused';
}

function marksOf(kind: FactKind, { unsigned }: VerifiedItem, settings: AdyenSettings): Mark[] {
  const { paymentMethod, reason, additionalData } = unsigned;
  switch (kind) {
    case 'authorised': {
      const method = typeof paymentMethod === 'string' ? paymentMethod : '';
      return authorisationMarks(settings, method, Boolean(additionalData.merchantOrderReference));
    }
    case 'capture':
      return typeof reason === 'string' && /recaptured/i.test(reason) ? ['recapture'] : [];
    case 'cancel_or_refund':
      return additionalData['modification.action'] === 'cancel' ? ['as_cancel'] : [];
    default:
      return [];
  }
}

const ADYEN_FOUNDED = Date.UTC(2006, 0);

function timeOf({ unsigned: { eventDate } }: VerifiedItem, now: Date): string {
  const stated = typeof eventDate === 'string' ? Date.parse(eventDate) : NaN;
  return (stated >= ADYEN_FOUNDED && stated <= now.getTime() ? new Date(stated) : now).toISOString();
}

const HARMLESS = new Set<FactKind>(['pending', 'declined', 'offer_closed', 'authorised', 'capture', 'request_refused']);

function natureOf(kind: FactKind): PaymentEvent['nature'] {
  return HARMLESS.has(kind) ? 'progress' : 'reversal';
}
