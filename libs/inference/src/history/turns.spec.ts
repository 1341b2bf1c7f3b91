import type { RecordStore } from '@sluice/memory';
import { Turns } from './turns';

const TTL = 4000;

/** A store that behaves as Valkey does: a text expires a fixed time after it was written. */
function expiringStore() {
  const entries = new Map<string, { text: string; at: number }>();
  const store: RecordStore = {
    maxSize: 1000,
    renewAfterMs: TTL / 4,
    read: (keys) =>
      Promise.resolve(
        keys.map((key) => entries.get(key)).map((e) => (e && Date.now() - e.at < TTL ? e.text : undefined)),
      ),
    write: (key, text) => Promise.resolve(void entries.set(key, { text, at: Date.now() })),
    replace: (key, expected, text) =>
      Promise.resolve(entries.get(key)?.text === expected && Boolean(entries.set(key, { text, at: Date.now() }))),
    delete: (keys) => Promise.resolve(keys.forEach((key) => entries.delete(key))),
  };
  return { entries, turns: new Turns(store) };
}

async function writeChain(turns: Turns, length: number): Promise<void> {
  const ancestors: string[] = [];
  for (let i = 0; i < length; i++) {
    const [id, inputKey] = [`r${i}`, `input ${i}`];
    await turns.writeInput(inputKey, `"in ${i}"`);
    await turns.write({
      id,
      ancestors,
      inputKey,
      target: undefined,
      holder: undefined,
      output: `"out ${i}"`,
      rest: '{}',
    });
    ancestors.unshift(id);
  }
}

const ignore = (): void => undefined;

afterEach(() => jest.useRealTimers());

test('a chain may have 1,000 responses, and a turn does not grow with the chain', async () => {
  const { entries, turns } = expiringStore();
  jest.useFakeTimers();
  await writeChain(turns, 1001);
  expect(JSON.parse(`[${(await turns.chain('r999', ignore))?.input}]`)).toHaveLength(1999);
  await expect(turns.chain('r1000', ignore)).rejects.toMatchObject({ code: 'history_too_long' });
  expect(Math.max(...[...entries.values()].map(({ text }) => text.length))).toBeLessThan(400);
});

test('a chain lasts while it is in use, and expires once it is not', async () => {
  const { turns } = expiringStore();
  jest.useFakeTimers();
  await writeChain(turns, 2);
  for (let i = 0; i < 5; i++) {
    jest.advanceTimersByTime(TTL / 2);
    expect((await turns.chain('r1', ignore))?.input).toBe('"in 0","out 0","in 1"');
  }
  jest.advanceTimersByTime(TTL);
  expect(await turns.chain('r1', ignore)).toBeUndefined();
});

test('a chain that has lost one input is missing as a whole', async () => {
  const { turns } = expiringStore();
  await writeChain(turns, 40);
  await turns.deleteInput('input 1');
  expect(await turns.chain('r39', ignore)).toBeUndefined();
});

test('renewing a turn does not bring it back if it was deleted after it had been read', async () => {
  const { entries, turns } = expiringStore();
  jest.useFakeTimers();
  await writeChain(turns, 1);
  const turn = (await turns.find('r0'))!;
  jest.advanceTimersByTime(TTL / 2);
  await turns.chain('r0', () => void turns.delete(turn));
  expect([...entries.keys()]).toEqual([]);
});
