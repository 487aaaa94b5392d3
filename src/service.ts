import 'reflect-metadata';
import { once } from 'node:events';
import { createServer, IncomingMessage, type Server, type ServerOptions, ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { NestFactory } from '@nestjs/core';
import { ExpressAdapter, type NestExpressApplication } from '@nestjs/platform-express';
import type { Express } from 'express';
import { AppModule } from './app.module.js';
import { Clock, HOUR, SECOND } from './clock.js';
import { type Config, ConfigError } from './config/config.js';
import { dataSourceOptions } from './database/data-source.js';
import type { EmbeddedDatabase } from './database/embedded-database.js';
import { useMiddleware } from './http/middleware.js';
import { serveOpenApi } from './http/openapi.js';
import { notFound, sendProblem } from './http/problem.js';
import { Ingress, WEBHOOKS_PATH } from './webhook-ingress/ingress.js';
import { Workers } from './work/workers.js';

const DEFAULT_PORT = 3000;

/** How long requests under way may take once the process has been told to stop. */
const SHUTDOWN_GRACE_MS = 15 * SECOND;

export interface ServiceOptions {
  only?: 'web' | 'worker';
  clock?: Clock;
  /** Of the embedded database. */
  dataDirectory?: string;
}

export interface Application {
  app: NestExpressApplication;
  stop(): Promise<void>;
}

export interface Service extends Application {
  /** Null for a worker that was given no PORT. */
  url: string | null;
}

export async function startService(config: Config, options: ServiceOptions = {}): Promise<Service> {
  const application = await openApplication(config, options);
  const { app } = application;
  const port = config.port ?? (options.only === 'worker' ? null : DEFAULT_PORT);
  const server = port === null ? null : createWebServer(app, options);

  if (server) {
    await once(server.listen(port ?? undefined, config.host, 4096), 'listening').catch(async (error: unknown) => {
      await application.stop();
      throw new ConfigError(`Cannot listen on HOST and PORT: ${(error as Error).message}`);
    });
  }
  if (options.only !== 'web') app.get(Workers).start();

  return {
    app,
    url: server && urlOf(server),
    async stop() {
      if (server) await close(server);
      await application.stop();
    },
  };
}

/** The modules on a migrated database, neither listening nor working: all that a one-off command needs. */
export async function openApplication(
  config: Config,
  { clock = new Clock(), dataDirectory = '.quittance' }: ServiceOptions = {},
): Promise<Application> {
  let embedded: EmbeddedDatabase | undefined;
  let app: NestExpressApplication | undefined;
  const stop = async (): Promise<void> => {
    await app?.close();
    await embedded?.stop();
  };

  try {
    if (config.databaseUrl === null) {
      const { startEmbeddedDatabase } = await import('./database/embedded-database.js');
      embedded = await startEmbeddedDatabase(dataDirectory);
    }
    const database = embedded ? dataSourceOptions(embedded.url, 1) : dataSourceOptions(config.databaseUrl ?? undefined);
    app = await NestFactory.create<NestExpressApplication>(
      await AppModule.for(config, clock, database),
      new ExpressAdapter(),
      {
        logger: false,
        abortOnError: false,
        bodyParser: false,
      },
    );
    useMiddleware(app);
    serveOpenApi(app);
    await app.init();
    return { app, stop };
  } catch (error) {
    await stop().catch(() => undefined);
    throw error;
  }
}

function createWebServer(app: NestExpressApplication, { only }: ServiceOptions): Server {
  const ingress = app.get(Ingress);
  const express = app.getHttpAdapter().getInstance();
  const server = createServer(
    // Idle connections outlast a load balancer's usual minute, so that it is never we who close one under a request.
    {
      keepAliveTimeout: 75 * SECOND,
      headersTimeout: 10 * SECOND,
      requestTimeout: HOUR,
      connectionsCheckingInterval: 2 * SECOND,
      ...bornForExpress(express),
    },
    (request, response) => {
      const { url = '' } = request;
      if (!server.listening) response.setHeader('connection', 'close');
      if (only === 'worker' && !url.startsWith('/health/')) sendProblem(response, notFound('route'));
      else if (url.startsWith(WEBHOOKS_PATH)) ingress.handle(request, response);
      else express(request, response);
    },
  );
  return server;
}

/** Express swaps the prototype of each request that lacks its own, which slows Node's HTTP code for the webhooks too. */
function bornForExpress(express: Express): ServerOptions {
  class Request extends IncomingMessage {}
  class Response extends ServerResponse {}
  express.request = Object.setPrototypeOf(Request.prototype, express.request) as Express['request'];
  express.response = Object.setPrototypeOf(Response.prototype, express.response) as Express['response'];
  return { IncomingMessage: Request, ServerResponse: Response as typeof ServerResponse };
}

async function close(server: Server): Promise<void> {
  const idleCheck = setInterval(() => {
    server.closeIdleConnections();
  }, 50);
  const grace = setTimeout(() => {
    server.closeAllConnections();
  }, SHUTDOWN_GRACE_MS);
  await once(server.close(), 'close');
  clearInterval(idleCheck);
  clearTimeout(grace);
}

function urlOf(server: Server): string {
  const { address, family, port } = server.address() as AddressInfo;
  return `http://${family === 'IPv6' ? `[${address}]` : address}:${port}`;
}
