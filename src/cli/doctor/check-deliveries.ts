import type { EntityManager } from 'typeorm';
import { DAY } from '../../clock.js';
import type { Config } from '../../config/config.js';
import { query, sql } from '../../database/sql.js';
import { type DeliveryCount, type Refusal, UNKNOWN_SOURCE } from '../../webhook-ingress/delivery-counts.js';
import { failure, type Finding, ok, warning } from './finding.js';

const MENDS: Record<Refusal, string> = {
  signature_mismatch:
    "Copy the endpoint's secret for this mode into webhookSecrets, and see that no proxy rewrites the body.",
  signature_missing: 'Turn signing on at the provider, and see that no proxy drops the header. It may be a scanner.',
  signature_malformed: "See that this address is given only to this source's provider.",
  timestamp_out_of_range: "Set this machine's clock by NTP.",
  credentials_wrong: "Make basicAuth match the webhook's username and password at the provider.",
  format_unsupported: "Set the webhook's format to JSON at the provider.",
  unknown_source: "Make each provider's webhook address end in /webhooks/ and its source's name. It may be a scanner.",
  body_too_large: 'Find out who sends bodies over 1 MiB; providers do not.',
  body_too_slow: 'Look at the network and the proxy in front of Quittance.',
  body_compressed: 'Stop the proxy from compressing request bodies.',
  not_stored: 'The database was down or too slow. Providers deliver again; reconcile to be sure.',
};

/** Anyone can cause these, so they say little about the set-up. */
const STRANGERS_CAUSE: Refusal[] = ['signature_missing', 'unknown_source', 'body_too_large', 'body_too_slow'];

/** A refusal of the last day is a failure until a delivery has been accepted after it. */
export async function checkDeliveries(db: EntityManager, { sources }: Config): Promise<Finding[]> {
  const counts = await query<DeliveryCount>(db, sql`SELECT * FROM delivery_counts ORDER BY outcome`);
  return [...sources.keys(), UNKNOWN_SOURCE].flatMap((source) => {
    const subject = `webhooks ${source}`;
    const own = counts.filter((each) => each.source === source);
    const acceptedAt = own.find(({ outcome }) => outcome === 'accepted')?.lastAt;

    const refusals = own.flatMap(({ outcome, count, lastAt }) => {
      if (outcome === 'accepted' || Date.now() - lastAt.getTime() > DAY) return [];
      const acceptedSince = acceptedAt !== undefined && acceptedAt > lastAt;
      const what = `A delivery was refused as ${outcome} at ${lastAt.toISOString()} (${count} ever).`;
      if (acceptedSince) return warning(subject, `${what} Others have been accepted since.`, MENDS[outcome]);
      return (STRANGERS_CAUSE.includes(outcome) ? warning : failure)(subject, what, MENDS[outcome]);
    });
    if (refusals.length > 0 || source === UNKNOWN_SOURCE) return refusals;
    return acceptedAt
      ? ok(subject, `The last was accepted at ${acceptedAt.toISOString()}, and none was refused in the last day.`)
      : warning(subject, 'None has been accepted yet.', `Point the provider at /webhooks/${source}, and send a test.`);
  });
}
