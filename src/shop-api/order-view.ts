import { ApiProperty } from '@nestjs/swagger';
import {
  CALL_STATUSES,
  type CallStatus,
  FULFILMENT_STATUSES,
  type FulfilmentStatus,
} from '../fulfilment/fulfilment.js';
import { Integer, OptionalInstant, OptionalText } from '../http/properties.js';
import { AMOUNT_BASES, type AmountBasis, FINANCIAL_STATUSES, type FinancialStatus } from '../orders/order.js';
import { DISPUTE_STATES, type DisputeState, PAYMENT_STATES, type PaymentState } from '../providers/provider-payment.js';

export class AttemptView {
  @ApiProperty() source!: string;
  @ApiProperty() providerReference!: string;
  @OptionalText() checkoutReference!: string | null;
  @OptionalText("The payment in the provider's dashboard, where we know the address.") dashboardUrl!: string | null;
  @ApiProperty({ enum: PAYMENT_STATES }) state!: PaymentState;
  @OptionalText() currency!: string | null;
  @Integer() requestedMinor!: number;
  @Integer() capturedMinor!: number;
  @Integer() refundedMinor!: number;
  @Integer() refundPendingMinor!: number;
  @Integer() chargedBackMinor!: number;
  @ApiProperty({ enum: DISPUTE_STATES, nullable: true }) dispute!: DisputeState | null;
  @ApiProperty({ description: 'Bound by an explicit link rather than by its own reference.' }) linked!: boolean;
  @OptionalInstant() createdAt!: Date | null;
  @OptionalInstant() capturedAt!: Date | null;
  @OptionalInstant() lookedAt!: Date | null;
}

export class FulfilmentView {
  @ApiProperty() target!: string;
  @ApiProperty({ enum: FULFILMENT_STATUSES }) status!: FulfilmentStatus;
  @ApiProperty({
    enum: CALL_STATUSES,
    nullable: true,
    description: 'How its revocation stands, once one is called for.',
  })
  revocation!: CallStatus | null;
  @ApiProperty({ type: 'integer' }) generation!: number;
  @OptionalText('What went wrong with the last call.') lastAnswer!: string | null;
  @OptionalInstant() nextTryAt!: Date | null;
  @OptionalInstant() fulfilledAt!: Date | null;
}

export class OrderView {
  @ApiProperty() reference!: string;
  @Integer() amountMinor!: number;
  @ApiProperty() currency!: string;
  @ApiProperty({ enum: AMOUNT_BASES }) amountBasis!: AmountBasis;
  @ApiProperty({ type: [String] }) targets!: string[];
  @ApiProperty({ type: 'object', additionalProperties: true, nullable: true }) data!: unknown;
  @OptionalText() continueUrl!: string | null;
  @ApiProperty({ enum: FINANCIAL_STATUSES }) financialStatus!: FinancialStatus;
  @Integer("Of all attempts in the order's currency, surplus included.") capturedMinor!: number;
  @Integer() refundedMinor!: number;
  @ApiProperty({ type: [AttemptView] }) attempts!: AttemptView[];
  @ApiProperty({ type: [FulfilmentView], description: 'Empty until the order has been paid.' })
  fulfilments!: FulfilmentView[];
  @ApiProperty({ description: "The customer's return page, on this service." }) returnPath!: string;
  @ApiProperty() registeredAt!: Date;
  @OptionalInstant() paidAt!: Date | null;
  @OptionalInstant() cancelledAt!: Date | null;
  @OptionalInstant() erasedAt!: Date | null;
}
