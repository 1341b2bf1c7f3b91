import { createServer } from 'node:http';
import { join } from 'node:path';
import { Gateway, runToEnd, scratch } from '../support/gateway';
import { listen } from '../support/upstream';
import { eventually } from '../support/wait';

const overlay = (input: number, cap = 1000) =>
  JSON.stringify({
    version: 1,
    rows: [
      { models: ['acme-*'], rules: { max_output_tokens: cap } },
      { hosts: ['groq'], models: ['acme-1'], price: { input, output: 4 }, source: 'a test', date: '2026-12-30' },
    ],
  });

const configAt = (port: number) => ({
  providers: { p: { type: 'groq', api_key: 'key', base_url: `http://127.0.0.1:${port}/v1` } },
  models: {
    m: { targets: [{ provider: 'p', model: 'acme-1' }] },
    own: { targets: [{ provider: 'p', model: 'acme-1', price: { input: 7, output: 0 } }] },
  },
});

test('an overlay from a URL changes rules and prices, and the last good one outlasts bad ones and a restart', async () => {
  let facts: string | undefined = overlay(1);
  let sent: any;
  const server = createServer((req, res) => {
    if (req.method === 'GET') return void res.writeHead(facts === undefined ? 503 : 200).end(facts);
    let text = '';
    req.on('data', (chunk) => (text += chunk));
    req.on('end', () => {
      sent = JSON.parse(text);
      const choices = [{ index: 0, message: { role: 'assistant', content: 'Hi' }, finish_reason: 'stop' }];
      res.setHeader('content-type', 'application/json');
      res.end(JSON.stringify({ choices, usage: { prompt_tokens: 1_000_000, completion_tokens: 0 } }));
    });
  });
  const port = await listen(server);
  const env = { SLUICE_MODEL_FACTS: `http://127.0.0.1:${port}/facts.json`, SLUICE_MODEL_FACTS_REFRESH: '1s' };
  const launch = { config: configAt(port), env, cwd: scratch() };
  let gateway = await Gateway.start(launch);
  const cost = async (model = 'm') => Number((await gateway.chat(model)).headers.get('x-sluice-cost-usd'));
  const cap = async () => {
    await gateway.send('/v1/messages', { model: 'm', max_tokens: 9000, messages: [{ role: 'user', content: 'Hi' }] });
    return sent.max_tokens ?? sent.max_completion_tokens;
  };
  expect([await cost(), await cost('own'), await cap()]).toEqual([1, 7, 1000]);
  expect((await gateway.record(await gateway.chat('m'))).price_version).toMatch(/^overlay:\w{8}$/);

  facts = overlay(2, 2000);
  await eventually(async () => expect([await cost(), await cap()]).toEqual([2, 2000]));

  for (const [bad, reason] of [
    [overlay(0, 2000), 'changes from 2 to 0'],
    [overlay(3).slice(0, -9), 'not complete, valid JSON'],
    [' '.repeat(17 * 2 ** 20), 'over 16 MiB'],
  ]) {
    facts = bad;
    await eventually(() => expect(gateway.stdout + gateway.stderr).toContain(reason));
    expect(await cost()).toBe(2);
  }

  facts = undefined;
  gateway.child.kill();
  await gateway.exited;
  gateway = await Gateway.start(launch);
  expect([await cost(), await cap()]).toEqual([2, 2000]);
}, 60_000);

test('sluice check shows the prices of an overlay in a file, and fails for a bad overlay', async () => {
  const cwd = scratch({ 'good.json': overlay(1.5), 'bad.json': overlay(-1) });
  const check = (file: string) =>
    runToEnd({ args: ['check'], config: configAt(9), env: { SLUICE_MODEL_FACTS: join(cwd, file) } });
  expect((await check('good.json')).stdout).toMatch(/Model facts: overlay:.*list price \$1\.5 in/s);
  const { code, stderr } = await check('bad.json');
  expect(code).not.toBe(0);
  expect(stderr).toContain('price.input');
});

test.each([
  ['UTF-16', Buffer.from(`\ufeff${overlay(1.5)}`, 'utf16le'), /list price \$1\.5 in/],
  ['a trailing comma', '{\n"version": 1,\n"rows": [],\n}', /valid JSON, at line 4/],
  [
    'a misspelt host',
    JSON.stringify({ version: 1, rows: [{ hosts: ['togther'], models: ['a'], rules: { prefill: false } }] }),
    /Did you mean "together"\?$/m,
  ],
])('sluice check reads an overlay with %s, or names the cause', async (_name, content, expected) => {
  const env = { SLUICE_MODEL_FACTS: join(scratch({ 'facts.json': content }), 'facts.json') };
  const { stdout, stderr } = await runToEnd({ args: ['check'], config: configAt(9), env });
  expect(stdout + stderr).toMatch(expected);
});
