import { ApiProperty } from '@nestjs/swagger';
import { Integer } from '../../http/properties.js';

export class RetryView {
  @ApiProperty({ enum: ['retried', 'already_done'] }) outcome!: 'retried' | 'already_done';
}

export class BulkRetryView {
  @ApiProperty({ type: 'integer', nullable: true, description: 'Null for a dry run.' }) id!: number | null;
  @ApiProperty() dryRun!: boolean;
  @ApiProperty({ enum: ['running', 'complete'] }) status!: 'running' | 'complete';
  @Integer('Cases that matched the filter when the retry was asked for.') matched!: number;
  @Integer('Of those, how many have been through the guard.') handled!: number;
  @Integer('In a dry run: those that would go on to the provider and the target.') retried!: number;
  @Integer() alreadyDone!: number;
  @ApiProperty({
    type: 'object',
    additionalProperties: { type: 'integer' },
    description: 'By the code of the refusal.',
  })
  refused!: Partial<Record<string, number>>;
}
