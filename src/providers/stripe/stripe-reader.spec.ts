import { describe, expect, it } from '@jest/globals';
import { reader, SALE, spend, stripe, useStripeReader } from '../../../test/support/stripe-reading.js';

useStripeReader();

describe('the reader', () => {
  it('finds payments by their exact order reference, whatever it contains', async () => {
    const reference = String.raw`A"\ OR status:'succeeded'`;
    const payment = stripe.pay({ ...SALE, reference });
    stripe.pay({ ...SALE, reference: reference.toLowerCase() });
    expect(await reader.findByOrder(reference, spend)).toEqual([payment.providerReference]);
  });

  it.each([
    ['session_id=cs_test_1', 'cs_test_1'],
    ['payment_intent=pi_1&payment_intent_client_secret=pi_1_secret_2&redirect_status=succeeded', 'pi_1'],
    ['session_id={CHECKOUT_SESSION_ID}', null],
    ['payment_intent=re_1', null],
    ['', null],
  ])('takes the return address ?%s to name %s', (query, id) => {
    expect(reader.returnedFrom(new URLSearchParams(query))).toBe(id);
  });

  it.each([
    'payment_intent',
    'checkout.session',
    'refund',
    'dispute',
    'balance_transaction',
    'balance_transaction_source',
    'event',
  ] as const)('proves the permission to read each %s', async (permission) => {
    await expect(reader.probe(spend)).resolves.toBeUndefined();
    stripe.forbidden.add(permission);
    await expect(reader.probe(spend)).rejects.toMatchObject({ reason: 'key_refused' });
  });
});
