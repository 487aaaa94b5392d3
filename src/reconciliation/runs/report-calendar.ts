import { Injectable } from '@nestjs/common';
import type { EntityManager } from 'typeorm';
import { after, Clock, DAY, HOUR } from '../../clock.js';
import { query, sql } from '../../database/sql.js';
import type { Window } from '../../providers/provider.js';
import { earliest, firstUseOf, hasCoverage, uncovered } from './coverage.js';
import type { HeldRun } from './held-run.js';
import type { Run } from './run.js';
import { unmendedRuns } from './run-endings.js';

/** A day's report comes on the morning after it. By this long after the day began, it is overdue. */
const OVERDUE_AFTER_MS = DAY + 12 * HOUR;

const HOLES_NAMED = 5;

/** A source without a read API is reconciled report by report. This notices the report that never came. */
@Injectable()
export class ReportCalendar {
  constructor(private readonly clock: Clock) {}

  check(held: HeldRun): Promise<void> {
    const { source, windowFrom, requestedBy } = held.run;
    return held.commit(async (tx): Promise<Partial<Run>> => {
      const from = windowFrom ?? (await uncheckedSince(tx, source));
      const overdueBefore = after(this.clock.now(), -OVERDUE_AFTER_MS);
      const to = overdueBefore > from ? overdueBefore : from;
      const holes = await uncovered(tx, source, { from, to });

      const checked = { stage: 'finished', windowFrom: from, windowTo: to } as const;
      if (holes.length > 0) return { ...checked, gaps: [{ cause: describe(holes) }] };
      // Whoever asks must not take "nothing is overdue" for "nothing differs".
      if (requestedBy === null || (await hasCoverage(tx, source))) return checked;
      return {
        ...checked,
        gaps: [{ cause: 'No daily report has been read yet, and the provider has no API to ask instead.' }],
      };
    });
  }
}

/** Days that an earlier check missed are asked for again, until they come or a person dismisses the case. */
async function uncheckedSince(tx: EntityManager, source: string): Promise<Date> {
  const [last] = await query<{ at: Date | null }>(
    tx,
    sql`SELECT max(window_to) AS at FROM reconciliations WHERE source = ${source} AND kind = 'calendar' AND scheduled_for IS NOT NULL`,
  );
  const missed = (await unmendedRuns(tx, source)).filter(({ kind }) => kind === 'calendar');
  return earliest(last?.at ?? (await firstUseOf(tx, source)), ...missed.map(({ windowFrom }) => windowFrom));
}

function describe(holes: Window[]): string {
  const minute = (at: Date): string => at.toISOString().slice(0, 16).replace('T', ' ');
  const named = holes.slice(0, HOLES_NAMED).map(({ from, to }) => `${minute(from)} to ${minute(to)} UTC`);
  const others = holes.length > HOLES_NAMED ? `, or ${holes.length - HOLES_NAMED} later spans` : '';
  return `No daily report has been read for ${named.join(', ')}${others}.`;
}
