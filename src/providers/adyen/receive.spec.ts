import { describe, expect, it } from '@jest/globals';
import { createHmac } from 'node:crypto';
import { createRequire } from 'node:module';
import { plainToInstance } from 'class-transformer';
import { validateSync } from 'class-validator';
import fc from 'fast-check';
import { Clock } from '../../clock.js';
import { AdyenAccount, type AdyenEvent, type Notice } from '../../simulator/adyen/adyen-account.js';
import { CUSTOMER, type SignedDelivery } from '../../simulator/simulated-provider.js';
import type { ProviderEvent, Reception } from '../provider.js';
import { AdyenSettings } from './adyen-settings.js';
import { adyenProvider } from './adyen.provider.js';

// The whole library takes half a second to load.
const { default: AdyenValidator } = createRequire(import.meta.url)(
  '@adyen/api-library/lib/src/utils/hmacValidator',
) as {
  default: new () => { calculateHmac(item: object, key: string): string };
};

type Item = Record<string, unknown>;

const NOW = new Date('2027-03-01T12:00:00Z');
const NEWER_KEY = 'AB'.repeat(32);
const account = new AdyenAccount(new Clock(), false, 'manual');
const block = {
  provider: 'adyen',
  account: account.name,
  webhookSecrets: [NEWER_KEY, account.hmacKey],
  basicAuth: account.basicAuth,
  capture: 'manual',
  capturedAtOnce: ['givex'],
};
const provider = adyenProvider.connect(plainToInstance(AdyenSettings, block), 'test');

function event(notice: Partial<Notice> = {}): AdyenEvent {
  return account.notify({
    eventCode: 'AUTHORISATION',
    pspReference: 'PAYMENT1',
    merchantReference: 'order-1',
    amountMinor: 4900,
    currency: 'EUR',
    paymentMethod: 'visa',
    eventDate: new Date('2027-03-01T11:00:00Z'),
    ...notice,
  });
}

function receive({ headers, body }: SignedDelivery): Reception {
  return provider.receive({ headers, body: Buffer.from(body) }, NOW);
}

function read(delivery: SignedDelivery): ProviderEvent | undefined {
  const reception = receive(delivery);
  return reception.authentic ? reception.events[0] : undefined;
}

const item = event().item();
const changed = (changes: Item): SignedDelivery => account.deliver([{ ...item, ...changes }]);
const withSignature = (hmacSignature: unknown): SignedDelivery => changed({ additionalData: { hmacSignature } });

function signedByAdyen(changes: Item, key = account.hmacKey): SignedDelivery {
  const hmacSignature = new AdyenValidator().calculateHmac({ ...item, ...changes }, key);
  return changed({ ...changes, additionalData: { hmacSignature } });
}

describe('what makes an Adyen delivery authentic', () => {
  it("accepts whatever Adyen's own library signs, colons, backslashes and absent fields included", () => {
    const references = fc.option(fc.oneof(fc.string({ unit: 'grapheme' }), fc.constant('a:b\\:c')), { nil: undefined });
    fc.assert(
      fc.property(
        references,
        fc.nat(),
        fc.constantFrom(NEWER_KEY, account.hmacKey),
        (merchantReference, value, key) => {
          const delivery = signedByAdyen({ merchantReference, amount: { value, currency: 'EUR' } }, key);
          expect(receive(delivery).authentic).toBe(true);
        },
      ),
      { seed: 1 },
    );
  });

  it('accepts the example that Adyen publishes with its libraries', () => {
    const webhookSecrets = ['44782DEF547AAA06C910C43932B1EB0C71FC68D9D0C057550C48EC2ACF6BA056'];
    const { headers, body } = changed({
      pspReference: '7914073381342284',
      merchantAccountCode: 'TestMerchant',
      merchantReference: 'TestPayment-1407325143704',
      amount: { value: 1130, currency: 'EUR' },
      additionalData: { hmacSignature: 'coqCmt/IZ4E3CzPvMY8zTjQVL5hYJUiBRg8UU+iCWo0=' },
    });
    const published = adyenProvider.connect(plainToInstance(AdyenSettings, { ...block, webhookSecrets }), 'test');
    expect(published.receive({ headers, body: Buffer.from(body) }, NOW).authentic).toBe(true);
  });

  it("has a simulator that signs as Adyen's library does", () => {
    expect(item.additionalData).toMatchObject({
      hmacSignature: new AdyenValidator().calculateHmac(item, account.hmacKey),
    });
  });

  const { headers, body } = event().sign();
  const signedText = `PAYMENT1::${account.name}:order-1:4900:EUR:AUTHORISATION:true`;
  const hmac = (key: string | Buffer, text: string): string => createHmac('sha256', key).update(text).digest('base64');
  const colonInReference = event({ merchantReference: 'shop:order-1' }).item();

  it.each<[string, SignedDelivery, string]>([
    ['no Basic auth', { headers: {}, body }, 'credentials_wrong'],
    ['another password', { headers: { authorization: `Basic ${btoa('adyen:guess')}` }, body }, 'credentials_wrong'],
    ['a form post', { headers, body: 'eventCode=AUTHORISATION&value=4900' }, 'format_unsupported'],
    ['SOAP', { headers, body: '<?xml version="1.0"?><soap:Envelope/>' }, 'format_unsupported'],
    ['a platform webhook', { headers, body: '{"type":"balancePlatform.transfer.created"}' }, 'format_unsupported'],
    ['no items', account.deliver([]), 'signature_missing'],
    ['no signature', changed({ additionalData: undefined }), 'signature_missing'],
    ['a signature that is no text', withSignature(['x']), 'signature_malformed'],
    ['another amount', changed({ amount: { value: 4901, currency: 'EUR' } }), 'signature_mismatch'],
    ['another order', changed({ merchantReference: 'order-2' }), 'signature_mismatch'],
    ['an unknown key', signedByAdyen({}, 'CD'.repeat(32)), 'signature_mismatch'],
    ['the key used as text', withSignature(hmac(account.hmacKey, signedText)), 'signature_mismatch'],
    ['a signature of the body', withSignature(hmac(Buffer.from(account.hmacKey, 'hex'), body)), 'signature_mismatch'],
    ['success wrapped in a list', changed({ success: ['true'] }), 'signature_malformed'],
    ['a forged item behind a good one', account.deliver([item, { ...item, pspReference: 'X' }]), 'signature_mismatch'],
    [
      'a colon moved to the neighbouring field',
      account.deliver([
        { ...colonInReference, merchantAccountCode: `${account.name}:shop`, merchantReference: 'order-1' },
      ]),
      'signature_malformed',
    ],
  ])('refuses %s', (_, delivery, cause) => {
    expect(receive(delivery)).toEqual({ authentic: false, cause });
  });

  it('never throws, whatever a field holds', () => {
    fc.assert(
      fc.property(fc.constantFrom(...Object.keys(item)), fc.jsonValue(), (field, value) => {
        expect(() => receive(changed({ [field]: value }))).not.toThrow();
      }),
      { seed: 2, numRuns: 500 },
    );
  });
});

describe('what an authentic item means', () => {
  const refund = { eventCode: 'REFUND', pspReference: 'REFUND1', originalReference: 'PAYMENT1' };
  const report = { eventCode: 'REPORT_AVAILABLE', pspReference: 'settlement_detail_report_batch_7.csv' };

  it.each<[string, Partial<Notice>, object]>([
    [
      'an authorisation names its order',
      {},
      { nature: 'progress', detail: { kind: 'authorised', reference: 'order-1' } },
    ],
    ['"false" is a decline', { success: false }, { detail: { kind: 'declined' } }],
    ['a refund joins by originalReference', refund, { providerReference: 'PAYMENT1', nature: 'reversal' }],
    ['a refused refund is no refund', { ...refund, success: false }, { detail: { kind: 'request_refused' } }],
    ['500 ISK is written 50000', { amountMinor: 500, currency: 'ISK' }, { detail: { amountMinor: 500 } }],
    ['Pix captures at once', { paymentMethod: 'pix' }, { detail: { marks: ['at_once'] } }],
    ['so does a configured method', { paymentMethod: 'givex' }, { detail: { marks: ['at_once'] } }],
    ['a date ahead of us is now', { eventDate: new Date('2099-01-01') }, { detail: { at: NOW.toISOString() } }],
    ['another merchant account', { merchantAccountCode: 'Other' }, { kind: 'misdirected', mismatch: 'account' }],
    ['the other mode', { live: true }, { kind: 'misdirected', mismatch: 'mode' }],
    ['a code that we do not know', { eventCode: 'SOMETHING_NEW' }, { kind: 'ignored' }],
    ['a card saved without a charge', { amountMinor: 0 }, { kind: 'ignored' }],
    ['the old test button', { pspReference: 'test_AUTHORISATION_1' }, { kind: 'ignored' }],
    ['a report that we read', report, { kind: 'report', reportName: report.pspReference }],
    ['another kind of report', { ...report, pspReference: 'dispute_report_2027_03_01.csv' }, { kind: 'ignored' }],
    ['a report name with a path', { ...report, pspReference: 'settlement_detail_report/../x' }, { kind: 'ignored' }],
    ["another account's report", { ...report, merchantAccountCode: 'Other' }, { kind: 'ignored' }],
    ['a refund of no payment', { ...refund, originalReference: undefined }, { kind: 'unreadable' }],
    ['an absurd amount', { amountMinor: 1e15 }, { kind: 'unreadable' }],
    ['a NUL in the reference', { merchantReference: 'a\0b' }, { kind: 'payment', statedReference: null }],
  ])('%s', (_, notice, expected) => {
    expect(read(event(notice).sign())).toMatchObject(expected);
  });

  it.each([
    ['CLP', 50000, 500],
    ['ISK', 50000, 500],
    ['IDR', 15000, 1500000],
    ['CVE', 100, 10000],
    ['JPY', 5000, 5000],
    ['KWD', 1250, 1250],
  ])('converts %s %d to %d ISO minor units', (currency, value, amountMinor) => {
    expect(read(signedByAdyen({ amount: { currency, value } }))).toMatchObject({ detail: { amountMinor } });
  });

  it('takes no order from a modification, and nothing about the customer from anything', () => {
    const events = [read(event({ reason: '052095:1111:03/2030' }).sign()), read(event(refund).sign())];
    expect(events[1]).not.toHaveProperty('detail.reference');
    expect(JSON.stringify(events)).not.toMatch(new RegExp(`${CUSTOMER.name}|${CUSTOMER.email}|03/2030`));
  });

  it('drops the unsigned address of a report', () => {
    const announcement = read(event({ ...report, reason: 'https://elsewhere.example/report.csv' }).sign());
    expect(announcement).toMatchObject({ kind: 'report' });
    expect(JSON.stringify(announcement)).not.toContain('elsewhere');
  });

  it('gives a repeat the same key, and anything that differs in meaning another', () => {
    const capture = { ...refund, eventCode: 'CAPTURE' };
    const keyOf = (notice: Partial<Notice>): unknown => (read(event(notice).sign()) as { key: string }).key;
    expect(keyOf({ eventDate: NOW, reason: 'again' })).toBe(keyOf({}));
    const different = [{}, { success: false }, { live: true }, { paymentMethod: 'pix' }, capture];
    const keys = [...different, { ...capture, reason: 'Transaction Auto-recaptured' }].map(keyOf);
    expect(new Set(keys).size).toBe(6);
  });
});

describe('Adyen settings', () => {
  it.each<[string, object, 'test' | 'live', string[]]>([
    ['a complete block', {}, 'live', []],
    ['no capture mode', { capture: undefined }, 'test', ['capture']],
    ['no Basic auth', { basicAuth: undefined }, 'test', ['basicAuth']],
    ['an empty password', { basicAuth: { username: 'adyen', password: '' } }, 'test', ['basicAuth']],
    ['an unknown time zone', { timeZone: 'Mars/Olympus' }, 'test', ['timeZone']],
    ['a key that is not hexadecimal', { webhookSecrets: ['whsec_abc'] }, 'test', ['webhookSecrets']],
    ['plain HTTP in live mode', { reportUrl: 'http://reports.example' }, 'live', ['reportUrl']],
    ['the test host in live mode', { reportUrl: 'https://ca-test.adyen.com' }, 'live', ['reportUrl']],
  ])('%s', (_, changes, mode, faulty) => {
    const settings = plainToInstance(AdyenSettings, { ...block, ...changes });
    const invalid = validateSync(settings).map(({ property }) => property);
    expect([...invalid, ...Object.keys(adyenProvider.objections(settings, mode))]).toEqual(faulty);
  });
});
