import { Option } from 'commander';
import type { Config } from '../config/config.js';

export function configOption(): Option {
  return new Option('--config <file>', 'the YAML configuration').default('quittance.yaml');
}

export async function readConfig(file: string): Promise<Config> {
  const { loadConfig } = await import('../config/load-config.js');
  return loadConfig(file);
}
