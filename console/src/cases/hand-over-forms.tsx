import { useMutation } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { api, dataOf } from '../api/client';
import { useMe } from '../session/me';
import { Field, Form, NoteField, Options } from '../ui/form';
import type { CaseFormProps } from './case-actions';

export function AssignForm({ of: { id }, onDone, onCancel }: CaseFormProps): ReactNode {
  const { name, owners } = useMe();
  const assign = useMutation({
    mutationFn: (owner: string) =>
      dataOf(api.POST('/v1/admin/cases/{id}/assign', { params: { path: { id } }, body: { owner } })),
    onSuccess: ({ owner }) => onDone(`Case ${id} now belongs to ${owner}.`),
  });
  return (
    <Form action={assign} read={(field) => field('owner')} submit="Hand over" onCancel={onCancel}>
      <Field label="New owner">
        <select name="owner" defaultValue={name} autoFocus>
          <Options of={owners} />
        </select>
      </Field>
    </Form>
  );
}

export function NoteForm({ of: { id }, onDone, onCancel }: CaseFormProps): ReactNode {
  const add = useMutation({
    mutationFn: (note: string) =>
      dataOf(api.POST('/v1/admin/cases/{id}/notes', { params: { path: { id } }, body: { note } })),
    onSuccess: () => onDone('The note was added.'),
  });
  return (
    <Form action={add} read={(field) => field('note')} submit="Save the note" onCancel={onCancel}>
      <NoteField />
    </Form>
  );
}
