import { Agent as HttpAgent } from 'node:http';
import { Agent as HttpsAgent } from 'node:https';
import Stripe from 'stripe';
import { SECOND } from '../../clock.js';
import { isProviderId } from '../../references.js';
import { ProviderUnavailable, type Spend } from '../provider.js';
import { unreadable } from './stripe-amounts.js';
import type { StripeSettings } from './stripe-settings.js';

const TIMEOUT_MS = 10 * SECOND;
const PAGE_SIZE = 100;

export interface Page<T> {
  /** Newest first. */
  items: T[];
  /** The cursor of the next page, or null after the last. */
  next: string | null;
}

export interface Paging {
  limit: number;
  starting_after?: string;
}

/** One of the SDK's list calls, with all but its paging filled in. */
export type Listing<T> = (v1: Stripe['v1'], paging: Paging) => Promise<{ data: T[]; has_more: boolean }>;

/** The SDK, made to send exactly one request per read and to fail only as `ProviderUnavailable`. */
export class StripeApi {
  private readonly agent: HttpAgent;
  private readonly v1: Stripe['v1'];

  constructor({ apiKey, apiUrl = 'https://api.stripe.com', account }: StripeSettings) {
    const url = new URL(apiUrl);
    const secure = url.protocol === 'https:';
    // The SDK's own timeout starts only once a connection is made.
    this.agent = new (secure ? HttpsAgent : HttpAgent)({ keepAlive: true, timeout: TIMEOUT_MS });
    this.v1 = new Stripe(apiKey, {
      protocol: secure ? 'https' : 'http',
      host: url.hostname.replace(/^\[|\]$/g, ''),
      port: url.port || (secure ? 443 : 80),
      stripeAccount: account,
      httpClient: strictClient(this.agent),
      maxNetworkRetries: 0,
      timeout: TIMEOUT_MS,
      telemetry: false,
    }).v1;
  }

  /** Null if this key cannot see the object. */
  retrieve<T extends { id: string }>(
    id: string,
    request: (v1: Stripe['v1']) => Promise<T>,
    spend: Spend,
  ): Promise<T | null> {
    return spend(async () => {
      const answer = await this.send(request, 404);
      if (answer && answer.id !== id) throw unreadable();
      return answer;
    });
  }

  /** With `optional`, a list that the key has no permission for is empty. */
  page<T extends { id: string }>(
    listing: Listing<T>,
    spend: Spend,
    { after = null, optional = false }: { after?: string | null; optional?: boolean } = {},
  ): Promise<Page<T>> {
    const paging = { limit: PAGE_SIZE, starting_after: after ?? undefined };
    return spend(async () => {
      const list = await this.send((v1) => listing(v1, paging), optional ? 403 : null);
      if (!list) return { items: [], next: null };
      const { data: items, has_more: more } = list;
      if (!Array.isArray(items) || typeof more !== 'boolean') throw unreadable();
      if (!items.every((item: T | null) => isProviderId(item?.id))) throw unreadable();
      const last = items.at(-1)?.id ?? after;
      // A cursor that does not move would be followed for ever.
      if (more && last === after) throw unreadable();
      return { items, next: more ? last : null };
    });
  }

  async all<T extends { id: string }>(listing: Listing<T>, spend: Spend): Promise<T[]> {
    const items: T[] = [];
    let after: string | null = null;
    do {
      const page: Page<T> = await this.page(listing, spend, { after });
      items.push(...page.items);
      after = page.next;
    } while (after);
    return items;
  }

  close(): void {
    this.agent.destroy();
  }

  private async send<T>(request: (v1: Stripe['v1']) => Promise<T>, statusOfNothing: number | null): Promise<T | null> {
    try {
      return await request(this.v1);
    } catch (error) {
      if (!(error instanceof Stripe.errors.StripeError)) throw unreadable();
      const fromStripe = error.rawType === 'invalid_request_error';
      if (fromStripe && error.statusCode === statusOfNothing) return null;
      throw unavailable(error);
    }
  }
}

function unavailable(error: InstanceType<typeof Stripe.errors.StripeError>): ProviderUnavailable {
  const { statusCode = 0, headers } = error;
  const retryAfterSeconds = Number(headers?.['retry-after']);
  const retryAfterMs = retryAfterSeconds > 0 ? retryAfterSeconds * SECOND : null;
  if (error instanceof Stripe.errors.StripeConnectionError) return new ProviderUnavailable('unreachable');
  if (error instanceof Stripe.errors.StripeRateLimitError) return new ProviderUnavailable('rate_limited', retryAfterMs);
  if (statusCode === 401 || statusCode === 403) return new ProviderUnavailable('key_refused');
  return statusCode >= 500 ? new ProviderUnavailable('server_error', retryAfterMs) : unreadable();
}

/**
 * Left to itself, the SDK repeats a request on a closed connection even with retries off, takes any JSON without an
 * `error` key for success, forgets the status of a proxy's error page, never settles on a body like `"ok"`, and times
 * out only on silence.
 */
function strictClient(agent: HttpAgent): Stripe.HttpClient {
  const client = Stripe.createNodeHttpClient(agent);
  return {
    getClientName: () => client.getClientName(),
    async makeRequest(...request) {
      const deadline = Date.now() + TIMEOUT_MS;
      const response = await client.makeRequest(...request).catch(() => {
        throw new Error('No answer');
      });
      const parse = response.toJSON.bind(response);
      response.toJSON = async () => {
        const stream = response.getRawResponse() as { destroy(): void };
        const timer = setTimeout(() => stream.destroy(), deadline - Date.now());
        try {
          const succeeded = response.getStatusCode() === 200;
          const body: unknown = await (succeeded ? parse() : parse().catch(() => null));
          const isObject = typeof body === 'object' && body !== null;
          return isObject && (succeeded || 'error' in body) ? body : { error: {} };
        } finally {
          clearTimeout(timer);
        }
      };
      return response;
    },
  };
}
