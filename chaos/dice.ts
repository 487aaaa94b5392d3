import { hash } from 'node:crypto';

/** Seeded chance. Each customer and each kind of fault has dice of its own, so that timing cannot change who gets which throw. */
export class Dice {
  private throws = 0;

  constructor(private readonly seed: string) {}

  for(name: string | number) {
    return new Dice(`${this.seed}/${name}`);
  }

  /** From `low` up to, but without, `high`. */
  between(low: number, high: number) {
    const fraction = parseInt(hash('sha1', `${this.seed}#${this.throws++}`).slice(0, 12), 16) / 2 ** 48;
    return low + fraction * (high - low);
  }

  chance(probability: number) {
    return this.between(0, 1) < probability;
  }

  pick<T>(choices: readonly T[]): T {
    return choices[Math.floor(this.between(0, choices.length))];
  }

  weighted<T extends { weight: number }>(choices: readonly T[]): T {
    let left = this.between(0, 1) * choices.reduce((total, { weight }) => total + weight, 0);
    return choices.find(({ weight }) => (left -= weight) < 0)!;
  }
}
