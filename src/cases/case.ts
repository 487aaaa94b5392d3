import { Column, Entity, PrimaryColumn } from 'typeorm';
import { MINUTE } from '../clock.js';
import type { JsonObject } from '../providers/provider.js';
import type { Reason } from '../reasons.js';

export const CASE_STATUSES = ['watching', 'open', 'closed'] as const;
export type CaseStatus = (typeof CASE_STATUSES)[number];

export const RESOLUTIONS = ['done_by_hand', 'not_done', 'accept_payment', 'link_order', 'dismiss'] as const;
export type Resolution = (typeof RESOLUTIONS)[number];

/** How long the system may try to cure a problem before it troubles a person. */
export const WATCH_MS = 15 * MINUTE;

/** What a case is about. */
export const subjectOf = {
  order: (reference: string): string => `order:${reference}`,
  payment: (source: string, providerReference: string): string => `payment:${source}:${providerReference}`,
  fulfilment: (target: string, reference: string): string => `fulfilment:${target}:${reference}`,
  event: (source: string, key: string): string => `event:${source}:${key}`,
};

/** Something that is wrong now. Whoever decides about a subject states all its problems, and the cases follow. */
export interface Problem {
  subject: string;
  reason: Reason;
  /** The facts of the matter. A person's decision stands for as long as they stay the same. */
  details: JsonObject;
  /** When a person is needed, if the system may still cure it before then. */
  watchUntil?: Date;
  orderReference?: string | null;
  source?: string | null;
  providerReference?: string | null;
  target?: string | null;
}

@Entity('cases')
export class Case {
  @PrimaryColumn('bigint') id!: number;
  @Column('text') subject!: string;
  @Column('text') reason!: Reason;
  @Column('text') status!: CaseStatus;
  /** Unclosed, or closed by a person's decision about facts that still hold. */
  @Column('boolean') standing!: boolean;
  @Column('text') owner!: string;
  @Column('text') orderReference!: string | null;
  @Column('text') source!: string | null;
  @Column('text') providerReference!: string | null;
  @Column('text') target!: string | null;
  @Column('jsonb') details!: JsonObject;
  @Column('timestamptz') createdAt!: Date;
  @Column('timestamptz') opensAt!: Date;
  @Column('timestamptz') notifiedAt!: Date | null;
  @Column('timestamptz') closedAt!: Date | null;
  @Column('text') resolution!: Resolution | null;
  @Column('text') resolvedBy!: string | null;
}
