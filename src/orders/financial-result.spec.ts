import { describe, expect, it } from '@jest/globals';
import fc from 'fast-check';
import { type AttemptMoney, financialResult, type OrderTerms } from './financial-result.js';

const ORDER: OrderTerms = {
  amountMinor: 4900,
  currency: 'EUR',
  amountBasis: 'total',
  accepted: null,
  importedFulfilled: false,
  cancelledAt: null,
};

function attemptsOf(figures: Partial<AttemptMoney>[]): AttemptMoney[] {
  return figures.map((each, index) => ({
    source: 'stripe',
    providerReference: `pi_${index}`,
    orderReference: 'order',
    linked: false,
    state: 'captured',
    currency: 'EUR',
    requestedMinor: 4900,
    capturedMinor: each.state ? 0 : 4900,
    refundedMinor: 0,
    refundPendingMinor: 0,
    refundFailedMinor: 0,
    chargedBackMinor: 0,
    checkout: null,
    checkoutRead: true,
    partial: false,
    dispute: null,
    capturedAt: new Date(index),
    ...each,
  }));
}

const checkout = (totalMinor: number) => ({
  id: 'cs_1',
  reference: null,
  complete: true,
  subtotalMinor: 4900,
  totalMinor,
});
const SUBTOTAL = { amountBasis: 'subtotal' } as const;
const ACCEPTED = { accepted: [{ source: 'stripe', providerReference: 'pi_0', capturedMinor: 3900 }] };

describe('an order for 49.00 EUR', () => {
  // prettier-ignore
  const cases: [string, Partial<AttemptMoney>[], string, string, Partial<OrderTerms>?][] = [
    ['no attempt', [], 'unpaid', 'unfunded'],
    ['a decline', [{ state: 'declined' }], 'unpaid', 'unfunded'],
    ['a debit and a hold', [{ state: 'pending' }, { state: 'authorized' }], 'authorized', 'unfunded'],
    ['a capture beside a decline', [{}, { state: 'declined' }], 'paid', 'owed'],
    ['one cent too little', [{ capturedMinor: 4899 }], 'mismatched', 'unfunded'],
    ['one cent too much', [{ capturedMinor: 4901 }], 'mismatched', 'unfunded'],
    ['dollars', [{ currency: 'USD' }], 'mismatched', 'unfunded'],
    ['two parts among three', [{ capturedMinor: 2000 }, { capturedMinor: 1000 }, { capturedMinor: 2900 }], 'paid', 'owed'],
    ['parts in two currencies', [{ capturedMinor: 2000, currency: 'USD' }, { capturedMinor: 2900 }], 'mismatched', 'unfunded'],
    ['a refunded part, then the rest', [{ capturedMinor: 2000, refundedMinor: 2000 }, { capturedMinor: 2900 }], 'mismatched', 'unfunded'],
    ['a part refunded', [{ refundedMinor: 1 }], 'partially_refunded', 'owed'],
    ['all being refunded', [{ refundPendingMinor: 4900 }], 'paid', 'suspended'],
    ['all refunded', [{ refundedMinor: 4900 }], 'refunded', 'reversed'],
    ['a refunded double', [{ refundedMinor: 4900 }, {}], 'paid', 'owed'],
    ['a disputed double', [{ dispute: 'open' }, {}], 'paid', 'owed'],
    ['a dispute', [{ dispute: 'open' }], 'disputed', 'suspended'],
    ['a part charged back', [{ dispute: 'lost', chargedBackMinor: 900 }], 'charged_back', 'suspended'],
    ['all charged back', [{ dispute: 'lost', chargedBackMinor: 4900 }], 'charged_back', 'reversed'],
    ['a cancellation', [{}], 'paid', 'suspended', { cancelledAt: new Date(0) }],
    ['an accepted shortfall', [{ capturedMinor: 3900 }], 'paid', 'owed', ACCEPTED],
    ['an accepted shortfall that has changed', [{ capturedMinor: 3000 }], 'mismatched', 'unfunded', ACCEPTED],
    ['tax on a subtotal', [{ capturedMinor: 5831, checkout: checkout(5831) }], 'paid', 'owed', SUBTOTAL],
    ['a subtotal without its tax', [{ checkout: checkout(5831) }], 'mismatched', 'unfunded', SUBTOTAL],
    ['a subtotal made free', [{ capturedMinor: 0, checkout: checkout(0) }], 'paid', 'owed', SUBTOTAL],
    ['a checkout not yet read', [{ checkoutRead: false }], 'pending', 'suspended', SUBTOTAL],
    ['an import and its refund', [{ state: 'unknown', linked: true, refundedMinor: 4900 }], 'refunded', 'reversed', { importedFulfilled: true }],
  ];
  for (const [what, figures, status, demand, terms] of cases) {
    it(`with ${what} is ${status}`, () => {
      expect(financialResult({ ...ORDER, ...terms }, attemptsOf(figures))).toMatchObject({ status, demand });
    });
  }
});

describe('whatever the attempts', () => {
  const someAttempts = fc
    .array(
      fc.record({
        capturedMinor: fc.constantFrom(1000, 2000, 2900, 3900, 4900, 5900),
        currency: fc.constantFrom('EUR', 'EUR', 'EUR', 'USD'),
        refundedShare: fc.constantFrom(0, 0, 0.5, 1),
        dispute: fc.constantFrom(null, null, 'open' as const),
      }),
      { maxLength: 5 },
    )
    .map((all) => attemptsOf(all.map((each) => ({ ...each, refundedMinor: each.refundedShare * each.capturedMinor }))));
  const seeded = { seed: 4900, numRuns: 500 };

  it('their sequence changes nothing', () => {
    const shuffled = someAttempts.chain((all) =>
      fc.tuple(fc.constant(all), fc.shuffledSubarray(all, { minLength: all.length })),
    );
    fc.assert(
      fc.property(shuffled, ([one, other]) => {
        expect(financialResult(ORDER, other)).toEqual(financialResult(ORDER, one));
      }),
      seeded,
    );
  });

  it('a fulfilment is owed only for exactly the amount, in the currency, undisputed and not all given back', () => {
    fc.assert(
      fc.property(someAttempts, (attempts) => {
        const { demand, paying } = financialResult(ORDER, attempts);
        fc.pre(demand === 'owed');
        expect(paying.reduce((total, each) => total + each.capturedMinor, 0)).toBe(4900);
        for (const each of paying) {
          expect(each).toMatchObject({ currency: 'EUR', dispute: null });
          expect(each.refundedMinor).toBeLessThan(each.capturedMinor);
        }
      }),
      seeded,
    );
  });

  it('one sound payment of the amount is enough', () => {
    fc.assert(
      fc.property(someAttempts, (others) => {
        const sound = attemptsOf([{ providerReference: 'pi_sound' }]);
        expect(financialResult(ORDER, [...others, ...sound])).toMatchObject({ status: 'paid', demand: 'owed' });
      }),
      seeded,
    );
  });
});
