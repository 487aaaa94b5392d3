import type { CaseView } from '../admin/views/case-view.js';
import type { Page } from '../http/page.js';
import { formatMoney } from '../money.js';
import type { OrderView } from '../shop-api/order-view.js';
import type { Order, Stage } from './stage.js';

/** How an order stands: its state and cases as the API gives them, and the effects that the shop itself counted. */
export async function outcomeOf(stage: Stage, { reference }: Order): Promise<string> {
  const order = await stage.call<OrderView>('support', 'GET', `/v1/orders/${reference}`);
  const effects = stage.access.effectsFor(reference) + stage.warehouse.effectsFor(reference);
  return [
    `${reference}, ${formatMoney(order.amountMinor, order.currency)}: ${order.financialStatus}`,
    ...order.fulfilments.map(({ status }) => `fulfilment ${status}`),
    `${effects} ${effects === 1 ? 'effect' : 'effects'} at the shop`,
    ...(await casesOf(stage, { reference })).map(({ reason, owner }) => `case ${reason} for ${owner}`),
  ].join(', ');
}

export async function casesOf(stage: Stage, { reference }: Pick<Order, 'reference'>): Promise<CaseView[]> {
  return (await stage.call<Page<CaseView>>('support', 'GET', `/v1/admin/cases?orderReference=${reference}`)).data;
}
