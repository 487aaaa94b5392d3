import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import type { SimulatedProvider } from './simulated-provider.js';

export interface ApiRequest {
  method: string;
  path: string;
  query: URLSearchParams;
  headers: IncomingHttpHeaders;
  body: string;
  stale: boolean;
}

export interface ApiAnswer {
  status: number;
  headers?: Record<string, string>;
  /** A stream or string is sent as it is, and anything else as JSON. */
  body: unknown;
}

/** The loopback server behind each simulated provider: it counts requests and applies interference. */
export abstract class SimulatedApi {
  reads = 0;
  interfere: SimulatedProvider['interfere'] = null;
  private readonly server = createServer({ keepAliveTimeout: 60_000 }, (request, response) => {
    this.serve(request, response).catch(() => response.destroy());
  });

  protected abstract answer(request: ApiRequest): ApiAnswer;
  /** The provider's own error body for a status. */
  protected abstract errorBody(status: number): unknown;

  get url(): string {
    return `http://127.0.0.1:${(this.server.address() as AddressInfo).port}`;
  }

  async start(): Promise<void> {
    await once(this.server.listen(0, '127.0.0.1'), 'listening');
  }

  async stop(): Promise<void> {
    this.server.close().closeAllConnections();
    await once(this.server, 'close');
  }

  private async serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    this.reads += 1;
    const { method = 'GET', headers } = request;
    const { pathname: path, searchParams: query } = new URL(request.url ?? '/', 'http://simulator');
    const body = method === 'GET' ? '' : await text(request);
    const { status, retryAfterSeconds, holdUntil, stale = false } = this.interfere?.({ path, query }) ?? {};
    const answer: ApiAnswer =
      typeof status === 'number'
        ? { status, body: this.errorBody(status) }
        : this.answer({ method, path, query, headers, body, stale });
    const content =
      answer.body instanceof Readable || typeof answer.body === 'string' ? answer.body : JSON.stringify(answer.body);

    await holdUntil;
    if (status === 'reset') return void response.destroy();
    if (retryAfterSeconds !== undefined) response.setHeader('retry-after', retryAfterSeconds);
    response.writeHead(answer.status, { 'content-type': 'application/json', ...answer.headers });
    if (content instanceof Readable) content.pipe(response);
    else response.end(content);
  }
}
