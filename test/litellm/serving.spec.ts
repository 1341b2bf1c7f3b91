import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Anthropic from '@anthropic-ai/sdk';
import { AzureOpenAI } from 'openai';
import { stringify } from 'yaml';
import { Gateway, HELLO, MASTER_KEY, body, refusal, runToEnd, scratch } from '../support/gateway';
import { PROVIDER_KEY, Upstream, answer, hang, status } from '../support/upstream';
import { eventually } from '../support/wait';
import { failure } from '../support/wire';

let upstream: Upstream;
let gateway: Gateway;

const deployment = (model_name: string, provider: string, model = '*', params: object = {}, model_info?: object) => ({
  model_name,
  litellm_params: {
    model: `openai/${model}`,
    api_base: `${upstream.origin}/${provider}/v1`,
    api_key: 'os.environ/PROVIDER_KEY',
    input_cost_per_token: 0.001,
    output_cost_per_token: 0.002,
    ...params,
  },
  model_info,
});
const ENV = { PROVIDER_KEY, LITELLM_MASTER_KEY: MASTER_KEY, SLUICE_MASTER_KEY: undefined };

const newKey = async (fields: object) => body(gateway.send('/admin/v1/keys', { name: 'app', ...fields }));
const as = (key: string, headers: object = {}) => ({ headers: { authorization: `Bearer ${key}`, ...headers } });
const litellmHeaders = (reply: Response) =>
  Object.fromEntries(
    [...reply.headers].flatMap(([name, value]) => (name.startsWith('x-litellm-') ? [[name.slice(10), value]] : [])),
  );

beforeAll(async () => {
  upstream = await Upstream.start();
  const file = {
    model_list: [
      deployment('a/*', 'a', '*', {}, { id: 'first' }),
      deployment('b/*', 'b'),
      deployment('c/*', 'c', '*', {
        temperature: 0.5,
        extra_body: { flavour: { x: 1 } },
        additional_drop_params: ['seed'],
      }),
      deployment('ordered/*', 'a', '*', { order: 2 }),
      deployment('ordered/*', 'b', '*', { order: 1 }),
      deployment(
        'Spare Model',
        'c',
        'spare',
        { rpm: 7 },
        { access_groups: ['beta'], Description: '<b>', max_input_tokens: 9 },
      ),
      deployment('doomed', 'a', 'm0'),
    ],
    router_settings: {
      num_retries: 0,
      disable_cooldowns: true,
      fallbacks: [{ doomed: ['Spare Model'] }],
      model_group_alias: { shown: 'Spare Model', hidden: { model: 'Spare Model', hidden: true } },
    },
    litellm_settings: { cache: true, cache_params: { type: 'local' }, extra_spend_tag_headers: ['x-app'] },
    general_settings: { user_header_name: 'X-Email', litellm_key_header_name: 'X-Our-Key' },
  };
  upstream.lane(status(500));
  gateway = await Gateway.start({
    cwd: scratch({ 'config.yaml': stringify(file) }),
    args: ['--config', 'config.yaml', '--num_workers', '1', '--debug', '--run_gunicorn', '--telemetry', 'False'],
    env: { ...ENV, SERVER_ROOT_PATH: '/llm' },
  });
});

describe('a request', () => {
  test("gets LiteLLM's headers, with its key's limits and spend", async () => {
    const { key } = await newKey({ rpm: 10, tpm: 100_000, budget: { usd: 50, period: 'month' } });
    const { model } = upstream.lane();
    const reply = await gateway.chat(`a/${model}`, {}, as(key));
    const cost = reply.headers.get('x-sluice-cost-usd');
    expect(Number(cost)).toBeGreaterThan(0);
    expect(litellmHeaders(reply)).toEqual({
      'call-id': reply.headers.get('x-request-id'),
      version: expect.stringMatching(/^1\./),
      'model-id': 'first',
      'model-group': `a/${model}`,
      'model-name': 'openai/*',
      'model-api-base': `${upstream.origin}/a/v1`,
      'attempted-retries': '0',
      'attempted-fallbacks': '0',
      'response-cost': cost,
      'key-spend': cost,
      'key-max-budget': '50',
      'key-rpm-limit': '10',
      'key-tpm-limit': '100000',
      'response-duration-ms': expect.stringMatching(/^\d/),
      'overhead-duration-ms': expect.stringMatching(/^\d/),
    });
  });

  test.each([false, true])('falls back as the file says, and says so (stream: %s)', async (stream) => {
    const reply = await gateway.chat('doomed', { stream });
    expect(litellmHeaders(reply)).toMatchObject({ 'model-group': 'Spare Model', 'attempted-fallbacks': '1' });
    expect(await reply.text()).toContain('"content":"c"');
  });

  test('goes to the lowest order first', async () => {
    const lane = upstream.lane({ b: status(500) });
    const reply = await gateway.chat(`ordered/${lane.model}`, { num_retries: 1 });
    expect([reply.status, lane.order(), litellmHeaders(reply)['attempted-retries']]).toEqual([200, 'ba', '1']);
  });

  test("gets its deployment's defaults under its own fields, in any dialect", async () => {
    const { model, calls } = upstream.lane();
    await gateway.chat(`c/${model}`, { seed: 1 });
    await gateway.chat(`c/${model}`, { temperature: 0 });
    const anthropic = new Anthropic({ baseURL: gateway.url, apiKey: MASTER_KEY, authToken: null });
    await anthropic.messages.create({ model: `c/${model}`, max_tokens: 5, messages: HELLO });
    expect(calls[0]!.body).toEqual({ model, messages: HELLO, temperature: 0.5, flavour: { x: 1 } });
    expect(calls.map((call) => call.body.temperature)).toEqual([0.5, 0, 0.5]);
  });

  test("has LiteLLM's fields and headers taken out, and the rest left byte for byte", async () => {
    const { model, calls } = upstream.lane();
    const own =
      '"metadata":{"tags":["t1"],"trace":1},"fallbacks":[],"cache":{"no-cache":true},"timeout":30,"num_retries":1';
    const headers = { 'x-litellm-tags': 't2, t3', 'x-app': 'shop', 'x-email': 'a@example.com' };
    const text = `{${own},"model":"a/${model}","messages":[],"seed":12345678901234567890 ,"tags":["t4"]}`;
    const reply = await gateway.send('/chat/completions', text, { headers });
    expect(calls[0]!.raw.toString()).toBe(`{"model":"${model}","messages":[],"seed":12345678901234567890}`);
    expect(Object.keys(calls[0]!.headers).filter((name) => /litellm|x-app|x-email/.test(name))).toEqual([]);
    expect(await gateway.record(reply)).toMatchObject({
      tags: ['t2', 't3', 't4', 't1', 'x-app: shop'],
      end_user: 'a@example.com',
    });
  });

  test("keeps the metadata of a stored chat, less LiteLLM's part", async () => {
    const { model, calls } = upstream.lane();
    await gateway.chat(`a/${model}`, { store: true, metadata: { tags: ['t'], run: '7' } });
    expect(calls[0]!.body.metadata).toEqual({ run: '7' });
  });

  test.each([
    [{ api_base: 'http://127.0.0.1:1' }, 'unsupported_request'],
    [{ api_key: 'sk-mine' }, 'unsupported_request'],
    [{ mock_response: 'Hi' }, 'unsupported_request'],
    [{ litellm_params: { api_key: 'sk-mine' } }, 'unsupported_request'],
    [{ metadata: { guardrails: 'absent' } }, 'unknown_guardrail'],
    [{ guardrails: ['absent'] }, 'unknown_guardrail'],
    [{ fallbacks: 'b' }, 'invalid_value'],
    [{ fallbacks: Array(6).fill('shown') }, 'invalid_value'],
    [{ fallbacks: ['absent'] }, 'model_not_found'],
    [{ fallbacks: [{ model: 'shown', api_base: 'http://127.0.0.1:1' }] }, 'unsupported_request'],
    [{ fallbacks: [{ model: 'shown', messages: [] }] }, 'unsupported_request'],
    [{ timeout: -1 }, 'invalid_value'],
    [{ cache: true }, 'invalid_value'],
    [{ metadata: { tags: [1] } }, 'invalid_value'],
    [{ metadata: { tags: ['x'.repeat(65)] } }, 'invalid_tags'],
    [{ metadata: { note: 'x'.repeat(70_000) } }, 'invalid_value'],
    [{ mock_testing_fallbacks: true }, 'invalid_value'],
  ])('with a bad field is refused before any provider is called (%#)', async (fields, code) => {
    const { model, calls } = upstream.lane();
    expect(await refusal(gateway.chat(`a/${model}`, fields))).toMatchObject({
      status: 400,
      code: '400',
      sluice_code: code,
    });
    expect(calls).toEqual([]);
  });

  test('is billed for each attempt that its own timeout cuts off', async () => {
    const reply = await gateway.chat(`a/${upstream.lane(hang).model}`, { timeout: 0.05, num_retries: 1 });
    const { attempts, cost_usd, usage_estimated } = await gateway.record(reply);
    expect([attempts.length, usage_estimated, attempts[1].cost_usd > 0]).toEqual([2, true, true]);
    expect(cost_usd).toBeCloseTo(attempts[0].cost_usd + attempts[1].cost_usd, 9);
  });

  test('can ask for a guardrail, a timeout and the cache', async () => {
    const { model, calls } = upstream.lane();
    const ask = async (fields: object) => (await gateway.chat(`a/${model}`, fields)).headers.has('x-litellm-cache-key');
    const hits = [
      { cache: { 'no-store': true } },
      {},
      { metadata: { tags: ['x'] } },
      { cache: { 'no-cache': true } },
      { cache: { 's-maxage': 60 } },
    ];
    const seen = [];
    for (const fields of hits) seen.push(await ask(fields));
    expect(seen).toEqual([false, false, true, false, true]);
    await ask({ guardrails: ['pii'], messages: [{ role: 'user', content: 'I am a@example.com' }] });
    expect(calls.at(-1)!.body.messages[0].content).toBe('I am [EMAIL]');
    const slow = upstream.lane(hang);
    expect((await gateway.chat(`a/${slow.model}`, {}, { headers: { 'x-litellm-timeout': '0.05' } })).status).toBe(504);
  });
});

describe("a client's fallbacks", () => {
  test.each<[string, (model: string) => unknown]>([
    ['names', (model) => [`b/${model}`]],
    ['objects', (model) => [{ model: `b/${model}` }]],
    ['a mapping', (model) => [{ other: ['shown'] }, { [`a/${model}`]: [`b/${model}`] }]],
  ])('work as %s', async (_form, fallbacks) => {
    const lane = upstream.lane({ a: status(500) });
    const reply = await gateway.chat(`a/${lane.model}`, { fallbacks: fallbacks(lane.model) });
    expect([reply.status, lane.order()]).toEqual([200, 'ab']);
    expect(lane.calls.map((call) => Object.keys(call.body).join())).toEqual(['model,messages', 'model,messages']);
  });

  test('can replace a sampling field for that attempt alone, and serve a prompt that is too long', async () => {
    const lane = upstream.lane({ a: status(400, failure('Too long.', 'context_length_exceeded')) });
    await gateway.chat(`a/${lane.model}`, {
      temperature: 1,
      fallbacks: [{ model: `b/${lane.model}`, temperature: 0 }],
    });
    expect(lane.calls.map((call) => call.body.temperature)).toEqual([1, 0]);
  });

  test('cannot lead to a model that the key lacks', async () => {
    const { key } = await newKey({ models: ['doomed'] });
    for (const fields of [
      { fallbacks: ['shown'] },
      { context_window_fallbacks: ['absent'] },
      { mock_testing_fallbacks: true },
    ])
      expect(await refusal(gateway.chat('doomed', fields, as(key)))).toMatchObject({
        status: 403,
        type: 'key_model_access_denied',
      });
    expect((await gateway.chat('doomed', {}, as(key))).status).toBe(200);
  });

  test('can be turned off, and tested', async () => {
    for (const fields of [{ disable_fallbacks: true }, { max_fallbacks: 0 }])
      expect((await gateway.chat('doomed', fields)).status).toBe(502);
    const tested = await gateway.chat('doomed', { mock_testing_fallbacks: true });
    expect((await gateway.record(tested)).attempts).toMatchObject([{ model: 'spare' }]);
  });
});

describe('paths and keys', () => {
  test("Azure's SDK works, and the path's model beats the body's", async () => {
    const azure = new AzureOpenAI({
      endpoint: gateway.url,
      apiKey: MASTER_KEY,
      apiVersion: '2024-10-21',
      deployment: 'Spare Model',
    });
    const completion = await azure.chat.completions.create({ model: 'ignored', messages: HELLO });
    expect(completion.choices[0]!.message.content).toBe('c');
    const { model, calls } = upstream.lane();
    await gateway.send(`/engines/b/${model}/chat/completions`, { messages: HELLO });
    await gateway.send('/llm/v1/chat/completions', { model: `a/${model}`, messages: HELLO });
    expect(calls.map(({ provider }) => provider)).toEqual(['b', 'a']);
  });

  test.each(['x-litellm-api-key', 'x-our-key'])('a key in %s beats the one in Authorization', async (name) => {
    expect(
      (await gateway.send('/v1/models', undefined, as('sk-other', { [name]: `Bearer ${MASTER_KEY}` }))).status,
    ).toBe(200);
    expect((await gateway.chat('shown', {}, as(MASTER_KEY, { [name]: 'sk-other' }))).status).toBe(401);
  });

  test.each(['/organization/new', '/credentials', '/anthropic/v1/messages', '/v1/fine_tuning/jobs'])(
    '%s answers 501 and says so',
    async (path) => {
      expect(await refusal(gateway.send(path, {}))).toMatchObject({
        status: 501,
        message: expect.stringContaining(`POST ${path} is a route of LiteLLM's`),
      });
    },
  );

  test("a route that LiteLLM lacks too has FastAPI's response", async () => {
    const reply = await gateway.send('/nothing');
    expect([reply.status, (await body(reply)).detail]).toEqual([404, 'Not Found']);
  });
});

describe('errors', () => {
  test("for keys, budgets and limits have LiteLLM's types", async () => {
    const type = async (key: string) => {
      const { status: code, ...error } = await refusal(gateway.chat('shown', { max_tokens: 10 }, as(key)));
      expect(error.code).toBe(`${code}`);
      return `${code} ${error.type}`;
    };
    expect(await type('sk-unknown')).toBe('401 token_not_found_in_db');
    expect(await type('')).toBe('401 auth_error');
    expect(await type((await newKey({ models: [] })).key)).toBe('403 key_model_access_denied');
    expect(await type((await newKey({ budget: { usd: 0.001, period: 'day' } })).key)).toBe('429 budget_exceeded');
    const brief = await newKey({ expires_at: new Date(Date.now() + 1500).toISOString() });
    const { key } = await newKey({ rpm: 1 });
    await gateway.chat('shown', {}, as(key));
    expect(await type(key)).toBe('429 throttling_error');
    const { headers } = await gateway.chat('shown', {}, as(key));
    expect([headers.has('retry-after'), headers.get('rate_limit_type'), headers.has('reset_at')]).toEqual([
      true,
      'requests',
      true,
    ]);
    await eventually(() => expect(Date.now()).toBeGreaterThan(Date.parse(brief.expires_at)));
    expect(await type(brief.key)).toBe('401 expired_key');
  });

  test('of the admin API keep their own codes', async () => {
    expect(await refusal(gateway.send('/admin/v1/keys', undefined, as('sk-unknown')))).toMatchObject({
      code: 'invalid_api_key',
    });
  });

  test("of a provider pass through with its Retry-After, and Anthropic's clients keep their envelope", async () => {
    const said = failure('Slow down.', 'rate_limit_exceeded');
    const { model } = upstream.lane(status(429, said, { 'retry-after': '30' }));
    const reply = await gateway.chat(`a/${model}`);
    expect([reply.status, reply.headers.get('retry-after'), await reply.json()]).toEqual([429, '30', said]);
    const unknown = await gateway.send('/v1/messages', { model: 'absent', max_tokens: 1, messages: HELLO });
    expect([unknown.status, await unknown.json()]).toMatchObject([
      400,
      { type: 'error', error: { type: 'invalid_request_error' } },
    ]);
  });
});

describe('what is shown', () => {
  test('of models is only what the key may use, with no secret', async () => {
    const { key } = await newKey({ models: ['beta'] });
    const get = (path: string) => body(gateway.send(path, undefined, as(key)));
    expect((await get('/models')).data.map(({ id }: any) => id)).toEqual(['Spare Model', 'shown']);
    const { data } = await get('/v1/model/info');
    expect(data.map(({ model_name }: any) => model_name)).toEqual(['Spare Model', 'shown']);
    expect(data[0]).toMatchObject({
      litellm_params: { model: 'openai/spare', rpm: 7 },
      model_info: { Description: '<b>', db_model: false, access_groups: ['beta'], input_cost_per_token: 0.001 },
    });
    expect((await get(`/model/info?litellm_model_id=${data[0].model_info.id}`)).data).toEqual([data[0]]);
    expect((await get('/model/info?litellm_model_id=first')).error.code).toBe('400');
    expect((await get('/model_group/info?model_group=shown')).data).toMatchObject([
      { providers: ['openai'], rpm: 7, max_input_tokens: 9 },
    ]);
    expect(await (await gateway.send('/model/info')).text()).not.toContain(PROVIDER_KEY);
    expect((await gateway.chat('hidden', {}, as(key))).status).toBe(200);
  });

  test('of health needs a key only to call models, and those calls are in the ledger', async () => {
    expect(await body(fetch(`${gateway.url}/health/liveliness`))).toBe("I'm alive!");
    expect(await body(fetch(`${gateway.url}/health/readiness`))).toMatchObject({ status: 'healthy', db: 'connected' });
    for (const path of ['/health', '/health/readiness/details'])
      expect((await fetch(gateway.url + path)).status).toBe(401);
    const { id, key } = await newKey({});
    const report = await body(gateway.send('/health', undefined, as(key)));
    expect(report).toMatchObject({
      healthy_endpoints: [{ model: 'openai/spare' }],
      unhealthy_endpoints: [{ model: 'openai/m0', error: expect.stringContaining('500') }],
      healthy_count: 1,
      unhealthy_count: 1,
    });
    expect(report.unchecked_endpoints).toHaveLength(5);
    await eventually(async () => expect((await body(gateway.send(`/admin/v1/usage?key_id=${id}`))).requests).toBe(2));
  });

  test("in LiteLLM's metrics matches the responses", async () => {
    await gateway.send('/admin/v1/teams', { name: 'shop', budget: { usd: 100, period: 'month' } });
    const { id, key } = await newKey({ team: 'shop', name: 'till' });
    const { model } = upstream.lane(answer);
    const reply = await gateway.chat(`a/${model}`, {}, as(key));
    const { usage } = await body(reply);
    const cost = Number(reply.headers.get('x-litellm-response-cost'));
    await gateway.chat('absent', {}, as(key));
    const of = (name: string, labels = {}) => gateway.metric(`litellm_${name}`, { team: 'shop', ...labels });
    expect(await of('proxy_total_requests_metric_total', { api_key_alias: id })).toBe(2);
    expect(await of('proxy_failed_requests_metric_total', { exception_status: '400' })).toBe(1);
    expect(await of('spend_metric_total')).toBe(cost);
    expect([await of('input_tokens_metric_total'), await of('output_tokens_metric_total')]).toEqual([
      usage.prompt_tokens,
      usage.completion_tokens,
    ]);
    expect(await of('request_total_latency_metric_count', { requested_model: 'a/*' })).toBe(1);
    await eventually(async () => expect(await of('remaining_team_budget_metric')).toBeCloseTo(100 - cost, 9));
    expect(await (await gateway.send('/metrics')).text()).toMatch(
      /^litellm_deployment_state\{[^}]*model_id="first".* 0$/m,
    );
  });
});

describe('the command', () => {
  const file = (...names: string[]) => stringify({ model_list: names.map((name) => deployment(name, 'a', 'x')) });

  test('warns of flags that it cannot apply, and refuses those whose restriction would be lost', async () => {
    expect(gateway.stderr).toContain('warning: --debug: not applied');
    const run = await runToEnd({ args: ['--iam_token_db_auth'] });
    expect([run.code, run.stderr]).toEqual([1, expect.stringContaining('cannot be applied')]);
  });

  test('finds the file through CONFIG_FILE_PATH in .env, and logs what a reload skips', async () => {
    const cwd = scratch({ 'l.yaml': file('one'), '.env': '\ufeffCONFIG_FILE_PATH = "l.yaml"\r\n' });
    const own = await Gateway.start({ cwd, env: ENV });
    expect((await own.send('/health/liveliness')).status).toBe(200);
    writeFileSync(
      join(cwd, 'l.yaml'),
      `${file('one', 'two')}  - { model_name: three, litellm_params: { model: nope/x } }\n`,
    );
    await eventually(() => expect(own.stdout).toContain('(three): skipped'));
    expect((await own.chat('two')).status).toBe(200);
  });

  test("serves LiteLLM's routes with a file of ours only when told to", async () => {
    const start = (SLUICE_LITELLM?: string) => Gateway.start({ config: upstream.config, env: { SLUICE_LITELLM } });
    const [off, on] = await Promise.all([start(), start('True')]);
    expect([(await off.send('/model/info')).status, litellmHeaders(await off.chat('any'))]).toEqual([404, {}]);
    expect((await body(on.send('/model/info'))).data[0]).toMatchObject({
      model_name: '*',
      litellm_params: { model: 'openai-compatible/*' },
    });
  });

  test('writes a file that is served in the same way, and overwrites none', async () => {
    const cwd = scratch({ 'l.yaml': file('one') });
    const args = ['import', 'litellm', '--config', 'l.yaml', '--output', 'sluice.yaml'];
    expect((await runToEnd({ cwd, args, env: ENV })).code).toBe(0);
    expect(await runToEnd({ cwd, args, env: ENV })).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('already exists'),
    });
    const own = await Gateway.start({ cwd, args: ['--config', 'sluice.yaml'], env: ENV });
    expect(litellmHeaders(await own.chat('one'))['model-name']).toBe('openai/x');
  });
});
