import { ROUTES, TOOLS, plainRequest, sdkClients } from '../support/clients';
import { Fleet, target } from '../support/fleet';
import { Gateway, MASTER_KEY, body, refusal } from '../support/gateway';

let fleet: Fleet;
let replica: Gateway;

beforeAll(async () => {
  let config!: any;
  fleet = await Fleet.start((own) => {
    const copies = Object.fromEntries([...'abc'].map((name) => [name, own.providers.chat]));
    const spread = (...providers: string[]) => providers.map((provider) => target(provider, 'chat', { weight: 1 }));
    const openais = [target('responses', 'responses', { weight: 1 }), target('azure', 'azure', { weight: 1 })];
    config = {
      providers: { ...own.providers, ...copies, d: own.scripted('chat', 'status=500') },
      models: {
        abc: { targets: spread('a', 'b', 'c') },
        abcd: { targets: spread('a', 'b', 'c', 'd') },
        busy: { targets: spread('a', 'b', 'c'), strategy: 'least-busy' },
        skewed: {
          targets: [
            target('a', 'chat', { weight: 9 }),
            target('b', 'chat', { weight: 1 }),
            target('c', 'chat', { weight: 0 }),
          ],
        },
        claudes: {
          targets: [target('anthropic', 'anthropic', { weight: 1 }), target('bedrock', 'bedrock', { weight: 1 })],
        },
        openais: { targets: openais, fallbacks: ['anthropic'] },
        responses: { targets: [target('responses')] },
        anthropic: { targets: [target('anthropic')] },
      },
    };
    return config;
  });
  replica = await Gateway.start({ config });
});

const keys = (count: number) => Array.from({ length: count }, (_, i) => `conversation-${i}`);

async function providerFor(model: string, headers: object, fields: object = {}, gateway = fleet.gateway) {
  const reply = await gateway.chat(model, fields, { headers: headers as any });
  expect((await body(reply)).choices).toHaveLength(1);
  return reply.headers.get('x-sluice-provider')!;
}

const placed = (model: string, count: number, gateway?: Gateway) =>
  Promise.all(keys(count).map((key) => providerFor(model, { 'x-claude-code-session-id': key }, {}, gateway)));

describe('a conversation', () => {
  test('stays on one target, on any replica and under any name for its key', async () => {
    const expected = await placed('abc', 30);
    expect(new Set(expected).size).toBe(3);
    expect(await placed('abc', 30, replica)).toEqual(expected);
    expect(await placed('busy', 30)).toEqual(expected);
    expect(await Promise.all(keys(30).map((key) => providerFor('abc', { 'session-id': key })))).toEqual(expected);
    expect(await Promise.all(keys(30).map((key) => providerFor('abc', {}, { prompt_cache_key: key })))).toEqual(
      expected,
    );
  });

  test('moves only if its own target fails', async () => {
    expect(await placed('abcd', 30)).toEqual(await placed('abc', 30));
    expect(await fleet.gateway.metric('sluice_attempts_total', { provider: 'd' })).toBeGreaterThan(0);
  });

  test('is placed by weight', async () => {
    const providers = await placed('skewed', 200);
    expect(providers).not.toContain('c');
    expect(providers.filter((name) => name === 'b').length).toBeGreaterThan(8);
    expect(providers.filter((name) => name === 'b').length).toBeLessThan(35);
  });

  test('with no key follows its signatures, on any replica', async () => {
    const ask = { model: 'claudes', stream: false, prompt: '[fake: calls=1]', tools: TOOLS, thinking: true };
    for (let i = 0; i < 8; i++) {
      const first = await sdkClients(fleet.gateway.url, MASTER_KEY).chat(ask);
      const issuer = fleet.last.kind;
      const second = await sdkClients(replica.url, MASTER_KEY).chat({ ...ask, history: first.next(['r']) });
      expect([fleet.last.kind, second.reasoning]).toEqual([issuer, 'Let me think.']);
    }
  });
});

test('a client that has lost a signature, on a replica that never saw it, goes on without thinking', async () => {
  const ask = { model: 'anthropic', stream: false, prompt: '[fake: calls=1] lost', tools: TOOLS, thinking: true };
  const first = await sdkClients(fleet.gateway.url, MASTER_KEY).chat(ask);
  const second = await sdkClients(replica.url, MASTER_KEY).chat({ ...ask, history: first.next(['r'], true) });
  expect([second.text, fleet.last.body.thinking]).toEqual(['Results: r', undefined]);
});

test('repeating a call does not multiply the reasoning that is recalled for it', async () => {
  const { chat } = sdkClients(fleet.gateway.url, MASTER_KEY);
  const ask = { model: 'anthropic', stream: false, prompt: '[fake: calls=1] again', tools: TOOLS, thinking: true };
  const turn = (await chat(ask)).next(['r'], true);
  await chat({ ...ask, history: [...turn, ...turn, ...turn] });
  expect(fleet.last.raw.match(/"signature"/g)).toHaveLength(1);
});

describe("a provider's own state", () => {
  const respond = (model: string, prompt: string, fields: object = {}, gateway = fleet.gateway) =>
    gateway.send(ROUTES.responses, plainRequest('responses', model, prompt, fields));
  const THINK = { reasoning: { effort: 'low' }, store: false, include: ['reasoning.encrypted_content'] };
  const after = ({ output }: any, prompt = 'More') => ({
    ...THINK,
    input: [{ role: 'user', content: 'Hi' }, ...output, { role: 'user', content: prompt }],
  });

  test.each([false, true])('leads back to it (stream: %s)', async (stream) => {
    const { openai } = sdkClients(fleet.gateway.url, MASTER_KEY);
    const create = (fields: any) =>
      stream
        ? openai.responses.stream({ model: 'openais', ...fields }).finalResponse()
        : openai.responses.create({ model: 'openais', ...fields });
    for (let i = 0; i < 8; i++) {
      const stored = await fleet.during(async () =>
        create({ input: 'More', previous_response_id: (await create({ input: `Hi ${i}` })).id }),
      );
      const encrypted = await fleet.during(async () => create(after(await create({ input: `Hi ${i}`, ...THINK }))));
      for (const sent of [stored, encrypted])
        expect(sent.map(({ kind }) => kind)).toEqual([sent[0]!.kind, sent[0]!.kind]);
    }
  });

  test('leads back to it from reasoning that it has stored', async () => {
    const think = { reasoning: { effort: 'low' }, store: true, include: [] };
    for (let i = 0; i < 8; i++) {
      const first = await body(respond('openais', `Stored ${i}`, think));
      const issuer = fleet.last.kind;
      expect([(await respond('openais', '', { ...after(first), ...think })).status, fleet.last.kind]).toEqual([
        200,
        issuer,
      ]);
    }
  });

  test('is left out of a request that falls back', async () => {
    const first = await body(respond('openais', 'Hi', THINK));
    const issuer = fleet.last.kind;
    const thought = await fleet.during(() => respond('openais', '', after(first, '[fake: status=500]')));
    expect(
      new Set(thought.map(({ kind, raw }) => `${kind} ${raw.includes(first.output[0].encrypted_content)}`)),
    ).toEqual(new Set([`${issuer} true`, `${issuer === 'azure' ? 'responses' : 'azure'} false`, 'anthropic false']));

    const { id } = await body(respond('openais', 'Hi'));
    const holder = fleet.last.kind;
    const stored = await fleet.during(async () =>
      expect((await respond('openais', '[fake: status=500]', { previous_response_id: id })).status).toBe(502),
    );
    expect(new Set(stored.map(({ kind, raw }) => `${kind} ${raw.includes(id)}`))).toEqual(
      new Set([`${holder} true`, `${holder === 'azure' ? 'responses' : 'azure'} false`, 'anthropic false']),
    );
  });

  test('gets a 400 where its issuer is unknown or out of reach', async () => {
    const first = await body(respond('azure', 'Only at Azure'));
    const sent = await fleet.during(async () => {
      const expected = { status: 400, code: 'unknown_provider_state' };
      expect(await refusal(respond('responses', 'More', { previous_response_id: first.id }))).toMatchObject({
        ...expected,
        message: expect.stringContaining('"azure"'),
      });
      expect(await refusal(respond('openais', 'More', { previous_response_id: first.id }, replica))).toMatchObject({
        ...expected,
        param: 'previous_response_id',
      });
      expect(await refusal(respond('anthropic', 'More', { previous_response_id: first.id }))).toMatchObject({
        status: 400,
        param: 'previous_response_id',
      });
    });
    expect(sent).toEqual([]);
  });

  test("is found on another replica by the conversation's key, or if there is one provider", async () => {
    for (const prompt_cache_key of keys(6)) {
      const first = await body(respond('openais', prompt_cache_key, { ...THINK, prompt_cache_key }));
      expect((await respond('openais', '', { ...after(first), prompt_cache_key }, replica)).status).toBe(200);
    }
    const { id } = await body(respond('responses', 'Only one'));
    expect((await respond('responses', 'More', { previous_response_id: id }, replica)).status).toBe(200);
  });
});

describe('a translated response', () => {
  test.each(['anthropic', 'responses'])(
    'has items that can be referred to at %s, unless it was not to be stored',
    async (model) => {
      const refer = async (store: boolean, gateway = fleet.gateway) => {
        const { output } = await body(
          fleet.gateway.send(ROUTES.responses, { model: 'anthropic', input: '[fake: tokens=3]', store }),
        );
        const input = [
          { role: 'user', content: 'Hi' },
          { type: 'item_reference', id: output[0].id },
          { role: 'user', content: 'More' },
        ];
        return gateway.send(ROUTES.responses, { model, input });
      };
      expect([(await refer(true)).status, fleet.last.raw]).toEqual([
        200,
        expect.stringMatching(/^(?!.*sluice).*Hello from the/),
      ]);
      expect(await refusal(refer(false))).toMatchObject({ status: 400, code: 'item_not_found' });
      expect(await refusal(refer(true, replica))).toMatchObject({ status: 400, code: 'item_not_found' });
    },
  );
});
