import { ROUTES, TOOLS, sdkClients } from '../support/clients';
import { Fleet, target } from '../support/fleet';
import { Gateway, MASTER_KEY, body } from '../support/gateway';
import { Upstream, answer, hang } from '../support/upstream';
import { eventually } from '../support/wait';
import { as, countAdmitted, keysWith, storeIs } from './replicas';
import { ValkeyServer } from './valkey-server';

let upstream: Upstream;
beforeAll(async () => (upstream = await Upstream.start()));

async function start(config: object, env: object = {}) {
  const valkey = await ValkeyServer.start();
  const launch = () =>
    Gateway.start({
      config: { ...upstream.config, ...config },
      env: { REDIS_URL: valkey.url, SLUICE_STORE_TIMEOUT: '2s', ...env },
    });
  return { valkey, launch, replicas: await Promise.all([launch(), launch()]) };
}

test('replicas share a limit exactly, and a slot that one frees is at once free at the other', async () => {
  const { replicas } = await start({
    teams: { team: { rpm: 10 } },
    keys: keysWith({ a: { team: 'team' }, b: { team: 'team' }, one: { max_concurrent: 1 } }),
  });
  const counts = await Promise.all(['a', 'b'].map((key) => countAdmitted(replicas, key, 30)));
  expect(counts[0]! + counts[1]!).toBe(10);
  for (let i = 0; i < 40; i++) expect((await replicas[i % 2]!.chat('m', {}, as('one'))).status).toBe(200);
});

test("a slot is held for as long as its request, and a dead replica's only until its lease ends", async () => {
  const { replicas, launch } = await start({
    keys: keysWith({ dead: { max_concurrent: 1 }, alive: { max_concurrent: 1 } }),
  });
  const [doomed, other] = replicas;
  const lane = upstream.lane(hang);
  void (await launch()).chat(lane.model, {}, as('alive')).catch(() => undefined);
  await eventually(() => expect(lane.calls).toHaveLength(1));
  void doomed.chat(lane.model, {}, as('dead')).catch(() => undefined);
  await eventually(() => expect(lane.calls).toHaveLength(2));
  doomed.child.kill('SIGKILL');
  expect(await countAdmitted([other], 'dead', 1)).toBe(0);
  await eventually(async () => expect(await countAdmitted([other], 'dead', 1)).toBe(1), 45_000);
  expect(await countAdmitted([other], 'alive', 1)).toBe(0);
}, 90_000);

test('a replica that shuts down gives its slots back first', async () => {
  const { replicas } = await start({ keys: keysWith({ one: { max_concurrent: 1 } }) }, { SLUICE_DRAIN_TIMEOUT: '0' });
  const lane = upstream.lane(hang);
  const cut = replicas[0].chat(lane.model, {}, as('one'));
  await eventually(() => expect(lane.calls).toHaveLength(1));
  replicas[0].child.kill('SIGTERM');
  expect([(await cut).status, await replicas[0].exited, await countAdmitted([replicas[1]], 'one', 1)]).toEqual([
    503, 0, 1,
  ]);
});

test('while Valkey is frozen each replica goes on from the last total, and afterwards every request counts once', async () => {
  const { valkey, replicas } = await start({
    keys: keysWith({ small: { rpd: 10 }, large: { rpd: 1000, max_concurrent: 40 } }),
  });
  expect([await countAdmitted([replicas[0]], 'small', 6), await countAdmitted(replicas, 'large', 10)]).toEqual([6, 10]);
  valkey.signal('SIGSTOP');
  expect([await countAdmitted(replicas, 'large', 40), await countAdmitted([replicas[0]], 'small', 10)]).toEqual([
    40, 4,
  ]);
  await storeIs(replicas, 0);
  expect((await replicas[0].send('/health/ready')).status).toBe(200);
  valkey.signal('SIGCONT');
  await storeIs(replicas, 1);
  let asked = 0;
  await eventually(async () => {
    const left = (await replicas[1].chat('m', {}, as('large'))).headers.get('x-ratelimit-remaining-requests');
    expect(Number(left)).toBe(1000 - 50 - ++asked);
  });
  // A burst of as many requests as there are slots shows that none is still held.
  const lane = upstream.lane(hang);
  for (let i = 0; i < 40; i++) void replicas[1].chat(lane.model, {}, as('large')).catch(() => undefined);
  await eventually(() => expect(lane.calls).toHaveLength(40));
  expect(await countAdmitted([replicas[1]], 'small', 1)).toBe(0);
  expect(replicas[0].stdout).toMatch(/Valkey is unavailable[^]*Valkey is back/);
});

test('a replica starts without Valkey, and joins it when it comes', async () => {
  const { valkey, replicas, launch } = await start({ keys: keysWith({ k: { rpd: 10 } }) });
  await valkey.kill();
  const late = await launch();
  expect(await countAdmitted([late], 'k', 4)).toBe(4);
  await eventually(() => expect(late.stdout).toContain('Valkey is unavailable'));
  await valkey.launch();
  await storeIs([...replicas, late], 1);
  await eventually(() => expect(valkey.cli('exists', 'sluice:{key:k}:counters-daily:key:k')).toBe('1'));
  expect(await countAdmitted(replicas, 'k', 20)).toBe(6);
});

test("replicas share a provider's quota", async () => {
  let [open, most] = [0, 0];
  const { model } = upstream.lane((response, call) => {
    most = Math.max(most, ++open);
    setTimeout(() => (open--, answer(response, call)), 30);
  });
  const { replicas } = await start({
    models: { m: { targets: [{ provider: 'a', model, quota: { max_concurrent: 3 } }] } },
    keys: keysWith({ k: {} }),
  });
  expect([await countAdmitted(replicas, 'k', 40), most]).toEqual([40, 3]);
});

test('replicas share signatures, items, and who issued a response', async () => {
  const fleet = await Fleet.providersOnly();
  const openais = [target('responses', 'responses', { weight: 1 }), target('azure', 'azure', { weight: 1 })];
  const { replicas } = await start({
    providers: fleet.providers,
    models: { claude: { targets: [target('anthropic')] }, openais: { targets: openais } },
  });
  const [one, two] = replicas;
  const ask = { model: 'claude', stream: true, prompt: '[fake: calls=1]', tools: TOOLS, thinking: true };
  const history = (await sdkClients(one.url, MASTER_KEY).chat(ask)).next(['r'], true);
  await sdkClients(two.url, MASTER_KEY).chat({ ...ask, history });
  expect(fleet.last.raw).toContain('"signature"');

  const { output } = await body(one.send(ROUTES.responses, { model: 'claude', input: 'Hi' }));
  const input = [
    { role: 'user', content: 'Hi' },
    { type: 'item_reference', id: output[0].id },
    { role: 'user', content: 'More' },
  ];
  expect((await two.send(ROUTES.responses, { model: 'claude', input })).status).toBe(200);

  for (let i = 0; i < 8; i++) {
    const { id } = await body(one.send(ROUTES.responses, { model: 'openais', input: `Hi ${i}` }));
    expect(
      (await two.send(ROUTES.responses, { model: 'openais', input: 'More', previous_response_id: id })).status,
    ).toBe(200);
  }
});
