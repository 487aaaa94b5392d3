import createClient from 'openapi-fetch';
import { currentToken, signOut } from '../session/token';
import type { paths } from './schema';
import type { Schemas } from './types';

export const api = createClient<paths>();

api.use({
  onRequest({ request }) {
    if (!request.headers.has('authorization')) request.headers.set('authorization', `Bearer ${currentToken() ?? ''}`);
  },
  onResponse({ response }) {
    if (response.status === 401) signOut();
  },
});

export class ApiError extends Error {
  constructor(
    /** Zero if there was no answer. */
    readonly status: number,
    readonly code: string,
    detail: string,
  ) {
    super(detail);
  }
}

/** The body of a successful answer. Anything else is thrown as an `ApiError`. */
export async function dataOf<Data>(call: Promise<{ data?: Data; error?: unknown; response: Response }>): Promise<Data> {
  const { data, error, response } = await call.catch(() => {
    throw new ApiError(0, 'unreachable', 'Quittance did not answer. Check your connection.');
  });
  if (response.ok) return data as Data;
  // A proxy's error page is no problem document.
  const { code = 'unexpected', detail } = (error ?? {}) as Partial<Schemas['ProblemDetails']>;
  throw new ApiError(response.status, code, detail ?? `The server answered with status ${response.status}.`);
}
