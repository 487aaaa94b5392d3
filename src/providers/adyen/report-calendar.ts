import { LRUCache } from 'lru-cache';
import { DateTime } from 'luxon';
import { HOUR, MINUTE } from '../../clock.js';
import type { Window } from '../provider.js';
import { wholeDay } from './report-names.js';

/** Hours from UTC. CST, IST and BST are left out: each names several zones. */
// prettier-ignore
const ABBREVIATIONS = new Map(Object.entries({
  UTC: 0, GMT: 0, WET: 0, WEST: 1, CET: 1, CEST: 2, EET: 2, EEST: 3, BRT: -3, EST: -5, EDT: -4, CDT: -5, MST: -7,
  MDT: -6, PST: -8, PDT: -7, SGT: 8, HKT: 8, JST: 9, AEST: 10, AEDT: 11, NZST: 12, NZDT: 13,
}));

/** Turns a report's local times into instants. The time zone is consulted once per hour of the report, not per row. */
export class ReportCalendar {
  private readonly hours: LRUCache<number, { offsetsMs: number[]; day: Window }>;

  constructor(zone: string) {
    this.hours = new LRUCache({
      max: 20_000,
      memoMethod: (hour) => {
        const local = DateTime.fromMillis(hour * HOUR, { zone: 'utc' }).setZone(zone, { keepLocalTime: true });
        return { offsetsMs: local.getPossibleOffsets().map(({ offset }) => offset * MINUTE), day: wholeDay(local) };
      },
    });
  }

  /**
   * The row's own abbreviation decides where we know it, which also tells apart the two hours when clocks go back.
   * `day` is null if the row is in another zone than the account's, since its days are then not ours.
   */
  locate(wallClock: number, abbreviation: string): { at: Date; day: Window | null } {
    const { offsetsMs, day } = this.hours.memo(Math.floor(wallClock / HOUR));
    const statedHours = ABBREVIATIONS.get(abbreviation.toUpperCase());
    const offsetMs = statedHours === undefined ? (offsetsMs[0] ?? 0) : statedHours * HOUR;
    return { at: new Date(wallClock - offsetMs), day: offsetsMs.includes(offsetMs) ? day : null };
  }
}
