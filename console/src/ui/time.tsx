import { type ReactNode, useEffect, useState } from 'react';
import { useMe } from '../session/me';

const STYLES = {
  minute: { dateStyle: 'medium', timeStyle: 'short' },
  full: { dateStyle: 'medium', timeStyle: 'long' },
  day: { dateStyle: 'full' },
  clock: { timeStyle: 'medium' },
} satisfies Record<string, Intl.DateTimeFormatOptions>;
type Style = keyof typeof STYLES;

const formats = new Map<string, Intl.DateTimeFormat>();

export function formatTime(at: string, style: Style, timeZone: string): string {
  const key = `${style} ${timeZone}`;
  const format =
    formats.get(key) ?? new Intl.DateTimeFormat(undefined, { ...STYLES[style], hourCycle: 'h23', timeZone });
  formats.set(key, format);
  return format.format(new Date(at));
}

/** In the installation's time zone, so that colleagues and the month totals agree on the day. */
export function Time({ at, as = 'minute', children }: { at: string; as?: Style; children?: ReactNode }): ReactNode {
  const { timeZone } = useMe();
  return (
    <time dateTime={at} title={formatTime(at, 'full', timeZone)}>
      {children ?? formatTime(at, as, timeZone)}
    </time>
  );
}

/** The time since, such as `3 hours ago`. */
export function Age({ of, suffix = ' ago' }: { of: string; suffix?: string }): ReactNode {
  const minutes = Math.floor((useNow() - Date.parse(of)) / 60_000);
  return <Time at={of}>{minutes < 1 && suffix ? 'just now' : duration(minutes) + suffix}</Time>;
}

function duration(minutes: number): string {
  if (minutes < 1) return 'under a minute';
  if (minutes < 120) return `${minutes} min`;
  return minutes < 48 * 60 ? `${Math.floor(minutes / 60)} hours` : `${Math.floor(minutes / 60 / 24)} days`;
}

function useNow(): number {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), 30_000);
    return () => clearInterval(timer);
  }, []);
  return now;
}
