import { setTimeout as sleep } from 'node:timers/promises';
import type { EntityManager } from 'typeorm';
import { backoffMs } from '../backoff.js';
import { after, type Clock, HOUR, MINUTE, SECOND } from '../clock.js';
import { query, sql } from '../database/sql.js';
import { ProviderUnavailable, type Spend, type UnavailableCause } from '../providers/provider.js';

/** Slots are reserved this far ahead in one statement, so that a generous budget does not cost a statement per read. */
const BLOCK_MS = 50;

/** Some providers block the caller's address after repeated refused keys. */
const KEY_REFUSED_PAUSE_MS = MINUTE;

interface Pause {
  until: Date;
  reason: UnavailableCause;
}

/**
 * Spaces one source's reads evenly, across all processes, by handing out time slots from a row in PostgreSQL. Slots go
 * in the sequence asked for, so a caller with one read at a time, such as a reconciliation, never crowds out the rest.
 */
export class ReadBudget {
  private readonly intervalMs: number;
  private readonly blockSize: number;
  private block = { left: 0, nextAt: 0, endsAt: 0 };
  private reserving: Promise<void> | null = null;
  private pause: Pause | null = null;
  private refusals = 0;
  private keyWorks = false;
  private keyTrial: Promise<void> | null = null;

  constructor(
    private readonly db: EntityManager,
    private readonly clock: Clock,
    private readonly source: string,
    readsPerSecond: number,
  ) {
    this.intervalMs = SECOND / readsPerSecond;
    this.blockSize = Math.min(Math.ceil(BLOCK_MS / this.intervalMs), 1e6);
  }

  /** While the provider has told us to stay away, this rejects without asking it. */
  readonly spend: Spend = async (request) => {
    const waitMs = (await this.takeSlot()) - performance.now();
    if (waitMs >= 1) await sleep(waitMs);
    while (this.keyTrial) await this.keyTrial;
    this.respectPause();

    const answer = this.read(request);
    if (!this.keyWorks) this.keyTrial ??= this.awaitTrial(answer);
    return answer;
  };

  /** A restart may have brought a new key. */
  async forgiveRefusedKey(): Promise<void> {
    await query(
      this.db,
      sql`UPDATE read_budgets SET paused_until = null WHERE source = ${this.source} AND pause_reason = 'key_refused'`,
    );
  }

  private async read<T>(request: () => Promise<T>): Promise<T> {
    try {
      const answer = await request();
      [this.keyWorks, this.refusals] = [true, 0];
      return answer;
    } catch (error) {
      if (error instanceof ProviderUnavailable) {
        this.keyWorks = error.reason !== 'key_refused';
        await this.pauseAfter(error);
      }
      throw error;
    }
  }

  /** Until the key is known to work, reads go one at a time, so that a bad key is refused once and not by the dozen. */
  private async awaitTrial(answer: Promise<unknown>): Promise<void> {
    await Promise.race([answer.catch(() => undefined), sleep(SECOND, null, { ref: false })]);
    this.keyTrial = null;
  }

  private async takeSlot(): Promise<number> {
    this.respectPause();
    while (this.block.left === 0 || performance.now() > this.block.endsAt) {
      await (this.reserving ??= this.reserveBlock().finally(() => (this.reserving = null)));
      this.respectPause();
    }
    this.block.left -= 1;
    this.block.nextAt += this.intervalMs;
    return this.block.nextAt - this.intervalMs;
  }

  private async reserveBlock(): Promise<void> {
    const lengthMs = this.blockSize * this.intervalMs;
    const length = sql`${lengthMs}::float8 * interval '1 millisecond'`;
    const [budget] = await query<{ startsInMs: number; pausedUntil: Date | null; pauseReason: UnavailableCause }>(
      this.db,
      sql`INSERT INTO read_budgets AS budget (source, next_read_at) VALUES (${this.source}, clock_timestamp() + ${length})
          ON CONFLICT (source) DO UPDATE SET next_read_at = greatest(budget.next_read_at, clock_timestamp()) + ${length}
          RETURNING 1000 * date_part('epoch', next_read_at - ${length} - clock_timestamp()) AS starts_in_ms,
                    paused_until, pause_reason`,
    );
    const nextAt = performance.now() + Math.max(budget?.startsInMs ?? 0, 0);
    this.block = { left: this.blockSize, nextAt, endsAt: nextAt + lengthMs };
    if (budget?.pausedUntil) this.notePause({ until: budget.pausedUntil, reason: budget.pauseReason });
  }

  private respectPause(): void {
    const leftMs = (this.pause?.until.getTime() ?? 0) - this.clock.now().getTime();
    if (this.pause && leftMs > 0) throw new ProviderUnavailable(this.pause.reason, leftMs);
  }

  /** Only a refusal of the whole account pauses the source. A 5xx may be about one payment, which must block no other. */
  private async pauseAfter({ reason, retryAfterMs }: ProviderUnavailable): Promise<void> {
    if (reason !== 'rate_limited' && reason !== 'key_refused') return;
    const now = this.clock.now();
    // Reads that were under way together are refused together, and count as one.
    if (!this.pause || this.pause.until <= now) this.refusals += 1;
    const defaultMs =
      reason === 'key_refused'
        ? Math.max(KEY_REFUSED_PAUSE_MS, backoffMs(this.refusals + 6))
        : Math.min(backoffMs(this.refusals), MINUTE);
    const until = after(now, Math.min(retryAfterMs ?? defaultMs, HOUR));
    this.notePause({ until, reason });
    await query(
      this.db,
      sql`UPDATE read_budgets SET paused_until = greatest(paused_until, ${until}), pause_reason = ${reason}
          WHERE source = ${this.source}`,
    );
  }

  private notePause(pause: Pause): void {
    if (!this.pause || pause.until > this.pause.until) this.pause = pause;
  }
}
