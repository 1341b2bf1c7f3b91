import { readFileSync, readdirSync, statSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { Gateway, HELLO, ROOT, runToEnd, scratch } from '../support/gateway';
import { Upstream, listen } from '../support/upstream';

const NO_KEY = { SLUICE_MASTER_KEY: undefined };

describe('with nothing configured', () => {
  test('the official SDK completes a chat, a stream and an embedding against the demo', async () => {
    const { openai } = await Gateway.start();
    const chat = await openai.chat.completions.create({ model: 'demo', messages: HELLO });
    expect(chat.choices[0]!.message.content).toMatch(/^Hello from the fake provider/);
    const stream = await openai.chat.completions.stream({ model: 'demo', messages: HELLO }).finalChatCompletion();
    expect(stream.choices[0]!.message.content).toBe(chat.choices[0]!.message.content);
    const { data } = await openai.embeddings.create({ model: 'demo-embed', input: ['a', 'b'] });
    expect(data.map(({ embedding }) => Math.hypot(...embedding).toFixed(4))).toEqual(['1.0000', '1.0000']);
    expect((await openai.models.list()).data.map(({ id }) => id)).toEqual(['demo', 'demo-embed']);
  });

  test('a key is generated, kept private, never printed, and used again', async () => {
    const first = await Gateway.start({ env: NO_KEY });
    const file = join(first.cwd, '.sluice/master.key');
    const key = readFileSync(file, 'utf8').trim();
    expect(statSync(file).mode & 0o777).toBe(0o600);
    expect(first.stdout).toMatch(/fake provider.*generated master key.*curl /s);
    expect(first.stdout).not.toContain(key);
    expect((await first.chat('demo')).status).toBe(401);
    first.child.kill();
    await first.exited;
    const second = await Gateway.start({ env: NO_KEY, cwd: first.cwd });
    expect((await second.chat('demo', {}, { headers: { authorization: `Bearer ${key}` } })).status).toBe(200);
  });

  test('production refuses to start, and names both causes', async () => {
    const { code, stderr, cwd } = await runToEnd({ env: { ...NO_KEY, NODE_ENV: 'production' } });
    expect([code, readdirSync(cwd)]).toEqual([1, []]);
    expect(stderr).toMatch(/SLUICE_MASTER_KEY: missing.*No provider is configured/s);
  });
});

describe('the environment', () => {
  test.each(['utf8', 'utf16le'] as const)(
    'a .env in %s enables a vendor, and real variables beat it',
    async (encoding) => {
      const upstream = await Upstream.start();
      const text = `\ufeffOPENAI_API_KEY="sk-from-file"\r\nexport OPENAI_BASE_URL=${upstream.origin}/a/v1 # local\r\nSLUICE_MASTER_KEY=loses\r\nSLUICE_LOG_LEVL=info\r\n`;
      const gateway = await Gateway.start({ cwd: scratch({ '.env': Buffer.from(text, encoding) }) });
      const { model, calls } = upstream.lane();
      expect((await gateway.chat(`openai/${model}`)).status).toBe(200);
      expect(calls[0]!.headers.authorization).toBe('Bearer sk-from-file');
      expect(gateway.logs()[0].msg).toBe(
        'SLUICE_LOG_LEVL is not a setting and is ignored. The nearest is SLUICE_LOG_LEVEL.',
      );
    },
  );

  test.each<[object, RegExp]>([
    [
      { env: { SLUICE_REQUEST_TIMEOUT: '30' } },
      /^error: SLUICE_REQUEST_TIMEOUT: expected a duration with a unit.*not "30"\n$/,
    ],
    [{ args: ['--port', 'http'] }, /^error: --port: expected a whole number/],
    [{ args: ['--config', 'missing.yaml'] }, /^error: missing.yaml: cannot be read \(ENOENT/],
    [{ args: ['chek'] }, /unexpected 'chek'/],
    [{ args: ['--port', '1', 'check', 'a.yaml'] }, /unexpected 'a.yaml'.*--config/],
    [{ env: { SLUICE_MASTER_KEY: '${MY_SECRET}' } }, /SLUICE_MASTER_KEY: expected .* a variable's name/],
    [{ env: { ...NO_KEY, NODE_ENV: 'production', SLUICE_MASTERKEY: 'x' } }, /The nearest is SLUICE_MASTER_KEY/],
    [{ env: { ...NO_KEY, SLUICE_DATA_DIR: __filename } }, /^error: SLUICE_DATA_DIR: cannot write in/],
  ])('%j stops the start', async (launch, message) => {
    expect(await runToEnd(launch)).toMatchObject({ code: 1, stderr: expect.stringMatching(message) });
  });

  test('what dotenv would pass over or cut is named by its line', async () => {
    const check = (text: string) => runToEnd({ args: ['check'], cwd: scratch({ '.env': text }) });
    expect(await check('# fine\nPEM="two\nlines # kept"\nA=b # fine\n\nset B=c\nopenai_api_key=x')).toMatchObject({
      code: 0,
      stderr: expect.stringMatching(/^warning: .env:6 is not NAME=value.*\nwarning: .env:7: openai_api_key .*\n$/),
    });
    expect(await check('A=1\nSLUICE_MASTER_KEY=abc#def')).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('.env:2: SLUICE_MASTER_KEY holds a #'),
    });
  });

  test('a port in use is named', async () => {
    const port = await listen(createServer());
    expect((await runToEnd({ args: ['--port', `${port}`] })).stderr).toContain(
      `cannot listen on 127.0.0.1:${port} (the port is in use)`,
    );
  });
});

describe('sluice check', () => {
  const args = ['check', '--config', join(ROOT, 'sluice.example.yaml')];

  test('prints each model of the example with its targets, and no key, and writes nothing', async () => {
    const { code, stdout, cwd } = await runToEnd({ args, env: { ...NO_KEY, OPENAI_API_KEY: 'sk-not-to-be-shown' } });
    expect([code, readdirSync(cwd)]).toEqual([0, []]);
    expect(stdout).toMatch(
      /^fast \(weighted\)\n {2}-> openai: gpt-4o-mini \(openai at https:\/\/api.openai.com\/v1; weight 3/,
    );
    expect(stdout).not.toContain('sk-not');
  });

  test('exits non-zero with the line of an error', async () => {
    expect(await runToEnd({ args })).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(
        /sluice.example.yaml:\d+: providers.openai.api_key: the variable OPENAI_API_KEY is not set/,
      ),
    });
  });
});

test('check warns of a budget whose model matches nothing, and of no other', async () => {
  const on = (...models: string[]) => ({ budgets: models.map((model) => ({ usd: 1, period: 'day', model })) });
  const config = {
    providers: { a: { type: 'openai', api_key: 'sk-0123456789' } },
    models: { fast: { aliases: ['quick'], groups: ['cheap'], targets: [{ provider: 'a', model: 'gpt-5' }] } },
    teams: { search: on('fast', 'quick', 'cheap', 'gpt-*', 'fsat') },
    provider_budgets: { a: on('gpt-5', 'fast') },
  };
  const { code, stderr } = await runToEnd({ args: ['check'], config });
  expect([code, ...(stderr.match(/The .* has a budget for the model "\w+"/g) ?? [])]).toEqual([
    0,
    'The team "search" has a budget for the model "fsat"',
    'The provider "a" has a budget for the model "fast"',
  ]);
});
