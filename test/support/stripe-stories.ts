import type { StripeEvent } from '../../src/simulator/stripe/simulated-stripe-event.js';
import type { World } from './world.js';

export const FULFILLED = { status: 'paid', effects: 1, cases: [] };
export const UNTOUCHED = { status: 'unpaid', effects: 0, cases: [] };

export const only = (events: readonly StripeEvent[], prefix: string) =>
  events.filter(({ type }) => type.startsWith(prefix));

export async function fulfilledOrder(world: World) {
  const order = await world.placeOrder();
  const payment = world.stripe.pay(order);
  await world.settle('stripe', payment.events);
  return { order, payment };
}
