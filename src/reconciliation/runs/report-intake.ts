import { Readable } from 'node:stream';
import { Injectable } from '@nestjs/common';
import { DataSource, type EntityManager } from 'typeorm';
import { Clock } from '../../clock.js';
import { insert, query, sql } from '../../database/sql.js';
import { groupBy } from '../../group-by.js';
import { HttpProblem } from '../../http/problem.js';
import { type PaymentDeriver, type ReportRow, type Spend, UnreadableReport } from '../../providers/provider.js';
import type { Source } from '../../sources/sources.js';
import { Workers } from '../../work/workers.js';
import { addToLedger } from '../totals/ledger.js';
import { HeldRun, LeaseLost } from './held-run.js';
import { type Run, runsOf, withGap } from './run.js';
import { type ReconciliationView, reconciliationView } from './run-view.js';

const MAX_REPORT_BYTES = 2 ** 30;
const ROWS_PER_COMMIT = 2000;
const MAX_BAD_ROWS_KEPT = 100;

export interface Upload {
  file: AsyncIterable<Uint8Array>;
  /** In bytes, where it is known beforehand. */
  size?: number;
  name?: string;
  by: string;
}

/** Parses a report as it arrives. The file holds personal data, so only its facts and ledger lines are ever stored. */
@Injectable()
export class ReportIntake {
  constructor(
    private readonly db: DataSource,
    private readonly clock: Clock,
    private readonly workers: Workers,
  ) {}

  /** Returns once every row is committed. From there on any worker can compare them, and a restart loses nothing. */
  async upload(source: Source, { file, size = 0, name, by }: Upload): Promise<ReconciliationView> {
    const { payments } = source.provider;
    if (payments.kind !== 'deriver') {
      throw new HttpProblem(
        409,
        'reports_not_supported',
        `${source.name} is reconciled through its API, and takes no reports.`,
      );
    }
    if (size > MAX_REPORT_BYTES) throw tooLarge();

    const fields = {
      source: source.name,
      kind: 'upload',
      stage: 'receiving',
      requestedBy: by,
      reportName: name,
    } as const;
    const held = await HeldRun.create(this.db, this.clock, fields);
    try {
      await this.read(held, payments, file);
      await held.commit({ dueAt: this.clock.now(), leaseToken: null });
      return reconciliationView(held.run);
    } catch (error) {
      await this.abandon(held, error);
      throw error instanceof UnreadableReport ? new HttpProblem(422, 'report_unreadable', error.message) : error;
    } finally {
      held.letGo();
      this.workers.wake(runsOf(source.name));
    }
  }

  /** A download cannot be resumed, so every try starts from nothing. */
  async download(held: HeldRun, deriver: PaymentDeriver, spend: Spend): Promise<void> {
    const { id, reportName, failures, failingSince } = held.run;
    if (!deriver.downloadReport || reportName === null) {
      return held.commit({
        stage: 'finished',
        gaps: [{ cause: 'The source is no longer set up to download reports.' }],
      });
    }
    const file = await deriver.downloadReport(reportName, spend);
    try {
      await held.commit(async (tx) => {
        await query(tx, sql`DELETE FROM reported_facts WHERE run_id = ${id}`);
        return { stage: 'reading', rowsRead: 0, badRows: [], badRowCount: 0, failures, failingSince };
      });
      await this.read(held, deriver, file);
    } catch (error) {
      if (!(error instanceof UnreadableReport || error instanceof HttpProblem)) throw error;
      await held.commit({ stage: 'finished', gaps: [{ cause: `${reportName} could not be read. ${error.message}` }] });
    } finally {
      file.destroy();
    }
  }

  /** For an upload whose sender or receiver went away. The rows that came are still compared. */
  brokenOff(held: HeldRun): Promise<void> {
    const { reportName, rowsRead } = held.run;
    const cause = `The upload of ${reportName ?? 'a report'} broke off after ${rowsRead} rows. Upload it again.`;
    return held.commit({ stage: 'comparing', gaps: [{ cause }] });
  }

  private async read(held: HeldRun, deriver: PaymentDeriver, file: AsyncIterable<Uint8Array>): Promise<void> {
    const day = deriver.reportCovers(held.run.reportName ?? '');
    let [rows, isOfThatDay] = [[] as ReportRow[], false];
    let storing = Promise.resolve();
    // One batch is stored while the next is parsed.
    const store = async (): Promise<void> => {
      await storing;
      const batch = rows;
      rows = [];
      storing = held.commit((tx) => storeRows(tx, held.run, batch));
      storing.catch(() => undefined); // Awaited before the next, and below.
    };

    try {
      for await (const parsed of deriver.readReport(Readable.from(withinLimit(file), { objectMode: false }))) {
        this.workers.stopping.throwIfAborted();
        isOfThatDay ||= parsed.some((row) => 'covers' in row && Number(row.covers?.from) === Number(day?.from));
        if (rows.push(...parsed) >= ROWS_PER_COMMIT) await store();
      }
      await store();
    } finally {
      await storing;
    }

    const { reportName, rowsRead, badRows, badRowCount } = held.run;
    const report = reportName ?? 'the report';
    const causes = [
      badRows[0] &&
        `${badRowCount} of ${rowsRead} rows of ${report} could not be read. The first is on line ${badRows[0].line}: ${badRows[0].problem}`,
      day &&
        !isOfThatDay &&
        rowsRead > badRowCount &&
        `No row of ${report} is of the day that its name gives. Check the name, and the source's timeZone.`,
    ];
    const gaps = causes.flatMap((cause) => (cause ? { cause } : [])).reduce(withGap, []);
    await held.commit({ stage: 'comparing', gaps, windowFrom: day?.from, windowTo: day?.to });
  }

  /** A file of which we took nothing leaves no run behind. Any other is handed to a worker, which says that it broke off. */
  private async abandon(held: HeldRun, error: unknown): Promise<void> {
    if (error instanceof LeaseLost) return;
    if (held.run.rowsRead > 0) return held.commit({ dueAt: this.clock.now(), leaseToken: null });
    await query(this.db.manager, sql`DELETE FROM reconciliations WHERE id = ${held.run.id}`);
  }
}

async function storeRows(tx: EntityManager, run: Run, rows: ReportRow[]): Promise<Partial<Run>> {
  const good = rows.filter((row) => 'facts' in row);
  const bad = rows.filter((row) => 'problem' in row);
  const byPayment = groupBy(
    good.filter(({ providerReference, facts }) => providerReference !== null && facts.length > 0),
    ({ providerReference }) => providerReference,
  );
  await insert(
    tx,
    'reported_facts',
    [...byPayment].map(([providerReference, own]) => ({
      runId: run.id,
      providerReference,
      facts: own.flatMap(({ facts }) => facts),
      onlyConfirms: own.every(({ confirms }) => confirms),
    })),
  );
  await addToLedger(
    tx,
    run.source,
    good.flatMap(({ ledger }) => ledger ?? []),
  );
  return {
    firstPayment: run.firstPayment ?? [...byPayment.keys()][0],
    rowsRead: run.rowsRead + rows.length,
    badRowCount: run.badRowCount + bad.length,
    badRows: [...run.badRows, ...bad].slice(0, MAX_BAD_ROWS_KEPT),
    // A download that always breaks off half way is making no progress.
    failures: run.failures,
    failingSince: run.failingSince,
  };
}

async function* withinLimit(file: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
  let bytes = 0;
  for await (const chunk of file) {
    bytes += chunk.length;
    if (bytes > MAX_REPORT_BYTES) throw tooLarge();
    yield chunk;
  }
}

function tooLarge(): HttpProblem {
  return new HttpProblem(413, 'report_too_large', 'The report is larger than 1 GiB. Split it by date.');
}
