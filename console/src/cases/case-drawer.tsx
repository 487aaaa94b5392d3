import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { setParams, useParams } from '../address';
import { api, dataOf } from '../api/client';
import { Dialog } from '../ui/dialog';
import { Facts } from '../ui/facts';
import { OrderLink } from '../ui/links';
import { Loaded } from '../ui/loaded';
import { Timeline } from '../ui/timeline';
import { CasePanel } from './case-panel';

/** The case that the address names with `?case=`, over whichever page is open. */
export function CaseDrawer(): ReactNode {
  const id = Number(useParams().case);
  if (!id) return null;
  return (
    <Dialog key={id} drawer title={`Case ${id}`} onClose={() => setParams({ case: null })}>
      <CaseStory id={id} />
    </Dialog>
  );
}

function CaseStory({ id }: { id: number }): ReactNode {
  const story = useQuery({
    queryKey: ['case', id],
    queryFn: () => dataOf(api.GET('/v1/admin/cases/{id}', { params: { path: { id } } })),
  });
  return (
    <Loaded query={story}>
      {(found) => (
        <>
          <CasePanel of={found} />
          <Facts
            of={{
              Order: found.orderReference && <OrderLink reference={found.orderReference} />,
              Source: found.source,
              Payment: found.providerReference && <code>{found.providerReference}</code>,
              Target: found.target,
            }}
          />
          <h3>History</h3>
          <Timeline {...found} />
        </>
      )}
    </Loaded>
  );
}
