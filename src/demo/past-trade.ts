import { after, DAY } from '../clock.js';
import { INCIDENTS } from './incidents.js';
import type { SourceName, Stage, Terms } from './stage.js';

const ORDERS_A_DAY = [2, 4, 7, 5, 6, 3, 2, 6, 5, 7, 4, 6];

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

/** Two weeks of daily trade. Before them, to start quickly, only a day every fortnight, back to before last month. */
export function tradingDays(today: Date): Date[] {
  const lastMonthBegan = Date.UTC(today.getUTCFullYear(), today.getUTCMonth() - 1);
  const days = Array.from({ length: BUSY_DAYS }, (_, ago) => after(today, -ago * DAY));
  for (let ago = BUSY_DAYS; (days.at(-1) as Date).getTime() > lastMonthBegan; ago += BUSY_DAYS) {
    days.push(after(today, -ago * DAY));
  }
  return days.reverse();
}

export async function playPastTrade(stage: Stage, days: Date[]): Promise<void> {
  let sold = 0;
  for (const [index, day] of days.entries()) {
    const daysAgo = days.length - 1 - index;
    // Adyen, whose every day needs a report, is a recent addition to the shop.
    const catalogue = CATALOGUE.filter(({ source }) => source !== 'adyen' || daysAgo < BUSY_DAYS);
    const sales = Array.from({ length: inTurn(ORDERS_A_DAY, daysAgo) }, () => inTurn(catalogue, (sold += 1)));

    stage.clock.set(day);
    if (daysAgo < BUSY_DAYS - 1)
      await stage.deliver('adyen', stage.adyen.publishAccountingReport(after(day, -DAY)).events);
    await Promise.all(
      sales.map(async ({ source, ...terms }) =>
        stage.deliver(source, stage[source].pay(await stage.placeOrder(terms)).events),
      ),
    );
    await stage.drain();
    for (const incident of INCIDENTS) if (incident.daysAgo === daysAgo) await incident.happen(stage);
    if (daysAgo >= BUSY_DAYS && index > 0) await reconcile(stage);
  }
}

/** The sources that have an API to read. */
export async function reconcile(stage: Stage): Promise<void> {
  for (const source of ['stripe', 'orsunpay']) await stage.call('ops', 'POST', '/v1/admin/reconciliations', { source });
  await stage.drain();
}

function inTurn<Item>(items: Item[], turn: number): Item {
  return items[turn % items.length] as Item;
}
