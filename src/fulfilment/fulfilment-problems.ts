import { type Problem, subjectOf, WATCH_MS } from '../cases/case.js';
import { after } from '../clock.js';
import { type Fulfilment, publicStatus } from './fulfilment.js';

export function fulfilmentProblems(fulfilment: Fulfilment): Problem[] {
  const { orderReference, target, generation, action, demand, trouble, troubledSince, dueAt, lastAnswer } = fulfilment;
  const about = {
    subject: subjectOf.fulfilment(target, orderReference),
    orderReference,
    target,
    source: fulfilment.source,
  };
  const status = publicStatus(fulfilment);
  const problems: Problem[] = [];

  if (trouble) {
    const details = trouble === 'shadow_disagreement' ? { owed: demand === 'owed' } : { action, answer: lastAnswer };
    const watchUntil = dueAt && troubledSince ? after(troubledSince, WATCH_MS) : undefined;
    problems.push({ ...about, reason: trouble, details, watchUntil });
  }
  if (status === 'revoked' && demand === 'owed') {
    problems.push({ ...about, reason: 'paid_after_revocation', details: { generation } });
  }
  if (status === 'done' && demand === 'unfunded') {
    problems.push({ ...about, reason: 'payment_reversed', details: { generation } });
  }
  return problems;
}
