import 'reflect-metadata';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { loadConfiguration } from '@sluice/catalog';
import { PRESETS } from '@sluice/providers';
import { Notices } from './notices';
import { parsePyYaml } from './input/pyyaml';
import { served } from './for-serving';
import { importConfig } from './for-import';

const folder = mkdtempSync(join(tmpdir(), 'sluice-test-'));
afterAll(() => rmSync(folder, { recursive: true }));

const ENV = { OPENAI_API_KEY: 'sk-openai', ANTHROPIC_API_KEY: 'sk-claude', LITELLM_MASTER_KEY: 'sk-master-0123456789' };
const otherFormat = { variables: ['SLUICE_LITELLM_ACKNOWLEDGE'], pathVariable: 'CONFIG_FILE_PATH', translate: served };

function save(content: object | string, name = 'config.yaml') {
  writeFileSync(join(folder, name), typeof content === 'string' ? content : stringify(content));
  return join(folder, name);
}

function load(content: object | string, env: object = {}) {
  const options = { flags: { config: save(content) }, vendors: PRESETS, otherFormat };
  const { merge: _merge, ...loaded } = loadConfiguration(options, { ...ENV, ...env });
  return { ...loaded, ...loaded.config, ...loaded.catalog };
}

type Loaded = ReturnType<typeof load>;

function refusal(content: object | string, env?: object) {
  try {
    load(content, env);
  } catch (error: any) {
    return [...error.problems, ...error.warnings].join('\n');
  }
  throw new Error('It was accepted.');
}

const entry = (model_name: string, model = `openai/${model_name}`, params: object = {}, model_info?: object) => ({
  model_name,
  litellm_params: { model, ...params },
  model_info,
});
const ONE = { model_list: [entry('a')] };
const named = ({ models }: Loaded, name: string) => models.find((model) => model.name === name)!;
const said = ({ warnings }: Loaded) => warnings.join('\n');
const target = (model: string, params?: object, env?: object, info?: object) =>
  load({ model_list: [entry('a', model, params, info)] }, env).models[0]!.targets[0]!;

describe('YAML', () => {
  test.each([
    ['yes', true],
    ['Off', false],
    ['y', 'y'],
    ['"yes"', 'yes'],
    ['~', null],
    ['', null],
    ['2024-10-21', '2024-10-21'],
    ['1e-6', '1e-6'],
    ['1.0e-6', 0.000001],
    ['1_000', 1000],
    ['010', 8],
    ['09', '09'],
    ['0x1F', 31],
    ['-.5', '-.5'],
    ['-0.5', -0.5],
    ['12345678901234567890', '12345678901234567890'],
    ['!!str 5', '5'],
    ['!!float 1e-6', 0.000001],
  ])('%s is read as PyYAML reads it', (text, value) => {
    expect(parsePyYaml('f', `key: ${text}`, new Notices())).toEqual({ key: value });
  });

  test('merge keys work, and of two equal keys the last counts and is mentioned', () => {
    const snapshot = load(
      'x-base: &b {model: openai/one, api_key: first}\nmodel_list:\n- model_name: a\n  litellm_params:\n    <<: *b\n    model: openai/two\n    model: openai/three\n',
    );
    const [{ model, provider }] = snapshot.models[0]!.targets as any;
    expect([model, provider.apiKey.reveal()]).toEqual(['three', 'first']);
    expect(snapshot.warnings).toEqual([expect.stringMatching(/:7: "model": appears twice/)]);
  });

  test.each([
    ['model_list:\n\t- a', /config\.yaml:2: not valid YAML/],
    ['model_list:\n  - model_name: !!python/name:os.system x', /:2: has a YAML tag/],
    ['model_list:\n\u00a0 - model_name: a', /non-breaking space/],
    ['model_list: {a: 1}', /model_list: expected a list/],
    ['model_list:', /it has no model_list/],
    [`model_list: ${'['.repeat(40)}${']'.repeat(40)}`, /more than 24 levels/],
    ['include: other.yaml', /include: expected a list/],
    ['include: [absent.yaml]', /absent\.yaml: cannot be read/],
    [{ ...ONE, router_settings: { num_retries: 'many' } }, /router_settings\.num_retries: expected a number/],
    [{ ...ONE, router_settings: { routing_strategy: 'least-bussy' } }, /Did you mean "least-busy"/],
  ])('%j is refused with its cause', (content, message) => expect(refusal(content)).toMatch(message));

  test.each<[string, (text: string) => string]>([
    ['CRLF', (text) => text.replaceAll('\n', '\r\n')],
    ['a byte-order mark', (text) => `\ufeff${text}`],
    ['keys in capitals', (text) => text.replace(/\w+:/g, (key) => key.toUpperCase())],
    ['quotes and stray spaces', (text) => text.replace(/: (.+)/g, ':   " $1 "  ')],
    ['a prefix in another case', (text) => text.replace('openai/', 'OpenAI/').replace('os.environ', 'OS.ENVIRON')],
  ])('a file with %s means the same', (_what, change) => {
    const model_list = [entry('a', 'openai/gpt-4o', { api_key: 'os.environ/K', timeout: 5 })];
    const text = stringify({ model_list, router_settings: { num_retries: 4, disable_cooldowns: true } });
    const essence = ({ models: [model], settings, warnings }: Loaded) => [
      [model!.name, model!.answerTimeout, model!.targets[0]!.model, model!.targets[0]!.provider.apiKey!.reveal()],
      [settings.maxAttempts, settings.breakerFailures, warnings],
    ];
    expect(essence(load(change(text), { K: 'key' }))).toEqual([
      ['a', 5000, 'gpt-4o', 'key'],
      [5, 0, []],
    ]);
  });

  test('an include appends lists and replaces mappings whole', () => {
    save({ model_list: [entry('b')], router_settings: { timeout: 7 } }, 'more.yaml');
    const snapshot = load({ ...ONE, include: ['more.yaml'], router_settings: { num_retries: 0 } });
    expect(snapshot.models.map(({ name, answerTimeout, maxAttempts }) => [name, answerTimeout, maxAttempts])).toEqual([
      ['a', 7000, 3],
      ['b', 7000, 3],
    ]);
    expect(said(snapshot)).toContain('router_settings: replaced whole by the one in more.yaml');
  });

  test("environment_variables beat the process's, and text that looks like a reference of ours stays text", () => {
    const environment_variables = { OPENAI_API_KEY: 'os.environ/OTHER', M: 'openai/x/y', UNUSED: 1 };
    const model_list = [entry('a', 'os.environ/M', { user: '${HOME} $${x}' })];
    const snapshot = load({ model_list, environment_variables }, { OTHER: 'other' });
    const { model, provider, edits } = snapshot.models[0]!.targets[0]!;
    expect([model, provider.apiKey!.reveal()]).toEqual(['x/y', 'other']);
    expect(edits!.get('chat')!.defaults.get('user')).toBe('"${HOME} $${x}"');
    expect(snapshot.warnings).toEqual(['environment_variables.UNUSED: not applied, because no setting reads it.']);
  });
});

describe('a deployment', () => {
  const base = 'http://127.0.0.1:1';

  test.each<[string, object, object, string]>([
    ['gpt-4o', {}, {}, 'openai https://api.openai.com/v1 gpt-4o sk-openai'],
    ['claude-opus-4-1', {}, {}, 'anthropic https://api.anthropic.com claude-opus-4-1 sk-claude'],
    [
      'openai/org/llama',
      { api_base: `${base}/v1`, api_key: 'none' },
      {},
      `openai-compatible ${base}/v1 org/llama none`,
    ],
    ['openai/gpt-4o', {}, { OPENAI_API_BASE: base }, `openai ${base} gpt-4o sk-openai`],
    ['org/m', { custom_llm_provider: 'groq', api_key: 'g' }, {}, 'groq https://api.groq.com/openai/v1 org/m g'],
    ['ollama_chat/qwen3:8b', { api_base: `${base}/api/chat` }, {}, `ollama ${base} qwen3:8b undefined`],
    ['azure/prod', {}, { AZURE_API_BASE: base, AZURE_API_KEY: 'z' }, `azure ${base} prod z`],
    ['gemini/g', { api_base: `${base}/v1beta`, api_key: 'k' }, {}, `gemini ${base}/v1beta/models g k`],
    [
      'bedrock/converse/us.x',
      {},
      { AWS_REGION_NAME: 'eu-west-1' },
      'bedrock https://bedrock-runtime.eu-west-1.amazonaws.com us.x undefined',
    ],
    [
      'vertex_ai/gemini-2.5-pro',
      { vertex_project: 'p' },
      {},
      'vertex https://us-central1-aiplatform.googleapis.com gemini-2.5-pro undefined',
    ],
    [
      'cohere/command-r',
      {},
      { CO_API_KEY: 'c' },
      'openai-compatible https://api.cohere.ai/compatibility/v1 command-r c',
    ],
  ])('of %s with %j leads to the right place', (model, params, env, expected) => {
    const found = target(model, params, env);
    const { type, baseUrl, apiKey } = found.provider;
    expect(`${type} ${baseUrl} ${found.model} ${apiKey?.reveal()}`).toBe(expected);
  });

  test('takes its credential, headers, version and AWS keys', () => {
    const credential_list = [
      { credential_name: 'c', credential_values: { api_key: 'k', api_base: base, api_version: '2024-10-21' } },
    ];
    const aws = { aws_access_key_id: 'id', aws_secret_access_key: 'secret', aws_role_name: 'arn:aws:iam::1:role/r' };
    const model_list = [
      entry('a', 'azure/d', { litellm_credential_name: 'c', extra_headers: { 'X-Team': 'os.environ/T' } }),
      entry('b', 'bedrock/m', aws),
    ];
    const [azure, bedrock] = load({ model_list, credential_list }, { T: 't' }).providers;
    expect([azure!.apiKey!.reveal(), azure!.apiVersion, azure!.headers.get('x-team')!.reveal()]).toEqual([
      'k',
      '2024-10-21',
      't',
    ]);
    expect([bedrock!.aws.secretAccessKey!.reveal(), bedrock!.aws.roleArn]).toEqual(['secret', aws.aws_role_name]);
  });

  test("has its prices for a million tokens, or else its base model's", () => {
    const params = { input_cost_per_token: '3e-6', output_cost_per_token: 0.000015 };
    const info = {
      input_cost_per_token: 1,
      cache_read_input_token_cost: 3e-7,
      input_cost_per_token_above_200k_tokens: 6e-6,
    };
    expect(target('openai/x', params, {}, info).price).toMatchObject({
      input: 3e6,
      output: 15e6,
      cacheRead: 3e5,
      longContext: [{ above: 200_000, input: 6e6, output: 15e6 }],
    });
    expect(target('azure/d', { api_base: base }, {}, { base_model: 'azure/gpt-4o' }).pricedAs).toBe('gpt-4o');
  });

  test.each<[string, object, RegExp]>([
    ['sagemaker/x', {}, /no provider like "sagemaker"/],
    ['mystery', {}, /cannot be told from its name/],
    ['groq/x', {}, /GROQ_API_KEY is not set/],
    ['groq/x', { api_key: 'os.environ/NOPE' }, /variable NOPE is not set/],
    ['openai/x', { api_base: 'os.environ/NOPE' }, /variable NOPE is not set/],
    ['openai/x', { api_base: 'localhost:8000' }, /of its api_base: expected a URL/],
    ['openai/x', { mock_response: 'hi' }, /mock_response/],
    ['openai/x', { rpm: 'lots' }, /of its litellm_params\.rpm: expected a number/],
    ['openai/x', { litellm_credential_name: 'nope' }, /credential_list has no "nope"/],
    ['azure/x', { api_base: base, client_secret: 'hush' }, /cannot sign in with its client_secret/],
    ['openai/x', { apikey: 'hush' }, /cannot sign in with its apikey/],
    ['azure/x', {}, /AZURE_API_BASE is not set/],
    [
      'vertex_ai/gemini-x',
      { vertex_project: 'p', vertex_credentials: '{"private_key":"hush"}' },
      /vertex_credentials: expected the JSON text of a service account/,
    ],
    ['os.environ/NOPE', {}, /variable NOPE is not set/],
  ])('of %s with %j is skipped by name, and the rest start', (model, params, reason) => {
    const snapshot = load({ model_list: [entry('a'), entry('Bad One', model, params)] });
    expect(snapshot.models.map(({ name }) => name)).toEqual(['a']);
    expect(snapshot.warnings).toEqual([expect.stringMatching(/^model_list\[1\] \(Bad One\): skipped, because /)]);
    expect(said(snapshot)).toMatch(reason);
    expect(said(snapshot)).not.toContain('hush');
    expect(refusal({ model_list: [entry('Bad One', model, params)] })).toContain(
      'none of its deployments can be served',
    );
  });

  test('that is skipped says so if a wildcard now takes its requests', () => {
    const snapshot = load({ model_list: [entry('*', 'openai/*'), entry('private', 'azure/x')] });
    expect(said(snapshot)).toContain('private: it has no deployment left, so its requests go to "*"');
  });
});

describe('a group', () => {
  const group = (params: object[], router_settings: object = {}) =>
    load({ model_list: params.map((one, i) => entry('g', `openai/m${i}`, one)), router_settings });

  test.each([
    [
      [{ weight: 3 }, { weight: 1 }],
      [3, 1],
    ],
    [
      [{ rpm: 10 }, {}],
      [10, 0],
    ],
    [
      [{ tpm: 4e6 }, { tpm: 1e6 }],
      [1e6, 25e4],
    ],
    [
      [{}, { weight: 9 }],
      [1, 1],
    ],
  ])('of %j is weighed as %j', (params, weights) => {
    expect(named(group(params), 'g').targets.map(({ weight }) => weight)).toEqual(weights);
  });

  test('tries the lowest order first, and one with none last', () => {
    expect(named(group([{ order: 5 }, {}, { order: 1 }]), 'g').targets.map(({ tier }) => tier)).toEqual([1, 2, 0]);
  });

  const quota = (params: object, router?: object) => named(group([params], router), 'g').targets[0]!.quota;

  test.each([
    { optional_pre_call_checks: ['enforce_model_rate_limits'] },
    { enable_pre_call_checks: true },
    { routing_strategy: 'usage-based-routing' },
    { routing_strategy: 'usage-based-routing-v2' },
    { routing_strategy: 'latency-based-routing' },
    { routing_strategy: 'cost-based-routing' },
  ])('has its rates as caps with %j', (router) => {
    expect(quota({ rpm: 10, tpm: 5000 }, router)).toEqual({ rpm: 10, tpm: 5000, maxConcurrent: 10 });
    expect(said(group([{ rpm: 10 }], router))).not.toContain('g: rpm');
  });

  test.each([
    [{ rpm: 10, max_parallel_requests: 2 }, 2],
    [{ rpm: 10, tpm: 1e6 }, 10],
    [{ tpm: 2500 }, 15],
    [{ tpm: 10 }, 1],
    [{}, 7],
  ])('of %j otherwise caps only its requests at once, at %d', (params, maxConcurrent) => {
    for (const routing_strategy of ['simple-shuffle', 'least-busy'])
      expect(quota(params, { routing_strategy, default_max_parallel_requests: 7 })).toEqual({ maxConcurrent });
  });

  test('says when a rate is no cap, and never takes a cap of 0 for none', () => {
    expect(said(group([{ rpm: 10 }]))).toContain('g: rpm: not a cap for each minute');
    expect(() => group([{ rpm: 0 }], { enable_pre_call_checks: true })).toThrow('would let no request through');
  });

  test.each([
    ['simple-shuffle', 'weighted'],
    ['least-busy', 'least-busy'],
    ['latency-based-routing', 'lowest-latency'],
    ['cost-based-routing', 'lowest-cost'],
    ['usage-based-routing-v2', 'least-busy'],
  ])('under %s is %s', (routing_strategy, strategy) => {
    expect(named(group([{ weight: 2 }, {}], { routing_strategy }), 'g').strategy).toBe(strategy);
  });

  test('has its retries, timeouts and cooldown', () => {
    const snapshot = group([{ stream_timeout: 0.5, num_retries: 0 }], {
      timeout: 900,
      allowed_fails: 0,
      cooldown_time: 30,
    });
    expect(named(snapshot, 'g')).toMatchObject({ maxAttempts: 1, answerTimeout: 900_000, firstTokenTimeout: 500 });
    expect(snapshot.settings).toMatchObject({ breakerFailures: 1, breakerCooldown: 30_000, requestTimeout: 1_800_000 });
  });
});

describe('names and fallbacks', () => {
  const model_list = [
    entry('a'),
    entry('b', 'openai/b', {}, { id: 'b-1' }),
    entry('c'),
    entry('anthropic/*', 'anthropic/*'),
  ];

  test('an entry is found by its name, then without its prefix, then by the star', () => {
    const fallbacks = [{ '*': ['c'] }, { a: ['b-1', 'gone'] }, { 'claude-x': ['a'] }];
    const snapshot = load({ model_list, litellm_settings: { fallbacks, context_window_fallbacks: [{ b: ['a'] }] } });
    const lists = Object.fromEntries(snapshot.models.map(({ name, fallbacks: list }) => [name, list.join()]));
    expect(lists).toMatchObject({
      a: 'b-1',
      b: 'c',
      c: '',
      'anthropic/*': 'c',
      'anthropic/claude-x': 'a',
      'claude-x': 'a',
    });
    expect(named(snapshot, 'anthropic/claude-x')).toMatchObject({
      groups: ['anthropic/*'],
      targets: [{ model: 'claude-x' }],
    });
    expect(['a', 'b'].map((name) => named(snapshot, name).contextOverflowFallbacks)).toEqual([[], ['a']]);
    expect(named(snapshot, 'a').contentFilterFallbacks).toEqual(['b-1']);
    expect(snapshot.warnings).toEqual(['litellm_settings.fallbacks: gone: not applied, because nothing serves it.']);
  });

  test('default_fallbacks are for those with no entry, up to max_fallbacks', () => {
    const router_settings = { default_fallbacks: ['a', 'b', 'c'], max_fallbacks: 1, fallbacks: [{ c: [] }] };
    const snapshot = load({ model_list, router_settings });
    expect(['a', 'b', 'c'].map((name) => named(snapshot, name).fallbacks)).toEqual([['b'], ['a'], []]);
  });

  test('an alias may be hidden, lead into a wildcard, hide a group, or have fallbacks of its own', () => {
    const model_group_alias = { x: 'a', y: { model: 'a', hidden: true }, z: 'anthropic/claude-z', c: 'b', w: 'a' };
    const snapshot = load({ model_list, router_settings: { model_group_alias, fallbacks: [{ w: ['b'] }] } });
    expect(named(snapshot, 'a')).toMatchObject({ aliases: ['x', 'y'], unlisted: ['y'], fallbacks: [] });
    expect(named(snapshot, 'anthropic/claude-z')).toMatchObject({ aliases: ['z'], targets: [{ model: 'claude-z' }] });
    expect(named(snapshot, 'c').targets[0]!.model).toBe('b');
    expect(named(snapshot, 'w')).toMatchObject({ fallbacks: ['b'], unlisted: [], groups: ['a'] });
  });

  test.each([
    ['openai/o1-*', 'o1-*'],
    ['openai/o1*', 'o1-*'],
    ['openai/gpt-5*', 'gpt-5*'],
  ])('a bare name under %s has its access group, and not that of the wider wildcard', (narrow, bare) => {
    const wildcard = (name: string, group: string) => entry(name, name, {}, { access_groups: [group] });
    const snapshot = load({ model_list: [wildcard('openai/*', 'all'), wildcard(narrow, 'few')] });
    expect([named(snapshot, bare).groups, named(snapshot, 'gpt-*').groups]).toEqual([
      ['few', narrow],
      ['all', 'openai/*'],
    ]);
    const odd = load({ model_list: [wildcard('openai/*', 'all'), wildcard('openai/*-pro', 'few')] });
    expect([odd.models.length, said(odd)]).toEqual([2, expect.stringContaining('names need their prefix')]);
  });

  test('a bare star stands for every provider whose key is set', () => {
    const names = load({ model_list: [entry('*', '*')] }).models.map(({ name }) => name);
    expect(names).toEqual(expect.arrayContaining(['openai/*', 'anthropic/*', 'gpt-*', 'claude-*']));
    expect(names).not.toContain('groq/*');
  });
});

describe('stores', () => {
  const redis = (file: object, env?: object) => load({ ...ONE, ...file }, env).settings.redisUrl?.reveal();
  const cached = (cache_params: object) => ({ litellm_settings: { cache: true, cache_params } });

  test.each<[object, object, string | undefined]>([
    [
      { router_settings: { redis_host: 'h', redis_port: '7', redis_password: 'os.environ/P' } },
      { P: 'p@/' },
      'redis://:p%40%2F@h:7',
    ],
    [cached({ host: 'h', password: '', ssl: true }), {}, 'rediss://h'],
    [{}, { REDIS_HOST: 'h', REDIS_PORT: 'tcp://10.0.0.1:6379' }, 'redis://h'],
    [{}, { REDIS_CLUSTER_NODES: '[{"host":"a","port":"1"},{"host":"b","port":2}]' }, 'redis+cluster://a:1,b:2'],
    [cached({ sentinel_nodes: [['a', 1]], service_name: 's' }), {}, 'redis+sentinel://a:1/s'],
    [cached({ host: 'os.environ/NOPE' }), {}, undefined],
  ])('%j with %j is %s', (file, env, url) => expect(redis(file, env)).toBe(url));

  test("the database's URL is put together from its parts", () => {
    const env = {
      DATABASE_HOST: 'db',
      DATABASE_PORT: '5',
      DATABASE_NAME: 'n',
      DATABASE_USERNAME: 'u',
      DATABASE_PASSWORD: '#1',
    };
    expect(load(ONE, env).postgres!.url.reveal()).toBe('postgres://u:%231@db:5/n');
  });

  test.each([
    [{ ttl: 30 }, [30_000, 30_000]],
    [{ type: 'local' }, [600_000, 600_000]],
    [{ supported_call_types: ['aembedding'] }, [undefined, 60_000]],
    [{ supported_call_types: [] }, [undefined, undefined]],
    [{ mode: 'default_off' }, [undefined, undefined]],
  ])('with cache_params %j, a chat and an embedding are kept for %j', (params, ttls) => {
    const { models } = load({ model_list: [entry('a'), entry('text-embedding-3-small')], ...cached(params) });
    expect(models.map(({ cache }) => cache?.ttl)).toEqual(ttls);
  });
});

describe('what is not applied', () => {
  const guardrailConfig = { guardrailIdentifier: 'gr-1', guardrailVersion: '1' };
  const guardrails = (params: object) => [
    { guardrail_name: 'Guard One', litellm_params: { guardrail: 'x', ...params } },
  ];

  test.each<[string, object]>([
    ['custom_auth', { general_settings: { custom_auth: 'auth.check' } }],
    ['allowed_ips', { general_settings: { allowed_ips: [] } }],
    ['Guard One', { guardrails: guardrails({ default_on: 'True' }) }],
    ['Guard One', { guardrails: guardrails({}), model_list: [entry('a', 'openai/a', { guardrails: ['Guard One'] })] }],
    ['old', { litellm_settings: { guardrails: [{ old: { callbacks: ['x'], default_on: true } }] } }],
    ['default_team_params', { litellm_settings: { default_team_params: { models: ['a'] } } }],
    ['presidio', { litellm_settings: { callbacks: 'presidio' } }],
    ['hooks.check', { litellm_settings: { callbacks: ['hooks.check'] } }],
    ['dynamic_rate_limiter_v3', { litellm_settings: { callbacks: ['dynamic_rate_limiter_v3'] } }],
    [
      'provider_budget_config',
      { router_settings: { provider_budget_config: { openai: { budget_limit: 1, time_period: '2h' } } } },
    ],
    ['max_parallel_requests', { general_settings: { max_parallel_requests: 5 } }],
    ['allowed_regions', { general_settings: { allowed_regions: ['eu'] } }],
    ['DISABLE_ADMIN_UI', { environment_variables: { DISABLE_ADMIN_UI: 'True' } }],
    ['max_budget', { model_list: [entry('openai/*', 'openai/*', { max_budget: 5 })] }],
    ['max_budget', { litellm_settings: { max_budget: 5, budget_duration: '14d' } }],
    ['max_internal_user_budget', { litellm_settings: { max_internal_user_budget: 0 } }],
    ['max_end_user_budget_id', { litellm_settings: { max_end_user_budget_id: 'tier', max_budget: 5 } }],
    ['tag_budget_config', { litellm_settings: { tag_budget_config: { 'a,b': { max_budget: 5 } } } }],
    [
      'max_input_tokens',
      {
        model_list: [entry('a', 'openai/a', {}, { max_input_tokens: 9 })],
        router_settings: { enable_pre_call_checks: true },
      },
    ],
    ['guardrailConfig', { model_list: [entry('a', 'anthropic/claude-x', { guardrailConfig })] }],
    ['guardrailConfig', { router_settings: { fallbacks: [{ '*': [{ model: 'a', guardrailConfig }] }] } }],
  ])('the control %s stops the start until it is acknowledged', (name, file) => {
    expect(refusal({ ...ONE, ...file }, { SLUICE_LITELLM_ACKNOWLEDGE: 'other' })).toContain(
      `add ${name} to SLUICE_LITELLM_ACKNOWLEDGE`,
    );
    expect(said(load({ ...ONE, ...file }, { SLUICE_LITELLM_ACKNOWLEDGE: `other, ${name}` }))).toMatch(
      new RegExp(`${name}[^:]*: not applied`),
    );
  });

  test.each([
    [entry('private', 'bedrock/x', { guardrailConfig: { guardrailIdentifier: 'gr-1' } })],
    [entry('private', 'openai/x', {}, { blocked: true })],
    [entry('private', 'openai/x', {}, { team_id: 't' })],
  ])('a wildcard does not take over from the restricted deployment %j', (restricted) => {
    expect(refusal({ model_list: [entry('*', 'openai/*'), restricted] })).toContain('add private to');
  });

  test('a metrics page that must be closed, and a retention period, are never lost', () => {
    const closed = { ...ONE, litellm_settings: { require_auth_for_metrics_endpoint: true } };
    expect(refusal(closed, { LITELLM_MASTER_KEY: '' })).toContain('needs a master key');
    const kept = (period: string) => ({ ...ONE, general_settings: { maximum_spend_logs_retention_period: period } });
    expect(load(kept('1mo')).settings.ledgerRetention).toBe(30 * 86_400_000);
    expect(refusal(kept('2h'))).toContain('add maximum_spend_logs_retention_period to');
    expect(refusal(kept('soon'))).toContain('expected a span');
  });

  test('every other setting is named with its reason, and one that is off is not', () => {
    const file = {
      model_list: [{ ...entry('a', 'openai/a', { n: 2 }), stray: 1 }],
      search_tools: { a: 1 },
      guardrails: guardrails({}),
      general_settings: { enable_jwt_auth: false, store_model_in_db: false, master_kye: 'hush' },
      litellm_settings: { success_callback: ['langfuse', 'prometheus'], cache_params: { namespace: 'n' } },
    };
    const snapshot = load(file, { NUM_WORKERS: '4' });
    expect(snapshot.warnings.map((line) => line.split(': not applied, because ')[0]).sort()).toEqual([
      'NUM_WORKERS',
      'general_settings.master_kye',
      'guardrails: Guard One',
      'litellm_settings.cache_params.namespace',
      'litellm_settings.success_callback: langfuse',
      'model_list[0] (a).n',
      'model_list[0] (a).stray',
      'search_tools',
    ]);
    expect(said(snapshot)).toContain('The nearest is "master_key"');
    expect(said(snapshot)).not.toContain('hush');
  });
});

test('a written file holds references and no secret, and means the same', () => {
  const file = {
    model_list: [
      entry('a', 'openai/gpt-4o', { temperature: 0, stop: 'yes', weight: 2 }, { access_groups: ['beta'], Note: '1.0' }),
      entry('a', 'azure/d', { api_base: 'os.environ/BASE', api_key: 'os.environ/KEY', api_version: '2024-10-21' }),
      entry('anthropic/*', 'anthropic/*'),
      entry('b', 'bedrock/x', { guardrailConfig: { guardrailIdentifier: 'os.environ/KEY', guardrailVersion: 1 } }),
    ],
    router_settings: { fallbacks: [{ a: ['claude-x'] }], redis_host: 'os.environ/H', redis_password: 'os.environ/KEY' },
    general_settings: { master_key: 'os.environ/LITELLM_MASTER_KEY' },
  };
  const env = { BASE: 'https://example.com', KEY: 'hush', H: 'h' };
  const { warnings, ...original } = load(file, env);
  const { text, warnings: noted } = importConfig(save(file), { ...ENV, ...env }, true);
  expect([warnings, noted]).toEqual([[], []]);
  expect(text).not.toMatch(/hush|sk-|example\.com/);
  expect(load(text, env)).toEqual({
    ...original,
    warnings,
    listedDeployments: [],
    mergeAlone: expect.any(Function),
    environment: expect.any(Function),
  });
  const elsewhere = importConfig(save(file), {}, true);
  expect(elsewhere.text).toBe(text);
  expect(elsewhere.warnings.join()).toMatch(/OPENAI_API_KEY.*not set here/);
});

test("a variable's value is neither written nor shown, and an unknown parameter is mentioned", () => {
  const file = {
    model_list: [entry('a', 'openai/x', { api_base: 'os.environ/B', timout: 5 }, { owner: ['os.environ/B'] })],
  };
  const env = { B: 'https://example.com/v1/chat/completions?token=hush' };
  const snapshot = load(file, env);
  expect(snapshot.providers[0]!.baseUrl).toBe('https://example.com/v1?token=hush');
  expect(said(snapshot)).toContain('.timout: not a setting that Sluice knows');
  const { text, warnings } = importConfig(save(file), { ...ENV, ...env });
  expect(text + JSON.stringify([...snapshot.extensions])).not.toContain('hush');
  expect(warnings).toContain('B: for the new file, take the route off the end of its URL.');
});
