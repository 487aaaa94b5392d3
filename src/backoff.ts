import { MINUTE, SECOND } from './clock.js';

const CEILING_MS = 10 * MINUTE;

/** From 1 s, doubling to 10 min. Up to a fifth is taken off at random, so that an outage's victims do not return as one. */
export function backoffMs(failures: number): number {
  return Math.round(Math.min(SECOND * 2 ** (failures - 1), CEILING_MS) * (1 - Math.random() / 5));
}
