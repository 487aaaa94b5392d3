import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { useCases } from '../api/queries';
import type { Case, CaseFilter } from '../api/types';
import { CaseLink, OrderLink } from '../ui/links';
import { Empty } from '../ui/loaded';
import { Status } from '../ui/status';
import { type Column, PagedTable } from '../ui/table';
import { Age } from '../ui/time';
import { REASONS } from '../words';

const COLUMNS: Column<Case>[] = [
  {
    title: 'Case',
    kind: 'wide',
    cell: ({ id, reason, summary }) => (
      <CaseLink id={id} className="subject">
        {REASONS[reason]} <small>{summary}</small>
      </CaseLink>
    ),
  },
  { title: 'Order', cell: ({ orderReference }) => <OrderLink reference={orderReference} /> },
  { title: 'Owner', cell: ({ owner }) => owner },
  { title: 'Status', cell: ({ status }) => <Status of={status} /> },
  { title: 'Raised', kind: 'number', cell: ({ createdAt }) => <Age of={createdAt} /> },
];

export function CaseList({ filter }: { filter: CaseFilter }): ReactNode {
  const empty = Object.values(filter).some(Boolean) ? (
    <Empty title="No case matches">
      <Link href="/queue">Clear the filters</Link>
    </Empty>
  ) : (
    <Empty title="The queue is empty">Anything that gets stuck appears here, with its next step.</Empty>
  );
  return <PagedTable pages={useCases(filter)} columns={COLUMNS} keyOf={({ id }) => id} empty={empty} />;
}
