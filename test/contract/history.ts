import { sdkClients } from '../support/clients';
import type { Backend, Deployment } from '../support/deployment';
import { refused, startOn, tenant, type Fake } from '../support/fake-deployment';
import { EMAIL } from '../support/sensitive';

type OpenAI = Awaited<ReturnType<typeof tenant>>['openai'];

const CLAUDE = { provider: 'claude', model: 'claude-haiku-4-5', price: { input: 1000, output: 0 } };
const GPT = { provider: 'gpt', model: 'gpt-5-nano', price: { input: 1000, output: 0 } };
const TOOLS = [{ type: 'function', name: 'weather', parameters: { type: 'object', properties: {} } }];
const NOT_FOUND = '400 previous_response_not_found';

const ask = (openai: OpenAI, model: string, input: unknown, fields: object = {}): Promise<any> =>
  openai.responses.create({ model, input, ...fields } as any);
const after = ({ id }: { id: string }, fields: object = {}) => ({ previous_response_id: id, ...fields });
const sent = (fake: Fake) => fake.seen.at(-1)!.body;

/** With `history_days`, every tenant is a team that keeps its history in the database. */
export function historyContract(backend: Backend, history_days?: number) {
  let gpt: Fake, claude: Fake, d: Deployment;
  const newTeam = () => d.team({ history_days });
  const newTenant = async () => tenant(d, history_days ? { team: await newTeam() } : {});

  beforeAll(async () => {
    ({
      a: gpt,
      b: claude,
      d,
    } = await startOn(backend, (a, b) => ({
      config: {
        guardrails: { out: { type: 'pii', apply: 'output' }, in: { type: 'pii', apply: 'input' } },
        providers: { gpt: a.config, claude: { ...b.config, type: 'anthropic', base_url: b.origin } },
        models: {
          claude: { targets: [CLAUDE] },
          gpt: { targets: [GPT] },
          mixed: { targets: [GPT], fallbacks: ['claude'] },
          cached: { targets: [CLAUDE], cache: true },
          'guards-input': { targets: [CLAUDE], guardrails: ['in'] },
          'guards-output': { targets: [CLAUDE], guardrails: ['out'] },
        },
      },
    })));
  });

  test.each([false, true])('a conversation continues at any replica (stream: %s)', async (stream) => {
    const { openai, first } = await newTenant();
    const create = (client: OpenAI, fields: any) =>
      stream
        ? client.responses.stream({ model: 'claude', ...fields }).finalResponse()
        : client.responses.create({ model: 'claude', ...fields });
    const one = await create(first.openai, {
      input: 'Où?',
      instructions: 'Old rule',
      tools: TOOLS,
      tool_choice: 'required',
    });
    const { call_id } = one.output.at(-1) as any;
    const result = [{ type: 'function_call_output', call_id, output: 'Sunny' }];
    const two = await create(openai, after(one, { input: result, tools: TOOLS }));
    const three = await create(first.openai, after(two, { input: 'Thanks', instructions: 'New rule' }));
    expect(three).toMatchObject({ previous_response_id: two.id, store: true });
    expect(sent(claude)).toMatch(/Où\?.*weather.*Sunny.*Thanks/);
    expect([sent(claude).includes('Old rule'), sent(claude).includes('New rule')]).toEqual([false, true]);
  });

  test('a conversation changes target in both directions, and a provider that holds it gets only its id', async () => {
    const { openai } = await newTenant();
    const think = { reasoning: { effort: 'low' } };
    const one = await ask(openai, 'mixed', 'One', think);
    const two = await ask(openai, 'mixed', 'Two', after(one, think));
    expect(JSON.parse(sent(gpt))).toEqual({ model: GPT.model, input: [expect.anything()], ...after(one, think) });
    const three = await ask(openai, 'claude', 'Three', after(two, think));
    expect(sent(claude)).toMatch(/One.*Two.*Three/);
    const four = await ask(openai, 'mixed', 'Four', after(three, think));
    expect(sent(gpt)).toMatch(/One.*Two.*Three.*Four/);
    expect(sent(gpt)).not.toMatch(/previous_response_id|sluice/);
    await ask(openai, 'claude', 'Five', after(four));
    expect(sent(claude)).toMatch(/One.*Two.*Three.*Four.*Five/);
    await openai.responses.delete(four.id);
    expect(await refused(ask(openai, 'claude', 'Five', after(four)))).toBe(NOT_FOUND);
  });

  test('a long chain is whole and in order', async () => {
    const { openai } = await newTenant();
    let last = await ask(openai, 'claude', '<0>');
    for (let i = 1; i < 70; i++) last = await ask(openai, 'claude', `<${i}>`, after(last));
    expect(sent(claude).match(/<\d+>/g)).toEqual(Array.from({ length: 70 }, (_, i) => `<${i}>`));
  });

  test('a response is fetched, listed and deleted, by its own tenant only', async () => {
    const [{ openai, first }, { openai: theirs }] = [await newTenant(), await newTenant()];
    const one = await ask(first.openai, 'claude', 'One');
    const two = await ask(first.openai, 'claude', 'Two', after(one));
    const attempts = [
      theirs.responses.retrieve(two.id),
      theirs.responses.inputItems.list(two.id),
      theirs.responses.delete(two.id),
      ask(theirs, 'claude', 'More', after(two)),
    ];
    expect(await Promise.all(attempts.map(refused))).toEqual([...Array(3).fill('404 response_not_found'), NOT_FOUND]);
    expect(await openai.responses.retrieve(two.id)).toEqual(two);
    const texts: string[] = [];
    for await (const item of openai.responses.inputItems.list(two.id, { limit: 2 }))
      texts.push((item as any).content[0].text);
    expect(texts).toEqual(['Two', one.output_text, 'One']);
    await openai.responses.delete(one.id);
    expect(await refused(first.openai.responses.retrieve(one.id))).toBe('404 response_not_found');
    expect(await refused(ask(first.openai, 'claude', 'Three', after(two)))).toBe(NOT_FOUND);
  });

  test("a deleted response's items cannot be referred to at any replica", async () => {
    const { openai, first } = await newTenant();
    const one = await ask(first.openai, 'claude', 'One');
    const input = [
      { role: 'user', content: 'One' },
      { type: 'item_reference', id: one.output[0].id },
      { role: 'user', content: 'Two' },
    ];
    await ask(first.openai, 'claude', input);
    expect(JSON.stringify(sent(claude))).toContain(one.output_text);
    await openai.responses.delete(one.id);
    for (const client of [first.openai, openai]) expect(await refused(ask(client, 'claude', input))).toMatch(/^400 /);
  });

  test('nothing is kept with "store": false, or for a model that only passes through', async () => {
    const { openai } = await newTenant();
    const unstored = await ask(openai, 'claude', 'Hi', { store: false });
    expect(await refused(ask(openai, 'claude', 'More', after(unstored)))).toBe(NOT_FOUND);
    expect(await refused(ask(openai, 'claude', 'More', after(await ask(openai, 'gpt', 'Hi'))))).toBe(NOT_FOUND);
    expect(await refused(ask(openai, 'claude', 'Hi', { _sluice_history: { added: 1 } }))).toBe('400 invalid_value');
  });

  test('a budget must have room for the whole conversation', async () => {
    const team = await newTeam();
    const [rich, poor] = [await tenant(d, { team }), await tenant(d, { team, budget: { usd: 1, period: 'day' } })];
    const long = await ask(rich.openai, 'claude', 'word '.repeat(4000));
    expect(await refused(ask(poor.openai, 'claude', 'Hi'))).toBe('accepted');
    expect(await refused(ask(poor.openai, 'claude', 'Hi', after(long)))).toBe('429 insufficient_quota');
  });

  test.each([
    ['guards-input', false],
    ['guards-output', false],
    ['guards-output', true],
  ])('what %s redacted stays redacted (stream: %s)', async (model, stream) => {
    const { openai } = await newTenant();
    const request = { model, input: `[fake: echo=1] Write to ${EMAIL}` };
    const one = await (stream ? openai.responses.stream(request).finalResponse() : openai.responses.create(request));
    expect((await openai.responses.retrieve(one.id)).output_text).toContain('[EMAIL]');
    await ask(openai, 'claude', 'More', after(one));
    const turns = JSON.parse(sent(claude)).messages.slice(model === 'guards-input' ? 0 : 1);
    expect(JSON.stringify(turns)).toContain('[EMAIL]');
    expect(JSON.stringify(turns)).not.toContain(EMAIL);
  });

  test('a reference to a redacted item gets the redacted item', async () => {
    const { openai } = await newTenant();
    const { output } = await ask(openai, 'guards-output', `[fake: echo=1] Write to ${EMAIL}`);
    const turn = { role: 'user', content: 'Hi' };
    await ask(openai, 'claude', [turn, { type: 'item_reference', id: output[0].id }, turn]);
    expect([sent(claude).includes('[EMAIL]'), sent(claude).includes(EMAIL)]).toEqual([true, false]);
  });

  test("a key's guardrails read the history that another key left", async () => {
    const team = await newTeam();
    const [open, strict] = [await tenant(d, { team }), await tenant(d, { team, guardrails: ['pii'] })];
    const one = await ask(open.openai, 'mixed', `[fake: echo=1] Write to ${EMAIL}`);
    await ask(strict.openai, 'mixed', 'More', after(one));
    expect(sent(gpt)).toContain('[EMAIL]');
    expect(sent(gpt)).not.toContain(EMAIL);
    const two = await ask(open.openai, 'claude', `[fake: echo=1] Write to ${EMAIL}`);
    expect((await strict.openai.responses.retrieve(two.id)).output_text).toContain('[EMAIL]');
  });

  test('the cache serves a response only while its history is there', async () => {
    const { openai } = await newTenant();
    const one = await ask(openai, 'cached', 'One');
    const two = await ask(openai, 'cached', 'Two', after(one));
    expect((await ask(openai, 'cached', 'One')).id).toBe(one.id);
    expect((await ask(openai, 'cached', 'Two', after(one))).id).toBe(two.id);
    await openai.responses.delete(one.id);
    expect(await refused(ask(openai, 'cached', 'Two', after(one)))).toBe(NOT_FOUND);
    expect((await ask(openai, 'cached', 'One')).id).not.toBe(one.id);
  });

  test("a compaction is a provider's own where the provider has the route", async () => {
    const { openai } = await newTenant();
    const { data, response } = await openai.responses.compact({ model: 'gpt', input: 'Hi' }).withResponse();
    expect(gpt.seen.at(-1)!.url).toBe('/v1/responses/compact');
    expect(await d.row(response)).toMatchObject({ endpoint: 'compact', input_tokens: data.usage.input_tokens });
    expect(await refused(ask(openai, 'gpt', [...data.output, { role: 'user', content: 'More' }]))).toBe('accepted');
  });

  test('elsewhere it is a billed summary, which any target can continue from', async () => {
    const { openai, first } = await newTenant();
    const one = await ask(openai, 'claude', 'Remember cobalt');
    const { data, response } = await first.openai.responses.compact({ model: 'claude', ...after(one) }).withResponse();
    expect(sent(claude)).toMatch(/Remember cobalt.*summary/);
    expect(data).toMatchObject({ object: 'response.compaction', output: [{ type: 'compaction' }] });
    expect(await d.row(response)).toMatchObject({ endpoint: 'compact', input_tokens: data.usage.input_tokens });
    for (const [model, fake] of [['claude', claude] as const, ['gpt', gpt] as const]) {
      await ask(openai, model, [...data.output, { role: 'user', content: 'More' }]);
      expect(sent(fake)).toContain(`this summary:\\n\\n${one.output_text}`);
    }
  });

  test('a compaction fails without a whole summary, and guardrails read the summary in an item', async () => {
    const { openai } = await newTenant();
    const compact = (fields: object) => refused(openai.responses.compact({ model: 'claude', ...fields }));
    expect(await compact({ input: '[fake: tokens=50]', max_output_tokens: 16 })).toBe('502 compaction_failed');
    expect(await compact({ input: 'Hi', stream: true })).toBe('400 unsupported_request');
    expect(await compact({})).toBe('400 missing_field');
    const encrypted_content = `sluice.c1.${Buffer.from(`Write to ${EMAIL}`).toString('base64url')}`;
    await ask(openai, 'guards-input', [{ type: 'compaction', encrypted_content }]);
    expect(sent(claude)).toContain('Write to [EMAIL]');
  });

  test.each(['claude', 'gpt'])('a conversation gains the turns of %s, streamed or not', async (model) => {
    const { openai, first } = await newTenant();
    const { id } = await first.openai.conversations.create({ items: [{ role: 'user', content: 'Zero' }] });
    const one = await openai.responses.stream({ model, input: 'One', conversation: id }).finalResponse();
    expect((await first.openai.responses.retrieve(one.id)).output_text).toBe(one.output_text);
    await ask(first.openai, model, 'Unstored', { conversation: id, store: false });
    expect(await refused(ask(openai, model, '[fake: status=400]', { conversation: id }))).toMatch(/^400/);
    await ask(first.openai, model, 'Two', { conversation: { id } });
    expect(sent(model === 'gpt' ? gpt : claude)).toMatch(/Zero.*One.*Two/);
    expect(sent(model === 'gpt' ? gpt : claude)).not.toMatch(/sluice|conversation|Unstored/);
    const { data } = await openai.conversations.items.list(id, { order: 'asc' });
    expect(data.map((item: any) => item.content[0].text)).toEqual([
      'Zero',
      'One',
      one.output_text,
      'Two',
      one.output_text,
    ]);
  });

  test('a conversation and its items are edited, by their own tenant only', async () => {
    const [{ openai, first }, { openai: theirs }] = [await newTenant(), await newTenant()];
    const { conversations } = openai;
    const { id } = await conversations.create();
    const say = (...texts: string[]) => ({ items: texts.map((content) => ({ role: 'user' as const, content })) });
    const added = await first.openai.conversations.items.create(id, say('Same', 'Same'));
    const [item, other] = added.data.map((each) => each.id!) as [string, string];
    const within = { conversation_id: id };
    const attempts = [
      theirs.conversations.retrieve(id),
      theirs.conversations.update(id, { metadata: {} }),
      theirs.conversations.delete(id),
      theirs.conversations.items.list(id),
      theirs.conversations.items.create(id, say('Hi')),
      theirs.conversations.items.retrieve(item, within),
      theirs.conversations.items.delete(item, within),
      ask(theirs, 'gpt', 'Hi', { conversation: id }),
      ask(openai, 'gpt', 'Hi', { conversation: 'conv_of_a_provider' }),
    ];
    expect(new Set(await Promise.all(attempts.map(refused)))).toEqual(new Set(['404 conversation_not_found']));
    await conversations.update(id, { metadata: { topic: 'a' } });
    expect(await first.openai.conversations.retrieve(id)).toMatchObject({ id, metadata: { topic: 'a' } });
    expect(await conversations.items.retrieve(item, within)).toEqual(added.data[0]);
    await conversations.items.delete(item, within);
    expect(await refused(conversations.items.retrieve(item, within))).toBe('404 item_not_found');
    expect((await conversations.items.list(id)).data.map((each) => each.id)).toEqual([other]);
    expect(await refused(conversations.items.create(id, say(...Array(21).fill('Hi'))))).toBe('400 invalid_value');
    expect(await refused(conversations.items.create(id, say('x'.repeat(5 << 20))))).toBe('400 history_too_long');
    await conversations.delete(id);
    expect(await refused(first.openai.conversations.retrieve(id))).toBe('404 conversation_not_found');
  });

  test('items that are added at the same time are all kept', async () => {
    const { openai, first } = await newTenant();
    const { id } = await openai.conversations.create();
    const add = (i: number) =>
      (i % 2 ? openai : first.openai).conversations.items.create(id, { items: [{ role: 'user', content: `${i}` }] });
    await Promise.all([...Array(10).keys()].map(add));
    expect((await openai.conversations.items.list(id)).data).toHaveLength(10);
  });

  test('a turn that is too large to keep is delivered, and cannot be continued', async () => {
    const { openai } = await newTenant();
    const large = await ask(openai, 'claude', 'Hi', { metadata: { pad: 'x'.repeat(5 << 20) } });
    expect(await refused(ask(openai, 'claude', 'More', after(large)))).toBe(NOT_FOUND);
  });

  if (history_days !== undefined)
    test('history outlives a restart', async () => {
      const team = await newTeam();
      expect(await d.admin(`GET teams/${team}`)).toMatchObject({ history_days });
      const { key, openai } = await tenant(d, { team });
      const one = await ask(openai, 'claude', 'Before');
      await d.restart('SIGKILL');
      await ask(sdkClients(d.last.url, key).openai, 'claude', 'After', after(one));
      expect(sent(claude)).toMatch(/Before.*After/);
    });
}
