import { toFile } from 'openai';
import { EMBEDDED, bearer, type Deployment } from '../support/deployment';
import { refused, startOn, tenant, type Fake } from '../support/fake-deployment';
import { body, refusal } from '../support/gateway';
import { eventually } from '../support/wait';

let a: Fake, b: Fake, d: Deployment;
let me: Awaited<ReturnType<typeof tenant>>;

beforeAll(async () => {
  ({ a, b, d } = await startOn(EMBEDDED, (a, b) => {
    const to = (model: string, price?: object, provider = 'a') => ({ targets: [{ provider, model, price }] });
    return {
      config: {
        providers: {
          a: { ...a.config, raw: true },
          b: b.config,
          claude: { type: 'anthropic', base_url: b.origin, api_key: 'sk-fake' },
        },
        models: {
          text: to('instruct', { input: 1000, output: 2000 }),
          ranker: to('rank', { request: 0.002 }),
          'omni-moderation-latest': to('omni-moderation-latest'),
          painter: to('gpt-image-1'),
          sketcher: to('dall-e-3', { image: 0.04 }),
          voice: to('tts-1', { characters: 15 }),
          ears: to('whisper-1', { audio_minute: 0.6 }),
          scribe: to('gpt-4o-transcribe', { input: 1000, output: 0 }),
          claude: to('claude', undefined, 'claude'),
          mixed: { ...to('claude', undefined, 'claude'), fallbacks: ['text'] },
        },
      },
    };
  }));
  me = await tenant(d);
});

afterEach(() => d.first.expectIdle());

const rowOf = async (call: { withResponse(): Promise<{ response: Response }> }) =>
  d.row((await call.withResponse()).response);
const sound = (text: string) => toFile(Buffer.from(text), 'talk.mp3', { type: 'audio/mpeg' });
const picture = (name: string, size: number) => toFile(Buffer.alloc(size), name, { type: 'image/png' });
const decoded = (image: any) => Buffer.from(image.b64_json, 'base64').toString();

describe('through the SDK', () => {
  test('a completion', async () => {
    const call = me.openai.completions.create({ model: 'text', prompt: ['One', 'Two'], max_tokens: 3 });
    const { choices, model, usage } = await call;
    expect([model, choices.map(({ text }) => text)]).toEqual(['instruct', ['Hello from the', 'Hello from the']]);
    expect(await rowOf(call)).toMatchObject({
      endpoint: 'completions',
      output_tokens: 6,
      cost_usd: (usage!.prompt_tokens + 12) / 1000,
      usage_estimated: false,
    });
  });

  test('a streamed completion is billed by usage that its client did not ask for, and does not see', async () => {
    const call = me.openai.completions.create({ model: 'text', prompt: 'One', max_tokens: 3, stream: true });
    const chunks = [];
    for await (const chunk of await call) chunks.push(chunk);
    expect(chunks.map(({ choices }) => choices[0]!.text).join('')).toBe('Hello from the');
    expect(await rowOf(call)).toMatchObject({ stream: true, output_tokens: 3, usage_estimated: false });
  });

  test('a moderation, with the default model', async () => {
    const call = me.openai.moderations.create({ input: ['calm', 'some violence'] });
    expect((await call).results.map(({ flagged }) => flagged)).toEqual([false, true]);
    expect(await rowOf(call)).toMatchObject({ endpoint: 'moderations', model: 'omni-moderation-latest', cost_usd: 0 });
  });

  test('a rerank', async () => {
    const call = me.openai.post<any>('/rerank', { body: { model: 'ranker', query: 'cat', documents: ['dog', 'cat'] } });
    expect((await call).results[0]).toEqual({ index: 1, relevance_score: 1 });
    expect(await rowOf(call)).toMatchObject({ endpoint: 'rerank', cost_usd: 0.002 });
  });

  test('images, priced by the token from the list or by the piece', async () => {
    const painted = me.openai.images.generate({ model: 'painter', prompt: 'A cat' });
    expect(decoded((await painted).data![0])).toBe('A cat');
    const row = await rowOf(painted);
    expect(row).toMatchObject({ endpoint: 'images', output_tokens: 272, usage_estimated: false, unpriced: false });
    expect(row.cost_usd).toBeCloseTo((272 * 40 + row.input_tokens * 5) / 1e6, 9);
    expect(await rowOf(me.openai.images.generate({ model: 'sketcher', prompt: 'A cat', n: 3 }))).toMatchObject({
      units: { images: 3 },
      cost_usd: 0.12,
      usage_estimated: false,
    });
  });

  test('a streamed image', async () => {
    const call = me.openai.images.generate({ model: 'painter', prompt: 'A cat', stream: true });
    const types = [];
    for await (const { type } of await call) types.push(type);
    expect(types).toEqual(['image_generation.partial_image', 'image_generation.completed']);
    expect(await rowOf(call)).toMatchObject({ outcome: 'ok', output_tokens: 272 });
  });

  test('an edit of several images, and a variation', async () => {
    const image = [await picture('é "1".png', 300_000), await picture('2.png', 5)];
    const edit = await me.openai.images.edit({
      image,
      mask: await picture('m.png', 7),
      prompt: 'Hat',
      model: 'painter',
    });
    expect(decoded(edit.data![0])).toMatch(/^Hat image\[\]=é .+1.+\.png:300000 image\[\]=2.png:5 mask=m.png:7$/);
    const varied = await me.openai.images.createVariation({ image: await picture('v.png', 9), model: 'sketcher' });
    expect(decoded(varied.data![0])).toBe('image=v.png:9');
  });

  test('speech', async () => {
    const reply = await me.openai.audio.speech.create({ model: 'voice', voice: 'ash', input: 'Grüße an alle' });
    expect([reply.headers.get('content-type'), await reply.text()]).toEqual(['audio/mpeg', 'Grüße an alle']);
    expect(await d.row(reply)).toMatchObject({ endpoint: 'speech', units: { characters: 13 }, cost_usd: 0.000195 });
  });

  test('a transcription as JSON, as text and as a stream, and a translation', async () => {
    const { transcriptions, translations } = me.openai.audio;
    const call = transcriptions.create({ file: await sound('word '.repeat(2000)), model: 'ears' });
    expect((await call).text).toHaveLength(1000);
    expect(await rowOf(call)).toMatchObject({ units: { seconds: 10 }, cost_usd: 0.1, usage_estimated: false });

    const plain = transcriptions.create({ model: 'ears', file: await sound('Hi there'), response_format: 'text' });
    expect(await plain).toBe('Hi there\n');
    expect(await rowOf(plain)).toMatchObject({ outcome: 'ok', usage_estimated: true });

    const streamed = transcriptions.create({ model: 'scribe', file: await sound('Hi there'), stream: true });
    let text = '';
    for await (const event of await streamed) text += 'delta' in event ? event.delta : '';
    expect(text).toBe('Hi there');
    expect(await rowOf(streamed)).toMatchObject({ input_tokens: 10, cost_usd: 0.01, usage_estimated: false });

    expect((await translations.create({ file: await sound('Hallo'), model: 'ears' })).text).toBe('Hallo');
  });
});

describe('failures', () => {
  test('audio that breaks off is not a complete response', async () => {
    const reply = await d.first.send('/v1/audio/speech', { model: 'voice', input: 'one two [fake: cut=2 pace=30]' });
    await expect(reply.arrayBuffer()).rejects.toThrow();
    expect(await d.row(reply)).toMatchObject({ outcome: 'error' });
  });

  test.each([
    ['completions', { model: 'text', prompt: '[fake: cut=1 pace=30]' }],
    ['images/generations', { model: 'painter', prompt: '[fake: cut=1 pace=30]' }],
  ])('a stream of %s that breaks off ends in an error', async (path, fields) => {
    const reply = await d.first.send(`/v1/${path}`, { ...fields, stream: true });
    expect((await reply.text()).trim().split('\n').at(-1)).toMatch(/^data: \{"error"/);
    expect(await d.row(reply)).toMatchObject({ outcome: 'error', usage_estimated: true });
  });

  test('a provider that has no such route is passed over, or named as the cause', async () => {
    expect((await me.openai.completions.create({ model: 'mixed', prompt: 'Hi' })).model).toBe('instruct');
    expect(await refusal(d.first.send('/v1/completions', { model: 'claude', prompt: 'Hi' }))).toMatchObject({
      status: 400,
      message: expect.stringContaining('/v1/completions'),
    });
    expect(b.seen).toEqual([]);
  });
});

describe("a key's bounds hold on every route", () => {
  const everyRoute = ({ openai }: typeof me) => [
    async () => openai.completions.create({ model: 'text', prompt: 'Hi' }),
    async () => openai.post('/rerank', { body: { model: 'ranker', query: 'a', documents: ['a'] } }),
    async () => openai.images.generate({ model: 'sketcher', prompt: 'Hi' }),
    async () => openai.images.edit({ model: 'sketcher', prompt: 'Hi', image: await picture('a.png', 9) }),
    async () => openai.images.createVariation({ model: 'sketcher', image: await picture('a.png', 9) }),
    async () => openai.audio.speech.create({ model: 'voice', voice: 'ash', input: 'Hi' }),
    async () => openai.audio.transcriptions.create({ model: 'ears', file: await sound('Hi') }),
    async () => openai.audio.translations.create({ file: await sound('Hi'), model: 'ears' }),
  ];

  test.each([
    [{ models: ['claude'] }, '403 model_not_allowed'],
    [{ budget: { usd: 0.000001, period: 'total' } }, '429 insufficient_quota'],
  ])('%j', async (fields, outcome) => {
    const before = a.seen.length;
    const outcomes = [];
    for (const call of everyRoute(await tenant(d, fields))) outcomes.push(await refused(call()));
    expect([outcomes, a.seen.length]).toEqual([Array(8).fill(outcome), before]);
  });

  test('guardrails read prompts, documents and transcripts', async () => {
    const { openai } = await tenant(d, { guardrails: ['pii'] });
    const mail = 'to ann@example.com now';
    const before = a.seen.length;
    await openai.completions.create({ model: 'text', prompt: [mail] });
    await openai.post('/rerank', { body: { model: 'ranker', query: mail, documents: [mail, { text: mail }] } });
    await openai.images.edit({ model: 'sketcher', image: await picture('a.png', 9), prompt: mail });
    await openai.audio.speech.create({ model: 'voice', voice: 'ash', input: mail }).then((reply) => reply.text());
    expect(a.seen.slice(before).map(({ body: sent }) => [sent.includes('ann@'), sent.includes('[EMAIL]')])).toEqual(
      Array(4).fill([false, true]),
    );
    const { transcriptions } = openai.audio;
    expect((await transcriptions.create({ model: 'ears', file: await sound(mail) })).text).toBe('to [EMAIL] now');
    expect(await transcriptions.create({ model: 'ears', file: await sound(mail), response_format: 'text' })).toBe(
      'to [EMAIL] now\n',
    );
    expect(await refused(openai.completions.create({ model: 'text', prompt: [1, 2] }))).toBe(
      '400 guardrail_cannot_check',
    );
  });
});

describe('the raw route', () => {
  const ask = { model: 'anything', messages: [{ role: 'user', content: 'Hi' }] };
  const raw = (key: string, path = 'a/chat/completions') => d.first.send(`/raw/${path}`, ask, bearer(key));

  test("passes a call on unread with the provider's key, and its row says that usage is unknown", async () => {
    const { key } = await d.key({ raw_providers: ['a'] });
    const reply = await raw(key, 'a/chat/completions?x=1');
    expect(await body(reply)).toMatchObject({ model: 'anything' });
    expect(a.seen.at(-1)).toMatchObject({
      url: '/v1/chat/completions?x=1',
      headers: { authorization: 'Bearer sk-fake' },
      body: JSON.stringify(ask),
    });
    expect(await d.row(reply)).toMatchObject({ endpoint: 'raw', usage_unmeasured: true, cost_usd: null });
  });

  test.each([
    [{}, /not been granted/],
    [{ raw_providers: ['a'], models: ['text'] }, /list of models/],
    [{ raw_providers: ['a'], budget: { usd: 9, period: 'day' } }, /budget/],
    [{ raw_providers: ['a'], guardrails: ['pii'] }, /guardrail "pii"/],
  ])('is closed to a key with %j', async (fields, message) => {
    expect(await refusal(raw((await d.key(fields)).key))).toMatchObject({
      status: 403,
      message: expect.stringMatching(message),
    });
  });

  test('is closed at a provider that has not opted in, and stays under the base URL', async () => {
    expect((await d.first.send('/raw/b/chat/completions', ask)).status).toBe(404);
    for (const path of ['..%2f..%2fstats', '%252e%252e/stats', 'a%00b'])
      expect([path, (await d.first.send(`/raw/a/${path}`)).status]).toEqual([path, 400]);
  });

  test("does not reach another tenant's file", async () => {
    const { id } = await me.openai.files.create({ file: await sound('Mine'), purpose: 'user_data' });
    const { key } = await d.key({ raw_providers: ['a'] });
    expect(await refusal(d.first.send(`/raw/a/files/${id}/content`, undefined, bearer(key)))).toMatchObject({
      code: 'file_not_found',
    });
  });

  test('is given up at the provider when its client leaves', async () => {
    const leaving = new AbortController();
    const slow = { ...ask, stream: true, messages: [{ role: 'user', content: '[fake: tokens=2000 pace=50]' }] };
    await d.first.send('/raw/a/chat/completions', slow, { signal: leaving.signal });
    expect(a.provider.stats.open).toBe(1);
    leaving.abort();
    await eventually(() => expect(a.provider.stats.open).toBe(0));
  });
});
