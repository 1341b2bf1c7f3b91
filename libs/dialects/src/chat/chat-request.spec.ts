import { ByteList } from '@sluice/core';
import fc from 'fast-check';
import { rulesFor } from '../model-rules';
import { scanChatRequest } from './chat-request';

const options = fc.option(fc.record({ include_usage: fc.option(fc.boolean()), other: fc.nat() }, { requiredKeys: [] }));
const request = fc
  .tuple(
    fc.record(
      {
        model: fc.constant('asked'),
        messages: fc.array(fc.jsonValue()),
        stream: fc.boolean(),
        stream_options: options,
        seed: fc.nat(),
        random_seed: fc.option(fc.nat(), { freq: 2 }),
        x: fc.jsonValue(),
      },
      { requiredKeys: ['model', 'messages'] },
    ),
    fc.constantFrom(0, 2),
  )
  .chain(([fields, indent]) => {
    const entries = Object.entries(fields);
    return fc
      .shuffledSubarray(entries, { minLength: entries.length })
      .map((order) => JSON.stringify(Object.fromEntries(order), null, indent));
  });

test('splicing gives what editing the parsed request would, in any field order and for any pieces, every time', () => {
  fc.assert(
    fc.property(
      request,
      fc.string({ unit: 'binary' }),
      fc.boolean(),
      fc.integer({ min: 1, max: 50 }),
      (text, model, streamOptions, step) => {
        const bytes = Buffer.from(text);
        const body = new ByteList();
        for (let at = 0; at < bytes.length; at += step) body.push(bytes.subarray(at, at + step));
        const scanned = scanChatRequest(body);
        const quirks = { streamOptions, renamedFields: { seed: 'random_seed' }, base64Embeddings: true };

        const expected = { ...JSON.parse(text), model };
        if ('seed' in expected && expected.random_seed == null) {
          expected.random_seed = expected.seed;
          delete expected.seed;
        }
        if (!streamOptions) delete expected.stream_options;
        else if (expected.stream) expected.stream_options = { ...expected.stream_options, include_usage: true };

        const plan = (destination: object) =>
          scanned.plan(
            { dialects: ['chat'], rules: rulesFor('other', 'unknown'), ...destination } as any,
            {} as any,
          ) as any;
        plan({ model: 'an earlier attempt', quirks: { ...quirks, streamOptions: !streamOptions } });
        expect(JSON.parse(plan({ model, quirks }).body.join().toString())).toEqual(expected);
        expect(bytes.toString()).toBe(text);
      },
    ),
    { numRuns: 1500 },
  );
});
