import type { Config } from '../config/config.js';
import type { Reason } from '../reasons.js';

const MAX_LINES = 15;

export interface CaseGroup {
  reason: Reason;
  owner: string;
  ids: string[];
}

/** Counts, reasons and owners, largest group first. No reference or amount leaves for a chat room. */
export function notificationText(groups: CaseGroup[], { mode, publicUrl }: Pick<Config, 'mode' | 'publicUrl'>): string {
  const total = groups.flatMap(({ ids }) => ids).length;
  const left = groups.slice(MAX_LINES).flatMap(({ ids }) => ids).length;
  const lines = [
    `Quittance (${mode}): ${total === 1 ? '1 new case needs' : `${total} new cases need`} a person.`,
    ...groups.slice(0, MAX_LINES).map(({ reason, owner, ids }) => `• ${ids.length} × ${reason}, for ${owner}`),
    ...(left > 0 ? [`• and ${left} more`] : []),
    ...(publicUrl ? [`${publicUrl.replace(/\/$/, '')}/console`] : []),
  ];
  // An owner's name is a user's text, and Slack reads these three as links and mentions.
  return lines.join('\n').replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
}
