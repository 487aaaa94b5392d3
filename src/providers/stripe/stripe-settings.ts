import { IsOptional, Matches } from 'class-validator';
import { SourceSettings, type Mode } from '../../config/source-settings.js';

export class StripeSettings extends SourceSettings {
  @Matches(/^[sr]k_(test|live)_[!-~]+$/, {
    message: '$property must be a restricted or secret Stripe key, starting rk_test_, rk_live_, sk_test_ or sk_live_',
  })
  apiKey!: string;

  /** Connect only: the connected account whose payments this source follows. */
  @IsOptional()
  @Matches(/^acct_\w+$/, { message: '$property must be a Stripe account id, starting acct_' })
  account?: string;

  /** The metadata key that names the order. */
  @Matches(/^[^[\]\p{Cc}]{1,40}$/u, {
    message: '$property must be a Stripe metadata key: 1 to 40 characters, without square brackets',
  })
  referenceKey: string = 'order_reference';
}

export function objectionsTo(settings: StripeSettings, mode: Mode): Record<string, string> {
  const objections: Record<string, string> = {};
  const keyMode = /^[sr]k_live_/.test(settings.apiKey) ? 'live' : 'test';
  if (keyMode !== mode) objections.apiKey = `is a ${keyMode} key, but the mode is ${mode}`;
  if (settings.webhookSecrets.some((secret) => /\s/.test(secret))) {
    objections.webhookSecrets = 'must not contain spaces or line breaks';
  }
  if (settings.apiUrl) {
    const { protocol, pathname } = new URL(settings.apiUrl);
    if (pathname !== '/') objections.apiUrl = 'must have no path';
    if (mode === 'live' && protocol !== 'https:') objections.apiUrl = 'must use https in live mode';
  }
  return objections;
}
