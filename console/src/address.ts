// The address holds what a view shows, so that it can be shared. It is read raw, because the router's own hooks
// decode it once too often for a reference that contains a percent sign.
import { navigate, usePathname, useSearch } from 'wouter/use-browser-location';

type Params = Record<string, string | number | null | undefined>;

export function orderPath(reference: string): string {
  return `/orders/${encodeURIComponent(reference)}`;
}

export function useOrderReference(): string {
  return decodeURIComponent(usePathname().split('/')[3] ?? '');
}

export function useParams(): Partial<Record<string, string>> {
  return Object.fromEntries([...new URLSearchParams(useSearch())].filter(([, value]) => value));
}

export function withParams(path: string, params: Params): string {
  const given = Object.entries(params).flatMap(([name, value]) => (value ? [[name, String(value)]] : []));
  return given.length > 0 ? `${path}?${new URLSearchParams(given).toString()}` : path;
}

/** This page with some parameters changed. An empty one is removed. */
export function hereWith(changes: Params): string {
  return withParams(location.pathname, { ...Object.fromEntries(new URLSearchParams(location.search)), ...changes });
}

export function setParams(changes: Params): void {
  navigate(hereWith(changes));
}
