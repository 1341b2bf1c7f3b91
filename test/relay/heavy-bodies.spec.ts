import { PARSE_LIMIT, SCAN_LIMIT } from '@sluice/dialects';
import { payloads } from '../support/clients';
import { Gateway } from '../support/gateway';
import { EMAIL } from '../support/sensitive';
import { Upstream, answer, inTurn, status } from '../support/upstream';
import { completion, failure, json } from '../support/wire';

/** An array with too many values to be scanned on the event loop. */
const PADDING = Array<number>(SCAN_LIMIT.values + 1).fill(0);
const LONG_TEXT = 'é "x"\n'.repeat(PARSE_LIMIT.bytes / 8);

let upstream: Upstream;
let gateway: Gateway;
let guarded: Gateway;

beforeAll(async () => {
  upstream = await Upstream.start();
  const { providers, models } = upstream.config;
  const withOpenai = {
    providers: { ...providers, openai: upstream.provider('openai', { type: 'openai' }) },
    models: { ...models, 'openai/*': { targets: [{ provider: 'openai', model: '*' }] } },
  };
  [gateway, guarded] = await Promise.all([
    Gateway.start({ config: withOpenai }),
    Gateway.start({ config: upstream.config, env: { SLUICE_GUARDRAILS: 'pii' } }),
  ]);
});
afterEach(() => gateway.expectIdle());

const message = (model: string, content: string, more = {}) =>
  gateway.send('/v1/messages', { model, max_tokens: 9, messages: [{ role: 'user', content }], ...more });

describe('a request that is handled on the worker thread', () => {
  test('passes through unchanged, with its fields read', async () => {
    const { model, calls } = upstream.lane(answer);
    const response = await gateway.chat(model, { x: PADDING, user: 'ada', stream: true, stream_options: { a: 1 } });
    expect(await response.text()).toContain('[DONE]');
    expect(calls[0]!.body).toMatchObject({ x: PADDING, stream_options: { a: 1, include_usage: true } });
    expect(await gateway.record(response)).toMatchObject({ status: 200, end_user: 'ada' });
  });

  test('gets the usual error if it is invalid', async () => {
    const response = await gateway.send('/v1/chat/completions', `{"model":"m","x":${JSON.stringify(PADDING)},}`);
    expect([response.status, ((await response.json()) as any).error.code]).toEqual([400, 'invalid_json']);
  });

  test('is translated as a light one is, and so is its stream', async () => {
    const { model, calls } = upstream.lane(answer);
    const tools = [{ name: 'not portable', input_schema: { type: 'object' } }];
    const seen = [];
    for (const content of ['Hi', LONG_TEXT]) {
      const response = await message(model, content, { tools, top_k: 1, stream: true });
      const { messages, ...rest } = calls.at(-1)!.body;
      expect(messages[0].content === content).toBe(true);
      seen.push([rest, response.headers.get('x-sluice-dropped'), payloads(await response.text()).slice(1)]);
    }
    expect(seen[1]).toEqual(seen[0]);
  });

  test('is refused if it cannot be translated', async () => {
    const response = await message(upstream.lane(answer).model, LONG_TEXT, { container: 'c' });
    expect([response.status, await response.text()]).toEqual([400, expect.stringContaining('cannot be translated')]);
  });

  test('is repaired', async () => {
    const error = { message: "Unsupported parameter: 'seed'.", code: 'unsupported_parameter', param: 'seed' };
    const { model, calls } = upstream.lane(inTurn(status(400, { error }), answer));
    expect((await gateway.chat(model, { seed: 1, x: PADDING })).status).toBe(200);
    expect(calls.map(({ body }) => body.seed)).toEqual([1, undefined]);
  });

  test('is compacted by its provider, after it has been fitted', async () => {
    const compaction = {
      object: 'response.compaction',
      output: [{ type: 'compaction', encrypted_content: 'opaque' }],
      usage: { input_tokens: 10, output_tokens: 5 },
    };
    const { model, calls } = upstream.lane(status(200, compaction));
    const input = [{ type: 'message', id: 'foreign', role: 'user', content: LONG_TEXT }];
    const response = await gateway.send('/v1/responses/compact', { model: `openai/${model}`, input });
    expect([response.status, await response.json()]).toEqual([200, compaction]);
    expect([calls[0]!.url, calls[0]!.body.input[0].id]).toEqual(['/openai/v1/responses/compact', undefined]);
    expect(await gateway.record(response)).toMatchObject({ input_tokens: 10, output_tokens: 5 });
  });

  test('is redacted, and so is its response', async () => {
    const { model, calls } = upstream.lane((response) => json(response, { x_ids: PADDING, ...completion(EMAIL) }));
    const response = await guarded.chat(model, { x_ids: PADDING, messages: [{ role: 'user', content: EMAIL }] });
    expect(calls[0]!.body.messages[0].content).toBe('[EMAIL]');
    expect(((await response.json()) as any).choices[0].message.content).toBe('[EMAIL]');
  });
});

describe('a response that is read on the worker thread', () => {
  test('is translated and billed', async () => {
    const response = await message(upstream.lane(status(200, completion(LONG_TEXT))).model, 'Hi');
    expect(((await response.json()) as any).content[0].text === LONG_TEXT).toBe(true);
    expect(await gateway.record(response)).toMatchObject({
      input_tokens: 10,
      output_tokens: 5,
      usage_estimated: false,
    });
  });

  test('fails as a light one does if it reports an error', async () => {
    const outcomes = [];
    for (const x of [[], PADDING]) {
      const { model } = upstream.lane(status(200, { x, ...failure('Too long.', 'context_length_exceeded') }));
      const response = await message(model, 'Hi');
      outcomes.push([response.status, ((await response.json()) as any).error]);
    }
    expect(outcomes[1]).toEqual(outcomes[0]);
    expect(outcomes[0]![0]).toBe(400);
  });
});
