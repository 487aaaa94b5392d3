import type { ReactNode } from 'react';
import type { ApiError } from '../api/client';
import { Notice } from './notice';

interface Props<Data> {
  query: { data: Data | undefined; error: ApiError | null; refetch(): unknown };
  children: (data: Data) => ReactNode;
}

/** A query's loading and error states. What was loaded stays in view when a refresh fails, and is marked as old. */
export function Loaded<Data>({ query, children }: Props<Data>): ReactNode {
  const { data, error } = query;
  return (
    <>
      {error && (
        <Notice tone="bad" title={data === undefined ? 'This could not be loaded' : 'This may be out of date'}>
          <p>{error.message}</p>
          <button onClick={() => query.refetch()}>Try again</button>
        </Notice>
      )}
      {data !== undefined ? children(data) : !error && <Loading />}
    </>
  );
}

function Loading(): ReactNode {
  return (
    <div className="loading" role="status" aria-label="Loading">
      <span />
      <span />
      <span />
    </div>
  );
}

export function Empty({ title, children }: { title: string; children?: ReactNode }): ReactNode {
  return (
    <div className="empty">
      <strong>{title}</strong>
      {children && <p>{children}</p>}
    </div>
  );
}
