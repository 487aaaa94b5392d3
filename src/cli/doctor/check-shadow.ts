import type { EntityManager } from 'typeorm';
import type { Config } from '../../config/config.js';
import { query, sql } from '../../database/sql.js';
import { type Finding, ok, warning } from './finding.js';

/** A check that fails opens no case, so without these counts an empty queue could pass for agreement. */
export async function checkShadow(db: EntityManager, { targets }: Config): Promise<Finding[]> {
  const compared = [...targets].flatMap(([name, { liveFrom, checkUrl }]) => (liveFrom && checkUrl ? name : []));
  if (compared.length === 0) return [];
  const counts = await query<{ target: string; shadowed: number; differing: number; unanswered: number }>(
    db,
    sql`SELECT target, count(*) AS shadowed, count(trouble) AS differing,
               count(*) FILTER (WHERE trouble IS NULL AND last_answer IS NOT NULL) AS unanswered
        FROM fulfilments WHERE status = 'shadowed' AND target = ANY(${compared}) GROUP BY target ORDER BY target`,
  );
  return counts.map(({ target, shadowed, differing, unanswered }) => {
    const subject = `shadow ${target}`;
    const what = `Of ${shadowed} shadowed order(s), the old handler differs on ${differing}, and the check failed for ${unanswered}.`;
    if (differing + unanswered === 0) return ok(subject, what);
    return warning(subject, what, 'Read the shadow_disagreement cases, and keep the check route answering.');
  });
}
