import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { parseEnv } from 'node:util';
import { Option } from 'commander';
import { type Config, ConfigError } from '../config/config.js';

export const DEFAULT_CONFIG_FILE = 'quittance.yaml';

export function configOption(): Option {
  return new Option('--config <file>', 'the YAML configuration; a .env beside it is read too').default(
    DEFAULT_CONFIG_FILE,
  );
}

export function envFileBeside(configFile: string): string {
  return join(dirname(configFile), '.env');
}

/** Variables that are already set win over those of the `.env`. */
export async function readConfig(file: string): Promise<Config> {
  for (const [name, value] of Object.entries(readEnvFile(envFileBeside(file)))) process.env[name] ??= value;
  const { loadConfig } = await import('../config/load-config.js');
  return loadConfig(file);
}

function readEnvFile(file: string): NodeJS.Dict<string> {
  try {
    // Unlike process.loadEnvFile, the decoder drops a byte order mark, which would hide the first variable.
    return existsSync(file) ? parseEnv(new TextDecoder().decode(readFileSync(file))) : {};
  } catch {
    throw new ConfigError(`Cannot read ${file}. It must be a file that this user may read.`);
  }
}
