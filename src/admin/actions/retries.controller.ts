import { Body, Controller, Get, HttpCode, Post, Res } from '@nestjs/common';
import { ApiAcceptedResponse, ApiOkResponse, ApiOperation, ApiTags } from '@nestjs/swagger';
import type { Response } from 'express';
import { DataSource } from 'typeorm';
import { signNote } from '../../history/history.js';
import { Allow, type Caller, forbidden, SignedIn } from '../../http/access.js';
import { IdParam } from '../../http/input.js';
import { invalidRequest, notFound } from '../../http/problem.js';
import { type Reason, STAFF_ROLES } from '../../reasons.js';
import { BulkRetryRequest, NoteRequest } from './action-requests.js';
import { BulkRetryView, RetryView } from './action-views.js';
import { BulkRetries, MAX_BULK_CASES } from './bulk-retries.js';
import { caseWith } from './case-actions.controller.js';
import { refusalProblem } from './refusals.js';
import { Retries, type RetryOutcome } from './retries.js';

const FINANCE_APPLIES = 'Finance may retry only cases of the reason `reconciliation_difference`.';

@ApiTags('Retries')
@Controller('v1/admin')
export class RetriesController {
  constructor(
    private readonly db: DataSource,
    private readonly retries: Retries,
    private readonly bulkRetries: BulkRetries,
  ) {}

  @Post('cases/:id/retry')
  @HttpCode(200)
  @Allow('ops', 'finance')
  @ApiOperation({ summary: "Restart a case's missing work, if that is safe; 409 if not", description: FINANCE_APPLIES })
  @ApiOkResponse({ type: RetryView })
  async retryCase(
    @IdParam('case') id: number,
    @Body() { note }: NoteRequest,
    @SignedIn() caller: Caller,
  ): Promise<RetryView> {
    const seen = await caseWith(this.db, id);
    requireRightToRetry(caller, seen.reason);
    const [outcome] = await this.retries.retry([seen], await signNote(this.db.manager, caller.name, note));
    return answer(outcome);
  }

  @Post('cases/retry')
  @Allow('ops', 'finance')
  @ApiOperation({
    summary: 'Retry every case that matches a filter, each under the same guard',
    description: FINANCE_APPLIES,
  })
  @ApiOkResponse({ type: BulkRetryView, description: 'A dry run' })
  @ApiAcceptedResponse({ type: BulkRetryView, description: 'Started' })
  async retryMany(
    @Body() { filter, note, dryRun }: BulkRetryRequest,
    @SignedIn() caller: Caller,
    @Res({ passthrough: true }) response: Response,
  ): Promise<BulkRetryView> {
    requireRightToRetry(caller, filter.reason);
    const caseIds = await this.bulkRetries.matching(filter);
    if (caseIds.length > MAX_BULK_CASES)
      throw invalidRequest(`The filter matches more than ${MAX_BULK_CASES} cases. Narrow it.`);
    response.status(dryRun ? 200 : 202);
    return dryRun ? this.bulkRetries.dryRun(caseIds) : this.bulkRetries.start(caseIds, caller.name, note);
  }

  @Get('bulk-retries/:id')
  @Allow(...STAFF_ROLES)
  @ApiOperation({ summary: 'Follow a bulk retry' })
  @ApiOkResponse({ type: BulkRetryView })
  async progress(@IdParam('bulk_retry') id: number): Promise<BulkRetryView> {
    const progress = await this.bulkRetries.progress(id);
    if (!progress) throw notFound('bulk_retry');
    return progress;
  }
}

function requireRightToRetry({ role }: Caller, reason: Reason | undefined): void {
  if (role !== 'ops' && reason !== 'reconciliation_difference') throw forbidden(['ops']);
}

export function answer(outcome: RetryOutcome = 'not_retryable'): RetryView {
  if (outcome === 'retried' || outcome === 'already_done') return { outcome };
  throw refusalProblem(outcome);
}
