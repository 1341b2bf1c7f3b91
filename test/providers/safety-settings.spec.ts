import { stringify } from 'yaml';
import { startFake, type Fake } from '../support/fake-deployment';
import { Gateway, HELLO, refusal, runToEnd, scratch } from '../support/gateway';

const CLAUDE = 'us.anthropic.claude-sonnet-4-5-20250929-v1:0';
const GUARDRAIL = { guardrailIdentifier: 'gr-1', guardrailVersion: '1' };
const OTHER_GUARDRAIL = { guardrailIdentifier: 'gr-2', guardrailVersion: 'DRAFT' };
const ARMOR = { promptTemplateName: 'projects/p/locations/l/templates/t' };
const hate = (threshold: string) => ({ category: 'HARM_CATEGORY_HATE_SPEECH', threshold });
const harassment = (threshold: string) => ({ category: 'HARM_CATEGORY_HARASSMENT', threshold });
const MEDIUM = hate('BLOCK_MEDIUM_AND_ABOVE');

const CLIENTS = {
  '/v1/chat/completions': { messages: HELLO },
  '/v1/responses': { input: 'Hello' },
  '/v1/messages': { messages: HELLO, max_tokens: 50 },
};
const WAYS = Object.entries(CLIENTS).flatMap(([path, fields]) =>
  [false, true].map((stream) => ({ path, fields: { ...fields, stream } })),
);

let fake: Fake;
let own: Gateway;
let litellm: Gateway;

const providers = () => ({
  bedrock: { type: 'bedrock', region: 'us-east-1', base_url: fake.origin, api_key: 'k' },
  gemini: { type: 'gemini', base_url: fake.origin, api_key: 'k' },
  vertex: { type: 'vertex', project: 'acme', base_url: fake.origin, api_key: 'k' },
  claude: { type: 'anthropic', base_url: fake.origin, api_key: 'k' },
  other: { type: 'openai-compatible', base_url: `${fake.origin}/v1`, api_key: 'k' },
});
const served = (provider: string, model: string, more: object = {}) => ({ targets: [{ provider, model, ...more }] });

beforeAll(async () => {
  fake = await startFake();
  const models = {
    bedrock: served('bedrock', CLAUDE),
    guarded: served('bedrock', CLAUDE, {
      safety: { guardrail_config: { ...GUARDRAIL, streamProcessingMode: 'sync' } },
    }),
    defaulted: served('bedrock', CLAUDE, { defaults: { chat: { guardrailConfig: GUARDRAIL } } }),
    gemini: served('gemini', 'gemini-2.5-flash'),
    filtered: served('gemini', 'gemini-2.5-flash', { safety: { safety_settings: [MEDIUM] } }),
    'vertex/*': served('vertex', '*', { safety: { safetySettings: [MEDIUM] } }),
    armored: served('vertex', 'gemini-2.5-flash', { safety: { model_armor_config: ARMOR } }),
    claude: served('claude', 'claude-sonnet-4-5'),
    other: served('other', 'any'),
    gateway: served('other', 'any', { forward_safety: true, safety: { safety_settings: [MEDIUM] } }),
    mixed: { ...served('other', 'any'), fallbacks: ['bedrock'] },
  };
  const entry = (model_name: string, model: string, params: object = {}) => ({
    model_name,
    litellm_params: { model, api_base: fake.origin, api_key: 'k', ...params },
  });
  const google = { api_base: `${fake.origin}/v1beta` };
  const compatible = { api_base: `${fake.origin}/v1` };
  const file = {
    model_list: [
      entry('param', `bedrock/${CLAUDE}`, { guardrailConfig: { ...GUARDRAIL, guardrailVersion: 1 } }),
      entry('extra', `bedrock/${CLAUDE}`, { extra_body: { guardrail_config: GUARDRAIL } }),
      entry('headers', `bedrock/invoke/${CLAUDE}`, {
        extra_headers: { 'X-Amzn-Bedrock-GuardrailIdentifier': 'gr-1', 'X-Amzn-Bedrock-GuardrailVersion': '1' },
      }),
      entry('tuned', `bedrock/${CLAUDE}`, {
        performanceConfig: { latency: 'optimized' },
        anthropic_beta: ['b'],
        top_k: 3,
      }),
      entry('global', 'gemini/gemini-2.5-flash', { ...google, mediaResolution: 'MEDIA_RESOLUTION_LOW' }),
      entry('both', 'vertex_ai/gemini-2.5-flash', {
        vertex_project: 'acme',
        safety_settings: [harassment('BLOCK_ONLY_HIGH')],
      }),
      entry('claude', 'anthropic/claude-sonnet-4-5', { inference_geo: 'us' }),
      entry('private', 'openrouter/any', { ...compatible, extra_body: { provider: { data_collection: 'deny' } } }),
    ],
    litellm_settings: { vertex_ai_safety_settings: [MEDIUM] },
  };
  [own, litellm] = await Promise.all([
    Gateway.start({ config: { providers: providers(), models } }),
    Gateway.start({ config: file }),
  ]);
});

/** The body that the provider got for a request that succeeded, and what the client was told had been dropped. */
async function sent(gateway: Gateway, model: string, more: object = {}, { path, fields } = WAYS[0]!) {
  const before = fake.seen.length;
  const reply = await gateway.send(path, { model, ...fields, ...more });
  const text = await reply.text();
  expect([reply.status, reply.ok || text, fake.seen.length - before]).toEqual([200, true, 1]);
  return { ...JSON.parse(fake.seen.at(-1)!.body.toString()), dropped: reply.headers.get('x-sluice-dropped') };
}

async function refused(model: string, more: object, { path, fields } = WAYS[0]!) {
  const before = fake.seen.length;
  const { status, message } = await refusal(own.send(path, { model, ...fields, ...more }));
  expect([status, fake.seen.length]).toEqual([400, before]);
  return message;
}

describe.each(WAYS)('on $path with stream $fields.stream', (way) => {
  test("a target's settings are sent", async () => {
    const mode = way.fields.stream ? { streamProcessingMode: 'sync' } : {};
    expect((await sent(own, 'guarded', {}, way)).guardrailConfig).toEqual({ ...GUARDRAIL, ...mode });
    expect((await sent(own, 'defaulted', { guardrailConfig: null }, way)).guardrailConfig).toEqual(GUARDRAIL);
    expect((await sent(own, 'filtered', { safety_settings: [] }, way)).safetySettings).toEqual([MEDIUM]);
    expect((await sent(own, 'gateway', {}, way)).safety_settings).toEqual([MEDIUM]);
    expect((await sent(own, 'vertex/gemini-2.5-flash', {}, way)).safetySettings).toEqual([MEDIUM]);
    expect((await sent(own, 'armored', {}, way)).modelArmorConfig).toEqual(ARMOR);
  });

  test("a LiteLLM deployment's settings and other fields are sent", async () => {
    for (const model of ['param', 'extra', 'headers'])
      expect((await sent(litellm, model, {}, way)).guardrailConfig).toEqual(GUARDRAIL);
    expect(await sent(litellm, 'global', { temperature: 0 }, way)).toMatchObject({
      safetySettings: [MEDIUM],
      generationConfig: { temperature: 0, mediaResolution: 'MEDIA_RESOLUTION_LOW' },
    });
    expect((await sent(litellm, 'both', {}, way)).safetySettings).toEqual([harassment('BLOCK_ONLY_HIGH'), MEDIUM]);
    expect(await sent(litellm, 'tuned', {}, way)).toMatchObject({
      performanceConfig: { latency: 'optimized' },
      additionalModelRequestFields: { anthropic_beta: ['b'] },
    });
    expect((await sent(litellm, 'claude', {}, way)).inference_geo).toBe('us');
    expect((await sent(litellm, 'private', {}, way)).provider).toEqual({ data_collection: 'deny' });
  });

  test("a client's settings are sent, in each spelling and place", async () => {
    for (const more of [{ guardrailConfig: GUARDRAIL }, { extra_body: { guardrail_config: GUARDRAIL } }])
      expect(await sent(own, 'bedrock', more, way)).toMatchObject({ guardrailConfig: GUARDRAIL, dropped: null });
    for (const more of [
      { safety_settings: [MEDIUM] },
      { safetySettings: { harm_category_hate_speech: 'block_medium_and_above' } },
      { extra_body: { google: { safety_settings: [MEDIUM] } } },
    ])
      expect(await sent(own, 'gemini', more, way)).toMatchObject({ safetySettings: [MEDIUM], dropped: null });
  });

  test("a client can tighten the operator's settings, and cannot weaken them", async () => {
    const weaker = { safetySettings: [hate('BLOCK_ONLY_HIGH'), harassment('OFF')] };
    expect(await sent(own, 'filtered', weaker, way)).toMatchObject({
      safetySettings: [MEDIUM],
      dropped: 'safety_settings',
    });
    const forwarded = await sent(own, 'gateway', weaker, way);
    expect([forwarded.safety_settings, forwarded.safetySettings]).toEqual([[MEDIUM], undefined]);
    const stricter = [hate('BLOCK_LOW_AND_ABOVE'), harassment('BLOCK_ONLY_HIGH')];
    expect(await sent(own, 'filtered', { safety_settings: stricter }, way)).toMatchObject({
      safetySettings: stricter,
      dropped: null,
    });
    const unchecked = { guardrailConfig: { ...GUARDRAIL, streamProcessingMode: 'async' } };
    expect((await sent(own, 'defaulted', unchecked, way)).guardrailConfig).toEqual(GUARDRAIL);
    expect(await refused('defaulted', { guardrailConfig: OTHER_GUARDRAIL }, way)).toContain('other than the one');
  });

  test('a target that would lose a restriction is passed over, or the request is refused', async () => {
    for (const model of ['gemini', 'claude', 'other'])
      expect(await refused(model, { guardrailConfig: GUARDRAIL }, way)).toContain('"guardrailConfig"');
    expect(await refused('bedrock', { safety_settings: [MEDIUM] }, way)).toContain('"safetySettings"');
    expect(await refused('gemini', { modelArmorConfig: ARMOR }, way)).toContain('"modelArmorConfig"');
    for (const more of [{ inference_geo: 'us' }, { safe_prompt: true }])
      expect(await refused('gemini', more, way)).toContain('cannot be translated');
    expect(await refused('vertex/claude-opus-4-5', {}, way)).toContain('would not be enforced');
    expect((await sent(own, 'mixed', { guardrailConfig: GUARDRAIL }, way)).guardrailConfig).toEqual(GUARDRAIL);
  });
});

test.each([
  ['guarded', 'guardrail'],
  ['armored', 'model_armor'],
])("a request to %s is unpriced until its provider's %s has a rate", async (model, item) => {
  expect(await own.record(await own.chat(model))).toMatchObject({ cost_usd: null, unpriced_items: [item] });
});

test('thresholds that block nothing rule out no target', async () => {
  expect((await sent(own, 'bedrock', { safety_settings: [hate('BLOCK_NONE')] })).dropped).toBe('safety_settings');
});

test.each([
  [{ guardrailConfig: 'gr-1' }, 'guardrailIdentifier'],
  [{ guardrailConfig: { guardrailIdentifier: 'gr-1' } }, 'guardrailVersion'],
  [{ guardrailConfig: GUARDRAIL, guardrail_config: OTHER_GUARDRAIL }, 'given once'],
  [{ safety_settings: [hate('STRICT')] }, 'BLOCK_LOW_AND_ABOVE'],
  [{ safety_settings: Array(500).fill(MEDIUM) }, '16KiB'],
])('the malformed setting in case %# is refused by name', async (more, cause) => {
  expect(await refused('bedrock', more)).toContain(cause);
});

test("a client's fallback keeps that deployment's guardrail, and cannot replace it", async () => {
  const fallback = { mock_testing_fallbacks: true, fallbacks: [{ model: 'param', temperature: 0 }] };
  expect((await sent(litellm, 'private', fallback)).guardrailConfig).toEqual(GUARDRAIL);
  const replacing = { fallbacks: [{ model: 'param', guardrailConfig: OTHER_GUARDRAIL }] };
  expect((await refusal(litellm.chat('private', replacing))).message).toContain('cannot replace "guardrailConfig"');
});

test('a config with a setting that its provider would not enforce is refused', async () => {
  const models = { m: served('claude', 'claude-x', { defaults: { chat: { guardrailConfig: GUARDRAIL } } }) };
  const run = await runToEnd({ args: ['check'], config: { providers: providers(), models } });
  expect([run.code, run.stderr]).toEqual([1, expect.stringContaining('would not enforce guardrailConfig')]);
});

test('check says which fields are sent, and which default a translation leaves out', async () => {
  const params = { model: `bedrock/${CLAUDE}`, guardrailConfig: GUARDRAIL, seed: 1, requestMetadata: { a: 'b' } };
  const cwd = scratch({ 'l.yaml': stringify({ model_list: [{ model_name: 'm', litellm_params: params }] }) });
  const { stdout, stderr } = await runToEnd({ args: ['check', '--config', 'l.yaml'], cwd });
  expect(stdout).toContain('safety guardrailConfig; chat defaults seed; extra body requestMetadata');
  expect(stderr).toContain('translation leaves out or changes seed');
});
