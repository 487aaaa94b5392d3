import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Option } from 'commander';
import { type Config, ConfigError } from '../config/config.js';

export function configOption(): Option {
  return new Option('--config <file>', 'the YAML configuration; a .env beside it is read too').default(
    'quittance.yaml',
  );
}

export function envFileBeside(configFile: string): string {
  return join(dirname(configFile), '.env');
}

/** Variables that are already set win over those of the `.env`. */
export async function readConfig(file: string): Promise<Config> {
  const envFile = envFileBeside(file);
  try {
    if (existsSync(envFile)) process.loadEnvFile(envFile);
  } catch {
    throw new ConfigError(`Cannot read ${envFile}. It must be a file that this user may read.`);
  }
  const { loadConfig } = await import('../config/load-config.js');
  return loadConfig(file);
}
