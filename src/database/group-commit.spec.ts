import { expect, it } from '@jest/globals';
import { GroupCommit, Overloaded } from './group-commit.js';

function doubling(limits = {}) {
  const committed: number[][] = [];
  const group = new GroupCommit<number, number>(
    (items) => {
      if (items.includes(13)) return Promise.reject(new Error('Unlucky'));
      committed.push(items);
      return Promise.resolve(items.map((item) => 2 * item));
    },
    { size: 4, ...limits },
  );
  const addAll = (items: number[]) =>
    Promise.all(items.map((item) => group.add(item).catch((error: unknown) => error)));
  return { committed, addAll };
}

it('commits together what waits together, and gives each item its own result', async () => {
  const { committed, addAll } = doubling();
  expect(await addAll([1, 2, 3, 4, 5])).toEqual([2, 4, 6, 8, 10]);
  expect(committed).toEqual([[1, 2, 3, 4], [5]]);
});

it('fails a bad item alone, and commits each neighbour once', async () => {
  const { committed, addAll } = doubling();
  expect(await addAll([1, 2, 13, 4])).toEqual([2, 4, new Error('Unlucky'), 8]);
  expect(committed.flat()).toEqual([1, 2, 4]);
});

it('refuses what would overfill its backlog, and takes more once that has gone', async () => {
  const { addAll } = doubling({ backlog: 2 });
  expect(await addAll([1, 2, 3])).toEqual([2, 4, expect.any(Overloaded)]);
  expect(await addAll([3])).toEqual([6]);
});
