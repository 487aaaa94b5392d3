import type { ProviderPayment } from '../provider-payment.js';
import type { ChangePage, JsonObject, Look, PaymentReader, Sight, Spend, Window } from '../provider.js';
import type { Listing, StripeApi } from './stripe-api.js';
import { lookAtMany } from './stripe-backlog.js';
import { readChanges } from './stripe-changes.js';
import type { Audience } from './stripe-events.js';
import { objectOf } from './stripe-ids.js';
import { SOURCE_EXPANSIONS } from './stripe-ledger.js';
import { chargeExpansions, lookAt, type Reading } from './stripe-look.js';
import { referenceIn } from './stripe-payment.js';

/** One read for each permission that the key needs. */
const PROBES: Listing<{ id: string }>[] = [
  (v1) => v1.paymentIntents.list({ limit: 1, expand: chargeExpansions('data.latest_charge.') }),
  (v1) => v1.checkout.sessions.list({ limit: 1 }),
  (v1) => v1.refunds.list({ limit: 1 }),
  (v1) => v1.disputes.list({ limit: 1 }),
  (v1) => v1.balanceTransactions.list({ limit: 1, expand: SOURCE_EXPANSIONS }),
  (v1) => v1.events.list({ limit: 1 }),
];

export class StripeReader implements PaymentReader {
  readonly kind = 'reader';

  constructor(
    private readonly api: StripeApi,
    private readonly audience: Audience,
  ) {}

  look(look: Look, spend: Spend): Promise<Sight> {
    return lookAt(look, this.reading(spend));
  }

  lookAtMany(looks: Look[], spend: Spend): AsyncIterable<ProviderPayment[]> {
    return lookAtMany(looks, this.reading(spend));
  }

  changes(window: Window, bookmark: JsonObject | null, spend: Spend): Promise<ChangePage> {
    return readChanges(window, bookmark, this.reading(spend));
  }

  returnedFrom(query: URLSearchParams): string | null {
    const intentId = query.get('payment_intent') ?? '';
    if (objectOf(intentId) === 'payment_intent') return intentId;
    const sessionId = query.get('session_id') ?? '';
    return objectOf(sessionId) === 'checkout.session' ? sessionId : null;
  }

  /** Stripe cannot search sessions, and its search of intents ignores letter case and may be up to an hour behind. */
  async findByOrder(orderReference: string, spend: Spend): Promise<string[]> {
    const { referenceKey } = this.audience;
    const query = `metadata[${quoted(referenceKey)}]:${quoted(orderReference)}`;
    const { items } = await this.api.page((v1, { limit }) => v1.paymentIntents.search({ query, limit }), spend);
    return items.filter((intent) => referenceIn(intent, referenceKey) === orderReference).map(({ id }) => id);
  }

  async probe(spend: Spend): Promise<void> {
    for (const listing of PROBES) await this.api.page(listing, spend);
  }

  private reading(spend: Spend): Reading {
    return { api: this.api, audience: this.audience, spend };
  }
}

function quoted(text: string): string {
  return `"${text.replace(/["\\]/g, '\\$&')}"`;
}
