import type { INestApplication } from '@nestjs/common';
import { DocumentBuilder, type OpenAPIObject, SwaggerModule } from '@nestjs/swagger';
import { VERSION } from '../version.js';
import { ProblemDetails } from './problem.js';

/** `/openapi.json`, and `/docs` to browse it. Built on first use, so that it costs start-up nothing. */
export function serveOpenApi(app: INestApplication): void {
  let document: OpenAPIObject | undefined;
  SwaggerModule.setup('docs', app, () => (document ??= describeApi(app)), {
    jsonDocumentUrl: 'openapi.json',
    raw: ['json'],
    customSiteTitle: 'Quittance API',
    swaggerOptions: { validatorUrl: null },
  });
}

export function describeApi(app: INestApplication): OpenAPIObject {
  const head = new DocumentBuilder()
    .setTitle('Quittance')
    .setDescription('Errors are RFC 9457 problem details with a stable `code`. `x-roles` says who may call a route.')
    .setVersion(VERSION)
    .addBearerAuth({ type: 'http', scheme: 'bearer', bearerFormat: 'token' })
    .build();
  const document = SwaggerModule.createDocument(app, head, { extraModels: [ProblemDetails] });

  // Served ahead of Nest's router, and so unknown to it.
  const problem = { 'application/problem+json': { schema: { $ref: '#/components/schemas/ProblemDetails' } } };
  document.paths['/webhooks/{source}'] = {
    post: {
      operationId: 'Ingress_receive',
      tags: ['Webhooks'],
      summary: "Receive a provider's delivery, signed by its own protocol",
      parameters: [{ name: 'source', in: 'path', required: true, schema: { type: 'string' } }],
      responses: {
        200: { description: 'Committed, now or earlier' },
        400: { description: 'Not authentic', content: problem },
        401: { description: 'Wrong Basic credentials', content: problem },
        413: { description: 'Over 1 MiB', content: problem },
        503: { description: 'Not stored: deliver it again', content: problem },
      },
    },
  };
  return document;
}
