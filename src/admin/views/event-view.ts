import { ApiProperty } from '@nestjs/swagger';
import type { Case } from '../../cases/case.js';
import { explain } from '../../cases/explain.js';
import { Integer, OptionalText } from '../../http/properties.js';
import { type Reason, REASONS } from '../../reasons.js';
import { EVENT_STAGES, type EventProgress, type EventStage } from './event-progress.js';

/** Why an event is open while nothing is wrong, each with the case that it would get if something were. */
export const ORDINARY_WAITS = {
  queued: 'provider_unreachable',
  fulfilment_under_way: 'fulfilment_delayed',
} as const satisfies Record<string, Reason>;
export type OrdinaryWait = keyof typeof ORDINARY_WAITS;

export class EventView {
  @Integer() id!: number;
  @ApiProperty() source!: string;
  @ApiProperty({ description: "What tells it from other events: the provider's id of it, where there is one." })
  key!: string;
  @ApiProperty() type!: string;
  @ApiProperty() receivedAt!: Date;
  @Integer('How often it arrived.') deliveries!: number;
  @ApiProperty({ enum: EVENT_STAGES }) stage!: EventStage;
  @OptionalText() providerReference!: string | null;
  @OptionalText() orderReference!: string | null;
  @ApiProperty({
    enum: [...REASONS, ...Object.keys(ORDINARY_WAITS)],
    nullable: true,
    description: 'Null once it is executed, as are the summary, next step and owner.',
  })
  reason!: Reason | OrdinaryWait | null;
  @OptionalText() summary!: string | null;
  @OptionalText() nextStep!: string | null;
  @OptionalText() owner!: string | null;
  @ApiProperty({ type: 'integer', nullable: true }) caseId!: number | null;
}

type OwnerOf = (wait: OrdinaryWait) => string;

export function eventView(event: EventProgress, obstacle: Case | undefined, ownerOf: OwnerOf): EventView {
  const { id, source, key, type, receivedAt, deliveries, stage, providerReference, orderReference, caseId } = event;
  return {
    id,
    source,
    key,
    type,
    receivedAt,
    deliveries,
    stage,
    providerReference,
    orderReference,
    ...standingOf(event, obstacle, ownerOf),
    caseId,
  };
}

function standingOf(
  { stage, owedTarget }: EventProgress,
  obstacle: Case | undefined,
  ownerOf: OwnerOf,
): Pick<EventView, 'reason' | 'summary' | 'nextStep' | 'owner'> {
  if (obstacle) {
    const { summary, nextStep } = explain(obstacle);
    return { reason: obstacle.reason, summary, nextStep, owner: obstacle.owner };
  }
  if (stage === 'received') {
    return {
      reason: 'queued',
      summary: 'It is stored, and waits for a worker to look at its payment.',
      nextStep: 'Nothing, unless it stays here for minutes: then check that a worker is running.',
      owner: ownerOf('queued'),
    };
  }
  if (stage === 'applied') {
    return {
      reason: 'fulfilment_under_way',
      summary: `The payment is recorded, and the call to ${owedTarget ?? 'the shop'} is under way.`,
      nextStep: 'Nothing: a case is raised if the call does not go through.',
      owner: ownerOf('fulfilment_under_way'),
    };
  }
  return { reason: null, summary: null, nextStep: null, owner: null };
}
