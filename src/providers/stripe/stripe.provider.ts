import type { Mode } from '../../config/source-settings.js';
import type { Delivery, Provider, ProviderDefinition, Reception } from '../provider.js';
import { StripeApi } from './stripe-api.js';
import { readEvent, type Audience } from './stripe-events.js';
import { objectOf } from './stripe-ids.js';
import { StripeReader } from './stripe-reader.js';
import { objectionsTo, StripeSettings } from './stripe-settings.js';
import { refusalOf } from './stripe-signature.js';

export const stripeProvider: ProviderDefinition<StripeSettings> = {
  settings: StripeSettings,
  objections: objectionsTo,
  connect: (settings, mode) => new StripeProvider(settings, mode),
};

class StripeProvider implements Provider {
  readonly acknowledgement = '{"received":true}';
  readonly payments: StripeReader;
  private readonly api: StripeApi;
  private readonly audience: Audience;

  constructor(
    private readonly settings: StripeSettings,
    mode: Mode,
  ) {
    this.audience = { live: mode === 'live', account: settings.account ?? null, referenceKey: settings.referenceKey };
    this.api = new StripeApi(settings);
    this.payments = new StripeReader(this.api, this.audience);
  }

  receive(delivery: Delivery, now: Date): Reception {
    const cause = refusalOf(delivery, this.settings.webhookSecrets, now);
    return cause ? { authentic: false, cause } : { authentic: true, events: [readEvent(delivery.body, this.audience)] };
  }

  dashboardUrl(providerReference: string): string | null {
    const object = objectOf(providerReference);
    if (object !== 'payment_intent' && object !== 'charge') return null;
    const { account, live } = this.audience;
    return `https://dashboard.stripe.com/${account ? `${account}/` : ''}${live ? '' : 'test/'}payments/${providerReference}`;
  }

  close(): Promise<void> {
    this.api.close();
    return Promise.resolve();
  }
}
