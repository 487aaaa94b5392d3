import { Controller, Get, Query } from '@nestjs/common';
import { ApiOkResponse, ApiOperation, ApiTags, IntersectionType } from '@nestjs/swagger';
import { DataSource } from 'typeorm';
import type { Case } from '../../cases/case.js';
import { query, sql } from '../../database/sql.js';
import { Allow } from '../../http/access.js';
import { idInCursor, PageOf, pageOf, PageQuery } from '../../http/page.js';
import { STAFF_ROLES } from '../../reasons.js';
import { CaseFilter, casesMatching } from './case-filter.js';
import { CaseView, caseView } from './case-view.js';

class CaseQuery extends IntersectionType(CaseFilter, PageQuery) {}
class CasePage extends PageOf(CaseView) {}

@ApiTags('Cases')
@Controller('v1/admin/cases')
export class CasesController {
  constructor(private readonly db: DataSource) {}

  @Get()
  @Allow(...STAFF_ROLES)
  @ApiOperation({ summary: 'List cases, newest first' })
  @ApiOkResponse({ type: CasePage })
  async list(@Query() { limit, cursor, ...filter }: CaseQuery): Promise<CasePage> {
    const cases = await query<Case>(
      this.db.manager,
      sql`SELECT * FROM cases WHERE ${casesMatching(filter)} AND id < ${idInCursor(cursor)} ORDER BY id DESC LIMIT ${limit + 1}`,
    );
    return pageOf(cases.map(caseView), limit, ({ id }) => String(id));
  }
}
