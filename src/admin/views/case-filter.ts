import { ApiPropertyOptional } from '@nestjs/swagger';
import { IsIn, IsOptional, Matches } from 'class-validator';
import { CASE_STATUSES, type CaseStatus } from '../../cases/case.js';
import { OWNER_NAME } from '../../config/config.js';
import { allOf, type Sql, sql } from '../../database/sql.js';
import { type Reason, REASONS } from '../../reasons.js';
import { ORDER_REFERENCE, PROVIDER_ID } from '../../references.js';

/** Selects cases, for a list and for a bulk retry alike. */
export class CaseFilter {
  @ApiPropertyOptional({ enum: CASE_STATUSES, description: 'By default, all that are not closed.' })
  @IsOptional()
  @IsIn(CASE_STATUSES)
  status?: CaseStatus;

  @ApiPropertyOptional({ enum: REASONS })
  @IsOptional()
  @IsIn(REASONS)
  reason?: Reason;

  @ApiPropertyOptional()
  @IsOptional()
  @Matches(OWNER_NAME, { message: '$property must be the name of a person or team' })
  owner?: string;

  @ApiPropertyOptional()
  @IsOptional()
  @Matches(ORDER_REFERENCE, { message: '$property must be an order reference' })
  orderReference?: string;

  @ApiPropertyOptional()
  @IsOptional()
  @Matches(PROVIDER_ID, { message: '$property must be the name of a source' })
  source?: string;
}

export function casesMatching({ status, reason, owner, orderReference, source }: CaseFilter): Sql {
  return allOf(
    status ? sql`cases.status = ${status}` : sql`cases.status <> 'closed'`,
    reason && sql`cases.reason = ${reason}`,
    owner && sql`cases.owner = ${owner}`,
    orderReference && sql`cases.order_reference = ${orderReference}`,
    source && sql`cases.source = ${source}`,
  );
}
