import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { withParams } from '../address';
import { api, dataOf } from '../api/client';
import type { Schemas } from '../api/types';
import { Notice } from '../ui/notice';
import { Card } from '../ui/page';
import { Badge, Status } from '../ui/status';
import { type Column, Table } from '../ui/table';
import { Age } from '../ui/time';
import { labelOf } from '../words';

type Source = Schemas['SourceActivity'];

const COLUMNS: Column<Source>[] = [
  { title: 'Source', cell: ({ name }) => <strong>{name}</strong> },
  { title: 'Last event', cell: ({ lastEventAt }) => (lastEventAt ? <Age of={lastEventAt} /> : 'None yet') },
  { title: 'Accepted', kind: 'number', cell: ({ accepted }) => accepted.toLocaleString() },
  { title: 'Refused', cell: (source) => <Refusals {...source} /> },
  { title: 'Last reconciliation', kind: 'wide', cell: ({ name }) => <LastRun source={name} /> },
];

export function Sources({ sources, unknownSourceRefusals: [stray] }: Schemas['Overview']): ReactNode {
  return (
    <Card title="Sources">
      <Table rows={sources} columns={COLUMNS} keyOf={({ name }) => name} />
      {stray && (
        <Notice tone="plain">
          <p>
            Deliveries to a source that is not configured: {stray.count.toLocaleString()}, the last{' '}
            <Age of={stray.lastAt} />.
          </p>
        </Notice>
      )}
    </Card>
  );
}

/** A wrong secret looks like this, and raises no case. */
export function isRefusing({ refusals, lastEventAt }: Source): boolean {
  return refusals.some(({ lastAt }) => !lastEventAt || lastAt > lastEventAt);
}

function Refusals(source: Source): ReactNode {
  if (source.refusals.length === 0) return <span className="muted">None</span>;
  return source.refusals.map(({ cause, count, lastAt }) => (
    <div key={cause}>
      <Badge tone={isRefusing(source) ? 'warn' : 'plain'}>
        {count.toLocaleString()} × {labelOf(cause)}
      </Badge>{' '}
      <Age of={lastAt} />
    </div>
  ));
}

function LastRun({ source }: { source: string }): ReactNode {
  const { data, error } = useQuery({
    queryKey: ['last-run', source],
    queryFn: () => dataOf(api.GET('/v1/admin/reconciliations', { params: { query: { source, limit: 1 } } })),
  });
  const run = data?.data[0];
  if (!run) return <span className="muted">{error?.message ?? (data ? 'Never reconciled' : 'Loading…')}</span>;
  return (
    <span className="row">
      <Status of={run.status} />
      <Link href={withParams('/reconciliation', { source })}>
        <Age of={run.finishedAt ?? run.startedAt} />
      </Link>
      <span className="muted">{run.summary}</span>
    </span>
  );
}
