import type { ReactNode } from 'react';
import { useCases } from '../api/queries';
import type { Case } from '../api/types';
import { BulkRetryButton } from '../cases/bulk-retry';
import { differenceOf, SideInBrief } from '../cases/difference';
import { CaseLink, OrderLink } from '../ui/links';
import { Empty } from '../ui/loaded';
import { Card } from '../ui/page';
import { type Column, PagedTable } from '../ui/table';

const KINDS: Partial<Record<string, string>> = {
  missing_here: 'Missing here',
  missing_there: 'Missing at the provider',
  state: 'The state differs',
  amount: 'The amount differs',
  refunds: 'The refunds differ',
};

const COLUMNS: Column<Case>[] = [
  {
    title: 'Difference',
    kind: 'wide',
    cell: (each) => (
      <span className="subject">
        {KINDS[differenceOf(each).kind]}
        <small>
          {each.source} <code>{each.providerReference}</code>
        </small>
      </span>
    ),
  },
  { title: 'Ours', cell: (each) => <SideInBrief of={differenceOf(each).ours} /> },
  { title: 'The provider’s', cell: (each) => <SideInBrief of={differenceOf(each).provider} /> },
  { title: 'Order', cell: ({ orderReference }) => <OrderLink reference={orderReference} /> },
  {
    title: 'Review',
    kind: 'action',
    cell: ({ id }) => (
      <CaseLink id={id} className="button">
        Review
      </CaseLink>
    ),
  },
];

export function Differences({ source }: { source?: string }): ReactNode {
  const filter = { reason: 'reconciliation_difference', source } as const;
  return (
    <Card title="Differences" actions={<BulkRetryButton filter={filter} />}>
      <PagedTable
        pages={useCases(filter, 10)}
        columns={COLUMNS}
        keyOf={({ id }) => id}
        empty={<Empty title="No open differences">The runs below say how much has been checked.</Empty>}
      />
    </Card>
  );
}
