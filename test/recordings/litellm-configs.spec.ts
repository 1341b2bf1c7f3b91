import { readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { startFake } from '../support/fake-deployment';
import { Gateway, MASTER_KEY, ROOT, body, runToEnd, scratch } from '../support/gateway';

const FOLDER = join(ROOT, '../shared/litellm-configs');
const file = (start: string) =>
  join(
    FOLDER,
    readdirSync(FOLDER).find((name) => name.startsWith(start))!,
  );
const namesIn = (start: string) =>
  new Set<string>(parse(readFileSync(file(start), 'utf8')).model_list.map(({ model_name }: any) => model_name));

const VENDORS =
  'OPENAI GEMINI GOOGLE ANTHROPIC MISTRAL COHERE HUGGINGFACE NVIDIA_NIM XAI PERPLEXITYAI GROQ GITHUB DEEPSEEK AI21';
const KEYS = Object.fromEntries(VENDORS.split(' ').map((vendor) => [`${vendor}_API_KEY`, `sk-hush-${vendor}`]));
const ENV = { ...KEYS, LITELLM_MASTER_KEY: MASTER_KEY, SLUICE_MASTER_KEY: undefined };

const check = (path: string, env: object = ENV) => runToEnd({ args: ['check', '--config', path], env: { ...env } });
const skipped = (stderr: string) =>
  stderr
    .split('\n')
    .filter((line) => line.includes(': skipped, because'))
    .flatMap((line) => [...line.matchAll(/model_list\[\d+\] \((.+?)\)/g)].map((match) => match[1]));

test.each([
  ['01', ['text-completion-codestral/codestral-latest', 'text-completion-codestral/codestral-2405']],
  ['05', ['gemini-3-pro-image-preview']],
])('of the file %s, every model is served but %j, and its import means the same', async (start, unserved) => {
  const run = await check(file(start));
  expect([run.code, skipped(run.stderr)]).toEqual([0, unserved]);
  const listed = run.stdout.split('\n').flatMap((line) => /^(\S+)(?: \([\w-]+\))?$/.exec(line)?.[1] ?? []);
  expect(listed).toEqual([...namesIn(start)].filter((name) => !unserved.includes(name)));

  const stores = {
    REDIS_HOST: '127.0.0.1',
    REDIS_PORT: '1',
    REDIS_PASSWORD: 'hush',
    DATABASE_URL: 'postgres://u:hush@127.0.0.1:1/d',
  };
  const imported = await runToEnd({
    args: ['import', 'litellm', '--keep-provider-names', '--config', file(start)],
    env: { ...ENV, ...stores },
  });
  expect(run.stdout + run.stderr + imported.stdout + imported.stderr).not.toContain('hush');
  const again = await check(join(scratch({ 'sluice.yaml': imported.stdout }), 'sluice.yaml'), { ...ENV, ...stores });
  expect([again.stdout, again.stderr]).toEqual([run.stdout, '']);
});

test('with one key, the file 01 names every other model as skipped, and its misspelt setting', async () => {
  const { code, stdout, stderr } = await check(file('01'), { OPENAI_API_KEY: 'sk-hush' });
  expect([code, stdout.split('\n').at(-2)]).toEqual([0, 'The configuration is valid: 26 models, 1 provider.']);
  expect(skipped(stderr)).toHaveLength(namesIn('01').size - 26);
  for (const name of ['enable_pre_call_check', 'service_callback', 'litellm_settings.debug', 'max_budget'])
    expect(stderr).toContain(name);
});

test('the file 03 is refused, since all its models are Python', async () => {
  const { code, stderr } = await check(file('03'));
  expect([code, skipped(stderr)]).toEqual([1, ['*', 'yoda']]);
  expect(stderr).toMatch(/custom_provider_map[^]*none of its deployments can be served/);
});

test('the file 05 serves its thinking models, descriptions, users and tags', async () => {
  const fake = await startFake();
  const bases = {
    OPENAI_API_BASE: `${fake.origin}/v1`,
    ANTHROPIC_API_BASE: fake.origin,
    REDIS_URL: 'redis://127.0.0.1:1',
  };
  const gateway = await Gateway.start({ args: ['--config', file('05')], env: { ...ENV, ...bases } });
  const reply = await gateway.chat(
    'claude-sonnet-4-6-thinking',
    {},
    { headers: { 'x-openwebui-user-email': 'a@example.com' } },
  );
  await gateway.chat('chatgpt-5-mini-thinking');
  expect(fake.seen.map((request) => JSON.parse(request.body.toString()))).toMatchObject([
    { model: 'claude-sonnet-4-6', thinking: { type: 'adaptive' } },
    { model: 'gpt-5-mini', reasoning_effort: 'high' },
  ]);
  expect(await gateway.record(reply)).toMatchObject({
    end_user: 'a@example.com',
    tags: ['x-openwebui-user-email: a@example.com'],
  });
  const { data } = await body(gateway.send('/model/info'));
  expect(data.map(({ model_info }: any) => typeof model_info.description)).toEqual(Array(15).fill('string'));
});
