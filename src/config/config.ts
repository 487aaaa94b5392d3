import { Transform, Type } from 'class-transformer';
import {
  IsBoolean,
  IsIn,
  IsInt,
  IsISO8601,
  IsOptional,
  IsString,
  IsTimeZone,
  Matches,
  Max,
  Min,
} from 'class-validator';
import { type Reason, STAFF_ROLES, type StaffRole } from '../reasons.js';
import { IsHttpUrl } from './is-http-url.js';
import { type Mode, MODES, type SourceSettings } from './source-settings.js';

export const ROLES = ['shop', 'monitor', ...STAFF_ROLES] as const;
export type Role = (typeof ROLES)[number];

/** The name of a person or team. */
export const OWNER_NAME = /^[^\p{Cc}\p{Cs}]{1,100}$/u;

export class GeneralSettings {
  @IsIn(MODES)
  mode!: Mode;

  @IsTimeZone()
  timeZone: string = 'UTC';

  /** Where staff reach this service, for links in notifications. */
  @IsOptional()
  @IsHttpUrl()
  publicUrl?: string;

  /** A Slack-compatible incoming webhook. */
  @IsOptional()
  @IsHttpUrl()
  notificationUrl?: string;

  /** A cron expression in `timeZone`, or `off`. */
  @IsString()
  reconciliationSchedule: string = '0 4 * * *';

  /** The floor is above the 30 days for which Adyen retries and Stripe resends. */
  @Type(() => Number)
  @IsInt()
  @Min(35)
  @Max(36_500)
  eventRetentionDays: number = 90;
}

export class TargetSettings {
  @IsHttpUrl()
  url!: string;

  @Matches(/^(whsec_)?(?:[A-Za-z0-9+/]{4}){8,}(?:[A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?$/, {
    message: '$property must be whsec_ followed by at least 24 random bytes in base64',
  })
  secret!: string;

  @IsOptional()
  @IsHttpUrl()
  checkUrl?: string;

  @IsOptional()
  @IsHttpUrl()
  revokeUrl?: string;

  @Transform(({ value }: { value: unknown }) => (value === 'true' || value === 'false' ? value === 'true' : value))
  @IsBoolean()
  idempotent: boolean = false;

  @Type(() => Number)
  @IsInt()
  @Min(50)
  @Max(120_000)
  timeoutMs: number = 15_000;

  @Type(() => Number)
  @IsInt()
  @Min(1)
  @Max(1024)
  concurrency: number = 16;

  @IsOptional()
  @IsISO8601({ strict: true, strictSeparator: true })
  @Matches(/T.*(Z|[+-]\d\d:\d\d)$/, {
    message: '$property must be an instant with a zone, such as 2027-03-01T09:00:00Z',
  })
  liveFrom?: string;
}

export class User {
  @Matches(OWNER_NAME, { message: '$property must be 1 to 100 characters' })
  name!: string;

  @IsIn(ROLES)
  role!: Role;

  @Matches(/^[!-~]{32,}$/, { message: '$property must be 32 or more characters, without spaces' })
  token!: string;
}

/** The validated configuration file together with the environment. Also its own injection token. */
export abstract class Config extends GeneralSettings {
  sources!: Map<string, SourceSettings>;
  targets!: Map<string, TargetSettings>;
  users!: User[];
  /** Who takes a team's cases, or one reason's. */
  owners!: Partial<Record<Reason | StaffRole, string>>;
  host!: string;
  /** Null where PORT is not set. */
  port!: number | null;
  /** Null for the embedded database. */
  databaseUrl!: string | null;
  redisUrl!: string | null;
}

/** The service cannot start as configured. The message is for its operator, and quotes no secret. */
export class ConfigError extends Error {}
