/** Counts what a run really did, so that its report is evidence that the faults happened. */
export class Tally {
  private readonly counts = new Map<string, number>();

  add(what: string, count = 1) {
    this.counts.set(what, this.of(what) + count);
  }

  /** Counts one, and passes the value through. */
  note<const T>(what: string, value: T): T {
    this.add(what);
    return value;
  }

  of(what: string) {
    return this.counts.get(what) ?? 0;
  }

  lines() {
    return [...this.counts]
      .sort(([a], [b]) => a.localeCompare(b))
      .map(([what, count]) => `${count.toLocaleString('en').padStart(11)}  ${what}`);
  }
}
