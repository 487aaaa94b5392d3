import type { NestExpressApplication } from '@nestjs/platform-express';
import type { NextFunction, Request, Response } from 'express';
import helmet from 'helmet';
import { SECOND } from '../clock.js';
import { BODY_TOO_LARGE, HttpProblem, sendProblem } from './problem.js';

const BODY_DEADLINE_MS = 10 * SECOND;
const MAX_BODY_BYTES = 64 * 1024;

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
    const hasBody = request.headers['content-length'] ?? request.headers['transfer-encoding'];
    if (hasBody && !UPLOAD.test(request.url)) cutOffIfSlowOrLarge(request, response);
    next();
  });
  // Whatever its content type says, since `curl -d` calls JSON a form.
  app.useBodyParser('json', {
    limit: MAX_BODY_BYTES,
    inflate: false,
    type: ({ url = '' }: { url?: string }) => !UPLOAD.test(url),
  });
}

/** Express's parser has no deadline, and reads an oversized body to its end before it objects. */
function cutOffIfSlowOrLarge(request: Request, response: Response): void {
  let size = 0;
  // A body that is only somewhat too large is read, so that its sender is sure to see the answer.
  request.on('data', (chunk: Buffer) => {
    size += chunk.length;
    if (size > 16 * MAX_BODY_BYTES && !response.headersSent) sendProblem(response, BODY_TOO_LARGE);
  });
  const deadline = setTimeout(() => {
    if (!request.complete)
      sendProblem(response, new HttpProblem(408, 'body_too_slow', 'The body did not arrive in time.'));
  }, BODY_DEADLINE_MS);
  response.on('close', () => {
    clearTimeout(deadline);
  });
}
