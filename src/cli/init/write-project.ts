import { appendFileSync, existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { ConfigError } from '../../config/config.js';
import { DEFAULT_CONFIG_FILE, envFileBeside } from '../config-option.js';
import { configurationText, environmentText, type ProviderName } from './templates.js';

const IGNORED = ['.env', '.quittance'];

/** Gives what to tell the user, which holds no secret. */
export function writeProject(configFile: string, providers: ProviderName[]): string {
  const envFile = envFileBeside(configFile);
  // Another program's .env is not ours to add to, and its DATABASE_URL is not ours to use.
  const existing = [configFile, envFile].find((file) => existsSync(file));
  if (existing) {
    throw new ConfigError(
      `${existing} already exists, so nothing was written. To start afresh, name a new folder: --config FOLDER/quittance.yaml`,
    );
  }

  const environment = environmentText(providers);
  try {
    mkdirSync(dirname(configFile), { recursive: true });
    // First, so that the secrets are never there for git to see.
    ignoreInGit(join(dirname(configFile), '.gitignore'));
    writeFileSync(envFile, environment, { flag: 'wx', mode: 0o600 });
    writeFileSync(configFile, configurationText(providers), { flag: 'wx' });
  } catch (error) {
    throw new ConfigError(`Cannot write the configuration: ${(error as Error).message}`);
  }

  const blanks = environment.match(/^\w+(?==$)/gm) ?? [];
  const option = configFile === DEFAULT_CONFIG_FILE ? '' : `, each with --config ${configFile}`;
  return `Wrote ${configFile}, and its secrets to ${envFile}, which git will ignore. Next:
  1. In ${envFile}, fill in ${blanks.join(', ')}.
  2. In ${configFile}, point the target at your shop.
  3. Run quittance doctor, then quittance serve${option}.
`;
}

function ignoreInGit(file: string): void {
  const text = existsSync(file) ? readFileSync(file, 'utf8') : '';
  const missing = IGNORED.filter((pattern) => !text.split(/\r?\n/).includes(pattern));
  const lineBreak = text === '' || text.endsWith('\n') ? '' : '\n';
  if (missing.length > 0) appendFileSync(file, `${lineBreak}${missing.join('\n')}\n`);
}
