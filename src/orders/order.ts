import { Column, Entity, PrimaryColumn } from 'typeorm';

export const FINANCIAL_STATUSES = [
  'unpaid',
  'pending',
  'authorized',
  'mismatched',
  'paid',
  'partially_refunded',
  'refunded',
  'disputed',
  'charged_back',
] as const;
export type FinancialStatus = (typeof FINANCIAL_STATUSES)[number];

export const AMOUNT_BASES = ['total', 'subtotal'] as const;
export type AmountBasis = (typeof AMOUNT_BASES)[number];

/** A payment that a person accepted for the order, as it stood then. */
export interface AcceptedPayment {
  source: string;
  providerReference: string;
  capturedMinor: number;
}

@Entity('orders')
export class Order {
  @PrimaryColumn('text') reference!: string;
  @Column('bigint') amountMinor!: number;
  @Column('text') currency!: string;
  @Column('text') amountBasis!: AmountBasis;
  /** Fixed at registration, so that a target added later fulfils no old order. */
  @Column('text', { array: true }) targets!: string[];
  @Column('uuid') returnToken!: string;
  @Column('text') financialStatus!: FinancialStatus;
  /** Of all its attempts in its own currency, surplus included. */
  @Column('bigint') capturedMinor!: number;
  @Column('bigint') refundedMinor!: number;
  @Column('boolean') everCaptured!: boolean;
  @Column('jsonb') accepted!: AcceptedPayment[] | null;
  /** Paid and fulfilled before Quittance knew of it. */
  @Column('boolean') importedFulfilled!: boolean;
  @Column('timestamptz') registeredAt!: Date;
  /** When the money that first paid it was captured. Null while only an import says that it is paid. */
  @Column('timestamptz') paidAt!: Date | null;
  @Column('timestamptz') cancelledAt!: Date | null;
  @Column('timestamptz') erasedAt!: Date | null;
}

/** The shop's own words about an order, kept apart so that they can be erased. */
@Entity('order_texts')
export class OrderText {
  @PrimaryColumn('text') orderReference!: string;
  /** As JSON text, which unlike `jsonb` takes every string that JSON can hold. */
  @Column('text') data!: string | null;
  @Column('text') continueUrl!: string | null;
}
