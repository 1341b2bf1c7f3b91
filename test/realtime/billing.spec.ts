import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import OpenAI from 'openai';
import { OpenAIRealtimeWS } from 'openai/realtime/ws';
import { FakeProvider } from '../../apps/fake-provider/src';
import { selfSigned } from '../support/certificates';
import { Deployment, EMBEDDED } from '../support/deployment';
import { Gateway, MASTER_KEY } from '../support/gateway';
import { eventually } from '../support/wait';
import { Voice, audio, turnsOf, userText } from './voice';

const fake = new FakeProvider();
const price = { input: 4, output: 16, cache_read: 0.4, audio_input: 32, audio_output: 64, audio_cache_read: 0.3 };
let config: object;

beforeAll(async () => {
  const target = {
    provider: 'openai',
    model: 'gpt-realtime',
    price: { ...price, image_input: 5, image_cache_read: 0.5 },
  };
  config = {
    providers: { openai: { type: 'openai', base_url: `${await fake.listen(0)}/v1`, api_key: 'sk-provider' } },
    models: { voice: { targets: [target] } },
  };
});

afterAll(() => fake.close());

test('the official client holds a session, and the ledger has each response and transcription at its rates', async () => {
  const { cert, certFile, keyFile } = await selfSigned('127.0.0.1');
  const gateway = await Gateway.start({
    config,
    env: { SLUICE_TLS_CERT_FILE: certFile, SLUICE_TLS_KEY_FILE: keyFile },
  });
  const client = new OpenAI({ apiKey: MASTER_KEY, baseURL: `https://127.0.0.1:${gateway.port}/v1` });
  const realtime = new OpenAIRealtimeWS({ model: 'voice', options: { ca: cert } }, client);
  const voice = new Voice(realtime.socket);
  const transcribeWith = (model: string) =>
    realtime.send({
      type: 'session.update',
      session: { type: 'realtime', audio: { input: { transcription: { model } } } },
    });
  await voice.next('session.created');

  realtime.send(userText('x'.repeat(40)));
  const content = [{ type: 'input_image' as const, image_url: 'data:image/png;base64,AAAA' }];
  realtime.send({ type: 'conversation.item.create', item: { type: 'message', role: 'user', content } });
  realtime.send({ type: 'response.create' });
  await voice.next('response.done');
  for (const model of ['gpt-4o-transcribe', 'whisper-1']) {
    transcribeWith(model);
    for (const chunk of [audio(2000), audio(100, 0)])
      realtime.send({ type: 'input_audio_buffer.append', audio: chunk });
    await voice.next('response.done');
  }
  realtime.close();
  expect(await voice.closed).toBe(1000);
  gateway.child.kill('SIGTERM');
  await gateway.exited;

  const deployment = await Deployment.start(EMBEDDED, { config, cwd: gateway.cwd });
  const rows = await turnsOf(deployment, 'master', 5);
  const costs = (model: string) => rows.filter((row) => row.model === model).map((row) => row.cost_usd * 1e6);
  const output = 16 * 16 + 16 * 64;
  expect(costs('voice')).toEqual(
    [
      10 * 4 + 85 * 5 + output,
      26 * 0.4 + 85 * 0.5 + 16 * 0.3 + 20 * 32 + output,
      42 * 0.4 + 85 * 0.5 + 52 * 0.3 + 20 * 32 + output,
    ].map((cost) => expect.closeTo(cost, 3)),
  );
  expect(costs('gpt-4o-transcribe')).toEqual([expect.closeTo(20 * 6 + 3 * 10, 3)]);
  expect(costs('whisper-1')).toEqual([expect.closeTo(200, 3)]);
  for (const row of rows)
    expect(row).toMatchObject({ endpoint: 'realtime', outcome: 'ok', client_request_id: voice.id });
  const responses = rows.filter(({ model }) => model === 'voice');
  const total = (field: string) => responses.reduce((sum, row) => sum + row[field], 0);
  expect(fake.stats).toMatchObject({
    completed: 3,
    input_tokens: total('input_tokens'),
    output_tokens: total('output_tokens'),
  });
});

test('a response that a kill cuts is billed, and a shutdown lets a response finish', async () => {
  const deployment = await Deployment.start(EMBEDDED, { config });
  const { key, id } = await deployment.key();
  const killed = await Voice.open(deployment.first, key);
  killed.ask('Hello [fake: stall=5]');
  await killed.next('response.output_audio.delta');
  const journal = join(deployment.first.cwd, '.sluice/journal/open.jsonl');
  await eventually(() => expect(readFileSync(journal, 'utf8')).toContain(killed.id));
  await deployment.restart('SIGKILL');
  const [lost] = await turnsOf(deployment, id, 1);
  expect(lost).toMatchObject({ error_code: 'gateway_lost', usage_estimated: true });
  expect(lost.cost_usd).toBeGreaterThan(0);

  const [busy, quiet] = [await Voice.open(deployment.first, key), await Voice.open(deployment.first, key)];
  busy.ask('[fake: tokens=30 pace=50]');
  await busy.next('response.created');
  await deployment.restart('SIGTERM');
  for (const voice of [busy, quiet]) expect(await voice.ending()).toEqual([1001, 'shutting_down']);
  expect(busy.events.at(-2)).toMatchObject({ type: 'response.done', response: { status: 'completed' } });
  expect((await turnsOf(deployment, id, 2))[1]).toMatchObject({ outcome: 'ok', output_tokens: 60 });
});

test('a session ends at the limit of duration, and a response that goes silent ends it too', async () => {
  const env = { SLUICE_WEBSOCKET_MAX_DURATION: '2s', SLUICE_STREAM_IDLE_TIMEOUT: '1s' };
  const gateway = await Gateway.start({ config, env });
  const stalled = await Voice.open(gateway, MASTER_KEY);
  stalled.ask('[fake: stall=1]');
  const quiet = await Voice.open(gateway, MASTER_KEY);

  expect(await quiet.ending()).toEqual([1008, 'websocket_connection_limit_reached']);
  expect(await stalled.ending()).toEqual([1011, 'provider_timeout']);
});
