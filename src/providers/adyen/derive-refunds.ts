import type { Movement, PaymentFigures } from '../provider-payment.js';
import { type AdyenFact, type FactKind, isMarked } from './adyen-fact.js';
import { groupByOperation, type Operation } from './operations.js';

export interface Refunds extends Pick<PaymentFigures, 'refundedMinor' | 'refundPendingMinor' | 'refundFailedMinor'> {
  movements: Movement[];
  doubt: string | null;
}

const KINDS = new Set<FactKind>(['refund_postponed', 'refund', 'refund_failed', 'refund_reversed', 'cancel_or_refund']);

/** `capturedMinor` is null while the authorisation is unknown. */
export function deriveRefunds(facts: AdyenFact[], capturedMinor: number | null): Refunds {
  const { operations } = groupByOperation(facts.filter(({ kind }) => KINDS.has(kind)));
  const refused = new Set(facts.filter(({ kind }) => kind === 'request_refused').map(({ operation }) => operation));
  const refunds: Refunds = {
    refundedMinor: 0,
    refundPendingMinor: 0,
    refundFailedMinor: 0,
    movements: [],
    doubt: null,
  };

  // A cancel-or-refund returns what the others leave, so it is counted last.
  operations.sort((a, b) => Number(a.has('cancel_or_refund')) - Number(b.has('cancel_or_refund')));
  for (const operation of operations) {
    const leftMinor = capturedMinor === null ? null : capturedMinor - refunds.refundedMinor;
    const failure = operation.step('refund_failed', 'refund_reversed');
    const refund = operation.step('refund') ?? refundOfRest(operation, leftMinor) ?? failure;
    if (!refund) {
      if (refused.has(operation.reference)) continue;
      refunds.refundPendingMinor += operation.step('refund_postponed')?.amountMinor ?? 0;
      continue;
    }
    refunds.movements.push(operation.movement('refund', 'refund', refund, 1));
    if (failure) {
      refunds.movements.push(operation.movement('refund', 'refund_failed', { ...refund, at: failure.at }, -1));
      refunds.refundFailedMinor += refund.amountMinor;
    } else {
      refunds.refundedMinor += refund.amountMinor;
    }
  }

  const stray = operations.find(({ facts: own }) => own.every(({ kind }) => kind === 'refund_reversed'));
  if (stray && refunds.refundedMinor > 0) {
    refunds.doubt = `Refunded money came back under ${stray.reference}, which is none of the refunds that we know.`;
  }
  return refunds;
}

/** The signature says only that the whole payment is undone. Whatever was captured is therefore refunded. */
function refundOfRest(operation: Operation, leftMinor: number | null): AdyenFact | undefined {
  const undoing = operation.step('cancel_or_refund');
  if (!undoing) return undefined;
  if (leftMinor === null) return isMarked(undoing, 'as_cancel') ? undefined : undoing;
  return leftMinor > 0 ? { ...undoing, amountMinor: leftMinor } : undefined;
}
