import { toFile } from 'openai';
import { SENTENCE, sdkClients } from '../support/clients';
import type { Backend, Deployment } from '../support/deployment';
import { refused, startOn, tenant, type Fake } from '../support/fake-deployment';
import { eventually } from '../support/wait';

/** Only output has a price, and a batch halves it: a line with a cap of 5 costs $0.005. */
const PRICE = { input: 0, output: 2000, batch_factor: 0.5 };

const line = (id: string, content = 'Hi', more: object = {}) =>
  JSON.stringify({
    custom_id: id,
    method: 'POST',
    url: '/v1/chat/completions',
    body: { model: 'm', messages: [{ role: 'user', content }], max_tokens: 5, ...more },
  });

type OpenAI = ReturnType<typeof sdkClients>['openai'];

const upload = async (openai: OpenAI, text: string, purpose: any = 'batch', model?: string) =>
  openai.files.create({ file: await toFile(Buffer.from(text), 'in.jsonl'), purpose }, { query: { model } });
const start = (openai: OpenAI, input_file_id: string, latency = 0) =>
  openai.batches.create({
    input_file_id,
    endpoint: '/v1/chat/completions',
    completion_window: '24h',
    metadata: { fake: `latency=${latency}` },
  });
const ended = (openai: OpenAI, id: string) =>
  eventually(async () => {
    const batch = await openai.batches.retrieve(id);
    expect(batch.status).toBe('completed');
    return batch;
  });
const contentOf = async (openai: OpenAI, id: string) => (await openai.files.content(id)).text();

export function objectsContract(backend: Backend) {
  let a: Fake, b: Fake, d: Deployment;
  const bills = async (keyId: string) => (await d.admin(`GET requests?endpoint=job&key_id=${keyId}`)).data;
  const billed = (keyId: string) =>
    eventually(async () => {
      const rows = await bills(keyId);
      expect(rows).toHaveLength(1);
      return rows[0];
    });

  beforeAll(async () => {
    ({ a, b, d } = await startOn(backend, (a, b) => {
      const to = (provider: string) => ({ provider, model: `real-${provider}`, price: PRICE });
      return {
        config: {
          providers: { a: a.config, b: b.config },
          models: {
            m: { targets: [to('a')] },
            other: { targets: [to('b')] },
            either: { strategy: 'weighted', targets: [to('a'), to('b')] },
          },
        },
        env: { SLUICE_JOB_POLL_INTERVAL: '200ms' },
      };
    }));
  });

  test('a file can be uploaded, listed, read and deleted, by any key of its team', async () => {
    const team = await d.team();
    const [{ first }, { openai }] = [await tenant(d, { team }), await tenant(d, { team })];
    const ids = [];
    for (const text of ['één', 'two', 'three']) ids.push((await upload(first.openai, text, 'user_data', 'other')).id);
    const listed = [];
    for await (const { id } of openai.files.list({ limit: 2, order: 'asc' })) listed.push(id);
    expect(listed).toEqual(ids);
    expect((await openai.files.list({ purpose: 'batch' })).data).toEqual([]);
    expect(await openai.files.retrieve(ids[0]!)).toMatchObject({ filename: 'in.jsonl', bytes: 5 });
    expect(await contentOf(openai, ids[0]!)).toBe('één');
    expect(b.seen.at(-1)!.url).toBe(`/v1/files/${ids[0]}/content`);
    expect(await openai.files.delete(ids[0]!)).toMatchObject({ deleted: true });
    expect(await refused(first.openai.files.retrieve(ids[0]!))).toBe('404 file_not_found');
    expect((await openai.files.list()).data.map(({ id }) => id)).toEqual([ids[2], ids[1]]);
  });

  test("another team cannot see, read, use, cancel or delete a team's objects", async () => {
    const [{ openai: mine }, { openai: theirs }] = [
      await tenant(d, { team: await d.team() }),
      await tenant(d, { team: await d.team() }),
    ];
    const file = (await upload(mine, line('1'))).id;
    const output = (await ended(mine, (await start(mine, file)).id)).output_file_id!;
    const batch = (await start(mine, file, 3_600_000)).id;
    const { id: response } = await mine.responses.create({ model: 'm', input: 'Hi' });
    await mine.responses.retrieve(response);
    const part = { type: 'file', file: { file_id: file } } as const;
    const outcomes = await Promise.all(
      [
        theirs.files.retrieve(file),
        theirs.files.content(file),
        theirs.files.content(output),
        theirs.files.delete(file),
        start(theirs, file),
        theirs.chat.completions.create({ model: 'm', messages: [{ role: 'user', content: [part] }] }),
        upload(theirs, line('1', 'Hi', { messages: [{ role: 'user', content: [part] }] })),
        theirs.batches.retrieve(batch),
        theirs.batches.cancel(batch),
        theirs.responses.retrieve(response),
        theirs.responses.inputItems.list(response),
        theirs.responses.cancel(response),
        theirs.responses.delete(response),
        theirs.responses.create({ model: 'm', input: 'Hi', previous_response_id: response }),
      ].map(refused),
    );
    expect(outcomes).toEqual([
      ...Array(7).fill('404 file_not_found'),
      ...Array(2).fill('404 batch_not_found'),
      ...Array(5).fill('404 response_not_found'),
    ]);
    expect([(await theirs.files.list()).data, (await theirs.batches.list()).data]).toEqual([[], []]);
    expect((await mine.batches.list()).data).toHaveLength(2);
    expect((await mine.batches.cancel(batch)).status).toBe('cancelled');
  });

  test('a request that names a file or a response goes to the provider that has it', async () => {
    const { openai } = await tenant(d);
    const { id: file_id } = await upload(openai, 'text', 'user_data', 'other');
    const { id: previous_response_id } = await openai.responses.create({ model: 'other', input: 'Hi' });
    const before = b.seen.filter(({ body }) => body !== '').length;
    for (let i = 0; i < 3; i++) {
      const input = [{ role: 'user' as const, content: [{ type: 'input_file' as const, file_id }] }];
      await refused(openai.responses.create({ model: 'either', input }));
      await refused(openai.responses.create({ model: 'either', input: 'Hi', previous_response_id }));
    }
    expect(b.seen.filter(({ body }) => body !== '')).toHaveLength(before + 6);
  });

  test('a batch is billed once, by its results, however often it is asked about', async () => {
    const { id, openai, first } = await tenant(d);
    const lines = [line('1'), '', line('2'), line('3', '[fake: status=500]')];
    const file = await upload(openai, `\ufeff${lines.join('\r\n')}`);
    expect((await contentOf(openai, file.id)).match(/"model":"real-a"/g)).toHaveLength(3);
    const made = await start(openai, file.id, 200).withResponse();
    const [batch] = await Promise.all([openai, first.openai, openai].map((sdk) => ended(sdk, made.data.id)));
    expect((await contentOf(first.openai, batch!.output_file_id!)).trim().split('\n')).toHaveLength(2);
    expect(await contentOf(openai, batch!.error_file_id!)).toContain('"custom_id":"3"');
    expect(await billed(id)).toMatchObject({
      model: 'm',
      output_tokens: 10,
      cost_usd: 0.01,
      usage_estimated: false,
      parent_id: made.request_id,
    });
    await openai.files.delete(batch!.output_file_id!);
    await openai.batches.retrieve(batch!.id);
    await d.usage(`key_id=${id}`, { cost_usd: 0.01, output_tokens: 10 });
  });

  test('a batch holds its estimate against the budget until it has ended', async () => {
    const { id, key, openai } = await tenant(d, { budget: { usd: 0.025, period: 'total' } });
    const file = await upload(openai, ['1', '2', '3', '4'].map((name) => line(name)).join('\n'));
    const batch = await start(openai, file.id, 3_600_000);
    expect(await refused(start(openai, file.id))).toBe('429 insufficient_quota');
    expect(await d.outcome(key, 'm', { max_tokens: 5 }, d.first)).toBe('429 insufficient_quota');
    await openai.batches.cancel(batch.id);
    expect(await billed(id)).toMatchObject({ outcome: 'cancelled', cost_usd: 0.005 });
    await eventually(async () => expect(await d.outcome(key, 'm', { max_tokens: 5 })).toBe('ok'));
  });

  test("a batch holds its estimate against its user's budget, and is billed to the user", async () => {
    const team = await d.team();
    const user = await d.user({ teams: [team], budget: { usd: 0.025, period: 'total' } });
    const [{ id, openai }, other] = [await tenant(d, { team, user: user.id }), await tenant(d, { user: user.id })];
    const file = await upload(openai, ['1', '2', '3', '4'].map((name) => line(name)).join('\n'));
    const batch = await start(openai, file.id, 3_600_000);
    expect(await d.outcome(other.key, 'm', { max_tokens: 5 })).toBe('429 insufficient_quota');
    await openai.batches.cancel(batch.id);
    expect(await billed(id)).toMatchObject({ user: user.id, cost_usd: 0.005 });
    expect((await d.admin(`GET users/${user.id}`)).budget.spent_usd).toBe(0.005);
    await eventually(async () => expect(await d.outcome(other.key, 'm', { max_tokens: 5 })).toBe('ok'));
  });

  test("a user's keys that have no team share their files, with each other only", async () => {
    const [ann, bob] = [await d.user(), await d.user()];
    const { id } = await upload((await tenant(d, { user: ann.id })).openai, line('1'));
    expect(await refused((await tenant(d, { user: ann.id })).openai.files.retrieve(id))).toBe('accepted');
    expect(await refused((await tenant(d, { user: bob.id })).openai.files.retrieve(id))).toBe('404 file_not_found');
  });

  test("a batch's lines are held to the key's models, and a bad one is named", async () => {
    const team = await d.team();
    const { openai } = await tenant(d, { team, models: ['m'] });
    const problem = (...lines: string[]) =>
      upload(openai, lines.join('\n')).then(JSON.stringify, ({ status, message }) => `${status} ${message}`);
    const before = a.seen.length;
    expect(await problem(line('1', 'Hi', { model: 'other' }))).toMatch(/^403/);
    expect(await problem(line('1'), line('2', 'Hi', { model: 'other' }))).toMatch(/^400.*Line 2.*same model/);
    expect(await problem(line('1'), '', '{"custom_id"')).toMatch(/^400.*Line 3/);
    expect(await problem(line('1').replace('chat/completions', 'files'))).toMatch(/^400.*Line 1.*"url"/);
    expect(await problem(' ')).toMatch(/^400.*no requests/);
    expect(a.seen.slice(before).filter(({ url }) => url === '/v1/files')).toEqual([]);
    const wider = await tenant(d, { team });
    const { id } = await upload(wider.openai, line('1', 'Hi', { model: 'other' }));
    expect(await refused(start(openai, id))).toBe('403 model_not_allowed');
  });

  test("guardrails read a batch's lines and its results, and refuse a file that they did not read", async () => {
    const team = await d.team();
    const [guarded, free] = [await tenant(d, { team, guardrails: ['pii'] }), await tenant(d, { team })];
    const asked = line('1', 'Write to ann@example.com [fake: echo=1]', { max_tokens: 99 });
    expect(await contentOf(free.openai, (await upload(guarded.openai, asked)).id)).toContain('Write to [EMAIL]');
    const { id } = await upload(free.openai, asked);
    expect(await refused(start(guarded.openai, id))).toBe('400 guardrail_cannot_check');
    expect(await refused(upload(guarded.openai, 'text', 'user_data'))).toBe('400 guardrail_cannot_check');
    const { output_file_id } = await ended(free.openai, (await start(free.openai, id)).id);
    expect(await contentOf(free.openai, output_file_id!)).toContain('ann@example.com');
    expect(await contentOf(guarded.openai, output_file_id!)).toContain('Write to [EMAIL]');
  });

  test('a stored response, streamed or not, can be fetched and deleted, and is not billed again', async () => {
    const { id: keyId, openai, first } = await tenant(d);
    const whole = await first.openai.responses.create({ model: 'm', input: 'Hi' });
    const streamed = await first.openai.responses.stream({ model: 'other', input: 'Hi' }).finalResponse();
    for (const { id } of [whole, streamed]) {
      expect((await openai.responses.retrieve(id)).output_text).toBe(SENTENCE);
      expect((await openai.responses.inputItems.list(id)).data).toMatchObject([{ content: [{ text: 'Hi' }] }]);
      await openai.responses.delete(id);
      expect(await refused(first.openai.responses.retrieve(id))).toBe('404 response_not_found');
    }
    await d.usage(`key_id=${keyId}`, { output_tokens: 32, cost_usd: 0.064 });
  });

  test('a background response is billed when it ends, and cannot be deleted before', async () => {
    const { id: keyId, openai } = await tenant(d);
    await openai.responses.create({ model: 'm', input: '[fake: latency=300]', background: true });
    expect(await billed(keyId)).toMatchObject({ output_tokens: 16, cost_usd: 0.032, usage_estimated: false });
    const { id } = await openai.responses.create({ model: 'm', input: '[fake: latency=600000]', background: true });
    expect(await refused(openai.responses.delete(id))).toBe('409 job_not_ended');
    expect((await openai.responses.cancel(id)).status).toBe('cancelled');
    await openai.responses.delete(id);
    await d.usage(`key_id=${keyId}`, { output_tokens: 16, cost_usd: 0.032 });
  });

  test('a batch that nobody asks about is billed once, through crashes and with its key revoked', async () => {
    const { id, openai } = await tenant(d);
    await start(openai, (await upload(openai, line('1'))).id, 1500);
    await d.admin(`DELETE keys/${id}`);
    await d.restart('SIGKILL');
    expect(await billed(id)).toMatchObject({ cost_usd: 0.005 });
    await d.restart('SIGKILL');
    const next = await tenant(d);
    await start(next.openai, (await upload(next.openai, line('1'))).id);
    await billed(next.id);
    expect(await bills(id)).toHaveLength(1);
  });
}
