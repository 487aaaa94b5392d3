import { describe, expect, it } from '@jest/globals';
import fc from 'fast-check';
import { DateTime } from 'luxon';
import { exponentOf, isAmountMinor, MAX_AMOUNT_MINOR } from '../money.js';
import { readAmount } from './read-amount.js';
import { readWallClock } from './read-wall-clock.js';

const seeded = { seed: 7, numRuns: 2000 };
const currency = fc.constantFrom('EUR', 'USD', 'JPY', 'KWD');
const textOf = (characters: string) => fc.string({ unit: fc.constantFrom(...characters), maxLength: 24 });

describe('an amount', () => {
  const SEPARATOR_BY_LOCALE = { 'en-US': ',', 'en-IN': ',', 'de-DE': ';', 'de-CH': ';', 'fr-FR': ';', 'nl-NL': ';' };

  it('is read as written or objected to, however a country spells it', () => {
    const amount = fc.oneof(fc.nat(9_999_999), fc.integer({ min: -MAX_AMOUNT_MINOR, max: MAX_AMOUNT_MINOR }));
    const locale = fc.constantFrom(...Object.entries(SEPARATOR_BY_LOCALE));
    let read = 0;
    fc.assert(
      fc.property(amount, currency, locale, fc.boolean(), (amountMinor, currency, [name, separator], useGrouping) => {
        const text = (amountMinor / 10 ** exponentOf(currency)).toLocaleString(name, { useGrouping });
        const found = readAmount(text, currency, separator);
        if (typeof found === 'string') return;
        expect(found).toBe(amountMinor);
        read += 1;
      }),
      seeded,
    );
    expect(read).toBeGreaterThan(0.9 * seeded.numRuns);
  });

  it('is within range or objected to, whatever the cell holds', () => {
    const text = fc.oneof(textOf("01599.,,' E+-()€$"), fc.string({ unit: 'binary' }));
    fc.assert(
      fc.property(text, currency, fc.constantFrom(',', ';'), fc.boolean(), (...cell) => {
        const found = readAmount(...cell);
        return typeof found === 'string' || isAmountMinor(Math.abs(found));
      }),
      seeded,
    );
  });
});

describe('a date', () => {
  const FORMATS = ['yyyy-MM-dd HH:mm:ss', 'd.M.yyyy H:mm', 'dd/MM/yyyy HH:mm', 'M/d/yyyy h:mm a', 'd-MMM-yyyy HH:mm'];

  it('is read as written or called ambiguous, however a country spells it', () => {
    fc.assert(
      fc.property(fc.nat(60_000_000), fc.constantFrom(...FORMATS), (minutes, format) => {
        const text = DateTime.fromMillis(minutes * 60_000, { zone: 'UTC', locale: 'en-US' }).toFormat(format);
        const found = readWallClock(text);
        return found === minutes * 60_000 || (text.includes('/') && String(found).includes('day-first'));
      }),
      seeded,
    );
  });

  it('is never carried over into another day, whatever its parts', () => {
    const part = fc.nat(99).map((number) => String(number).padStart(2, '0'));
    const small = fc.nat(32).map((number) => String(number).padStart(2, '0'));
    fc.assert(
      fc.property(small, small, part, part, part, (month, day, hours, minutes, seconds) => {
        const text = `2025-${month}-${day}T${hours}:${minutes}:${seconds}`;
        const found = readWallClock(text);
        return typeof found === 'string' || new Date(found).toISOString() === `${text}.000Z`;
      }),
      seeded,
    );
  });
});
