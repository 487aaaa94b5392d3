import { useMutation } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { api, ApiError, dataOf } from '../api/client';
import { Brand } from '../shell/brand';
import { Field, Form } from '../ui/form';
import { useTitle } from '../ui/page';
import { signIn } from './token';

const REFUSALS: Partial<Record<number, string>> = {
  401: 'That token is not known here. Check that you copied all of it.',
  403: 'That token belongs to a program. Sign in with a support, ops or finance token.',
};

export function SignIn(): ReactNode {
  useTitle('Sign in');
  const attempt = useMutation({
    mutationFn: verify,
    meta: { changesNothing: true },
    onSuccess: (_, token) => signIn(token),
  });
  return (
    <main className="entrance">
      <div className="card padded stack">
        <Brand />
        <h1>Sign in</h1>
        <Form action={attempt} submit="Sign in" read={(field) => field('token').trim()}>
          <Field
            label="Personal token"
            hint="Whoever runs Quittance gives you one. It is kept until you close this tab."
          >
            <input name="token" type="password" autoComplete="current-password" required autoFocus />
          </Field>
        </Form>
      </div>
    </main>
  );
}

async function verify(token: string): Promise<void> {
  try {
    // Anything else cannot be sent in a header.
    if (!/^[!-~]+$/.test(token)) throw new ApiError(401, 'unauthenticated', '');
    await dataOf(api.GET('/v1/admin/me', { headers: { authorization: `Bearer ${token}` } }));
  } catch (error) {
    const { status, code, message } = error as ApiError;
    throw new ApiError(status, code, REFUSALS[status] ?? message);
  }
}
