import { setTimeout as sleep } from 'node:timers/promises';
import type { ServiceProcess } from '../test/support/service-process.js';

/** BENCH_NODE_FLAGS=--cpu-prof, for one, profiles each measured process. */
export const MEASURED = [
  '--import',
  import.meta.resolve('./report-usage.js'),
  ...(process.env.BENCH_NODE_FLAGS?.split(' ') ?? []),
];

export interface Usage {
  peakMb: number;
  cpuSeconds: number;
}

/** In the output of a process that was started with the `MEASURED` flags. */
export function usageIn(output: string): Usage | null {
  return JSON.parse(/^\{"peakMb".*/m.exec(output)?.[0] ?? 'null');
}

export async function usageOf(service: ServiceProcess): Promise<Usage> {
  const from = service.log.length;
  process.kill(service.pid, 'SIGUSR2');
  for (;;) {
    const usage = usageIn(service.log.slice(from));
    if (usage) return usage;
    await sleep(10);
  }
}
