import { FakeProvider, type SeenRequest } from '../../apps/fake-provider/src';
import { Deployment, EMBEDDED } from '../support/deployment';
import { MASTER_KEY } from '../support/gateway';
import { Voice, audio, refusedUpgrade, turnsOf } from './voice';

const seen: SeenRequest[] = [];
const fake = new FakeProvider({ onRequest: (request) => seen.push(request) });
let api_base: string;
let deployment: Deployment;

const open = (key: string, model?: string) => Voice.open(deployment.first, key, model);
const transcribeWith = (model: string) => ({
  type: 'session.update',
  session: { audio: { input: { turn_detection: null, transcription: { model } } } },
});
const SPEECH = [{ type: 'input_audio_buffer.append', audio: audio(1000) }, { type: 'input_audio_buffer.commit' }];

beforeAll(async () => {
  api_base = `${await fake.listen(0)}/v1`;
  const openai = { type: 'openai', base_url: api_base, api_key: 'sk-provider' };
  const target = (provider: string) => ({ provider, model: 'gpt-realtime' });
  const scribe = { provider: 'openai', model: 'gpt-4o-transcribe', price: { input: 100, output: 0 } };
  deployment = await Deployment.start(EMBEDDED, {
    config: {
      providers: { openai, capped: openai },
      provider_budgets: { capped: { budget: { usd: 0.1, period: 'total' } } },
      models: {
        voice: { targets: [target('openai')] },
        capped: { targets: [target('capped')], fallbacks: ['voice'] },
        scribe: { targets: [scribe] },
      },
    },
  });
});

afterAll(async () => {
  await deployment?.stop();
  await fake.close();
});

/** Spends about half of a budget of $0.10, after which the rest cannot cover a response with no cap. */
async function exhaust(voice: Voice) {
  voice.ask('[fake: tokens=600]');
  await voice.next('response.done');
  voice.ask('Hello');
  expect(await voice.ending()).toEqual([1008, 'insufficient_quota']);
}

test("a client that reconnects after a provider's budget has ended its session gets the fallback", async () => {
  const first = await open(MASTER_KEY, 'capped');
  expect(first.headers['x-sluice-provider']).toBe('capped');
  await exhaust(first);
  const second = await open(MASTER_KEY, 'capped');
  expect(second.headers['x-sluice-provider']).toBe('openai');
});

test('a budget for one model ends a session, and refuses the next', async () => {
  const { key } = await deployment.key({ budgets: [{ usd: 0.1, period: 'total', model: 'voice' }] });
  await exhaust(await open(key));
  expect(await refusedUpgrade(deployment.first, key)).toBe('429 insufficient_quota');
});

test("a prompt cannot refer to a file, which could be another tenant's", async () => {
  const voice = await open(MASTER_KEY);
  const prompt = { id: 'pmpt_1', variables: { page: { type: 'input_image', file_id: 'file-theirs' } } };
  voice.send({ type: 'session.update', session: { prompt } }, { type: 'response.create', response: { prompt } });
  for (let i = 0; i < 2; i++) expect((await voice.next('error')).error.code).toBe('unsupported_parameter');
  voice.send({ type: 'session.update', session: { prompt: { id: 'pmpt_1', variables: { city: 'Oslo' } } } });
  await voice.next('session.updated');
  expect(JSON.stringify(seen)).not.toContain('file-theirs');
});

test('a repeated key in response.create reaches the provider only as it was checked', async () => {
  const voice = await open(MASTER_KEY);
  voice.send('{"type":"response.create","response":{"model":"forbidden"},"response":{}}');
  await voice.next('response.done');
  expect(JSON.stringify(seen)).not.toContain('forbidden');
});

test.each([[{}], ['x'.repeat(513)]])('an event id that a refusal could not quote is refused (%#)', async (event_id) => {
  const voice = await open(MASTER_KEY);
  voice.send({ type: 'response.create', event_id });
  expect((await voice.next('error')).error).toMatchObject({ code: 'invalid_value', param: 'event_id' });
});

test.each([
  ['is replaced before the provider has confirmed it', [transcribeWith('scribe'), ...SPEECH, transcribeWith('other')]],
  ["goes by the provider's name", [transcribeWith('gpt-4o-transcribe'), ...SPEECH]],
])('a configured transcription model keeps its name and price if it %s', async (_case, events) => {
  const { key, id } = await deployment.key();
  (await open(key)).send(...events);
  expect(await turnsOf(deployment, id, 1)).toMatchObject([{ model: 'scribe', cost_usd: 0.001 }]);
});

test('a session may name only 16 transcription models', async () => {
  const voice = await open(MASTER_KEY);
  voice.send(...Array.from({ length: 17 }, (_, i) => transcribeWith(`model-${i}`)));
  expect((await voice.next('error')).error.code).toBe('too_many_models');
});

test('a session ends at its next transcription once its key has lost the transcription model', async () => {
  const { key, id } = await deployment.key({ models: ['voice', 'scribe'] });
  const voice = await open(key);
  voice.send(transcribeWith('scribe'));
  await voice.next('session.updated');
  await deployment.admin(`PATCH keys/${id}`, { models: ['voice'] });
  voice.send(...SPEECH);
  await turnsOf(deployment, id, 1).then(([row]) => expect(row.error_code).toBe('model_not_allowed'));
  expect(await voice.closed).toBe(1008);
});

test("a realtime model in LiteLLM's config file is served and listed, and its health is left unchecked", async () => {
  const litellm_params = { model: 'openai/gpt-realtime', api_base, api_key: 'sk-provider' };
  const model_list = [{ model_name: 'voice', litellm_params, model_info: { mode: 'realtime' } }];
  const litellm = await Deployment.start(EMBEDDED, { config: { model_list } });
  const get = async (path: string) => (await litellm.first.send(path, undefined, { method: 'GET' })).json();
  expect(await get('/health')).toMatchObject({ unhealthy_count: 0, unchecked_endpoints: [{}] });
  expect(await get('/model/info')).toMatchObject({ data: [{ model_info: { mode: 'realtime' } }] });
  const voice = await Voice.open(litellm.first, MASTER_KEY);
  voice.ask('Hello');
  expect(await turnsOf(litellm, 'master', 1)).toMatchObject([{ outcome: 'ok', cost_usd: 0.001288 }]);
});
