// Stripe Sync Engine behind Fastify, as its own server runs it, with logging off. Prints its address when ready.
import { createRequire } from 'node:module';
import Fastify from 'fastify';

// Its ES module cannot find its own migrations.
const require = createRequire(import.meta.url);
const { runMigrations, StripeSync } = require('@supabase/stripe-sync-engine');
const Stripe = require('stripe');

const { databaseUrl, apiUrl, apiKey, webhookSecret, refetch } = JSON.parse(process.argv[2]);

await runMigrations({ databaseUrl, schema: 'stripe' });
const sync = new StripeSync({
  poolConfig: { connectionString: databaseUrl },
  stripeSecretKey: apiKey,
  stripeWebhookSecret: webhookSecret,
  revalidateObjectsViaStripeApi: refetch ? ['charge', 'payment_intent'] : [],
});
const { hostname: host, port } = new URL(apiUrl);
sync.stripe = new Stripe(apiKey, { protocol: 'http', host, port, telemetry: false });

const app = Fastify();
app.addContentTypeParser('application/json', { parseAs: 'buffer' }, (_, body, done) => done(null, body));
app.post('/webhooks/stripe', async ({ body, headers }) => {
  await sync.processWebhook(body, headers['stripe-signature']);
  return { received: true };
});
console.log(await app.listen({ host: '127.0.0.1', port: 0 }));
process.stdin.on('end', () => process.exit()).resume();
