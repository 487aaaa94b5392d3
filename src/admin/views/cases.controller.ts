import { Controller, Get, Query } from '@nestjs/common';
import { ApiOkResponse, ApiOperation, ApiProperty, ApiTags, IntersectionType, PickType } from '@nestjs/swagger';
import { DataSource } from 'typeorm';
import type { Case } from '../../cases/case.js';
import { query, sql } from '../../database/sql.js';
import { Allow } from '../../http/access.js';
import { IdParam } from '../../http/input.js';
import { idInCursor, PageOf, pageOf, PageQuery } from '../../http/page.js';
import { notFound } from '../../http/problem.js';
import { Integer } from '../../http/properties.js';
import { STAFF_ROLES } from '../../reasons.js';
import { CaseFilter, casesMatching } from './case-filter.js';
import { CaseView, caseView } from './case-view.js';
import { Timeline, timelineOfCase } from './timeline.js';

class CaseQuery extends IntersectionType(CaseFilter, PageQuery) {}
class CasePage extends PageOf(CaseView) {}
class CaseStory extends IntersectionType(CaseView, Timeline) {}

class CaseGroup extends PickType(CaseView, ['reason', 'owner', 'status']) {
  @Integer() count!: number;
  @ApiProperty({ description: 'When the oldest of them was raised.' }) oldestAt!: Date;
}

class CaseSummary {
  @ApiProperty({ type: [CaseGroup], description: 'Open before watching, then largest first.' }) data!: CaseGroup[];
}

@ApiTags('Cases')
@Controller('v1/admin/cases')
export class CasesController {
  constructor(private readonly db: DataSource) {}

  @Get()
  @Allow(...STAFF_ROLES)
  @ApiOperation({ summary: 'List cases, newest first' })
  @ApiOkResponse({ type: CasePage })
  async list(@Query() { limit, cursor, ...filter }: CaseQuery): Promise<CasePage> {
    // Ids first, since an index alone can then pass over the cases that do not match.
    const cases = await query<Case>(
      this.db.manager,
      sql`SELECT * FROM cases WHERE id = ANY(ARRAY(
            SELECT id FROM cases WHERE ${casesMatching(filter)} AND id < ${idInCursor(cursor)} ORDER BY id DESC LIMIT ${limit + 1}))
          ORDER BY id DESC`,
    );
    return pageOf(cases.map(caseView), limit, ({ id }) => String(id));
  }

  @Get('summary')
  @Allow(...STAFF_ROLES)
  @ApiOperation({ summary: 'Count the unclosed cases by reason, owner and status' })
  @ApiOkResponse({ type: CaseSummary })
  async summarize(): Promise<CaseSummary> {
    const data = await query<CaseGroup>(
      this.db.manager,
      sql`SELECT reason, owner, status, count(*), min(created_at) AS oldest_at FROM cases WHERE status <> 'closed'
          GROUP BY reason, owner, status ORDER BY status, count DESC, reason, owner`,
    );
    return { data };
  }

  @Get(':id')
  @Allow(...STAFF_ROLES)
  @ApiOperation({ summary: 'Read a case, with its history and notes' })
  @ApiOkResponse({ type: CaseStory })
  async read(@IdParam('case') id: number): Promise<CaseStory> {
    const [found] = await query<Case>(this.db.manager, sql`SELECT * FROM cases WHERE id = ${id}`);
    if (!found) throw notFound('case');
    return Object.assign(caseView(found), await timelineOfCase(this.db.manager, id));
  }
}
