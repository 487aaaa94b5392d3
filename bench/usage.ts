import { setTimeout as sleep } from 'node:timers/promises';
import type { ServiceProcess } from '../test/support/service-process.js';

/** BENCH_NODE_FLAGS=--cpu-prof, for one, profiles each measured process. */
export const MEASURED = [
  '--import',
  import.meta.resolve('./report-usage.js'),
  ...(process.env.BENCH_NODE_FLAGS?.split(' ') ?? []),
];

/** Of a process that was started with the `MEASURED` flags. */
export async function usageOf(service: ServiceProcess): Promise<{ peakMb: number; cpuSeconds: number }> {
  const from = service.log.length;
  process.kill(service.pid, 'SIGUSR2');
  for (;;) {
    const line = /^\{"peakMb".*/m.exec(service.log.slice(from));
    if (line) return JSON.parse(line[0]);
    await sleep(10);
  }
}
