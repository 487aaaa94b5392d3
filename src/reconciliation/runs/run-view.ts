import { ApiProperty } from '@nestjs/swagger';
import { Integer, OptionalInstant, OptionalText } from '../../http/properties.js';
import { causeOf, type Run, RUN_KINDS, RUN_STAGES, RUN_STATUSES } from './run.js';
import type { RunKind, RunStage, RunStatus } from './run.js';

export class BadRowView {
  @Integer() line!: number;
  @ApiProperty() problem!: string;
}

export class ReconciliationView {
  @Integer() id!: number;
  @ApiProperty() source!: string;
  @ApiProperty({
    enum: RUN_KINDS,
    description: "A walk over the provider's changes, one report, or a check that no day's report is missing.",
  })
  kind!: RunKind;
  @ApiProperty({ enum: RUN_STATUSES }) status!: RunStatus;
  @ApiProperty({ enum: RUN_STAGES }) stage!: RunStage;
  @ApiProperty({ description: 'The result so far, in plain words.' }) summary!: string;
  @Integer('Payments compared.') checked!: number;
  @Integer('Payments that differ, whether their case is new or not. Dismissed ones are left out.') differences!: number;
  @ApiProperty({ type: 'integer', nullable: true, description: 'Payments to compare, once that is known.' })
  total!: number | null;
  @OptionalText('What the run could not see.') cause!: string | null;
  @OptionalInstant('The time that it answers for. A report has one only if its name gives a day.') from!: Date | null;
  @OptionalInstant() to!: Date | null;
  @OptionalText() reportName!: string | null;
  @Integer("A report's rows, bad ones included.") rowsRead!: number;
  @Integer() badRowCount!: number;
  @ApiProperty({ type: [BadRowView], description: 'The first hundred.' }) badRows!: BadRowView[];
  @OptionalText('Null if the schedule or the provider started it.') requestedBy!: string | null;
  @ApiProperty() startedAt!: Date;
  @OptionalInstant() finishedAt!: Date | null;
}

export function reconciliationView(run: Run): ReconciliationView {
  const { id, source, kind, status, stage, checked, differences, total, windowFrom: from, windowTo: to } = run;
  const { reportName, rowsRead, badRowCount, badRows, requestedBy, startedAt, finishedAt } = run;
  return {
    ...{ id, source, kind, status, stage, summary: summarise(run), checked, differences, total, cause: causeOf(run) },
    ...{ from, to, reportName, rowsRead, badRowCount, badRows, requestedBy, startedAt, finishedAt },
  };
}

function summarise(run: Run): string {
  const { kind, status, stage, checked, differences } = run;
  if (stage === 'waiting') return 'Waiting for a worker.';
  if (status === 'running' && kind !== 'changes' && stage !== 'comparing')
    return `${counted(run.rowsRead, 'row')} read.`;
  if (kind === 'calendar') return causeOf(run) ?? 'No daily report is overdue. Each report is compared in its own run.';

  const found = `${counted(checked, 'payment')} checked, ${counted(differences, 'difference')}`;
  if (status === 'running') return `${found} so far.`;
  return status === 'complete' ? `${found}.` : `Incomplete, after ${found}. ${causeOf(run) ?? ''}`;
}

function counted(count: number, noun: string): string {
  return `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;
}
