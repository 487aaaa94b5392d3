import type { JsonObject, Window } from '../../providers/provider.js';

/**
 * - `changes`: a walk over what changed at a provider with a read API.
 * - `upload`, `download`: one report, from a person or from the provider.
 * - `calendar`: a check that no day's report is missing. The reports' own runs compare the payments.
 */
export const RUN_KINDS = ['changes', 'upload', 'download', 'calendar'] as const;
export type RunKind = (typeof RUN_KINDS)[number];

export const RUN_STATUSES = ['running', 'complete', 'incomplete'] as const;
export type RunStatus = (typeof RUN_STATUSES)[number];

export const RUN_STAGES = ['waiting', 'receiving', 'reading', 'comparing', 'finished'] as const;
export type RunStage = (typeof RUN_STAGES)[number];

/** Something that a run could not see. */
export interface Gap {
  cause: string;
  /** No later run can see it either, and the provider's books are whole without it. */
  permanent?: boolean;
}

export interface Run {
  id: number;
  source: string;
  kind: RunKind;
  status: RunStatus;
  stage: RunStage;
  /** Null if the schedule or the provider started it. */
  requestedBy: string | null;
  reportName: string | null;
  /** The first that a report lists. It tells the same report again under another name, or none. */
  firstPayment: string | null;
  windowFrom: Date | null;
  windowTo: Date | null;
  /** Where the stage resumes. */
  bookmark: JsonObject | null;
  rowsRead: number;
  /** The payments that there are to check, once that is known. */
  total: number | null;
  checked: number;
  differences: number;
  gaps: Gap[];
  badRows: { line: number; problem: string }[];
  badRowCount: number;
  /** Of the step in hand. */
  failures: number;
  failingSince: Date | null;
  startedAt: Date;
  finishedAt: Date | null;
  /** While it is held, the end of its lease. */
  dueAt: Date;
  leaseToken: string | null;
}

const MAX_GAPS = 10;

export function withGap(gaps: Gap[], gap: Gap): Gap[] {
  if (gaps.some(({ cause }) => cause === gap.cause)) return gaps;
  return [...gaps.slice(0, MAX_GAPS - 1), gap];
}

export function causeOf({ gaps }: Pick<Run, 'gaps'>): string | null {
  return gaps.map(({ cause }) => cause).join(' ') || null;
}

export function windowOf({ windowFrom: from, windowTo: to }: Run): Window | null {
  return from && to ? { from, to } : null;
}

export function runsOf(source: string): string {
  return `reconciliations:${source}`;
}
