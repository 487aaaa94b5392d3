import type { ReactNode } from 'react';
import type { Case } from '../api/types';
import { Status } from '../ui/status';
import { Age } from '../ui/time';
import { REASONS, RESOLUTIONS, withoutCodes } from '../words';
import { CaseActions } from './case-actions';
import { DifferenceFigures } from './difference';

/** What is wrong, whose it is, and what to do. */
export function CasePanel({ of }: { of: Case }): ReactNode {
  return (
    <article className="case">
      <div className="row">
        <h3>{REASONS[of.reason]}</h3>
        <Status of={of.status} />
        <span className="muted actions">
          Owner <strong>{of.owner}</strong> · raised <Age of={of.createdAt} />
        </span>
      </div>
      <p>{of.summary}</p>
      {of.reason === 'reconciliation_difference' && <DifferenceFigures of={of} />}
      <p className="next-step">
        <strong>{of.status === 'closed' ? 'Outcome' : 'Next step'}</strong>
        {of.status === 'closed' ? outcomeOf(of) : nextStepOf(of)}
      </p>
      <CaseActions of={of} />
    </article>
  );
}

function outcomeOf({ resolution, resolvedBy }: Case): string {
  return resolution ? `“${RESOLUTIONS[resolution].label}”, decided by ${resolvedBy ?? ''}.` : 'Its cause is gone.';
}

/** The API's retry of a difference is called Apply here. */
function nextStepOf({ nextStep }: Case): string {
  return withoutCodes(nextStep).replace(/^Retry to apply/, 'Apply');
}
