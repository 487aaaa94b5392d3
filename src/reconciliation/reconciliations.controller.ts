import { Body, Controller, Get, HttpCode, Param, Post, Query, Req } from '@nestjs/common';
import { ApiAcceptedResponse, ApiBody, ApiConsumes, ApiOkResponse, ApiOperation } from '@nestjs/swagger';
import { ApiProperty, ApiPropertyOptional, ApiTags } from '@nestjs/swagger';
import { IsISO8601, IsOptional, IsString, Matches } from 'class-validator';
import type { Request } from 'express';
import { Allow, type Caller, SignedIn } from '../http/access.js';
import { IdParam } from '../http/input.js';
import { idInCursor, PageOf, pageOf, PageQuery } from '../http/page.js';
import { notFound } from '../http/problem.js';
import { STAFF_ROLES } from '../reasons.js';
import { ORDER_REFERENCE, PROVIDER_ID } from '../references.js';
import { Reconciliations } from './reconciliations.js';
import { ReportIntake } from './runs/report-intake.js';
import { ReconciliationView } from './runs/run-view.js';

const AN_INSTANT = { message: '$property must be an instant with a zone, such as 2027-03-01T09:00:00Z' };

class ReconciliationRequest {
  @ApiProperty()
  @IsString()
  source!: string;

  @ApiPropertyOptional({ format: 'date-time', description: 'By default, the earliest time that no run has covered.' })
  @IsOptional()
  @IsISO8601({ strict: true }, AN_INSTANT)
  @Matches(/^(19[7-9]\d|2\d{3})-\d\d-\d\dT\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:\d\d)$/, AN_INSTANT)
  from?: string;
}

class ReconciliationQuery extends PageQuery {
  @ApiPropertyOptional()
  @IsOptional()
  @Matches(PROVIDER_ID, { message: '$property must be the name of a source' })
  source?: string;
}

class ReportQuery {
  @ApiPropertyOptional({ description: "The file's name at the provider. A daily report covers its day only under it." })
  @IsOptional()
  @Matches(ORDER_REFERENCE, { message: '$property must be a file name of up to 200 characters' })
  name?: string;
}

class ReconciliationPage extends PageOf(ReconciliationView) {}

@ApiTags('Reconciliation')
@Controller('v1/admin')
export class ReconciliationsController {
  constructor(
    private readonly reconciliations: Reconciliations,
    private readonly intake: ReportIntake,
  ) {}

  @Post('reconciliations')
  @HttpCode(202)
  @Allow('ops', 'finance')
  @ApiOperation({ summary: 'Compare a source with its provider, up to now. It changes no order' })
  @ApiAcceptedResponse({ type: ReconciliationView })
  start(@Body() { source, from }: ReconciliationRequest, @SignedIn() caller: Caller): Promise<ReconciliationView> {
    return this.reconciliations.start(source, { from: from ? new Date(from) : undefined, by: caller.name });
  }

  @Get('reconciliations')
  @Allow(...STAFF_ROLES)
  @ApiOperation({ summary: 'List reconciliations, newest first' })
  @ApiOkResponse({ type: ReconciliationPage })
  async list(@Query() { source, limit, cursor }: ReconciliationQuery): Promise<ReconciliationPage> {
    return pageOf(await this.reconciliations.list(source, idInCursor(cursor), limit + 1), limit, ({ id }) =>
      String(id),
    );
  }

  @Get('reconciliations/:id')
  @Allow(...STAFF_ROLES)
  @ApiOperation({ summary: "Read a reconciliation's progress or result" })
  @ApiOkResponse({ type: ReconciliationView })
  async read(@IdParam('reconciliation') id: number): Promise<ReconciliationView> {
    const run = await this.reconciliations.find(id);
    if (!run) throw notFound('reconciliation');
    return run;
  }

  @Post('sources/:source/reports')
  @HttpCode(202)
  @Allow('ops', 'finance')
  @ApiOperation({ summary: "Reconcile all rows of a provider's report, of up to 1 GiB" })
  @ApiConsumes('text/csv')
  @ApiBody({ schema: { type: 'string', format: 'binary' } })
  @ApiAcceptedResponse({ type: ReconciliationView })
  upload(
    @Param('source') source: string,
    @Query() { name }: ReportQuery,
    @SignedIn() caller: Caller,
    @Req() request: Request,
  ): Promise<ReconciliationView> {
    return this.intake.upload(this.reconciliations.sourceNamed(source), {
      // The connection has to outlive a file that is refused, to carry the reason.
      file: request.iterator({ destroyOnReturn: false }),
      size: Number(request.headers['content-length'] ?? 0),
      name,
      by: caller.name,
    });
  }
}
