import { ApiProperty } from '@nestjs/swagger';
import { type Case, CASE_STATUSES, type CaseStatus, type Resolution, RESOLUTIONS } from '../../cases/case.js';
import { explain } from '../../cases/explain.js';
import { OptionalInstant, OptionalText } from '../../http/properties.js';
import type { JsonObject } from '../../providers/provider.js';
import { type Reason, REASONS } from '../../reasons.js';

export class CaseView {
  @ApiProperty({ type: 'integer' }) id!: number;
  @ApiProperty({ enum: CASE_STATUSES }) status!: CaseStatus;
  @ApiProperty({ enum: REASONS }) reason!: Reason;
  @ApiProperty({ description: 'What is wrong, in plain words.' }) summary!: string;
  @ApiProperty() nextStep!: string;
  @ApiProperty() owner!: string;
  @OptionalText() orderReference!: string | null;
  @OptionalText() source!: string | null;
  @OptionalText() providerReference!: string | null;
  @OptionalText() target!: string | null;
  @ApiProperty({ type: 'object', additionalProperties: true, description: 'The figures behind the summary.' })
  details!: JsonObject;
  @ApiProperty({ description: 'Whether a retry makes sense. The guard may still refuse one.' }) retryable!: boolean;
  @ApiProperty({ enum: RESOLUTIONS, isArray: true, description: 'Those that make sense here.' })
  resolutions!: Resolution[];
  @ApiProperty() createdAt!: Date;
  @ApiProperty({ description: 'When it came, or will come, to need a person.' }) opensAt!: Date;
  @OptionalInstant() closedAt!: Date | null;
  @ApiProperty({ enum: RESOLUTIONS, nullable: true, description: 'Null if it closed by itself.' })
  resolution!: Resolution | null;
  @OptionalText() resolvedBy!: string | null;
}

export function caseView(row: Case): CaseView {
  const { id, status, reason, owner, orderReference, source, providerReference, target, details } = row;
  const { createdAt, opensAt, closedAt, resolution, resolvedBy } = row;
  return {
    id,
    status,
    reason,
    ...explain(row),
    owner,
    orderReference,
    source,
    providerReference,
    target,
    details,
    createdAt,
    opensAt,
    closedAt,
    resolution,
    resolvedBy,
  };
}
