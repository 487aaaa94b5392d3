import { useMutation } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { api, dataOf } from '../api/client';
import type { Schemas } from '../api/types';
import { useMe } from '../session/me';
import { DialogButton } from '../ui/dialog';
import { Field, Form, Options } from '../ui/form';
import { Notice } from '../ui/notice';

export function RecheckButton({ reference }: { reference: string }): ReactNode {
  return (
    <DialogButton label="Ask the providers">{(close) => <Recheck reference={reference} close={close} />}</DialogButton>
  );
}

function Recheck({ reference, close }: { reference: string; close: () => void }): ReactNode {
  const { sources } = useMe();
  const recheck = useMutation({
    mutationFn: (body: Schemas['RecheckRequest']) =>
      dataOf(api.POST('/v1/admin/orders/{reference}/recheck', { params: { path: { reference } }, body })),
  });

  if (recheck.data) {
    const { summary, differences, unasked } = recheck.data;
    return (
      <Notice tone={differences > 0 || unasked.length > 0 ? 'warn' : 'good'}>
        <p>{summary}</p>
        <button onClick={close} autoFocus>
          Back to the order
        </button>
      </Notice>
    );
  }
  return (
    <Form
      action={recheck}
      read={(field) => ({
        source: field('source') || undefined,
        providerReference: field('providerReference').trim() || undefined,
      })}
      submit="Ask now"
      onCancel={close}
    >
      <p className="muted">
        This changes no order. If a webhook was lost, it opens a case with the provider’s figures.
      </p>
      <Field label="Source">
        <select name="source">
          <option value="">All sources</option>
          <Options of={sources.map(({ name }) => name)} />
        </select>
      </Field>
      <Field label="Payment id (optional)" hint="From the customer’s receipt, if they have one.">
        <input name="providerReference" autoComplete="off" spellCheck={false} />
      </Field>
    </Form>
  );
}
