import type { RowProblem } from '../spreadsheet/read-table.js';
import { isProblem, type OrderRow, type OrderRows } from './order-row.js';
import { changesSomething, type Plan } from './plan-rows.js';
import type { Survey } from './survey.js';

/** A row holds two advisory locks until its batch commits, and a small PostgreSQL has only some thousands. */
const BATCH_ROWS = 400;

/** While PostgreSQL writes one batch, the others are being prepared. */
const BATCHES_AT_ONCE = 3;

type Result = Plan | RowProblem | { repeated: number };

export class Tally {
  rows = 0;
  created = 0;
  updated = 0;
  unchanged = 0;
  refused = 0;
  /** The rest are of the rows that were taken. */
  fulfilled = 0;
  /** Fulfilled, and naming no payment. */
  unlinked = 0;
  toLookUp = 0;
  readonly totalsMinor = new Map<string, bigint>();

  count(result: Result): void {
    this.rows += 1;
    if (isProblem(result)) this.refused += 1;
    else if ('repeated' in result) this.unchanged += 1;
    else this.countPlan(result);
  }

  private countPlan(plan: Plan): void {
    const { fulfilled, payment, currency, amountMinor } = plan.row;
    this[plan.isNew ? 'created' : changesSomething(plan) ? 'updated' : 'unchanged'] += 1;
    this.fulfilled += Number(fulfilled);
    this.unlinked += Number(fulfilled && !payment);
    this.toLookUp += Number(plan.needsLook);
    this.totalsMinor.set(currency, (this.totalsMinor.get(currency) ?? 0n) + BigInt(amountMinor));
  }
}

/** Hands the file's good rows to `take` in batches, and reports on each batch in the file's sequence. */
export async function importFile(
  file: OrderRows,
  survey: Survey,
  take: (rows: OrderRow[]) => Promise<(Plan | RowProblem)[]>,
  report: (tally: Tally, problems: RowProblem[]) => void,
): Promise<Tally> {
  const tally = new Tally();
  const underWay: Promise<Result[]>[] = [];
  const finishOldest = async (): Promise<void> => {
    const results = (await underWay.shift()) ?? [];
    for (const result of results) tally.count(result);
    const problems = results.filter(isProblem).sort((a, b) => a.line - b.line);
    report(tally, problems);
  };

  try {
    for await (const batch of batchesOf(file)) {
      const { rows, setAside } = sift(batch, survey);
      const taken = take(rows).then((results) => [...results, ...setAside]);
      taken.catch(() => undefined); // Awaited in its turn.
      if (underWay.push(taken) === BATCHES_AT_ONCE) await finishOldest();
    }
    while (underWay.length > 0) await finishOldest();
    return tally;
  } finally {
    await Promise.allSettled(underWay);
  }
}

async function* batchesOf(file: OrderRows): OrderRows {
  const waiting: (OrderRow | RowProblem)[] = [];
  for await (const rows of file) {
    waiting.push(...rows);
    while (waiting.length >= BATCH_ROWS) yield waiting.splice(0, BATCH_ROWS);
  }
  if (waiting.length > 0) yield waiting;
}

function sift(batch: (OrderRow | RowProblem)[], survey: Survey): { rows: OrderRow[]; setAside: Result[] } {
  const rows: OrderRow[] = [];
  const setAside: Result[] = [];
  for (const row of batch) {
    const problem = isProblem(row) ? row.problem : survey.contradictions.get(row.line);
    if (problem !== undefined) setAside.push({ line: row.line, problem });
    else if (survey.repeats.has(row.line)) setAside.push({ repeated: row.line });
    else rows.push(row as OrderRow);
  }
  return { rows, setAside };
}
