import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { api, dataOf } from '../api/client';
import { REFRESH_MS, useCaseGroups } from '../api/queries';
import { Loaded } from '../ui/loaded';
import { Card, Page } from '../ui/page';
import { CaseGroups } from './case-groups';
import { DaysChart } from './days-chart';
import { Sources } from './sources';
import { Today } from './today';
import { Verdict } from './verdict';

export function OverviewPage(): ReactNode {
  const groups = useCaseGroups();
  const overview = useQuery({
    queryKey: ['overview'],
    queryFn: () => dataOf(api.GET('/v1/admin/overview')),
    refetchInterval: 2 * REFRESH_MS,
  });
  return (
    <Page title="Overview">
      <Loaded query={overview}>
        {(figures) => (
          <>
            {groups.data && <Verdict groups={groups.data} sources={figures.sources} />}
            <Today {...figures} />
            <div className="columns">
              <Card title="Cases by reason and owner">
                <Loaded query={groups}>{(rows) => <CaseGroups rows={rows} />}</Loaded>
              </Card>
              <DaysChart days={figures.days} />
            </div>
            <Sources {...figures} />
          </>
        )}
      </Loaded>
    </Page>
  );
}
