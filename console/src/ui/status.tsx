import type { ReactNode } from 'react';
import type { Case, Order, Run, Schemas } from '../api/types';
import { labelOf } from '../words';

export type Tone = 'good' | 'busy' | 'warn' | 'bad' | 'plain';

type AnyStatus =
  | Order['financialStatus']
  | Schemas['FulfilmentView']['status']
  | Schemas['AttemptView']['state']
  | Schemas['EventView']['stage']
  | Case['status']
  | Run['status'];

const TONES: Record<AnyStatus, Tone> = {
  paid: 'good',
  captured: 'good',
  done: 'good',
  executed: 'good',
  complete: 'good',
  pending: 'busy',
  authorized: 'busy',
  received: 'busy',
  applied: 'busy',
  watching: 'busy',
  running: 'busy',
  mismatched: 'warn',
  unknown: 'warn',
  open: 'warn',
  incomplete: 'warn',
  disputed: 'bad',
  charged_back: 'bad',
  failed: 'bad',
  unpaid: 'plain',
  partially_refunded: 'plain',
  refunded: 'plain',
  declined: 'plain',
  canceled: 'plain',
  withheld: 'plain',
  revoked: 'plain',
  shadowed: 'plain',
  closed: 'plain',
};

export function Status({ of }: { of: AnyStatus }): ReactNode {
  return <Badge tone={TONES[of]}>{labelOf(of)}</Badge>;
}

export function Badge({ tone, children }: { tone: Tone; children: ReactNode }): ReactNode {
  return <span className={`badge ${tone}`}>{children}</span>;
}
