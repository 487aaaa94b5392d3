import pg from 'pg';
import { DEFAULT_OWNERS } from '../src/reasons.js';

export interface HistoryOptions {
  /** Payments that were fulfilled. One in fifty had a case on the way. */
  payments: number;
  /** Further payments, spread among those, each stuck with one open case. */
  cases?: number;
  /** The names in the configuration. The payments look like Stripe's. */
  source?: string;
  target?: string;
  /** They are spread evenly over this many days, up to an hour ago. Past 90, the service starts pruning their events. */
  days?: number;
}

/** The reference of the nth order, from 1 to `payments + cases`. */
export const seededReference = (n: number) => `ORD-${String(n).padStart(8, '0')}`;

/** Of ten cases. None of these moves without a person, so a service that runs on the database leaves them be. */
const TROUBLES = [
  ...Array<string>(4).fill('fulfilment_failed'),
  ...['fulfilment_unknown', 'amount_mismatch', 'amount_mismatch', 'order_unknown', 'order_unknown', 'dispute'],
];

/** Fills a migrated, empty database with the rows that the service would have written. The same options give the same ids. */
export async function seedHistory(databaseUrl: string, options: HistoryOptions): Promise<void> {
  const { payments, cases = 0, source = 'stripe', target = 'access', days = 80 } = options;
  const db = new pg.Client(databaseUrl);
  await db.connect();
  try {
    await db.query(`BEGIN; SET LOCAL maintenance_work_mem = '256MB'; SET LOCAL work_mem = '64MB'`);
    await db.query(SALES, [payments + cases, cases, source, target, days, TROUBLES]);
    const restoreIndexes = await dropIndexes(db);
    for (const statement of ROWS) await db.query(statement);
    await db.query(CASES, [DEFAULT_OWNERS]);
    await db.query(CASE_HISTORY);
    await db.query(restoreIndexes);
    await db.query('COMMIT');
    await db.query('VACUUM ANALYZE');
  } finally {
    await db.end();
  }
}

/** Building an index once is several times faster than keeping it up. Gives the statements that put them back. */
async function dropIndexes(db: pg.Client): Promise<string> {
  const { rows } = await db.query<{ name: string; definition: string }>(`
    SELECT indexname AS name, indexdef AS definition FROM pg_indexes
    WHERE schemaname = current_schema() AND indexname NOT IN (SELECT conname FROM pg_constraint)`);
  await db.query(`DROP INDEX ${rows.map(({ name }) => name).join(', ')}`);
  return rows.map(({ definition }) => definition).join(';');
}

const SALES = `
  CREATE TEMPORARY TABLE sale ON COMMIT DROP AS
  SELECT n, at, trouble, amount, currency, $3::text AS source, $4::text AS target,
    'ORD-' || lpad(n::text, 8, '0') AS reference,
    'pi_' || left(md5('payment' || n), 24) AS payment,
    amount - CASE trouble WHEN 'amount_mismatch' THEN 500 ELSE 0 END AS captured,
    trouble IS NULL OR trouble NOT IN ('amount_mismatch', 'order_unknown') AS paid
  FROM generate_series(1, $1::bigint) AS n, LATERAL (SELECT
    now() - interval '1 hour' - ($1 - n)::float8 / $1 * $5::float8 * interval '1 day' AS at,
    CASE WHEN n * $2::bigint / $1 > (n - 1) * $2 / $1 THEN ($6::text[])[1 + n * $2 / $1 % 10] END AS trouble,
    (ARRAY[900, 1900, 4900, 4900, 9900, 24900, 12050])[1 + n % 7] AS amount,
    CASE WHEN n % 11 < 8 THEN 'EUR' ELSE 'USD' END AS currency) AS terms`;

const money = (minor: string) => `format('%s %s', round(${minor} / 100.0, 2), currency)`;

const ROWS = [
  `INSERT INTO orders (reference, amount_minor, currency, amount_basis, targets, return_token, financial_status,
     captured_minor, refunded_minor, ever_captured, imported_fulfilled, registered_at, paid_at)
   SELECT reference, amount, currency, 'total', ARRAY[target], md5('token' || n)::uuid,
     CASE trouble WHEN 'amount_mismatch' THEN 'mismatched' WHEN 'dispute' THEN 'disputed' ELSE 'paid' END,
     captured, 0, true, false, at - interval '1 minute', CASE WHEN paid THEN at END
   FROM sale WHERE trouble IS DISTINCT FROM 'order_unknown'`,

  `INSERT INTO order_texts (order_reference, data)
   SELECT reference, format('{"customerId":%s,"plan":"yearly"}', n) FROM sale WHERE trouble IS DISTINCT FROM 'order_unknown'`,

  `INSERT INTO payment_attempts (provider_reference, source, order_reference, linked, elsewhere, own_reference, checkout,
     checkout_read, state, currency, requested_minor, captured_minor, refunded_minor, refund_pending_minor,
     refund_failed_minor, charged_back_minor, dispute, recurring, partial, created_at, captured_at, looked_at)
   SELECT payment, source, reference, false, false, reference,
     jsonb_build_object('id', 'cs_test_' || md5('checkout' || n), 'reference', reference, 'complete', true,
       'subtotalMinor', captured, 'totalMinor', captured),
     true, 'captured', currency, captured, captured, 0, 0, 0, 0, CASE trouble WHEN 'dispute' THEN 'open' END,
     false, false, at - interval '5 seconds', at, at + interval '1 second'
   FROM sale`,

  `INSERT INTO movements (provider_reference, source, key, kind, amount_minor, currency, occurred_at, elsewhere)
   SELECT payment, source, 'txn_' || left(md5('capture' || n), 24), 'capture', captured, currency, at, false FROM sale`,

  `INSERT INTO events (source, key, type, kind, provider_reference, received_at, deliveries)
   SELECT source, 'evt_' || left(md5(type || n), 24), type, 'payment', payment, at + seconds * interval '1 second', 1 + (n % 40 = 0)::int
   FROM sale, LATERAL (VALUES
     (0, 'charge.succeeded', true),
     (0.1, 'payment_intent.succeeded', true),
     (0.2, 'checkout.session.completed', true),
     (60, 'charge.dispute.created', trouble = 'dispute')) AS event (seconds, type, happened)
   WHERE happened`,

  `INSERT INTO fulfilments (order_reference, target, source, generation, action, status, demand, captured_at, released, revision,
     tries, trouble, troubled_since, last_answer, owed_since, fulfilled_at)
   SELECT reference, target, source, 1, 'fulfil', coalesce(substr(stuck, length('fulfilment_') + 1), 'done'),
     CASE trouble WHEN 'dispute' THEN 'suspended' ELSE 'owed' END, at, false, 2, (stuck IS NOT NULL)::int, stuck,
     CASE WHEN stuck IS NOT NULL THEN at + interval '2 seconds' END,
     CASE stuck WHEN 'fulfilment_failed' THEN 'the shop answered 400' WHEN 'fulfilment_unknown' THEN 'the shop answered 500' END,
     at + interval '1 second', CASE WHEN stuck IS NULL THEN at + interval '2 seconds' END
   FROM sale, LATERAL (SELECT CASE WHEN trouble LIKE 'fulfilment%' THEN trouble END AS stuck) AS call WHERE paid`,

  `INSERT INTO history (at, kind, message, order_reference, source, provider_reference)
   SELECT at + seconds * interval '1 second', kind, message, reference,
     CASE kind WHEN 'payment' THEN source END, CASE kind WHEN 'payment' THEN payment END
   FROM sale, LATERAL (VALUES
     (-60, 'order', format('Registered: %s.', ${money('amount')}), trouble IS DISTINCT FROM 'order_unknown'),
     (1, 'payment', format('%s says that %s is captured: %s.', source, payment, ${money('captured')}), true),
     (1, 'financial_status', format('From unpaid to paid: %s captured.', ${money('captured')}), paid),
     (1, 'fulfilment', target || ': The fulfilment is owed.', paid),
     (2, 'fulfilment', target || ': The fulfilment was sent, and the shop answered 200.', coalesce(trouble = 'dispute', true))
   ) AS line (seconds, kind, message, happened)
   WHERE happened`,
];

const CASES = `
  INSERT INTO cases (subject, reason, status, standing, owner, order_reference, source, provider_reference, target,
    details, created_at, opens_at, notified_at, closed_at)
  SELECT
    CASE WHEN of_call THEN format('fulfilment:%s:%s', target, reference)
         WHEN reason = 'dispute' THEN format('payment:%s:%s', source, payment) ELSE 'order:' || reference END,
    reason, CASE WHEN trouble IS NULL THEN 'closed' ELSE 'open' END, trouble IS NOT NULL, $1::jsonb ->> reason, reference,
    source, CASE reason WHEN 'dispute' THEN payment END, CASE WHEN of_call THEN target END,
    CASE reason
      WHEN 'dispute' THEN jsonb_build_object('dispute', 'open', 'chargedBackMinor', 0, 'currency', currency)
      WHEN 'order_unknown' THEN jsonb_build_object('capturedMinor', captured, 'currency', currency)
      WHEN 'amount_mismatch' THEN
        jsonb_build_object('expectedMinor', amount, 'currency', currency, 'capturedMinor', captured, 'capturedCurrency', currency)
      ELSE jsonb_build_object('action', 'fulfil', 'answer', 'the shop answered ' ||
        CASE reason WHEN 'fulfilment_failed' THEN 400 WHEN 'fulfilment_unknown' THEN 500 ELSE 503 END) END,
    raised_at, raised_at, raised_at, CASE WHEN trouble IS NULL THEN at + interval '2 seconds' END
  FROM sale, LATERAL (SELECT
    coalesce(trouble, 'fulfilment_delayed') AS reason,
    coalesce(trouble LIKE 'fulfilment%', true) AS of_call,
    at + CASE trouble WHEN 'dispute' THEN interval '61 seconds' ELSE interval '1.5 seconds' END AS raised_at) AS problem
  WHERE trouble IS NOT NULL OR n % 50 = 1 ORDER BY n`;

const CASE_HISTORY = `
  INSERT INTO history (at, kind, message, order_reference, source, provider_reference, case_id)
  SELECT at, 'case', format('Case %s (%s) %s', id, reason, what), order_reference, source, provider_reference, id
  FROM cases, LATERAL (VALUES (created_at, format('raised for %s.', owner)), (closed_at, 'closed: its cause is gone.')) AS line (at, what)
  WHERE at IS NOT NULL`;
