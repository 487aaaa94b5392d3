import { Type } from 'class-transformer';
import {
  IsArray,
  IsIn,
  IsNotEmpty,
  IsObject,
  IsOptional,
  IsString,
  IsTimeZone,
  Matches,
  ValidateNested,
} from 'class-validator';
import { IsHttpUrl } from '../../config/is-http-url.js';
import { type Mode, SourceSettings } from '../../config/source-settings.js';

class BasicAuth {
  @Matches(/^[^:]+$/, { message: '$property must be text without a colon' })
  username!: string;

  @IsString()
  @IsNotEmpty()
  password!: string;
}

export class AdyenSettings extends SourceSettings {
  @Matches(/^[\w.-]{1,80}$/, { message: '$property must be the name of a merchant account' })
  account!: string;

  @IsObject()
  @ValidateNested()
  @Type(() => BasicAuth)
  basicAuth!: BasicAuth;

  /** No signed field shows whether an authorisation is also a capture, and a wrong guess gives goods away. */
  @IsIn(['automatic', 'manual'])
  capture!: 'automatic' | 'manual';

  /** Further payment methods that have no separate capture on this account. */
  @IsArray()
  @IsString({ each: true })
  capturedAtOnce: string[] = [];

  /** Of the account's reports. */
  @IsTimeZone()
  timeZone: string = 'Europe/Amsterdam';

  @IsOptional()
  @Matches(/^[ -~]+$/, { message: '$property must be an API key, on one line' })
  reportApiKey?: string;

  @IsOptional()
  @IsHttpUrl()
  reportUrl?: string;
}

export function objectionsTo(settings: AdyenSettings, mode: Mode): Record<string, string> {
  const objections: Record<string, string> = {};
  if (!settings.webhookSecrets.every((secret) => /^(?:[0-9a-f]{2}){16,}$/i.test(secret))) {
    objections.webhookSecrets = 'must be HMAC keys in hexadecimal, as the Customer Area shows them';
  }
  const { protocol, origin } = reportOrigin(settings, mode);
  const key = settings.reportUrl ? 'reportUrl' : 'apiUrl';
  if (mode === 'live' && protocol !== 'https:') objections[key] = 'must use https in live mode';
  if (origin === customerArea(mode === 'live' ? 'test' : 'live')) objections[key] = `is not Adyen's ${mode} host`;
  return objections;
}

export function reportOrigin(settings: AdyenSettings, mode: Mode): URL {
  return new URL(settings.reportUrl ?? settings.apiUrl ?? customerArea(mode));
}

export function customerArea(mode: Mode): string {
  return `https://ca-${mode}.adyen.com`;
}
