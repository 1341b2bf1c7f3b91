import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { generateKeyPairSync } from 'node:crypto';
import { parse } from 'yaml';
import { Deployment, EMBEDDED } from '../support/deployment';
import { MASTER_KEY, runToEnd, scratch } from '../support/gateway';
import { litellmCaller, type Call } from '../support/litellm-rig';
import { Upstream, status } from '../support/upstream';

let [upstream, d, call]: [Upstream, Deployment, Call] = [] as any;

const at = (server: string, api_key = `sk-hush-${server}`) => ({
  api_base: `${upstream.origin}/${server}/v1`,
  api_key,
});
const add = (model_name: string, params: object, model_info: object = {}) =>
  call('/model/new', { model_name, litellm_params: { model: `hosted_vllm/${model_name}`, ...params }, model_info });
const update = (id: string, litellm_params: object) => call('/model/update', { litellm_params, model_info: { id } });
const infoOf = async (name: string) =>
  (await call('/v1/model/info')).data.filter((one: any) => one.model_name === name);
const stored = async (path: string) => (await d.admin(`GET ${path}`)).definition;
const providersOf = async (name: string) => (await stored(`models/${name}`)).targets.map((t: any) => t.provider);

beforeAll(async () => {
  upstream = await Upstream.start();
  const config = {
    model_list: [
      { model_name: 'filed', litellm_params: { model: 'hosted_vllm/x', ...at('filed') }, model_info: { id: 'f' } },
    ],
    general_settings: { store_model_in_db: true },
    router_settings: {
      timeout: 20,
      num_retries: 0,
      routing_strategy: 'least-busy',
      default_fallbacks: ['filed'],
      fallbacks: [{ first: ['second'] }, { filed: ['second'] }],
      model_group_alias: { nickname: 'first' },
      provider_budget_config: { groq: { budget_limit: 1, time_period: '1d' } },
    },
  };
  const env = { SLUICE_STORED_VARIABLES: 'TEAM_*', TEAM_KEY: 'sk-hush-team', OPENAI_API_KEY: 'sk-hush-usual' };
  d = await Deployment.start(EMBEDDED, { config, env });
  call = litellmCaller(d);
});

test('deployments share a model and a provider, and each is changed and deleted alone', async () => {
  const { model, calls } = upstream.lane();
  const one = await add(
    model,
    { ...at('a'), temperature: 0.5, input_cost_per_token: 1e-6, output_cost_per_token: 2e-6 },
    { owner: 'ml' },
  );
  expect(one).toMatchObject({ http: 200, model_name: model, model_info: { id: one.model_id, db_model: true } });
  await add(model, { ...at('a'), order: 2 }, { id: 'two' });
  expect(await providersOf(model)).toEqual(['vllm', 'vllm']);
  expect(await stored(`models/${model}`)).toMatchObject({
    strategy: 'least-busy',
    answer_timeout: '20s',
    fallbacks: ['filed'],
  });

  expect(await update('two', { api_base: at('b').api_base })).toMatchObject({
    http: 400,
    error: { sluice_code: 'credential_required' },
  });
  expect(await update('two', at('b'))).toMatchObject({ http: 200 });
  expect(await providersOf(model)).toEqual(['vllm', 'vllm-2']);
  expect((await d.first.chat(model)).headers.get('x-litellm-model-id')).toBe('two');
  await update('two', { api_key: 'os.environ/TEAM_KEY' });
  expect((await stored('providers/vllm-2')).api_key).toBe('${TEAM_KEY}');
  calls.length = 0;
  const health = await call(`/health?model=${model}`);
  expect(health.healthy_endpoints.map((e: any) => e.model_id)).toEqual([one.model_id, 'two']);
  expect(calls.map(({ provider, headers }) => `${provider} ${headers.authorization}`).sort()).toEqual([
    'a Bearer sk-hush-a',
    'b Bearer sk-hush-team',
  ]);
  expect(await (await d.first.send('/metrics')).text()).toContain('model_id="two"');

  // Edits through Sluice's own API keep the ids, and outlast the next update.
  const { targets } = await stored(`models/${model}`);
  await d.admin(`PATCH models/${model}`, { targets: [{ ...targets[1], drop: ['seed'] }, targets[0]], groups: ['own'] });
  await d.admin('PATCH providers/vllm-2', { api_key: 'sk-hush-rotated', http2: false });
  const patch = { litellm_params: { top_p: 0.9 }, model_info: { access_groups: ['beta'] } };
  expect((await d.first.send('/model/two/update', patch, { method: 'PATCH' })).status).toBe(200);
  expect(await stored(`models/${model}`)).toMatchObject({ groups: ['beta', 'own'], targets: [{ drop: ['seed'] }, {}] });
  const infos = await infoOf(model);
  expect(infos.map((info: any) => info.model_info)).toMatchObject([
    { id: 'two', db_model: true },
    { id: one.model_id, owner: 'ml', input_cost_per_token: 1e-6 },
  ]);
  await d.first.chat(model);
  expect(calls.at(-1)).toMatchObject({ headers: { authorization: 'Bearer sk-hush-rotated' }, body: { top_p: 0.9 } });
  expect(JSON.stringify([one, infos, health, await d.admin('GET audit')])).not.toContain('hush');

  expect(await call('/model/delete', { id: 'two' })).toMatchObject({ http: 200 });
  expect((await d.admin('GET providers/vllm-2')).http).toBe(404);
  await d.first.chat(model);
  expect(calls.at(-1)).toMatchObject({ provider: 'a', body: { temperature: 0.5 } });
  await call('/model/delete', { id: one.model_id });
  expect([(await d.admin(`GET models/${model}`)).http, (await d.admin('GET providers/vllm')).http]).toEqual([404, 404]);
});

test("the file's fallbacks and aliases follow stored models as they come, are renamed and go", async () => {
  const { model } = upstream.lane({ down: status(500) });
  await add('first', { ...at('down'), model: `hosted_vllm/${model}` });
  await add('other', at('up'), { id: 'up' });
  await d.first.send('/model/up/update', { model_name: 'second' }, { method: 'PATCH' });
  expect((await d.first.chat('nickname')).headers.get('x-litellm-model-id')).toBe('up');
  expect(await infoOf('other')).toEqual([]);
  expect(await call('/model/delete', { id: 'up' })).toMatchObject({ http: 200 });
  expect((await stored('models/first')).fallbacks).toBeUndefined();
});

test.each([
  ['filed', {}, {}, 409, 'The config declares the model'],
  ['x', {}, { id: 'f' }, 409, 'exists already'],
  ['x', {}, { team_id: 't' }, 400, 'team_id'],
  ['x', { model: 'openai/x', api_key: null }, {}, 400, 'OPENAI_API_KEY only if SLUICE_STORED_VARIABLES'],
  ['x', { api_key: 'os.environ/SLUICE_MASTER_KEY' }, {}, 400, 'SLUICE_STORED_VARIABLES'],
  ['x', { user: 'os.environ/TEAM_KEY' }, {}, 400, 'only a connection setting'],
  ['x', { litellm_credential_name: 'c' }, {}, 400, 'litellm_credential_name'],
  ['x', { tags: ['paid'] }, {}, 400, 'tags: not applied'],
  ['x', { guardrails: ['pii'] }, {}, 400, 'guardrail pii'],
  ['x', { max_budget: 5 }, {}, 400, 'max_budget'],
  ['x', { model: 'groq/x' }, {}, 400, 'provider_budget_config'],
  ['x', { extra_body: { search: { api_key: 'hush' } } }, {}, 400, 'looks like a credential'],
  ['x', { rpm: 'lots' }, {}, 400, 'rpm'],
])('%s with %j and %j is refused', async (name, params, info, http, reason) => {
  const reply = await add(name, { ...at('a'), ...params }, info);
  expect(reply).toMatchObject({ http, error: { message: expect.stringContaining(reason) } });
  expect(await infoOf('x')).toEqual([]);
});

test("only an admin changes deployments, and never the file's", async () => {
  const { key } = await d.key({ team: await d.team(), role: 'team_admin' });
  for (const verb of ['new', 'update', 'delete']) expect((await call(`/model/${verb}`, {}, key)).http).toBe(403);
  expect([(await call('/model/delete', { id: 'f' })).http, (await update('none', {})).http]).toEqual([400, 404]);
});

test('inline Vertex credentials are stored encrypted, and name the project', async () => {
  const private_key = generateKeyPairSync('ec', { namedCurve: 'P-256' }).privateKey.export({
    type: 'pkcs8',
    format: 'pem',
  });
  const vertex_credentials = { type: 'service_account', project_id: 'p', client_email: 'a@example.com', private_key };
  await add('google', { model: 'vertex_ai/gemini-x', api_base: at('g').api_base, vertex_credentials });
  expect(await stored('providers/vertex-us-central1')).toMatchObject({ project: 'p', credentials_json: '[redacted]' });
});

test('a file with no model_list serves only stored models, and needs an encryption key in production', async () => {
  const config = { general_settings: { master_key: MASTER_KEY } };
  const env = { STORE_MODEL_IN_DB: 'True', OPENAI_API_KEY: 'sk-x', OPENAI_BASE_URL: at('a').api_base };
  const empty = await Deployment.start(EMBEDDED, { config, env });
  expect((await litellmCaller(empty)('/v1/models')).data).toEqual([]);
  const { code, stdout, stderr } = await runToEnd({ args: ['check'], config, env: { ...env, NODE_ENV: 'production' } });
  expect(code).toBe(1);
  expect(stdout + stderr).toMatch(/store_model_in_db: in production it needs SLUICE_ENCRYPTION_KEY/);
  expect(stdout + stderr).toContain('sluice import litellm');
});

test('a converted file has readable provider names, unless the served ones are kept', async () => {
  const path = join(scratch(), 'litellm.yaml');
  const model_list = [
    { model: 'openai/a' },
    { model: 'openai/b' },
    { model: 'azure/a', api_base: 'https://eastus.example.com' },
    { model: 'hosted_vllm/a', api_base: 'http://gpu-1.example.com/v1' },
  ].map((params, i) => ({ model_name: 'm', litellm_params: { ...params, api_key: `os.environ/KEY${i}` } }));
  writeFileSync(path, JSON.stringify({ model_list }));
  const names = async (...flags: string[]) =>
    Object.keys(parse((await runToEnd({ args: ['import', 'litellm', '--config', path, ...flags] })).stdout).providers);
  expect(await names()).toEqual(['openai', 'openai-2', 'azure-eastus', 'vllm-gpu-1']);
  expect((await names('--keep-provider-names')).join()).toMatch(/^(?:\w+-[\da-f]{6},?){4}$/);
});
