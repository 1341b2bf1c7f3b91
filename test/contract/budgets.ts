import { createServer } from 'node:http';
import { Deployment, bearer, type Backend } from '../support/deployment';
import { HELLO, refusal } from '../support/gateway';
import { Upstream, answer, listen, status } from '../support/upstream';
import { eventually, gate } from '../support/wait';

const SECRET = `whsec_${Buffer.from('a secret for webhooks in tests').toString('base64')}`;
/** Only output has a price, so an answer of 5 tokens costs $0.01, and a cap of 5 reserves as much. */
const PRICE = { input: 0, output: 2000 };
const CAP = { max_tokens: 5 };

export function budgetsContract(backend: Backend) {
  let upstream: Upstream;
  let d: Deployment;
  const hooks: { path: string; headers: any; text: string; status: number }[] = [];
  const budgeted = (usd: number, more: object = {}) => d.key({ budget: { usd, period: 'total', ...more } });
  const inTurn = async (count: number, key: string, model = 'm', fields: object = CAP) => {
    const outcomes = [];
    for (let i = 0; i < count; i++) outcomes.push(await d.outcome(key, model, fields, d.replicas[i % 2]));
    return outcomes;
  };

  beforeAll(async () => {
    upstream = await Upstream.start();
    const receiver = createServer((request, response) => {
      void request.toArray().then((pieces) => {
        // Every message fails the first time.
        const code =
          hooks.some(({ headers }) => headers['webhook-id'] === request.headers['webhook-id']) || hooks.length > 40
            ? 204
            : 500;
        hooks.push({
          path: request.url!,
          headers: request.headers,
          text: Buffer.concat(pieces).toString(),
          status: code,
        });
        response.writeHead(code).end();
      });
    });
    const origin = `http://127.0.0.1:${await listen(receiver)}`;
    const to = (provider: string, price?: object) => ({ provider, model: '*', price });
    const models = {
      '*': { targets: [to('a', PRICE)] },
      'free/*': { targets: [to('a', { input: 0, output: 0 })] },
      'unpriced/*': { targets: [to('a')] },
      'mixed/*': { targets: [to('a'), to('b', PRICE)] },
      'dearer/*': { max_attempts: 2, targets: [to('a', PRICE), to('b', { input: 0, output: 20_000 })] },
    };
    const env = {
      SLUICE_ALERT_WEBHOOK_URL: `${origin.replace('//', '//user:p%40ss@')}/alert`,
      SLUICE_EXPORT_WEBHOOK_URL: `${origin}/export`,
      SLUICE_WEBHOOK_SECRET: SECRET,
    };
    d = await Deployment.start(backend, {
      config: { ...upstream.config, models },
      env: { ...env, SLUICE_RESERVED_OUTPUT_TOKENS: '2' },
    });
  });
  afterAll(() => d.stop());

  test('a budget is spent to the last cent, and then refuses in a way that no SDK retries', async () => {
    const { id, key } = await budgeted(0.03);
    expect(await inTurn(4, key)).toEqual(['ok', 'ok', 'ok', '429 insufficient_quota']);
    const reply = await d.last.chat('m', CAP, bearer(key));
    expect([reply.headers.get('x-should-retry'), reply.headers.get('retry-after')]).toEqual(['false', null]);
    expect(await refusal(reply)).toMatchObject({
      type: 'insufficient_quota',
      message: expect.stringMatching(/\$0\.03 in total, and has spent \$0\.03/),
    });
    expect(await d.outcome(key, 'free/m')).toBe('ok');
    expect((await d.last.send('/v1/messages/count_tokens', { model: 'm', messages: HELLO }, bearer(key))).status).toBe(
      200,
    );
    await d.admin(`PATCH keys/${id}`, { budget: { usd: 0.04, period: 'total' } });
    await eventually(async () => expect(await d.outcome(key, 'm', CAP)).toBe('ok'));
    expect(await inTurn(1, key)).toEqual(['429 insufficient_quota']);
    await eventually(async () =>
      expect((await d.admin(`GET keys/${id}`)).budget).toMatchObject({ spent_usd: 0.04, resets_at: null }),
    );
  });

  test("a burst reserves no more than a team's budget, and what a failure reserved comes back", async () => {
    const team = await d.team({ budget: { usd: 0.05, period: 'month' } });
    const keys = [await d.key({ team }), await d.key({ team })];
    const { open, opened } = gate();
    const lane = upstream.lane(async (response, call) => (await opened, status(400)(response, call)));
    const burst = Array.from({ length: 30 }, (_, i) =>
      d.outcome(keys[i % 2].key, lane.model, CAP, d.replicas[(i >> 1) % 2]),
    );
    await eventually(async () => {
      const open = await Promise.all(d.replicas.map((replica) => replica.metric('sluice_requests_in_flight')));
      expect([lane.calls.length, open.reduce((sum, count) => sum + count)]).toEqual([5, 30]);
    });
    open();
    expect(await Promise.all(burst)).toEqual(Array(30).fill('400 null'));
    expect(await inTurn(6, keys[0].key)).toEqual([...Array(5).fill('ok'), '429 insufficient_quota']);
  });

  test('requests that waited for reservations are refused once the budget is spent', async () => {
    const { id, key } = await budgeted(0.05);
    const burst = Array.from({ length: 20 }, (_, i) => d.outcome(key, 'm', CAP, d.replicas[i % 2]));
    expect((await Promise.all(burst)).sort()).toEqual([
      ...Array(15).fill('429 insufficient_quota'),
      ...Array(5).fill('ok'),
    ]);
    await d.usage(`key_id=${id}`, { requests: 5, cost_usd: 0.05 });
  });

  test('requests that all need more for a more expensive fallback do not wait for each other for ever', async () => {
    const { key } = await budgeted(0.105);
    const { open, opened } = gate();
    const lane = upstream.lane({ a: async (response, call) => (await opened, status(500)(response, call)), b: answer });
    const both = [0, 1].map(() => d.outcome(key, `dearer/${lane.model}`, CAP));
    await eventually(() => expect(lane.order()).toBe('aa'));
    open();
    expect((await Promise.all(both)).sort()).toEqual(['429 budget_reserved', 'ok']);
  });

  test('with no cap, a request is refused if the budget cannot pay for the usual length of each choice', async () => {
    const { key } = await budgeted(0.005);
    const lane = upstream.lane();
    expect(await d.outcome(key, lane.model, { n: 2 })).toBe('429 insufficient_quota');
    expect([await d.outcome(key, lane.model), lane.calls[0]!.body.max_tokens]).toEqual(['ok', 2]);
  });

  test.each([1e15, 1e300])('a cap of %d is refused, and leaves nothing reserved', async (cap) => {
    const { key } = await budgeted(0.01);
    expect([await d.outcome(key, 'm', { max_tokens: cap }), ...(await inTurn(1, key))]).toEqual([
      '429 insufficient_quota',
      'ok',
    ]);
  });

  test('a budget reaches no target without a price, nor models that the provider would choose', async () => {
    const { key } = await budgeted(1);
    const lane = upstream.lane();
    expect(await refusal(d.last.chat(`unpriced/${lane.model}`, CAP, bearer(key)))).toMatchObject({
      status: 403,
      code: 'model_not_priced',
      message: expect.stringContaining('no price'),
    });
    expect(await d.outcome(key, lane.model, { models: ['dear'] })).toBe('403 model_not_allowed');
    expect([await d.outcome(key, `mixed/${lane.model}`), lane.order()]).toEqual(['ok', 'b']);
  });

  test('a more expensive fallback is tried only if the budget can pay for it', async () => {
    const [poor, rich] = [await budgeted(0.05), await budgeted(0.11)];
    const [first, second] = [
      upstream.lane({ a: status(500), b: answer }),
      upstream.lane({ a: status(500), b: answer }),
    ];
    expect([await d.outcome(poor.key, `dearer/${first.model}`, CAP), first.order()]).toEqual([
      '502 provider_error',
      'aa',
    ]);
    expect([await d.outcome(rich.key, `dearer/${second.model}`, CAP), second.order()]).toEqual(['ok', 'ab']);
    expect(await inTurn(2, rich.key)).toEqual(['ok', '429 insufficient_quota']);
  });

  test("a change to a budget's amount keeps its alerts", async () => {
    const { id } = await budgeted(1, { alerts: [10, 50] });
    const alertsAfter = async (budget: object) => (await d.admin(`PATCH keys/${id}`, { budget })).budget.alerts;
    expect(await alertsAfter({ usd: 2, period: 'day' })).toEqual([10, 50]);
    expect(await alertsAfter({ usd: 2, period: 'day', alerts: null })).toEqual([80]);
  });

  test('alerts come once each, and rows are exported, signed and through failures', async () => {
    const { id, key } = await budgeted(0.02, { alerts: [50, 100] });
    await inTurn(6, key);
    const delivered = (path: string) =>
      Promise.all(
        hooks
          .filter((hook) => hook.path === path && hook.status === 204 && hook.text.includes(id))
          .map(({ text, headers }) => d.first.openai.webhooks.unwrap(text, headers, SECRET) as Promise<any>),
      );
    await eventually(async () => {
      const alerts = await delivered('/alert');
      expect(alerts.map(({ type, data }) => `${type} ${data.percent}`).sort()).toEqual([
        'budget.refused null',
        'budget.threshold 100',
        'budget.threshold 50',
      ]);
      expect(alerts[0].data).toMatchObject({ holder: 'key', id, budget_usd: 0.02, period: 'total' });
      const rows = (await delivered('/export')).flatMap(({ data }) => data).filter(({ key_id }) => key_id === id);
      expect(rows.sort((a, b) => (a.id < b.id ? 1 : -1))).toEqual((await d.admin(`GET requests?key_id=${id}`)).data);
      expect(rows).toHaveLength(2);
    }, 50_000);
    expect(hooks.filter((hook) => hook.status === 500)).not.toEqual([]);
    expect(hooks.find(({ path }) => path === '/alert')!.headers.authorization).toBe(`Basic ${btoa('user:p@ss')}`);
  }, 60_000);

  test('a budget counts what was spent before it was set, and before a crash', async () => {
    const { id, key } = await d.key();
    await inTurn(2, key);
    await d.usage(`key_id=${id}`, { requests: 2 });
    await d.admin(`PATCH keys/${id}`, { budget: { usd: 0.04, period: 'week' } });
    expect(await inTurn(1, key)).toEqual(['ok']);
    await d.restart('SIGKILL');
    expect(await inTurn(2, key)).toEqual(['ok', '429 insufficient_quota']);
  });

  test('budgets that are first read together each get their own spend', async () => {
    const keys = await Promise.all(Array.from({ length: 12 }, () => d.key()));
    const hasSpent = (i: number) => i % 3 === 0;
    for (const [i, { id, key }] of keys.entries()) {
      if (hasSpent(i)) await inTurn(1, key);
      await d.usage(`key_id=${id}`, { requests: Number(hasSpent(i)) });
      await d.admin(`PATCH keys/${id}`, { budget: { usd: 0.01, period: i % 2 ? 'month' : 'total' } });
    }
    expect((await Promise.all(keys.map(({ key }) => inTurn(1, key)))).flat()).toEqual(
      keys.map((_, i) => (hasSpent(i) ? '429 insufficient_quota' : 'ok')),
    );
  });
}
