import { setTimeout as sleep } from 'node:timers/promises';

/** SQLSTATEs for: connection, read-only or timed-out transaction, login, missing database, resources, shutdown, I/O. */
const OUTAGE_STATES = /^(08|25006|25P03|28|3D|53|55|57|58)/;
const SOCKET_ERRORS = /^E(?!RR_)[A-Z_]+$/;
/** `pg` and TypeORM give their own connection errors no code. */
const DRIVER_MESSAGES = /connect|timeout|not queryable|already released/i;

/** The database is down or slow, as opposed to objecting to what it was asked. */
export function isDatabaseOutage(error: unknown): boolean {
  const { code, message } = (error ?? {}) as { code?: unknown; message?: unknown };
  if (typeof code === 'string') return OUTAGE_STATES.test(code) || SOCKET_ERRORS.test(code);
  return typeof message === 'string' && DRIVER_MESSAGES.test(message);
}

/** Repeats a write through up to half a minute of outage, or until `stopping`. */
export async function persistently<T>(write: () => Promise<T>, stopping: AbortSignal): Promise<T> {
  for (let triesLeft = 60; ; triesLeft -= 1) {
    try {
      return await write();
    } catch (error) {
      if (triesLeft === 0 || stopping.aborted || !isDatabaseOutage(error)) throw error;
      await sleep(500);
    }
  }
}
