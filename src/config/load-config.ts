import { readFile } from 'node:fs/promises';
import { plainToInstance } from 'class-transformer';
import { isObject, validateSync } from 'class-validator';
import { validateCronExpression } from 'cron';
import { LineCounter, parseDocument } from 'yaml';
import { PROVIDERS } from '../providers/registry.js';
import { REASONS, STAFF_ROLES } from '../reasons.js';
import { describeViolations } from '../violations.js';
import { type Config, ConfigError, GeneralSettings, OWNER_NAME, TargetSettings, User } from './config.js';
import type { Mode, SourceSettings } from './source-settings.js';

type Environment = Record<string, string | undefined>;
type Block = Record<string, unknown>;

/** Names appear in URLs, metrics and webhook ids. */
const NAME = /^[A-Za-z0-9][\w-]{0,63}$/;

export async function loadConfig(file: string, env: Environment = process.env): Promise<Config> {
  const text = await readFile(file, 'utf8').catch((error: unknown) => {
    throw new ConfigError(`Cannot read the configuration: ${(error as Error).message}`);
  });
  // The parser's pretty errors quote the line, which may hold a secret.
  const lineCounter = new LineCounter();
  const document = parseDocument(text, { lineCounter, prettyErrors: false });
  const [error] = document.errors;
  if (error) {
    const { line } = lineCounter.linePos(error.pos[0]);
    throw new ConfigError(
      `${file}, line ${line}: not valid YAML (${error.code}). Inside { } or [ ], quote "\${NAME}".`,
    );
  }
  return parseConfig(document.toJS(), env);
}

/** Reports every fault at once, each by its key. */
export function parseConfig(document: unknown, env: Environment): Config {
  const reader = new ConfigReader(env);
  const { sources, targets, users, owners, ...rest } = reader.block('the file', reader.expand('', document));
  reader.stopOnFaults();

  const general = reader.settings('', GeneralSettings, rest);
  const config: Config = Object.assign(general, {
    sources: reader.named('sources', sources, (key, block) => reader.source(key, block, general.mode)),
    targets: reader.named('targets', targets ?? {}, (key, block) => reader.settings(key, TargetSettings, block)),
    users: reader.users(users ?? []),
    owners: reader.owners(owners ?? {}),
    host: env.HOST || '127.0.0.1',
    port: env.PORT ? Number(env.PORT) : null,
    databaseUrl: env.DATABASE_URL || null,
    redisUrl: env.REDIS_URL || null,
  });
  reader.checkWhole(config);
  reader.stopOnFaults();
  return config;
}

class ConfigReader {
  private readonly faults: string[] = [];

  constructor(private readonly env: Environment) {}

  stopOnFaults(): void {
    if (this.faults.length > 0) throw new ConfigError(['The configuration is not valid:', ...this.faults].join('\n  '));
  }

  /** Runs after parsing, so that a variable's value can never be read as YAML. A key left blank counts as absent. */
  expand(key: string, value: unknown): unknown {
    if (Array.isArray(value)) return value.map((item, index) => this.expand(`${key}[${index}]`, item));
    if (isObject(value)) {
      const filled = Object.entries(value).filter(([, item]) => item !== null);
      return Object.fromEntries(filled.map(([name, item]) => [name, this.expand(key ? `${key}.${name}` : name, item)]));
    }
    if (typeof value !== 'string') return value;
    return value.replace(/\$\{(\w+)\}/g, (_, name: string) => {
      this.require(Boolean(this.env[name]), `${key} needs the environment variable ${name}, which is unset or empty`);
      return this.env[name] ?? '';
    });
  }

  block(key: string, value: unknown): Block {
    return this.require(isObject(value), `${key} must be a mapping of keys to values`) ? (value as Block) : {};
  }

  settings<T extends object>(key: string, shape: new () => T, value: unknown): T {
    const settings = plainToInstance(shape, this.block(key, value));
    const violations = validateSync(settings, { whitelist: true, forbidNonWhitelisted: true, stopAtFirstError: true });
    this.faults.push(...describeViolations(violations, key));
    return settings;
  }

  named<T>(key: string, value: unknown, read: (key: string, block: unknown) => T): Map<string, T> {
    return new Map(
      Object.entries(this.block(key, value)).map(([name, block]) => {
        this.require(NAME.test(name), `${key}.${name} must be named with up to 64 letters, digits, - and _`);
        return [name, read(`${key}.${name}`, block)];
      }),
    );
  }

  source(key: string, value: unknown, mode: Mode): SourceSettings {
    const definition = PROVIDERS.get(this.block(key, value).provider as string);
    if (!definition) {
      this.faults.push(`${key}.provider must be one of: ${[...PROVIDERS.keys()].join(', ')}`);
      return value as SourceSettings;
    }
    const faultsBefore = this.faults.length;
    const settings = this.settings(key, definition.settings, value);
    this.require(mode !== 'live' || !/^http:/i.test(settings.apiUrl ?? ''), `${key}.apiUrl must be https in live mode`);
    if (this.faults.length === faultsBefore) {
      const objections = Object.entries(definition.objections(settings, mode));
      this.faults.push(...objections.map(([name, objection]) => `${key}.${name}: ${objection}`));
    }
    return settings;
  }

  users(value: unknown): User[] {
    if (!this.require(Array.isArray(value), 'users must be a list')) return [];
    const users = (value as unknown[]).map((user, index) => this.settings(`users[${index}]`, User, user));
    users.forEach(({ token }, index) => {
      const first = users.findIndex((other) => other.token === token);
      this.require(first === index, `users[${index}].token is also the token of users[${first}]`);
    });
    return users;
  }

  owners(value: unknown): Config['owners'] {
    const owners = this.block('owners', value);
    for (const [key, owner] of Object.entries(owners)) {
      this.require(
        [...STAFF_ROLES, ...REASONS].some((known) => known === key),
        `owners.${key} is neither a team nor a reason`,
      );
      this.require(typeof owner === 'string' && OWNER_NAME.test(owner), `owners.${key} must be a name`);
    }
    return owners;
  }

  checkWhole({ mode, sources, port, databaseUrl, redisUrl, reconciliationSchedule: schedule }: Config): void {
    this.require(sources.size > 0, 'sources must name at least one source');
    this.require(
      schedule === 'off' || validateCronExpression(schedule).valid,
      'reconciliationSchedule must be a cron expression or off',
    );
    this.require(
      port === null || (Number.isInteger(port) && port >= 0 && port <= 65_535),
      'PORT must be a port number',
    );
    this.require(/^postgres(ql)?:\/\//.test(databaseUrl ?? 'postgres://'), 'DATABASE_URL must start with postgres://');
    this.require(/^rediss?:\/\//.test(redisUrl ?? 'redis://'), 'REDIS_URL must start with redis:// or rediss://');
    this.require(
      mode !== 'live' || databaseUrl !== null,
      'DATABASE_URL must be set in live mode: the embedded database does not fsync, so it could lose acknowledged events',
    );
  }

  private require(condition: boolean, fault: string): boolean {
    if (!condition) this.faults.push(fault);
    return condition;
  }
}
