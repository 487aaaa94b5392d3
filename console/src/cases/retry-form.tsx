import { useMutation } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { api, dataOf } from '../api/client';
import type { Reason, Resolution } from '../api/types';
import { useMe } from '../session/me';
import { resolutionsFor } from '../session/permissions';
import { Form, NoteField } from '../ui/form';
import { Notice } from '../ui/notice';
import { RESOLUTIONS, withoutCodes } from '../words';
import type { CaseFormProps } from './case-actions';

/** Refusals that only someone who has looked in the shop can get past. */
const NEEDS_A_LOOK = ['outcome_unknown', 'outcome_unsettled', 'check_failed', 'target_not_configured'];

export function retryVerb(reason: Reason | undefined): string {
  return reason === 'reconciliation_difference' ? 'Apply' : 'Retry';
}

type Props = CaseFormProps & { onResolve: (resolution: Resolution) => void };

export function RetryForm({ of, onDone, onCancel, onResolve }: Props): ReactNode {
  const me = useMe();
  const verb = retryVerb(of.reason);
  const retry = useMutation({
    mutationFn: (note: string) =>
      dataOf(api.POST('/v1/admin/cases/{id}/retry', { params: { path: { id: of.id } }, body: { note } })),
    onSuccess({ outcome }) {
      if (outcome === 'already_done') onDone('It was already done, so nothing was sent.');
      else onDone(`Case ${of.id} was ${verb === 'Apply' ? 'applied' : 'retried'}.`);
    },
  });

  if (retry.error?.status === 409) {
    const waysForward = NEEDS_A_LOOK.includes(retry.error.code) ? resolutionsFor(me, of) : [];
    return (
      <Notice tone="bad" title="The retry was refused">
        <p>{withoutCodes(retry.error.message)}</p>
        <div className="row">
          {waysForward.map((resolution) => (
            <button key={resolution} onClick={() => onResolve(resolution)}>
              Resolve as “{RESOLUTIONS[resolution].label}”
            </button>
          ))}
          <button onClick={onCancel} autoFocus>
            Leave it for now
          </button>
        </div>
      </Notice>
    );
  }
  return (
    <Form action={retry} read={(field) => field('note')} submit={`${verb} now`} onCancel={onCancel}>
      <p className="muted">Only what is missing is done. Nobody is charged, and nothing is fulfilled twice.</p>
      <NoteField />
    </Form>
  );
}
