import { createHash, randomUUID } from 'node:crypto';
import type { IncomingHttpHeaders } from 'node:http';
import { Webhook } from 'standardwebhooks';
import { Agent, type Dispatcher } from 'undici';
import { SECOND } from '../clock.js';
import type { TargetSettings } from '../config/config.js';
import type { Mode } from '../config/source-settings.js';
import type { CheckAnswer, SendAnswer } from './follow-answer.js';
import type { Fulfilment } from './fulfilment.js';

/** A call that is not on the wire this soon after its claim is never made: the lease must outlast it. */
export const START_WITHIN_MS = 4 * SECOND;

const MAX_ANSWER_BYTES = 16 * 1024;

export interface OrderContent {
  amountMinor: number;
  currency: string;
  /** As JSON text. */
  data: string | null;
}

type Exchange =
  { kind: 'answered'; status: number; retryAfterMs?: number; body: string } | { kind: 'unsent' | 'lost'; what: string };

/** Standard Webhooks calls to one target. It reports what is known of each call's fate, and never repeats one. */
export class TargetClient {
  private readonly signer: Webhook;
  // A connection that the shop closes just as we reuse it makes an outcome unknown, so we drop idle ones well before it would.
  private readonly agent = new Agent({
    keepAliveTimeout: SECOND,
    keepAliveMaxTimeout: SECOND,
    connect: { timeout: START_WITHIN_MS },
  });

  constructor(
    readonly settings: TargetSettings,
    private readonly mode: Mode,
  ) {
    this.signer = new Webhook(settings.secret);
  }

  async send(
    fulfilment: Fulfilment,
    { amountMinor, currency, data }: OrderContent,
    claimedAt: number,
  ): Promise<SendAnswer> {
    const { action, orderReference: reference, owedSince } = fulfilment;
    const url = action === 'fulfil' ? this.settings.url : this.settings.revokeUrl;
    if (!url) return { kind: 'refused', what: 'the target no longer has a revokeUrl' };

    const content = { reference, amountMinor, currency, data: JSON.parse(data ?? 'null') as unknown };
    const message = { type: `order.${action}`, timestamp: owedSince, data: content };
    const exchange = await this.post(url, this.webhookId(fulfilment, action), message, claimedAt);
    if (exchange.kind !== 'answered')
      return { kind: exchange.kind === 'lost' ? 'lost' : 'not_taken', what: exchange.what };

    const { status, retryAfterMs } = exchange;
    const what = `the shop answered ${status}`;
    if (status < 300) return { kind: 'accepted', what };
    if (status === 429 || status === 503) return { kind: 'not_taken', what, retryAfterMs };
    return { kind: status < 500 ? 'refused' : 'lost', what };
  }

  /** Asks whether the fulfilment's effect exists now. Before a revocation too, that is the question. */
  async check(fulfilment: Fulfilment): Promise<CheckAnswer> {
    if (!this.settings.checkUrl) return { kind: 'unanswered', what: 'the target has no checkUrl' };
    const data = { reference: fulfilment.orderReference, webhookId: this.webhookId(fulfilment, 'fulfil') };
    const message = { type: 'order.check', timestamp: new Date(), data };
    const exchange = await this.post(this.settings.checkUrl, `msg_${randomUUID()}`, message, Date.now());
    if (exchange.kind !== 'answered') return { kind: 'unanswered', what: exchange.what };

    const { status, retryAfterMs, body } = exchange;
    if (status !== 200) return { kind: 'unanswered', what: `the shop answered ${status}`, retryAfterMs };
    const exists = readDone(body);
    if (typeof exists === 'boolean') return { kind: 'checked', exists };
    return { kind: 'unanswered', what: 'the shop answered neither {"done": true} nor {"done": false}' };
  }

  close(): Promise<void> {
    return this.agent.destroy();
  }

  /** Derived rather than stored, so that it survives a restored backup. */
  private webhookId({ orderReference, target, generation }: Fulfilment, action: Fulfilment['action']): string {
    const identity = JSON.stringify([this.mode, orderReference, target, action, generation]);
    return `msg_${createHash('sha256').update(identity).digest('hex').slice(0, 32)}`;
  }

  private post(url: string, id: string, message: object, claimedAt: number): Promise<Exchange> {
    const body = JSON.stringify(message);
    const sentAt = new Date();
    const headers = {
      'content-type': 'application/json',
      'user-agent': 'Quittance',
      'webhook-id': id,
      'webhook-timestamp': String(Math.floor(sentAt.getTime() / SECOND)),
      'webhook-signature': this.signer.sign(id, sentAt, body),
    };
    const { origin, pathname, search } = new URL(url);
    return new Promise((resolve) => {
      const watcher = new CallWatcher(claimedAt + START_WITHIN_MS, this.settings.timeoutMs, resolve);
      this.agent.dispatch({ origin, path: pathname + search, method: 'POST', headers, body }, watcher);
    });
  }
}

/** Follows one call closely enough to tell "never left" from "left, and no answer". */
class CallWatcher implements Dispatcher.DispatchHandler {
  private timeout: NodeJS.Timeout | undefined;
  private head: { status: number; retryAfterMs?: number } | undefined;
  private body = '';

  constructor(
    private readonly startBy: number,
    private readonly timeoutMs: number,
    private readonly settle: (exchange: Exchange) => void,
  ) {}

  /** The socket is connected and the next thing to happen is the write: the last moment for a late worker to stand down. */
  onRequestStart(controller: Dispatcher.DispatchController): void {
    if (Date.now() > this.startBy) {
      controller.abort(new Error('the call could not be started in time'));
      return;
    }
    this.timeout = setTimeout(() => {
      controller.abort(new Error(`no answer came within ${this.timeoutMs} ms`));
    }, this.timeoutMs);
  }

  onResponseStart(_: Dispatcher.DispatchController, status: number, headers: IncomingHttpHeaders): void {
    if (status >= 200) this.head = { status, retryAfterMs: retryAfterMs(headers['retry-after']) };
  }

  onResponseData(controller: Dispatcher.DispatchController, chunk: Buffer): void {
    this.body += chunk.toString();
    if (this.body.length > MAX_ANSWER_BYTES) controller.abort(new Error('the answer is too long'));
  }

  onResponseEnd(): void {
    this.end('the answer had no status');
  }

  onResponseError(_: Dispatcher.DispatchController, error: Error & { code?: string }): void {
    const what = this.timeout ? 'the connection broke' : 'there was no connection';
    // The system's codes, such as ENOTFOUND or CERT_HAS_EXPIRED, tell ops where to look. Our HTTP client's own do not.
    if (error.code) this.end(error.code.startsWith('UND_') ? what : `${what} (${error.code})`);
    else this.end(error.message);
  }

  /** A status is an answer, even if its body then breaks off. */
  private end(what: string): void {
    clearTimeout(this.timeout);
    this.settle(
      this.head
        ? { kind: 'answered', ...this.head, body: this.body }
        : { kind: this.timeout ? 'lost' : 'unsent', what },
    );
  }
}

function retryAfterMs(header: unknown): number | undefined {
  if (typeof header !== 'string') return undefined;
  const ms = /^\d+$/.test(header) ? Number(header) * SECOND : Date.parse(header) - Date.now();
  return ms > 0 ? ms : undefined;
}

function readDone(body: string): unknown {
  try {
    return (JSON.parse(body) as { done?: unknown }).done;
  } catch {
    return undefined;
  }
}
