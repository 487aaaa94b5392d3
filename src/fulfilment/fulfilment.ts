import { Column, Entity, PrimaryColumn } from 'typeorm';

/**
 * What the order's money asks of its fulfilments. Orders write it, in the commit that changes the money.
 * - `owed`: paid, and not cancelled.
 * - `suspended`: the money is in question (a dispute, a pending full refund) or the order is cancelled. Send nothing new.
 * - `unfunded`: the money that was there is not, and has not gone back to the customer either.
 * - `reversed`: all of it went back.
 */
export type Demand = 'owed' | 'suspended' | 'unfunded' | 'reversed';

export const CALL_STATUSES = ['pending', 'unknown', 'failed', 'done', 'withheld', 'shadowed'] as const;
export type CallStatus = (typeof CALL_STATUSES)[number];

export const FULFILMENT_STATUSES = [...CALL_STATUSES, 'revoked'] as const;
export type FulfilmentStatus = (typeof FULFILMENT_STATUSES)[number];

/** One order at one target. A revocation is the same row turned around, so both follow one set of rules. */
@Entity('fulfilments')
export class Fulfilment {
  @PrimaryColumn('text') orderReference!: string;
  @PrimaryColumn('text') target!: string;
  /** Goes up when a person fulfils a revoked order again, which gives the calls new ids. */
  @Column('integer') generation!: number;
  @Column('text') action!: 'fulfil' | 'revoke';
  /** Of the `action`. `publicStatus` gives that of the fulfilment. */
  @Column('text') status!: CallStatus;
  @Column('text') demand!: Demand;
  /** For its cases: the source of the order's payments, or null if they are at several. */
  @Column('text') source!: string | null;
  @Column('timestamptz') capturedAt!: Date;
  /** A person took it out of shadow mode. */
  @Column('boolean') released!: boolean;
  /** When a worker should next take it. While it is leased, when the lease ends. */
  @Column('timestamptz') dueAt!: Date | null;
  @Column('uuid') leaseToken!: string | null;
  /** Goes up with every write, so that a person's retry can tell that nothing happened since it looked. */
  @Column('integer') revision!: number;
  /** Calls that did not finish the action. */
  @Column('integer') tries!: number;
  /** The reason of its case. It lasts through retries, so that one problem keeps one case. */
  @Column('text') trouble!:
    'fulfilment_delayed' | 'fulfilment_unknown' | 'fulfilment_failed' | 'shadow_disagreement' | null;
  @Column('timestamptz') troubledSince!: Date | null;
  @Column('text') lastAnswer!: string | null;
  /** The shop may still be working on a call whose answer was lost, so until then its "not done" proves nothing. */
  @Column('timestamptz') unsettledUntil!: Date | null;
  /** It has just been established that the action is not done, so until then it may be sent without asking. */
  @Column('timestamptz') clearedUntil!: Date | null;
  @Column('timestamptz') owedSince!: Date;
  /** Null for an order that was imported as fulfilled. */
  @Column('timestamptz') fulfilledAt!: Date | null;
}

export type FulfilmentKey = Pick<Fulfilment, 'orderReference' | 'target'>;

export function fulfilmentId({ target, orderReference }: FulfilmentKey): string {
  return `${target}:${orderReference}`;
}

/** A fulfilment stays `done` until its revocation is. */
export function publicStatus({ action, status }: Pick<Fulfilment, 'action' | 'status'>): FulfilmentStatus {
  if (action === 'fulfil') return status;
  return status === 'done' ? 'revoked' : 'done';
}
