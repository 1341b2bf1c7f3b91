import { createHash } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { CLIENTS, ROUTES, TOOLS, plainRequest, sdkClients } from '../support/clients';
import { Gateway, MASTER_KEY, body, refusal, runToEnd, scratch } from '../support/gateway';
import { Upstream, inTurn, answer, status } from '../support/upstream';
import { eventually } from '../support/wait';
import { Fleet, target } from '../support/fleet';

const keyOf = (name: string) => `sk-${name}-0123456789abcdef`;
const as = (name: string) => ({ headers: { authorization: `Bearer ${keyOf(name)}` } });
const declare = (keys: Record<string, object>) =>
  Object.fromEntries(Object.entries(keys).map(([name, more]) => [name, { key: keyOf(name), ...more }]));

let upstream: Upstream;
let gateway: Gateway;

beforeAll(async () => {
  upstream = await Upstream.start();
  const on = (provider: string, more: object = {}) => ({ targets: [{ provider }], ...more });
  gateway = await Gateway.start({
    config: {
      providers: upstream.config.providers,
      models: {
        fast: on('a', { aliases: ['default'] }),
        smart: on('a'),
        secret: on('b'),
        'spare/*': upstream.config.models['spare/*'],
        'b/*': upstream.config.models['b/*'],
      },
      teams: { search: { models: ['fast', 'smart', 'spare/*'] }, gone: { blocked: true } },
      keys: {
        ...declare({
          open: {},
          team: { team: 'search' },
          narrow: { team: 'search', models: ['fast', 'secret'] },
          none: { models: [] },
          old: { expires_at: '2020-01-01' },
          fresh: { expires_at: '2999-01-01T00:00:00+01:00' },
          blocked: { blocked: true },
          orphan: { team: 'gone' },
        }),
        hashed: { key_sha256: createHash('sha256').update(keyOf('hashed')).digest('hex').toUpperCase() },
      },
    },
    env: {
      SLUICE_KEYS: 'from-env: { key: "${SLUICE_APP_KEY}", team: env-team }',
      SLUICE_TEAMS: '{"env-team": {}}',
      SLUICE_APP_KEY: keyOf('from-env'),
    },
  });
});

test.each([
  ['open', 'fast smart secret default', 'nope:404'],
  ['hashed', 'secret', ''],
  ['fresh', 'secret', ''],
  ['from-env', 'secret', ''],
  ['team', 'fast smart default', 'secret:403 b/x:403 nope:403'],
  ['narrow', 'fast default', 'smart:403 secret:403'],
  ['none', '', 'fast:403'],
  ['old', '', 'fast:401'],
  ['blocked', '', 'fast:403'],
  ['orphan', '', 'fast:403'],
  ['unknown', '', 'fast:401'],
])('the key %s may use [%s], and not [%s]', async (name, allowed, refused) => {
  const expected = [
    ...allowed
      .split(' ')
      .filter(Boolean)
      .map((model) => `${model}:200`),
    ...refused.split(' ').filter(Boolean),
  ];
  const got = await Promise.all(
    expected.map(
      async (entry) => `${entry.split(':')[0]}:${(await gateway.chat(entry.split(':')[0]!, {}, as(name))).status}`,
    ),
  );
  expect(got).toEqual(expected);
});

test('every route holds a key to its models', async () => {
  const requests = [
    ...CLIENTS.map((client) => [ROUTES[client], plainRequest(client, 'secret')] as const),
    ['/v1/messages/count_tokens', plainRequest('messages', 'secret')],
    ['/v1/embeddings', { model: 'secret', input: 'a' }],
    ['/v1/models/secret', undefined],
  ] as const;
  for (const [path, request] of requests)
    expect(await refusal(gateway.send(path, request, as('team')))).toMatchObject({
      status: 403,
      code: 'model_not_allowed',
    });
  expect((await body(gateway.send('/v1/models', undefined, as('narrow')))).data.map(({ id }: any) => id)).toEqual([
    'fast',
    'default',
  ]);
  expect(await refusal(gateway.send('/v1/models', undefined, as('blocked')))).toMatchObject({
    status: 403,
    code: 'key_blocked',
  });
});

test('a configured fallback is part of the policy, and one that the client names is not', async () => {
  const lane = upstream.lane({ a: inTurn(status(500), answer) });
  expect([(await gateway.chat(`spare/${lane.model}`, {}, as('team'))).status, lane.order()]).toEqual([200, 'ab']);
  for (const field of ['models', 'Fallbacks']) {
    expect(await refusal(gateway.chat('fast', { [field]: ['secret'] }, as('team')))).toMatchObject({
      status: 403,
      param: field,
    });
    expect((await gateway.chat('fast', { [field]: ['secret'] }, as('open'))).status).toBe(200);
  }
});

test('a key works in any header, and the log has its name and team but never the key', async () => {
  const reply = await gateway.chat(
    'fast',
    {},
    { headers: { authorization: 'Bearer placeholder', 'x-api-key': keyOf('team') } },
  );
  expect(await gateway.record(reply)).toMatchObject({ status: 200, key_id: 'team', team: 'search' });
  expect(await refusal(gateway.chat('fast', {}, as('old')))).toMatchObject({
    code: 'key_expired',
    message: expect.stringContaining('2020-01-01'),
  });
  expect(gateway.stdout + gateway.stderr).not.toMatch(/0123456789abcdef|is not a setting/);
});

test("a key's hash is not the key", async () => {
  const authorization = `Bearer ${createHash('sha256').update(keyOf('hashed')).digest('hex')}`;
  expect((await gateway.chat('fast', {}, { headers: { authorization } })).status).toBe(401);
});

test('a key that is taken out of the file stops working, and its limit survives a reload', async () => {
  const file = (keys: object) => JSON.stringify({ ...upstream.config, keys });
  const cwd = scratch({ 'sluice.yaml': file(declare({ a: {}, b: { rpm: 1 } })) });
  const own = await Gateway.start({ cwd, args: ['--config', 'sluice.yaml'] });
  expect([(await own.chat('m', {}, as('a'))).status, (await own.chat('m', {}, as('b'))).status]).toEqual([200, 200]);
  writeFileSync(join(cwd, 'sluice.yaml'), file(declare({ b: { rpm: 2 } })));
  await eventually(async () => expect((await own.chat('m', {}, as('a'))).status).toBe(401));
  expect([(await own.chat('m', {}, as('b'))).status, (await own.chat('m', {}, as('b'))).status]).toEqual([200, 429]);
});

test("a team's keys share a memory, and no other key can read it", async () => {
  const fleet = await Fleet.providersOnly();
  const keys = declare({ a1: { team: 'a' }, a2: { team: 'a' }, b: {} });
  const own = await Gateway.start({
    config: {
      providers: { anthropic: fleet.providers.anthropic },
      models: { m: { targets: [target('anthropic')] } },
      teams: { a: {} },
      keys,
    },
  });
  const ask = { model: 'm', stream: false, prompt: '[fake: calls=1]', tools: TOOLS, thinking: true };
  const history = (await sdkClients(own.url, keyOf('a1')).chat(ask)).next(['r'], true);
  for (const [name, recalled] of [
    ['b', false],
    ['a2', true],
  ] as const) {
    await sdkClients(own.url, keyOf(name)).chat({ ...ask, history });
    expect(fleet.last.raw.includes('"signature"')).toBe(recalled);
  }
});

test('each mistake in teams and keys is named, without the key', async () => {
  const keys = {
    master: { key: keyOf('m') },
    same: { key: MASTER_KEY },
    short: { key: 'tiny-secret' },
    neither: {},
    lost: { key: keyOf('lost'), team: 'serch' },
    twin: { key: keyOf('lost') },
    zero: { key: keyOf('zero'), rpm: 0 },
    blank: { key: keyOf('blank'), models: null },
    local: { key: keyOf('local'), expires_at: '2027-01-31T18:00' },
    never: { key: keyOf('never'), expires_at: '2027-02-30' },
  };
  const { code, stderr } = await runToEnd({
    args: ['check'],
    config: { ...upstream.config, teams: { search: {}, 'a b': {} }, keys },
    env: { SLUICE_TEAMS: 'search: {}', SLUICE_KEYS: 'sk-just-a-key-0123456789abcdef' },
  });
  expect(code).toBe(1);
  for (const problem of [
    ...[
      'master: that name',
      'same: is the same key as "master"',
      'short.key: expected at least 16',
      'neither: expected either',
      'Did you mean "search"',
    ],
    ...[
      'twin: is the same key as "lost"',
      'zero.rpm: expected a whole number from 1',
      'blank.models: is blank',
      'local.expires_at: expected a date',
      'never.expires_at',
    ],
    ...[
      'teams.a b: expected a name',
      'SLUICE_TEAMS:1: search: is in the file too',
      'SLUICE_KEYS:1: expected a mapping',
    ],
  ]) {
    expect(stderr).toContain(problem);
  }
  expect(stderr).not.toMatch(/0123456789|tiny-secret/);
});
