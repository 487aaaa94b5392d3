import { statSync } from 'node:fs';
import { type Config, ConfigError } from '../../config/config.js';
import { envFileBeside, readConfig } from '../config-option.js';
import { checkDatabase } from './check-database.js';
import { checkRedis } from './check-redis.js';
import { checkSource } from './check-source.js';
import { checkTarget } from './check-target.js';
import { failure, type Finding, ok, warning } from './finding.js';

/** The checks are independent of each other, so that one run shows every fault. */
export async function examine(configFile: string): Promise<Finding[]> {
  let config: Config;
  try {
    config = await readConfig(configFile);
  } catch (error) {
    if (!(error instanceof ConfigError)) throw error;
    const mend = `Edit ${configFile} or ${envFileBeside(configFile)}; quittance init writes both. The other checks wait for this.`;
    return [failure('configuration', error.message, mend)];
  }

  const findings = await Promise.all([
    checkDatabase(config),
    checkRedis(config.redisUrl),
    ...[...config.sources].map(([name, settings]) => checkSource(name, settings, config.mode)),
    ...[...config.targets].map(([name, settings]) => checkTarget(name, settings, config.mode)),
  ]);
  return [...reviewConfiguration(configFile, config), ...findings.flat()];
}

/** What is valid, but seldom meant. */
function reviewConfiguration(file: string, { mode, users, targets, notificationUrl }: Config): Finding[] {
  const subject = 'configuration';
  const findings = [ok(subject, `${file} is valid, in ${mode} mode.`)];
  const envFile = envFileBeside(file);
  const permissions = statSync(envFile, { throwIfNoEntry: false })?.mode ?? 0;
  if (process.platform !== 'win32' && permissions & 0o004) {
    findings.push(warning(subject, `Every user of this machine can read ${envFile}.`, `chmod 600 ${envFile}`));
  }
  for (const [role, duty] of Object.entries({ shop: 'register an order', ops: 'retry a case' })) {
    if (users.some((user) => user.role === role)) continue;
    findings.push(warning(subject, `Nobody can ${duty}.`, `Under users, add one with the role ${role}.`));
  }
  if (targets.size === 0) {
    findings.push(warning(subject, 'Orders registered now will never be fulfilled.', 'Under targets, add your shop.'));
  }
  if (mode === 'live' && !notificationUrl) {
    findings.push(warning(subject, 'Nobody is told when a case opens.', 'Set notificationUrl, or alert on /metrics.'));
  }
  return findings;
}
