import { formatMoney } from '../../money.js';
import { isCaptured } from '../../orders/financial-result.js';
import type { JsonObject } from '../../providers/provider.js';
import type { PaymentFigures, ProviderPayment } from '../../providers/provider-payment.js';

export type Side = PaymentFigures & Pick<ProviderPayment, 'dispute'>;

export type DifferenceKind = 'missing_here' | 'missing_there' | 'state' | 'amount' | 'refunds';

export interface Comparison {
  /** Null if we have never heard of the payment. */
  ours: Side | null;
  /** Null if the provider does not know it. */
  theirs: ProviderPayment | null;
  /** It paid for an order that was imported as fulfilled, so its capture is implied. */
  imported: boolean;
  /** What ended before this was none of our business. Null where a person asked about this very payment. */
  horizon: Date | null;
}

export function decideDifference({ ours, theirs, imported, horizon }: Comparison): DifferenceKind | null {
  if (!theirs) return ours && matters(ours) ? 'missing_there' : null;
  if (!ours && horizon && endedBefore(theirs, horizon)) return null;
  if (imported && (!ours || ours.state === 'unknown')) {
    if (sameReturns(ours ?? NOTHING_BACK, theirs) && (ours?.dispute ?? null) === theirs.dispute) return null;
    return theirs.dispute === null ? 'refunds' : 'state';
  }
  if (!ours) return matters(theirs) ? 'missing_here' : null;

  if (!matters(ours) && !matters(theirs)) return null;
  if (ours.state !== theirs.state || ours.dispute !== theirs.dispute) return 'state';
  if (ours.currency !== theirs.currency || ours.capturedMinor !== theirs.capturedMinor) return 'amount';
  return sameReturns(ours, theirs) ? null : 'refunds';
}

/** A case's details. They hold figures only, so a dismissal stands until one of those changes. */
export function describeDifference(
  kind: DifferenceKind,
  source: string,
  providerReference: string,
  { ours, theirs }: Pick<Comparison, 'ours' | 'theirs'>,
): JsonObject {
  const theirWord = theirs
    ? `${source} shows ${providerReference} as ${inWords(theirs)}`
    : `${source} does not show ${providerReference}`;
  return {
    kind,
    summary: `${theirWord}; ${ours ? `we have it as ${inWords(ours)}` : 'we have not heard of it'}.`,
    currency: theirs?.currency ?? ours?.currency ?? null,
    ours: ours && figuresOf(ours),
    provider: theirs && figuresOf(theirs),
  };
}

/** Some providers date by the second, so the horizon's own second is not before it. */
export function endedBefore({ createdAt, capturedAt, movements }: ProviderPayment, horizon: Date): boolean {
  const times = [createdAt, capturedAt, ...movements.map(({ occurredAt }) => occurredAt)].filter((at) => at !== null);
  return times.length > 0 && times.every((at) => at.getTime() < horizon.getTime() - horizon.getMilliseconds());
}

const RETURNS = ['refundedMinor', 'refundPendingMinor', 'refundFailedMinor', 'chargedBackMinor'] as const;
type Returns = Pick<Side, (typeof RETURNS)[number]>;
const NOTHING_BACK: Returns = { refundedMinor: 0, refundPendingMinor: 0, refundFailedMinor: 0, chargedBackMinor: 0 };

function sameReturns(a: Returns, b: Returns): boolean {
  return RETURNS.every((figure) => a[figure] === b[figure]);
}

/** Abandoned, declined and cancelled payments do not. */
function matters(side: Side): boolean {
  const isUnderWay = side.state === 'pending' || side.state === 'authorized';
  return isUnderWay || isCaptured(side) || side.dispute !== null || !sameReturns(side, NOTHING_BACK);
}

function figuresOf(side: Side): JsonObject {
  const { state, currency, capturedMinor, refundedMinor, refundPendingMinor, refundFailedMinor } = side;
  const { chargedBackMinor, dispute } = side;
  return {
    state,
    currency,
    capturedMinor,
    refundedMinor,
    refundPendingMinor,
    refundFailedMinor,
    chargedBackMinor,
    dispute,
  };
}

function inWords(side: Side): string {
  const money = (amountMinor: number, what: string): string | false =>
    amountMinor > 0 && `${formatMoney(amountMinor, side.currency ?? '')} ${what}`;
  const words = [
    money(side.capturedMinor, 'captured') || (side.state !== 'unknown' && side.state),
    money(side.refundedMinor, 'refunded'),
    money(side.refundPendingMinor, 'being refunded'),
    money(side.refundFailedMinor, 'in failed refunds'),
    money(side.chargedBackMinor, 'charged back'),
    side.dispute && `dispute ${side.dispute}`,
  ];
  return words.filter(Boolean).join(', ') || 'unknown';
}
