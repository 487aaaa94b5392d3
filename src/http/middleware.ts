import type { NestExpressApplication } from '@nestjs/platform-express';
import type { NextFunction, Request, Response } from 'express';
import helmet from 'helmet';
import { SECOND } from '../clock.js';
import { HttpProblem, sendProblem } from './problem.js';

const BODY_DEADLINE_MS = 10 * SECOND;

/** The one route that streams its body, which may be large and slow. */
const UPLOAD = /^\/v1\/admin\/sources\/[^/]+\/reports\/?(\?|$)/;

export function useMiddleware(app: NestExpressApplication): void {
  app.disable('x-powered-by').disable('etag');
  // TLS ends at the operator's proxy, which knows whether HSTS is right for its domain.
  app.use(
    helmet({
      strictTransportSecurity: false,
      contentSecurityPolicy: { directives: { upgradeInsecureRequests: null } },
    }),
  );
  app.use((request: Request, response: Response, next: NextFunction) => {
    response.setHeader('cache-control', 'no-store');
    if (request.method !== 'GET' && !UPLOAD.test(request.url)) cutOffIfSlow(request, response);
    next();
  });
  // Whatever its content type says, since `curl -d` calls JSON a form.
  app.useBodyParser('json', {
    limit: '64kb',
    inflate: false,
    type: ({ url = '' }: { url?: string }) => !UPLOAD.test(url),
  });
}

function cutOffIfSlow(request: Request, response: Response): void {
  const deadline = setTimeout(() => {
    if (!request.complete)
      sendProblem(response, new HttpProblem(408, 'body_too_slow', 'The body did not arrive in time.'));
  }, BODY_DEADLINE_MS);
  response.on('close', () => {
    clearTimeout(deadline);
  });
}
