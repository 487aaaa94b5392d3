/** One line of the report. */
export interface Figure {
  what: string;
  /** One value per run. */
  ours: number[];
  peer?: number[];
  target?: string;
}

export function percentile(values: number[], share: number) {
  return values.toSorted((a, b) => a - b)[Math.ceil(share * values.length) - 1]!;
}

export const median = (values: number[]) => percentile(values, 0.5);

export async function repeat<T>(times: number, run: () => Promise<T>) {
  const results: T[] = [];
  while (results.length < times) results.push(await run());
  return results;
}

const number = new Intl.NumberFormat('en', { maximumSignificantDigits: 3 });

function withSpread(values: number[]) {
  const spread = `(${number.format(Math.min(...values))} to ${number.format(Math.max(...values))})`;
  return `${number.format(median(values))} ${values.length > 1 ? spread : ''}`;
}

export function print({ what, ours, peer, target }: Figure) {
  const beside = peer ? `peer ${withSpread(peer)}: ${number.format(median(ours) / median(peer))}x` : '';
  console.log(
    `${what.padEnd(52)} ${withSpread(ours).padEnd(28)} ${beside.padEnd(38)} ${target ? `target ${target}` : ''}`.trimEnd(),
  );
}
