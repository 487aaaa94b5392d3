import { ApiProperty, ApiPropertyOptional } from '@nestjs/swagger';
import { Type } from 'class-transformer';
import { IsBoolean, IsIn, IsObject, IsOptional, Matches, ValidateIf, ValidateNested } from 'class-validator';
import { type Resolution, RESOLUTIONS } from '../../cases/case.js';
import { OWNER_NAME } from '../../config/config.js';
import { ORDER_REFERENCE } from '../../references.js';
import { CaseFilter } from '../views/case-filter.js';

export class NoteRequest {
  @ApiProperty({ description: 'Why, for whoever reads the history later.', maxLength: 4000 })
  @Matches(/^(?=\s*\S)[^\0\p{Cs}]{1,4000}$/u, { message: '$property is required: 1 to 4000 characters of text' })
  note!: string;
}

export class AssignRequest {
  @ApiProperty({ description: 'A person or a team.' })
  @Matches(OWNER_NAME, { message: '$property must be the name of a person or team' })
  owner!: string;
}

export class ResolveRequest extends NoteRequest {
  @ApiProperty({ enum: RESOLUTIONS })
  @IsIn(RESOLUTIONS)
  resolution!: Resolution;

  @ApiPropertyOptional({ description: 'For `link_order`.' })
  @ValidateIf(({ resolution }: ResolveRequest) => resolution === 'link_order')
  @Matches(ORDER_REFERENCE, { message: '$property must name the order to link to' })
  orderReference?: string;
}

export class BulkRetryRequest extends NoteRequest {
  @ApiProperty({ type: CaseFilter })
  @Type(() => CaseFilter)
  @ValidateNested()
  @IsObject()
  filter!: CaseFilter;

  @ApiPropertyOptional({ description: 'Only say what would happen.' })
  @IsOptional()
  @IsBoolean()
  dryRun?: boolean;
}
