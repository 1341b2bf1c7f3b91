import { createServer } from 'node:http';
import { CLIENTS, ROUTES, SENTENCE, TOOLS, plainRequest } from '../support/clients';
import { bearer, type Backend, type Deployment } from '../support/deployment';
import { startOn, tenant, type Fake } from '../support/fake-deployment';
import { listen } from '../support/upstream';
import { eventually } from '../support/wait';
import { json } from '../support/wire';

const PRICE = { input: 0, output: 2000 };

/** Texts about cats are near each other, and far from the rest. */
const embedder = createServer((request, response) => {
  void request.toArray().then((pieces) => {
    const { input } = JSON.parse(Buffer.concat(pieces).toString());
    if (input.includes('unembeddable')) return json(response, { error: { message: 'No.' } }, 400);
    const embedding = input.includes('cat') ? [1, input.length / 1000, 0] : [0, 0, 1];
    json(response, { data: [{ index: 0, embedding }], usage: { prompt_tokens: 3, total_tokens: 3 } });
  });
});

export function cacheContract(backend: Backend) {
  let a: Fake, d: Deployment;
  let serial = 0;

  beforeAll(async () => {
    const port = await listen(embedder);
    ({ a, d } = await startOn(backend, (a) => {
      const targets = [{ provider: 'a', model: 'real', price: PRICE }];
      return {
        config: {
          providers: {
            a: a.config,
            claude: { type: 'anthropic', base_url: a.origin, api_key: 'sk-fake' },
            embedder: { type: 'openai-compatible', base_url: `http://127.0.0.1:${port}/v1` },
          },
          models: {
            m: { targets, max_attempts: 1 },
            twin: { targets },
            claude: { targets: [{ provider: 'claude', model: 'real', price: PRICE }] },
            never: { targets, cache: false },
            brief: { targets, cache: { ttl: '300ms' } },
            near: { targets, cache: { semantic: { model: 'embed', timeout: '10s' } } },
            embed: { targets: [{ provider: 'embedder', price: { input: 1000 } }] },
          },
        },
        env: { SLUICE_CACHE_TTL: '10m', SLUICE_CACHE_SIZE: '1MiB', SLUICE_BREAKER_FAILURES: '100' },
      };
    }));
  });

  afterEach(() => Promise.all(d.replicas.map((replica) => replica.expectIdle())));

  /** On each replica in turn. */
  async function ask(key: string, prompt: string, { model = 'm', fields = {}, headers = {} } = {}) {
    const replica = d.replicas[serial++ % d.replicas.length]!;
    const reply = await replica.send(ROUTES.chat, plainRequest('chat', model, prompt, fields), bearer(key, headers));
    return { reply, text: await reply.text(), cache: reply.headers.get('x-sluice-cache') };
  }
  const cacheOf = async (...given: Parameters<typeof ask>) => (await ask(...given)).cache;

  const CASES = CLIENTS.flatMap((client) =>
    ['m', 'claude'].flatMap((model) => [false, true].map((stream) => [client, model, stream] as const)),
  );

  test.each(CASES)(
    '%s from %s, stream %s: the second answer is the first, at no cost',
    async (client, model, stream) => {
      const me = await tenant(d);
      const before = a.seen.length;
      const first = await me.first[client]({ model, stream, prompt: 'Hi' });
      const second = await me[client]({ model, stream, prompt: 'Hi' });
      expect([first.text, second.raw, a.seen.length - before]).toEqual([SENTENCE, first.raw, 1]);
      await d.usage(`key_id=${me.id}`, {
        requests: 2,
        cache_hits: 1,
        cost_usd: 0.032,
        saved_usd: 0.032,
        output_tokens: 16,
      });
    },
  );

  test('a hit says so in its headers, its row and the metrics', async () => {
    const { key } = await d.key();
    const [miss, hit] = [await ask(key, 'Hi'), await ask(key, 'Hi')];
    expect([miss.cache, hit.cache, hit.text]).toEqual(['miss', 'hit', miss.text]);
    expect(Object.fromEntries(hit.reply.headers)).toMatchObject({ age: expect.any(String), 'x-sluice-cost-usd': '0' });
    expect(await d.row(hit.reply)).toMatchObject({ cache: 'hit', cost_usd: 0, saved_usd: 0.032, attempts: [] });
    expect(await d.last.metric('sluice_cache_saved_usd_total')).toBeGreaterThan(0);
  });

  test("a team's keys share responses, and nobody else gets them", async () => {
    const [team, other] = [await d.team(), await d.team()];
    const outcomes = [];
    for (const fields of [{ team }, { team }, { team: other }, {}, {}])
      outcomes.push(await cacheOf((await d.key(fields)).key, 'Shared'));
    expect(outcomes).toEqual(['miss', 'hit', 'miss', 'miss', 'miss']);
  });

  test("a response is no way around a key's models or guardrails", async () => {
    const team = await d.team();
    const keyWith = async (fields: object) => (await d.key({ team, ...fields })).key;
    const prompt = '[fake: calls=1 args=eyJ0byI6ImFubkBleGFtcGxlLmNvbSJ9]';
    const options = { fields: { tools: [{ type: 'function', function: { name: 'mail' } }] } };
    expect((await ask(await keyWith({}), prompt, options)).text).toContain('ann@example.com');
    expect((await ask(await keyWith({ models: ['twin'] }), prompt, options)).reply.status).toBe(403);
    const guarded = await keyWith({ guardrails: ['pii'] });
    for (const cache of ['miss', 'hit'])
      expect(await ask(guarded, prompt, options)).toMatchObject({ cache, text: expect.stringContaining('[EMAIL]') });
  });

  test('any difference in the request is a miss', async () => {
    const { key } = await d.key();
    const variants = [
      {},
      { model: 'twin' },
      { fields: { temperature: 0.5 } },
      { fields: { next_years_field: 1 } },
      { fields: { stream: true } },
      { headers: { 'openai-beta': 'x' } },
    ];
    for (const expected of ['miss', 'hit'])
      for (const variant of variants) expect([variant, await cacheOf(key, 'Hi', variant)]).toEqual([variant, expected]);
    expect(await cacheOf(key, 'Hi', { model: 'never' })).toBeNull();
  });

  test.each([
    ['status=500', false],
    ['status=400', false],
    ['cut=3 pace=10', true],
    ['error=3 pace=10', true],
    ['tokens=30000', false],
    ['tokens=3000', true],
  ])('a response with %s, stream %s, is not stored', async (script, stream) => {
    const { key } = await d.key();
    for (let i = 0; i < 2; i++) expect(await cacheOf(key, `[fake: ${script}]`, { fields: { stream } })).toBe('miss');
  });

  test.each([false, true])('identical requests at once share one call, stream %s', async (stream) => {
    const { key } = await d.key();
    const before = a.seen.length;
    const all = await Promise.all(
      Array.from({ length: 8 }, () => ask(key, '[fake: latency=300]', { fields: { stream } })),
    );
    expect([a.seen.length - before, new Set(all.map(({ text }) => text)).size]).toEqual([1, 1]);
    expect(all.filter(({ cache }) => cache === 'hit')).toHaveLength(7);
  });

  test('when the one that leads leaves, those that wait still get a response', async () => {
    const { key } = await d.key();
    const [leaving, before, prompt] = [new AbortController(), a.seen.length, '[fake: latency=600]'];
    const leader = d.first.send(ROUTES.chat, plainRequest('chat', 'm', prompt), {
      ...bearer(key),
      signal: leaving.signal,
    });
    await eventually(() => expect(a.seen).toHaveLength(before + 1));
    const followers = Promise.all([ask(key, prompt), ask(key, prompt)]);
    await d.first.metric('sluice_requests_in_flight');
    leaving.abort();
    await expect(leader).rejects.toThrow();
    expect((await followers).map(({ cache }) => cache).sort()).toEqual(['hit', 'miss']);
  });

  test('Cache-Control is honoured', async () => {
    const { key } = await d.key();
    const outcomes = [];
    for (const given of ['only-if-cached', 'No-Store', '', 'max-age=60', 'max-age=0', 'no-cache', 'only-if-cached']) {
      const { reply, cache } = await ask(key, 'Hi', { headers: { 'cache-control': given } });
      outcomes.push(`${reply.status} ${cache}`);
    }
    expect(outcomes).toEqual(['504 miss', '200 miss', '200 miss', '200 hit', '200 miss', '200 miss', '200 hit']);
  });

  test('a response expires, and the oldest make room', async () => {
    const { key } = await d.key();
    const ifCached = { 'cache-control': 'only-if-cached' };
    await ask(key, 'Hi', { model: 'brief' });
    await eventually(async () => expect(await cacheOf(key, 'Hi', { model: 'brief', headers: ifCached })).toBe('miss'));
    const prompts = Array.from({ length: 60 }, (_, i) => `${i} [fake: tokens=9000]`);
    for (const prompt of prompts) await ask(key, prompt);
    const kept = [];
    for (const prompt of prompts) kept.push((await cacheOf(key, prompt, { headers: ifCached })) === 'hit');
    expect(kept.at(-1)).toBe(true);
    expect(kept.filter(Boolean).length).toBeLessThan(25);
  });

  test('an admin purges a team, a key, a model or all, and a team admin only its team', async () => {
    const team = await d.team();
    const [member, loner] = [await d.key({ team, role: 'team_admin' }), await d.key()];
    const places = [
      [member.key, 'm'],
      [loner.key, 'm'],
      [loner.key, 'twin'],
    ];
    const after = async (query: string, expected: string[], key?: string) => {
      await eventually(async () => {
        for (const replica of [...d.replicas, ...d.replicas])
          for (const [key, model] of places) await d.outcome(key, model, {}, replica);
      });
      expect(await d.admin(`DELETE cache${query}`, undefined, key)).toMatchObject({ http: 200 });
      for (const replica of d.replicas) {
        const look = async ([key, model]: string[]) =>
          (await replica.chat(model!, {}, bearer(key!, { 'cache-control': 'only-if-cached' }))).headers.get(
            'x-sluice-cache',
          );
        await eventually(async () => expect(await Promise.all(places.map(look))).toEqual(expected));
      }
    };
    await after(`?team=${team}`, ['miss', 'hit', 'hit']);
    await after(`?key_id=${loner.id}`, ['hit', 'miss', 'miss']);
    await after('?model=twin', ['hit', 'hit', 'miss']);
    await after('', ['miss', 'hit', 'hit'], member.key);
    await after('', ['miss', 'miss', 'miss']);
    for (const query of [`team=${await d.team()}`, `key_id=${loner.id}`, 'model=m'])
      expect([403, 404]).toContain((await d.admin(`DELETE cache?${query}`, undefined, member.key)).http);
    expect((await d.admin('GET audit')).data).toContainEqual(expect.objectContaining({ action: 'cache.purge' }));
    // Replicas share answers again once each has heard of the last purge.
    await eventually(async () => {
      const prompt = `After ${serial}`;
      expect([await cacheOf(loner.key, prompt), await cacheOf(loner.key, prompt)]).toEqual(['miss', 'hit']);
    });
  });

  describe('by meaning', () => {
    const near = { model: 'near' };

    test.each(CLIENTS)('%s: a near question is a hit, and the embeddings are billed to the caller', async (client) => {
      const me = await tenant(d, { models: ['near'] });
      const before = a.seen.length;
      await me.first[client]({ ...near, stream: true, prompt: 'Is a cat a pet?' });
      expect((await me[client]({ ...near, stream: true, prompt: 'Are cats pets?' })).text).toBe(SENTENCE);
      expect(a.seen.length - before).toBe(1);
      await d.usage(`key_id=${me.id}`, { cache_hits: 1, cost_usd: 0.038 });
      const { data } = await d.admin(`GET requests?key_id=${me.id}`);
      const hit = data.find(({ cache }: any) => cache === 'hit');
      expect(hit.cache_similarity).toBeGreaterThan(0.95);
      expect(data).toContainEqual(expect.objectContaining({ endpoint: 'embeddings', parent_id: hit.id }));
    });

    test('all else must match, and tools rule it out', async () => {
      const [me, other] = [await tenant(d), await tenant(d)];
      const before = a.seen.length;
      const asked = { ...near, stream: false };
      await me.chat({ ...asked, prompt: 'cat' });
      await me.chat({ ...asked, prompt: 'dog' });
      await me.chat({ ...asked, prompt: 'cats', system: 'Be brief' });
      await me.chat({ ...asked, prompt: 'cats', maxTokens: 99 });
      await other.chat({ ...asked, prompt: 'cats' });
      for (const prompt of ['cat', 'cats']) await me.chat({ ...asked, prompt, tools: TOOLS });
      for (const prompt of ['cat', 'cats']) await me.chat({ ...asked, prompt, image: true });
      expect(a.seen.length - before).toBe(9);
    });

    test('an embedding that fails is a miss, and an exact match still hits', async () => {
      const { key } = await d.key();
      for (const cache of ['miss', 'hit'])
        expect(await ask(key, 'unembeddable', near)).toMatchObject({ cache, reply: { status: 200 } });
    });
  });

  test('embeddings and completions are cached too', async () => {
    const { openai, id } = await tenant(d);
    for (let i = 0; i < 2; i++) {
      await openai.embeddings.create({ model: 'm', input: 'Hi', dimensions: 8 });
      await openai.completions.create({ model: 'm', prompt: 'Hi' });
    }
    expect(await d.usage(`key_id=${id}`, { requests: 4 })).toMatchObject({ cache_hits: 2 });
  });
}
