import { Clock } from '../../src/clock.js';

/** Runs like the real one, from wherever it has been moved to. */
export class TestClock extends Clock {
  private offsetMs = 0;

  override now() {
    return new Date(Date.now() + this.offsetMs);
  }

  advance(ms: number) {
    this.offsetMs += ms;
  }

  set(instant: Date | string) {
    this.offsetMs = new Date(instant).getTime() - Date.now();
  }
}
