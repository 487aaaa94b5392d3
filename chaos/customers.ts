// The model of the truth. Each plot says what a customer does and, in so many words, what must come of it. Nothing here
// is computed by the product's own rules.
import type { SimulatedCardPayment, SimulatedEvent } from '../src/simulator/simulated-provider.js';
import type { Dice } from './dice.js';
import { SOURCES, type SourceName, type TargetName } from './outside.js';

type Step = (payment: SimulatedCardPayment, amountMinor: number) => SimulatedEvent[];

export interface Plot {
  name: string;
  weight: number;
  sources?: SourceName[];
  steps: Step[];
  /** Null for an order that the shop never registers. */
  status: string | null;
  /** What each of its payments comes to, in quarters of the order's amount. */
  quarters: { captured?: number; refunded?: number; chargedBack?: number };
  /** `reversed`: it was owed for a while, so there may be an effect, which must then have been revoked. */
  effect: 'owed' | 'never' | 'reversed';
  /** The one case that must be left for a person. */
  case?: string;
  /** Its events may be lost, since the provider's lists and reports tell the whole of it. */
  losable?: boolean;
  payments?: number;
}

const decline: Step = (payment) => payment.decline();
const startDebit: Step = (payment) => payment.process();
const succeed: Step = (payment) => payment.succeed();
const refundQuarter: Step = (payment, amountMinor) => payment.refund(amountMinor / 4);
const refundRest: Step = (payment) => payment.refund();
const failRefund: Step = (payment) => payment.failRefund();
const dispute: Step = (payment) => payment.dispute();
const win: Step = (payment) => payment.winDispute();
const lose: Step = (payment) => payment.loseDispute();

const CARDS: SourceName[] = ['stripe', 'adyen'];
const PAID = { status: 'paid', quarters: { captured: 4 }, effect: 'owed' } as const;
const REFUNDED = { status: 'refunded', quarters: { captured: 4, refunded: 4 }, effect: 'reversed' } as const;

// prettier-ignore
const PLOTS: Plot[] = [
  { name: 'pays', weight: 55, steps: [succeed], ...PAID, losable: true },
  { name: 'pays by a slow debit', weight: 6, steps: [startDebit, succeed], ...PAID, losable: true },
  { name: 'is declined, then pays', weight: 4, sources: ['stripe'], steps: [decline, succeed], ...PAID, losable: true },
  { name: 'is declined', weight: 5, steps: [decline], status: 'unpaid', quarters: {}, effect: 'never' },
  { name: 'never completes a debit', weight: 1, steps: [startDebit], status: 'pending', quarters: {}, effect: 'never' },
  { name: 'is refunded', weight: 12, steps: [succeed, refundRest], ...REFUNDED, losable: true },
  { name: 'is refunded in two parts', weight: 4, steps: [succeed, refundQuarter, refundRest], ...REFUNDED, losable: true },
  { name: 'is refunded in part', weight: 5, steps: [succeed, refundQuarter], losable: true,
    status: 'partially_refunded', quarters: { captured: 4, refunded: 1 }, effect: 'owed' },
  { name: 'has a refund fail', weight: 1, sources: CARDS, steps: [succeed, refundQuarter, failRefund], ...PAID, case: 'refund_failed' },
  { name: 'disputes in vain', weight: 2, sources: CARDS, steps: [succeed, dispute, win], ...PAID },
  { name: 'charges back', weight: 1, sources: CARDS, steps: [succeed, dispute, lose],
    status: 'charged_back', quarters: { captured: 4, chargedBack: 4 }, effect: 'reversed', case: 'dispute' },
  { name: 'pays twice', weight: 1, sources: CARDS, payments: 2, steps: [succeed], ...PAID, case: 'duplicate_payment' },
  { name: 'pays too little', weight: 1, steps: [succeed],
    status: 'mismatched', quarters: { captured: 3 }, effect: 'never', case: 'amount_mismatch' },
  { name: 'pays for no order', weight: 0.5, steps: [succeed],
    status: null, quarters: { captured: 4 }, effect: 'never', case: 'order_unknown' },
];

const TARGET_CHOICES: { weight: number; targets: TargetName[] }[] = [
  { weight: 60, targets: ['checked'] },
  { weight: 20, targets: ['blind'] },
  { weight: 15, targets: ['idempotent'] },
  { weight: 5, targets: ['checked', 'blind', 'idempotent'] },
];

export interface Customer {
  reference: string;
  plot: Plot;
  source: SourceName;
  amountMinor: number;
  currency: string;
  targets: TargetName[];
  /** Some or all of its events never arrive. */
  losesEvents: boolean;
}

export function inventCustomer(number: number, dice: Dice, lossRate: number): Customer {
  const plot = dice.weighted(PLOTS);
  return {
    reference: `order-${number}`,
    plot,
    source: dice.pick(plot.sources ?? SOURCES),
    amountMinor: 4 * Math.floor(dice.between(100, 10_000)),
    currency: dice.pick(['EUR', 'EUR', 'USD', 'JPY']),
    targets: dice.weighted(TARGET_CHOICES).targets,
    losesEvents: dice.chance(lossRate) && plot.losable === true,
  };
}

export function moneyOf({ plot: { quarters, payments = 1 }, amountMinor }: Customer) {
  const minor = (count = 0) => (payments * count * amountMinor) / 4;
  return {
    capturedMinor: minor(quarters.captured),
    refundedMinor: minor(quarters.refunded),
    chargedBackMinor: minor(quarters.chargedBack),
  };
}

/** What month totals must show. Stripe books a bank debit when it starts, although the order waits for it to settle. */
export function booksOf(customer: Customer) {
  const isBookedEarly = customer.source === 'stripe' && customer.plot.status === 'pending';
  return { ...moneyOf(customer), ...(isBookedEarly && { capturedMinor: customer.amountMinor }) };
}
