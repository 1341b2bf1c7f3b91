import { inspect } from 'node:util';
import fc from 'fast-check';
import { costOf } from './bill';
import { invalidRequest } from './gateway-error';
import { formatUsd, toRate } from './money';
import { RequestRecord } from './request-record';
import { Secret } from './secret';
import { serialiseRecord } from './serialise-record';

const USAGE = { input: 1, cacheRead: 20, cacheWrite: 300, output: 4000, reasoning: 50_000, estimated: false };
const ATTEMPT = {
  provider: 'p',
  target: '*',
  model: 'm',
  outcome: 'ok',
  status: 200,
  errorCode: undefined,
  providerRequestId: undefined,
  priceVersion: undefined,
  durationMs: 1,
  usage: USAGE,
  cost: 7,
} as const;

test('any text and any duration give one line of JSON that says the same', () => {
  const text = fc.oneof(fc.string({ unit: 'binary' }), fc.string({ unit: 'binary-ascii' }));
  fc.assert(
    fc.property(text, fc.double({ min: 0, max: 1e8, noNaN: true }), (words, ms) => {
      const record = new RequestRecord('chat', words);
      Object.assign(record, { model: words, durationMs: ms, error: invalidRequest('c', words) });
      record.addAttempt({ ...ATTEMPT, model: words });
      const line = serialiseRecord(record);
      expect(line).not.toMatch(/[\r\n]/);
      expect(JSON.parse(line)).toMatchObject({
        time: new Date(record.time).toISOString(),
        client_request_id: words,
        model: words,
        error: words,
        duration_ms: expect.closeTo(ms, 2),
        input_tokens: 321,
        output_tokens: 54_000,
        attempts: [{ model: words }],
      });
    }),
  );
});

test('dollars print exactly, with no exponent', () => {
  fc.assert(
    fc.property(
      fc.nat(),
      (cost) => /^\d+(\.\d*[1-9])?$/.test(formatUsd(cost)) && Number(formatUsd(cost)) === cost / 1e9,
    ),
  );
});

test('each bucket has its price, and a missing price is unknown', () => {
  const rates = { input: toRate(1000), cacheRead: toRate(0.075), cacheWrite: toRate(1.25), output: toRate(0.6) };
  const price = { ...rates, reasoning: undefined, cacheWriteHour: 0, request: 0, longContext: [], version: 'v' };
  expect(formatUsd(costOf(USAGE, price)!)).toBe('0.0337765');
  expect(costOf(USAGE, { ...price, output: undefined })).toBeUndefined();
});

test('one attempt with no price makes the whole cost unknown', () => {
  const record = new RequestRecord('chat', undefined);
  const costs = [7, 3, undefined, 5].map((cost) => (record.addAttempt({ ...ATTEMPT, cost }), record.cost));
  expect(costs).toEqual([7, 10, undefined, undefined]);
});

test('a secret cannot be printed', () => {
  const holder = { key: new Secret('sk-0123456789') };
  expect([JSON.stringify(holder), inspect(holder, { showHidden: true }), String(holder.key)].join()).not.toContain(
    'sk-',
  );
});
