import { extname } from 'node:path';
import { Controller, Get, Param, Res } from '@nestjs/common';
import { ApiExcludeController } from '@nestjs/swagger';
import type { Response } from 'express';
import { Public } from '../http/access.js';
import { notFound } from '../http/problem.js';
import { ConsoleFiles } from './console-files.js';

/** Only our own files and API. Without a Trusted Types policy, the browser refuses to read any string as markup. */
const CONTENT_SECURITY_POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  "img-src 'self'",
  "connect-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
  "require-trusted-types-for 'script'",
  "trusted-types 'none'",
].join('; ');

@ApiExcludeController()
@Controller('console')
export class ConsoleController {
  constructor(private readonly files: ConsoleFiles) {}

  /** An asset's name holds a hash of its content. */
  @Get('assets/:name')
  @Public()
  asset(@Param('name') name: string, @Res() response: Response): Promise<void> {
    return this.send(`assets/${name}`, 'public, max-age=31536000, immutable', response);
  }

  /** Every other address is a view, which the page works out for itself. */
  @Get(['', '*view'])
  @Public()
  page(@Res() response: Response): Promise<void> {
    return this.send('index.html', 'no-cache', response);
  }

  private async send(name: string, caching: string, response: Response): Promise<void> {
    const file = await this.files.find(name);
    if (!file) throw notFound('file');
    response.type(extname(name)).vary('accept-encoding');
    response.set({ 'cache-control': caching, 'content-security-policy': CONTENT_SECURITY_POLICY });
    if (response.req.acceptsEncodings('gzip')) response.set('content-encoding', 'gzip').send(file.gzipped);
    else response.send(file.plain);
  }
}
