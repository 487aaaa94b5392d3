import { Type } from 'class-transformer';
import { IsInt, Matches, Max, Min } from 'class-validator';
import { SourceSettings } from '../../config/source-settings.js';
import type { ProviderDefinition } from '../provider.js';
import { OrsunPayApi } from './orsunpay-api.js';
import { OrsunPayReader } from './orsunpay-reader.js';
import { readEvent } from './read-event.js';
import { signatureFault } from './verify-signature.js';

export class OrsunPaySettings extends SourceSettings {
  @Matches(/^[!-~]+$/, { message: '$property must be an OrsunPay API key, without spaces' })
  apiKey!: string;

  /** How long after its creation a sale is still reconciled. Each successful one costs a read in every run. */
  @Type(() => Number)
  @IsInt()
  @Min(1)
  @Max(3650)
  lookBackDays: number = 60;
}

export const orsunpayProvider: ProviderDefinition<OrsunPaySettings> = {
  settings: OrsunPaySettings,

  objections({ apiKey, apiUrl }, mode) {
    const isLiveKey = apiKey.startsWith('live_');
    return {
      ...(!apiUrl && { apiUrl: 'is required: OrsunPay assigns each merchant its own API address' }),
      ...(isLiveKey !== (mode === 'live') && { apiKey: `must be a ${mode}_ key in ${mode} mode` }),
    };
  },

  connect({ apiKey, apiUrl, webhookSecrets, lookBackDays }, mode) {
    if (!apiUrl) throw new Error('An OrsunPay source needs an apiUrl');
    const api = new OrsunPayApi(new URL(apiUrl), apiKey);
    return {
      receive(delivery, now) {
        const cause = signatureFault(delivery, webhookSecrets, now);
        return cause ? { authentic: false, cause } : { authentic: true, events: [readEvent(delivery.body, mode)] };
      },
      acknowledgement: '{"received":true}',
      payments: new OrsunPayReader(api, mode, lookBackDays),
      // The merchant cabinet's addresses are not documented.
      dashboardUrl: () => null,
      close: () => api.close(),
    };
  },
};
