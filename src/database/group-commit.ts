import { setTimeout as sleep } from 'node:timers/promises';
import { isDatabaseOutage } from './outage.js';

export interface GroupLimits {
  /** Items in one commit. */
  size: number;
  /** Commits under way at once. */
  concurrency?: number;
  /** Items not yet committed. One more is refused with `Overloaded`. */
  backlog?: number;
  /** A rest after each commit, for items that nobody is waiting on: the groups get larger, and fewer. */
  restMs?: number;
}

export class Overloaded extends Error {}

interface Waiter<Item, Result> {
  item: Item;
  resolve: (result: Result) => void;
  reject: (error: unknown) => void;
}

/**
 * Commits together whatever arrived while the last commit was under way. A lone item waits for nothing; under load one
 * round trip and one fsync serve hundreds.
 */
export class GroupCommit<Item, Result = void> {
  private readonly waiting: Waiter<Item, Result>[] = [];
  private committing = 0;

  /** `commit` is atomic, and gives one result per item, in their sequence, if it gives any. */
  constructor(
    private readonly commit: (items: Item[]) => Promise<Result[]> | Promise<void>,
    private readonly limits: GroupLimits,
  ) {}

  add(item: Item): Promise<Result> {
    if (this.waiting.length >= (this.limits.backlog ?? Infinity)) return Promise.reject(new Overloaded());
    return new Promise((resolve, reject) => {
      this.waiting.push({ item, resolve, reject });
      if (this.waiting.length === 1) this.commitSoon();
    });
  }

  /** After this turn of the event loop, so that requests that were read together are committed together. */
  private commitSoon(): void {
    setImmediate(() => {
      if (this.waiting.length === 0 || this.committing >= (this.limits.concurrency ?? 1)) return;
      this.committing += 1;
      void this.settle(this.waiting.splice(0, this.limits.size)).then(async () => {
        if (this.limits.restMs) await sleep(this.limits.restMs);
        this.committing -= 1;
        this.commitSoon();
      });
      if (this.waiting.length > 0) this.commitSoon();
    });
  }

  private async settle(group: Waiter<Item, Result>[]): Promise<void> {
    try {
      const results = (await this.commit(group.map(({ item }) => item))) as Result[] | undefined;
      for (const [index, { resolve }] of group.entries()) resolve(results?.[index] as Result);
    } catch (error) {
      if (group.length === 1 || isDatabaseOutage(error)) {
        for (const { reject } of group) reject(error);
        return;
      }
      // Some item is at fault. Halving finds it, and its neighbours go through.
      const half = group.length >> 1;
      await this.settle(group.slice(0, half));
      await this.settle(group.slice(half));
    }
  }
}
