import type { Clock } from '../clock.js';

/** Planted wherever a real payload holds personal data, so that tests can prove that none of it is kept. */
export const CUSTOMER = { name: 'Plantée Cüstomer', email: 'planted.customer@example.com' };

export interface SimulatorOptions {
  clock?: Clock;
  live?: boolean;
}

export interface Sale {
  reference: string | null;
  /** ISO 4217 minor units. Each simulator converts to its provider's own exponent. */
  amountMinor: number;
  currency: string;
}

/** An event that the provider has created. It reaches nobody until it is delivered, so to lose it, drop it. */
export interface SimulatedEvent {
  id: string;
  type: string;
  /** Signs the event as of now, as the provider does for every try. */
  sign(): SignedDelivery;
}

export interface SignedDelivery {
  headers: Record<string, string>;
  body: string;
}

/** What every provider can do to a payment. Each action happens at the clock's time and returns the events it causes. */
export interface SimulatedPayment {
  readonly providerReference: string;
  /** Every event so far, oldest first. */
  readonly events: readonly SimulatedEvent[];
  decline(): SimulatedEvent[];
  /** The customer has paid by a method that takes days. */
  process(): SimulatedEvent[];
  /** Authorises and captures the whole amount. */
  succeed(): SimulatedEvent[];
  /** By default, all that is left. */
  refund(amountMinor?: number): SimulatedEvent[];
}

/** What providers with card semantics can do besides. */
export interface SimulatedCardPayment extends SimulatedPayment {
  authorize(): SimulatedEvent[];
  capture(amountMinor?: number): SimulatedEvent[];
  cancel(): SimulatedEvent[];
  /** The latest refund, already accepted, fails. */
  failRefund(): SimulatedEvent[];
  dispute(): SimulatedEvent[];
  winDispute(): SimulatedEvent[];
  loseDispute(): SimulatedEvent[];
}

export interface SimulatedProvider<Payment extends SimulatedPayment = SimulatedPayment> {
  /** Listens on a free loopback port. */
  start(): Promise<void>;
  stop(): Promise<void>;
  /** The block under `sources` that points Quittance at this simulator. */
  sourceSettings(): Record<string, unknown>;
  /** A payment that the customer has not yet made. */
  begin(sale: Sale): Payment;
  /** `begin`, then `succeed`. */
  pay(sale: Sale): Payment;
  /** The requests that its API has received, refused ones included. */
  readonly reads: number;
  /** Asked about each API request, until it is set to null. */
  interfere: ((request: { path: string; query: URLSearchParams }) => Interference | undefined) | null;
}

export interface Interference {
  /** Answers with this error instead. `reset` drops the connection. */
  status?: number | 'reset';
  retryAfterSeconds?: number;
  /** The answer is composed at once and held until this settles, so it may be out of date when it arrives. */
  holdUntil?: Promise<unknown>;
  /** Answers from the state before the payment's latest action. */
  stale?: boolean;
}
