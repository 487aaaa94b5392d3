// A shop that sells one course. It takes no webhook from Stripe: Quittance tells it when to give access.
import { randomUUID } from 'node:crypto';
import { PGlite } from '@electric-sql/pglite';
import express from 'express';
import { Webhook } from 'standardwebhooks';
import Stripe from 'stripe';

const { ACCESS_SECRET, SHOP_TOKEN, STRIPE_SECRET_KEY, STRIPE_API_URL } = process.env;
const { QUITTANCE_URL = 'http://127.0.0.1:3000', SHOP_PORT = '4000' } = process.env;
const SHOP_URL = `http://127.0.0.1:${SHOP_PORT}`;
const COURSE = { name: 'Bookkeeping for programmers', amountMinor: 4900, currency: 'EUR' };
/** The target's `timeoutMs` in quittance.yaml. This is its default. */
const TIMEOUT_MS = 15_000;

const stripe = new Stripe(STRIPE_SECRET_KEY, STRIPE_API_URL ? addressOf(STRIPE_API_URL) : {});
const webhook = new Webhook(ACCESS_SECRET);
const db = await PGlite.create('.shop');
await db.exec(`
  CREATE TABLE IF NOT EXISTS handled_calls (webhook_id text PRIMARY KEY);
  CREATE TABLE IF NOT EXISTS enrolments (order_reference text PRIMARY KEY);
`);

const app = express();

// ── Selling ──

app.get('/', (request, response) => {
  response.send(`<h1>${COURSE.name}</h1><form method="post" action="/buy"><button>Buy</button></form>`);
});

app.post('/buy', async (request, response) => {
  const reference = `course-${randomUUID()}`;
  const { name, amountMinor, currency } = COURSE;

  const registered = await fetch(`${QUITTANCE_URL}/v1/orders/${encodeURIComponent(reference)}`, {
    method: 'PUT',
    headers: { authorization: `Bearer ${SHOP_TOKEN}`, 'content-type': 'application/json' },
    body: JSON.stringify({ amountMinor, currency, continueUrl: `${SHOP_URL}/course/${reference}` }),
  });
  const order = await registered.json();
  if (!registered.ok) throw new Error(`Quittance refused the order: ${order.detail}`);

  const session = await stripe.checkout.sessions.create({
    mode: 'payment',
    line_items: [{ quantity: 1, price_data: { currency, unit_amount: amountMinor, product_data: { name } } }],
    payment_intent_data: { metadata: { order_reference: reference } },
    success_url: `${QUITTANCE_URL}${order.returnPath}?session_id={CHECKOUT_SESSION_ID}`,
  });
  response.redirect(303, session.url);
});

app.get('/course/:reference', async (request, response) => {
  if (await isEnrolled(request.params.reference)) response.send('Lesson 1: every debit has a credit.');
  else response.status(402).send('This order gives no access.');
});

// ── Quittance's calls ──

// The signature covers the bytes as they were sent, so nothing may parse them first.
app.use('/hooks', express.raw({ type: 'application/json' }), (request, response, next) => {
  try {
    request.call = webhook.verify(request.body, request.headers);
  } catch {
    return response.sendStatus(401);
  }
  next();
});

app.post('/hooks/fulfil', actOnce('order.fulfil', 'INSERT INTO enrolments VALUES ($1) ON CONFLICT DO NOTHING'));
app.post('/hooks/revoke', actOnce('order.revoke', 'DELETE FROM enrolments WHERE order_reference = $1'));

// "Done" means that the effect exists now, by whatever route. So ask the enrolments, not the handled calls.
app.post('/hooks/check', async (request, response) => {
  response.json({ done: await isEnrolled(request.call.data.reference) });
});

/** The id and the effect commit together. An error becomes a 500, which Quittance takes for "unknown", and checks. */
function actOnce(type, effect) {
  return async (request, response) => {
    // The address is not signed, and the type is.
    if (request.call.type !== type) return response.sendStatus(400);
    const status = await db.transaction(async (tx) => {
      const id = request.get('webhook-id');
      const { affectedRows } = await tx.query('INSERT INTO handled_calls VALUES ($1) ON CONFLICT DO NOTHING', [id]);
      if (affectedRows === 0) return 204;
      await tx.query(effect, [request.call.data.reference]);
      if (Date.now() < request.get('webhook-timestamp') * 1000 + TIMEOUT_MS) return 204;

      // Quittance has given this call up, and may since have been told "not done". A 503 says that nothing happened.
      await tx.rollback();
      return 503;
    });
    response.sendStatus(status);
  };
}

async function isEnrolled(reference) {
  const { rows } = await db.query('SELECT FROM enrolments WHERE order_reference = $1', [reference]);
  return rows.length > 0;
}

/** For a simulated Stripe. */
function addressOf(url) {
  const { hostname, port, protocol } = new URL(url);
  return { host: hostname, port, protocol: protocol.slice(0, -1) };
}

app.listen(Number(SHOP_PORT), '127.0.0.1', (error) => {
  if (error) throw error;
  console.log(`The shop is open at ${SHOP_URL}`);
});
