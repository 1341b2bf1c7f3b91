import { CENT_PRICE, cents, propagated, spendCent, type Ask } from '../support/cents';
import { Deployment } from '../support/deployment';
import { Gateway } from '../support/gateway';
import { Upstream, answer } from '../support/upstream';
import { eventually, sleep } from '../support/wait';
import { PostgresServer } from './postgres-server';
import { startCluster } from './valkey-server';

const ALLOWED = 7;
const KINDS = ['key', 'user', 'member', 'team', 'customer', 'tag', 'provider', 'model', 'organization'] as const;

let upstream: Upstream;
let d: Deployment;
let launch: object;

beforeAll(async () => {
  upstream = await Upstream.start();
  const [postgres, { url }] = await Promise.all([PostgresServer.start(), startCluster()]);
  const names = [...KINDS, 'crash'];
  launch = {
    config: {
      providers: Object.fromEntries(names.map((name) => [name, upstream.provider(name)])),
      models: Object.fromEntries(
        names.map((name) => [`${name}/*`, { targets: [{ provider: name, model: '*', price: CENT_PRICE }] }]),
      ),
    },
    env: { DATABASE_URL: postgres.url, REDIS_URL: url, SLUICE_STORE_TIMEOUT: '10s' },
  };
  d = await Deployment.start({ replicas: 3, fresh: () => ({}) }, launch);
}, 90_000);
afterAll(() => d.stop());

/** Creates one account of every kind, each with a budget. Only the budget of the kind `tight` is small. */
async function chargedToEveryKind(name: string, tight?: string) {
  const budget = (kind: string) => cents(kind === tight ? ALLOWED : 100_000);
  const team = await d.team({
    budget: budget('team'),
    member_budget: budget('member'),
    customer_budget: budget('customer'),
  });
  const user = await d.user({ teams: [team], budget: budget('user'), budgets: [{ ...budget('model'), model: '*' }] });
  const key = await d.key({ team, user: user.id, budget: budget('key') });
  await d.admin('POST tags', { name, budget: budget('tag') });
  await d.admin('POST provider-budgets', { name, budget: budget('provider') });
  const { cost_usd } = await d.admin('GET usage');
  await d.admin('PATCH organization', { budget: { usd: cost_usd + budget('organization').usd, period: 'total' } });
  await propagated(d);
  const { model, calls } = upstream.lane((response, call) => sleep(30).then(() => answer(response, call)));
  const ask: Ask = { model: `${name}/${model}`, user: 'acme', tags: name };
  const spentOfEach = async () => {
    const paths = [`keys/${key.id}`, `users/${user.id}`, `teams/${team}/members/${user.id}`, `teams/${team}`];
    paths.push(`customers/acme?team=${team}&effective=true`, `tags/${name}`, `provider-budgets/${name}`);
    const views = await Promise.all(paths.map((path) => d.admin(`GET ${path}`)));
    const organization = (await d.admin('GET organization')).budget.spent_usd - cost_usd;
    const amounts = [...views.flatMap(({ budget, budgets }) => [budget, ...budgets]).map((one) => one.spent_usd)];
    return [...amounts, organization].map((usd) => Math.round(usd * 100));
  };
  return { key, ask, calls, spentOfEach };
}

test.each(KINDS)(
  'a burst on three replicas spends the budget of a %s exactly, and charges every account',
  async (kind) => {
    const { key, ask, calls, spentOfEach } = await chargedToEveryKind(kind, kind);
    const outcomes = await Promise.all(
      Array.from({ length: 60 }, (_, i) => spendCent(d.replicas[i % 3]!, key.key, ask)),
    );
    const refusals = outcomes.filter((outcome) => outcome !== kind);
    expect([calls.length, refusals.length]).toEqual([ALLOWED, 60 - ALLOWED]);
    for (const refusal of refusals)
      expect(refusal).toMatch(`429 insufficient_quota ${kind === 'model' ? 'user' : kind}:`);
    await eventually(async () => expect(await spentOfEach()).toEqual(KINDS.map(() => ALLOWED)));
  },
);

test('through kill -9, every account has each response that a client got, and nothing that no provider served', async () => {
  const { key, ask, calls, spentOfEach } = await chargedToEveryKind('crash');
  let [answered, isRunning] = [0, true];
  const clients = [0, 1, 2, 0, 1, 2].map(async (i) => {
    while (isRunning) {
      const outcome = await spendCent(d.replicas[i]!, key.key, ask).catch(() => sleep(50));
      if (outcome === 'crash') answered++;
    }
  });
  const flow = (count = answered + 30) => eventually(() => expect(answered).toBeGreaterThan(count), 20_000);
  for (const i of [1, 2]) {
    await flow();
    const old = d.replicas[i]!;
    old.child.kill('SIGKILL');
    await old.exited;
    d.replicas[i] = await Gateway.start({ ...launch, cwd: old.cwd });
  }
  await flow();
  isRunning = false;
  await Promise.all(clients);
  await eventually(async () => {
    const { requests } = await d.admin(`GET usage?key_id=${key.id}`);
    expect(await spentOfEach()).toEqual(KINDS.map(() => requests));
    expect(requests).toBeGreaterThanOrEqual(answered);
    // Each of the two killed replicas had at most two requests open.
    expect([0, 1, 2, 3, 4]).toContain(calls.length - requests);
  });
}, 90_000);
