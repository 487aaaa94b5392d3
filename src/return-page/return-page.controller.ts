import { Controller, Get, Param, Req, Res } from '@nestjs/common';
import { ApiExtraModels, ApiOkResponse, ApiOperation, ApiQuery, ApiTags, getSchemaPath } from '@nestjs/swagger';
import type { Request, Response } from 'express';
import { isDatabaseOutage } from '../database/outage.js';
import { Public } from '../http/access.js';
import { notFound } from '../http/problem.js';
import { CONTENT_SECURITY_POLICY, renderPage } from './page.js';
import { ReturnStatus } from './return-status.js';
import { Returns } from './returns.js';
import { type Language, LANGUAGES, type Screen, screenFor } from './wording.js';

@ApiTags('Return page')
@Controller('return')
export class ReturnPageController {
  constructor(private readonly returns: Returns) {}

  @Get(':token')
  @Public()
  @ApiOperation({ summary: 'Show a customer how their payment stands. It changes nothing.' })
  @ApiQuery({ name: 'session_id', required: false, description: "Stripe's. Ignored unless it is this order's." })
  @ApiQuery({ name: 'payment_intent', required: false, description: "Stripe's. Ignored unless it is this order's." })
  @ApiExtraModels(ReturnStatus)
  @ApiOkResponse({
    content: {
      'text/html': { schema: { type: 'string' } },
      'application/json': { schema: { $ref: getSchemaPath(ReturnStatus) } },
    },
  })
  async show(@Param('token') token: string, @Req() request: Request, @Res() response: Response): Promise<void> {
    response.vary('Accept').set({ 'content-security-policy': CONTENT_SECURITY_POLICY, 'x-robots-tag': 'noindex' });
    // Providers and trackers add parameters of their own, so none is refused.
    const parameters = new URLSearchParams(/\?.*/.exec(request.url)?.[0]);

    if (request.accepts('html', 'json') === 'json') {
      // The token is the only credential, so another origin can read nothing that it could not fetch itself.
      response.set({ 'access-control-allow-origin': '*', 'cross-origin-resource-policy': 'cross-origin' });
      const found = await this.returns.find(token, parameters);
      if (!found) throw notFound('order');
      return void response.json(found.status);
    }

    const language = (request.acceptsLanguages(...LANGUAGES) || LANGUAGES[0]) as Language;
    const [status, screen, continueUrl = null] = await this.pageFor(token, parameters);
    response.vary('Accept-Language').set('content-language', language);
    response.status(status).send(renderPage(screen, language, continueUrl));
  }

  private async pageFor(
    token: string,
    parameters: URLSearchParams,
  ): Promise<[status: number, screen: Screen, continueUrl?: string | null]> {
    try {
      const found = await this.returns.find(token, parameters);
      return found ? [200, screenFor(found.status), found.continueUrl] : [404, 'noSuchPage'];
    } catch (error) {
      if (!isDatabaseOutage(error)) throw error;
      return [503, 'checking'];
    }
  }
}
