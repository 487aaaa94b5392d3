import { ApiProperty } from '@nestjs/swagger';
import type { Fulfilment } from '../fulfilment/fulfilment.js';
import { type AttemptMoney, financialResult } from '../orders/financial-result.js';
import { FINANCIAL_STATUSES, type Order } from '../orders/order.js';

const PAYMENTS = ['unknown', ...FINANCIAL_STATUSES] as const;
const FULFILMENTS = ['none', 'pending', 'delayed', 'done', 'revoked'] as const;

/** All that a holder of the link learns. */
export class ReturnStatus {
  @ApiProperty({
    enum: PAYMENTS,
    description: "The order's financial status by what the provider says now, or `unknown`. Never fulfil on it.",
  })
  payment!: (typeof PAYMENTS)[number];

  @ApiProperty({ enum: FULFILMENTS, description: 'Of all targets together. `none` while nothing is owed.' })
  fulfilment!: (typeof FULFILMENTS)[number];
}

export interface KnownPayments {
  attempts: AttemptMoney[];
  /** A provider that could have been asked was not, or did not answer. */
  outOfDate: boolean;
}

export function returnStatus(order: Order, known: KnownPayments, fulfilments: Fulfilment[]): ReturnStatus {
  const { status, demand } = financialResult(order, known.attempts);
  // A customer who is told "not paid" pays again, so silence is never taken for that.
  const isSilence = known.outOfDate || known.attempts.every(({ state }) => state === 'unknown');
  return {
    payment: status === 'unpaid' && isSilence ? 'unknown' : status,
    fulfilment: progressOf(fulfilments, demand === 'owed' && order.targets.length > 0),
  };
}

function progressOf(fulfilments: Fulfilment[], owed: boolean): ReturnStatus['fulfilment'] {
  if (fulfilments.length === 0) return owed ? 'pending' : 'none';
  // A target in shadow mode is served by another system, of which we can promise nothing.
  const ours = fulfilments.filter(({ status }) => status !== 'shadowed');
  if (ours.length === 0) return 'none';

  const isRevoked = ({ action, status }: Fulfilment): boolean => action === 'revoke' && status === 'done';
  if (ours.some(isRevoked)) return owed ? 'delayed' : 'revoked';
  const unsent = ours.filter(({ action, status }) => action === 'fulfil' && status !== 'done');
  if (unsent.length === 0) return 'done';
  if (!owed) return 'none';
  return unsent.some(({ trouble }) => trouble !== null) ? 'delayed' : 'pending';
}
