import { SECOND } from '../../clock.js';
import { isProviderId } from '../../references.js';
import { type Fields, fieldsOf, parseFields } from '../fields.js';
import type { PaymentEvent, ProviderEvent } from '../provider.js';
import type { Hint } from './stripe-hints.js';
import type { PaymentObject } from './stripe-ids.js';
import { referenceIn } from './stripe-payment.js';

/** Whose events a source expects, and where they name the order. */
export interface Audience {
  live: boolean;
  account: string | null;
  referenceKey: string;
}

/** The first match wins: `charge.refund.updated` is about a refund. */
const OBJECT_BY_TYPE: [prefix: string, object: PaymentObject][] = [
  ['payment_intent.', 'payment_intent'],
  ['charge.dispute.', 'dispute'],
  ['charge.refund.', 'refund'],
  ['charge.', 'charge'],
  ['checkout.session.', 'checkout.session'],
  ['refund.', 'refund'],
];

export function readEvent(body: Buffer, audience: Audience): ProviderEvent {
  return understandEvent(parseFields(body), audience);
}

/** Reads a thin event, or a snapshot. That has its endpoint's API version, so every field is checked before use. */
export function understandEvent(parsed: unknown, audience: Audience): ProviderEvent {
  const event = fieldsOf(parsed);
  const { id: key, type } = event;
  if (!isProviderId(key) || !isProviderId(type)) return { kind: 'unreadable' };

  const thin = event.object === 'v2.core.event';
  const name = thin ? type.replace(/^v1\./, '') : type;
  const object = OBJECT_BY_TYPE.find(([prefix]) => name.startsWith(prefix))?.[1];
  const subject = fieldsOf(thin ? event.related_object : fieldsOf(event.data).object);
  if (!object || subject.mode === 'setup' || subject.mode === 'subscription') return { kind: 'ignored', key, type };

  const providerReference = [subject.payment_intent, subject.charge, subject.id].find(isProviderId);
  if (!providerReference) return { kind: 'unreadable' };
  const statedReference = referenceIn(subject, audience.referenceKey);

  const mismatch = mismatchOf(event, audience);
  if (mismatch) return { kind: 'misdirected', key, type, providerReference, statedReference, mismatch };

  const detail = thin ? thinHint(name, object, subject, event) : snapshotHint(object, subject, event);
  return { kind: 'payment', key, type, providerReference, statedReference, nature: natureOf(name, object), detail };
}

/** An event that names no account is ours if our key can read its payment, which the look finds out. */
function mismatchOf(event: Fields, { live, account }: Audience): 'mode' | 'account' | null {
  if (event.livemode === !live) return 'mode';
  return event.account && event.account !== account ? 'account' : null;
}

function natureOf(name: string, object: PaymentObject): PaymentEvent['nature'] {
  if (object === 'refund' || object === 'dispute') return 'reversal';
  if (name === 'charge.refunded' || name === 'charge.disputed') return 'reversal';
  return name === 'payment_intent.created' || name === 'checkout.session.created' ? 'early' : 'progress';
}

function snapshotHint(object: PaymentObject, subject: Fields, event: Fields): Hint {
  const id = wordOf(subject.id);
  const status = wordOf(subject.status);
  const createdBy = wholeNumberOf(subject.created);
  switch (object) {
    case 'payment_intent':
      return {
        createdBy,
        status: event.type === 'payment_intent.payment_failed' ? 'payment_failed' : status,
        charge: status === 'processing' || subject.last_payment_error ? wordOf(subject.latest_charge) : undefined,
        received: wholeNumberOf(subject.amount_received),
      };
    case 'charge':
      return {
        createdBy,
        received: status === 'succeeded' ? wholeNumberOf(subject.amount_captured) : undefined,
        refunded: subject.captured === true ? wholeNumberOf(subject.amount_refunded) : undefined,
      };
    case 'checkout.session':
      return {
        createdBy: createdBy ?? wholeNumberOf(event.created),
        session: id,
        status: status === 'complete' && subject.payment_status !== 'unpaid' ? 'succeeded' : status,
      };
    case 'refund':
      return { refund: id, status };
    case 'dispute':
      return { dispute: id, status };
  }
}

/** A thin event has no object, but most of its types end in the status that was reached. */
function thinHint(name: string, object: PaymentObject, subject: Fields, event: Fields): Hint {
  const status = name.slice(name.lastIndexOf('.') + 1);
  if (object === 'refund' || object === 'dispute') return { [object]: wordOf(subject.id), status };
  if (name === 'charge.refunded') return { refunded: 1 };
  const createdBy = wholeNumberOf(Math.floor(Date.parse(wordOf(event.created) ?? '') / SECOND));
  return { createdBy, status: object === 'charge' ? undefined : status };
}

function wordOf(value: unknown): string | undefined {
  return isProviderId(value) ? value : undefined;
}

/** Zero tells nothing, so it is left out. */
function wholeNumberOf(value: unknown): number | undefined {
  return typeof value === 'number' && Number.isSafeInteger(value) && value > 0 ? value : undefined;
}
