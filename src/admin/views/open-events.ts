import type { EntityManager } from 'typeorm';
import { allOf, query, type Sql, sql } from '../../database/sql.js';
import { invalidRequest } from '../../http/problem.js';
import { type EventProgress, HOLDS_UP_EVENTS, withProgress } from './event-progress.js';
import type { OrdinaryWait } from './event-view.js';
import { EVENTS_OF_PAYMENT } from './timeline.js';

// Open events are few among millions, and nothing marks them. So they are found from the work that is owed: first
// through unclosed cases, then through fulfilments, then through signals. Each belongs to exactly one piece of work.

export interface OpenEventFilter {
  source?: string;
  owner?: string;
}

/** Where a page ended: in which queue, at which piece of work, and at which of its events. */
interface Place {
  queue: number;
  position: number;
  id: number;
}

interface Queue {
  /** Null where the work has an owner of its own. */
  wait: OrdinaryWait | null;
  /** The work at or below a position, from the highest `position` down. */
  work(position: number, filter: OpenEventFilter): Sql;
  /** The events that a row of `work` bears on. */
  events(source: Sql): Sql;
  /** Whether it is this work that `open_event` waits for. */
  holdsUp: Sql;
}

const QUEUES: Queue[] = [
  {
    wait: null,
    // Ids first, from an index alone, or the planner sorts all the cases for one page.
    work: (position, { owner, source }) => sql`
      SELECT * FROM (
        SELECT id AS position FROM cases
        WHERE ${allOf(HOLDS_UP_EVENTS, sql`id <= ${position}`, owner && sql`owner = ${owner}`, source && sql`source = ${source} OR source IS NULL`)}
        ORDER BY id DESC OFFSET 0
      ) AS ids, LATERAL (SELECT source, provider_reference, order_reference, reason, details FROM cases WHERE id = position OFFSET 0) AS found
      ORDER BY position DESC`,
    events: (source) => sql`
      SELECT event.* FROM (
        SELECT * FROM (SELECT work.provider_reference, work.source) AS own WHERE provider_reference IS NOT NULL AND ${source}
        UNION ${paymentsOfOrder(sql`work.provider_reference IS NULL AND ${source}`)}
      ) AS payment, LATERAL (${EVENTS_OF_PAYMENT}) AS event
      UNION ALL
      SELECT * FROM events WHERE work.reason = 'event_unreadable' AND id = (work.details ->> 'eventId')::bigint AND ${source}`,
    holdsUp: sql`case_id = work.position`,
  },
  {
    wait: 'fulfilment_under_way',
    work: (position) => sql`
      SELECT (extract(epoch FROM owed_since) * 1e6)::bigint AS position, order_reference, target FROM fulfilments
      WHERE status IN ('pending', 'unknown', 'failed') AND owed_since <= 'epoch'::timestamptz + ${position}::bigint * interval '1 microsecond'
        AND trouble IS NULL
      ORDER BY position DESC`,
    events: (source) =>
      sql`SELECT event.* FROM (${paymentsOfOrder(source)}) AS payment, LATERAL (${EVENTS_OF_PAYMENT}) AS event`,
    holdsUp: sql`stage = 'applied' AND case_id IS NULL AND owed_target = work.target`,
  },
  {
    wait: 'queued',
    work: (position, { source }) => sql`
      SELECT id AS position FROM signals
      WHERE ${allOf(sql`is_event AND id <= ${position}`, source && sql`source = ${source}`)} ORDER BY id DESC`,
    events: () => sql`SELECT * FROM events WHERE id = work.position`,
    holdsUp: sql`case_id IS NULL`,
  },
];

/** Up to `limit` open events after a cursor, each with the cursor that follows it. */
export async function openEvents(
  db: EntityManager,
  filter: OpenEventFilter,
  { limit, cursor }: { limit: number; cursor?: string },
  ownerOf: (wait: OrdinaryWait) => string,
): Promise<(EventProgress & { cursor: string })[]> {
  const start = placeIn(cursor);
  const source = allOf(filter.source && sql`source = ${filter.source}`);
  const found: (EventProgress & { cursor: string })[] = [];

  for (const [index, queue] of QUEUES.entries()) {
    if (index < start.queue || found.length === limit) continue;
    if (queue.wait && filter.owner && filter.owner !== ownerOf(queue.wait)) continue;
    const { position, id } = index === start.queue ? start : BEGINNING;
    const events = await query<EventProgress & { position: number }>(
      db,
      sql`SELECT work.position, open_event.*
          FROM (${queue.work(position, filter)} OFFSET 0) AS work, LATERAL (${withProgress(queue.events(source))} OFFSET 0) AS open_event
          WHERE ${queue.holdsUp} AND (work.position < ${position} OR open_event.id < ${id})
          ORDER BY work.position DESC, open_event.id DESC LIMIT ${limit - found.length}`,
    );
    found.push(...events.map((event) => ({ ...event, cursor: `${index}_${event.position}_${event.id}` })));
  }
  return found;
}

function paymentsOfOrder(source: Sql): Sql {
  return sql`SELECT provider_reference, source FROM payment_attempts WHERE order_reference = work.order_reference AND ${source}`;
}

const BEGINNING: Place = { queue: 0, position: Number.MAX_SAFE_INTEGER, id: Number.MAX_SAFE_INTEGER };

function placeIn(cursor: string | undefined): Place {
  if (cursor === undefined) return BEGINNING;
  const [, queue, position, id] = /^([0-2])_(\d{1,16})_(\d{1,15})$/.exec(cursor) ?? [];
  if (!queue) throw invalidRequest('cursor must be the nextCursor of an earlier page.');
  return { queue: Number(queue), position: Number(position), id: Number(id) };
}
