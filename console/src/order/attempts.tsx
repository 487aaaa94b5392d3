import type { ReactNode } from 'react';
import type { Schemas } from '../api/types';
import { Empty } from '../ui/loaded';
import { Money } from '../ui/money';
import { Badge, Status } from '../ui/status';
import { type Column, Table } from '../ui/table';
import { Time } from '../ui/time';

type Attempt = Schemas['AttemptView'];

const COLUMNS: Column<Attempt>[] = [
  { title: 'Payment', kind: 'wide', cell: (attempt) => <ProviderReference {...attempt} /> },
  { title: 'Source', cell: ({ source }) => source },
  {
    title: 'State',
    cell: ({ state, dispute }) => (
      <>
        <Status of={state} /> {dispute && <Badge tone={dispute === 'won' ? 'plain' : 'bad'}>Dispute: {dispute}</Badge>}
      </>
    ),
  },
  {
    title: 'Requested',
    kind: 'number',
    cell: (each) => <Money minor={each.requestedMinor} currency={each.currency} />,
  },
  { title: 'Captured', kind: 'number', cell: (each) => <Money minor={each.capturedMinor} currency={each.currency} /> },
  { title: 'Refunded', kind: 'number', cell: (attempt) => <Returned {...attempt} /> },
  { title: 'Started', cell: ({ createdAt }) => createdAt && <Time at={createdAt} /> },
];

export function Attempts({ of }: { of: Attempt[] }): ReactNode {
  return (
    <Table
      rows={of}
      columns={COLUMNS}
      keyOf={({ source, providerReference }) => `${source} ${providerReference}`}
      empty={<Empty title="No payment yet">If the customer says that they have paid, ask the providers.</Empty>}
    />
  );
}

function ProviderReference({ providerReference, dashboardUrl }: Attempt): ReactNode {
  if (!dashboardUrl) return <code>{providerReference}</code>;
  return (
    <a href={dashboardUrl} target="_blank" rel="noreferrer" title="Open in the provider’s dashboard">
      <code>{providerReference}</code>
      <span aria-hidden> ↗</span>
    </a>
  );
}

function Returned({ refundedMinor, refundPendingMinor, chargedBackMinor, currency }: Attempt): ReactNode {
  const besides = Object.entries({ pending: refundPendingMinor, 'charged back': chargedBackMinor });
  return (
    <>
      <Money minor={refundedMinor} currency={currency} />
      {besides.map(
        ([what, minor]) =>
          minor > 0 && (
            <small key={what}>
              <Money minor={minor} currency={currency} /> {what}
            </small>
          ),
      )}
    </>
  );
}
