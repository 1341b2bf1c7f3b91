import { MemoryEntries } from './entry-store';
import { markOf, partOf } from './names';
import { MemoryIndex } from './semantic/vector-index';

test('a purge frees the earlier generations of its scope, and nothing else', async () => {
  const [entries, index, vector] = [new MemoryEntries(1e6), new MemoryIndex(1e6), Float32Array.of(1)];
  const names = [partOf('a', 0), partOf('a', 9), partOf('a', 10), partOf('a', 11), partOf('b', 0)].map(
    (part) => `${partOf('all', 0)}${part}00ff`,
  );
  for (const name of names) {
    entries.set(name, Buffer.of(1), 60_000);
    await index.add(name, vector, name, 60_000);
  }
  const purge = { mark: markOf('a'), generation: 10 };
  entries.remove(purge);
  await index.remove(purge);
  expect(names.filter((name) => entries.get(name))).toEqual(names.slice(2));
  const found = await Promise.all(names.map((name) => index.nearest(name, vector)));
  expect(found.flat().map(({ name }) => name)).toEqual(names.slice(2));
});
