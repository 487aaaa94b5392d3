import { SingleBar } from 'cli-progress';
import { SECOND } from '../../clock.js';

/** One source's bar. While a provider's pages are being read their number is unknown, and only the words move. */
export class Progress {
  private readonly bar = new SingleBar({
    format: '{bar} {duration_formatted} {words}',
    barsize: 20,
    clearOnComplete: true,
    noTTYOutput: true,
    notTTYSchedule: 5 * SECOND,
    linewrap: true,
  });

  constructor(private readonly source: string) {}

  show(done: number, total: number | null, summary: string): void {
    const payload = { words: `${this.source}: ${summary}` };
    if (!this.bar.isActive) this.bar.start(1, 0, payload);
    this.bar.update(total ? Math.min(done / total, 1) : 0, payload);
  }

  stop(): void {
    this.bar.stop();
  }
}
