import 'reflect-metadata';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { loadConfiguration } from '@sluice/catalog';
import { PRESETS } from '@sluice/providers';
import { importConfig } from '../for-import';
import { served } from '../for-serving';

const folder = mkdtempSync(join(tmpdir(), 'sluice-test-'));
afterAll(() => rmSync(folder, { recursive: true }));

const ENV = { OPENAI_API_KEY: 'sk-openai', LITELLM_MASTER_KEY: 'sk-master-0123456789' };
const LANGFUSE = { LANGFUSE_PUBLIC_KEY: 'pk', LANGFUSE_SECRET_KEY: 'hush' };
const CAPTURE = { OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT: 'true' };
const S3 = { s3_bucket_name: 'logs', s3_region_name: 'eu-west-1', s3_path: '/llm/prod/' };
const otherFormat = { variables: [], pathVariable: 'CONFIG_FILE_PATH', translate: served };

function save(content: object | string) {
  const model_list = [{ model_name: 'a', litellm_params: { model: 'openai/gpt-4o' } }];
  const path = join(folder, 'config.yaml');
  writeFileSync(path, typeof content === 'string' ? content : JSON.stringify({ model_list, ...content }));
  return path;
}

function load(content: object | string, env: object = {}) {
  const loaded = loadConfiguration(
    { flags: { config: save(content) }, vendors: PRESETS, otherFormat },
    { ...ENV, ...env },
  );
  const { tracing, s3, settings, webhooks } = loaded.config;
  const traces = tracing?.destinations.map(({ variables, ...rest }) => ({
    ...rest,
    ...Object.fromEntries(
      Object.entries(variables).map(([name, value]) => [name.slice('OTEL_EXPORTER_OTLP_'.length), value.reveal()]),
    ),
  }));
  const alert = webhooks.alert && [webhooks.alert.format, webhooks.alert.url.reveal()];
  return { traces, s3, settings, alert, said: loaded.warnings.join('\n') };
}

const logging = (litellm_settings: object, env?: object) => load({ litellm_settings }, env);

test.each([
  ['langfuse', {}, 'https://cloud.langfuse.com'],
  ['langfuse_otel', {}, 'https://us.cloud.langfuse.com'],
  ['langfuse', { LANGFUSE_HOST: 'http://own:3000/', LANGFUSE_OTEL_HOST: 'other' }, 'http://own:3000'],
  ['langfuse_otel', { LANGFUSE_HOST: 'other', LANGFUSE_OTEL_HOST: 'own' }, 'https://own'],
])('%s with %j goes to %s, and says whose content goes', (name, env, origin) => {
  const { traces, said, settings } = logging({ callbacks: [name] }, { ...LANGFUSE, ...env });
  expect(traces).toMatchObject([{ name: 'langfuse', ENDPOINT: `${origin}/api/public/otel`, takesContent: true }]);
  expect(said).toContain('only for teams with log_content');
  expect(settings.exportFailedContent).toBe(true);
});

test("otel takes LiteLLM's own variables, and sends content only when the operator asks", () => {
  const env = { OTEL_EXPORTER: 'otlp_http', OTEL_ENDPOINT: 'https://c/v1/traces', OTEL_HEADERS: 'x-key=1' };
  const { traces, said } = logging({ callbacks: ['otel'] }, env);
  expect(traces).toMatchObject([
    { protocol: 'http/protobuf', TRACES_ENDPOINT: 'https://c/v1/traces', HEADERS: 'x-key=1', takesContent: false },
  ]);
  expect(said).toContain('until you set OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT');
  expect(logging({ callbacks: ['otel'] }, { ...env, ...CAPTURE, OTEL_EXPORTER: 'otlp_grpc' }).traces).toMatchObject([
    { protocol: 'grpc', takesContent: true },
  ]);
  const quiet = { litellm_settings: { callbacks: ['otel'] }, callback_settings: { otel: { message_logging: false } } };
  expect(load(quiet, { ...env, ...CAPTURE }).traces).toMatchObject([{ takesContent: false }]);
  const declared = { environment_variables: { OTEL_EXPORTER_OTLP_ENDPOINT: 'http://c:4318' } };
  expect(load(declared).traces).toMatchObject([{ ENDPOINT: 'http://c:4318' }]);
});

test.each(['s3', 's3_v2'])('%s takes its parameters, and names those that it cannot', (name) => {
  const { s3, settings, said } = logging({
    success_callback: [name],
    s3_callback_params: { ...S3, s3_use_team_prefix: true },
  });
  expect(s3).toMatchObject({ baseUrl: 'https://logs.s3.eu-west-1.amazonaws.com/llm/prod/', region: 'eu-west-1' });
  expect(settings).toMatchObject({ s3Content: true, exportFailedContent: false });
  expect(said).toContain('s3_use_team_prefix: not applied');
  const own = logging({
    callbacks: [name],
    s3_callback_params: { ...S3, s3_endpoint_url: 'http://s:9000', s3_log_prompts_only: true },
  });
  expect([own.s3?.baseUrl, own.settings.s3Content]).toEqual(['http://s:9000/logs/llm/prod/', false]);
});

test('turn_off_message_logging keeps content out of every export', () => {
  const { traces, s3, settings } = logging(
    { callbacks: ['langfuse', 'otel', 's3_v2'], s3_callback_params: S3, turn_off_message_logging: true },
    { ...LANGFUSE, ...CAPTURE, OTEL_EXPORTER_OTLP_ENDPOINT: 'http://c:4318' },
  );
  expect(traces).toMatchObject([{ takesContent: false }, { takesContent: false }]);
  expect([s3?.region, settings.s3Content]).toEqual(['eu-west-1', false]);
});

test.each([
  [{ litellm_settings: { failure_callback: ['langfuse'] } }, LANGFUSE, 'failed requests alone'],
  [{ litellm_settings: { callbacks: ['langfuse'] } }, {}, 'are not both set'],
  [{ litellm_settings: { callbacks: ['s3'] } }, {}, 's3_bucket_name is not set'],
  [
    { litellm_settings: { callbacks: ['otel'] } },
    { OTEL_EXPORTER: 'console', OTEL_ENDPOINT: 'http://c' },
    'no OTLP collector',
  ],
  [{ general_settings: { alerting: ['slack'] } }, {}, 'SLACK_WEBHOOK_URL is not set'],
  [
    { general_settings: { alerting: ['slack'], alert_types: ['llm_exceptions'] } },
    { SLACK_WEBHOOK_URL: 'https://s/a' },
    'leaves out',
  ],
])('%j with %j exports nothing, and says why', (file, env, reason) => {
  expect(load(file, env)).toMatchObject({
    traces: undefined,
    s3: undefined,
    alert: undefined,
    said: expect.stringContaining(reason),
  });
});

test("Slack gets the budget alerts' own URL, and an existing alert webhook keeps its format", () => {
  const file = { general_settings: { alerting: ['slack'], alert_to_webhook_url: { budget_alerts: ['https://s/b'] } } };
  expect(load(file, { SLACK_WEBHOOK_URL: 'https://s/a' }).alert).toEqual(['slack', 'https://s/b']);
  const own = { SLUICE_ALERT_WEBHOOK_URL: 'https://own/', SLUICE_WEBHOOK_SECRET: '0123456789abcdef' };
  expect(load(file, own).alert).toEqual(['standard', 'https://own/']);
});

test('an import holds no secret, means the same, and never assumes the hosted Langfuse', () => {
  const keys = { s3_aws_access_key_id: 'os.environ/ID', s3_aws_secret_access_key: 'os.environ/KEY' };
  const file = {
    litellm_settings: { callbacks: ['langfuse', 's3'], s3_callback_params: { ...S3, ...keys } },
    general_settings: { alerting: ['slack'] },
  };
  const env = { ...LANGFUSE, LANGFUSE_HOST: 'https://own', ID: 'id', KEY: 'hush', SLACK_WEBHOOK_URL: 'https://s/hush' };
  expect(importConfig(save(file), { ...ENV, ...env }).text).not.toContain('hush');
  expect(load(importConfig(save(file), ENV).text, env)).toEqual({ ...load(file, env), said: '' });
});

test.each([
  [{ SLUICE_S3_URL: 'https://logs' }, 'SLUICE_S3_URL: expected s3://'],
  [{ SLUICE_S3_URL: 's3://logs/../other' }, 'SLUICE_S3_URL: expected s3://'],
  [{ SLUICE_S3_URL: 's3://logs', SLUICE_S3_ACCESS_KEY_ID: 'id' }, 'expected both or neither'],
  [{ SLUICE_S3_CONTENT: 'true' }, 'needs SLUICE_S3_URL'],
  [{ SLUICE_LANGFUSE_URL: 'https://own' }, 'needs SLUICE_LANGFUSE_PUBLIC_KEY'],
])('%j is refused', (env, problem) => {
  expect(() => load({}, env)).toThrow(problem);
});
