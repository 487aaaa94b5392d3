import { Controller, Get, Query } from '@nestjs/common';
import { ApiOkResponse, ApiOperation, ApiProperty, ApiTags } from '@nestjs/swagger';
import { Transform } from 'class-transformer';
import { Matches } from 'class-validator';
import { DataSource } from 'typeorm';
import { Allow } from '../../http/access.js';
import { PageOf, pageOf, PageQuery } from '../../http/page.js';
import { invalidRequest } from '../../http/problem.js';
import { STAFF_ROLES } from '../../reasons.js';
import { isOrderReference } from '../../references.js';
import { findByProviderId, findByReference, SearchHit } from './search.js';

class SearchQuery extends PageQuery {
  @ApiProperty({
    description:
      "An order reference or its beginning, in any letter case; or a provider's id of a payment, checkout or event.",
  })
  @Transform(({ value }: { value: unknown }) => (typeof value === 'string' ? value.trim() : value))
  @Matches(/^[^\p{Cc}\p{Cs}]{1,255}$/u, { message: '$property must be 1 to 255 characters on one line' })
  q!: string;
}

class SearchPage extends PageOf(SearchHit) {}

/** The cursor after a provider's id, which all references follow. */
const FIRST_REFERENCE = '-';

@ApiTags('Search')
@Controller('v1/admin/search')
export class SearchController {
  constructor(private readonly db: DataSource) {}

  @Get()
  @Allow(...STAFF_ROLES)
  @ApiOperation({ summary: 'Find orders by any reference' })
  @ApiOkResponse({ type: SearchPage })
  async search(@Query() { q, limit, cursor }: SearchQuery): Promise<SearchPage> {
    const after = referenceIn(cursor);
    const hits = await Promise.all([
      cursor ? [] : findByProviderId(this.db.manager, q),
      findByReference(this.db.manager, q, after, limit + 1),
    ]);
    return pageOf(hits.flat(), limit, ({ kind, match }) =>
      kind === 'order' ? Buffer.from(match).toString('base64url') : FIRST_REFERENCE,
    );
  }
}

function referenceIn(cursor = FIRST_REFERENCE): string {
  if (cursor === FIRST_REFERENCE) return '';
  const reference = Buffer.from(cursor, 'base64url').toString();
  if (isOrderReference(reference)) return reference;
  throw invalidRequest('cursor must be the nextCursor of an earlier page.');
}
