import { sum } from '../../money.js';
import { DISPUTE_STATES, type DisputeState, type Movement } from '../provider-payment.js';
import { type AdyenFact, isAboutDispute, isMarked } from './adyen-fact.js';
import { groupByOperation, type Operation } from './operations.js';

export interface Disputes {
  chargedBackMinor: number;
  dispute: DisputeState | null;
  movements: Movement[];
  doubt: string | null;
}

export function deriveDisputes(facts: AdyenFact[], capturedMinor: number): Disputes {
  const stages = facts
    .filter(({ kind }) => isAboutDispute(kind))
    // A report's Original Amount has been seen off by a factor of 100, so the capture is the better estimate.
    .map((fact) => (isMarked(fact, 'estimate') && capturedMinor > 0 ? { ...fact, amountMinor: capturedMinor } : fact));
  const { operations, unplaced } = groupByOperation(joinStages(stages));
  const disputes = operations.map((operation) => {
    const movements = movementsOf(operation);
    return {
      movements,
      state: stateOf(
        operation,
        sum(movements, ({ amountMinor }) => amountMinor),
      ),
    };
  });
  const movements = disputes.flatMap((dispute) => dispute.movements);
  // Nothing announces the end of an inquiry, so any dispute proper supersedes it.
  const states = disputes.map(({ state }) => state);
  const worst = DISPUTE_STATES.findLast((state) => state !== 'inquiry' && states.includes(state));

  return {
    chargedBackMinor: sum(movements, ({ amountMinor }) => amountMinor),
    dispute: worst ?? states[0] ?? null,
    movements,
    doubt:
      unplaced.length > 0
        ? 'This payment has several disputes, and Adyen did not say which of them has moved on.'
        : (operations.map(doubtAbout).find((doubt) => doubt !== null) ?? null),
  };
}

/** A report may book a later stage under a reference of its own, which must not make it a dispute of its own. */
function joinStages(facts: AdyenFact[]): AdyenFact[] {
  const opensDispute = (fact: AdyenFact): boolean => fact.origin === 'webhook' || fact.kind === 'chargeback';
  const disputes = new Set(facts.filter(opensDispute).map(({ operation }) => operation));
  return facts.map((fact) => (disputes.has(fact.operation) ? fact : { ...fact, operation: undefined }));
}

/** Each stage repeats the disputed amount, and implies the stage before: debited, given back, debited for good. */
function movementsOf(operation: Operation): Movement[] {
  const second = operation.step('second_chargeback');
  const statedReversal = operation.step('chargeback_reversed');
  const first =
    operation.step('chargeback') ??
    (statedReversal && !isMarked(statedReversal, 'estimate') ? statedReversal : undefined);
  const movements: Movement[] = [];
  if (first) movements.push(operation.movement('chargeback', 'chargeback', first, 1));

  const reversal = statedReversal ?? second;
  if (first && reversal) {
    const isExact = reversal === statedReversal && !isMarked(reversal, 'estimate');
    const amountMinor = isExact ? Math.min(first.amountMinor, reversal.amountMinor) : first.amountMinor;
    movements.push(operation.movement('chargeback', 'chargeback_reversed', { ...reversal, amountMinor }, -1));
  }
  if (second) movements.push(operation.movement('chargeback', 'second_chargeback', second, 1));
  return movements;
}

/** Only debits and credits move money. A verdict against us keeps the dispute open until its debit is known. */
function stateOf(operation: Operation, chargedBackMinor: number): DisputeState {
  if (chargedBackMinor > 0) return 'lost';
  if (operation.has('dispute_lost')) return 'open';
  if (operation.has('dispute_won')) return 'won';
  if (operation.has('dispute_escalated')) return 'open';
  if (operation.has('chargeback_reversed')) return 'won';
  return operation.has('dispute_opened') ? 'open' : 'inquiry';
}

function doubtAbout(operation: Operation): string | null {
  const second = operation.step('second_chargeback');
  if (second && operation.has('dispute_won') && !operation.has('dispute_lost')) {
    return 'Adyen reported both a second chargeback and a win. We count the money as charged back.';
  }
  const debit = second ?? (operation.has('chargeback_reversed') ? undefined : operation.step('chargeback'));
  return debit && isMarked(debit, 'estimate')
    ? 'The report gives this chargeback only in another currency. We count the whole payment until a settlement report gives the amount.'
    : null;
}
