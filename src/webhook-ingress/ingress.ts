import type { IncomingMessage, ServerResponse } from 'node:http';
import { Injectable } from '@nestjs/common';
import { Clock, SECOND } from '../clock.js';
import { Overloaded } from '../database/group-commit.js';
import { isDatabaseOutage } from '../database/outage.js';
import { HttpProblem, sendProblem } from '../http/problem.js';
import { log } from '../log.js';
import { type Source, Sources } from '../sources/sources.js';
import { DeliveryCounts, type Refusal, UNKNOWN_SOURCE } from './delivery-counts.js';
import { EventStore } from './event-store.js';

export const WEBHOOKS_PATH = '/webhooks/';

const MAX_BODY_BYTES = 1024 * 1024;

/** Of all bodies still arriving, none of which has been verified. */
const MAX_BUFFERED_BYTES = 64 * MAX_BODY_BYTES;

/** Real events are smaller than this, and are let through even while strangers have filled the buffers. */
const SMALL_BODY_BYTES = 64 * 1024;

/** About what it takes to hold a chunk, however few bytes are in it. */
const CHUNK_OVERHEAD_BYTES = 512;

/** For receiving and storing together. Adyen stops listening after ten seconds. */
const DEADLINE_MS = 8 * SECOND;

const REFUSALS: Record<Refusal, [status: number, detail: string]> = {
  unknown_source: [404, 'No source of this name is configured.'],
  body_too_large: [413, 'The body is larger than 1 MiB.'],
  body_too_slow: [408, 'The body did not arrive in time.'],
  body_compressed: [415, 'The body must not be compressed.'],
  format_unsupported: [
    400,
    "The body must be JSON in the provider's webhook format; SOAP and form posts are not supported.",
  ],
  signature_missing: [400, "The provider's signature is missing."],
  signature_malformed: [400, "The signature is not in the provider's form."],
  signature_mismatch: [400, 'The signature matches none of the configured secrets.'],
  timestamp_out_of_range: [400, "The signature's timestamp is more than five minutes from our clock."],
  credentials_wrong: [401, 'The Basic credentials are missing or wrong.'],
  not_stored: [503, 'The event could not be stored. Deliver it again.'],
};

/** Verify the bytes, commit, and only then say 200. It is served ahead of Express, which would cost more than all three. */
@Injectable()
export class Ingress {
  private bufferedBytes = 0;

  constructor(
    private readonly clock: Clock,
    private readonly sources: Sources,
    private readonly events: EventStore,
    private readonly counts: DeliveryCounts,
  ) {}

  handle(request: IncomingMessage, response: ServerResponse): void {
    if (request.method !== 'POST') {
      sendProblem(
        response.setHeader('allow', 'POST'),
        new HttpProblem(405, 'method_not_allowed', 'Webhooks are posted.'),
      );
      return;
    }
    const source = this.sources.find(/^\/webhooks\/([^/?]+)\/?(?:\?|$)/.exec(request.url ?? '')?.[1]);
    if (!source) {
      this.refuse(response, UNKNOWN_SOURCE, 'unknown_source');
      return;
    }

    const deadline = setTimeout(() => {
      this.refuse(response, source.name, request.complete ? 'not_stored' : 'body_too_slow');
    }, DEADLINE_MS);
    response.on('close', () => {
      clearTimeout(deadline);
    });
    this.readBody(request, response, source, (body) => void this.receive(source, request, body, response));
  }

  private async receive(
    source: Source,
    { headers }: IncomingMessage,
    body: Buffer,
    response: ServerResponse,
  ): Promise<void> {
    try {
      const reception = source.provider.receive({ headers, body }, this.clock.now());
      if (!reception.authentic) {
        this.refuse(response, source.name, reception.cause);
        return;
      }
      await this.events.store(source.name, reception.events, body);
    } catch (err) {
      if (!(err instanceof Overloaded || isDatabaseOutage(err)))
        log.error({ err, source: source.name }, 'A delivery was not stored');
      this.refuse(response, source.name, 'not_stored');
      return;
    }
    if (response.headersSent) return;
    this.counts.count(source.name, 'accepted');
    response.end(source.provider.acknowledgement);
  }

  private readBody(
    request: IncomingMessage,
    response: ServerResponse,
    { name }: Source,
    onBody: (body: Buffer) => void,
  ): void {
    const { 'content-encoding': encoding = 'identity', 'content-length': length } = request.headers;
    if (encoding !== 'identity' || Number(length) > MAX_BODY_BYTES) {
      this.refuse(response, name, encoding === 'identity' ? 'body_too_large' : 'body_compressed');
      return;
    }

    let chunks: Buffer[] = [];
    let size = 0;
    let heldBytes = 0;
    const letGo = (): void => {
      this.bufferedBytes -= heldBytes;
      [chunks, heldBytes] = [[], 0];
    };
    response.on('close', letGo);
    request.on('data', (chunk: Buffer) => {
      if (response.headersSent) return;
      chunks.push(chunk);
      size += chunk.length;
      heldBytes += chunk.length + CHUNK_OVERHEAD_BYTES;
      this.bufferedBytes += chunk.length + CHUNK_OVERHEAD_BYTES;
      if (size > MAX_BODY_BYTES) this.refuse(response, name, 'body_too_large');
      else if (heldBytes > SMALL_BODY_BYTES && this.bufferedBytes > MAX_BUFFERED_BYTES)
        this.refuse(response, name, 'not_stored');
    });
    request.on('end', () => {
      const body = chunks.length === 1 ? (chunks[0] as Buffer) : Buffer.concat(chunks);
      letGo();
      if (!response.headersSent) onBody(body);
    });
  }

  private refuse(response: ServerResponse, source: string, cause: Refusal): void {
    if (response.headersSent) return;
    this.counts.count(source, cause);
    const [status, detail] = REFUSALS[cause];
    if (status === 401) response.setHeader('www-authenticate', 'Basic realm="webhooks"');
    sendProblem(response, new HttpProblem(status, cause, detail));
  }
}
