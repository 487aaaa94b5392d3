import { Readable } from 'node:stream';
import { Agent } from 'undici';
import { SECOND } from '../../clock.js';
import { ProviderUnavailable, type Spend, UnreadableReport } from '../provider.js';
import { isReportName } from './report-names.js';

const SILENCE_MS = 30 * SECOND;

/**
 * The address in REPORT_AVAILABLE is not signed, and the report key must never go where a forger points. So the address
 * is built from the configured host and the signed file name, and no redirect is followed.
 */
export class ReportDownloads {
  private readonly agent = new Agent({ headersTimeout: SILENCE_MS, bodyTimeout: SILENCE_MS });

  constructor(
    private readonly base: URL,
    private readonly account: string,
    private readonly apiKey: string,
  ) {}

  async open(reportName: string, spend: Spend): Promise<Readable> {
    if (!isReportName(reportName)) throw new UnreadableReport('That is not the name of a report that we read.');
    return spend(() => this.request(reportName));
  }

  close(): Promise<void> {
    return this.agent.destroy();
  }

  private async request(reportName: string): Promise<Readable> {
    const { origin, pathname } = this.base;
    const path = `${pathname.replace(/\/$/, '')}/reports/download/MerchantAccount/${this.account}/${reportName}`;
    const { statusCode, headers, body } = await this.agent
      .request({ origin, path, method: 'GET', headers: { 'x-api-key': this.apiKey } })
      .catch(() => {
        throw new ProviderUnavailable('unreachable');
      });
    if (statusCode === 200) return untilCutOff(body);

    await body.dump().catch(() => undefined);
    if (statusCode === 401 || statusCode === 403) throw new ProviderUnavailable('key_refused');
    if (statusCode === 429)
      throw new ProviderUnavailable('rate_limited', Number(headers['retry-after']) * SECOND || null);
    throw new ProviderUnavailable(statusCode >= 500 ? 'server_error' : 'unreadable_answer');
  }
}

/** A download that breaks off is an outage, and must not look like a shorter report. */
function untilCutOff(body: Readable): Readable {
  // The error reaches whoever reads the file, however late they start.
  body.on('error', () => undefined);
  async function* chunks(): AsyncGenerator<Buffer> {
    try {
      yield* body as AsyncIterable<Buffer>;
    } catch {
      throw new ProviderUnavailable('unreachable');
    }
  }
  return Readable.from(chunks(), { objectMode: false }).on('close', () => body.destroy());
}
