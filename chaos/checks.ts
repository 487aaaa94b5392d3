// Each check gives what it found wrong, as sentences.
import { isDeepStrictEqual } from 'node:util';
import { booksOf, type Customer, moneyOf } from './customers.js';
import { workLeft } from './operators.js';
import type { Run } from './run.js';
import { eventName } from './traffic.js';

interface Listed {
  id: number;
  status?: string;
  reason: string | null;
  nextStep: string | null;
  owner: string | null;
  orderReference: string | null;
  target?: string | null;
}

export async function checkEvents({ cluster, traffic }: Run) {
  const stored = new Map<string, number>();
  for (const row of await cluster.sql('SELECT source, key, provider_reference, type FROM events')) {
    const name = eventName(row.source, row.key, row.provider_reference, row.type);
    stored.set(name, (stored.get(name) ?? 0) + 1);
  }
  return [...new Set([...traffic.acknowledged.keys(), ...stored.keys()])].flatMap((name) =>
    differences(`Rows for the event ${name}`, stored.get(name) ?? 0, traffic.acknowledged.get(name) ?? 0),
  );
}

export async function checkOrders({ cluster }: Run, customers: Customer[]) {
  const rows = await cluster.sql(
    'SELECT reference, financial_status AS status, captured_minor::int, refunded_minor::int FROM orders',
  );
  const orders = new Map(rows.map((row) => [row.reference, [row.status, row.captured_minor, row.refunded_minor]]));
  return customers.flatMap((customer) => {
    const { capturedMinor, refundedMinor } = moneyOf(customer);
    const truth = customer.plot.status === null ? undefined : [customer.plot.status, capturedMinor, refundedMinor];
    return differences(`${describe(customer)}: status, captured, refunded`, orders.get(customer.reference), truth);
  });
}

/** Counted at the shop. An open case excuses only what no program could settle. */
export async function checkEffects(run: Run) {
  const unknown = await listAll(run, '/v1/admin/cases?status=open&reason=fulfilment_unknown');
  const leftToPerson = new Set(unknown.map(({ orderReference, target }) => `${orderReference} ${target}`));
  for (const { target } of unknown) run.tally.add(`unknown outcomes left to a person at the ${target} target`);

  return run.traffic.customers.flatMap((customer) =>
    Object.entries(run.outside.shops).flatMap(([target, shop]) => {
      const [effects, revocations] = [shop.effectsFor(customer.reference), shop.revocationsFor(customer.reference)];
      run.tally.add('effects', effects);
      run.tally.add('revocations', revocations);
      const due = customer.targets.some((each) => each === target) ? customer.plot.effect : 'never';
      const isExcused = mayStayUnknown(customer, target) && leftToPerson.has(`${customer.reference} ${target}`);
      const isRight = {
        never: effects === 0 && revocations === 0,
        owed: revocations === 0 && (effects === 1 || (effects === 0 && isExcused)),
        reversed: effects <= 1 && (revocations === effects || (revocations === 0 && isExcused)),
      }[due];
      return isRight ? [] : `${describe(customer)} has ${effects} effects and ${revocations} revocations at ${target}`;
    }),
  );
}

/** Also the other way round: a case that the customer's plot does not call for is a false alarm. */
export async function checkUnfinished(run: Run) {
  const cases = await listAll(run, '/v1/admin/cases?');
  const events = await listAll(run, '/v1/admin/events?open=true');
  run.tally.add('cases left', cases.length);
  const unexplained = [...cases, ...events].filter(({ reason, nextStep, owner }) => !reason || !nextStep || !owner);

  const expected = new Set(
    run.traffic.customers.flatMap(({ reference, plot }) => (plot.case ? `${plot.case} for ${reference}` : [])),
  );
  const customers = new Map(run.traffic.customers.map((customer) => [customer.reference, customer]));
  const falseAlarms = cases.filter(({ reason, orderReference, target }) =>
    reason === 'fulfilment_unknown'
      ? !mayStayUnknown(customers.get(orderReference!)!, target!)
      : !expected.delete(`${reason} for ${orderReference}`),
  );
  return [
    ...differences('Work still scheduled', await workLeft(run), 0),
    ...unexplained.map((each) => `Not explained: ${JSON.stringify(each)}`),
    ...[...expected].map((name) => `There is no case ${name}`),
    ...falseAlarms.map((each) => `A case without a cause: ${JSON.stringify(each)}`),
  ];
}

/** Both sides of every row, against the model. A run may straddle two months. */
export async function checkTotals({ cluster, outside, traffic }: Run, since: Date) {
  const sums = { truth: new Sums(), ours: new Sums(), provider: new Sums() };
  for (const customer of traffic.customers) sums.truth.add(customer, booksOf(customer));
  for (const month of new Set([since, new Date()].map((instant) => instant.toISOString().slice(0, 7)))) {
    const { data } = await cluster.api(outside.tokens.ops, 'GET', `/v1/admin/totals?month=${month}`);
    for (const row of data) for (const side of ['ours', 'provider'] as const) sums[side].add(row, row[side]);
  }
  return (['ours', 'provider'] as const).flatMap((side) =>
    [...new Set([...sums.truth.keys(), ...sums[side].keys()])].flatMap((name) =>
      differences(`${name} (${side})`, sums[side].get(name) ?? 0, sums.truth.get(name) ?? 0),
    ),
  );
}

/** The blind target can be neither asked nor called twice. The idempotent one can be called again, but not once the money is gone. */
function mayStayUnknown({ plot }: Customer, target: string) {
  return target === 'blind' || (target === 'idempotent' && plot.effect === 'reversed');
}

class Sums extends Map<string, number> {
  add({ source, currency }: { source: string; currency: string }, money: ReturnType<typeof moneyOf>) {
    for (const figure of ['capturedMinor', 'refundedMinor', 'chargedBackMinor'] as const) {
      const name = `${source} ${currency} ${figure}`;
      this.set(name, (this.get(name) ?? 0) + money[figure]);
    }
  }
}

async function listAll({ cluster, outside }: Run, path: string) {
  const all: Listed[] = [];
  for (let cursor: string | null = ''; cursor !== null;) {
    const query: string = `&limit=200${cursor && `&cursor=${encodeURIComponent(cursor)}`}`;
    const page = await cluster.api(outside.tokens.ops, 'GET', path + query);
    all.push(...page.data);
    cursor = page.nextCursor;
  }
  return all;
}

function differences(what: string, found: unknown, truth: unknown) {
  return isDeepStrictEqual(found, truth) ? [] : [`${what}: ${JSON.stringify(found)}, not ${JSON.stringify(truth)}`];
}

function describe({ reference, source, plot }: Customer) {
  return `${reference} (${plot.name}, ${source})`;
}
