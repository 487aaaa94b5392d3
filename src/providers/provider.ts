import type { IncomingHttpHeaders } from 'node:http';
import type { Readable } from 'node:stream';
import type { Mode, SourceSettings } from '../config/source-settings.js';
import type { DisputeState, Movement, ProviderPayment } from './provider-payment.js';

/** What a provider's folder exports, and `registry.ts` lists. */
export interface ProviderDefinition<Settings extends SourceSettings = SourceSettings> {
  /** A class-validator class for this provider's block under `sources`. */
  settings: new () => Settings;
  /** What is wrong with valid settings in this mode, such as a test key in live mode, by key. Never quotes a secret. */
  objections(settings: Settings, mode: Mode): Record<string, string>;
  connect(settings: Settings, mode: Mode): Provider;
}

/** All that the rest of Quittance knows of a provider. Adapters hold no state and never touch the database. */
export interface Provider {
  /** Verifies the bytes and reads them. Never throws, and does no I/O. */
  receive(delivery: Delivery, now: Date): Reception;
  /** The body of our 200. */
  readonly acknowledgement: string;
  readonly payments: PaymentReader | PaymentDeriver;
  dashboardUrl(providerReference: string): string | null;
  close(): Promise<void>;
}

// ── Deliveries ──

export interface Delivery {
  headers: IncomingHttpHeaders;
  body: Buffer;
}

export type Reception = { authentic: true; events: ProviderEvent[] } | { authentic: false; cause: RefusalCause };

export type RefusalCause =
  | 'signature_missing'
  | 'signature_malformed'
  | 'signature_mismatch'
  | 'timestamp_out_of_range'
  | 'credentials_wrong'
  | 'format_unsupported';

/** Keys, types and provider references satisfy `isProviderId`; order references satisfy `isOrderReference`. */
export type ProviderEvent = PaymentEvent | MisdirectedEvent | ReportEvent | IgnoredEvent | UnreadableEvent;

interface EventIdentity {
  /** Equal for repeats of one event and for nothing else. */
  key: string;
  type: string;
}

export interface PaymentEvent extends EventIdentity {
  kind: 'payment';
  /** The payment, or failing that an object whose look answers `alias`. */
  providerReference: string;
  /** The order that the body names. It labels the event while it waits, and decides nothing. */
  statedReference: string | null;
  /** A `reversal` may take money back, so fulfilment waits for it. An `early` one can wait a moment for its successors. */
  nature: 'reversal' | 'progress' | 'early';
  /** Handed back to the adapter: a reader's hint or a deriver's `Fact`. Ids, amounts, states and times only. */
  detail: JsonObject | null;
}

/** Authentic, but of another account or the other mode. */
export interface MisdirectedEvent extends EventIdentity {
  kind: 'misdirected';
  providerReference: string;
  statedReference: string | null;
  mismatch: 'account' | 'mode';
}

export interface ReportEvent extends EventIdentity {
  kind: 'report';
  reportName: string;
}

export interface IgnoredEvent extends EventIdentity {
  kind: 'ignored';
}

/** Authentic, but not what the protocol promises. Ingress keeps the body and opens a case. */
export interface UnreadableEvent {
  kind: 'unreadable';
}

export type Json = string | number | boolean | null | Json[] | JsonObject;
export interface JsonObject {
  [key: string]: Json | undefined;
}

// ── Providers with a read API ──

/** Runs one request within the source's read budget. Every request goes through it, and rejects only as `ProviderUnavailable`. */
export type Spend = <T>(request: () => Promise<T>) => Promise<T>;

export interface PaymentReader {
  readonly kind: 'reader';
  look(look: Look, spend: Spend): Promise<Sight>;
  /**
   * Answers many looks from list pages, a page at a time, for as long as that is cheaper than single reads. What it
   * yields is as complete as `look` would give; what it leaves out is looked at singly.
   */
  lookAtMany?(looks: Look[], spend: Spend): AsyncIterable<ProviderPayment[]>;
  /** One step of the walk over everything that changed in a window. The first step has no bookmark. */
  changes(window: Window, bookmark: JsonObject | null, spend: Spend): Promise<ChangePage>;
  /** Where the provider keeps no books of its own: the lines of a payment that was read outside the pages. */
  ledgerOf?(payment: ProviderPayment): LedgerLine[];
  /** The payment, if any, that the query of a customer's return address names. It still has to be looked at. */
  returnedFrom(query: URLSearchParams): string | null;
  /** The provider's references of payments that name this order, where it can search. */
  findByOrder(orderReference: string, spend: Spend): Promise<string[]>;
  /** Proves with a harmless read that the key works. */
  probe(spend: Spend): Promise<void>;
}

export interface Look {
  providerReference: string;
  /** The `detail` of each event that waits for this look. */
  hints: JsonObject[];
  /** From the last look, if there was one. `checkout` is absent while unread. */
  known: (Pick<ProviderPayment, 'checkout' | 'createdAt' | 'recurring'> & { dispute: DisputeState | null }) | null;
  /** The order is compared with a subtotal, so the checkout must be read even if the payment names its order. */
  needsCheckout: boolean;
}

export type Sight =
  /** `behind`: a hint tells of something that the answer does not show yet, so it is worth asking again shortly. */
  | { kind: 'payment'; payment: ProviderPayment; behind?: boolean }
  /** The object is part of another payment, which must be read under its own lease. */
  | { kind: 'alias'; providerReference: string; hint: JsonObject | null }
  /** It exists, but is no sale: a payout, a saved card. */
  | { kind: 'irrelevant' }
  /** This key cannot see it, or it is of the other mode. */
  | { kind: 'not_found' };

export interface Window {
  from: Date;
  to: Date;
}

export interface ChangePage {
  /** Current states, complete in their figures. One payment may come up on several pages. */
  payments: ProviderPayment[];
  /** Payments that changed, whose state this page does not give. */
  touched: { providerReference: string; hint: JsonObject | null }[];
  ledger: LedgerLine[];
  /** Something that this walk cannot see, as a sentence. It makes the run incomplete. */
  gap: string | null;
  /** No later walk can see it either, and the ledger is whole without it. */
  gapIsPermanent?: boolean;
  /** Null after the last step. */
  next: JsonObject | null;
}

/** A line of the provider's own books. */
export interface LedgerLine {
  /** Unique within the source, and the same wherever and however often the line is read. */
  key: string;
  /** Null for a charge that belongs to no payment, such as a monthly fee. */
  providerReference: string | null;
  /** In the payment's own currency. Null on a line that is only a fee. */
  movement: Pick<Movement, 'kind' | 'amountMinor' | 'currency'> | null;
  /** In the currency that it was charged in. */
  fee: { amountMinor: number; currency: string } | null;
  occurredAt: Date;
}

export type UnavailableCause = 'rate_limited' | 'key_refused' | 'unreachable' | 'server_error' | 'unreadable_answer';

/** A read gave no answer to rely on. It carries nothing from the response, which may hold personal data. */
export class ProviderUnavailable extends Error {
  constructor(
    readonly reason: UnavailableCause,
    readonly retryAfterMs: number | null = null,
  ) {
    super(`The provider gave no usable answer: ${reason}`);
  }
}

// ── Providers without one ──

/** Something the provider stated about a payment. Two facts with one key are the same fact. */
export interface Fact extends JsonObject {
  key: string;
}

export interface PaymentDeriver {
  readonly kind: 'deriver';
  /** A pure function of the set: neither sequence nor repetition matters, nor whether a fact came by webhook or report. */
  derive(providerReference: string, facts: Fact[]): ProviderPayment;
  /** Streams a report, a few hundred rows at a time. Rejects with `UnreadableReport` if the file is no report at all. */
  readReport(file: Readable): AsyncIterable<ReportRow[]>;
  /** Fetches a report that a `ReportEvent` announced. Null where downloads are not configured. */
  readonly downloadReport: ((reportName: string, spend: Spend) => Promise<Readable>) | null;
  /** The span of time whose every movement a report of this name lists, if its name says so. */
  reportCovers(reportName: string): Window | null;
}

export type ReportRow =
  | {
      line: number;
      /** Null on a row that belongs to no payment. */
      providerReference: string | null;
      /** What adopting the row would add to that payment's facts. */
      facts: Fact[];
      ledger: LedgerLine | null;
      /** The day that the row was booked on, if this kind of report lists whole days. */
      covers: Window | null;
      /** The row only confirms a movement that another row booked, perhaps days before. */
      confirms?: true;
    }
  | { line: number; problem: string };

export class UnreadableReport extends Error {}
