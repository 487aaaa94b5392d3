import { describe, expect, it } from '@jest/globals';
import { Readable } from 'node:stream';
import fc from 'fast-check';
import { readAmount } from './read-amount.js';
import { type Layout, readTable, UnreadableTable } from './read-table.js';
import { readWallClock } from './read-wall-clock.js';

const ORDERS: Layout<object> = {
  name: 'a list of orders',
  required: ['order reference', 'amount', 'currency'],
  optional: ['note'],
  read: (row) => ({
    line: row.line,
    reference: row.identifier('order reference'),
    amountMinor: row.amountMinor('amount', row.currency('currency')),
  }),
};

async function read(file: string | Buffer | Iterable<string | Buffer>): Promise<object[]> {
  const rows: object[] = [];
  for await (const batch of readTable(Readable.from(file), [ORDERS])) rows.push(...batch);
  return rows;
}

const HEADER = 'order reference,amount,currency,note\n';
const CLEAN = `${HEADER}é-1,1234.50,EUR,\nB-2,7,JPY,\n`;

describe('a table as people and spreadsheets save it', () => {
  it.each<[string, string | Buffer | Buffer[]]>([
    ['clean', CLEAN],
    ['with a byte-order mark and Windows line ends', `\uFEFF${CLEAN.replaceAll('\n', '\r\n')}`],
    ['as UTF-16 with tabs', Buffer.from(`\uFEFF${CLEAN.replaceAll(',', '\t').replaceAll('\n', '\r\n')}`, 'utf16le')],
    ['a byte at a time', [...Buffer.from(CLEAN)].map((byte) => Buffer.of(byte))],
    ['with semicolons and decimal commas', 'sep=;\nORDER_REFERENCE;Amount ;Currency\né-1;1.234,50;eur\nB-2;7;JPY'],
    ['below a title, with empty rows', `Orders, "all" of them\n\n${HEADER}é-1,1234.5,EUR\n,,,\n  \nB-2,7.00,JPY,\n\n`],
    [
      'with other columns and spaces',
      'x, currency, amount, OrderReference\n1, EUR, "€1,234.50", é-1\n2, JPY, 7, B-2 ,',
    ],
  ])('%s', async (_, file) => {
    expect(await read(file)).toMatchObject([
      { reference: 'é-1', amountMinor: 123450 },
      { reference: 'B-2', amountMinor: 7 },
    ]);
  });

  it('numbers rows by the line that they start on', async () => {
    const rows = await read(`Title\r\n\r\n${HEADER}A,1,EUR,"two\r\nlines"\r\n\r\nB,1,EUR,\r\nC,1,EUR,"a\nb"\nD,1,EUR,`);
    expect(rows).toMatchObject([{ line: 4 }, { line: 7 }, { line: 8 }, { line: 10 }]);
  });

  it.each<[string, string | Buffer, RegExp]>([
    ['a rounded reference', '4.52227E+15,1,EUR,', /^order reference "4.52227E\+15" was rounded by a spreadsheet/],
    ['another encoding', Buffer.from('é,1,EUR,', 'latin1'), /^order reference is not UTF-8/],
    ['a row cut off', 'A,12', /has 2 cells and the header 4/],
    ['an unquoted separator', 'A,12,50,EUR,paid', /has 5 cells and the header 4/],
    ['text out of place, which it does not quote', 'A,someone@example.com,EUR,', /^amount is not an amount in EUR\.$/],
  ])('names %s and reads on', async (_, row, cause) => {
    expect(await read([HEADER, row, '\nB,1,EUR,'])).toMatchObject([
      { line: 2, problem: expect.stringMatching(cause) },
      { line: 3, reference: 'B' },
    ]);
  });

  it('keeps the rows before a quote that never closes, and says that the rest is unread', async () => {
    expect(await read(`${HEADER}A,1,EUR,\n"B,1,EUR,\nC,1,EUR,\n`)).toMatchObject([
      { reference: 'A' },
      { line: 3, problem: expect.stringContaining('the rest of the file was not read') },
    ]);
  });

  it.each(['x', ','])('stops at an endless row of "%s"', async (character) => {
    function* endless(): Generator<string> {
      yield HEADER;
      for (;;) yield character.repeat(10_000);
    }
    expect(await read(endless())).toMatchObject([{ line: 2, problem: expect.stringContaining('over 256 KiB') }]);
  });

  it.each([
    ['', /is empty/],
    ['order reference,amount\nA,1', /^Line 1 looks like the header of a list of orders, but lacks: currency/],
    ['PK\x03\x04', /Save it as CSV/],
    ['"never closed', /^None of the first 50 lines/],
  ])('refuses the file %j', async (file, cause) => {
    await expect(read([file])).rejects.toThrow(cause);
  });

  it('meets any bytes with rows, problems or a refusal', async () => {
    const noise = fc.string({ unit: fc.constantFrom(...'",;\t\r\n\0 1.E+é', 'EUR'), maxLength: 60 });
    await fc.assert(
      fc.asyncProperty(fc.constantFrom('', HEADER), noise, async (header, body) => {
        await read([header + body]).catch((error: unknown) => expect(error).toBeInstanceOf(UnreadableTable));
      }),
      { seed: 6, numRuns: 500 },
    );
  });
});

describe('an amount', () => {
  it.each<[string, string, string, number | RegExp]>([
    ['.91', 'EUR', ',', 91],
    ['-10.40', 'EUR', ',', -1040],
    ['(10.40)', 'EUR', ',', -1040],
    ['12,5', 'EUR', ';', 1250],
    ['1\u00A0234,50 €', 'EUR', ';', 123450],
    ["1'234.50", 'CHF', ';', 123450],
    ['1,23,456.00', 'INR', ',', 12345600],
    ['1.234.567', 'JPY', ';', 1234567],
    ['3,158', 'JPY', ',', 3158],
    ['5000.00', 'JPY', ',', 5000],
    ['3.158E+03', 'JPY', ',', 3158],
    ['1.250', 'KWD', ',', 1250],
    ['1,250', 'KWD', ';', 1250],
    ['1,250', 'KWD', ',', /decimals or thousands/],
    ['1.000', 'JPY', ',', /decimals or thousands/],
    ['1,230', 'EUR', ';', /decimals or thousands/],
    ['1.23E+06', 'EUR', ',', /not an amount/],
    ['$49', 'EUR', ',', /not an amount/],
    ['1,2,3', 'EUR', ';', /not an amount/],
    ['-', 'EUR', ',', /not an amount/],
    ['49.5', 'JPY', ',', /more decimals than JPY/],
    ['99999999999999', 'EUR', ',', /too large/],
  ])('%s %s, in a file separated by "%s"', (text, currency, separator, expected) => {
    expect(readAmount(text, currency, separator)).toEqual(
      typeof expected === 'number' ? expected : expect.stringMatching(expected),
    );
  });
});

describe('a date and time', () => {
  it.each<[string, string | RegExp]>([
    ['2027-01-31 14:30:05', '2027-01-31T14:30:05Z'],
    ['2027/01/31', '2027-01-31T00:00Z'],
    ['01.02.2027 14:30', '2027-02-01T14:30Z'],
    ['31/01/2027 14:30', '2027-01-31T14:30Z'],
    ['1/31/2027 12:30 AM', '2027-01-31T00:30Z'],
    ['1 Feb 2027 2:30 pm', '2027-02-01T14:30Z'],
    ['01/02/2027 14:30', /day-first or month-first/],
    ['31/01/27', /not a date/],
    ['2027-02-30 10:00', /not a date/],
    ['2027-01-15 25:00', /not a date/],
    ['46418.6', /not a date/],
  ])('%s', (text, expected) => {
    expect(readWallClock(text)).toEqual(
      typeof expected === 'string' ? Date.parse(expected) : expect.stringMatching(expected),
    );
  });
});
