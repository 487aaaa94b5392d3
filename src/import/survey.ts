import { hash } from 'node:crypto';
import { paymentId } from '../payment-attempts/attempt.js';
import { isProblem, type OrderRow, type OrderRows } from './order-row.js';

/** What must be known of the whole file before its first row is imported. */
export interface Survey {
  rows: number;
  /** Lines that say again what an earlier one said. */
  repeats: Set<number>;
  /** Why a line cannot be believed. Of two rows that disagree, neither is: acting on the first could fulfil twice. */
  contradictions: Map<number, string>;
}

/** Holds a fingerprint of each order and payment, and whole rows only where those collide. */
export async function surveyFile(read: () => OrderRows): Promise<Survey> {
  const { rows, shared } = await findSharedFingerprints(read());
  const survey: Survey = { rows, repeats: new Set(), contradictions: new Map() };
  if (shared.size === 0) return survey;

  const firstRows = new Map<string, OrderRow>();
  const firstLines = new Map<number, number>();
  for await (const batch of read()) {
    for (const row of batch) {
      if (isProblem(row)) continue;
      for (const key of keysOf(row).filter((each) => shared.has(fingerprint(each)))) {
        const first = firstRows.get(key);
        if (!first) firstRows.set(key, row);
        else if (saySame(first, row)) firstLines.set(row.line, first.line);
        else survey.contradictions.set(first.line, disagreement(first, row)).set(row.line, disagreement(row, first));
      }
    }
  }
  for (const [line, firstLine] of firstLines) {
    const contradiction = survey.contradictions.get(firstLine);
    if (contradiction) survey.contradictions.set(line, contradiction);
    else survey.repeats.add(line);
  }
  return survey;
}

async function findSharedFingerprints(file: OrderRows): Promise<{ rows: number; shared: Set<number> }> {
  let rows = 0;
  const fingerprints: number[] = [];
  for await (const batch of file) {
    rows += batch.length;
    for (const row of batch) if (!isProblem(row)) fingerprints.push(...keysOf(row).map(fingerprint));
  }
  const sorted = Float64Array.from(fingerprints).sort();
  return { rows, shared: new Set(sorted.filter((each, index) => each === sorted[index - 1])) };
}

function keysOf({ reference, payment }: OrderRow): string[] {
  return payment ? [`order ${reference}`, `payment ${paymentId(payment)}`] : [`order ${reference}`];
}

/** A collision by chance costs one more reading of the file, and changes no result. */
function fingerprint(key: string): number {
  return hash('sha1', key, 'buffer').readUIntBE(0, 6);
}

function saySame(a: OrderRow, b: OrderRow): boolean {
  return JSON.stringify({ ...a, line: 0 }) === JSON.stringify({ ...b, line: 0 });
}

function disagreement(row: OrderRow, other: OrderRow): string {
  return row.reference === other.reference
    ? `Line ${other.line} has the same reference and other values. Keep one row for each order.`
    : `Line ${other.line} gives the same payment to another order. A payment counts for one: leave it empty on the other.`;
}
