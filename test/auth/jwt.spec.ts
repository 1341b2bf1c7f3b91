import { createHmac, sign, type KeyObject } from 'node:crypto';
import { createServer } from 'node:https';
import { join } from 'node:path';
import { generate } from 'selfsigned';
import { Gateway, refusal, runToEnd, scratch } from '../support/gateway';
import { Upstream, listen } from '../support/upstream';
import { eventually } from '../support/wait';
import { rsaKeys } from '../support/rsa-keys';
import { json } from '../support/wire';

const [first, second, stranger] = ['k1', 'k2', 'k1'].map((kid) => ({
  kid,
  ...rsaKeys(),
})) as any[];
const jwk = ({ kid, publicKey }: { kid: string; publicKey: KeyObject }) => ({
  ...publicKey.export({ format: 'jwk' }),
  kid,
});
const encode = (value: object) => Buffer.from(JSON.stringify(value)).toString('base64url');
const inAnHour = () => Math.floor(Date.now() / 1000) + 3600;

let upstream: Upstream;
let issuer: string;
let folder: string;
let published: object[] | undefined;
let fetches: (string | undefined)[];

function token(claims: object = {}, key = first) {
  const text = `${encode({ alg: 'RS256', kid: key.kid })}.${encode({ iss: issuer, aud: ['sluice'], exp: inAnHour(), sub: 'system:serviceaccount:search:indexer', ...claims })}`;
  return `${text}.${sign('sha256', Buffer.from(text), key.privateKey).toString('base64url')}`;
}

beforeAll(async () => {
  upstream = await Upstream.start();
  const pems = await generate([{ name: 'commonName', value: 'test' }], {
    algorithm: 'sha256',
    extensions: [
      { name: 'basicConstraints', cA: true },
      { name: 'subjectAltName', altNames: [{ type: 7, ip: '127.0.0.1' }] },
    ],
  });
  folder = scratch({ 'ca.pem': pems.cert, token: 'own-token\n', 'keys.json': JSON.stringify({ keys: [jwk(first)] }) });
  const server = createServer({ key: pems.private, cert: pems.cert }, (request, response) => {
    if (request.url !== '/keys') return json(response, { jwks_uri: `${issuer}/keys` });
    fetches.push(request.headers.authorization);
    json(response, { keys: published }, published === undefined ? 500 : 200);
  });
  issuer = `https://127.0.0.1:${await listen(server)}`;
});

async function start(settings: object = {}) {
  [published, fetches] = [[jwk(first)], []];
  const cluster = {
    issuer,
    audience: 'sluice',
    ca_file: join(folder, 'ca.pem'),
    token_file: join(folder, 'token'),
    teams: { search: 'system:serviceaccount:search:*', ads: ['ads-1', 'ads-2'] },
    ...settings,
  };
  const gateway = await Gateway.start({
    config: { ...upstream.config, teams: { search: { models: ['m'] }, ads: { rpm: 1 } }, jwt: { cluster } },
  });
  return {
    gateway,
    chat: (jwt: string, model = 'm') => gateway.chat(model, {}, { headers: { authorization: `Bearer ${jwt}` } }),
  };
}

test('an address maps to a team only if its issuer has verified it', async () => {
  const { chat } = await start({ claim: 'email', teams: { search: '*@example.com' } });
  const email = 'ann@example.com';
  expect((await chat(token({ email, email_verified: true }))).status).toBe(200);
  for (const claims of [{ email }, { email, email_verified: false }])
    expect(await refusal(chat(token(claims)))).toMatchObject({
      code: 'no_team',
      message: expect.stringContaining('has not been verified'),
    });
});

test("a service account's token stands for its team, with that team's models and limits", async () => {
  const { gateway, chat } = await start();
  expect(fetches).toEqual([]);
  expect(await gateway.record(await chat(token()))).toMatchObject({
    status: 200,
    team: 'search',
    key_id: 'jwt:cluster:system:serviceaccount:search:indexer',
  });
  expect((await chat(token(), 'other')).status).toBe(403);
  expect([(await chat(token({ sub: 'ads-1' }))).status, (await chat(token({ sub: 'ads-2' }))).status]).toEqual([
    200, 429,
  ]);
  expect(
    (await gateway.send('/v1/models', undefined, { headers: { 'x-api-key': token(), authorization: '' } })).status,
  ).toBe(200);
  expect(fetches).toEqual(['Bearer own-token']);
});

test('a token that is wrong in any way is refused, and says how', async () => {
  const { chat } = await start();
  const [head, claims] = token().split('.');
  const shared = `${encode({ alg: 'HS256', kid: 'k1' })}.${claims}`;
  const cases = [
    [token({ exp: inAnHour() - 7200 }), 401, /expired/],
    [token({ exp: undefined }), 401, /"exp"/],
    [token({ nbf: inAnHour() }), 401, /"nbf"/],
    [token({ aud: 'another' }), 401, /"aud"/],
    [token({ iss: 'https://elsewhere.test' }), 401, /not configured/],
    [token({}, stranger), 401, /signature/],
    [token({}, second), 401, /signature/],
    [`${encode({ alg: 'none' })}.${claims}.`, 401, /signature/],
    [
      `${shared}.${createHmac('sha256', first.publicKey.export({ type: 'spki', format: 'pem' }))
        .update(shared)
        .digest('base64url')}`,
      401,
      /signature/,
    ],
    [`${head}.AAAA.AAAA`, 401, /form/],
    [token({ sub: 'system:serviceaccount:other:search' }), 403, /no team/],
    [token({ sub: { length: 1 } }), 403, /no team/],
  ] as const;
  for (const [jwt, status, message] of cases)
    expect(await refusal(chat(jwt))).toMatchObject({ status, message: expect.stringMatching(message) });
});

test('a new key is fetched, but a flood of unknown ones fetches little', async () => {
  const { chat } = await start();
  await Promise.all(Array.from({ length: 50 }, (_, i) => chat(token({}, { ...second, kid: `flood-${i}` }))));
  expect(fetches.length).toBeLessThanOrEqual(2);
  published = [jwk(first), jwk(second)];
  await eventually(async () => expect((await chat(token({}, second))).status).toBe(200));
});

test("in the issuer's outage known keys work, and an unknown one is a 503 and not a 401", async () => {
  const { gateway, chat } = await start();
  expect((await chat(token())).status).toBe(200);
  published = undefined;
  await eventually(async () =>
    expect(await refusal(chat(token({}, second)))).toMatchObject({ status: 503, code: 'issuer_unavailable' }),
  );
  expect((await chat(token({ jti: 'new' }))).status).toBe(200);
  await eventually(() => expect(gateway.stdout).toContain('/keys answered 500'));
});

test('the team can come from a nested claim or a list, and the keys from a file', async () => {
  const { gateway, chat } = await start({
    jwks_file: join(folder, 'keys.json'),
    claim: ['kubernetes.io', 'groups'],
    teams: { ads: 'ads', search: '*' },
  });
  const teamOf = async (groups: unknown) =>
    (await gateway.record(await chat(token({ 'kubernetes.io': { groups } })))).team;
  expect([await teamOf(['x', 'ads']), await teamOf('x'), await teamOf(undefined), fetches]).toEqual([
    'ads',
    'search',
    undefined,
    [],
  ]);
});

test('each mistake in an issuer is named', async () => {
  const jwt = {
    a: { issuer: 'not-a-url', audience: [], teams: { 'no pe': 'x', ads: [] as any } },
    b: { issuer: 'https://a.test', teams: {} },
    c: { issuer: 'https://a.test', audience: 'x', teams: { ads: null } },
  };
  const { stderr } = await runToEnd({ args: ['check'], config: { ...upstream.config, teams: { ads: {} }, jwt } });
  for (const problem of [
    'a.jwks_url: missing',
    'a.audience: is empty',
    "expected a team's name",
    'b.audience: missing',
    'c.teams.ads: expected the values',
  ])
    expect(stderr).toContain(problem);
});
