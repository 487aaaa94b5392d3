interface Dated {
  /** Unix seconds. */
  readonly created: number;
  /** Orders those of one second. */
  readonly serial: number;
}

export interface Range {
  /** Unix seconds, both included. */
  from: number;
  to: number;
  /** A page's cursor: only what is older counts. */
  after: Dated | null;
}

/** What a list endpoint pages through. It is sorted when read, since a story may turn the clock back. */
export class Timeline<T extends Dated> {
  private readonly items: T[] = [];
  private sorted = true;

  add(item: T): void {
    const last = this.items.at(-1);
    if (last && compare(last, item) > 0) this.sorted = false;
    this.items.push(item);
  }

  *newestFirst({ from, to, after }: Range): Iterable<T> {
    const { items } = this;
    if (!this.sorted) items.sort(compare);
    this.sorted = true;

    let [low, high] = [0, items.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      const item = items[middle];
      if (item && isWithin(item, { from: 0, to, after })) low = middle + 1;
      else high = middle;
    }
    for (let item = items[--low]; item && item.created >= from; item = items[--low]) yield item;
  }
}

export function isWithin(item: Dated, { from, to, after }: Range): boolean {
  return item.created >= from && item.created <= to && (!after || compare(item, after) < 0);
}

function compare(a: Dated, b: Dated): number {
  return a.created - b.created || a.serial - b.serial;
}
