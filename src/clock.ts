export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

/** Every business deadline is measured on this clock, so that a test can move it. */
export class Clock {
  now(): Date {
    return new Date();
  }
}

export function after(instant: Date, ms: number): Date {
  return new Date(instant.getTime() + ms);
}
