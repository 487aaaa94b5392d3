import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { useOrderReference } from '../address';
import { api, dataOf } from '../api/client';
import type { Order, Schemas } from '../api/types';
import { CasePanel } from '../cases/case-panel';
import { Empty, Loaded } from '../ui/loaded';
import { Notice } from '../ui/notice';
import { Card, Page } from '../ui/page';
import { Badge } from '../ui/status';
import { Timeline } from '../ui/timeline';
import { Attempts } from './attempts';
import { FulfilmentCard } from './fulfilment-card';
import { MoneyCard } from './money-card';
import { RecheckButton } from './recheck';

export function OrderPage(): ReactNode {
  const reference = useOrderReference();
  const story = useQuery({
    queryKey: ['order', reference],
    queryFn: () => dataOf(api.GET('/v1/admin/orders/{reference}', { params: { path: { reference } } })),
  });
  const isCancelled = story.data?.registered && story.data.cancelledAt;

  return (
    <Page
      key={reference}
      title={reference}
      aside={isCancelled && <Badge tone="plain">Cancelled by the shop</Badge>}
      actions={<RecheckButton reference={reference} />}
    >
      {story.error?.code === 'order_not_found' ? (
        <div className="card">
          <Empty title="We have not heard of this order">
            The shop has not registered it, and no payment that we know of names it. If the customer has paid, ask the
            providers.
          </Empty>
        </div>
      ) : (
        <Loaded query={story}>{(found) => <Story of={found} />}</Loaded>
      )}
    </Page>
  );
}

function Story({ of }: { of: Order | Schemas['UnregisteredStory'] }): ReactNode {
  const cases = of.cases.filter(({ status }) => status !== 'closed');
  return (
    <>
      {of.registered ? (
        <div className="columns">
          <MoneyCard of={of} />
          <FulfilmentCard of={of} />
        </div>
      ) : (
        <Notice tone="warn" title="The shop has not registered this order">
          Until it does, no payment counts for it and nothing is fulfilled.
        </Notice>
      )}
      <Card title="Payment attempts">
        <Attempts of={of.attempts} />
      </Card>
      {cases.length > 0 && (
        <Card title="Open cases">
          {cases.map((each) => (
            <CasePanel key={each.id} of={each} />
          ))}
        </Card>
      )}
      <Card title="Timeline">
        <Timeline {...of} />
      </Card>
    </>
  );
}
