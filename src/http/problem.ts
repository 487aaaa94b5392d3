import { STATUS_CODES, type ServerResponse } from 'node:http';
import { ApiProperty } from '@nestjs/swagger';

/** An error for the caller, thrown at the edge. */
export class HttpProblem extends Error {
  constructor(
    readonly status: number,
    readonly code: string,
    detail: string,
  ) {
    super(detail);
  }
}

export const BODY_TOO_LARGE = new HttpProblem(413, 'body_too_large', 'The body is larger than 64 KiB.');

/** RFC 9457. */
export class ProblemDetails {
  @ApiProperty() type!: string;
  @ApiProperty() title!: string;
  @ApiProperty() status!: number;
  @ApiProperty({ description: 'Stable, for programs.' }) code!: string;
  @ApiProperty({ description: 'For people: what is wrong, and what to do.' }) detail!: string;
}

export function sendProblem(response: ServerResponse, { status, code, message }: HttpProblem): void {
  if (response.headersSent) return void response.destroy();
  const problem: ProblemDetails = {
    type: 'about:blank',
    title: STATUS_CODES[status] ?? '',
    status,
    code,
    detail: message,
  };
  if (status === 429 || status === 503) response.setHeader('retry-after', status === 429 ? 60 : 5);
  // The rest of an unread body is not worth receiving.
  if (!response.req.complete) response.setHeader('connection', 'close');
  response.removeHeader('content-disposition');
  response.writeHead(status, { 'content-type': 'application/problem+json' }).end(JSON.stringify(problem));
}

export function notFound(what: string): HttpProblem {
  return new HttpProblem(404, `${what}_not_found`, `There is no such ${what.replaceAll('_', ' ')}.`);
}

export function invalidRequest(detail: string): HttpProblem {
  return new HttpProblem(400, 'invalid_request', detail);
}
