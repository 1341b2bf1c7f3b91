import { createServer } from 'node:http';
import { join } from 'node:path';
import { FakeProvider } from '../../apps/fake-provider/src';
import { Gateway } from '../support/gateway';
import { listen } from '../support/upstream';
import { sleep } from '../support/wait';
import { bench, k6 } from './tools';

const fake = new FakeProvider();
let fakeUrl: string;

beforeAll(async () => {
  fakeUrl = await fake.listen(4010);
});
afterAll(() => fake.close());

describe('the whole matrix passes', () => {
  async function expectPass(env: object) {
    const { code, stdout, stderr } = await k6('matrix.js', { DURATION: '1s', ...env });
    expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
    expect(stdout.match(/^[a-z-]+-\d+-(cold|warm) +[1-9]\d* +0 /gm)).toHaveLength(20);
  }

  test('against the demo gateway, with its generated key', async () => {
    const gateway = await Gateway.start({ env: { PORT: undefined, SLUICE_MASTER_KEY: undefined } });
    await expectPass({ SLUICE_DATA_DIR: join(gateway.cwd, '.sluice') });
  }, 120_000);

  test('against the fake provider', () => expectPass({ TARGET: 'direct' }), 120_000);

  test('against LiteLLM', async () => {
    const litellm = await Gateway.start(bench(['start', 'litellm']));
    await expectPass({ TARGET: 'litellm' }).finally(() => (litellm.child.kill(), litellm.exited));
  }, 180_000);
});

/** The fake provider behind a gateway that spoils every answer after the first. */
async function spoiling(spoil: (text: string) => string | Promise<string>, status = 200) {
  let answers = 0;
  const server = createServer((request, response) => {
    if (request.method === 'GET') return void response.end();
    void request.toArray().then(async (pieces) => {
      const text = await (await fetch(fakeUrl + request.url, { method: 'POST', body: Buffer.concat(pieces) })).text();
      const first = answers++ === 0;
      response.writeHead(first ? 200 : status).end(first ? text : await spoil(text));
    });
  });
  return `http://127.0.0.1:${await listen(server)}`;
}

const editing = (edit: (answer: any) => unknown) => (text: string) => {
  const answer = JSON.parse(text);
  edit(answer);
  return JSON.stringify(answer);
};

test.each<[string, (text: string) => string, string]>([
  ['chat', (text) => text, 'status 500'],
  ['chat', (text) => text.replace('Hello', 'Howdy'), 'the content is wrong'],
  ['chat', () => '<html>', 'the answer is malformed'],
  ['agent', editing((answer) => (answer.usage.prompt_tokens -= 100)), 'the prompt was cut'],
  ['agent-turn', (text) => text.replace(/"prompt_tokens":\d+/, '"prompt_tokens":100'), 'the prompt was cut'],
  ['stream', (text) => text.replace('data: [DONE]', ''), 'the stream has no end'],
  ['stream', (text) => text.replace('"stop"', 'null'), 'the stream has no finish'],
  ['stream', (text) => text.replace(/data:.*" from".*/, ''), 'the content is wrong'],
  ['embed-batch', editing((answer) => answer.data.pop()), 'the number of embeddings is wrong'],
  ['embed-batch', editing((answer) => answer.data[3].embedding.pop()), 'wrong length'],
  [
    'embed-batch',
    editing(({ data }) => data.reverse().forEach((row: any, i: number) => (row.index = i))),
    'out of order',
  ],
])('a spoilt %s (%#) fails the run', async (OPERATION, spoil, fault) => {
  const { code, stdout, stderr } = await k6('matrix.js', {
    TARGET: await spoiling(spoil, fault === 'status 500' ? 500 : 200),
    OPERATION,
    PHASE: 'cold',
    CONCURRENCY: '1',
  });
  expect([code, stderr]).toEqual([99, expect.stringContaining(fault)]);
  expect(stdout).toMatch(/-cold +1 +4 /);
});

test('the fixed rate passes when it is kept, and reports dropped iterations when it is not', async () => {
  const rate = { RATE: '20', DURATION: '2s' };
  expect(await k6('rate.js', { ...rate, TARGET: 'direct' })).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/per-second +(39|4[01]) +0 +0 /),
  });
  const slow = await spoiling((text) => sleep(500).then(() => text));
  expect(await k6('rate.js', { ...rate, TARGET: slow, CONCURRENCY: '2' })).toMatchObject({
    code: 99,
    stdout: expect.stringMatching(/per-second +\d+ +0 +[1-9]\d /),
  });
});

test.each([
  [{ TARGET: 'sluice' }, 'TARGET: expected gateway, direct, litellm or a URL'],
  [{ TARGET: 'direct', OPERATION: 'chats' }, 'OPERATION: expected one of'],
  [{ TARGET: 'direct', SIZE: '5' }, 'Name one in OPERATION'],
  [{ TARGET: 'litellm' }, 'Nothing answers at http://127.0.0.1:4001/v1'],
  [{ SLUICE_DATA_DIR: '/nowhere' }, 'There is no key'],
])('%j is explained', async (env, message) => {
  const { code, stderr } = await k6('matrix.js', env);
  expect([code === 0, stderr]).toEqual([false, expect.stringContaining(message)]);
});
