import { payloads, plainRequest, ROUTES, sdkClients } from '../support/clients';
import { answerWhole, planFor, relay } from '../support/codec-rig';
import { Fleet, PRICE, target } from '../support/fleet';
import { MASTER_KEY } from '../support/gateway';
import { event } from '../support/wire';

type Client = keyof typeof ROUTES;

const PAGE = 'https://example.com/tides';
const CLAUDE_SEARCH = { type: 'web_search_20250305', name: 'web_search' };
const SEARCH = {
  messages: { tools: [CLAUDE_SEARCH] },
  responses: { tools: [{ type: 'web_search' }] },
  chat: { web_search_options: {} },
};
const READ = { name: 'read', input_schema: { type: 'object', properties: {} } };
const CLIENTS = Object.keys(SEARCH) as Client[];
const SEARCHING = ['anthropic', 'vertex-claude', 'responses', 'gemini', 'vertex-gemini'];
const PAIRS = CLIENTS.flatMap((client) => SEARCHING.map((kind): [Client, string] => [client, kind]));

let fleet: Fleet;

beforeAll(async () => {
  const price = { ...PRICE, tools: { web_search: 7 } };
  fleet = await Fleet.start(({ providers }) => ({
    guardrails: { noon: { type: 'pattern', patterns: ['at noon'], replacement: '[TIME]', apply: 'output' } },
    providers: { both: { ...providers.responses, api: undefined } },
    models: {
      ...Object.fromEntries(
        ['anthropic', 'responses', 'gemini'].map((kind) => [
          `guarded-${kind}`,
          { targets: [target(kind)], guardrails: ['noon'] },
        ]),
      ),
      both: { targets: [{ provider: 'both', model: 'gpt-4.1', price }] },
      rescued: { targets: [target('chat')], fallbacks: ['anthropic'] },
      cached: { targets: [target('responses')], cache: true },
    },
  }));
});

async function ask(client: Client, model: string, fields: object = SEARCH[client], prompt = 'Tides?') {
  const response = await fleet.gateway.send(ROUTES[client], plainRequest(client, model, prompt, fields));
  const text = await response.text();
  const dropped = response.headers.get('x-sluice-dropped')?.split(', ') ?? [];
  return { response, status: response.status, text, dropped, sent: fleet.last?.body };
}

describe.each([false, true])('with stream: %s', (stream) => {
  test.each(PAIRS)('a %s client gets the citation from %s, and the search is recorded', async (client, kind) => {
    const { response, text } = await ask(client, kind, { ...SEARCH[client], stream });
    const cited = {
      chat: '"url_citation":{"url"',
      responses: '"url_citation"',
      messages: 'web_search_result_location',
    };
    expect(text).toContain(cited[client]);
    expect(text).toContain(PAGE);
    if (client === 'messages')
      expect(text).toMatch(/server_tool_use.*web_search_tool_result.*"web_search_requests":1/s);
    if (client === 'responses') expect(text).toContain('"web_search_call"');
    expect(JSON.stringify(await fleet.gateway.record(response))).toContain('"web_search":1');
  });

  test.each(CLIENTS)('an output guardrail redacts the searched text for a %s client', async (client) => {
    for (const kind of client === 'messages' ? ['responses', 'gemini'] : ['anthropic', 'gemini']) {
      const { text } = await ask(client, `guarded-${kind}`, { ...SEARCH[client], stream });
      expect(text).toContain('[TIME]');
      expect(text).toContain(PAGE);
      expect(text).not.toContain('noon');
    }
  });

  test.each(PAIRS)("the %s SDK's helper reads a search at %s", async (client, kind) => {
    const withSearch = (url: string, init: any) =>
      fetch(url, { ...init, body: JSON.stringify({ ...JSON.parse(init.body), ...SEARCH[client] }) });
    const clients = sdkClients(fleet.gateway.url, MASTER_KEY, withSearch);
    expect((await clients[client]({ model: kind, stream, prompt: 'Tides?' })).text).toBe('High tide is at noon.');
  });
});

test.each(['anthropic', 'responses', 'gemini'])('a search at %s can be replayed at every target', async (first) => {
  for (const client of ['messages', 'responses'] as const) {
    const own = client === 'messages' ? READ : { type: 'function', name: 'read', parameters: READ.input_schema };
    const tools = [...SEARCH[client].tools, own];
    const prompt = 'Tides? [fake: search=1]';
    const { content, output } = JSON.parse((await ask(client, first, { tools }, prompt)).text);
    const turns = [{ role: 'user', content: 'Tides?' }, ...(output ?? [{ role: 'assistant', content }])];
    const history = { [output ? 'input' : 'messages']: [...turns, { role: 'user', content: 'Thanks.' }] };
    for (const next of [...SEARCHING, 'chat', 'bedrock']) {
      const { status, text, sent } = await ask(client, next, { tools, ...history });
      expect({ client, next, status, text }).toMatchObject({ client, next, status: 200 });
      expect(JSON.stringify(sent)).toContain('High tide is at noon.');
      expect(JSON.stringify(sent)).not.toContain('sluice');
      if (next === first)
        expect(JSON.stringify(sent)).toMatch(next === 'responses' ? /noon/ : /toolCall|web_search_tool_result/);
    }
  }
});

test.each(CLIENTS)('a %s search goes to Responses at a target that prefers Chat, at its price', async (client) => {
  const { response, status } = await ask(client, 'both');
  expect([status, fleet.last.url]).toEqual([200, '/v1/responses']);
  expect(Number(response.headers.get('x-sluice-cost-usd'))).toBeGreaterThan(7);
});

test('a search that the request depends on is refused or falls back where nothing can search', async () => {
  const forced = { tools: [CLAUDE_SEARCH, READ], tool_choice: { type: 'tool', name: 'web_search' } };
  const sent = await fleet.during(async () => {
    for (const client of CLIENTS) expect((await ask(client, 'bedrock')).status).toBe(400);
    expect((await ask('messages', 'chat', forced)).status).toBe(400);
  });
  expect(sent).toEqual([]);
  expect((await ask('messages', 'rescued')).text).toContain(PAGE);
  expect((await ask('messages', 'responses', forced)).sent.tool_choice).toEqual({ type: 'web_search' });
  expect((await ask('messages', 'vertex-gemini', forced)).dropped).toEqual(['tools.function', 'tool_choice']);
});

test.each(['chat', 'bedrock', 'vertex-gemini'])(
  'a search beside a function is dropped and named at %s',
  async (kind) => {
    expect(await ask('messages', kind, { tools: [CLAUDE_SEARCH, READ] })).toMatchObject({
      status: 200,
      dropped: ['tools.web_search_20250305'],
    });
  },
);

test('options reach the target, and a filter is never lost', async () => {
  const user_location = { type: 'approximate', city: 'Oslo' };
  const options = (more: object) => ({ tools: [{ ...CLAUDE_SEARCH, max_uses: 3, user_location, ...more }] });
  const allowed = { allowed_domains: ['example.com'] };
  const blocked = options({ blocked_domains: ['example.org'] });
  expect((await ask('messages', 'responses', options(allowed))).sent).toMatchObject({
    tools: [{ type: 'web_search', filters: allowed, user_location }],
    max_tool_calls: 3,
  });
  const filtered = { tools: [{ type: 'web_search', filters: allowed }], max_tool_calls: 2 };
  expect((await ask('responses', 'anthropic', filtered)).sent.tools).toEqual([
    { ...CLAUDE_SEARCH, ...allowed, max_uses: 2 },
  ]);
  expect(await ask('messages', 'vertex-gemini', blocked)).toMatchObject({
    sent: { tools: [{ googleSearch: { excludeDomains: ['example.org'] } }] },
    dropped: ['web_search.max_uses', 'web_search.user_location'],
  });
  expect((await ask('messages', 'gemini', blocked)).status).toBe(400);
  expect((await ask('messages', 'vertex-gemini', options(allowed))).status).toBe(400);
});

test.each(['anthropic', 'gemini'])('a cached search never becomes a live one at %s', async (kind) => {
  const cached = { type: 'web_search', external_web_access: false };
  const { dropped, sent } = await ask('responses', kind, { tools: [cached, { type: 'function', name: 'read' }] });
  expect(dropped).toEqual(['tools.web_search']);
  expect(JSON.stringify(sent)).not.toMatch(/search/i);
  expect((await ask('responses', kind, { tools: [cached] })).status).toBe(400);
});

test('a stop sequence ends searched text, and a cached response keeps its search', async () => {
  const stopped = JSON.parse(
    (await ask('messages', 'responses', { ...SEARCH.messages, stop_sequences: [' at'] })).text,
  );
  expect(stopped).toMatchObject({ stop_reason: 'stop_sequence', content: [{}, {}, { text: 'High tide is' }] });
  const fields = { ...SEARCH.messages, stream: true };
  await ask('messages', 'cached', fields);
  const sent = await fleet.during(async () => expect((await ask('messages', 'cached', fields)).text).toContain(PAGE));
  expect(sent).toEqual([]);
});

test("Gemini's byte offsets become character offsets, streamed or not", async () => {
  const grounded = (segment: object) => ({
    finishReason: 'STOP',
    groundingMetadata: {
      webSearchQueries: ['tides'],
      groundingChunks: [{ web: { uri: PAGE, title: 'Tides' } }],
      groundingSupports: [{ segment, groundingChunkIndices: [0] }],
    },
  });
  const parts = [{ text: 'Größe. ' }, { text: '潮は正午。' }];
  const url_citation = { url: PAGE, title: 'Tides', start_index: 7, end_index: 12 };
  const plan = async (stream: boolean) =>
    (await planFor('chat', 'gemini', plainRequest('chat', 'm', 'Tides?', { ...SEARCH.chat, stream }))).plan;
  const whole = answerWhole(await plan(false), {
    candidates: [{ content: { parts }, ...grounded({ partIndex: 1, endIndex: 15 }) }],
  });
  expect(JSON.parse(whole.text).choices[0].message.annotations).toEqual([{ type: 'url_citation', url_citation }]);
  const chunks = [...parts.map((part) => ({ content: { parts: [part] } })), grounded({ startIndex: 9, endIndex: 24 })];
  const { text } = relay(
    await plan(true),
    chunks.map((chunk) => Buffer.from(event({ candidates: [chunk] }))),
  );
  expect(payloads(text).flatMap(({ choices }) => choices[0].delta.annotations ?? [])).toMatchObject([{ url_citation }]);
});

test("Claude's cited pieces form one message, and a paused turn is incomplete", async () => {
  const { plan } = await planFor('responses', 'anthropic', plainRequest('responses', 'm', 'Tides?', SEARCH.responses));
  const content = [
    { type: 'text', text: 'It says: ' },
    { type: 'text', text: 'noon', citations: [{ url: PAGE, title: 'Tides' }] },
    { type: 'server_tool_use', id: 'srvtoolu_1', name: 'web_search', input: { query: 'more' } },
  ];
  expect(JSON.parse(answerWhole(plan, { content, stop_reason: 'pause_turn' }).text)).toMatchObject({
    status: 'incomplete',
    output: [{ content: [{ text: 'It says: noon', annotations: [{ start_index: 9, end_index: 13 }] }] }],
  });
});
