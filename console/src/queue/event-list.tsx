import type { ReactNode } from 'react';
import { api, dataOf } from '../api/client';
import { usePages } from '../api/queries';
import type { Schemas } from '../api/types';
import { CaseLink, OrderLink } from '../ui/links';
import { Empty } from '../ui/loaded';
import { Status } from '../ui/status';
import { type Column, PagedTable } from '../ui/table';
import { Age } from '../ui/time';
import { REASONS, withoutCodes } from '../words';

type Event = Schemas['EventView'];

const WAITS = { ...REASONS, queued: 'Queued', fulfilment_under_way: 'Fulfilment under way' };

const COLUMNS: Column<Event>[] = [
  { title: 'Why it is open', kind: 'wide', cell: (event) => <Why {...event} /> },
  {
    title: 'Event',
    cell: ({ type, source }) => (
      <>
        <code>{type}</code> <small>{source}</small>
      </>
    ),
  },
  { title: 'Order', cell: ({ orderReference }) => <OrderLink reference={orderReference} /> },
  { title: 'Owner', cell: ({ owner }) => owner },
  { title: 'Stage', cell: ({ stage }) => <Status of={stage} /> },
  { title: 'Received', kind: 'number', cell: ({ receivedAt }) => <Age of={receivedAt} /> },
];

export function EventList(filter: { owner?: string; source?: string }): ReactNode {
  const events = usePages(['events', filter], (cursor) =>
    dataOf(api.GET('/v1/admin/events', { params: { query: { ...filter, open: true, cursor } } })),
  );
  return (
    <PagedTable
      pages={events}
      columns={COLUMNS}
      keyOf={({ id }) => id}
      empty={<Empty title="No open events here">An event is open until everything that it causes has been done.</Empty>}
    />
  );
}

function Why({ reason, nextStep, caseId }: Event): ReactNode {
  const words = (
    <>
      {reason && WAITS[reason]} <small>{withoutCodes(nextStep ?? '')}</small>
    </>
  );
  if (caseId === null) return <span className="subject">{words}</span>;
  return (
    <CaseLink id={caseId} className="subject">
      {words}
    </CaseLink>
  );
}
