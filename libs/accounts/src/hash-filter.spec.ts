import { hash } from 'node:crypto';
import { HashFilter } from './hash-filter';

const hashes = (prefix: string) => Array.from({ length: 5000 }, (_, i) => hash('sha256', `${prefix}${i}`));

test('the filter passes every hash that was added, and rejects those that were not', () => {
  const filter = new HashFilter();
  const [added, others] = [hashes('added'), hashes('other')];
  for (const one of added) filter.add(one);
  expect(added.filter((one) => !filter.mayHave(one))).toEqual([]);
  expect(others.filter((one) => filter.mayHave(one))).toEqual([]);
});
