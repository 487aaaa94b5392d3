import { adyenProvider } from './adyen/adyen.provider.js';
import { orsunpayProvider } from './orsunpay/orsunpay.provider.js';
import type { ProviderDefinition } from './provider.js';
import { stripeProvider } from './stripe/stripe.provider.js';

/** The only place outside its own folder that names a provider. */
export const PROVIDERS = new Map<string, ProviderDefinition>([
  ['stripe', stripeProvider],
  ['adyen', adyenProvider],
  ['orsunpay', orsunpayProvider],
]);
