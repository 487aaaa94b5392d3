import { Controller, HttpCode, Post } from '@nestjs/common';
import { ApiOkResponse, ApiOperation, ApiTags } from '@nestjs/swagger';
import { Allow, type Caller, SignedIn } from '../http/access.js';
import { ReferenceParam } from '../http/input.js';
import { notFound } from '../http/problem.js';
import { Erasure, ErasureView } from './erasure.js';

@ApiTags('Orders')
@Controller('v1/admin/orders/:reference')
export class ErasureController {
  constructor(private readonly erasure: Erasure) {}

  @Post('erase')
  @HttpCode(200)
  @Allow('ops', 'support')
  @ApiOperation({
    summary: "Erase an order's free text, and keep its books",
    description:
      'Removes `data`, `continueUrl` and staff notes for good. Later calls to a target carry `"data": null`.',
  })
  @ApiOkResponse({ type: ErasureView })
  async erase(@ReferenceParam() reference: string, @SignedIn() { name }: Caller): Promise<ErasureView> {
    const erased = await this.erasure.erase(reference, { name });
    if (!erased) throw notFound('order');
    return erased;
  }
}
