import type { ServerResponse } from 'node:http';
import { type ArgumentsHost, Catch, type ExceptionFilter, HttpException } from '@nestjs/common';
import { Overloaded } from '../database/group-commit.js';
import { isDatabaseOutage } from '../database/outage.js';
import { log } from '../log.js';
import { BODY_TOO_LARGE, HttpProblem, invalidRequest, notFound, sendProblem } from './problem.js';

@Catch()
export class ProblemFilter implements ExceptionFilter {
  catch(error: unknown, host: ArgumentsHost): void {
    sendProblem(host.switchToHttp().getResponse<ServerResponse>(), asProblem(error));
  }
}

function asProblem(error: unknown): HttpProblem {
  if (error instanceof HttpProblem) return error;

  // From Nest's router and Express's body parser, whose messages quote the input.
  const status = error instanceof HttpException ? error.getStatus() : (error as { status?: unknown } | null)?.status;
  if (status === 404) return notFound('route');
  if (status === 413) return BODY_TOO_LARGE;
  if (status === 415) return new HttpProblem(415, 'unsupported_encoding', 'Send JSON in UTF-8, uncompressed.');
  if (typeof status === 'number' && status < 500) {
    return invalidRequest('The body is not valid JSON, or the path is not validly percent-encoded.');
  }

  if (error instanceof Overloaded || isDatabaseOutage(error)) {
    return new HttpProblem(503, 'database_unavailable', 'The database is unavailable or busy. Try again.');
  }
  log.error({ err: error }, 'A request failed');
  return new HttpProblem(500, 'internal_error', 'The request failed. The cause is in the log.');
}
