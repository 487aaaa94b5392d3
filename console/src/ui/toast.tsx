import { type ReactNode, useEffect, useState } from 'react';

const SHOWN_MS = 6000;
const toasts = new EventTarget();

/** Confirms an action whose subject may have left the page because of it. */
export function toast(message: string): void {
  toasts.dispatchEvent(new CustomEvent('toast', { detail: message }));
}

export function Toast(): ReactNode {
  const [message, setMessage] = useState('');
  useEffect(() => {
    let timer: number | undefined;
    const show = (event: Event): void => {
      setMessage((event as CustomEvent<string>).detail);
      clearTimeout(timer);
      timer = setTimeout(() => setMessage(''), SHOWN_MS);
    };
    toasts.addEventListener('toast', show);
    return () => toasts.removeEventListener('toast', show);
  }, []);
  return <div role="status">{message && <p className="toast">{message}</p>}</div>;
}
