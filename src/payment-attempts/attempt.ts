import { Column, Entity, PrimaryColumn } from 'typeorm';
import type { AttemptMoney } from '../orders/financial-result.js';
import type { Look } from '../providers/provider.js';
import { type Checkout, type DisputeState, type PaymentState, UNKNOWN_FIGURES } from '../providers/provider-payment.js';

/** One payment at one source, as last seen. */
@Entity('payment_attempts')
export class Attempt implements AttemptMoney {
  @PrimaryColumn('text') providerReference!: string;
  @PrimaryColumn('text') source!: string;
  /** The order that it counts for, which the shop may not have registered yet. */
  @Column('text') orderReference!: string | null;
  /** Bound by the shop or a person, rather than by the reference that it carries. */
  @Column('boolean') linked!: boolean;
  /** It belongs to another system on the same account: no order, no case, and a line of its own in totals. */
  @Column('boolean') elsewhere!: boolean;
  @Column('text') ownReference!: string | null;
  @Column('jsonb') checkout!: Checkout | null;
  /** Whether a null `checkout` means that there is none. */
  @Column('boolean') checkoutRead!: boolean;
  @Column('text') state!: PaymentState;
  @Column('text') currency!: string | null;
  @Column('bigint') requestedMinor!: number;
  @Column('bigint') capturedMinor!: number;
  @Column('bigint') refundedMinor!: number;
  @Column('bigint') refundPendingMinor!: number;
  @Column('bigint') refundFailedMinor!: number;
  @Column('bigint') chargedBackMinor!: number;
  @Column('text') dispute!: DisputeState | null;
  @Column('boolean') recurring!: boolean;
  @Column('boolean') partial!: boolean;
  @Column('text') doubt!: string | null;
  @Column('timestamptz') createdAt!: Date | null;
  @Column('timestamptz') capturedAt!: Date | null;
  /** Null for a payment that is only linked. */
  @Column('timestamptz') lookedAt!: Date | null;
}

export type PaymentKey = Pick<Attempt, 'source' | 'providerReference'>;

export function paymentId({ source, providerReference }: PaymentKey): string {
  return `${source}:${providerReference}`;
}

export function statedReference({
  ownReference,
  checkout,
}: Pick<Attempt, 'ownReference'> & { checkout?: Checkout | null }): string | null {
  return ownReference ?? checkout?.reference ?? null;
}

/** What an adapter is told of the last look. A checkout that has not been read is absent, not null. */
export function lastSeen({
  checkout,
  checkoutRead,
  createdAt,
  recurring,
  dispute,
}: Pick<Attempt, 'checkout' | 'checkoutRead' | 'createdAt' | 'recurring' | 'dispute'>): Look['known'] {
  return { checkout: checkoutRead ? checkout : undefined, createdAt, recurring, dispute };
}

export function unreadAttempt({ source, providerReference }: PaymentKey): Attempt {
  return {
    providerReference,
    source,
    orderReference: null,
    linked: false,
    elsewhere: false,
    ownReference: null,
    checkout: null,
    checkoutRead: false,
    ...UNKNOWN_FIGURES,
    dispute: null,
    recurring: false,
    partial: false,
    doubt: null,
    createdAt: null,
    capturedAt: null,
    lookedAt: null,
  };
}
