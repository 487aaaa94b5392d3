import { after, DAY } from '../clock.js';
import { INCIDENTS } from './incidents.js';
import type { SourceName, Stage, Terms } from './stage.js';

const ORDERS_A_DAY = [5, 7, 4, 6, 8, 3, 2, 6, 5, 9, 7];

const CATALOGUE: (Terms & { source: SourceName })[] = [
  { source: 'stripe', amountMinor: 4900 },
  { source: 'adyen', amountMinor: 12900 },
  { source: 'stripe', amountMinor: 3500, currency: 'GBP' },
  { source: 'orsunpay', amountMinor: 1900, currency: 'USD' },
  { source: 'stripe', amountMinor: 8900, target: 'warehouse' },
  { source: 'adyen', amountMinor: 7800, currency: 'JPY' },
  { source: 'stripe', amountMinor: 24900 },
  { source: 'adyen', amountMinor: 4900 },
];

const BUSY_DAYS = 14;

/** Two weeks of trade, and before them one day that lies in last month whatever today's date. */
export function tradingDays(lastDay: Date): Date[] {
  const daysAgo = Array.from({ length: BUSY_DAYS }, (_, index) => BUSY_DAYS - 1 - index);
  return [Math.max(BUSY_DAYS, lastDay.getUTCDate() + 1), ...daysAgo].map((days) => after(lastDay, -days * DAY));
}

export async function playPastTrade(stage: Stage, days: Date[]): Promise<void> {
  let sold = 0;
  for (const [index, day] of days.entries()) {
    stage.clock.set(day);
    const sales = Array.from({ length: inTurn(ORDERS_A_DAY, index) }, () => inTurn(CATALOGUE, (sold += 1)));
    await Promise.all(
      sales.map(async ({ source, ...terms }) =>
        stage.deliver(source, stage[source].pay(await stage.placeOrder(terms)).events),
      ),
    );
    await stage.drain();
    for (const incident of INCIDENTS) if (incident.daysAgo === days.length - 1 - index) await incident.happen(stage);
  }
}

function inTurn<Item>(items: Item[], turn: number): Item {
  return items[turn % items.length] as Item;
}
