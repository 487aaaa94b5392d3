import { Injectable } from '@nestjs/common';
import { DataSource } from 'typeorm';
import { after, Clock, MINUTE, SECOND } from '../clock.js';
import { Config } from '../config/config.js';
import { query, sql } from '../database/sql.js';
import { log } from '../log.js';
import { Workers } from '../work/workers.js';
import { type CaseGroup, notificationText } from './notification-text.js';

/** Cases seldom come alone, so the first waits this long for the others. */
const GATHER_MS = 10 * SECOND;

/** However long an outage lasts, it costs a message this often at most. */
const BETWEEN_MESSAGES_MS = 5 * MINUTE;

/** After a message that failed, or whose sender died. It outlasts the timeout, and so is the sender's lease. */
const TRY_AGAIN_MS = MINUTE;
const TIMEOUT_MS = 10 * SECOND;

const UNTOLD = sql`status = 'open' AND notified_at IS NULL`;

/** Tells a chat room of the cases that have come to need a person. A lost answer repeats a message rather than lose it. */
@Injectable()
export class Notifier {
  constructor(
    private readonly db: DataSource,
    private readonly clock: Clock,
    private readonly config: Config,
    workers: Workers,
  ) {
    const url = config.notificationUrl;
    if (url) workers.register('notifications', { runOnce: () => this.runOnce(url), everyMs: 5 * SECOND });
  }

  private async runOnce(url: string): Promise<boolean> {
    if (!(await this.takeTurn())) return false;
    const groups = await query<CaseGroup>(
      this.db.manager,
      sql`SELECT reason, owner, array_agg(id) AS ids FROM cases WHERE ${UNTOLD}
          GROUP BY reason, owner ORDER BY count(*) DESC, reason, owner`,
    );
    if (groups.length === 0 || !(await post(url, notificationText(groups, this.config)))) return false;

    await query(
      this.db.manager,
      sql`UPDATE notification_turn SET next_at = ${after(this.clock.now(), BETWEEN_MESSAGES_MS)}`,
    );
    await this.markTold(groups.flatMap(({ ids }) => ids));
    return true;
  }

  /** Of all processes, only the one that moves the single row may send. */
  private async takeTurn(): Promise<boolean> {
    const now = this.clock.now();
    const taken = await query(
      this.db.manager,
      sql`UPDATE notification_turn SET next_at = ${after(now, TRY_AGAIN_MS)}
          WHERE next_at <= ${now} AND (SELECT min(opens_at) FROM cases WHERE ${UNTOLD}) <= ${after(now, -GATHER_MS)}
          RETURNING next_at`,
    );
    return taken.length > 0;
  }

  /** A row that a worker holds is waited for alone, since waiting while holding the rest could deadlock with it. */
  private async markTold(ids: string[]): Promise<void> {
    const mark = sql`UPDATE cases SET notified_at = ${this.clock.now()}`;
    const held = await query<{ id: number }>(
      this.db.manager,
      sql`WITH marked AS (
            ${mark} WHERE id = ANY(ARRAY(SELECT id FROM cases WHERE id = ANY(${ids}) FOR UPDATE SKIP LOCKED)) RETURNING id)
          SELECT unnest(${ids}::bigint[]) AS id EXCEPT SELECT id FROM marked`,
    );
    for (const { id } of held) await query(this.db.manager, sql`${mark} WHERE id = ${id}`);
  }
}

/** The address is a secret, so no error that might quote it is logged. */
async function post(url: string, text: string): Promise<boolean> {
  const response = await fetch(url, {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify({ text }),
    redirect: 'manual',
    signal: AbortSignal.timeout(TIMEOUT_MS),
  }).catch(() => null);
  await response?.body?.cancel().catch(() => undefined);
  if (!response?.ok) log.warn({ status: response?.status }, 'The notificationUrl did not take a message');
  return response?.ok ?? false;
}
