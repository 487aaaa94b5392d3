import { useMutation, useQuery } from '@tanstack/react-query';
import { type ReactNode, useEffect } from 'react';
import { api, dataOf } from '../api/client';
import { FOLLOW_MS, refresh } from '../api/queries';
import type { CaseFilter, Schemas } from '../api/types';
import { useMe } from '../session/me';
import { mayRetry } from '../session/permissions';
import { DialogButton } from '../ui/dialog';
import { Form, NoteField } from '../ui/form';
import { Loaded } from '../ui/loaded';
import { Notice } from '../ui/notice';
import { counted, labelOf, REASONS, REFUSALS } from '../words';
import { retryVerb } from './retry-form';

type BulkRetry = Schemas['BulkRetryView'];

export function BulkRetryButton({ filter }: { filter: CaseFilter }): ReactNode {
  if (!mayRetry(useMe(), filter.reason)) return null;
  const verb = retryVerb(filter.reason);
  return (
    <DialogButton label={`${verb} all…`} title={`${verb} all matching cases`}>
      {(close) => <DryRunFirst filter={filter} verb={verb} close={close} />}
    </DialogButton>
  );
}

function DryRunFirst({ filter, verb, close }: { filter: CaseFilter; verb: string; close: () => void }): ReactNode {
  const send = (note: string, dryRun: boolean): Promise<BulkRetry> =>
    dataOf(api.POST('/v1/admin/cases/retry', { body: { filter, note, dryRun } }));
  const start = useMutation({ mutationFn: (note: string) => send(note, false) });
  const dryRun = useQuery({
    queryKey: ['dry-run', filter],
    queryFn: () => send('A dry run.', true),
    enabled: !start.isPending && !start.data,
    refetchInterval: false,
    gcTime: 0,
  });

  if (start.data?.id) return <Progress id={start.data.id} />;
  return (
    <Loaded query={dryRun}>
      {(expected) => (
        <>
          <Notice tone="busy" title="Dry run: nothing has changed yet">
            {counted(expected.matched, 'case')} found, {inWords(filter)}.
            {!filter.reason && ' Any reconciliation differences among them would be applied.'}
          </Notice>
          <Outcomes of={expected} />
          {expected.retried > 0 && (
            <Form
              action={start}
              read={(field) => field('note')}
              submit={`${verb} ${counted(expected.retried, 'case')}`}
              onCancel={close}
            >
              <NoteField />
            </Form>
          )}
        </>
      )}
    </Loaded>
  );
}

function Progress({ id }: { id: number }): ReactNode {
  const progress = useQuery({
    queryKey: ['bulk-retry', id],
    queryFn: () => dataOf(api.GET('/v1/admin/bulk-retries/{id}', { params: { path: { id } } })),
    refetchInterval: ({ state }) => state.data?.status !== 'complete' && FOLLOW_MS,
  });
  const isComplete = progress.data?.status === 'complete';
  useEffect(() => {
    if (isComplete) refresh();
  }, [isComplete]);

  return (
    <Loaded query={progress}>
      {(run) => (
        <>
          <Notice
            tone={isComplete ? 'good' : 'busy'}
            title={isComplete ? 'Finished' : 'Running, also if you close this'}
          >
            {run.handled.toLocaleString()} of {counted(run.matched, 'case')} handled.
            {!isComplete && <progress aria-label="Cases handled" value={run.handled} max={run.matched} />}
          </Notice>
          <Outcomes of={run} />
        </>
      )}
    </Loaded>
  );
}

function Outcomes({ of: { dryRun, retried, alreadyDone, refused } }: { of: BulkRetry }): ReactNode {
  const rows = [
    [dryRun ? 'Would go ahead' : 'Went ahead', retried] as const,
    ['Already done', alreadyDone] as const,
    ...Object.entries(refused).map(([code, count]) => [`Refused: ${REFUSALS[code] ?? labelOf(code)}`, count] as const),
  ];
  return (
    <table className="figures">
      <tbody>
        {rows.map(([outcome, count]) => (
          <tr key={outcome}>
            <th scope="row">{outcome}</th>
            <td>{count.toLocaleString()}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

function inWords({ status, reason, owner, source }: CaseFilter): string {
  const terms = [reason && `“${REASONS[reason]}”`, owner && `owned by ${owner}`, source && `from ${source}`];
  return `by the filter: ${[status ?? 'not closed', ...terms.filter(Boolean)].join(', ')}`;
}
