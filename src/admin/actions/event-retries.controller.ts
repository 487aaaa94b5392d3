import { Body, Controller, HttpCode, Post } from '@nestjs/common';
import { ApiOkResponse, ApiOperation, ApiTags } from '@nestjs/swagger';
import { DataSource } from 'typeorm';
import type { Case } from '../../cases/case.js';
import { Clock } from '../../clock.js';
import { query, sql } from '../../database/sql.js';
import { appendHistory, type Author, signNote } from '../../history/history.js';
import { Allow, type Caller, SignedIn } from '../../http/access.js';
import { IdParam } from '../../http/input.js';
import { Looks } from '../../payment-attempts/looks.js';
import { type EventProgress, eventWith } from '../views/event-progress.js';
import { NoteRequest } from './action-requests.js';
import { RetryView } from './action-views.js';
import { answer } from './retries.controller.js';
import { Retries, type RetryOutcome } from './retries.js';

@ApiTags('Retries')
@Controller('v1/admin/events/:id/retry')
export class EventRetriesController {
  constructor(
    private readonly db: DataSource,
    private readonly clock: Clock,
    private readonly retries: Retries,
    private readonly looks: Looks,
  ) {}

  /** An event is never replayed. What is retried is the work that it waits for. */
  @Post()
  @HttpCode(200)
  @Allow('ops')
  @ApiOperation({ summary: 'Restart what an event is waiting for, if that is safe; 409 if not' })
  @ApiOkResponse({ type: RetryView })
  async retry(
    @IdParam('event') id: number,
    @Body() { note }: NoteRequest,
    @SignedIn() { name }: Caller,
  ): Promise<RetryView> {
    const event = await eventWith(this.db.manager, id);
    const author = await signNote(this.db.manager, name, note);
    if (event.caseId !== null) return answer(await this.retryCases(event, author));

    const outcome = await this.retryWithoutCase(event);
    const { key, orderReference, source, providerReference } = event;
    const message = `A retry of event ${key} was asked for: ${outcome}.`;
    await appendHistory(
      this.db.manager,
      this.clock.now(),
      [{ kind: 'payment', message, orderReference, source, providerReference }],
      author,
    );
    return answer(outcome);
  }

  /** The case that it shows, and every stuck call for its order: an event waits for all of the order's targets. */
  private async retryCases({ caseId, orderReference, stage }: EventProgress, author: Author): Promise<RetryOutcome> {
    const cases = await query<Case>(
      this.db.manager,
      sql`SELECT * FROM cases WHERE id = ${caseId} OR (
            ${stage === 'applied'} AND order_reference = ${orderReference} AND status <> 'closed'
            AND reason IN ('fulfilment_delayed', 'fulfilment_unknown', 'fulfilment_failed'))
          ORDER BY id`,
    );
    const outcomes = await this.retries.retry(cases, author);
    if (outcomes.includes('retried')) return 'retried';
    return outcomes.find((outcome) => outcome !== 'already_done') ?? 'already_done';
  }

  private async retryWithoutCase({ stage, source, providerReference }: EventProgress): Promise<RetryOutcome> {
    if (stage === 'applied') return 'in_progress';
    if (stage === 'executed' || providerReference === null) return 'already_done';
    const unread = await this.looks.lookAgain([{ source, providerReference }]);
    return unread.size > 0 ? 'provider_unreachable' : 'retried';
  }
}
