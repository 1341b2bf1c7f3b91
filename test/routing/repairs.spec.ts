import { Gateway, HELLO, body } from '../support/gateway';
import { Upstream, answer, inTurn, status, type Reply } from '../support/upstream';
import { event, sse } from '../support/wire';

let upstream: Upstream;
let gateway: Gateway;

beforeAll(async () => {
  upstream = await Upstream.start();
  const { providers, models } = upstream.config;
  const fixed = { targets: [{ provider: 'a', model: '*', rules: { sampling: 'all' } }] };
  gateway = await Gateway.start({
    config: { providers, models: { ...models, 'fixed/*': fixed } },
    env: { SLUICE_MAX_ATTEMPTS: '1', SLUICE_BREAKER_FAILURES: '1' },
  });
});

const unsupported = (field: string) => `Unsupported parameter: '${field}' is not supported with this model.`;
const error = (message: string, code?: string) => ({ error: { message, type: 'invalid_request_error', code } });
const refuse = (message: string, code?: string) => status(400, error(message, code));
const refusing =
  (...fields: string[]): Reply =>
  (response, call) => {
    const field = fields.find((name) => name in call.body);
    return (field ? refuse(unsupported(field)) : answer)(response, call);
  };

async function ask(model: string, fields: object = {}) {
  const reply = await gateway.send('/v1/messages', { model, max_tokens: 300, messages: HELLO, ...fields });
  return { reply, status: reply.status, text: await reply.text() };
}

const learned = async (model: string) => (await body(gateway.send(`/admin/v1/learned-rules?model=${model}`))).data;

describe('a refusal that names a field', () => {
  test.each([false, true])('is repaired, recorded and remembered until forgotten (stream: %s)', async (stream) => {
    const { model, calls } = upstream.lane(refusing('max_tokens'));
    const { reply } = await ask(model, { stream });
    expect([reply.status, reply.headers.get('x-sluice-dropped')]).toEqual([200, 'max_tokens']);
    expect(calls[1]!.body.max_completion_tokens).toBe(300);
    expect((await gateway.record(reply)).attempts).toMatchObject([{ status: 400 }, { repairs: ['token_cap_field'] }]);
    expect(await gateway.metric('sluice_repairs_total', { repair: 'token_cap_field' })).toBeGreaterThan(0);
    await ask(model, { stream });
    expect(calls).toHaveLength(3);
    expect(await learned(model)).toMatchObject([{ rules: { token_cap_field: 'max_completion_tokens' } }]);

    const forgetting = gateway.send(`/admin/v1/learned-rules?model=${model}`, undefined, { method: 'DELETE' });
    expect(await body(forgetting)).toEqual({ forgotten: 1 });
    await ask(model, { stream });
    expect(calls).toHaveLength(5);
  });

  test('is repaired when it arrives inside a stream', async () => {
    const inside: Reply = (response) => sse(response).end(event(error(unsupported('max_tokens'))));
    const { model, calls } = upstream.lane(inTurn(inside, answer));
    expect((await ask(model, { stream: true })).status).toBe(200);
    expect(calls[1]!.body.max_completion_tokens).toBe(300);
  });

  test('gets up to three repairs', async () => {
    const three = upstream.lane(refusing('max_tokens', 'temperature', 'top_p'));
    const four = upstream.lane(refusing('max_tokens', 'temperature', 'top_p', 'stop'));
    const fields = { temperature: 0.5, top_p: 0.5, stop_sequences: ['END'] };
    expect([(await ask(three.model, fields)).status, (await ask(four.model, fields)).status]).toEqual([200, 400]);
    expect([three.calls.length, four.calls.length]).toEqual([4, 4]);
    expect(await learned(four.model)).toEqual([]);
  });

  test('never costs the request its token cap', async () => {
    const { model, calls } = upstream.lane(refusing('max_tokens', 'max_completion_tokens'));
    expect((await ask(model)).status).toBe(400);
    expect(calls).toHaveLength(2);
    expect(await learned(model)).toEqual([]);
  });

  test('while reasoning leaves requests that do not reason alone', async () => {
    const { model, calls } = upstream.lane(inTurn(refuse(unsupported('temperature')), answer));
    await ask(model, { temperature: 0.5, max_tokens: 4000, thinking: { type: 'enabled', budget_tokens: 2000 } });
    await ask(model, { temperature: 0.5 });
    expect(calls.map((call) => call.body.temperature)).toEqual([0.5, undefined, 0.5]);
  });

  test("does not override the operator's rules", async () => {
    const { model, calls } = upstream.lane(refusing('temperature'));
    expect((await ask(`fixed/${model}`, { temperature: 0.5 })).status).toBe(400);
    expect(calls).toHaveLength(1);
  });
});

describe('an unexplained 400', () => {
  test('falls back for a translated request, with no mark against the target', async () => {
    const { model, order } = upstream.lane({ a: refuse('A new rule.') });
    expect([(await ask(`spare/${model}`)).status, (await ask(`spare/${model}`)).status]).toEqual([200, 200]);
    expect(order()).toBe('abab');
  });

  test('gives the first refusal if all refuse', async () => {
    const { model } = upstream.lane({ a: refuse('The first rule.'), b: refuse('The second rule.') });
    expect(await ask(`spare/${model}`)).toMatchObject({ status: 400, text: expect.stringContaining('first rule') });
  });

  test('ends a request that passed through', async () => {
    const { model, order } = upstream.lane({ a: refuse('A new rule.') });
    expect([(await gateway.chat(`spare/${model}`)).status, order()]).toEqual([400, 'a']);
  });

  test.each([
    ['Your prompt was rejected.', 'invalid_prompt'],
    ['The provided guardrail identifier is invalid.', undefined],
    ['Blocked by Model Armor.', undefined],
    ['Input data may contain inappropriate content.', 'data_inspection_failed'],
    [unsupported('safety_identifier'), undefined],
  ])('is not routed around if it says: %s', async (message, code) => {
    const { model, order } = upstream.lane({ a: refuse(message, code) });
    expect([(await ask(`spare/${model}`)).status, order()]).toEqual([400, 'a']);
  });
});

test("Groq's 413 for tokens a minute is a rate limit", async () => {
  const tooLarge = status(413, error('Request too large for tokens per minute.', 'rate_limit_exceeded'));
  const { model, order } = upstream.lane({ a: tooLarge });
  expect([(await gateway.chat(`spare/${model}`)).status, order()]).toEqual([200, 'ab']);
  expect((await gateway.chat(model)).status).toBe(429);
});
