import { seriesContract } from '../contract/series';
import { Deployment, EMBEDDED, bearer } from '../support/deployment';
import { startFake } from '../support/fake-deployment';
import { eventually } from '../support/wait';

describe('a series in SQLite', () => seriesContract(EMBEDDED));

let d: Deployment;
const price = { input: 3, output: 15 };

beforeAll(async () => {
  const { config: fake, origin } = await startFake();
  const scripted = (script: string) => ({ ...fake, headers: { 'x-fake': script } });
  const at = (provider: string, model = 'm', more = {}) => ({ provider, model, price, ...more });
  const ordered = (...targets: object[]) => ({ strategy: 'ordered', targets });
  const config = {
    providers: {
      fake,
      down: scripted('status=500'),
      busy: scripted('status=429 retry_after=60'),
      claude: { ...fake, type: 'anthropic', base_url: origin },
    },
    models: {
      m: ordered(at('fake')),
      broken: ordered(at('down'), at('fake')),
      spare: ordered(at('fake'), at('down')),
      limited: { ...ordered(at('busy')), fallbacks: ['m'] },
      once: { ...ordered(at('down', 'once'), at('fake')), max_attempts: 1 },
      claude: ordered(at('claude', 'claude-haiku-4-5'), at('fake')),
      narrow: ordered(at('fake', 'narrow', { quota: { max_concurrent: 1 } })),
      listed: ordered({ provider: 'fake', model: 'gpt-4o', priced_as: 'gpt-4o' }),
      free: ordered({ provider: 'fake', model: 'unheard-of' }),
    },
  };
  d = await Deployment.start(EMBEDDED, {
    config,
    env: { SLUICE_BREAKER_FAILURES: '1', SLUICE_BREAKER_COOLDOWN: '10m' },
  });
});

const rowOf = async (model: string, fields = {}) => d.row(await d.first.chat(model, fields));

describe('a request says which targets it passed over', () => {
  test('one whose breaker is open, unless it was not needed', async () => {
    expect((await rowOf('broken')).skipped).toEqual([]);
    expect((await rowOf('broken')).skipped).toEqual([
      { provider: 'down', model: 'm', reason: 'breaker_open', after_attempts: 0 },
    ]);
    const reply = await d.first.chat('spare');
    expect(Object.keys(await d.first.record(reply)).filter((name) => /skipped|dropped/.test(name))).toEqual([]);
  });

  test('one that asked for a pause, and one for which no attempt was left', async () => {
    await rowOf('limited');
    expect((await rowOf('limited')).skipped).toMatchObject([{ provider: 'busy', reason: 'resting' }]);
    expect((await rowOf('once')).skipped).toMatchObject([
      { provider: 'fake', reason: 'attempts_spent', after_attempts: 1 },
    ]);
  });

  test('one that cannot take it, and what another dropped', async () => {
    expect(await rowOf('claude', { n: 2, seed: 1 })).toMatchObject({
      skipped: [
        { provider: 'claude', reason: 'unsuited', detail: expect.stringContaining('No target of this model takes') },
      ],
      dropped: [],
    });
    expect(await rowOf('claude', { seed: 1, frequency_penalty: 1 })).toMatchObject({
      skipped: [],
      dropped: ['seed', 'frequency_penalty'],
    });
  });

  test("one at its quota, whose queue shows in the models' list", async () => {
    const target = async () => (await d.admin('GET models')).data.find(({ name }: any) => name === 'narrow').targets[0];
    const holder = new AbortController();
    await d.first.chat('narrow', { stream: true, messages: [{ role: 'user', content: '[fake: stall=1]' }] }, holder);
    const waiting = rowOf('narrow');
    await eventually(async () => expect(await target()).toMatchObject({ in_flight: 1, queued: 1 }));
    holder.abort();
    expect((await waiting).skipped).toMatchObject([{ reason: 'quota_reached' }]);
    expect(await target()).toMatchObject({ queued: 0 });
  });
});

test('a cost is split by rate, for the attempt that was billed, and is unknown with no price', async () => {
  const costOf = async (model: string) => d.admin(`GET requests/${(await rowOf(model)).id}/cost`);
  expect((await costOf('m')).charges).toMatchObject([
    {
      attempt: 1,
      cost_usd: 0.000255,
      lines: [
        { item: 'input', quantity: 5, usd_per_million: 3, cost_usd: 0.000015 },
        { item: 'output', quantity: 16, usd_per_million: 15, cost_usd: 0.00024 },
      ],
    },
  ]);
  expect((await costOf('listed')).charges).toMatchObject([
    { lines: [{ usd_per_million: 2.5 }, { usd_per_million: 10 }] },
  ]);
  expect(await costOf('free')).toMatchObject({ cost_usd: null, charges: [{ cost_usd: null, lines: null }] });
});

test('budgets are listed fullest first, and a confined key sees only its own team and itself', async () => {
  const budget = (usd: number) => ({ budget: { usd, period: 'day' } });
  const [small, large] = [await d.team(budget(0.00255)), await d.team(budget(1))];
  const key = await d.key({ team: large, role: 'viewer', ...budget(0.00051) });
  for (const secret of [key.key, (await d.key({ team: small })).key])
    await d.first.chat('m', { max_tokens: 16 }, bearer(secret));
  const listed = async (query: string, secret?: string) =>
    (await d.admin(`GET budgets${query}`, undefined, secret)).data.map(({ id, used }: any) => [
      id,
      Math.round(100 * used),
    ]);
  expect(await listed('?limit=2')).toEqual([
    [key.id, 50],
    [small, 10],
  ]);
  expect(await listed('', key.key)).toEqual([
    [key.id, 50],
    [large, 0],
  ]);
  expect(await d.admin('GET me', undefined, key.key)).toMatchObject({
    id: key.id,
    method: 'key',
    role: 'viewer',
    team: large,
    csrf_token: null,
  });
});
