import { Deadlines } from '../call/deadlines';
import { checkAttemptTimeout } from './attempt-timeout';

const SENT_AT = 1000;

/** Returns the error that an attempt has after `ms`, if any. */
function errorAfter(ms: number, given: Record<string, any> = {}) {
  const settings = { receiveTimeout: 30_000, requestTimeout: 600_000, streamIdleTimeout: 60_000 };
  const deadlines = new Deadlines(0, settings);
  deadlines.attemptTimeoutMs = given.clientTimeout;
  if (given.isUploading) deadlines.startUpload();
  deadlines.markReceived(given.receivedAt ?? 0);
  const call: any = { record: { stream: given.stream ?? false }, settings, deadlines };
  const lease: any = { timeout: given.timeout, target: { config: { provider: { name: 'a' } } } };
  try {
    return checkAttemptTimeout(call, lease, given.hasHeaders ?? false, SENT_AT, SENT_AT + ms);
  } catch (error) {
    return error;
  }
}

test.each([
  ['a stream with no headers', 60_000, { stream: true }, { code: 'stream_idle_timeout' }],
  [
    'a stream with no content',
    90_000,
    { stream: true, hasHeaders: true, timeout: 90_000 },
    { code: 'first_token_timeout' },
  ],
  ['a non-streaming response', 90_000, { timeout: 90_000 }, { code: 'answer_timeout', inconclusive: false }],
  ["the client's shorter timeout", 500, { timeout: 9000, clientTimeout: 500 }, { inconclusive: true }],
  ["the client's longer timeout", 9000, { timeout: 9000, clientTimeout: 20_000 }, { inconclusive: false }],
  ['an upload that ended late', 13_000, { timeout: 9000, receivedAt: 5000 }, { code: 'answer_timeout' }],
])('%s times out at %d ms and no sooner', (_name, ms, given, error) => {
  expect(errorAfter(ms - 1, given)).toBeUndefined();
  expect(errorAfter(ms, given)).toMatchObject({ kind: 'timeout', status: 504, ...error });
});

test('an attempt does not time out while its upload is arriving, or with no timeout set', () => {
  expect([errorAfter(1e9, { timeout: 10, isUploading: true }), errorAfter(1e9)]).toEqual([undefined, undefined]);
});
