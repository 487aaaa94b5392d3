import { randomUUID } from 'node:crypto';
import type { EntityManager } from 'typeorm';
import { after, SECOND } from '../clock.js';
import { firstDue, insert, query, rowsOf, type Sql, sql } from '../database/sql.js';
import type { JsonObject } from '../providers/provider.js';
import type { Attempt, PaymentKey } from './attempt.js';

// A signal is a reason to look at a payment: an event, or a request of our own. Ingress only ever appends them, so it
// never waits for a worker. A look removes just those that it saw when it began; any that came later cause another.

/** Three reads at their timeout. A dead worker's payments wait this long. */
export const LEASE_MS = 30 * SECOND;

/** The `due_at` of a signal that goes ahead of any backlog. */
export const AT_ONCE = new Date(0);

export interface Signal {
  id: number;
  isEvent: boolean;
  /** The event's type, or a `RequestCause`. */
  cause: string;
  statedReference: string | null;
  /** The object that it named, before that turned out to be part of this payment. */
  formerReference: string | null;
  detail: JsonObject | null;
  tries: number;
}

export type RequestCause = 'link' | 'checkout' | 'review' | 'retry' | 'resolution';

export interface LookRequest {
  cause: RequestCause;
  dueAt: Date;
  /** Nothing is sent for the payment's order until the look is recorded. */
  holdsFulfilment?: boolean;
}

/** A payment under a worker's lease, with the signals that its look will serve. */
export interface Claim extends PaymentKey {
  token: string;
  signals: Signal[];
  known: Pick<Attempt, 'orderReference' | 'checkout' | 'checkoutRead' | 'createdAt' | 'recurring' | 'dispute'> | null;
}

export interface SignalKey extends PaymentKey {
  id: number;
}

export function looksAt(source: string): string {
  return `looks:${source}`;
}

export function addSignals(tx: EntityManager, requests: (PaymentKey & LookRequest)[]): Promise<SignalKey[]> {
  const rows = requests.map(({ source, providerReference, cause, dueAt, holdsFulfilment = false }) => {
    return { source, providerReference, cause, dueAt, holdsFulfilment, isEvent: false };
  });
  return insert(tx, 'signals', rows, sql`RETURNING source, provider_reference, id`);
}

/**
 * Leases up to `limit` payments that have a signal due, longest waiting first. A lapsed lease is locked before its
 * signals, as its late holder does when recording, and is passed over if that holder got there first.
 */
export async function claimDue(db: EntityManager, source: string, limit: number, now: Date): Promise<Claim[]> {
  const token = randomUUID();
  const rows = await query<
    Pick<Claim, 'providerReference' | 'signals'> & NonNullable<Claim['known']> & { isKnown: boolean | null }
  >(
    db,
    sql`WITH due AS (
          SELECT provider_reference, due_at FROM signals
          WHERE source = ${source} AND due_at <= ${now} AND NOT EXISTS (
            SELECT FROM payment_leases AS lease
            WHERE (lease.provider_reference, lease.source) = (signals.provider_reference, signals.source)
              AND (expires_at > ${now} OR NOT EXISTS (SELECT FROM payment_leases WHERE ctid = lease.ctid FOR UPDATE SKIP LOCKED))
            OFFSET 0)
          ${firstDue(limit * EVENTS_PER_PAYMENT)}
        ), chosen AS (
          SELECT provider_reference FROM due GROUP BY provider_reference ORDER BY min(due_at) LIMIT ${limit}
        ), leased AS (
          INSERT INTO payment_leases AS lease
          SELECT provider_reference, ${source}, ${token}, ${after(now, LEASE_MS)} FROM chosen ORDER BY provider_reference
          ON CONFLICT (provider_reference, source) DO UPDATE SET token = excluded.token, expires_at = excluded.expires_at
          WHERE lease.expires_at <= ${now}
          RETURNING provider_reference, source
        )
        SELECT leased.provider_reference, known.*, (
          SELECT json_agg(json_build_object(
            'id', id, 'isEvent', is_event, 'cause', cause, 'statedReference', stated_reference,
            'formerReference', former_reference, 'detail', detail, 'tries', tries))
          FROM signals WHERE (provider_reference, source) = (leased.provider_reference, leased.source)
        ) AS signals
        FROM leased LEFT JOIN LATERAL (
          SELECT true AS is_known, order_reference, checkout, checkout_read, created_at, recurring, dispute FROM payment_attempts
          WHERE (provider_reference, source) = (leased.provider_reference, leased.source) OFFSET 0
        ) AS known ON true`,
  );
  return rows.map(({ providerReference, signals, isKnown, ...known }) => {
    return { source, providerReference, token, signals, known: isKnown ? known : null };
  });
}

const EVENTS_PER_PAYMENT = 4;

/** Ends leases, and gives those that were still their holder's. Whoever is left out must write nothing. */
export async function release<Held extends Claim>(tx: EntityManager, claims: Held[]): Promise<Held[]> {
  const released = await query<{ providerReference: string; token: string }>(
    tx,
    sql`DELETE FROM payment_leases WHERE ctid = ANY(ARRAY(
          SELECT (SELECT ctid FROM payment_leases WHERE (provider_reference, source, token) = (held.provider_reference, held.source, held.token))
          FROM ${rowsOf(
            'payment_leases',
            claims.map(({ providerReference, source, token }) => ({ providerReference, source, token })),
          )} AS held))
        RETURNING provider_reference, token`,
  );
  const held = new Set(released.map(({ token, providerReference }) => token + providerReference));
  return claims.filter(({ token, providerReference }) => held.has(token + providerReference));
}

export async function removeSignals(tx: EntityManager, claims: Claim[]): Promise<void> {
  if (claims.length > 0) await query(tx, sql`DELETE FROM signals WHERE ${servedBy(claims)}`);
}

export async function postponeSignals(tx: EntityManager, postponed: { claim: Claim; dueAt: Date }[]): Promise<void> {
  if (postponed.length === 0) return;
  const dueAts = Object.fromEntries(postponed.map(({ claim, dueAt }) => [claim.providerReference, dueAt]));
  await query(
    tx,
    sql`UPDATE signals SET tries = tries + 1, due_at = (${JSON.stringify(dueAts)}::jsonb ->> provider_reference)::timestamptz
        WHERE ${servedBy(postponed.map(({ claim }) => claim))}`,
  );
}

/** Hands a claim's signals, and their events, to the payment that its object is part of. */
export async function redirectSignals(
  tx: EntityManager,
  claim: Claim,
  to: string,
  hint: JsonObject | null,
): Promise<void> {
  await query(
    tx,
    sql`WITH moved AS (
          UPDATE signals SET provider_reference = ${to}, former_reference = provider_reference, tries = 0,
            detail = (coalesce(detail, '{}')::jsonb || ${JSON.stringify(hint ?? {})}::jsonb)::json
          WHERE ${servedBy([claim])} RETURNING id
        )
        UPDATE events SET provider_reference = ${to} WHERE id = ANY(ARRAY(SELECT id FROM moved))`,
  );
}

/** Of some signals, those that still wait, with how often their look has failed. */
export function stillWaiting(db: EntityManager, keys: SignalKey[]): Promise<(SignalKey & { tries: number })[]> {
  return query(db, sql`SELECT source, provider_reference, id, tries FROM signals WHERE ${among(keys)}`);
}

function servedBy(claims: Claim[]): Sql {
  return among(
    claims.flatMap(({ source, providerReference, signals }) =>
      signals.map(({ id }) => ({ source, providerReference, id })),
    ),
  );
}

function among(keys: SignalKey[]): Sql {
  const references = [...new Set(keys.map(({ providerReference }) => providerReference))];
  return sql`provider_reference = ANY(${references}) AND id + 0 = ANY(${keys.map(({ id }) => id)}::bigint[])`;
}
