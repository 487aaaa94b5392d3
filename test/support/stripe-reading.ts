import { afterEach, beforeEach } from '@jest/globals';
import { after } from '../../src/clock.js';
import type { SimulatedEvent } from '../../src/simulator/simulated-provider.js';
import type { StripePayment } from '../../src/simulator/stripe/simulated-stripe-payment.js';
import { StripeSimulator } from '../../src/simulator/stripe/stripe-simulator.js';
import type { ProviderPayment } from '../../src/providers/provider-payment.js';
import type { Look, PaymentEvent, PaymentReader, Provider, Spend } from '../../src/providers/provider.js';
import { StripeSettings } from '../../src/providers/stripe/stripe-settings.js';
import { stripeProvider } from '../../src/providers/stripe/stripe.provider.js';

export const SALE = { reference: 'order-1', amountMinor: 4900, currency: 'EUR' };
export const spend: Spend = (request) => request();

export let now: Date;
export let stripe: StripeSimulator;
let provider: Provider;
export let reader: Required<PaymentReader>;

/** Gives each test a fresh simulator, clock and reader in the bindings above. */
export function useStripeReader(): void {
  beforeEach(async () => {
    now = new Date('2027-01-20T12:00:00Z');
    stripe = new StripeSimulator({ clock: { now: () => now } });
    await stripe.start();
    connect();
  });

  afterEach(async () => {
    await provider.close();
    await stripe.stop();
  });
}

export function connect(settings: Partial<StripeSettings> = {}): void {
  provider = stripeProvider.connect(Object.assign(new StripeSettings(), stripe.sourceSettings(), settings), 'test');
  reader = provider.payments as Required<PaymentReader>;
}

export function pass(ms: number): void {
  now = after(now, ms);
}

export function received(event: SimulatedEvent): PaymentEvent {
  const { headers, body } = event.sign();
  const reception = provider.receive({ headers, body: Buffer.from(body) }, now);
  if (!reception.authentic) throw new Error(reception.cause);
  return reception.events[0] as PaymentEvent;
}

export function lookFor(providerReference: string, events: readonly SimulatedEvent[] = []): Look {
  const hints = events.flatMap((event) => received(event).detail ?? []);
  return { providerReference, hints, known: null, needsCheckout: false };
}

export function lookAfterEvents(payment: StripePayment): Look {
  return lookFor(payment.providerReference, payment.events);
}

export async function see(look: Look): Promise<ProviderPayment> {
  const sight = await reader.look(look, spend);
  if (sight.kind !== 'payment') throw new Error(sight.kind);
  return sight.payment;
}

export function many<T>(count: number, make: (index: number) => T): T[] {
  return Array.from({ length: count }, (_, index) => make(index));
}
