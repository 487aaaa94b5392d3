import { once } from 'node:events';
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { outcomeOf } from './outcome.js';
import { type SourceName, SOURCES, type Stage } from './stage.js';

const USAGE = `POST to ${SOURCES.map((source) => `/pay/${source}`).join(', ')}, or GET /adyen-report.\n`;

/** A simulated customer on loopback: `POST /pay/stripe` buys something, and answers with what became of it. */
export class Checkout {
  private readonly server = createServer(({ method = '', url = '' }, response) => {
    response.setHeader('content-type', 'text/plain; charset=utf-8');
    this.answer(`${method} ${url}`, response).catch((error: unknown) =>
      response.writeHead(500).end(`${String(error)}\n`),
    );
  });

  constructor(private readonly stage: Stage) {}

  get url(): string {
    return `http://127.0.0.1:${(this.server.address() as AddressInfo).port}`;
  }

  async start(): Promise<void> {
    await once(this.server.listen(0, '127.0.0.1'), 'listening');
  }

  stop(): void {
    this.server.close().closeAllConnections();
  }

  private async answer(request: string, response: ServerResponse): Promise<void> {
    const source = SOURCES.find((name) => request === `POST /pay/${name}`);
    if (source) response.end(await this.buy(source));
    else if (request === 'GET /adyen-report') await this.sendReport(response);
    else response.writeHead(404).end(USAGE);
  }

  private async sendReport(response: ServerResponse): Promise<void> {
    const { adyen } = this.stage;
    adyen.pay(await this.stage.placeOrder());
    const report = adyen.publishAccountingReport();
    response.setHeader('content-disposition', `attachment; filename="${report.name}"`);
    report.open().pipe(response);
  }

  private async buy(source: SourceName): Promise<string> {
    const { stage } = this;
    const order = await stage.placeOrder();
    const registered = await outcomeOf(stage, order);
    const { events } = stage[source].pay(order);
    await stage.settle(source, events);
    return [
      `Registered  ${registered}`,
      `Delivered   ${events.map(({ type }) => type).join(', ')}`,
      `Now         ${await outcomeOf(stage, order)}`,
      `Timeline    ${stage.url}/console/orders/${order.reference}\n`,
    ].join('\n');
  }
}
