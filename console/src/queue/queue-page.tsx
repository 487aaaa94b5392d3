import type { ReactNode } from 'react';
import { useParams } from '../address';
import type { CaseFilter } from '../api/types';
import { BulkRetryButton } from '../cases/bulk-retry';
import { useMe } from '../session/me';
import { Filter, Segments } from '../ui/filter';
import { Page } from '../ui/page';
import { REASONS } from '../words';
import { CaseList } from './case-list';
import { EventList } from './event-list';

const STATUSES = { open: 'Open: needs a person', watching: 'Watching: still trying', closed: 'Closed' };

const VIEWS: [string, string][] = [
  ['', 'Cases'],
  ['events', 'Open events'],
];

export function QueuePage(): ReactNode {
  const { name, role, myOwners, owners, sources } = useMe();
  const { view, owner, source, reason, status } = useParams();
  // The API judges what was typed into the address.
  const filter = { owner, source, reason, status } as CaseFilter;
  const showsCases = view !== 'events';
  const whose: [string, string][] = [
    ['', 'Everyone’s'],
    [myOwners.at(-1) ?? role, 'My team’s'],
    [name, 'Mine'],
  ];

  return (
    <Page
      title="Work queue"
      aside={<Segments name="view" label="View" choices={VIEWS} />}
      actions={showsCases && status !== 'closed' && <BulkRetryButton filter={filter} />}
    >
      <div className="row">
        <Segments name="owner" label="Whose" choices={whose} />
        <Filter name="owner" label="Owner" any="Any owner" choices={owners} />
        {showsCases && <Filter name="reason" label="Reason" any="Any reason" choices={REASONS} />}
        {showsCases && <Filter name="status" label="Status" any="Not closed" choices={STATUSES} />}
        <Filter name="source" label="Source" any="Any source" choices={sources.map((each) => each.name)} />
      </div>
      <div className="card">
        {showsCases ? <CaseList filter={filter} /> : <EventList owner={owner} source={source} />}
      </div>
    </Page>
  );
}
