import { type ReactNode, useRef, useState } from 'react';
import type { Case, Reason, Resolution } from '../api/types';
import { useMe } from '../session/me';
import { mayRetry, resolutionsFor } from '../session/permissions';
import { toast } from '../ui/toast';
import { AssignForm, NoteForm } from './hand-over-forms';
import { ResolveForm } from './resolve-form';
import { RetryForm, retryVerb } from './retry-form';

export interface CaseFormProps {
  of: Case;
  onDone: (confirmation: string) => void;
  onCancel: () => void;
}

type Action = 'retry' | 'resolve' | 'assign' | 'note';

/** Elsewhere a retry only takes another look, and is not the next step. */
const CURED_BY_RETRY: Reason[] = [
  'fulfilment_delayed',
  'fulfilment_failed',
  'provider_unreachable',
  'reconciliation_difference',
];

export function CaseActions({ of }: { of: Case }): ReactNode {
  const me = useMe();
  const [open, setOpen] = useState<{ action: Action; resolution?: Resolution } | null>(null);
  const buttons = useRef<HTMLDivElement>(null);

  const offered: [Action, string | false][] = [
    ['retry', of.retryable && mayRetry(me, of.reason) && retryVerb(of.reason)],
    ['resolve', resolutionsFor(me, of).length > 0 && 'Resolve'],
    ['assign', of.status !== 'closed' && 'Assign'],
    ['note', 'Add a note'],
  ];
  const close = (): void => {
    setOpen(null);
    buttons.current?.focus();
  };
  const form: CaseFormProps = {
    of,
    onCancel: close,
    onDone(confirmation) {
      toast(confirmation);
      close();
    },
  };

  return (
    <>
      <div className="row" ref={buttons} tabIndex={-1}>
        {offered.map(
          ([action, label]) =>
            label && (
              <button
                key={action}
                className={action === 'retry' && !open && CURED_BY_RETRY.includes(of.reason) ? 'primary' : undefined}
                aria-expanded={open?.action === action}
                onClick={() => setOpen(open?.action === action ? null : { action })}
              >
                {label}
              </button>
            ),
        )}
      </div>
      {open?.action === 'retry' && (
        <RetryForm {...form} onResolve={(resolution) => setOpen({ action: 'resolve', resolution })} />
      )}
      {open?.action === 'resolve' && <ResolveForm {...form} initial={open.resolution} />}
      {open?.action === 'assign' && <AssignForm {...form} />}
      {open?.action === 'note' && <NoteForm {...form} />}
    </>
  );
}
