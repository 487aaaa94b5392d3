// Which actions to offer. It is the API that enforces them.
import type { Case, Me, Reason, Resolution } from '../api/types';

export function mayRetry({ role }: Me, reason: Reason | undefined): boolean {
  return role === 'ops' || (role === 'finance' && reason === 'reconciliation_difference');
}

export function resolutionsFor({ role }: Me, { resolutions }: Case): Resolution[] {
  return resolutions.filter((resolution) => role !== 'support' || resolution === 'done_by_hand');
}

export function mayReconcile({ role }: Me): boolean {
  return role !== 'support';
}
