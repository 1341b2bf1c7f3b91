import { join } from 'node:path';
import { stringify } from 'yaml';
import { freePort } from '../../apps/bench/src/free-port';
import { PEERS } from '../../apps/bench/src/paths';
import { startFake, type Fake } from '../support/fake-deployment';
import { Gateway, HELLO, MASTER_KEY, Process, scratch } from '../support/gateway';
import { eventually } from '../support/wait';

let fake: Fake;
let urls: string[];

beforeAll(async () => {
  fake = await startFake();
  const entry = (model_name: string, model: string, params: object = {}, model_info: object = {}) => ({
    model_name,
    litellm_params: {
      model,
      api_base: model.startsWith('anthropic/') ? fake.origin : `${fake.origin}/v1`,
      api_key: 'os.environ/PROVIDER_KEY',
      ...params,
    },
    model_info,
  });
  const failing = (script: string) => ({ extra_headers: { 'x-fake': script } });
  const file = {
    model_list: [
      entry('Plain Model', 'openai/gpt-4o-mini', {}, { id: 'plain-1', note: 'mine' }),
      entry('priced', 'openai/org/own', {
        input_cost_per_token: 0.001,
        output_cost_per_token: 0.002,
        temperature: 0.25,
      }),
      entry('weighted', 'openai/heavy', { weight: 1 }),
      entry('weighted', 'openai/standby', { weight: 0 }),
      entry('ordered', 'openai/second', { order: 2 }),
      entry('ordered', 'openai/first', { order: 1 }),
      entry('broken', 'openai/broken', failing('status=500')),
      entry('also-broken', 'openai/also-broken', failing('status=500')),
      entry('no-entry', 'openai/no-entry', failing('status=500')),
      entry('embedder', 'openai/text-embedding-3-small', {}, { mode: 'embedding' }),
      entry('anthropic/*', 'anthropic/*'),
      entry('openai/pre-*-*-post', 'openai/*.*'),
    ],
    router_settings: {
      num_retries: 0,
      disable_cooldowns: true,
      enable_pre_call_checks: true,
      fallbacks: [{ broken: ['also-broken', 'priced'] }, { 'also-broken': [] }, { '*': ['plain-1'] }],
      model_group_alias: { shown: 'priced', hidden: { model: 'priced', hidden: true } },
    },
    general_settings: { master_key: 'os.environ/LITELLM_MASTER_KEY' },
  };
  const cwd = scratch({ 'config.yaml': stringify(file) });
  const env = { PROVIDER_KEY: 'sk-fake', LITELLM_MASTER_KEY: MASTER_KEY, SLUICE_MASTER_KEY: undefined };
  const port = await freePort();
  const args = ['--config', 'config.yaml', '--host', '127.0.0.1', '--num_workers', '1', '--telemetry', 'False'];
  new Process({
    command: [join(PEERS, 'litellm/bin/litellm')],
    args: [...args, '--port', `${port}`],
    cwd,
    env: { ...env, HOME: cwd, LITELLM_LOCAL_MODEL_COST_MAP: 'True', LITELLM_LOG: 'ERROR' },
  });
  const sluice = await Gateway.start({ cwd, args, env });
  urls = [`http://127.0.0.1:${port}`, sluice.url];
  await eventually(async () => expect((await fetch(`${urls[0]}/health/liveliness`)).ok).toBe(true), 90_000);
}, 120_000);

/** What LiteLLM and then Sluice make of one request. */
async function both(path: string, fields?: object, key = MASTER_KEY) {
  const results = [];
  for (const url of urls) {
    const before = fake.seen.length;
    const headers = { authorization: `Bearer ${key}`, 'content-type': 'application/json' };
    const reply = await fetch(url + path, {
      method: fields ? 'POST' : 'GET',
      headers,
      body: fields && JSON.stringify(fields),
    });
    const json: any = await reply.json();
    const sent = fake.seen.slice(before).map(({ body }) => JSON.parse(body.toString()));
    results.push({ status: reply.status, headers: reply.headers, json, sent, models: sent.map(({ model }) => model) });
  }
  return results as [(typeof results)[0], (typeof results)[0]];
}

const chat = (model: string, fields: object = {}) =>
  both('/v1/chat/completions', { model, messages: HELLO, ...fields });

test('both list the same models, apart from what a wildcard stands for', async () => {
  const lists = (await both('/v1/models')).map(({ json }) =>
    json.data
      .map(({ id }: any) => id)
      .filter((id: string) => !/^(?:anthropic|openai)\//.test(id))
      .sort(),
  );
  expect(lists[1]).toEqual(lists[0]);
  expect(lists[1]).toHaveLength(9);
});

test.each<[string, object, string[]]>([
  ['Plain Model', {}, ['gpt-4o-mini']],
  ['plain-1', {}, ['gpt-4o-mini']],
  ['weighted', {}, ['heavy']],
  ['ordered', {}, ['first']],
  ['shown', {}, ['org/own']],
  ['hidden', {}, ['org/own']],
  ['anthropic/claude-haiku-4-5', {}, ['claude-haiku-4-5']],
  ['claude-haiku-4-5', {}, ['claude-haiku-4-5']],
  ['openai/pre-one-two-post', {}, ['one.two']],
  ['broken', {}, ['broken', 'also-broken', 'org/own']],
  ['no-entry', {}, ['no-entry', 'gpt-4o-mini']],
  ['no-entry', { fallbacks: ['weighted'] }, ['no-entry', 'heavy']],
  ['no-entry', { fallbacks: [{ model: 'ordered', temperature: 0 }] }, ['no-entry', 'first']],
  ['no-entry', { mock_testing_fallbacks: true }, ['gpt-4o-mini']],
])('both send %s with %j to %j', async (model, fields, expected) => {
  const results = await chat(model, fields);
  expect(results.map(({ status, models }) => [status, models])).toEqual([
    [200, expected],
    [200, expected],
  ]);
});

test('both give a provider the same body, and the client the same cost and names', async () => {
  const [theirs, ours] = await chat('priced', {
    metadata: { tags: ['t'] },
    cache: { 'no-cache': true },
    timeout: 9,
    top_p: 1,
  });
  expect(ours.sent).toEqual(theirs.sent);
  expect(ours.json.choices[0].message.content).toBe(theirs.json.choices[0].message.content);
  const header = (name: string) => [theirs, ours].map(({ headers }) => headers.get(`x-litellm-${name}`));
  for (const name of ['model-group', 'model-api-base', 'attempted-retries', 'attempted-fallbacks'])
    expect(header(name)[1]).toBe(header(name)[0]);
  expect(Number(header('response-cost')[1])).toBeCloseTo(Number(header('response-cost')[0]), 9);
  expect(Number(header('response-cost')[1])).toBeGreaterThan(0);
});

test.each(['/engines/priced/chat/completions', '/openai/deployments/priced/chat/completions'])(
  'both take the model from %s',
  async (path) => {
    expect((await both(path, { messages: HELLO })).map(({ models }) => models)).toEqual([['org/own'], ['org/own']]);
  },
);

test('both stop where fallbacks are off, with the statuses that the page gives', async () => {
  const results = await chat('no-entry', { disable_fallbacks: true });
  expect(results.map(({ status, models }) => [status, models])).toEqual([
    [500, ['no-entry']],
    [502, ['no-entry']],
  ]);
});

test('both refuse in the same shape', async () => {
  const shape = ({ status, json: { error } }: any) => [status, error.code, typeof error.message, 'param' in error];
  const [unknown, keyless] = [
    await chat('absent', { disable_fallbacks: true }),
    await both('/v1/models', undefined, ''),
  ];
  for (const [theirs, ours] of [unknown, keyless]) expect(shape(ours)).toEqual(shape(theirs));
  expect(keyless.map(({ json }) => json.error.type)).toEqual(['auth_error', 'auth_error']);
  expect((await both('/nothing')).map(({ status, json }) => `${status} ${json.detail}`)).toEqual([
    '404 Not Found',
    '404 Not Found',
  ]);
});

test.each<[string, (json: any) => unknown]>([
  ['/health/liveliness', (json) => json],
  ['/health/liveness', (json) => json],
  [
    '/health/readiness',
    ({ status, db, cache, litellm_version }) => [status, typeof db, cache, litellm_version.slice(0, 6)],
  ],
  [
    '/health?model=priced',
    (json) => [json.healthy_count, json.unhealthy_count, json.healthy_endpoints[0].model, json.unhealthy_endpoints],
  ],
  [
    '/health?model=broken',
    (json) => [json.healthy_count, json.unhealthy_count, typeof json.unhealthy_endpoints[0].error],
  ],
  ['/v1/models/priced', ({ id, object }) => [id, object]],
  [
    '/model/info?litellm_model_id=plain-1',
    ({ data: [{ model_name, litellm_params: params, model_info: info }] }) => [
      [model_name, params.model, params.api_base, params.api_key],
      [
        info.id,
        info.db_model,
        info.note,
        info.mode,
        info.litellm_provider,
        info.input_cost_per_token,
        info.output_cost_per_token,
      ],
    ],
  ],
  [
    '/model/info',
    ({ data }) =>
      data
        .map(({ model_name }: any) => model_name)
        .filter((name: string) => !/^(?:anthropic|openai)\//.test(name))
        .sort(),
  ],
  [
    '/model_group/info?model_group=priced',
    ({ data: [group] }) => [
      group.model_group,
      group.providers,
      group.input_cost_per_token,
      group.output_cost_per_token,
      group.rpm,
      group.tpm,
    ],
  ],
])('both answer %s alike', async (path, essence) => {
  const [theirs, ours] = await both(path);
  expect([ours.status, essence(ours.json)]).toEqual([200, essence(theirs.json)]);
});
