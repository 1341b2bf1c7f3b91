import { createServer } from 'node:http';
import { json as readJson } from 'node:stream/consumers';
import { CLIENTS, SENTENCE } from '../support/clients';
import { bearer } from '../support/deployment';
import { body, refusal } from '../support/gateway';
import { ECHO, Guarded, NATIVE } from '../support/guarded';
import { EMAIL } from '../support/sensitive';
import { hang, listen, status, type Call, type Reply } from '../support/upstream';
import { eventually, gate } from '../support/wait';
import { END, ROLE, json, say, sse } from '../support/wire';

let rig: Guarded;
let asked: Call[];
/** What the webhook and the scripted moderation model do. */
let service: Reply;
const keys: Record<string, string> = {};

const judge: Reply = (out, { body: { texts } }) =>
  json(out, {
    flagged: texts.some(({ text }: any) => text.includes('red fox')),
    categories: ['animals'],
    texts: texts.map(({ text }: any) => text.replaceAll('red fox', '[ANIMAL]')),
  });

const chat = (key: string, content: string, fields: object = {}, init: RequestInit = {}) =>
  rig.gateway.chat('chat', { messages: [{ role: 'user', content }], ...fields }, { ...bearer(keys[key]!), ...init });

beforeAll(async () => {
  const record: Reply = (out, call) => (asked.push(call), service(out, call));
  const hooks = createServer((request, out) => {
    const closed = new Promise((resolve) => out.once('close', resolve));
    void readJson(request).then((body) => record(out, { headers: request.headers, body, closed } as Call));
  });
  const url = `http://127.0.0.1:${await listen(hooks)}/check`;
  const hook = { type: 'webhook', url, headers: { 'x-token': 'of-the-hook' }, on_failure: 'block' };
  let guardrails = {};
  rig = await Guarded.start(
    (upstream) => {
      const scripted = { type: 'moderation', model: upstream.lane(record).model, timeout: '300ms' };
      const moderation = { type: 'moderation', model: 'judge', on_failure: 'block' };
      guardrails = {
        hook,
        'hook-out': { ...hook, apply: 'output', window: 40 },
        'hook-redact': { ...hook, apply: 'output', action: 'redact', window: 40 },
        'hook-record': { ...hook, action: 'record' },
        moderation,
        'moderation-out': { ...moderation, apply: 'output' },
        'only-hate': { ...moderation, categories: ['hate'] },
        ...Object.fromEntries(
          Object.entries({ webhook: { ...hook, timeout: '300ms' }, moderation: scripted }).flatMap(([type, settings]) =>
            ['input', 'output'].flatMap((apply) =>
              ['allow', 'block'].map((on_failure) => [
                `${type}-${apply}-${on_failure}`,
                { ...settings, apply, on_failure },
              ]),
            ),
          ),
        ),
      };
      return { guardrails, models: { judge: { targets: [{ provider: 'chat', model: 'omni-moderation-latest' }] } } };
    },
    { SLUICE_BREAKER_FAILURES: '0' },
  );
  for (const name of Object.keys(guardrails)) keys[name] = await rig.keyWith(name);
  keys.both = await rig.keyWith('hook', 'pii');
});

beforeEach(() => void ([asked, service] = [[], judge]));
afterEach(() => rig.gateway.expectIdle());

describe('a webhook', () => {
  test("is asked about both sides, after the gateway's own guardrails", async () => {
    const reply = await chat('both', `Ask ${EMAIL}`);
    expect(reply.status).toBe(200);
    const request_id = reply.headers.get('x-request-id');
    expect(asked.map((call) => call.body)).toMatchObject([
      { guardrail: 'hook', on: 'input', request_id, texts: [{ path: 'messages.0.content', text: 'Ask [EMAIL]' }] },
      { on: 'output', request_id, texts: [{ path: 'choices.0.message.content', text: SENTENCE }] },
    ]);
    expect(asked[0]!.headers['x-token']).toBe('of-the-hook');
    expect(asked[0]!.headers.authorization).toBeUndefined();
  });

  test('blocks a request, or only has it recorded', async () => {
    expect(await refusal(chat('hook', 'A red fox'))).toMatchObject({ status: 400, code: 'guardrail_blocked' });
    const reply = await chat('hook-record', 'A red fox');
    expect(reply.status).toBe(200);
    expect((await rig.deployment.row(reply)).guardrails).toMatchObject([
      { outcome: 'recorded', found: { animals: 1 } },
    ]);
  });

  test('sees through the escapes of JSON in a text', async () => {
    expect(await refusal(chat('hook', '{"a":"r\\u0065d fox \\U0041"}'))).toMatchObject({ code: 'guardrail_blocked' });
  });

  test('blocks where it should redact, if it gives no texts that fit', async () => {
    service = status(200, { flagged: true, texts: [] });
    expect(await refusal(chat('hook-redact', 'Hi'))).toMatchObject({ code: 'guardrail_blocked' });
  });

  test.each<[string, Reply]>([
    ['status_500', status(500)],
    ['invalid_answer', status(200, { ok: true })],
    ['answer_too_large', status(200, { flagged: false, more: 'x'.repeat(100_000) })],
    ['unreachable', (out) => out.destroy()],
  ])('fails closed with %s', async (cause, reply) => {
    service = reply;
    expect(await refusal(chat('hook', 'Hi'))).toMatchObject({ status: 503, message: expect.stringContaining(cause) });
  });

  test.each(['hook', 'hook-out'])('%s: is hung up on when the client leaves', async (key) => {
    service = hang;
    const leave = new AbortController();
    const pending = chat(key, 'Hi', { stream: true }, { signal: leave.signal }).then((reply) => reply.text());
    await eventually(() => expect(asked).toHaveLength(1));
    leave.abort();
    await expect(pending).rejects.toThrow();
    await asked[0]!.closed;
  });
});

describe.each(CLIENTS.flatMap((client) => [false, true].map((stream) => ({ client, stream }))))(
  '$client, stream $stream',
  ({ client, stream }) => {
    const ask = (key: string, prompt: string) => rig.ask(client, keys[key]!, { model: NATIVE[client], stream, prompt });

    test('a webhook redacts a response, across its windows', async () => {
      const { text } = await ask('hook-redact', ECHO + ' a red fox ran'.repeat(40));
      expect(text).toContain(' a [ANIMAL] ran'.repeat(40));
    });

    test('a webhook or a moderation model blocks a response', async () => {
      await expect(ask('hook-out', `A red fox${ECHO}`)).rejects.toThrow('blocked the answer: animals');
      await expect(ask('moderation-out', `Some violence${ECHO}`)).rejects.toThrow('blocked the answer: violence');
    });
  },
);

test('no word of a stream is sent before it has been checked', async () => {
  const next = gate();
  const { model } = rig.upstream.lane(async (out) => {
    sse(out).write(ROLE + say(`${'fine '.repeat(100)}red `));
    await next.opened;
    out.end(say('fox') + END);
  });
  const reply = await chat('hook-out', 'Hi', { model, stream: true });
  next.open();
  const text = await reply.text();
  expect(text).toMatch(/fine[^]*guardrail_blocked/);
  expect(text).not.toMatch(/\bred|fox/);
});

describe('a moderation model', () => {
  test('blocks only the categories that are named', async () => {
    expect(await refusal(chat('moderation', 'Some violence'))).toMatchObject({ code: 'guardrail_blocked' });
    expect((await chat('only-hate', 'Some violence')).status).toBe(200);
    expect((await chat('only-hate', 'Some hate')).status).toBe(400);
  });

  test('reads a long prompt to its end', async () => {
    expect((await chat('moderation', `${'fine '.repeat(10_000)}violence`)).status).toBe(400);
  });

  test("has a row of its own under the client's key, which need not be allowed the model", async () => {
    const { id, key } = await rig.deployment.key({ guardrails: ['only-hate'], models: ['chat'] });
    const reply = await rig.gateway.chat('chat', {}, bearer(key));
    expect((await body(reply)).choices).toHaveLength(1);
    await eventually(async () => {
      const { data } = await rig.deployment.admin(`GET requests?key_id=${id}`);
      const own = data.filter(({ parent_id }: any) => parent_id === reply.headers.get('x-request-id'));
      expect(own).toMatchObject(Array(2).fill({ endpoint: 'moderations', model: 'judge' }));
    });
  });
});

describe.each(['webhook', 'moderation'])('a %s that does not answer in time', (type) => {
  test.each([
    ['input', false],
    ['output', false],
    ['output', true],
  ])('fails open or closed on the %s, stream %s', async (on, stream) => {
    service = hang;
    const [open, closed] = await Promise.all(
      ['allow', 'block'].map((way) => chat(`${type}-${on}-${way}`, 'Hi', { stream })),
    );
    const [passed, stopped] = await Promise.all([open!.text(), closed!.text()]);
    expect(passed).toContain(SENTENCE);
    expect(stopped).toMatch(/timeout.*guardrail_unavailable/);
    expect(stopped).not.toContain('Hello');
    expect((await rig.deployment.row(open!)).guardrails).toMatchObject([{ on, outcome: 'failed' }]);
  });
});
