import { Pool } from 'undici';
import { SECOND } from '../../clock.js';
import { type Fields, parseFields } from '../fields.js';
import { ProviderUnavailable, type Spend, type UnavailableCause } from '../provider.js';

const TIMEOUT_MS = 10 * SECOND;
/** The largest documented answer is a page of 100 refunds, each with 16 KiB of metadata. */
const MAX_ANSWER_BYTES = 4 * 1024 * 1024;

type Query = Record<string, string>;

/** OrsunPay's API, as far as it can be read. The key could also move money, so nothing here sends anything but GET. */
export class OrsunPayApi {
  private readonly pool: Pool;
  private readonly basePath: string;

  constructor(
    url: URL,
    private readonly apiKey: string,
  ) {
    this.pool = new Pool(url.origin, { maxResponseSize: MAX_ANSWER_BYTES });
    this.basePath = `${url.pathname.replace(/\/(v1\/?)?$/, '')}/v1`;
  }

  /** Null if there is no such object, or it is another merchant's, or the other mode's. */
  async find(path: string, query: Query, spend: Spend): Promise<Fields | null> {
    const { status, body } = await spend(() => this.request(path, query));
    const answer = parseFields(body);
    if (status === 200) return answer;
    // A proxy's own 404 page says nothing about the payment.
    if (status === 404 && answer.statusCode === 404) return null;
    throw new ProviderUnavailable('unreadable_answer');
  }

  async list(path: string, query: Query, spend: Spend): Promise<Fields & { data: unknown[] }> {
    const answer = await this.find(path, query, spend);
    if (!Array.isArray(answer?.data)) throw new ProviderUnavailable('unreadable_answer');
    return { ...answer, data: answer.data };
  }

  close(): Promise<void> {
    return this.pool.destroy();
  }

  /** Rejects for what concerns the whole source. It never retries: repeating a refused key gets our address blocked. */
  private async request(path: string, query: Query): Promise<{ status: number; body: Buffer }> {
    const timeout = new AbortController();
    const timer = setTimeout(() => timeout.abort(), TIMEOUT_MS);
    try {
      const { statusCode, headers, body } = await this.pool.request({
        method: 'GET',
        path: this.basePath + path,
        query,
        headers: { 'x-api-key': this.apiKey, accept: 'application/json' },
        signal: timeout.signal,
      });
      const bytes = Buffer.from(await body.arrayBuffer());
      const cause = causeOf(statusCode);
      if (cause) throw new ProviderUnavailable(cause, retryAfterMs(headers['retry-after']));
      return { status: statusCode, body: bytes };
    } catch (error) {
      throw error instanceof ProviderUnavailable ? error : new ProviderUnavailable('unreachable');
    } finally {
      clearTimeout(timer);
    }
  }
}

function causeOf(status: number): UnavailableCause | null {
  if (status === 429) return 'rate_limited';
  if (status === 401 || status === 403) return 'key_refused';
  return status >= 500 ? 'server_error' : null;
}

/** OrsunPay gives whole seconds. */
function retryAfterMs(header: string | string[] | undefined): number | null {
  return typeof header === 'string' && /^\d{1,5}$/.test(header) ? Number(header) * SECOND : null;
}
