import { useMutation } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { api, dataOf } from '../api/client';
import type { Resolution, Schemas } from '../api/types';
import { useMe } from '../session/me';
import { resolutionsFor } from '../session/permissions';
import { Field, Form, NoteField } from '../ui/form';
import { RESOLUTIONS } from '../words';
import type { CaseFormProps } from './case-actions';

export function ResolveForm({ of, initial, onDone, onCancel }: CaseFormProps & { initial?: Resolution }): ReactNode {
  const [chosen, choose] = useState(initial);
  const resolve = useMutation({
    mutationFn: (body: Schemas['ResolveRequest']) =>
      dataOf(api.POST('/v1/admin/cases/{id}/resolve', { params: { path: { id: of.id } }, body })),
    onSuccess: () => onDone(`Case ${of.id} is closed.`),
  });

  return (
    <Form
      action={resolve}
      read={(field) => ({
        resolution: field('resolution') as Resolution,
        note: field('note'),
        orderReference: field('orderReference') || undefined,
      })}
      submit="Close the case"
      onCancel={onCancel}
    >
      <fieldset>
        <legend>Decision</legend>
        {resolutionsFor(useMe(), of).map((resolution, index) => (
          <label key={resolution} className="choice">
            <input
              type="radio"
              name="resolution"
              value={resolution}
              checked={chosen === resolution}
              onChange={() => choose(resolution)}
              required
              autoFocus={!initial && index === 0}
            />
            <span>
              {RESOLUTIONS[resolution].label}
              <small>{RESOLUTIONS[resolution].effect}</small>
            </span>
          </label>
        ))}
      </fieldset>
      {chosen === 'link_order' && (
        <Field label="Order reference">
          <input name="orderReference" required autoComplete="off" spellCheck={false} />
        </Field>
      )}
      <NoteField autoFocus={Boolean(initial)} />
    </Form>
  );
}
