import 'reflect-metadata';
import { Gateway, HELLO, refusal } from '../support/gateway';
import { Upstream, type Reply } from '../support/upstream';
import { RECORDINGS } from './load';

const all = RECORDINGS.filter(({ provider }) => provider === 'openai').map((recording) => ({
  ...recording,
  route: recording.url.includes('/embeddings') ? '/v1/embeddings' : '/v1/chat/completions',
  request: {
    messages: HELLO,
    input: 'a',
    ...(recording.label.includes('multiple-choices') && { n: 3 }),
    ...recording.request,
  },
  text: recording.bytes.toString(),
}));
type Recording = (typeof all)[number];

const brokenStreams = all.filter(({ label }) => label.includes('error-in-stream'));
const successes = all.filter((recording) => recording.status === 200 && !brokenStreams.includes(recording));

const payloads = (text: string) => [...text.matchAll(/^data: ?(\{.*)$/gm)].map(([, data]) => data!);

const replay =
  ({ status, headers, text }: Recording): Reply =>
  async (response) => {
    response.writeHead(status, { 'content-type': headers['content-type'] ?? 'text/event-stream' });
    const bytes = Buffer.from(text);
    for (let at = 0; at < bytes.length; at += 211)
      await new Promise((resolve) => response.write(bytes.subarray(at, at + 211), resolve));
    response.end();
  };

let upstream: Upstream;
let gateway: Gateway;

beforeAll(async () => {
  upstream = await Upstream.start();
  gateway = await Gateway.start({ config: upstream.config, env: { SLUICE_MAX_ATTEMPTS: '1' } });
});

async function send(recording: Recording) {
  const { model, calls } = upstream.lane(replay(recording));
  const streaming = recording.stream ? { stream: true, stream_options: { include_usage: true } } : { stream: false };
  const sent = JSON.stringify({ ...recording.request, ...streaming, model });
  const reply = await gateway.send(recording.route, sent);
  expect(calls[0]!.raw.toString()).toBe(sent);
  return reply;
}

test('the recordings are all here', () => {
  expect(successes.length).toBeGreaterThanOrEqual(40);
  expect(brokenStreams).toHaveLength(2);
});

test.each(successes)('$label relays intact, with its usage', async (recording) => {
  const reply = await send(recording);
  const text = await reply.text();
  if (recording.stream)
    expect([payloads(text), text.endsWith('data: [DONE]\n\n')]).toEqual([payloads(recording.text), true]);
  else expect(text).toBe(recording.text);

  const usage = (recording.stream ? payloads(recording.text) : [recording.text])
    .map((data) => JSON.parse(data).usage)
    .findLast(Boolean);
  const output = usage.total_tokens - usage.prompt_tokens;
  expect(await gateway.record(reply)).toMatchObject({
    outcome: 'ok',
    usage_estimated: false,
    input_tokens: usage.prompt_tokens,
    cache_read_tokens: usage.prompt_tokens_details?.cached_tokens ?? 0,
    cache_write_tokens: usage.prompt_tokens_details?.cache_write_tokens ?? 0,
    output_tokens: output,
    reasoning_tokens: usage.completion_tokens_details?.reasoning_tokens ?? output - (usage.completion_tokens ?? 0),
  });
});

test.each(brokenStreams)('$label ends in its error', async (recording) => {
  const reply = await send(recording);
  const { message } = payloads(recording.text)
    .map((data) => JSON.parse(data).error)
    .find(Boolean);
  const text = await reply.text();
  expect(JSON.parse(payloads(text).at(-1)!).error.message).toContain(message);
  expect(text).not.toContain('[DONE]');
  expect(await gateway.record(reply)).toMatchObject({ outcome: 'error' });
});

test('each recorded error is classified correctly', async () => {
  const outcomes = [];
  for (const recording of all.filter(({ status }) => status !== 200)) {
    const reply = await send(recording);
    outcomes.push(`${(await refusal(reply)).status} ${(await gateway.record(reply)).attempts[0].outcome}`);
  }
  expect(outcomes).toEqual([
    ...['404 not_found', '400 request', '404 not_found', '502 misconfigured', '429 rate_limit'],
    ...['502 misconfigured', '400 context_overflow', '502 misconfigured', '502 misconfigured', '502 misconfigured'],
    ...['400 context_overflow', '429 rate_limit', '400 context_overflow', '404 not_found', '400 request'],
  ]);
});
