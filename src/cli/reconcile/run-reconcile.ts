import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { basename } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { INestApplication } from '@nestjs/common';
import { DateTime } from 'luxon';
import { type Config, ConfigError } from '../../config/config.js';
import { isDatabaseOutage } from '../../database/outage.js';
import { HttpProblem } from '../../http/problem.js';
import { log } from '../../log.js';
import { Reconciliations } from '../../reconciliation/reconciliations.js';
import { ReportIntake } from '../../reconciliation/runs/report-intake.js';
import type { ReconciliationView } from '../../reconciliation/runs/run-view.js';
import { RunWorker } from '../../reconciliation/runs/run-worker.js';
import { openApplication } from '../../service.js';
import { type Source, Sources } from '../../sources/sources.js';
import { Progress } from './progress.js';

/** The worst of the sources' results counts. 1 is for a command that could not run. */
const EXIT = { clean: 0, different: 2, incomplete: 3 };

/** The name on the runs that this starts. */
const REQUESTER = 'command line';

const POLL_MS = 200;

export interface ReconcileOptions {
  source?: string;
  from?: string;
  report?: string;
}

/** Results go to standard output, and progress to standard error. Gives the exit status. */
export async function runReconcile(config: Config, options: ReconcileOptions): Promise<number> {
  const { source: name, report } = options;
  if (report && !name) throw new ConfigError('Name the source of the report: quittance reconcile SOURCE --report FILE');
  const from = options.from === undefined ? undefined : instantOf(options.from, config.timeZone);
  log.level = process.env.LOG_LEVEL ?? 'warn';

  const application = await openApplication(config);
  const { app } = application;
  const reconciliations = app.get(Reconciliations);
  try {
    let status = EXIT.clean;
    for (const source of name ? [reconciliations.sourceNamed(name)] : app.get(Sources).all) {
      const progress = new Progress(source.name);
      const started = report
        ? upload(app, source, report, progress)
        : reconciliations.start(source.name, { from, by: REQUESTER });
      const run = await started
        .then((each) => follow(app, source, each, progress))
        .finally(() => {
          progress.stop();
        });
      const { differences, unseen } = await reconciliations.outstanding(source.name);
      process.stdout.write(describe(run, differences, unseen));
      if (run.status === 'incomplete' || unseen) status = EXIT.incomplete;
      else if (differences > 0) status = Math.max(status, EXIT.different);
    }
    return status;
  } catch (error) {
    if (error instanceof HttpProblem) throw new ConfigError(error.message);
    throw isDatabaseOutage(error) ? new ConfigError(`The database failed: ${(error as Error).message}.`) : error;
  } finally {
    await application.stop();
  }
}

function instantOf(text: string, timeZone: string): Date {
  const instant = DateTime.fromISO(text, { zone: timeZone });
  if (instant.isValid && /^2\d{3}-\d\d-\d\d/.test(text)) return instant.toJSDate();
  throw new ConfigError('--from must be a date or an instant, such as 2027-03-01 or 2027-03-01T09:00:00Z.');
}

async function upload(
  app: INestApplication,
  source: Source,
  path: string,
  progress: Progress,
): Promise<ReconciliationView> {
  const unreadable = (error: unknown): ConfigError =>
    new ConfigError(`Cannot read the report: ${(error as Error).message}`);
  const { size } = await stat(path).catch((error: unknown) => {
    throw unreadable(error);
  });
  async function* file(): AsyncGenerator<Buffer> {
    const stream = createReadStream(path);
    try {
      for await (const chunk of stream as AsyncIterable<Buffer>) {
        progress.show(stream.bytesRead, size, 'Reading the report.');
        yield chunk;
      }
    } catch (error) {
      throw unreadable(error);
    }
  }
  return app.get(ReportIntake).upload(source, { file: file(), size, name: basename(path), by: REQUESTER });
}

/** Works on the run here, unless a worker of the service has taken it. Nothing else is worked on, so no shop is called. */
async function follow(
  app: INestApplication,
  source: Source,
  started: ReconciliationView,
  progress: Progress,
): Promise<ReconciliationView> {
  let run = started;
  let working: Promise<unknown> | null = null;
  while (run.status === 'running') {
    progress.show(run.checked, run.total, run.summary);
    working ??= app.get(RunWorker).runOnce(source);
    const pause = sleep(POLL_MS);
    await Promise.race([pause, working.then(() => pause).then(() => (working = null))]);
    run = (await app.get(Reconciliations).find(run.id)) ?? run;
  }
  await working;
  return run;
}

function describe(run: ReconciliationView, openDifferences: number, unseen: string | null): string {
  const { source, summary, cause, badRows, badRowCount } = run;
  return [
    `${source}: ${summary}`,
    ...badRows.map(({ line, problem }) => `  Line ${line}: ${problem}`),
    badRowCount > badRows.length && `  Further bad rows: ${badRowCount - badRows.length}.`,
    unseen && unseen !== cause && `  Still unseen from an earlier run: ${unseen}`,
    openDifferences > 0 &&
      `  Open differences: ${openDifferences}. Review and apply them in the console, under reconciliation_difference.`,
  ]
    .map((line) => (line ? `${line}\n` : ''))
    .join('');
}
