import type { EntityManager } from 'typeorm';
import { insert, sql } from '../database/sql.js';

export const HISTORY_KINDS = ['order', 'payment', 'financial_status', 'fulfilment', 'case', 'note'] as const;
export type HistoryKind = (typeof HISTORY_KINDS)[number];

/** One decision, in plain words. It can never be changed, so `message` holds ids, amounts and states, and no free text. */
export interface HistoryLine {
  kind: HistoryKind;
  message: string;
  orderReference?: string | null;
  source?: string | null;
  providerReference?: string | null;
  caseId?: number;
}

/** The user behind a change, with the note that they gave for it. */
export interface Author {
  name: string;
  noteId?: number;
}

/** Lines without an author are the system's own. */
export async function appendHistory(tx: EntityManager, at: Date, lines: HistoryLine[], author?: Author): Promise<void> {
  const time = at.toISOString();
  await insert(
    tx,
    'history',
    lines.map(({ kind, message, orderReference, source, providerReference, caseId }) => ({
      at: time,
      actor: author?.name,
      noteId: author?.noteId,
      kind,
      message,
      orderReference,
      source,
      providerReference,
      caseId,
    })),
  );
}

/** Keeps a note apart from the history, where it can be erased. */
export async function signNote(tx: EntityManager, name: string, text: string): Promise<Required<Author>> {
  const [note] = await insert<{ id: number }>(tx, 'notes', [{ text }], sql`RETURNING id`);
  if (!note) throw new Error('The note was not stored');
  return { name, noteId: note.id };
}
