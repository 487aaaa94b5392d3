import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { withParams } from '../address';
import type { Schemas } from '../api/types';
import { Empty } from '../ui/loaded';
import { Status } from '../ui/status';
import { type Column, Table } from '../ui/table';
import { Age } from '../ui/time';
import { REASONS } from '../words';

type Group = Schemas['CaseGroup'];

const COLUMNS: Column<Group>[] = [
  {
    title: 'Reason',
    kind: 'wide',
    cell: ({ reason, owner, status }) => (
      <>
        <Link href={withParams('/queue', { reason, owner, status })}>{REASONS[reason]}</Link>{' '}
        {status === 'watching' && <Status of={status} />}
      </>
    ),
  },
  { title: 'Owner', cell: ({ owner }) => owner },
  { title: 'Cases', kind: 'number', cell: ({ count }) => count.toLocaleString() },
  { title: 'Oldest', kind: 'number', cell: ({ oldestAt }) => <Age of={oldestAt} /> },
];

export function CaseGroups({ rows }: { rows: Group[] }): ReactNode {
  return (
    <Table
      rows={rows}
      columns={COLUMNS}
      keyOf={({ reason, owner, status }) => [reason, owner, status].join(' ')}
      empty={<Empty title="No cases">Anything that gets stuck appears here, with its owner.</Empty>}
    />
  );
}
