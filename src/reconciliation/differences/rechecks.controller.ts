import { Body, Controller, HttpCode, Post } from '@nestjs/common';
import { ApiOkResponse, ApiOperation, ApiPropertyOptional, ApiTags } from '@nestjs/swagger';
import { IsOptional, IsString, Matches } from 'class-validator';
import { Allow, type Caller, SignedIn } from '../../http/access.js';
import { ReferenceParam } from '../../http/input.js';
import { STAFF_ROLES } from '../../reasons.js';
import { PROVIDER_ID } from '../../references.js';
import { Sources } from '../../sources/sources.js';
import { Reconciliations } from '../reconciliations.js';
import { Rechecks, RecheckView } from './rechecks.js';

class RecheckRequest {
  @ApiPropertyOptional({ description: 'By default, all.' })
  @IsOptional()
  @IsString()
  source?: string;

  @ApiPropertyOptional({ description: "A payment to ask about besides, as from the customer's receipt." })
  @IsOptional()
  @Matches(PROVIDER_ID, { message: "$property must be a provider's id, without spaces" })
  providerReference?: string;
}

@ApiTags('Reconciliation')
@Controller('v1/admin/orders/:reference/recheck')
export class RechecksController {
  constructor(
    private readonly sources: Sources,
    private readonly reconciliations: Reconciliations,
    private readonly rechecks: Rechecks,
  ) {}

  @Post()
  @HttpCode(200)
  @Allow(...STAFF_ROLES)
  @ApiOperation({ summary: 'Ask the providers about an order now, and open a case if a webhook was lost' })
  @ApiOkResponse({ type: RecheckView })
  recheck(
    @ReferenceParam() reference: string,
    @Body() { source, providerReference }: RecheckRequest,
    @SignedIn() caller: Caller,
  ): Promise<RecheckView> {
    const sources = source ? [this.reconciliations.sourceNamed(source)] : this.sources.all;
    return this.rechecks.recheck(reference, sources, providerReference ?? null, caller.name);
  }
}
