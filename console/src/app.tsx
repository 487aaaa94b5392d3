import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { Redirect, Route, Switch } from 'wouter';
import { api, dataOf } from './api/client';
import { OrderPage } from './order/order-page';
import { OverviewPage } from './overview/overview-page';
import { QueuePage } from './queue/queue-page';
import { ReconciliationPage } from './reconciliation/reconciliation-page';
import { SearchPage } from './search/search-page';
import { MeContext } from './session/me';
import { SignIn } from './session/sign-in';
import { useToken } from './session/token';
import { Shell } from './shell/shell';
import { TotalsPage } from './totals/totals-page';
import { Empty, Loaded } from './ui/loaded';
import { Page } from './ui/page';

export function App(): ReactNode {
  return useToken() ? <SignedIn /> : <SignIn />;
}

function SignedIn(): ReactNode {
  const me = useQuery({ queryKey: ['me'], queryFn: () => dataOf(api.GET('/v1/admin/me')), refetchInterval: false });
  if (!me.data) {
    return (
      <main className="entrance">
        <Loaded query={me}>{() => null}</Loaded>
      </main>
    );
  }
  return (
    <MeContext value={me.data}>
      <Shell>
        <Switch>
          <Route path="/" component={OverviewPage} />
          <Route path="/search" component={SearchPage} />
          <Route path="/orders/:reference" component={OrderPage} />
          <Route path="/queue" component={QueuePage} />
          <Route path="/cases/:id">{({ id }) => <Redirect to={`/queue?case=${Number(id)}`} replace />}</Route>
          <Route path="/reconciliation" component={ReconciliationPage} />
          <Route path="/totals" component={TotalsPage} />
          <Page title="No such page">
            <Empty title="There is nothing at this address">Search for an order, or choose a page from the menu.</Empty>
          </Page>
        </Switch>
      </Shell>
    </MeContext>
  );
}
