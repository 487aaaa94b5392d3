import { createHmac } from 'node:crypto';
import { describe, expect, it } from '@jest/globals';
import { validateSync } from 'class-validator';
import { after, SECOND } from '../../clock.js';
import type { Mode } from '../../config/source-settings.js';
import { CUSTOMER, type SimulatedEvent } from '../../simulator/simulated-provider.js';
import type { StripeEvent } from '../../simulator/stripe/simulated-stripe-event.js';
import { StripeSimulator } from '../../simulator/stripe/stripe-simulator.js';
import type { Provider, ProviderEvent, Reception } from '../provider.js';
import { StripeSettings } from './stripe-settings.js';
import { stripeProvider } from './stripe.provider.js';

const NOW = new Date('2027-01-20T12:00:00Z');
const SALE = { reference: 'order-1', amountMinor: 4900, currency: 'EUR' };
const stripe = new StripeSimulator({ clock: { now: () => NOW } });

function settingsWith(changes: Partial<StripeSettings>): StripeSettings {
  const webhookSecrets = ['whsec_newer', stripe.webhookSecret];
  return Object.assign(new StripeSettings(), { provider: 'stripe', apiKey: 'rk_test_1', webhookSecrets }, changes);
}

function connect(changes: Partial<StripeSettings> = {}, mode: Mode = 'test'): Provider {
  return stripeProvider.connect(settingsWith({ apiUrl: 'http://127.0.0.1:9', ...changes }), mode);
}

function receive(body: Buffer, header: string | undefined, provider = connect()): Reception {
  return provider.receive({ headers: { 'stripe-signature': header }, body }, NOW);
}

function read(event: Pick<SimulatedEvent, 'sign'>, settings: Partial<StripeSettings> = {}): ProviderEvent | undefined {
  const { headers, body } = event.sign();
  const reception = receive(Buffer.from(body), headers['stripe-signature'], connect(settings));
  return reception.authentic ? reception.events[0] : undefined;
}

function eventOf(events: readonly StripeEvent[], type: string): StripeEvent {
  return events.find((event) => event.type === type) as StripeEvent;
}

describe('a signature', () => {
  const body = Buffer.from('{ "id":"evt_1",\r\n "type":"café.\uFFFD" }');
  const brokenUtf8 = Buffer.from(body.toString('latin1').replace('\xEF\xBF\xBD', '\xFF'), 'latin1');
  const signed = (bytes = body, secondsAhead = 0, secret = stripe.webhookSecret): string => {
    const t = after(NOW, secondsAhead * SECOND).getTime() / SECOND;
    return `t=${t},v1=${createHmac('sha256', secret).update(`${t}.`).update(bytes).digest('hex')}`;
  };

  it.each([
    ['by the older secret', body, signed()],
    ['by the newer secret', body, signed(body, 0, 'whsec_newer')],
    ['five minutes old', body, signed(body, -300)],
    [
      'beside a retired secret’s, a dummy and diagnostics',
      body,
      `v1=${'0'.repeat(64)},${signed()},v0=1,secret=whsec_***1`,
    ],
    ['beside broken items', body, `v1=,v1,v1=${'é'.repeat(64)},${signed()}`],
    ['with spaces after its commas', body, signed().replace(',', ', ')],
    ['over bytes that are not UTF-8', brokenUtf8, signed(brokenUtf8)],
  ])('%s is accepted', (_, bytes, header) => {
    expect(receive(bytes, header).authentic).toBe(true);
  });

  it.each([
    ['that is absent', body, undefined, 'signature_missing'],
    ['without a time', body, signed().split(',')[1], 'signature_malformed'],
    ['in the dummy scheme', body, signed().replace('v1', 'v0'), 'signature_malformed'],
    ['that is empty', body, 't=1,v1=', 'signature_malformed'],
    ['by another secret', body, signed(body, 0, 'whsec_other'), 'signature_mismatch'],
    [
      'over the body without its added BOM',
      Buffer.concat([Buffer.from('\uFEFF'), body]),
      signed(),
      'signature_mismatch',
    ],
    ['over other bytes that decode alike', brokenUtf8, signed(), 'signature_mismatch'],
    ['with a fresher time put in', body, `${signed().split(',')[0]},${signed(body, -600)}`, 'signature_mismatch'],
    ['that is too old', body, signed(body, -301), 'timestamp_out_of_range'],
    ['from the future', body, signed(body, 301), 'timestamp_out_of_range'],
  ])('%s is refused', (_, bytes, header, cause) => {
    expect(receive(bytes, header)).toEqual({ authentic: false, cause });
  });
});

describe('an event', () => {
  const payment = stripe.pay({ ...SALE, checkout: {} });
  payment.refund(100);
  payment.dispute();
  const { providerReference, events } = payment;
  const succeeded = eventOf(events, 'payment_intent.succeeded');

  it.each([
    ['payment_intent.created', 'early'],
    ['payment_intent.succeeded', 'progress'],
    ['charge.succeeded', 'progress'],
    ['checkout.session.completed', 'progress'],
    ['refund.created', 'reversal'],
    ['charge.refunded', 'reversal'],
    ['charge.dispute.created', 'reversal'],
  ])('%s is %s in every format, and keeps nothing personal', (type, nature) => {
    const event = eventOf(events, type);
    expect(read(event)).toMatchObject({ kind: 'payment', key: event.id, type, providerReference, nature });
    expect(read(event.old())).toMatchObject({ kind: 'payment', providerReference, nature });
    expect(read(event.thin())).toMatchObject({ kind: 'payment', type: `v1.${type}`, nature });
    expect(JSON.stringify(read(event))).not.toMatch(new RegExp(`${CUSTOMER.email}|${CUSTOMER.name}|secret`));
  });

  it('states the order under the configured key, if that is a reference at all', () => {
    const naming = (metadata: object): SimulatedEvent => succeeded.edited((_, object) => (object.metadata = metadata));
    expect(read(naming({ cart: 'c-1' }), { referenceKey: 'cart' })).toMatchObject({ statedReference: 'c-1' });
    expect(read(naming({ order_reference: 'a\0b' }))).toMatchObject({ statedReference: null });
    expect(read(naming({}), { referenceKey: 'constructor' })).toMatchObject({ statedReference: null });
  });

  it.each([
    ['of the other mode', { livemode: true }, undefined, { kind: 'misdirected', mismatch: 'mode' }],
    ['of a connected account', { account: 'acct_1' }, undefined, { kind: 'misdirected', mismatch: 'account' }],
    ['of another connected account', { account: 'acct_2' }, 'acct_1', { kind: 'misdirected', mismatch: 'account' }],
    ['of the configured account', { account: 'acct_1' }, 'acct_1', { kind: 'payment' }],
    ['with a context', { context: 'acct_1' }, undefined, { kind: 'payment' }],
    ['of an unused type', { type: 'customer.created' }, undefined, { kind: 'ignored' }],
    ['without an id', { id: null }, undefined, { kind: 'unreadable' }],
    ['without its object', { data: null }, undefined, { kind: 'unreadable' }],
  ])('%s is told apart', (_, fields, account, expected) => {
    const event = succeeded.edited((envelope) => Object.assign(envelope, fields));
    expect(read(event, { account })).toMatchObject(expected);
  });

  it.each(['setup', 'subscription'] as const)('about a %s session is ignored', (mode) => {
    expect(stripe.pay({ ...SALE, checkout: { mode } }).events.map((event) => read(event)?.kind)).toEqual(['ignored']);
  });

  it.each(['[]', 'null', '7', 'not JSON', '{"id":"evt_1"'])('with the signed body %s is unreadable', (body) => {
    expect(read({ sign: () => stripe.sign(body) })).toEqual({ kind: 'unreadable' });
  });
});

describe('settings', () => {
  it.each<[string, Partial<StripeSettings>, Mode, string[]]>([
    ['a test key in test mode', {}, 'test', []],
    ['a live key in live mode', { apiKey: 'sk_live_1' }, 'live', []],
    ['a test key in live mode', {}, 'live', ['apiKey']],
    ['a live key in test mode', { apiKey: 'rk_live_1' }, 'test', ['apiKey']],
    ['plain HTTP in live mode', { apiKey: 'rk_live_1', apiUrl: 'http://127.0.0.1' }, 'live', ['apiUrl']],
    ['an API address with a path', { apiUrl: 'http://127.0.0.1/v1' }, 'test', ['apiUrl']],
    ['a secret pasted with its line break', { webhookSecrets: ['whsec_1\n'] }, 'test', ['webhookSecrets']],
  ])('with %s', (_, changes, mode, keys) => {
    expect(Object.keys(stripeProvider.objections(settingsWith(changes), mode))).toEqual(keys);
  });

  it('refuse a publishable key', () => {
    expect(validateSync(settingsWith({ apiKey: 'pk_test_1' }))).toMatchObject([{ property: 'apiKey' }]);
  });

  it('decide where a payment is in the Dashboard', () => {
    expect(connect().dashboardUrl('pi_1')).toBe('https://dashboard.stripe.com/test/payments/pi_1');
    expect(connect({ account: 'acct_1' }, 'live').dashboardUrl('ch_1')).toBe(
      'https://dashboard.stripe.com/acct_1/payments/ch_1',
    );
    expect(connect().dashboardUrl('cs_test_1')).toBeNull();
  });
});
