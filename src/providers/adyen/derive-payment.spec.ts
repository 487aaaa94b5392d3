import { describe, expect, it } from '@jest/globals';
import fc from 'fast-check';
import type { ProviderPayment } from '../provider-payment.js';
import type { AdyenFact, FactKind } from './adyen-fact.js';
import { derivePayment } from './derive-payment.js';

let minute = 0;

/** Of 49.00 EUR, and a minute after the fact made before it. */
function fact(kind: FactKind, operation?: string, more: Partial<AdyenFact> = {}): AdyenFact {
  minute += 1;
  const at = new Date(Date.UTC(2027, 0, 1, 0, minute)).toISOString();
  return { key: `fact-${minute}`, kind, origin: 'webhook', operation, amountMinor: 4900, currency: 'EUR', at, ...more };
}

const authorised = fact('authorised', undefined, { reference: 'order-1' });
const paid = fact('authorised', undefined, { reference: 'order-1', marks: ['at_once'] });
const part = (amountMinor: number): Partial<AdyenFact> => ({ amountMinor });
const booked: Partial<AdyenFact> = { origin: 'accounting_report', reference: 'order-1' };
const retried: Partial<AdyenFact> = { marks: ['recapture'] };
const inDoubt = { doubt: expect.any(String) as unknown as string };

// prettier-ignore
const CASES: [string, AdyenFact[], Partial<ProviderPayment>][] = [
  ['nothing', [], { state: 'unknown', currency: null }],
  ['pending', [fact('pending')], { state: 'pending' }],
  ['pending, then refused', [fact('pending'), fact('declined')], { state: 'declined' }],
  ['pending, then the offer closes', [fact('pending'), fact('offer_closed')], { state: 'canceled' }],
  ['paid although the offer closed', [fact('offer_closed'), paid], { state: 'captured', capturedMinor: 4900 }],
  ['held although the offer closed', [authorised, fact('offer_closed')], { state: 'authorized' }],
  ['a success outranks a later refusal', [paid, fact('declined')], { state: 'captured', ownReference: 'order-1' }],
  ['two different authorisations', [paid, fact('authorised', undefined, part(100))], inDoubt],

  ['manual capture waits', [authorised], { state: 'authorized', requestedMinor: 4900, capturedMinor: 0 }],
  ['a capture alone', [fact('capture', 'C1')], { state: 'unknown', capturedMinor: 0, ownReference: null }],
  ['a refused request changes nothing', [paid, fact('request_refused', 'R1')], { capturedMinor: 4900, refundedMinor: 0 }],
  ['an automatic capture that is also announced', [paid, fact('capture', 'C1')], { capturedMinor: 4900 }],
  ['two partial captures', [authorised, fact('capture', 'C1', part(2000)), fact('capture', 'C2', part(2900))], { capturedMinor: 4900 }],
  ['the rest of a partial capture expires', [authorised, fact('capture', 'C1', part(2000)), fact('canceled')], { state: 'captured', capturedMinor: 2000 }],
  ['cancelled within the capture delay', [paid, fact('canceled', 'X1')], { state: 'canceled', capturedMinor: 0 }],
  ['an automatic capture fails', [paid, fact('capture_failed', 'C1')], { state: 'authorized', capturedMinor: 0 }],
  ['a capture of an unknown payment fails', [fact('capture_failed', 'C1')], { state: 'unknown', ...inDoubt }],
  ['a settlement is taken back', [paid, fact('capture', 'C1'), fact('capture_failed')], { state: 'authorized' }],
  ['… under another reference', [paid, fact('capture', 'C1'), fact('capture_failed', 'X1')], inDoubt],
  ['a recapture that only a report lists', [paid, fact('capture_failed', 'C1'), fact('capture', 'C2', booked)], { capturedMinor: 4900 }],
  ['recaptured under a new reference', [paid, fact('capture_failed', 'C1'), fact('capture', 'C2', retried)], { capturedMinor: 4900 }],
  ['a recapture overtakes the failure', [authorised, fact('capture', 'C1'), fact('capture', 'C2', retried)], { capturedMinor: 4900 }],
  ['recaptured under the same reference', [paid, fact('capture_failed', 'C1'), fact('capture', 'C1', retried)], { state: 'authorized', ...inDoubt }],
  ['… with only the first capture in a report', [paid, fact('capture', 'C1', booked), fact('capture_failed', 'C1'), fact('capture', 'C1', retried)], { state: 'authorized', ...inDoubt }],
  ['… with the recapture in a report', [paid, fact('capture_failed', 'C1'), fact('capture', 'C1', retried), fact('capture', 'C1', booked)], { capturedMinor: 4900 }],
  ['a settled row alone', [fact('capture', 'C1', booked)], { state: 'captured', requestedMinor: 4900, ownReference: 'order-1' }],
  ['a report disagrees about the amount', [authorised, fact('capture', 'C1'), fact('capture', 'C1', { ...booked, amountMinor: 3900 })], { capturedMinor: 3900 }],
  ['a later change of capture mode', [authorised, fact('authorised', undefined, { ...booked, marks: ['at_once'] })], { state: 'authorized' }],

  ['two equal refunds', [paid, fact('refund', 'R1', part(2000)), fact('refund', 'R2', part(2000))], { refundedMinor: 4000 }],
  ['one refund, heard and booked', [paid, fact('refund', 'R1'), fact('refund', 'R1', booked)], { refundedMinor: 4900 }],
  ['a refund alone', [fact('refund', 'R1')], { state: 'unknown', currency: 'EUR', refundedMinor: 4900 }],
  ['a refund fails', [paid, fact('refund', 'R1'), fact('refund_failed', 'R1')], { refundedMinor: 0, refundFailedMinor: 4900 }],
  ['a refund comes back', [paid, fact('refund', 'R1'), fact('refund_reversed', 'R1')], { refundedMinor: 0, refundFailedMinor: 4900 }],
  ['… under another reference', [paid, fact('refund', 'R1'), fact('refund_reversed', 'R2')], { refundedMinor: 4900, ...inDoubt }],
  ['a refund waits for the capture', [paid, fact('refund_postponed', 'R1')], { refundPendingMinor: 4900 }],
  ['… and goes out', [paid, fact('refund_postponed', 'R1'), fact('refund', 'R1')], { refundPendingMinor: 0, refundedMinor: 4900 }],
  ['… or is refused', [paid, fact('refund_postponed', 'R1'), fact('request_refused', 'R1')], { refundPendingMinor: 0 }],
  ['cancel-or-refund before capture', [authorised, fact('cancel_or_refund', 'X1')], { state: 'canceled', refundedMinor: 0 }],
  ['cancel-or-refund returns the rest', [paid, fact('cancel_or_refund', 'X1'), fact('refund', 'R1', part(900))], { refundedMinor: 4900 }],
  ['an unsigned "cancel" keeps no captured money', [authorised, fact('capture', 'C1'), fact('cancel_or_refund', 'X1', { marks: ['as_cancel'] })], { refundedMinor: 4900 }],

  ['an inquiry', [paid, fact('inquiry', 'D1')], { dispute: 'inquiry', chargedBackMinor: 0 }],
  ['a notice of chargeback', [paid, fact('dispute_opened', 'D1')], { dispute: 'open', chargedBackMinor: 0 }],
  ['stages are not added up', [paid, fact('dispute_opened', 'D1'), fact('chargeback', 'D1'), fact('dispute_lost', 'D1')], { dispute: 'lost', chargedBackMinor: 4900 }],
  ['a reversal that names only the payment', [paid, fact('inquiry', 'D1'), fact('chargeback', 'D1'), fact('chargeback_reversed')], { dispute: 'won', chargedBackMinor: 0 }],
  ['a reversal booked under its own reference', [paid, fact('chargeback', 'D1'), fact('chargeback_reversed', 'D9', booked)], { chargedBackMinor: 0 }],
  ['pre-arbitration reopens it', [paid, fact('chargeback', 'D1'), fact('chargeback_reversed'), fact('dispute_escalated', 'D1')], { dispute: 'open' }],
  ['a second chargeback, its reversal unheard', [paid, fact('chargeback', 'D1'), fact('second_chargeback')], { dispute: 'lost', chargedBackMinor: 4900 }],
  ['a second chargeback and a win', [paid, fact('second_chargeback', 'D1'), fact('dispute_won', 'D1')], { chargedBackMinor: 4900, ...inDoubt }],
  ['one of two disputes is reversed', [paid, fact('chargeback', 'D1', part(900)), fact('chargeback', 'D2', part(4000)), fact('chargeback_reversed', undefined, part(900))], { chargedBackMinor: 4000 }],
  ['… of two equal ones', [paid, fact('chargeback', 'D1', part(900)), fact('chargeback', 'D2', part(900)), fact('chargeback_reversed', undefined, part(900))], { chargedBackMinor: 1800, ...inDoubt }],
  ['a dispute stage of no known payment', [fact('second_chargeback')], { state: 'unknown', movements: [], ...inDoubt }],
  ['a chargeback in another currency', [paid, fact('chargeback', 'D1', { currency: 'USD' })], { dispute: 'open', chargedBackMinor: 0, ...inDoubt }],
  ['… until a report gives ours', [paid, fact('chargeback', 'D1', { currency: 'USD' }), fact('chargeback', 'D1', booked)], { chargedBackMinor: 4900 }],
  ['an estimated chargeback', [paid, fact('chargeback', 'D1', { ...booked, amountMinor: 49, marks: ['estimate'] })], { chargedBackMinor: 4900, ...inDoubt }],
  ['… gives way to an exact one', [paid, fact('chargeback', 'D1', { ...booked, marks: ['estimate'] }), fact('chargeback', 'D1', part(900))], { chargedBackMinor: 900 }],
];

describe('the state of an Adyen payment', () => {
  it.each(CASES)('%s', (_, facts, expected) => {
    expect(derivePayment('P1', facts)).toMatchObject({ doubt: null, ...expected });
  });

  const anyFacts = fc.subarray([...new Set(CASES.flatMap(([, facts]) => facts))], { maxLength: 9 });

  it('is the same for any permutation and repetition of any facts', () => {
    const rearranged = anyFacts.chain((facts) =>
      fc.tuple(
        fc.constant(facts),
        fc.subarray(facts).chain((repeats) => {
          const all = [...facts, ...repeats];
          return fc.shuffledSubarray(all, { minLength: all.length });
        }),
      ),
    );
    fc.assert(
      fc.property(rearranged, ([facts, shuffled]) => {
        expect(derivePayment('P1', shuffled)).toEqual(derivePayment('P1', facts));
      }),
      { seed: 3, numRuns: 1000 },
    );
  });

  it('has movements that add up to its figures, each under a key of its own', () => {
    fc.assert(
      fc.property(anyFacts, (facts) => {
        const { movements, capturedMinor, refundedMinor } = derivePayment('P1', facts);
        const total = (kind: string): number =>
          movements.reduce((sum, movement) => sum + (movement.kind === kind ? movement.amountMinor : 0), 0);
        expect([total('capture'), total('refund')]).toEqual([capturedMinor, refundedMinor]);
        expect(new Set(movements.map(({ key }) => key)).size).toBe(movements.length);
      }),
      { seed: 4, numRuns: 1000 },
    );
  });
});
