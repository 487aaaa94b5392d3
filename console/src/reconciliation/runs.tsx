import { type ReactNode, useEffect, useRef } from 'react';
import { api, dataOf } from '../api/client';
import { FOLLOW_MS, refresh, REFRESH_MS, usePages } from '../api/queries';
import type { Run } from '../api/types';
import { Empty } from '../ui/loaded';
import { Card } from '../ui/page';
import { Status } from '../ui/status';
import { type Column, PagedTable } from '../ui/table';
import { Age, Time } from '../ui/time';
import { counted } from '../words';

const COLUMNS: Column<Run>[] = [
  { title: 'Result', kind: 'wide', cell: (run) => <Result {...run} /> },
  { title: 'Source', cell: ({ source }) => source },
  { title: 'Status', cell: ({ status }) => <Status of={status} /> },
  { title: 'Started by', cell: ({ requestedBy }) => requestedBy ?? <span className="muted">Automatic</span> },
  { title: 'Started', kind: 'number', cell: ({ startedAt }) => <Age of={startedAt} /> },
];

const isRunning = ({ status }: Run): boolean => status === 'running';

export function Runs({ source }: { source?: string }): ReactNode {
  const runs = usePages(
    ['runs', source],
    (cursor) => dataOf(api.GET('/v1/admin/reconciliations', { params: { query: { source, cursor, limit: 20 } } })),
    (shown) => (shown.some(isRunning) ? FOLLOW_MS : REFRESH_MS),
  );
  useRefreshWhenFewer(runs.data?.filter(isRunning).length ?? 0);

  return (
    <Card title="Runs">
      <PagedTable
        pages={runs}
        columns={COLUMNS}
        keyOf={({ id }) => id}
        empty={<Empty title="Nothing has been checked yet">A run compares our payments with the provider’s.</Empty>}
      />
    </Card>
  );
}

/** A run that has ended may have left differences. */
function useRefreshWhenFewer(running: number): void {
  const before = useRef(running);
  useEffect(() => {
    if (running < before.current) refresh();
    before.current = running;
  }, [running]);
}

function Result(run: Run): ReactNode {
  const { summary, reportName, from, to, checked, total, badRows, badRowCount } = run;
  return (
    <>
      {summary}
      {isRunning(run) && (
        <progress aria-label="Payments checked" value={total ? checked : undefined} max={total ?? 1} />
      )}
      {reportName && <small>{reportName}</small>}
      {!reportName && from && to && (
        <small>
          <Time at={from} /> to <Time at={to} />
        </small>
      )}
      {badRowCount > 0 && (
        <details>
          <summary>{counted(badRowCount, 'bad row')}</summary>
          {badRows.map(({ line, problem }, index) => (
            <small key={index}>
              Line {line}: {problem}
            </small>
          ))}
          {badRowCount > badRows.length && <small>…and {(badRowCount - badRows.length).toLocaleString()} more.</small>}
        </details>
      )}
    </>
  );
}
