import { afterEach } from '@jest/globals';
import { type ProcessOptions, ServiceProcess } from './service-process.js';
import type { World } from './world.js';

/** Gives a way to start real processes in a world. Those that a story leaves running are killed after it. */
export function useProcesses(world: World) {
  const started: ServiceProcess[] = [];
  afterEach(async () => {
    await Promise.all(started.splice(0).map((each) => each.kill()));
  });

  return async (options: Partial<ProcessOptions> = {}) => {
    const env = { ...world.environment(), ...options.env };
    const service = new ServiceProcess({ config: world.configFile(), ...options, env });
    started.push(service);
    await service.ready;
    return service;
  };
}
