import { useMutation, useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { setParams, useParams } from '../address';
import { api, dataOf } from '../api/client';
import { useMe } from '../session/me';
import { Loaded } from '../ui/loaded';
import { Notice } from '../ui/notice';
import { Page } from '../ui/page';
import { recentMonths } from './months';
import { PaymentsDrawer } from './payments-drawer';
import { SourceTotals } from './source-totals';

export function TotalsPage(): ReactNode {
  const months = recentMonths(useMe().timeZone);
  const [thisMonth = ''] = months.keys();
  const { month = thisMonth, source, currency } = useParams();
  if (!months.has(month)) months.set(month, month);

  const totals = useQuery({
    queryKey: ['totals', month],
    queryFn: () => dataOf(api.GET('/v1/admin/totals', { params: { query: { month } } })),
    // A busy month is slow to add up.
    refetchInterval: false,
    refetchOnWindowFocus: false,
  });
  const download = useMutation({ mutationFn: downloadCsv, meta: { changesNothing: true } });

  return (
    <Page
      title="Month totals"
      aside={
        <select
          aria-label="Month"
          className="filter"
          value={month}
          onChange={({ target }) => setParams({ month: target.value })}
        >
          {[...months].map(([value, name]) => (
            <option key={value} value={value}>
              {name}
            </option>
          ))}
        </select>
      }
      actions={
        <button onClick={() => download.mutate(month)} disabled={download.isPending}>
          Download CSV
        </button>
      }
    >
      {download.error && (
        <Notice tone="bad" title="The download failed">
          {download.error.message}
        </Notice>
      )}
      <Loaded query={totals}>
        {(found) =>
          typeof found === 'object' && (
            <>
              <p className="muted">
                <strong>Which date counts:</strong> {found.datedBy} <strong>Time zone:</strong> {found.timeZone}.
              </p>
              {found.sources.map((each) => (
                <SourceTotals
                  key={each.source}
                  {...each}
                  rows={found.data.filter((row) => row.source === each.source)}
                />
              ))}
            </>
          )
        }
      </Loaded>
      {source && currency && <PaymentsDrawer month={month} source={source} currency={currency} />}
    </Page>
  );
}

/** A plain link could not carry the token. */
async function downloadCsv(month: string): Promise<void> {
  const file = await dataOf(
    api.GET('/v1/admin/totals', { params: { query: { month, format: 'csv' } }, parseAs: 'blob' }),
  );
  const href = URL.createObjectURL(file);
  Object.assign(document.createElement('a'), { href, download: `quittance-totals-${month}.csv` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
