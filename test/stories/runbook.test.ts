import { readFileSync } from 'node:fs';
import { expect, it } from '@jest/globals';
import { explain } from '../../src/cases/explain.js';
import { DEFAULT_OWNERS, REASONS } from '../../src/reasons.js';

const reasonsTable = readFileSync('docs/runbook.md', 'utf8').split('## Reasons')[1].split('\n## ')[0];
const rows = reasonsTable
  .split('\n')
  .filter((line) => line.startsWith('| `'))
  .map((line) => line.split('|').map((cell) => cell.trim().replaceAll('`', '')))
  .map(([, reason, , owner, retry, resolutions]) => ({
    reason,
    owner,
    retryable: retry !== 'no',
    resolutions: resolutions === 'none' ? [] : resolutions.split(', '),
  }));

/** The facts under which each reason allows the most. */
const details = { owed: true, mismatch: 'not_found' };

it('gives every reason the owner, the retry and the resolutions that the code does', () => {
  expect(rows).toEqual(
    REASONS.map((reason) => {
      const facts = { reason, status: 'open' as const, details, source: null, providerReference: null, target: null };
      const { retryable, resolutions } = explain(facts);
      return { reason, owner: DEFAULT_OWNERS[reason], retryable, resolutions };
    }),
  );
});
