import { CENT_PRICE, cents, propagated, spendCent, spendCents } from '../support/cents';
import { Deployment, bearer, type Backend } from '../support/deployment';
import { MASTER_KEY, refusal } from '../support/gateway';
import { Upstream, answer, type Call } from '../support/upstream';
import { eventually, gate } from '../support/wait';

const spent = (account: string) => `429 insufficient_quota ${account}`;

export function companyBudgetsContract(backend: Backend) {
  let upstream: Upstream;
  let d: Deployment;
  let moderations: Call[];
  const create = async (route: string, fields: object) => {
    expect(await d.admin(`POST ${route}`, fields)).toMatchObject({ http: 201 });
    await propagated(d);
  };

  beforeAll(async () => {
    upstream = await Upstream.start();
    const names = ['a', 'first', 'only', 'east', 'west', 'slow', 'small', 'broke', 'unpriced'];
    const to = (provider: string, model = '*') => ({ provider, model, price: CENT_PRICE });
    const judge = upstream.lane();
    moderations = judge.calls;
    const models = {
      judge: { targets: [{ provider: 'broke', model: judge.model, price: { input: 1000 } }] },
      known: { targets: [to('a', 'gpt-4o-mini')] },
      '*': { targets: [to('a')] },
      large: { aliases: ['big'], targets: [to('a', 'real-large')] },
      'large-or-m': { targets: [to('a', 'real-large')], fallbacks: ['m'] },
      'spill/*': { targets: [to('first'), to('a')] },
      'unpriced/*': { targets: [{ provider: 'unpriced', model: '*' }] },
      ...Object.fromEntries(names.slice(2, -1).map((name) => [`${name}/*`, { targets: [to(name)] }])),
    };
    const config = {
      providers: Object.fromEntries(names.map((name) => [name, upstream.provider(name, { raw: true })])),
      guardrails: { judge: { type: 'moderation', model: 'judge', on_failure: 'block' } },
      models,
      tags: {
        declared: { budget: cents(1) },
        empty: { budget: cents(0) },
        'one-model': { budgets: [cents(0, { model: 'large' })] },
        roomy: { budget: { usd: 300, period: 'day' } },
      },
      provider_budgets: {
        broke: { budget: cents(0) },
        first: { budget: cents(2) },
        cloud: { providers: ['east', 'west'], budget: cents(2) },
      },
    };
    d = await Deployment.start(backend, { config, env: { SLUICE_RESERVED_OUTPUT_TOKENS: '2' } });
  });
  afterAll(() => d.stop());

  describe('customers', () => {
    test("each team's customers have their own default budget, which another team cannot spend", async () => {
      const teams = [await d.team({ customer_budget: cents(2) }), await d.team({ customer_budget: cents(1) })];
      const [one, two] = [await d.key({ team: teams[0] }), await d.key({ team: teams[1] })];
      expect(await spendCents(d, 2, two.key, { user: 'acme' })).toEqual(['a', spent('customer:acme')]);
      expect(await spendCents(d, 3, one.key, { user: 'acme' })).toEqual(['a', 'a', spent('customer:acme')]);
      expect([await spendCent(d.last, one.key, { user: 'other' }), await spendCent(d.last, one.key)]).toEqual([
        'a',
        'a',
      ]);
      await eventually(async () =>
        expect(await d.admin(`GET customers/acme?team=${teams[0]}&effective=true`)).toMatchObject({
          budget: { usd: 0.02, spent_usd: 0.02 },
        }),
      );
    });

    test('a record replaces the default, counts earlier spend, and gives way to the default when deleted', async () => {
      const team = await d.team({ customer_budget: cents(1) });
      const { key } = await d.key({ team });
      const user = 'Zoë / a,b {c}?';
      const refused = spent(`customer:${encodeURI(user)}`);
      expect(await spendCents(d, 2, key, { user })).toEqual(['a', refused]);
      await create('customers', { id: user, team, budget: cents(3) });
      expect(await spendCent(d.last, key, { user })).toBe('a');
      expect(await d.admin(`DELETE customers/${encodeURIComponent(user)}?team=${team}`)).toMatchObject({ id: user });
      await propagated(d);
      expect(await spendCents(d, 2, key, { user })).toEqual([refused, refused]);
    });

    test('a record with no team applies in each team separately, unless it is shared', async () => {
      const keys = [await d.key({ team: await d.team() }), await d.key({ team: await d.team() })];
      await create('customers', { id: 'each', budget: cents(1) });
      await create('customers', { id: 'all', budget: cents(3), shared: true });
      for (const { key } of keys)
        expect(await spendCents(d, 2, key, { user: 'each' })).toEqual(['a', spent('customer:each')]);
      expect(await spendCents(d, 2, keys[0].key, { user: 'all' })).toEqual(['a', 'a']);
      expect(await spendCents(d, 2, keys[1].key, { user: 'all' })).toEqual(['a', spent('customer:all')]);
      await eventually(async () => {
        const views = [await d.admin('GET customers/each'), await d.admin('GET customers/all')];
        expect(views.map(({ budget }) => budget.spent_usd)).toEqual([0.01, 0.03]);
      });
    });

    test("a block holds whatever the team's record says, and however long the id is", async () => {
      const team = await d.team();
      const { key } = await d.key({ team });
      const user = '顧客'.repeat(128);
      await create('customers', { id: user, blocked: true });
      await create('customers', { id: user, team, blocked: false });
      expect(await spendCent(d.last, key, { user: `${user} is cut to 256 characters` })).toMatch(
        /^403 customer_blocked/,
      );
      expect(await d.admin(`GET customers/${encodeURIComponent(user)}`)).toMatchObject({ blocked: true });
    });

    test('a default rate limit applies to each customer, and a refused request takes nothing of its key', async () => {
      const { key } = await d.key({ team: await d.team({ customer_limits: { rpm: 1 } }), rpm: 3 });
      const limited = '429 rate_limit_exceeded customer:x';
      expect(await spendCents(d, 4, key, { user: 'x' })).toEqual(['a', limited, limited, limited]);
      expect([await spendCent(d.last, key, { user: 'y' }), await spendCent(d.last, key)]).toEqual(['a', 'a']);
    });

    test("a team sees only its own customers' records", async () => {
      const [team, other] = [await d.team(), await d.team()];
      await create('customers', { id: 'mine', team });
      await create('customers', { id: 'theirs', team: other });
      const { key } = await d.key({ team, role: 'viewer' });
      expect((await d.admin('GET customers', undefined, key)).data).toMatchObject([{ id: 'mine', team }]);
      expect(await d.admin(`GET customers/theirs?team=${other}`, undefined, key)).toMatchObject({ http: 403 });
      expect(await d.admin('GET customers/theirs', undefined, key)).toMatchObject({ http: 404 });
      expect((await d.admin('GET customers?search=thei')).data).toMatchObject([{ id: 'theirs' }]);
    });
  });

  describe('tags', () => {
    test("a request must fit all its tags' budgets, and a refusal takes nothing of the others", async () => {
      await create('tags', { name: 'stored tag', budget: cents(2) });
      const { key } = await d.key({ budget: cents(2) });
      const both = { tags: 'stored tag, declared, unknown' };
      expect(await spendCents(d, 3, key, both)).toEqual(['a', spent('tag:declared'), spent('tag:declared')]);
      expect(await spendCent(d.last, key, { tags: 'stored tag' })).toBe('a');
      expect(await spendCent(d.last, MASTER_KEY, { tags: 'stored tag' })).toBe(spent('tag:stored tag'));
    });

    test('a tag in the config is read-only', async () => {
      expect((await d.admin('PATCH tags/declared', { budget: null })).error.code).toBe('read_only');
    });
  });

  describe('providers', () => {
    test('a spent provider is skipped', async () => {
      expect(await spendCents(d, 4, MASTER_KEY, { model: 'spill/m' })).toEqual(['first', 'first', 'a', 'a']);
    });

    test('a budget can be shared by several providers', async () => {
      const outcomes = [];
      for (const model of ['east/m', 'west/m', 'east/m']) outcomes.push(await spendCent(d.last, MASTER_KEY, { model }));
      expect(outcomes).toEqual(['east', 'west', spent('provider:cloud')]);
    });

    test("a budget for one of a provider's models leaves the others, and counts earlier spend", async () => {
      expect(await spendCent(d.first, MASTER_KEY, { model: 'only/x' })).toBe('only');
      await create('provider-budgets', { name: 'only', budgets: [cents(2, { model: 'x' })] });
      await eventually(async () =>
        expect((await d.admin('GET provider-budgets/only')).budgets[0].spent_usd).toBe(0.01),
      );
      expect(await spendCents(d, 2, MASTER_KEY, { model: 'only/x' })).toEqual(['only', spent('provider:only')]);
      expect(await spendCent(d.last, MASTER_KEY, { model: 'only/y' })).toBe('only');
    });

    test('a request waits for the reservations of others at a provider', async () => {
      await create('provider-budgets', { name: 'slow', budget: cents(5) });
      const { opened, open } = gate();
      const { model, calls } = upstream.lane((response, call) => opened.then(() => answer(response, call)));
      const send = (i: number) => d.replicas[i % d.replicas.length]!.chat(`slow/${model}`, { max_tokens: 20 });
      const replies = [0, 1, 2].map(send);
      await eventually(() => expect(calls).toHaveLength(1));
      open();
      expect((await Promise.all(replies)).map(({ status }) => status).sort()).toEqual([200, 200, 429]);
      expect(calls).toHaveLength(2);
    });

    test("a request with no token cap gets one that fits the provider's budget", async () => {
      await create('provider-budgets', { name: 'small', budget: cents(1) });
      const { model, calls } = upstream.lane();
      expect((await d.last.chat(`small/${model}`)).headers.get('x-sluice-token-cap')).toBe('2');
      expect(calls[0]!.body.max_tokens).toBe(2);
    });

    test('a budget needs a real provider, and refuses a model that has no price', async () => {
      expect((await d.admin('POST provider-budgets', { name: 'frist' })).error.message).toContain('"first"');
      await create('provider-budgets', { name: 'unpriced', budget: cents(5) });
      expect(await spendCent(d.last, MASTER_KEY, { model: 'unpriced/m' })).toBe(
        '403 model_not_priced provider:unpriced',
      );
    });
  });

  describe('no way around a budget', () => {
    const outcome = async (pending: Promise<Response>) => {
      const reply = await pending;
      return `${reply.status} ${((await reply.json()) as any).error?.code} ${reply.headers.get('x-sluice-refused-by')}`;
    };
    const tagged = (tag: string) => bearer(MASTER_KEY, { 'x-sluice-tags': tag });

    /** Sends the rest of a form only once the gateway has had time to act on its start. */
    function transcribe(model: string, headers: object, lateUser = '') {
      const part = (name: string, value: string) =>
        `--b\r\ncontent-disposition: form-data; name=${name}\r\n\r\n${value}\r\n`;
      async function* form() {
        yield Buffer.from(part('model', model) + part('file; filename=a.mp3', 'x'.repeat(50_000)));
        await d.admin('GET organization');
        yield Buffer.from(`${lateUser && part('user', lateUser)}--b--\r\n`);
      }
      return fetch(`${d.last.url}/v1/audio/transcriptions`, {
        ...bearer(MASTER_KEY, { 'content-type': 'multipart/form-data; boundary=b', ...headers }),
        method: 'POST',
        body: form(),
        duplex: 'half',
      });
    }

    test('an upload of unknown size is held to every account, even to a customer that it names last', async () => {
      await create('customers', { id: 'late', blocked: true });
      expect(await outcome(transcribe('broke/m', {}))).toBe(spent('provider:broke'));
      expect(await outcome(transcribe('m', { 'x-sluice-tags': 'empty' }))).toBe(spent('tag:empty'));
      expect(await outcome(transcribe('m', {}, 'late'))).toBe('403 customer_blocked customer:late');
    });

    test('a raw call is refused under any budget, and names its account', async () => {
      const plain = await d.key({ team: await d.team({ customer_budget: cents(1) }), raw_providers: ['a', 'broke'] });
      const budgeted = await d.key({ name: 'k', budget: cents(1), raw_providers: ['a'] });
      const raw = (key: string, headers = {}, provider = 'a') =>
        outcome(d.last.send(`/raw/${provider}/chat/completions`, { model: 'm' }, bearer(key, headers)));
      expect([
        await raw(plain.key, { 'x-sluice-user': 'acme' }),
        await raw(plain.key, { 'x-sluice-tags': 'one-model' }),
        await raw(plain.key, {}, 'broke'),
        await raw(budgeted.key),
      ]).toEqual(
        ['customer:acme', 'tag:one-model', 'provider:broke', 'key:k'].map((by) => `403 raw_not_allowed ${by}`),
      );
      expect(await raw(plain.key)).toMatch(/^200/);
    });

    test('the provider may not choose a model that has a budget', async () => {
      expect(await outcome(d.last.chat('m', { models: ['large'] }, tagged('one-model')))).toBe(
        '403 model_not_allowed tag:one-model',
      );
    });

    test("the gateway's own calls skip a spent provider", async () => {
      const { key } = await d.key({ guardrails: ['judge'] });
      expect(await d.outcome(key)).toBe('503 guardrail_unavailable');
      expect(moderations.length).toBe(0);
    });

    test('a cap that no known model can reach does not reserve a whole shared budget', async () => {
      expect((await d.last.chat('known', { max_tokens: 1e9 }, tagged('roomy'))).status).toBe(200);
    });

    test('a refusal does not tell one team what all teams may spend, or have spent', async () => {
      const { message } = await refusal(d.last.chat('m', { max_tokens: 1e6 }, tagged('roomy')));
      expect(message).toMatch(/^Over the budget: the tag "roomy" has a daily budget that cannot cover this request\./);
      expect(message.match(/\$[\d.]+\d/g)).toEqual(['$2000']);
    });
  });

  describe('several budgets', () => {
    test('the tighter of a day and a month refuses, and says which it is', async () => {
      const { key } = await d.key({ name: 'k', budget: cents(9), budgets: [cents(1, { period: 'day' })] });
      expect(await spendCents(d, 2, key)).toEqual(['a', spent('key:k')]);
      expect((await refusal(d.last.chat('m', { max_tokens: 5 }, bearer(key)))).message).toContain('$0.01 a day');
    });

    test('a budget for one model covers it under every name, and leaves its fallback and other models', async () => {
      const team = await d.team({ budgets: [cents(3, { model: 'real-large' })] });
      const { key } = await d.key({ team });
      for (const model of ['large', 'big', 'real-large']) expect(await spendCent(d.last, key, { model })).toBe('a');
      expect(await spendCent(d.first, key, { model: 'large' })).toBe(spent(`team:${team}`));
      const reply = await d.last.chat('large-or-m', { max_tokens: 5 }, bearer(key));
      expect(reply.headers.get('x-sluice-model')).toBe('m');
      await d.usage(`team=${team}`, { cost_usd: 0.04 });
      expect((await d.admin(`GET teams/${team}`)).budgets).toMatchObject([{ model: 'real-large', spent_usd: 0.03 }]);
    });

    test('a temporary increase applies until it expires', async () => {
      const { id, key } = await d.key({ name: 'k', budget: cents(1) });
      expect(await spendCents(d, 2, key)).toEqual(['a', spent('key:k')]);
      const increase = (expires_at: string) => ({ budget: cents(1, { increase: { usd: 0.02, expires_at } }) });
      expect((await d.admin(`PATCH keys/${id}`, increase('2100-01-01'))).budget.increase.usd).toBe(0.02);
      await propagated(d);
      expect(await spendCent(d.last, key)).toBe('a');
      expect((await d.admin(`PATCH keys/${id}`, increase('2020-01-01'))).budget.increase).toBeUndefined();
      await propagated(d);
      expect(await spendCent(d.last, key)).toBe(spent('key:k'));
    });
  });

  test("the organization's budget counts all earlier spend, holds every key, and survives a crash", async () => {
    await d.restart('SIGTERM');
    const { cost_usd } = await d.admin('GET usage');
    const { key } = await d.key();
    const { budget } = await d.admin('PATCH organization', { budget: { usd: cost_usd + 0.02, period: 'total' } });
    expect(budget.spent_usd).toBe(cost_usd);
    await propagated(d);
    const refused = spent('organization:organization');
    expect(await spendCents(d, 3, key)).toEqual(['a', 'a', refused]);
    await d.restart('SIGKILL');
    expect(await spendCents(d, 2, MASTER_KEY)).toEqual([refused, refused]);
    expect((await d.admin('GET budgets')).data).toContainEqual(expect.objectContaining({ kind: 'organization' }));
    await d.admin('PATCH organization', { budget: null });
    await propagated(d);
    expect(await spendCent(d.last, key, { model: 'spill/m' })).toBe('a');
    expect(await spendCent(d.last, key, { model: 'west/m' })).toBe(spent('provider:cloud'));
    expect(await spendCent(d.last, key, { user: 'all' })).toBe(spent('customer:all'));
  });

  test('a start warns of a stored budget whose provider is gone, and of a JWT team that does not exist', async () => {
    const jwt = { ci: { issuer: upstream.origin, audience: 'sluice', teams: { misspelt: '*' } } };
    await d.restart('SIGKILL', undefined, { config: { ...upstream.config, jwt } });
    await eventually(() => expect(d.first.stdout).toMatch(/budget covers \W+slow\W[^]*to the team \W+misspelt\W/));
  });
}
