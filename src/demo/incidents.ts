import { MINUTE } from '../clock.js';
import { casesOf } from './outcome.js';
import type { Order, Stage } from './stage.js';

interface Incident {
  daysAgo: number;
  happen(stage: Stage): Promise<unknown>;
}

/** What went wrong in the past days. Most of it leaves a case for whoever opens the console. */
export const INCIDENTS: Incident[] = [
  { daysAgo: 12, happen: refundAfterFulfilment },
  { daysAgo: 9, happen: acceptedUnderpayment },
  { daysAgo: 6, happen: dispute },
  { daysAgo: 4, happen: secondPayment },
  { daysAgo: 3, happen: underpayment },
  { daysAgo: 2, happen: unregisteredOrder },
  { daysAgo: 1, happen: unknownShipment },
  { daysAgo: 1, happen: lostWebhooks },
  { daysAgo: 0, happen: refusedFulfilments },
];

async function refundAfterFulfilment(stage: Stage): Promise<void> {
  const payment = stage.stripe.pay(await stage.placeOrder());
  await stage.settle('stripe', payment.events);
  stage.clock.advance(40 * MINUTE);
  await stage.settle('stripe', payment.refund());
}

async function acceptedUnderpayment(stage: Stage): Promise<void> {
  const order = await underpayment(stage);
  stage.clock.advance(25 * MINUTE);
  const note = 'The customer was promised the old price.';
  await actAsFinance(stage, order, 'resolve', { resolution: 'accept_payment', note });
  await stage.drain();
}

async function dispute(stage: Stage): Promise<void> {
  const order = await stage.placeOrder({ amountMinor: 24900 });
  const payment = stage.stripe.pay(order);
  await stage.settle('stripe', payment.events);
  stage.clock.advance(50 * MINUTE);
  await stage.settle('stripe', payment.dispute());
  await actAsFinance(stage, order, 'assign', { owner: 'accountant' });
  await actAsFinance(stage, order, 'notes', { note: 'Evidence sent: the access log and the accepted terms.' });
}

async function secondPayment(stage: Stage): Promise<void> {
  const order = await stage.placeOrder({ amountMinor: 12900 });
  await stage.settle('stripe', stage.stripe.pay(order).events);
  stage.clock.advance(3 * MINUTE);
  await stage.settle('adyen', stage.adyen.pay(order).events);
}

async function underpayment(stage: Stage): Promise<Order> {
  const order = await stage.placeOrder();
  await stage.settle('adyen', stage.adyen.pay({ ...order, amountMinor: 3900 }).events);
  return order;
}

async function unregisteredOrder(stage: Stage): Promise<void> {
  await stage.settle('orsunpay', stage.orsunpay.pay(stage.newOrder({ amountMinor: 1900, currency: 'USD' })).events);
}

/** The warehouse cannot be asked whether it shipped, so a retry is refused. */
async function unknownShipment(stage: Stage): Promise<void> {
  const order = await stage.placeOrder({ amountMinor: 8900, target: 'warehouse' });
  stage.warehouse.interfere = () => ({ status: 'reset', act: true });
  await stage.settle('stripe', stage.stripe.pay(order).events);
  stage.warehouse.interfere = null;
}

/** Only a reconciliation finds these. */
async function lostWebhooks(stage: Stage): Promise<void> {
  stage.stripe.pay(await stage.placeOrder({ amountMinor: 24900 }));
  stage.adyen.pay(await stage.placeOrder({ amountMinor: 12900 }));
  const refunded = stage.stripe.pay(await stage.placeOrder());
  await stage.settle('stripe', refunded.events);
  stage.clock.advance(5 * MINUTE);
  refunded.refund(1000);
}

/** The shop has been mended since, so a retry cures each of these. */
async function refusedFulfilments(stage: Stage): Promise<void> {
  stage.access.interfere = ({ type }) => (type === 'order.fulfil' ? { status: 404 } : undefined);
  for (const source of ['stripe', 'adyen', 'orsunpay'] as const) {
    await stage.settle(source, stage[source].pay(await stage.placeOrder()).events);
  }
  stage.access.interfere = null;
}

async function actAsFinance(stage: Stage, order: Order, action: string, body: object): Promise<void> {
  for (const { id } of await casesOf(stage, order)) {
    await stage.call('finance', 'POST', `/v1/admin/cases/${id}/${action}`, body);
  }
}
