import { batchPerTick } from './batch-per-tick';

test('calls of one turn share a call and its failure, up to a limit, and later ones wait for neither', async () => {
  const calls: number[][] = [];
  let fail!: (error: Error) => void;
  const add = batchPerTick<number>(2, (items) =>
    calls.push([...items]) === 1 ? new Promise((_resolve, reject) => (fail = reject)) : Promise.resolve(),
  );
  const first = Promise.allSettled([add(1), add(2)]);
  await new Promise(setImmediate);
  await Promise.all([add(3), add(4), add(5)]);
  fail(new Error('down'));
  expect((await first).map(({ status }) => status)).toEqual(['rejected', 'rejected']);
  expect(calls).toEqual([[1, 2], [3, 4], [5]]);
});
