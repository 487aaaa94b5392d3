import { createHmac } from 'node:crypto';
import { describe, expect, it } from '@jest/globals';
import fc from 'fast-check';
import { isOrderReference, isProviderId } from '../../references.js';
import { OrsunPaySettings, orsunpayProvider } from './orsunpay.provider.js';

const SECRET = `whsec_${'ab'.repeat(32)}`;
const NOW = new Date('2027-01-04T12:00:00.900Z');
const T = Math.floor(NOW.getTime() / 1000);

const settings = Object.assign(new OrsunPaySettings(), {
  webhookSecrets: ['the-next-secret', SECRET],
  apiKey: 'test_key',
  apiUrl: 'http://127.0.0.1:9',
});
const provider = orsunpayProvider.connect(settings, 'test');

const SALE = { id: 'tr_1', orderId: 'order-1', status: 'SUCCESS', action: 'SALE', amount: '49.00', currency: 'EUR' };
const envelope = (transaction: object = {}, rest: object = {}) => ({
  id: 'evt_1',
  livemode: false,
  type: 'transaction.updated',
  data: { transaction: { ...SALE, ...transaction } },
  ...rest,
});
const BODY = JSON.stringify(envelope());

const hmac = (timestamp: number, key: string | Buffer = SECRET, body: string | Buffer = BODY) =>
  createHmac('sha256', key).update(`${timestamp}.`).update(body).digest('hex');
const receive = (header: string | undefined, body: string | Buffer = BODY) =>
  provider.receive({ headers: { 'orsunpay-signature': header }, body: Buffer.from(body) }, NOW);

function read(content: unknown) {
  const body = Buffer.isBuffer(content) ? content : JSON.stringify(content);
  const reception = receive(`t=${T},v1=${hmac(T, SECRET, body)}`, body);
  if (!reception.authentic) throw new Error(reception.cause);
  expect(reception.events).toHaveLength(1);
  return reception.events[0];
}

describe('an OrsunPay signature', () => {
  it.each([
    ['made with any configured secret', `t=${T},v1=${hmac(T)}`],
    ['in upper case', `t=${T},v1=${hmac(T).toUpperCase()}`],
    ['among others, with spaces', `v0=x, v1=${'0'.repeat(64)}, v1=${hmac(T)}, t=${T}`],
    ['300 seconds old', `t=${T - 300},v1=${hmac(T - 300)}`],
    ['300 seconds ahead', `t=${T + 300},v1=${hmac(T + 300)}`],
  ])('is accepted %s', (_, header) => {
    expect(receive(header).authentic).toBe(true);
  });

  it.each([
    ['absent', undefined, 'signature_missing'],
    ['without a timestamp', `v1=${hmac(T)}`, 'signature_malformed'],
    ['on two header lines', `t=${T},v1=${hmac(T)}, t=${T},v1=${hmac(T)}`, 'signature_malformed'],
    ['cut short', `t=${T},v1=${hmac(T).slice(2)}`, 'signature_malformed'],
    ['over 4096 characters', `t=${T},v1=${hmac(T)},${'x'.repeat(4096)}`, 'signature_malformed'],
    ['made with the decoded secret', `t=${T},v1=${hmac(T, Buffer.from(SECRET.slice(6), 'hex'))}`, 'signature_mismatch'],
    ['made with the API key', `t=${T},v1=${hmac(T, settings.apiKey)}`, 'signature_mismatch'],
    ['moved to a newer timestamp', `t=${T},v1=${hmac(T - 600)}`, 'signature_mismatch'],
    ['301 seconds old', `t=${T - 301},v1=${hmac(T - 301)}`, 'timestamp_out_of_range'],
    ['301 seconds ahead', `t=${T + 301},v1=${hmac(T + 301)}`, 'timestamp_out_of_range'],
  ])('is refused when %s', (_, header, cause) => {
    expect(receive(header)).toEqual({ authentic: false, cause });
  });
});

describe('an authentic OrsunPay body', () => {
  const refund = {
    type: 'refund.succeeded',
    data: {
      refund: { id: 'rf_1', transactionId: 'tr_1', amount: '5.00', currency: 'EUR', status: 'SUCCEEDED' },
      transaction: { id: 'tr_1', orderId: 'order-1', amount: '49.00', refundedAmount: '25.00' },
    },
  };

  it.each([
    ['a sale', envelope(), { kind: 'payment', key: 'evt_1', providerReference: 'tr_1', statedReference: 'order-1' }],
    ['a sale in progress', envelope({ status: 'PROCESSING' }), { kind: 'payment', nature: 'early' }],
    ['no action', envelope({ action: undefined }), { kind: 'payment', nature: 'progress' }],
    ['a new status', envelope({ status: 'ON_HOLD' }), { kind: 'payment' }],
    ['a payment link', envelope({ orderId: 'pl_1' }), { kind: 'payment', statedReference: null }],
    ['a refund', envelope({}, refund), { nature: 'reversal', detail: { settledRefund: 'rf_1', refundedMinor: 2500 } }],
    ['a payout', envelope({ action: 'PAYOUT' }), { kind: 'ignored' }],
    ['a new type', envelope({}, { type: 'cashier.wallet.effect_requested' }), { kind: 'ignored' }],
    ['a ping, which is always live', envelope({}, { type: 'test.ping', livemode: true }), { kind: 'ignored' }],
    ['the other mode', envelope({}, { livemode: true }), { kind: 'misdirected', mismatch: 'mode' }],
    ['no mode', envelope({}, { livemode: undefined }), { kind: 'unreadable' }],
    ['no transaction', envelope({}, { data: null }), { kind: 'unreadable' }],
    ['no JSON', Buffer.from('id=evt_1'), { kind: 'unreadable' }],
  ])('with %s', (_, body, expected) => {
    expect(read(body)).toMatchObject(expected);
  });
});

describe('fuzzing', () => {
  const seeded = { seed: 20270104, numRuns: 500 };
  const anything = fc.oneof(fc.jsonValue({ maxDepth: 2 }), fc.string({ unit: 'binary' }), fc.constant('a\0\ud800'));
  const mostly = <T>(usual: fc.Arbitrary<T>) => fc.oneof({ arbitrary: usual, weight: 5 }, anything);
  const text = (...usual: string[]) => mostly(fc.constantFrom(...usual));
  const transaction = fc.record({
    id: text('tr_1'),
    orderId: text('order-1'),
    status: text('SUCCESS', 'PROCESSING'),
    refundedAmount: text('5.00', '1e400', '9'.repeat(20)),
  });
  const refund = fc.record({ id: text('rf_1'), currency: text('EUR', 'JPY') });
  const event = fc.record({
    id: text('evt_1'),
    type: text('transaction.updated', 'refund.succeeded', 'refund.failed'),
    livemode: mostly(fc.constant(false)),
    data: mostly(fc.record({ transaction: mostly(transaction), refund: mostly(refund) })),
  });
  const bytes = fc.uint8Array().map((array) => Buffer.from(array));

  it('reads any authentic body as one event that is safe to store', () => {
    const kinds = new Set<string>();
    fc.assert(
      fc.property(fc.oneof({ arbitrary: event, weight: 8 }, anything, bytes), (body) => {
        const found = read(body);
        kinds.add(found.kind);
        if (found.kind !== 'payment') return;
        expect([found.key, found.type, found.providerReference].every(isProviderId)).toBe(true);
        expect(found.statedReference === null || isOrderReference(found.statedReference)).toBe(true);
        for (const value of Object.values(found.detail ?? {})) {
          expect(isProviderId(value) || Number.isSafeInteger(value)).toBe(true);
        }
      }),
      seeded,
    );
    expect([...kinds]).toEqual(expect.arrayContaining(['payment', 'ignored', 'unreadable']));
  });

  it('refuses any header without the right signature', () => {
    const part = fc.oneof(fc.string(), fc.constantFrom(`t=${T}`, 't=', `t=${'9'.repeat(400)}`, `v1=${hmac(T + 1)}`));
    fc.assert(
      fc.property(fc.array(part), (parts) => !receive(parts.join(',')).authentic),
      seeded,
    );
  });
});

describe('OrsunPay settings', () => {
  it.each([
    ['a test key in test mode', { apiKey: 'test_a' }, 'test', []],
    ['a live key in live mode', { apiKey: 'live_a' }, 'live', []],
    ['a test key in live mode', { apiKey: 'test_a' }, 'live', ['apiKey']],
    ['a live key in test mode', { apiKey: 'live_a' }, 'test', ['apiKey']],
    ['no address', { apiUrl: undefined }, 'test', ['apiUrl']],
  ] as const)('with %s', (_, changes, mode, keys) => {
    expect(Object.keys(orsunpayProvider.objections({ ...settings, ...changes }, mode))).toEqual(keys);
  });
});
