import { CENT_PRICE, cents, spendCent, spendCents } from '../support/cents';
import { Deployment } from '../support/deployment';
import { Upstream } from '../support/upstream';
import { eventually, sleep } from '../support/wait';
import { sharedBackend } from './shared-backend';

const { backend } = sharedBackend();
const BUSY = Array.from({ length: 120 }, (_, i) => `sk-one-of-many-busy-keys-${i}`);

let d: Deployment;
let isRunning = true;
let traffic: Promise<unknown>;
let [sent, rounds] = [0, 0];

/** Creates a key whose budget every replica has read, and which is far from its limit. */
async function knownKey(fields: object = {}) {
  const key = await d.key({ budget: cents(20), ...fields });
  expect(await spendCents(d, 2, key.key)).toEqual(['a', 'a']);
  return key;
}

beforeAll(async () => {
  const upstream = await Upstream.start();
  const config = {
    providers: { a: upstream.provider('a') },
    models: { m: { targets: [{ provider: 'a', model: 'real', price: CENT_PRICE }] } },
    teams: { busy: {} },
    keys: Object.fromEntries(BUSY.map((key, i) => [`busy-${i}`, { key, team: 'busy', budget: cents(100_000) }])),
  };
  d = await Deployment.start(backend, { config });
  traffic = (async () => {
    for (; isRunning; rounds++, await sleep(500))
      for (const replica of d.replicas) {
        const outcomes = await Promise.all(BUSY.map((key) => spendCent(replica, key)));
        sent += outcomes.filter((outcome) => outcome === 'a').length;
      }
  })();
  // A replica notices at its next refresh, within two seconds, that many budgets are in use.
  await eventually(() => expect(rounds).toBeGreaterThan(0), 20_000);
  await sleep(2500);
}, 60_000);
afterAll(() => ((isRunning = false), traffic.then(() => d.stop())));

describe('with many busy keys', () => {
  test.concurrent('a budget is spent exactly, and raises its alert', async () => {
    const { key, name } = await knownKey();
    const outcomes = await spendCents(d, 25, key);
    expect(outcomes.filter((outcome) => outcome === 'a')).toHaveLength(18);
    await eventually(
      () => expect(d.first.stdout + d.last.stdout).toMatch(new RegExp(`${name}.{1,3} has reached 80%`)),
      20_000,
    );
  });

  test.concurrent('an adjustment reaches the other replica', async () => {
    const { key, id } = await knownKey({ budget: cents(100_000) });
    expect(await d.admin('POST adjustments', { key_id: id, usd: 1000, reason: 'r' })).toMatchObject({ http: 201 });
    await eventually(async () => expect(await spendCent(d.last, key)).toMatch('429 insufficient_quota'));
  });

  test.concurrent('a key that moves to another team keeps what it spent on the other replica', async () => {
    const { key, id } = await knownKey({ team: await d.team() });
    for (let i = 0; i < 18; i++) expect(await spendCent(d.first, key)).toBe('a');
    await d.usage(`key_id=${id}`, { requests: 20 });
    await d.admin(`PATCH keys/${id}`, { team: await d.team() });
    await d.sync();
    await eventually(async () => expect(await spendCent(d.last, key)).toMatch('429 insufficient_quota'));
    await d.usage(`key_id=${id}`, { requests: 20 });
  });
});

test('the ledger has every request of the busy keys', async () => {
  isRunning = false;
  await traffic;
  await d.usage('team=busy', { requests: sent });
});
