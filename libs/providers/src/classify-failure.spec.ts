import type { ErrorReport } from '@sluice/dialects';
import { classifyFailure, type FailureSource, type ProviderFailure } from './classify-failure';

const PROVIDER: FailureSource = {
  name: 'acme',
  rules: [],
  scrub: (text) => text.replaceAll('sk-secret', '[redacted]'),
};

const classify = (status: number, report?: Partial<ErrorReport>, more: Partial<ProviderFailure> = {}) =>
  classifyFailure(PROVIDER, {
    status,
    report: report && { message: 'It broke.', ...report },
    retryAfterMs: undefined,
    ...more,
  });

test.each<[number, Partial<ErrorReport> | undefined, string, number, string]>([
  [400, {}, 'request', 400, 'provider_rejected_request'],
  [422, {}, 'request', 422, 'provider_rejected_request'],
  [400, { code: 'context_length_exceeded' }, 'context_overflow', 400, 'context_length_exceeded'],
  [500, { message: 'The prompt is too long.' }, 'context_overflow', 400, 'context_length_exceeded'],
  [400, { code: 'content_policy_violation' }, 'content_filter', 400, 'content_filter'],
  [400, { code: 'model_not_found' }, 'not_found', 404, 'model_not_found'],
  [404, {}, 'not_found', 404, 'model_not_found'],
  [404, { plain: true }, 'misconfigured', 502, 'provider_route_not_found'],
  [404, undefined, 'misconfigured', 502, 'provider_route_not_found'],
  [302, undefined, 'misconfigured', 502, 'provider_redirected'],
  [401, { code: 'context_length_exceeded' }, 'misconfigured', 502, 'provider_auth_failed'],
  [403, {}, 'misconfigured', 502, 'provider_auth_failed'],
  [429, { code: 'insufficient_quota' }, 'misconfigured', 502, 'provider_auth_failed'],
  [429, {}, 'rate_limit', 429, 'rate_limit_exceeded'],
  [429, { message: 'This exceeds the number of tokens per minute.' }, 'rate_limit', 429, 'rate_limit_exceeded'],
  [408, {}, 'timeout', 504, 'provider_timeout'],
  [504, undefined, 'timeout', 504, 'provider_timeout'],
  [409, {}, 'provider', 502, 'provider_error'],
  [498, {}, 'provider', 502, 'provider_error'],
  [529, {}, 'provider', 502, 'provider_error'],
  [200, {}, 'provider', 502, 'provider_error'],
  [200, { type: 'rate_limit_error' }, 'rate_limit', 429, 'rate_limit_exceeded'],
  [200, { type: 'invalid_request_error' }, 'request', 400, 'provider_rejected_request'],
  [200, { type: 'invalid_request_error', status: 503 }, 'provider', 502, 'provider_error'],
])('status %d with %j is a %s error, and reaches the client as %d %s', (given, report, kind, status, code) => {
  expect(classify(given, report)).toMatchObject({ kind, status, code });
});

test("a vendor's own rule comes before the status", () => {
  const provider: FailureSource = { ...PROVIDER, rules: [{ kind: 'request', message: /^No access to the file/ }] };
  const failure = { status: 403, report: { message: 'No access to the file.' }, retryAfterMs: undefined };
  expect(classifyFailure(provider, failure)).toMatchObject({ kind: 'request', status: 403 });
});

test.each([429, 503])('status %d keeps its Retry-After', (status) => {
  expect(classify(status, {}, { retryAfterMs: 7000 }).retryAfterMs).toBe(7000);
});

test("the provider's words are scrubbed and shortened, and stay out of the message that is logged", () => {
  const error = classify(400, { message: `sk-secret ${'x'.repeat(5000)}` });
  expect(error.detail).toBe(`[redacted] ${'x'.repeat(1989)}`);
  expect(error.message).not.toContain('xxx');
});

test("the provider's words about the gateway's key are withheld from the client", () => {
  const error = classify(401, { message: 'Bad key sk-sec***' }, { sharedShape: 'openai' });
  expect([error.detail, error.relayedBody]).toEqual([undefined, undefined]);
  expect(error.message).not.toContain('sk-sec');
});

test('a secret that is written in escapes is scrubbed from a relayed body', () => {
  const text = '{"error":{"message":"sk-\\u0073ecret"}}';
  const { relayedBody } = classify(400, { body: JSON.parse(text), text }, { sharedShape: 'openai' });
  expect(relayedBody).toBe('{"error":{"message":"[redacted]"}}');
});

test("Anthropic's overload keeps its status and its body for a client of the same dialect", () => {
  const text = '{"type": "error", "error": {"type": "overloaded_error"}}';
  const error = classify(529, { body: JSON.parse(text), text }, { sharedShape: 'anthropic' });
  expect(error).toMatchObject({ status: 529, relayedBody: text });
});
