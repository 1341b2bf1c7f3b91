import fc from 'fast-check';
import { SseFramer } from './sse-framer';

function frame(bytes: Buffer, cuts: number[], limit = 10_000) {
  const events: { name: string; data: string; text: string }[] = [];
  const stray: string[] = [];
  const framer = new SseFramer(limit, {
    event: ({ name, data, text }) => events.push({ name, data, text }),
    stray: (text) => stray.push(text),
  });
  const edges = [0, ...cuts.map((cut) => cut % (bytes.length + 1)).sort((a, b) => a - b), bytes.length];
  for (let i = 1; i < edges.length; i++) framer.push(bytes.subarray(edges[i - 1], edges[i]));
  framer.flush();
  return { events, stray };
}

const cuts = fc.array(fc.nat(), { maxLength: 30 });
const line = fc.string({ unit: 'grapheme', minLength: 1 });

test('events survive any line ending and any split, and what is relayed frames the same again', () => {
  const events = fc.array(
    fc.record({ name: fc.constantFrom('', 'error'), lines: fc.array(line, { minLength: 1, maxLength: 2 }) }),
  );
  fc.assert(
    fc.property(events, fc.constantFrom('\n', '\r\n', '\r'), cuts, (sent, ending, at) => {
      const text = sent.flatMap(({ name, lines }) => [
        ...(name ? [': hi', `event: ${name}`] : []),
        ...lines.map((data) => `data: ${data}`),
        '',
      ]);
      const framed = frame(Buffer.from(text.join(ending) + ending), at).events;
      const decoded = framed.map(({ name, data }) => ({
        name,
        lines: Buffer.from(data, 'latin1').toString().split('\n'),
      }));
      expect(decoded).toEqual(sent);
      expect(frame(Buffer.from(framed.map((event) => event.text).join(''), 'latin1'), []).events).toEqual(framed);
    }),
  );
});

test('any bytes at all frame the same however they are split', () => {
  const soup = fc.array(
    fc.constantFrom('data', 'data: ', 'event:', ':', ' ', '\n', '\n\n', '\r', '\r\n', 'é', '{}', '\ufeff'),
    { maxLength: 30, size: 'max' },
  );
  fc.assert(
    fc.property(soup, cuts, (words, at) => {
      const bytes = Buffer.from(words.join(''));
      expect(frame(bytes, at)).toEqual(frame(bytes, []));
    }),
    { numRuns: 3000 },
  );
});

test.each([`data: ${'x'.repeat(200)}\n\n`, `data: ${'x'.repeat(200)}`, 'data: x\n'.repeat(100), 'x'.repeat(200)])(
  'the size limit holds for case %#, whole or in pieces',
  (text) => {
    for (const at of [[], [50, 100, 150]])
      expect(() => frame(Buffer.from(text), at, 100)).toThrow(/over the limit of 100B/);
  },
);

test.each(['event: error\n\n', 'event: error\ndata:\n\n', 'event: error'])('%j is delivered without data', (text) => {
  expect(frame(Buffer.from(`event: ping\n\n${text}`), []).events).toMatchObject([{ name: 'error', data: '{}' }]);
});
