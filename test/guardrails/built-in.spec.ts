import { CLIENTS, ROUTES, TOOLS, payloads, plainRequest, sdkClients } from '../support/clients';
import { bearer } from '../support/deployment';
import { MASTER_KEY, body, refusal, runToEnd } from '../support/gateway';
import { ECHO, Guarded, NATIVE, calling } from '../support/guarded';
import { API_KEY, CARD, EMAIL } from '../support/sensitive';
import { status } from '../support/upstream';
import { gate } from '../support/wait';
import { END, ROLE, completion, json, say, sse } from '../support/wire';

const GUARDRAILS = {
  in: { type: 'pii', apply: 'input' },
  out: { type: 'pii', apply: 'output' },
  stop: { type: 'pii', action: 'block' },
  'stop-out': { type: 'pii', action: 'block', apply: 'output' },
  watch: { type: 'pii', action: 'record' },
  cards: { type: 'pii', kinds: ['card'] },
  everywhere: { type: 'pattern', patterns: ['ACME-\\d+'], replacement: '[TICKET]', apply: 'input' },
  thoughts: { type: 'pattern', patterns: ['me think'] },
  short: { type: 'length', max_characters: 20 },
  rules: { type: 'system-prompt', text: 'Be "kind".' },
};

let rig: Guarded;
const keys: Record<string, string> = {};
const as = (name: string) => bearer(keys[name]!);
const saying = (content: string) => ({ messages: [{ role: 'user', content }] });

beforeAll(async () => {
  const on = (provider: string, more: object) => ({ targets: [{ provider, model: '*' }], ...more });
  rig = await Guarded.start(
    () => ({
      guardrails: GUARDRAILS,
      models: { 'safe/*': on('b', { guardrails: ['pii'] }), 'first/*': on('a', { fallbacks: ['safe/*'] }) },
    }),
    { SLUICE_GUARDRAILS: 'everywhere' },
  );
  for (const name of [...Object.keys(GUARDRAILS), 'secrets']) keys[name] = await rig.keyWith(name);
});

afterEach(() => rig.gateway.expectIdle());

const WAYS = CLIENTS.flatMap((client) =>
  Object.values(NATIVE).flatMap((model) => [false, true].map((stream) => ({ client, model, stream }))),
);

describe.each(WAYS)('$client to $model, stream $stream', ({ client, model, stream }) => {
  const ask = (key: string, prompt: string, more: object = {}) =>
    rig.ask(client, keys[key]!, { model, stream, prompt, ...more });

  test('a prompt is redacted before the provider sees it', async () => {
    const { text } = await ask('in', `Ask ${EMAIL} é😀${ECHO}`, { system: `Pay with ${CARD}` });
    expect(text).toContain('Ask [EMAIL] é😀');
    expect(rig.seen.at(-1)).toContain('Pay with [CARD]');
  });

  test('a response is redacted, to its last character', async () => {
    const { text, raw } = await ask('out', `${ECHO} Pay ${CARD} é😀 or ask ${EMAIL}`);
    expect(rig.seen.at(-1)).toContain(EMAIL);
    expect(text).toMatch(/Pay \[CARD\] é😀 or ask \[EMAIL\]$/);
    expect(JSON.stringify(raw)).not.toContain('jane');
  });

  test("tools' arguments are redacted, escapes and all", async () => {
    const args = '{"city":"jane\\u0040example.com\\n","people":4111111111111111}';
    const { calls } = await ask('out', calling(args, 2), { tools: TOOLS });
    expect(calls.map((call) => call.args)).toEqual(Array(2).fill({ city: '[EMAIL]\n', people: '[CARD]' }));
  });

  test('earlier calls and their results are redacted', async () => {
    const prompt = calling(`{"city":"${EMAIL}"}`);
    const first = await ask('in', prompt, { tools: TOOLS });
    expect(first.calls[0]!.args).toEqual({ city: EMAIL });
    const { text } = await ask('in', prompt, {
      tools: TOOLS,
      history: first.next([`{"card":"\\u0034${CARD.slice(1)}"}`]),
    });
    expect(text).toBe('Results: {"card":"[CARD]"}');
    expect(rig.seen.at(-1)).not.toContain('jane');
  });

  test('a prompt or a response is blocked', async () => {
    const before = rig.seen.length;
    await expect(ask('stop', EMAIL)).rejects.toMatchObject({
      status: 400,
      message: expect.stringContaining('blocked the request: email'),
    });
    expect(rig.seen).toHaveLength(before);
    await expect(ask('stop-out', `Ask ${EMAIL} now${ECHO}`)).rejects.toThrow('blocked the answer: email');
  });

  test("the system prompt goes before the client's own, or alone", async () => {
    await ask('rules', 'Hello', { system: 'Be brief.' });
    expect(rig.seen.at(-1)).toMatch(/Be \\"kind\\"\..*Be brief\./);
    await ask('rules', 'Hello');
    expect(rig.seen.at(-1)).toContain('Be \\"kind\\".');
  });
});

test.each(WAYS.filter(({ model }) => model !== 'chat'))(
  'signed thinking returns as it was written: $client to $model, stream $stream',
  async ({ client, model, stream }) => {
    const signed = async (key: string) => {
      const ask = { model, stream, prompt: calling('{}'), thinking: true, tools: TOOLS };
      const first = await rig.ask(client, key, ask);
      expect(first.calls).toHaveLength(1);
      await rig.ask(client, key, { ...ask, history: first.next(['one']) });
      const { messages, input } = JSON.parse(rig.seen.at(-1)!);
      const block = messages?.[1].content[0] ?? input.find(({ type }: any) => type === 'reasoning');
      expect(block.signature ?? block.encrypted_content).toEqual(expect.any(String));
      return block.thinking ?? block.summary;
    };
    expect(await signed(keys.thoughts!)).toEqual(await signed(MASTER_KEY));
  },
);

describe('where a guardrail applies', () => {
  async function sent(prefix: string, init?: RequestInit, fields: object = {}, replies?: any) {
    const { model, calls } = rig.upstream.lane(replies);
    const reply = await rig.gateway.chat(prefix + model, { ...saying(`${EMAIL} ${CARD} ACME-1`), ...fields }, init);
    expect(reply.status).toBe(200);
    await reply.text();
    return calls.at(-1)!.body.messages[0].content;
  }

  test('on all traffic', async () => expect(await sent('')).toBe(`${EMAIL} ${CARD} [TICKET]`));
  test('by model', async () => expect(await sent('safe/')).toBe('[EMAIL] [CARD] [TICKET]'));
  test('by key', async () => expect(await sent('', as('cards'))).toBe(`${EMAIL} [CARD] [TICKET]`));

  test("by team, whatever the key's own list says", async () => {
    const team = await rig.deployment.team({ guardrails: ['pii'] });
    const { key } = await rig.deployment.key({ team, guardrails: [] });
    expect(await sent('', bearer(key))).toBe('[EMAIL] [CARD] [TICKET]');
  });

  test('at a fallback', async () => {
    const { model, calls, order } = rig.upstream.lane({ a: status(500), b: (out) => json(out, completion(EMAIL)) });
    const { choices } = await body(rig.gateway.chat(`first/${model}`, saying(EMAIL)));
    expect(order()).toMatch(/^a+b$/);
    expect([calls.at(-1)!.body.messages[0].content, choices[0].message.content]).toEqual(['[EMAIL]', '[EMAIL]']);
  });

  test('whatever the request says', async () => {
    const fields = { guardrails: [], metadata: { guardrails: { in: false } }, type: 'thinking', signature: 's' };
    const init = bearer(keys.in!, { 'x-sluice-guardrails': 'none', 'cache-control': 'no-transform' });
    expect(await sent('', init, fields)).toBe('[EMAIL] [CARD] [TICKET]');
  });

  test('to embeddings, which cannot be sent as token numbers', async () => {
    const embed = (input: unknown) => rig.gateway.send('/v1/embeddings', { model: 'chat', input }, as('in'));
    expect((await body(embed([EMAIL]))).data).toHaveLength(1);
    expect(JSON.parse(rig.seen.at(-1)!).input).toEqual(['[EMAIL]']);
    expect(await refusal(embed([[1, 2]]))).toMatchObject({ status: 400, code: 'guardrail_cannot_check' });
  });
});

test('secrets are redacted with no declaration', async () => {
  const { choices } = await body(rig.gateway.chat('chat', saying(`Use ${API_KEY}.${ECHO}`), as('secrets')));
  expect(choices[0].message.content).toContain('Use [SECRET].');
});

test('a clean request and its response pass byte for byte', async () => {
  const answer = JSON.stringify(completion('café'), null, 1).replace('é', '\\u00e9');
  const { model, calls } = rig.upstream.lane((out) =>
    out.writeHead(200, { 'content-type': 'application/json' }).end(answer),
  );
  const request = `{ "model":"${model}", "seed":12345678901234567890,\n"messages":[{"role":"user","content":"caf\\u00e9 \\/"}]}`;
  const reply = await rig.gateway.send(ROUTES.chat, request, as('stop'));
  expect([calls[0]!.raw.toString(), await reply.text()]).toEqual([request, answer]);
  expect(reply.headers.get('x-sluice-guardrails')).toBeNull();
});

test.each(CLIENTS)('%s: text that is written in escapes is read', async (client) => {
  const request = JSON.stringify(plainRequest(client, NATIVE[client], EMAIL)).replace('e@e', '\\u0065\\u0040e');
  expect((await rig.gateway.send(ROUTES[client], request, as('stop'))).status).toBe(400);
});

test.each(CLIENTS)('%s: the length limit counts all the text', async (client) => {
  const ask = (system: string) =>
    rig.ask(client, keys.short!, { model: NATIVE[client], stream: false, prompt: 'é'.repeat(10), system });
  expect((await ask('x'.repeat(10))).finish).toBe('stop');
  await expect(ask('x'.repeat(11))).rejects.toThrow('over_20_characters');
});

describe('what is recorded', () => {
  test.each([
    ['in', 'input', 'redacted', 'in;input=redacted'],
    ['out', 'output', 'redacted', 'out;output=redacted'],
    ['stop', 'input', 'blocked', 'stop;input=blocked'],
    ['stop-out', 'output', 'blocked', 'stop-out;output=blocked'],
    ['watch', 'input', 'recorded', null],
  ])('%s says what happened, and never the text', async (name, on, outcome, header) => {
    const { gateway, deployment } = rig;
    const count = () => gateway.metric('sluice_guardrail_results_total', { guardrail: name, on, outcome });
    const before = await count();
    const reply = await gateway.chat('chat', saying(`${EMAIL} ${ECHO}`), as(name));
    expect((await reply.text()).includes(EMAIL)).toBe(name === 'watch');
    expect(reply.headers.get('x-sluice-guardrails')).toBe(header);
    const row = await deployment.row(reply);
    expect(row.guardrails[0]).toEqual({ name, on, outcome, found: { email: 1 } });
    expect(Number(row.cost_usd) > 0).toBe(name !== 'stop');
    expect(await count()).toBe(before + 1);
    const metrics = await (await gateway.send('/metrics')).text();
    expect(JSON.stringify(row) + metrics + gateway.stdout + gateway.stderr).not.toContain('jane');
  });
});

describe('streams', () => {
  test('a guardrail that only records changes no byte', async () => {
    const { model } = rig.upstream.lane((out) => sse(out).end(ROLE + say('jane@exa') + say('mple.com') + END));
    const [plain, watched] = await Promise.all(
      [undefined, as('watch')].map((init) => rig.gateway.chat(model, { stream: true }, init)),
    );
    expect(await watched!.text()).toBe(await plain!.text());
    expect((await rig.deployment.row(watched!)).guardrails).toMatchObject([
      { outcome: 'recorded', found: { email: 1 } },
    ]);
  });

  test.each(CLIENTS)('%s: a blocked one ends in an error event, stops the provider and is billed', async (client) => {
    const next = gate();
    const { model, calls } = rig.upstream.lane(async (out) => {
      sse(out).write(ROLE + say('Please write to jane.doe@'));
      await next.opened;
      out.write(say('example.com and wait'));
    });
    const reply = await rig.gateway.send(
      ROUTES[client],
      plainRequest(client, model, 'Hi', { stream: true }),
      as('stop-out'),
    );
    next.open();
    const text = await reply.text();
    expect(text).toContain('Please write to ');
    expect(text).not.toContain('jane');
    expect(JSON.stringify(payloads(text).at(-1))).toMatch(/error.*blocked the answer/);
    await calls[0]!.closed;
    const row = await rig.deployment.row(reply);
    expect(row).toMatchObject({ error_code: 'guardrail_blocked', guardrails: [{ outcome: 'blocked' }] });
    expect(Number(row.cost_usd)).toBeGreaterThan(0);
  });

  test.each(CLIENTS)('%s: one that breaks gives away nothing that was held back', async (client) => {
    const { model } = rig.upstream.lane((out) => sse(out).end(ROLE + say(`Ask ${EMAIL} or jane@exa`)));
    const reply = await rig.gateway.send(
      ROUTES[client],
      plainRequest(client, model, 'Hi', { stream: true }),
      as('out'),
    );
    const text = await reply.text();
    expect(text).toMatch(/Ask \[EMAIL\] or [^]*error/);
    expect(text).not.toContain('jane');
  });

  test("the OpenAI SDK can parse each strict call's arguments as the next begins", async () => {
    const stream = sdkClients(rig.gateway.url, keys.secrets!).openai.chat.completions.stream({
      model: 'chat',
      messages: [{ role: 'user', content: calling('{"city":"Oslo","people":1}', 2) }],
      tools: [{ type: 'function', function: { name: 'weather', parameters: TOOLS.weather, strict: true } }],
    });
    const parsed: unknown[] = [];
    await stream.on('tool_calls.function.arguments.done', (call) => parsed.push(call.parsed_arguments)).done();
    expect(parsed).toEqual(Array(2).fill({ city: 'Oslo', people: 1 }));
  });

  test('a long one arrives whole', async () => {
    const { model } = rig.upstream.lane((out) =>
      sse(out).end(ROLE + say(`${'word '.repeat(200)}${EMAIL} `).repeat(1000) + END),
    );
    const { text } = await rig.ask('chat', keys.out!, { model, stream: true, prompt: 'Hi' });
    expect(text === `${'word '.repeat(200)}[EMAIL] `.repeat(1000)).toBe(true);
  });

  test('a client that leaves frees everything', async () => {
    const { model, calls } = rig.upstream.lane((out) => sse(out).write(ROLE + say('Write to jane@')));
    const leave = new AbortController();
    const reply = await rig.gateway.chat(model, { stream: true }, { ...as('out'), signal: leave.signal });
    await reply.body!.getReader().read();
    leave.abort();
    await calls[0]!.closed;
    expect(await rig.deployment.row(reply)).toMatchObject({ outcome: 'cancelled' });
  });
});

test('each mistake in the config is named', async () => {
  const { code, stderr } = await runToEnd({
    env: { SLUICE_GUARDRAILS: 'pi' },
    config: {
      providers: rig.upstream.config.providers,
      models: { m: { targets: [{ provider: 'a' }], guardrails: ['gone'] } },
      teams: { t: { guardrails: ['lost'] } },
      guardrails: {
        typo: { type: 'patern' },
        regex: { type: 'pattern', patterns: ['(a)\\1', 'a*', '(?:abc){1000}'] },
        hook: { type: 'webhook', url: 'http://127.0.0.1:1/' },
        judge: { type: 'moderation', model: 'absent', on_failure: 'block' },
        size: { type: 'length', max_characters: 5, action: 'redact' },
        kinds: { type: 'pii', kinds: ['ssn'] },
      },
    },
  });
  expect(code).not.toBe(0);
  for (const problem of [
    /SLUICE_GUARDRAILS.*"pi"/,
    /models\.m\.guardrails.*"gone"/,
    /teams\.t\.guardrails.*"lost"/,
    /typo\.type.*"patern".*pattern/,
    /regex\.patterns.0.*RE2/,
    /regex\.patterns.1.*empty text/,
    /regex\.patterns.2.*over the limit/,
    /hook\.on_failure.*missing/,
    /judge\.model.*"absent"/,
    /size\.action.*block/,
    /kinds\.kinds.*email/,
  ])
    expect(stderr).toMatch(problem);
});
