import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { describe, expect, it } from '@jest/globals';
import {
  connect,
  lookFor,
  now,
  reader,
  SALE,
  see,
  spend,
  stripe,
  useStripeReader,
} from '../../../test/support/stripe-reading.js';

useStripeReader();

describe('a read that fails', () => {
  it.each([
    [429, { reason: 'rate_limited', retryAfterMs: 2000 }],
    [401, { reason: 'key_refused' }],
    [403, { reason: 'key_refused' }],
    [409, { reason: 'unreadable_answer' }],
    [500, { reason: 'server_error' }],
    ['reset' as const, { reason: 'unreachable' }],
  ])('with %s is sent once, and says why', async (status, error) => {
    stripe.interfere = () => ({ status, retryAfterSeconds: 2 });
    await expect(see(lookFor(stripe.pay(SALE).providerReference))).rejects.toMatchObject(error);
    expect(stripe.reads).toBe(1);
  });

  it.each([
    [404, '{"message":"no route"}', 'unreadable_answer'],
    [502, '<html>Bad gateway</html>', 'server_error'],
    [429, 'Slow down', 'rate_limited'],
    [302, '', 'unreadable_answer'],
    [200, '', 'unreadable_answer'],
    [200, '"ok"', 'unreadable_answer'],
    [200, 'null', 'unreadable_answer'],
    [200, '{"id":"pi_other","object":"payment_intent"}', 'unreadable_answer'],
    [200, '{"id":"pi_1","object":"payment_intent"}', 'unreadable_answer'],
    [200, '{"data":[],"has_more":true}', 'unreadable_answer'],
  ])('with a proxy’s %s %s is never taken for an answer', async (status, body, reason) => {
    const proxy = createServer((_, response) => response.writeHead(status).end(body));
    await once(proxy.listen(0, '127.0.0.1'), 'listening');
    try {
      connect({ apiUrl: `http://127.0.0.1:${(proxy.address() as AddressInfo).port}` });
      await expect(see(lookFor('pi_1'))).rejects.toMatchObject({ reason });
      await expect(reader.changes({ from: now, to: now }, null, spend)).rejects.toMatchObject({ reason });
    } finally {
      proxy.close().closeAllConnections();
    }
  });
});
