import type { ReactNode } from 'react';
import { setParams, useParams } from '../address';
import { api, dataOf } from '../api/client';
import { usePages } from '../api/queries';
import type { Schemas } from '../api/types';
import { Dialog } from '../ui/dialog';
import { Segments } from '../ui/filter';
import { CaseLink, OrderLink } from '../ui/links';
import { Empty } from '../ui/loaded';
import { Money } from '../ui/money';
import { type Column, PagedTable } from '../ui/table';
import { FIGURES } from './source-totals';

const SELECTIONS: [string, string][] = [
  ['', 'All'],
  ['differing', 'Differing'],
  ['others', 'Other systems’'],
];

/** The payments behind one row of a month's totals. */
export function PaymentsDrawer(row: { month: string; source: string; currency: string }): ReactNode {
  const { only } = useParams();
  const query = { ...row, differing: only === 'differing', otherSystems: only === 'others' };
  const payments = usePages(
    ['totals-payments', query],
    (cursor) => dataOf(api.GET('/v1/admin/totals/payments', { params: { query: { ...query, cursor } } })),
    () => false,
  );
  const columns: Column<Schemas['PaymentTotals']>[] = [
    { title: 'Payment', kind: 'wide', cell: (payment) => <Payment {...payment} /> },
    { title: 'Ours', kind: 'number', cell: ({ ours }) => <Moved sums={ours} currency={row.currency} /> },
    { title: 'Provider’s', kind: 'number', cell: ({ provider }) => <Moved sums={provider} currency={row.currency} /> },
  ];

  return (
    <Dialog
      drawer
      title={`${row.currency} payments at ${row.source}, ${row.month}`}
      onClose={() => setParams({ source: null, currency: null, only: null })}
    >
      <Segments name="only" label="Which payments" choices={SELECTIONS} />
      <div className="card">
        <PagedTable
          pages={payments}
          columns={columns}
          keyOf={({ providerReference }) => providerReference}
          empty={<Empty title="No such payments" />}
        />
      </div>
    </Dialog>
  );
}

function Payment({ orderReference, providerReference, caseId }: Schemas['PaymentTotals']): ReactNode {
  return (
    <>
      <span className="row">
        <OrderLink reference={orderReference} />
        {caseId && <CaseLink id={caseId}>Case {caseId}</CaseLink>}
      </span>
      <small>
        <code>{providerReference}</code>
      </small>
    </>
  );
}

function Moved({ sums, currency }: { sums: Schemas['Sums']; currency: string }): ReactNode {
  const moved = FIGURES.filter(([figure]) => figure !== 'netMinor' && sums[figure] !== 0);
  if (moved.length === 0) return <span className="muted">Nothing</span>;
  return moved.map(([figure, title]) => (
    <div key={figure}>
      <Money minor={sums[figure]} currency={currency} /> {title.toLowerCase()}
    </div>
  ));
}
