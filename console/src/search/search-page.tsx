import type { ReactNode } from 'react';
import { Link, Redirect } from 'wouter';
import { orderPath, useParams } from '../address';
import { api, dataOf } from '../api/client';
import { usePages } from '../api/queries';
import type { Schemas } from '../api/types';
import { CaseLink, OrderLink } from '../ui/links';
import { Empty } from '../ui/loaded';
import { Money } from '../ui/money';
import { Page } from '../ui/page';
import { Status } from '../ui/status';
import { type Column, PagedTable } from '../ui/table';
import { Time } from '../ui/time';

const COLUMNS: Column<Schemas['SearchHit']>[] = [
  {
    title: 'Order',
    kind: 'wide',
    cell: ({ orderReference, kind, source, match }) => (
      <>
        <OrderLink reference={orderReference} />
        {kind !== 'order' && (
          <small>
            {source} {kind} <code>{match}</code>
          </small>
        )}
      </>
    ),
  },
  { title: 'Case', cell: ({ caseId }) => caseId && <CaseLink id={caseId}>Case {caseId}</CaseLink> },
  {
    title: 'Status',
    cell: ({ financialStatus }) => (financialStatus ? <Status of={financialStatus} /> : 'Not registered'),
  },
  { title: 'Amount', kind: 'number', cell: (hit) => <Money minor={hit.amountMinor ?? 0} currency={hit.currency} /> },
  { title: 'Registered', cell: ({ registeredAt }) => registeredAt && <Time at={registeredAt} /> },
];

export function SearchPage(): ReactNode {
  const { q } = useParams();
  return q ? <Results q={q} /> : <Redirect to="/" replace />;
}

function Results({ q }: { q: string }): ReactNode {
  const hits = usePages(
    ['search', q],
    (cursor) => dataOf(api.GET('/v1/admin/search', { params: { query: { q, cursor } } })),
    () => false,
  );
  const only = hits.data?.length === 1 && !hits.isFetching ? hits.data[0]?.orderReference : null;
  if (only) return <Redirect to={orderPath(only)} replace />;

  return (
    <Page title={`Results for “${q}”`}>
      <div className="card">
        <PagedTable
          pages={hits}
          columns={COLUMNS}
          keyOf={({ kind, source, match }) => [kind, source, match].join(' ')}
          empty={
            <Empty title="Nothing matches">
              Try the beginning of an order reference, or a provider’s whole id of a payment, checkout or event. If the
              customer has paid for this reference, <Link href={orderPath(q)}>ask the providers about it</Link>.
            </Empty>
          }
        />
      </div>
    </Page>
  );
}
