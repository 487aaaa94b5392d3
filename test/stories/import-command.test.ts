import { beforeEach, describe, expect, it } from '@jest/globals';
import { useCommandLine } from '../support/command-line.js';
import { createDatabase, queryDatabase } from '../support/databases.js';
import { HEADER } from '../support/importing.js';
import { useWorld } from '../support/world.js';

const world = useWorld();
const { quittance, write } = useCommandLine();
beforeEach(() => write('quittance.yaml', JSON.stringify(world.configFile())));

function importCsv(content: string | Buffer, options: string[] = [], databaseUrl = world.databaseUrl) {
  write('orders.csv', content);
  return quittance(['import', 'orders.csv', ...options], { DATABASE_URL: databaseUrl });
}

describe('quittance import', () => {
  it('rehearses, imports, and finds nothing to do the second time', async () => {
    const file = `${HEADER}\na-1,49.00,EUR,yes,stripe,pi_1\na-2,5000,JPY,no,,\n`;
    const rehearsal = await importCsv(file, ['--dry-run']);
    expect(await world.sql('SELECT FROM orders')).toEqual([]);

    const first = await importCsv(file);
    expect(first).toMatchObject({
      status: 0,
      stderr: expect.stringContaining('2 of 2 rows'),
      stdout:
        '2 rows: 2 new, 0 updated, 0 unchanged, 0 refused.\n' +
        'The orders come to 49.00 EUR and 5,000 JPY. 1 of them are fulfilled.\n',
    });
    expect(rehearsal.stdout).toBe(`${first.stdout}This was a dry run: nothing was written.\n`);

    const history = await world.sql('SELECT * FROM history ORDER BY id');
    expect((await importCsv(file)).stdout).toContain('0 new, 0 updated, 2 unchanged');
    expect(await world.sql('SELECT * FROM history ORDER BY id')).toEqual(history);
  });

  it('makes no table in a dry run', async () => {
    const url = await createDatabase();
    expect((await importCsv(`${HEADER}\nb-1,49,EUR,yes,,`, ['--dry-run'], url)).stdout).toContain('1 new');
    expect(await queryDatabase(url, `SELECT FROM pg_tables WHERE schemaname = 'public'`)).toEqual([]);
  });

  it('reads a file as a German spreadsheet saves it', async () => {
    const lines = [
      '\uFEFFBestellungen;;;;;',
      ';;;;;',
      'Kunde;Currency;Reference;Amount;FULFILLED;Provider Reference;Source',
      '"Müller; Söhne";eur;größe 1;1.234,50;TRUE;pi_2;Stripe',
      ';;;;;',
    ];
    expect(await importCsv(lines.join('\r\n'))).toMatchObject({ status: 0 });
    expect(await world.order({ reference: 'größe 1' })).toMatchObject({
      amountMinor: 123_450,
      currency: 'EUR',
      attempts: [{ source: 'stripe', providerReference: 'pi_2' }],
      fulfilments: [{ status: 'done' }],
    });
  });

  it('names each bad row and its cause, and imports the rest', async () => {
    const rows = [
      'c-1,49.001,JPY,yes,,',
      'c-2,,EUR,yes,,',
      'c-3,-49,EUR,yes,,',
      'c-4,49,XYZ,yes,,',
      'c-5,49,EUR,,,',
      'c-6,49,EUR,shipped,,',
      'c-7,49,EUR,yes,adyen,8.51631E+15',
      'c-8,49,EUR,yes,paypal,PAY-1',
      'c-9,49,EUR,yes,,',
    ];
    const { status, stdout } = await importCsv([HEADER, ...rows].join('\n'));
    expect(status).toBe(1);
    expect(stdout.split('\n').slice(0, 9)).toEqual([
      expect.stringMatching(/^Line 2: amount "49.001" could have decimals or thousands/),
      'Line 3: amount is empty.',
      'Line 4: amount "-49" is negative.',
      'Line 5: currency is not an ISO 4217 code.',
      'Line 6: fulfilled is empty.',
      'Line 7: fulfilled is none of yes, no, true, false, 1 and 0.',
      expect.stringMatching(/^Line 8: provider_reference "8.51631E\+15" was rounded by a spreadsheet/),
      expect.stringMatching(/^Line 9: provider_reference needs one of these as its source: stripe, adyen/),
      '9 rows: 1 new, 0 updated, 0 unchanged, 8 refused.',
    ]);
    expect(await world.sql(`SELECT reference FROM orders WHERE reference LIKE 'c-%'`)).toEqual([{ reference: 'c-9' }]);
  });

  it('refuses a file that does not say what is fulfilled', async () => {
    expect(await importCsv('reference,amount,currency\nd-1,49,EUR')).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('but lacks: fulfilled.'),
    });
  });
});
