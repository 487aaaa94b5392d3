import { Controller, Get, Query, Res } from '@nestjs/common';
import { ApiOkResponse, ApiOperation, ApiPropertyOptional, ApiTags, IntersectionType, PickType } from '@nestjs/swagger';
import { IsIn, IsOptional } from 'class-validator';
import type { Response } from 'express';
import { DataSource } from 'typeorm';
import type { Case } from '../../cases/case.js';
import { Cases } from '../../cases/cases.js';
import { allOf, query, sql } from '../../database/sql.js';
import { Allow } from '../../http/access.js';
import { IdParam } from '../../http/input.js';
import { idInCursor, PageOf, pageOf, PageQuery } from '../../http/page.js';
import { notFound } from '../../http/problem.js';
import { STAFF_ROLES } from '../../reasons.js';
import { CaseFilter } from './case-filter.js';
import { type EventProgress, eventWith, withProgress } from './event-progress.js';
import { EventView, eventView, ORDINARY_WAITS, type OrdinaryWait } from './event-view.js';
import { openEvents } from './open-events.js';
import { EVENTS_OF_PAYMENT, paymentsOf } from './timeline.js';

class EventQuery extends IntersectionType(PickType(CaseFilter, ['owner', 'source', 'orderReference']), PageQuery) {
  @ApiPropertyOptional({ type: Boolean, description: 'Only those not yet executed, or only those executed.' })
  @IsOptional()
  @IsIn(['true', 'false'])
  open?: 'true' | 'false';
}

class EventPage extends PageOf(EventView) {}

@ApiTags('Events')
@Controller('v1/admin/events')
export class EventsController {
  constructor(
    private readonly db: DataSource,
    private readonly cases: Cases,
  ) {}

  @Get()
  @Allow(...STAFF_ROLES)
  @ApiOperation({
    summary: 'List events, newest first',
    description: 'Open events come in three runs: those with a case, those being fulfilled, and those queued.',
  })
  @ApiOkResponse({ type: EventPage })
  async list(@Query() wanted: EventQuery): Promise<EventPage> {
    const { open, owner, orderReference, limit, cursor } = wanted;
    // Only an open event has an owner.
    if (owner && open === 'false') return { data: [], nextCursor: null };

    const events: (EventProgress & { cursor?: string })[] =
      (open === 'true' || owner) && !orderReference
        ? await openEvents(this.db.manager, wanted, { limit: limit + 1, cursor }, this.ownerOf)
        : await this.latest(wanted);
    const { data, nextCursor } = pageOf(events, limit, (last) => last.cursor ?? String(last.id));
    return { data: await this.views(data), nextCursor };
  }

  @Get(':id')
  @Allow(...STAFF_ROLES)
  @ApiOperation({ summary: 'Read an event' })
  @ApiOkResponse({ type: EventView })
  async read(@IdParam('event') id: number): Promise<EventView | undefined> {
    const [view] = await this.views([await eventWith(this.db.manager, id)]);
    return view;
  }

  @Get(':id/body')
  @Allow('ops')
  @ApiOperation({
    summary: 'Read the body of an unreadable event',
    description: 'It is kept until its case closes, for 30 days at most, and may hold personal data.',
  })
  @ApiOkResponse({ content: { 'text/plain': { schema: { type: 'string' } } } })
  async body(@IdParam('event') id: number, @Res() response: Response): Promise<void> {
    const [kept] = await query<{ body: Buffer }>(
      this.db.manager,
      sql`SELECT body FROM unreadable_bodies WHERE event_id = ${id}`,
    );
    if (!kept) throw notFound('body');
    response.set('content-security-policy', "default-src 'none'; sandbox").type('text/plain').send(kept.body);
  }

  private async views(events: EventProgress[]): Promise<EventView[]> {
    const obstacles = await query<Case>(
      this.db.manager,
      sql`SELECT * FROM cases WHERE id = ANY(${events.flatMap(({ caseId }) => caseId ?? [])})`,
    );
    const byId = new Map<number | null, Case>(obstacles.map((each) => [each.id, each]));
    return events.map((event) => eventView(event, byId.get(event.caseId), this.ownerOf));
  }

  private latest({ open, owner, source, orderReference, limit, cursor }: EventQuery): Promise<EventProgress[]> {
    const events = orderReference
      ? sql`(SELECT event.* FROM (${paymentsOf(orderReference)}) AS payment, LATERAL (${EVENTS_OF_PAYMENT}) AS event)`
      : sql`events`;
    const candidates = sql`
      SELECT * FROM ${events} AS stored WHERE ${allOf(sql`id < ${idInCursor(cursor)}`, source && sql`source = ${source}`)}
      ORDER BY id DESC ${open || owner ? sql`` : sql`LIMIT ${limit + 1}`} OFFSET 0`;
    const itsOwner = sql`coalesce(
      (SELECT owner FROM cases WHERE id = case_id),
      CASE stage WHEN 'received' THEN ${this.ownerOf('queued')} WHEN 'applied' THEN ${this.ownerOf('fulfilment_under_way')} END)`;
    return query(
      this.db.manager,
      sql`SELECT * FROM (${withProgress(candidates)}) AS event
          WHERE ${allOf(open && sql`(stage <> 'executed') = ${open}`, owner && sql`${itsOwner} = ${owner}`)}
          ORDER BY id DESC LIMIT ${limit + 1}`,
    );
  }

  private readonly ownerOf = (wait: OrdinaryWait): string => this.cases.ownerOf(ORDINARY_WAITS[wait]);
}
