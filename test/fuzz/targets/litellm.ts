import assert from 'node:assert/strict';
import { ConfigError, readTextFile } from '@sluice/config';
import { importConfig } from '../../../libs/litellm/src/config/for-import';
import { served } from '../../../libs/litellm/src/config/for-serving';
import { MARKS, json, reshape } from '../input';
import { ENVIRONMENT, FILES, guarded, load } from '../loading';

const entry = (model_name: string, model: string, params?: object, model_info?: object) => ({
  model_name,
  litellm_params: { model, ...params },
  model_info,
});
const model_list = [entry('a', 'openai/gpt-4o', { api_key: 'sk-Zq7-literal' }), entry('b', 'gpt-4o-mini')];

export const seeds = [
  'include: [more.yaml]\nx-a: &a\n  api_key: sk-Zq7-literal\n  rpm: 1_000\nmodel_list:\n  - model_name: a\n    litellm_params:\n      <<: *a\n      model: openai/gpt-4o # one\nlitellm_settings:\n  drop_params: yes\n',
  ...[
    {
      model_list: [
        entry(
          'a',
          'azure/d',
          {
            api_base: 'https://a.test',
            api_version: '2025-04-01',
            api_key: 'os.environ/MY_API_KEY',
            tpm: 9,
            weight: 2,
            timeout: 1.5,
          },
          { id: 'x', base_model: 'gpt-4o', access_groups: ['g'] },
        ),
      ],
    },
    {
      model_list: [
        entry('a', 'bedrock/amazon.nova', {
          aws_region_name: 'us-east-1',
          aws_access_key_id: 'A',
          aws_secret_access_key: 'Zq7',
        }),
        entry('b', 'vertex_ai/gemini', { vertex_project: 'p', vertex_location: 'global' }),
      ],
    },
    {
      model_list: [
        entry('o/*', 'openai/*', {
          order: 1,
          temperature: 0.5,
          max_tokens: 9,
          extra_headers: { a: 'b' },
          input_cost_per_token: 1e-6,
          output_cost_per_token: 2e-6,
        }),
        entry('e', 'hosted_vllm/e', { api_base: 'os.environ/BASE' }, { mode: 'embedding' }),
      ],
      environment_variables: { BASE: 'http://a.test' },
    },
    {
      router_settings: {
        routing_strategy: 'least-busy',
        num_retries: 2,
        timeout: 30,
        allowed_fails: 3,
        cooldown_time: 5,
        fallbacks: [{ a: ['b'] }],
        context_window_fallbacks: [{ '*': ['b'] }],
        model_group_alias: { c: 'a', d: { model: 'b', hidden: true } },
      },
    },
    {
      general_settings: {
        master_key: 'os.environ/MY_API_KEY',
        database_url: 'postgresql://u:Zq7@a.test/d',
        max_request_size_mb: 1,
      },
      litellm_settings: {
        cache: true,
        cache_params: { type: 'redis', host: 'a.test', port: 1, password: 'Zq7', ttl: 60 },
        default_fallbacks: ['a'],
        callbacks: ['prometheus'],
      },
    },
    {
      guardrails: [
        { guardrail_name: 'g', litellm_params: { guardrail: 'presidio', mode: 'pre_call', default_on: false } },
      ],
    },
  ].map((part) => json({ model_list, ...part })),
];
export const words = [
  ...MARKS,
  '&a ',
  '*a',
  '<<: ',
  '!!float ',
  '? ',
  'os.environ/',
  '${',
  'anthropic/',
  'ollama/',
  '*',
];

/** The translator leaves it to the loader to judge the file's own values. Any other problem is of its making. */
const BAD_VALUE = /: expected (?!a mapping|\$\{NAME)/;
const PATH = '/fuzz/config.yaml';

export function check(data: Buffer) {
  const text = reshape(data).toString();
  FILES.set(PATH, text);
  const translated = guarded(text, () => served({ name: PATH, text: readTextFile(PATH) }, ENVIRONMENT));
  if (translated === undefined || translated instanceof ConfigError) return;
  const loaded = guarded(text, () => load(translated.text, translated.environment));
  if (loaded instanceof ConfigError) {
    const ours = loaded.problems.find((problem) => !BAD_VALUE.test(problem));
    assert(ours === undefined, `what was emitted does not load: ${ours}`);
    return;
  }
  const imported = guarded(text, () => importConfig(PATH, ENVIRONMENT));
  assert(!(imported instanceof ConfigError), 'a file that is served cannot be imported');
  const again = guarded(text, () => load(imported.text, translated.environment));
  // An import keeps a reference to a variable that is not set yet, and says so.
  const awaitsVariable = imported.warnings.some((warning) => warning.includes('not set here'));
  if (again instanceof ConfigError) assert(awaitsVariable, `the imported file does not load: ${again.message}`);
}
