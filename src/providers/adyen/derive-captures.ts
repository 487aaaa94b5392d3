import { sum } from '../../money.js';
import type { Movement } from '../provider-payment.js';
import { type AdyenFact, isMarked } from './adyen-fact.js';
import { groupByOperation, Operation } from './operations.js';

export interface Captures {
  capturedMinor: number;
  capturedAt: Date | null;
  movements: Movement[];
  doubt: string | null;
}

/** `implied` is an authorisation that counts as a capture until Adyen names the real one, if only to say that it failed. */
export function deriveCaptures(facts: AdyenFact[], implied: AdyenFact | undefined): Captures {
  const stated = facts.filter(({ kind }) => kind === 'capture' || kind === 'capture_failed');
  const { operations, unplaced } = groupByOperation(stated);
  if (implied && operations.length === 0) operations.push(new Operation('', [{ ...implied, kind: 'capture' }]));

  const movements: Movement[] = [];
  const standing: AdyenFact[] = [];
  const isUnclear = unplaced.some(({ kind }) => kind === 'capture_failed') || hasStrayFailure(operations);
  let doubt = isUnclear ? 'Adyen took back a capture, and its reference does not tell us which.' : null;

  for (const operation of withoutReplaced(operations)) {
    const failure = operation.step('capture_failed');
    const capture = operation.step('capture') ?? (failure && { ...failure, at: implied?.at ?? failure.at });
    if (!capture) continue;
    movements.push(operation.movement('capture', 'capture', capture, 1));
    if (!failure) {
      standing.push(capture);
      continue;
    }

    movements.push(operation.movement('capture', 'capture_failed', { ...capture, at: failure.at }, -1));
    const recapture = bookedRecapture(operation);
    if (recapture) {
      movements.push(operation.movement('capture', 'recapture', recapture, 1));
      standing.push(recapture);
    } else if (isRetried(operation)) {
      doubt =
        `Capture ${operation.reference} failed and was then reported as recaptured under the same reference, ` +
        'which no signature can confirm. It counts once a report lists the recapture.';
    }
  }

  const capturedAt = standing.length > 0 ? new Date(Math.max(...standing.map(({ at }) => Date.parse(at)))) : null;
  return { capturedMinor: sum(standing, ({ amountMinor }) => amountMinor), capturedAt, movements, doubt };
}

/** The failure of a capture that we never heard of, after one that we count: it may be that one, by another name. */
function hasStrayFailure(operations: Operation[]): boolean {
  const counted = operations.filter((operation) => !operation.has('capture_failed') && !isRetried(operation));
  const strays = operations.filter((operation) => !operation.has('capture')).flatMap(({ facts }) => facts);
  return strays.some((failure) => counted.some(({ facts }) => facts.some(({ at }) => at < failure.at)));
}

/** A recapture can overtake the news of the failure that it mends. It must not look like a second capture meanwhile. */
function withoutReplaced(operations: Operation[]): Operation[] {
  const unfailed = operations.filter((operation) => !operation.has('capture_failed'));
  const failures = operations.length - unfailed.length;
  const amountOf = (operation: Operation): number | undefined => operation.step('capture')?.amountMinor;
  const replaced = new Set<Operation | undefined>();
  for (const recapture of unfailed.filter(isRetried).slice(failures)) {
    replaced.add(
      unfailed.find((first) => !isRetried(first) && !replaced.has(first) && amountOf(first) === amountOf(recapture)),
    );
  }
  return operations.filter((operation) => !replaced.has(operation));
}

/** A recapture under the failed capture's own reference signs exactly as the first did, so only Adyen's books can prove it. */
function bookedRecapture(operation: Operation): AdyenFact | undefined {
  const failures = operation.all('capture_failed');
  if (!isRetried(operation) && failures.every(({ origin }) => origin === 'webhook')) return undefined;
  return operation
    .all('capture')
    .find((capture) => capture.origin !== 'webhook' && failures.every((failure) => failure.at < capture.at));
}

function isRetried(operation: Operation): boolean {
  return operation.facts.some((fact) => isMarked(fact, 'recapture'));
}
