// The token lives in this tab's session storage: it survives a reload, and goes when the tab is closed.
import { useSyncExternalStore } from 'react';

const KEY = 'quittance-token';
const listeners = new Set<() => void>();

export function currentToken(): string | null {
  return sessionStorage.getItem(KEY);
}

export function useToken(): string | null {
  return useSyncExternalStore(subscribe, currentToken);
}

export function signIn(token: string): void {
  sessionStorage.setItem(KEY, token);
  for (const listener of listeners) listener();
}

export function signOut(): void {
  if (!currentToken()) return;
  sessionStorage.removeItem(KEY);
  for (const listener of listeners) listener();
}

export function onSignOut(forget: () => void): void {
  subscribe(() => {
    if (!currentToken()) forget();
  });
}

function subscribe(listener: () => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}
