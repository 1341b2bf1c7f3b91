import { pickHeaders, readHead } from './response-head';

const head = (headers: Record<string, string>, status = 429) => readHead(status, Object.entries(headers).flat());

describe('Retry-After', () => {
  beforeAll(() => jest.useFakeTimers({ now: Date.parse('2025-01-01T00:00:00Z') }));
  afterAll(() => jest.useRealTimers());

  test.each<[Record<string, string>, number | undefined]>([
    [{ 'Retry-After': '40' }, 40_000],
    [{ 'retry-after': '0.5' }, 500],
    [{ 'retry-after-ms': '1000' }, 1000],
    [{ 'retry-after': '1', 'retry-after-ms': '250' }, 250],
    [{ 'retry-after': '1', 'retry-after-ms': '0' }, 1000],
    [{ 'retry-after': 'Wed, 01 Jan 2025 00:00:40 GMT' }, 40_000],
    [{ 'retry-after': 'Tue, 31 Dec 2024 23:59:00 GMT' }, undefined],
    [{ 'retry-after': '99999999' }, 7 * 86_400_000],
    [{ 'retry-after': '0' }, undefined],
    [{ 'retry-after': 'soon' }, undefined],
    [{}, undefined],
  ])('%j is read as %s ms', (headers, expected) => {
    expect(head(headers).retryAfterMs).toBe(expected);
  });

  test('is ignored on a successful response', () => {
    expect(head({ 'retry-after': '40' }, 200).retryAfterMs).toBeUndefined();
  });
});

test.each<[Record<string, string>, string | undefined]>([
  [{ 'request-id': 'second', 'X-Request-Id': ' first ' }, 'first'],
  [{ 'request-id': 'req_1' }, 'req_1'],
  [{ 'x-amzn-RequestId': 'abc-1' }, 'abc-1'],
  [{ 'x-request-id': 'two words' }, undefined],
  [{ 'x-request-id': 'x'.repeat(201) }, undefined],
])('case %#: the request id is taken only if it is short and printable', (headers, expected) => {
  expect(head(headers).requestId).toBe(expected);
});

test("Bedrock's error type loses its namespace", () => {
  expect(head({ 'x-amzn-ErrorType': 'ThrottlingException:namespace' }).errorType).toBe('ThrottlingException');
});

test('picked headers have lower-case names and printable values', () => {
  const response = head({ 'X-Limit-A': '1', 'x-limit-b': 'é', 'x-limit-c': '', 'set-cookie': 'a=b' });
  expect(pickHeaders(response, /^x-limit-/)).toEqual(['x-limit-a', '1']);
});
