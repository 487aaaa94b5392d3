import { expect, it } from '@jest/globals';
import fc from 'fast-check';
import { formatMajor, MAX_AMOUNT_MINOR, parseMajor, toMinor } from './money.js';

it.each([
  ['49', 'EUR', 4900],
  ['19.99', 'EUR', 1999],
  ['.91', 'EUR', 91],
  ['5000.00', 'JPY', 5000],
  ['1.005', 'KWD', 1005],
  ['1.005', 'EUR', null],
  ['-1', 'EUR', null],
  ['1e3', 'EUR', null],
  ['.', 'EUR', null],
  ['99999999999999', 'EUR', null],
])('reads %s %s as %s minor units', (decimal, currency, amountMinor) => {
  expect(parseMajor(decimal, currency)).toBe(amountMinor);
});

it.each([
  [50_000, 2, 'ISK', 500],
  [50_001, 2, 'ISK', null],
  [500, 0, 'IDR', 50_000],
  [49.5, 2, 'EUR', null],
  ['4900', 2, 'EUR', null],
])("converts a provider's %j at exponent %i in %s to %s", (value, exponent, currency, amountMinor) => {
  expect(toMinor(value, exponent, currency)).toBe(amountMinor);
});

it('reads back every amount that it writes', () => {
  const amounts = fc.integer({ min: 0, max: MAX_AMOUNT_MINOR });
  fc.assert(
    fc.property(amounts, fc.constantFrom('JPY', 'EUR', 'KWD'), (amountMinor, currency) => {
      expect(parseMajor(formatMajor(amountMinor, currency), currency)).toBe(amountMinor);
    }),
    { seed: 4900 },
  );
});
