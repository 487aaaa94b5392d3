import type { UseMutationResult } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import type { ApiError } from '../api/client';
import { withoutCodes } from '../words';
import { Notice } from './notice';

interface Props<Result, Input> {
  action: UseMutationResult<Result, ApiError, Input>;
  /** Turns the form's fields into the action's input. */
  read: (field: (name: string) => string, form: FormData) => Input;
  submit: string;
  onCancel?: () => void;
  children: ReactNode;
}

/** Sends once at a time, and keeps what was typed if the action fails. */
export function Form<Result, Input>({ action, read, submit, onCancel, children }: Props<Result, Input>): ReactNode {
  return (
    <form
      className="form"
      onSubmit={(event) => {
        event.preventDefault();
        const form = new FormData(event.currentTarget);
        if (!action.isPending) action.mutate(read((name) => (form.get(name) as string | null) ?? '', form));
      }}
    >
      {children}
      {action.error && <Notice tone="bad">{withoutCodes(action.error.message)}</Notice>}
      <div className="row">
        <button className="primary" aria-disabled={action.isPending}>
          {action.isPending ? `${submit}…` : submit}
        </button>
        {onCancel && (
          <button type="button" onClick={onCancel}>
            Cancel
          </button>
        )}
      </div>
    </form>
  );
}

export function Field({ label, hint, children }: { label: string; hint?: string; children: ReactNode }): ReactNode {
  return (
    <label className="field">
      <span>{label}</span>
      {children}
      {hint && <small>{hint}</small>}
    </label>
  );
}

export function NoteField({ autoFocus = true, initial }: { autoFocus?: boolean; initial?: string }): ReactNode {
  return (
    <Field label="Note">
      <textarea
        name="note"
        rows={2}
        maxLength={4000}
        placeholder="Why, for whoever reads the history later"
        defaultValue={initial}
        required
        autoFocus={autoFocus}
      />
    </Field>
  );
}

export function Options({ of }: { of: string[] }): ReactNode {
  return of.map((name) => <option key={name}>{name}</option>);
}
