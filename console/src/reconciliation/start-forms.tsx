import { useMutation } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { api, dataOf } from '../api/client';
import type { Run, Schemas } from '../api/types';
import { Field, Form, Options } from '../ui/form';
import { toast } from '../ui/toast';

interface Props {
  sources: string[];
  initial?: string;
  close: () => void;
}

const DAY_MS = 86_400_000;
const LOOK_BACK_DAYS = [1, 7, 28];

export function StartForm({ close, ...choice }: Props): ReactNode {
  const start = useMutation({
    mutationFn: (body: Schemas['ReconciliationRequest']) => dataOf(api.POST('/v1/admin/reconciliations', { body })),
    onSuccess: confirmAnd(close),
  });
  return (
    <Form
      action={start}
      read={(field) => ({
        source: field('source'),
        from: field('days') ? new Date(Date.now() - Number(field('days')) * DAY_MS).toISOString() : undefined,
      })}
      submit="Start"
      onCancel={close}
    >
      <p className="muted">A run changes no order. It lists the differences, for a person to apply.</p>
      <SourceField {...choice} />
      <Field label="Period">
        <select name="days">
          <option value="">Whatever no run has covered</option>
          {LOOK_BACK_DAYS.map((days) => (
            <option key={days} value={days}>
              The last {days === 1 ? '24 hours' : `${days} days`}
            </option>
          ))}
        </select>
      </Field>
    </Form>
  );
}

export function UploadForm({ close, ...choice }: Props): ReactNode {
  const upload = useMutation({
    mutationFn: ({ source, file }: { source: string; file: File }) =>
      dataOf(
        api.POST('/v1/admin/sources/{source}/reports', {
          params: { path: { source }, query: { name: file.name } },
          headers: { 'content-type': 'text/csv' },
          // The generated type of a binary body is a string. The file itself is sent, so that it is never in memory.
          body: '',
          bodySerializer: () => file,
        }),
      ),
    onSuccess: confirmAnd(close),
  });
  return (
    <Form
      action={upload}
      read={(field, form) => ({ source: field('source'), file: form.get('file') as File })}
      submit="Upload"
      onCancel={close}
    >
      <SourceField {...choice} />
      <Field
        label="Report"
        hint="Adyen’s payment accounting or settlement details report, as CSV. Keep its file name, which says what day it covers."
      >
        <input name="file" type="file" accept=".csv,text/csv" required />
      </Field>
    </Form>
  );
}

function SourceField({ sources, initial }: Omit<Props, 'close'>): ReactNode {
  return (
    <Field label="Source">
      <select name="source" defaultValue={initial}>
        <Options of={sources} />
      </select>
    </Field>
  );
}

function confirmAnd(close: () => void): (run: Run) => void {
  return ({ source }) => {
    toast(`A reconciliation of ${source} has started.`);
    close();
  };
}
