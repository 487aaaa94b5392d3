import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { Webhook } from 'standardwebhooks';

const ROUTES = { 'order.fulfil': '/fulfil', 'order.revoke': '/revoke', 'order.check': '/check' } as const;
export type ShopCallType = keyof typeof ROUTES;

export interface ShopCall {
  type: ShopCallType;
  reference: string;
  webhookId: string;
  /** From `webhook-timestamp`, so in whole seconds. */
  signedAt: Date;
  data: Record<string, unknown>;
}

export interface ShopInterference {
  /** Answers with this instead of 200. `reset` drops the connection. */
  status?: number | 'reset';
  /** Whether the call takes effect. By default it does unless `status` is set to something other than 2xx. */
  act?: boolean;
  retryAfterSeconds?: number;
  /** The call takes effect at once, and its answer is held until this settles. */
  holdUntil?: Promise<unknown>;
  /** A string is sent as it is, and anything else as JSON. */
  body?: unknown;
}

export interface ShopTargetSettings {
  url: string;
  secret: string;
  checkUrl?: string;
  revokeUrl?: string;
}

interface Customer {
  hasAccess: boolean;
  effects: number;
  revocations: number;
  calls: ShopCall[];
}

/** One fulfilment target on loopback. Unless it is `idempotent`, it acts on every call, so a repeat shows as two effects. */
export class ShopSimulator {
  /** Asked about each authentic call, until it is set to null. */
  interfere: ((call: ShopCall) => ShopInterference | undefined) | null = null;
  onEffect: ((reference: string) => void) | null = null;

  private readonly secret = `whsec_${randomBytes(32).toString('base64')}`;
  private readonly webhook = new Webhook(this.secret);
  private readonly customers = new Map<string, Customer>();
  private readonly actedOn: Set<string> | null;
  private port = 0;
  private readonly server = createServer({ keepAliveTimeout: 60_000 }, (request, response) => {
    const chunks: Buffer[] = [];
    request.on('data', (chunk: Buffer) => chunks.push(chunk));
    request.on('end', () => {
      this.serve(request, Buffer.concat(chunks), response).catch(() => response.destroy());
    });
  });

  constructor({ idempotent = false }: { idempotent?: boolean } = {}) {
    this.actedOn = idempotent ? new Set() : null;
  }

  async start(): Promise<void> {
    if (this.server.listening) return;
    await once(this.server.listen(this.port, '127.0.0.1'), 'listening');
    this.port = (this.server.address() as AddressInfo).port;
  }

  async stop(): Promise<void> {
    if (!this.server.listening) return;
    this.server.close().closeAllConnections();
    await once(this.server, 'close');
  }

  /** Connections are refused until `comeBack`. */
  goOffline(): Promise<void> {
    return this.stop();
  }

  comeBack(): Promise<void> {
    return this.start();
  }

  /** The block under `targets` that points Quittance at this shop. */
  targetSettings({ check = true, revoke = true }: { check?: boolean; revoke?: boolean } = {}): ShopTargetSettings {
    const origin = `http://127.0.0.1:${this.port}`;
    return {
      url: origin + ROUTES['order.fulfil'],
      secret: this.secret,
      ...(check && { checkUrl: origin + ROUTES['order.check'] }),
      ...(revoke && { revokeUrl: origin + ROUTES['order.revoke'] }),
    };
  }

  effectsFor(reference: string): number {
    return this.customers.get(reference)?.effects ?? 0;
  }

  revocationsFor(reference: string): number {
    return this.customers.get(reference)?.revocations ?? 0;
  }

  /** Every authentic call, checks and refused ones included, oldest first. */
  callsFor(reference: string): readonly ShopCall[] {
    return this.customers.get(reference)?.calls ?? [];
  }

  grantByHand(reference: string): void {
    this.grant(reference);
  }

  private async serve(request: IncomingMessage, bytes: Buffer, response: ServerResponse): Promise<void> {
    const call = this.verify(request, bytes);
    if (!call) return void response.writeHead(401).end();
    if (request.method !== 'POST' || request.url !== ROUTES[call.type]) return void response.writeHead(404).end();

    const customer = this.customer(call.reference);
    customer.calls.push(call);
    const { status = 200, act, retryAfterSeconds, holdUntil, body } = this.interfere?.(call) ?? {};
    if (act ?? (status !== 'reset' && status < 300)) this.act(call);
    const answer = body ?? (call.type === 'order.check' && status === 200 ? { done: customer.hasAccess } : {});

    await holdUntil;
    if (status === 'reset') return void response.destroy();
    if (retryAfterSeconds !== undefined) response.setHeader('retry-after', retryAfterSeconds);
    response.statusCode = status;
    response.setHeader('content-type', 'application/json');
    response.end(typeof answer === 'string' ? answer : JSON.stringify(answer));
  }

  private verify({ headers }: IncomingMessage, bytes: Buffer): ShopCall | null {
    try {
      const { type, data } = this.webhook.verify(bytes, headers as Record<string, string>) as ShopCall;
      const signedAt = new Date(1000 * Number(headers['webhook-timestamp']));
      return { type, reference: String(data.reference), webhookId: String(headers['webhook-id']), signedAt, data };
    } catch {
      return null;
    }
  }

  private act({ type, reference, webhookId }: ShopCall): void {
    if (type === 'order.check' || this.actedOn?.has(webhookId)) return;
    this.actedOn?.add(webhookId);
    if (type === 'order.fulfil') this.grant(reference);
    else this.revoke(reference);
  }

  private grant(reference: string): void {
    const customer = this.customer(reference);
    customer.hasAccess = true;
    customer.effects += 1;
    this.onEffect?.(reference);
  }

  private revoke(reference: string): void {
    const customer = this.customer(reference);
    customer.hasAccess = false;
    customer.revocations += 1;
  }

  private customer(reference: string): Customer {
    const customer = this.customers.get(reference) ?? { hasAccess: false, effects: 0, revocations: 0, calls: [] };
    this.customers.set(reference, customer);
    return customer;
  }
}
