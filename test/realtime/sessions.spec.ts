import { once } from 'node:events';
import { createServer } from 'node:http';
import { connect, type AddressInfo } from 'node:net';
import { WebSocket, WebSocketServer } from 'ws';
import { FakeProvider, type SeenRequest } from '../../apps/fake-provider/src';
import { selfSigned } from '../support/certificates';
import { Deployment, EMBEDDED } from '../support/deployment';
import { MASTER_KEY } from '../support/gateway';
import { eventually } from '../support/wait';
import { Voice, audio, refusedUpgrade, turnsOf } from './voice';

const PROVIDER_KEY = 'sk-provider-key-0123456789';
const seen: SeenRequest[] = [];
const tunnels: string[] = [];
const fake = new FakeProvider({ apiKey: PROVIDER_KEY, onRequest: (request) => seen.push(request) });
const proxy = createServer();
/** A provider that does what the model's name says. */
const odd = new WebSocketServer({ host: '127.0.0.1', port: 0 });
let deployment: Deployment;

const open = (key: string, model?: string) => Voice.open(deployment.first, key, model);
const portOf = (server: { address(): unknown }) => (server.address() as AddressInfo).port;
const transcribeWith = (model: string) => ({
  type: 'session.update',
  event_id: 'update',
  session: { audio: { input: { transcription: { model } } } },
});

beforeAll(async () => {
  const certificate = await selfSigned('127.0.0.1');
  const [origin, secure] = [await fake.listen(0), await fake.listen(0, '127.0.0.1', certificate)];
  proxy.on('connect', ({ url = '' }, client) => {
    tunnels.push(url);
    const server = connect(Number(new URL(secure).port), '127.0.0.1', () => client.write('HTTP/1.1 200 OK\r\n\r\n'));
    client
      .on('error', () => server.destroy())
      .pipe(server.on('error', () => client.destroy()))
      .pipe(client);
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  odd.on('connection', (socket, { url }) => {
    const error = { type: 'invalid_request_error', code: 'invalid_api_key', message: 'Incorrect API key provided' };
    if (url?.endsWith('refuses')) socket.send(JSON.stringify({ type: 'error', error }));
    if (url?.endsWith('deaf')) socket.send('{"type":"session.created"}', () => socket.pause());
  });
  const openai = { type: 'openai', base_url: `${origin}/v1`, api_key: PROVIDER_KEY };
  const azure = { type: 'azure', base_url: origin, api_key: PROVIDER_KEY };
  const secured = { ...openai, base_url: `${secure}/v1` };
  const target = (provider: string, model = 'gpt-realtime') => ({ provider, model });
  const at = (...providers: string[]) => ({ targets: providers.map((provider) => target(provider)) });
  deployment = await Deployment.start(EMBEDDED, {
    env: { SLUICE_SEND_TIMEOUT: '2s', HTTPS_PROXY: `http://127.0.0.1:${portOf(proxy)}` },
    config: {
      providers: {
        openai,
        azure,
        dated: { ...azure, api_version: '2025-04-01-preview' },
        down: { ...openai, headers: { 'x-fake': 'status=503' } },
        odd: { ...openai, base_url: `http://127.0.0.1:${portOf(odd)}/v1` },
        untrusted: secured,
        tunnelled: { ...secured, ca_file: certificate.certFile },
        claude: { type: 'anthropic', base_url: origin, api_key: PROVIDER_KEY },
      },
      guardrails: { pii: { type: 'pii' }, watch: { type: 'pii', action: 'record' } },
      models: {
        voice: at('openai'),
        scribe: { targets: [target('openai', 'gpt-4o-transcribe')] },
        unpriced: { targets: [target('openai', 'no-such-price')] },
        azure: at('azure'),
        dated: at('dated'),
        claude: at('claude'),
        private: { strategy: 'ordered', ...at('untrusted', 'tunnelled') },
        flaky: {
          strategy: 'ordered',
          targets: [target('down', 'gpt-realtime'), target('odd', 'refuses')],
          fallbacks: ['voice'],
        },
        mute: { targets: [target('odd', 'mute')], first_token_timeout: '300ms', max_attempts: 1 },
        deaf: { targets: [target('odd', 'deaf')] },
      },
    },
  });
});

afterAll(async () => {
  await deployment?.stop();
  for (const socket of odd.clients) socket.terminate();
  odd.close();
  proxy.close();
  await fake.close();
});

describe('the upgrade', () => {
  test.each([
    ['401 invalid_api_key', undefined, 'model=voice'],
    ['400 missing_model', {}, ''],
    ['400 unsupported_parameter', {}, 'model=voice&call_id=rtc_1'],
    ['404 model_not_found', {}, 'model=other'],
    ['400 unsupported_request', {}, 'model=claude'],
    ['403 model_not_allowed', { models: ['azure'] }, 'model=voice'],
    ['403 guardrail_cannot_check', { guardrails: ['pii'] }, 'model=voice'],
    ['403 model_not_priced', { budget: { usd: 1, period: 'total' } }, 'model=unpriced'],
    ['429 insufficient_quota', { budget: { usd: 0.000001, period: 'total' } }, 'model=voice'],
  ])('is refused with %s before any provider is called', async (expected, fields, query) => {
    const key = fields === undefined ? 'sk-wrong' : (await deployment.key(fields)).key;
    const before = seen.length;
    expect(await refusedUpgrade(deployment.first, key, query)).toBe(expected);
    expect(seen).toHaveLength(before);
  });

  test('takes the key as a subprotocol or as api-key, and never passes it on', async () => {
    const { key } = await deployment.key({ guardrails: ['watch'] });
    const url = `${deployment.first.url}/realtime?model=voice`;
    const browser = new Voice(new WebSocket(url, ['realtime', `openai-insecure-api-key.${key}`]));
    const azure = new Voice(new WebSocket(url, { headers: { 'api-key': key, 'openai-beta': 'realtime=v1' } }));
    await Promise.all([browser.next('session.created'), azure.next('session.created')]);
    expect(browser.socket.protocol).toBe('realtime');
    expect(seen.some(({ headers }) => headers['openai-beta'] === 'realtime=v1')).toBe(true);
    expect(JSON.stringify(seen) + deployment.first.stdout).not.toContain(key);
  });

  test.each([
    ['azure', '/openai/v1/realtime?model=gpt-realtime'],
    ['dated', '/openai/realtime?api-version=2025-04-01-preview&deployment=gpt-realtime'],
  ])('reaches the %s API of Azure', async (model, url) => {
    await open(MASTER_KEY, model);
    expect(seen.at(-1)).toMatchObject({ url, headers: { 'api-key': PROVIDER_KEY } });
  });

  test('falls back from an error status, and from an error that follows the handshake', async () => {
    const voice = await open(MASTER_KEY, 'flaky');
    expect(voice.headers).toMatchObject({ 'x-sluice-provider': 'openai', 'x-sluice-attempts': '3' });
    expect(voice.events).toHaveLength(1);
  });

  test("uses the proxy and the provider's CA, and trusts no other certificate", async () => {
    const voice = await open(MASTER_KEY, 'private');
    expect(voice.headers).toMatchObject({ 'x-sluice-provider': 'tunnelled', 'x-sluice-attempts': '2' });
    expect(tunnels).toHaveLength(2);
  });

  test('times out if the provider sends nothing', async () => {
    expect(await refusedUpgrade(deployment.first, MASTER_KEY, 'model=mute')).toBe('504 provider_timeout');
    await eventually(() => expect(odd.clients.size).toBe(0));
  });
});

describe('a session', () => {
  test('cannot be updated to a model that the key may not use, however that is spelled', async () => {
    const { key, id } = await deployment.key({ models: ['voice', 'scribe'] });
    const voice = await open(key);
    const before = seen.length;
    for (const event of [
      { type: 'session.update', session: { model: 'forbidden' } },
      '{"type":"session\\u002eupdate","session":{"model":"forbidden"}}',
      { type: 'session.update', session: { input_audio_transcription: { model: 'forbidden' } } },
      { type: 'response.create', response: { model: 'forbidden' } },
      transcribeWith('forbidden'),
    ]) {
      voice.send(event);
      expect((await voice.next('error')).error.code).toBe('model_not_allowed');
    }
    expect(voice.events.at(-1).error.event_id).toBe('update');
    voice.send('{"type":"session.update","session":{"model":"forbidden","model":"voice"}}', transcribeWith('scribe'));
    expect((await voice.next('session.updated')).session.model).toBe('gpt-realtime');
    expect((await voice.next('session.updated')).session.audio.input.transcription.model).toBe('gpt-4o-transcribe');
    expect(JSON.stringify(seen.slice(before))).not.toContain('forbidden');
    voice.speak(1000);
    expect((await turnsOf(deployment, id, 2)).map(({ model }) => model).sort()).toEqual(['scribe', 'voice']);
  });

  test('refuses a response that is over a rate limit, and stays open', async () => {
    const { key } = await deployment.key({ rpm: 3, max_concurrent: 1 });
    const voice = await open(key);
    for (let i = 0; i < 2; i++) {
      voice.ask('Hello');
      await voice.next('response.done');
    }
    voice.ask('Hello');
    expect((await voice.next('error')).error.code).toBe('rate_limit_exceeded');
    voice.send({ type: 'input_audio_buffer.clear' });
    await voice.next('input_audio_buffer.cleared');
  });

  test('releases the reservation of a response that the provider refuses', async () => {
    const { key, id } = await deployment.key();
    const voice = await open(key);
    voice.ask('[fake: stall=1]');
    await voice.next('response.output_audio.delta');
    voice.send({ type: 'response.create', event_id: 'second' });
    expect((await voice.next('error')).error.event_id).toBe('second');
    expect(await turnsOf(deployment, id, 1)).toMatchObject([{ error_code: 'response_not_started', cost_usd: 0 }]);
    voice.socket.close();
  });

  test('ends when its budget cannot pay for the next response, which is never started', async () => {
    const { key, id } = await deployment.key({ budget: { usd: 0.1, period: 'total' } });
    const voice = await open(key);
    voice.ask('[fake: tokens=600]');
    await voice.next('response.done');
    voice.ask('Hello');
    expect(await voice.ending()).toEqual([1008, 'insufficient_quota']);
    expect(voice.events.filter(({ type }) => type === 'response.created')).toHaveLength(1);
    await turnsOf(deployment, id, 1);
  });

  test('cancels and still bills a response that voice detection starts over the budget', async () => {
    const { key, id } = await deployment.key({ budget: { usd: 0.01, period: 'total' } });
    const voice = await open(key);
    voice.send({ type: 'conversation.item.create', item: { content: [{ text: '[fake: stall=0]' }] } });
    voice.speak(1000);
    expect(await voice.ending()).toEqual([1008, 'insufficient_quota']);
    expect(await turnsOf(deployment, id, 1)).toMatchObject([{ error_code: 'insufficient_quota', cost_usd: 0.00032 }]);
  });

  test('ends while it is quiet if its key is revoked, blocked or expired, or its budget is spent elsewhere', async () => {
    const keys = await Promise.all(
      [{}, {}, {}, { budget: { usd: 0.1, period: 'total' } }].map((fields) => deployment.key(fields)),
    );
    const voices = await Promise.all(keys.map(({ key }) => open(key)));
    await deployment.admin(`DELETE keys/${keys[0].id}`);
    await deployment.admin(`PATCH keys/${keys[1].id}`, { blocked: true });
    await deployment.admin(`PATCH keys/${keys[2].id}`, { expires_at: new Date(Date.now() + 2500).toISOString() });
    (await open(keys[3].key)).ask('[fake: tokens=1300]');
    expect(await Promise.all(voices.map((voice) => voice.ending()))).toEqual(
      ['key_revoked', 'key_blocked', 'key_expired', 'insufficient_quota'].map((code) => [1008, code]),
    );
  });

  test('bills a response exactly when its client vanishes, and by an estimate when its provider does', async () => {
    const { key, id } = await deployment.key();
    const [leaving, cut] = [await open(key), await open(key)];
    leaving.ask('[fake: stall=1]');
    await leaving.next('response.output_audio_transcript.delta');
    leaving.socket.terminate();
    await turnsOf(deployment, id, 1);
    cut.ask('[fake: cut=10]');
    expect(await cut.ending()).toEqual([1011, 'provider_connection_lost']);
    expect(await turnsOf(deployment, id, 2)).toMatchObject([
      { outcome: 'cancelled', output_tokens: 2, usage_estimated: false, cost_usd: 0.00008 },
      { outcome: 'error', output_tokens: 20, usage_estimated: true },
    ]);
  });

  test('refuses binary, invalid and oversized messages', async () => {
    const voice = await open(MASTER_KEY);
    voice.socket.send(Buffer.from('{}'));
    voice.send('{"type":"session.update"', { type: 'session.update', padding: 'x'.repeat(3 * 2 ** 20) });
    for (const code of ['invalid_event', 'invalid_json', 'event_too_large'])
      expect((await voice.next('error')).error.code).toBe(code);
    voice.socket.on('error', () => undefined).send('x'.repeat(16 * 2 ** 20 + 1));
    expect(await voice.closed).toBe(1009);
  });

  test('stops reading a client whose provider does not read', async () => {
    const voice = await open(MASTER_KEY, 'deaf');
    const event = JSON.stringify({ type: 'input_audio_buffer.append', audio: audio(16_000) });
    for (let i = 0; i < 60; i++) voice.send(event);
    await eventually(async () => expect(await deployment.first.metric('sluice_buffered_bytes')).toBe(event.length));
    expect(await voice.ending()).toEqual([1011, 'provider_timeout']);
  });

  test('stops reading a provider whose client does not read, and bills what was made', async () => {
    const { key, id } = await deployment.key();
    const voice = await open(key);
    voice.ask('[fake: tokens=1000000]');
    voice.socket.pause();
    const [row] = await turnsOf(deployment, id, 1);
    expect(row.outcome).toBe('cancelled');
    expect(row.output_tokens).toBeGreaterThan(0);
    expect(row.output_tokens).toBeLessThan(100_000);
    voice.socket.terminate();
    await deployment.first.expectIdle();
  });
});
