import { Browser, startIdentityProvider } from '../support/browser';
import { Deployment, type Backend } from '../support/deployment';
import { startFake } from '../support/fake-deployment';
import { HELLO, MASTER_KEY } from '../support/gateway';
import { eventually } from '../support/wait';

const ACCOUNTS = {
  boss: { email: 'boss@example.com', email_verified: true, groups: ['other', 'Platform Admins'] },
  lead: { email: 'lead@example.com', email_verified: true, name: 'A\0lead', groups: 'search-leads' },
  reader: { email: 'boss@example.com', email_verified: false, groups: ['readers'] },
  stranger: { email: 'stranger@example.com', email_verified: true, groups: ['platform admins', 'ghost-leads'] },
  nested: { realm: { roles: ['readers'] } },
};
const GROUPS = {
  SLUICE_OIDC_ADMIN_GROUPS: 'Platform Admins',
  SLUICE_OIDC_VIEWER_GROUPS: 'readers',
  SLUICE_OIDC_TEAM_ADMIN_GROUPS: 'search=search-leads, ghost=ghost-leads',
};

export function signInsContract(backend: Backend) {
  let d: Deployment;
  let provider: Awaited<ReturnType<typeof startIdentityProvider>>;
  let fake: Awaited<ReturnType<typeof startFake>>;
  let env: Record<string, string>;
  const browser = () => new Browser(d.first);
  /** The same cookies, kept whatever the gateway says, on the other replica. */
  const copyOf = (from: Browser) => {
    const copy = Object.assign(new Browser(d.last), { csrf: from.csrf });
    for (const [name, value] of from.cookies) copy.cookies.set(name, value);
    return copy;
  };

  beforeAll(async () => {
    [provider, fake] = await Promise.all([startIdentityProvider(ACCOUNTS), startFake()]);
    env = { ...backend.fresh(), ...provider.env, ...GROUPS };
    const model = { targets: [{ provider: 'fake', model: 'm', price: { input: 1000, output: 1000 } }], cache: true };
    d = await Deployment.start(backend, {
      env,
      config: { providers: { fake: fake.config }, models: { m: model, dear: model } },
    });
    await d.team({ name: 'search', models: ['m'], budget: { usd: 1, period: 'month' } });
    await d.becomes((await d.key({ team: 'search' })).key, '403 model_not_allowed', 'dear');
  });

  test('the identity provider is not called until somebody uses it', async () => {
    await browser().withMasterKey();
    expect(provider.run.stdout).not.toContain('asked');
  });

  test('a session works on every replica, and signing out ends it on all', async () => {
    const one = await browser().withMasterKey();
    const other = copyOf(one);
    expect(await other.json('GET me')).toMatchObject({ id: 'master', role: 'admin', method: 'master_key' });
    expect((await other.send('GET keys')).headers.get('cache-control')).toBe('no-store');
    expect(await other.outcome('POST keys', { name: 'by-cookie' })).toBe('ok');
    expect(await one.outcome('DELETE sign-in')).toBe('ok');
    expect([one.cookies.size, await other.outcome('GET keys')]).toEqual([0, '401 signed_out']);
  });

  test('signing in again ends the session that the browser had', async () => {
    const one = await browser().withMasterKey();
    const old = copyOf(one);
    await one.withMasterKey();
    expect([await one.outcome('GET me'), await old.outcome('GET me')]).toEqual(['ok', '401 signed_out']);
  });

  test.each([
    [{ origin: 'http://127.0.0.1' }, ''],
    [{ origin: 'https://sluice.example.com' }, '; Secure'],
    [{ origin: 'http://127.0.0.1', 'x-forwarded-proto': 'https' }, '; Secure'],
    [{}, '; Secure'],
  ])('with %j the cookie ends in "%s"', async (headers, secure) => {
    const reply = await browser().send(
      'POST sign-in',
      { master_key: MASTER_KEY },
      { 'x-sluice-csrf': 'none', ...headers },
    );
    expect(reply.headers.get('set-cookie')!.replace(/=[\w-]{43};/, '=TOKEN;')).toBe(
      `sluice_sign_in=TOKEN; Max-Age=28800; Path=/admin/v1; HttpOnly${secure}; SameSite=Strict`,
    );
  });

  test('every unsafe method needs the CSRF token of that session, from the same origin', async () => {
    const [one, other] = [await browser().withMasterKey(), await browser().withMasterKey()];
    const { paths } = await one.json('GET openapi.json');
    const routes = Object.entries<object>(paths)
      .flatMap(([path, methods]) =>
        Object.keys(methods).map((method) => `${method.toUpperCase()} ${path.slice('/admin/v1/'.length)}`),
      )
      .filter((route) => !route.startsWith('GET') && !/^POST (?:sign-in|terminal\/.*)$/.test(route));
    expect(routes.length).toBeGreaterThan(10);
    for (const route of routes) {
      const tries = [{}, { 'x-sluice-csrf': other.csrf }, { 'x-sluice-csrf': one.csrf, 'sec-fetch-site': 'same-site' }];
      expect([route, ...(await Promise.all(tries.map((headers) => one.outcome(route, {}, headers))))]).toEqual([
        route,
        '403 invalid_csrf_token',
        '403 invalid_csrf_token',
        '403 cross_site_request',
      ]);
    }
    expect(await browser().outcome('POST sign-in', { master_key: MASTER_KEY }, {})).toBe('403 invalid_csrf_token');
  });

  test('a cookie is no key for the inference routes, and a key beside it is the one that counts', async () => {
    const one = await browser().withMasterKey();
    const chat = {
      method: 'POST',
      body: JSON.stringify({ model: 'm', messages: HELLO }),
      headers: { 'x-sluice-csrf': one.csrf },
    };
    const replies = [
      one.fetch('/v1/chat/completions', chat),
      one.fetch('/v1/chat/completions/', chat),
      one.fetch('/v1/models'),
    ];
    expect((await Promise.all(replies)).map(({ status }) => status)).toEqual([401, 401, 401]);
    expect(await one.outcome('GET keys', undefined, { authorization: 'Bearer sk-wrong' })).toBe('401 invalid_api_key');
  });

  test('wrong keys stop their own address, even with the right one, and nobody else', async () => {
    const from = (address: string, master_key: string) =>
      browser().outcome(
        'POST sign-in',
        { master_key },
        { 'x-sluice-csrf': 'none', 'x-forwarded-for': `${Math.random()}, ${address}` },
      );
    const outcomes = await Promise.all(Array.from({ length: 12 }, () => from('192.0.2.1', 'sk-guess')));
    expect(outcomes.sort()).toEqual([
      ...Array(10).fill('401 invalid_api_key'),
      ...Array(2).fill('429 too_many_attempts'),
    ]);
    expect([await from('192.0.2.1', MASTER_KEY), await from('192.0.2.2', MASTER_KEY)]).toEqual([
      '429 too_many_attempts',
      'ok',
    ]);
  });

  test.each([
    ['boss', { id: 'user:boss@example.com', role: 'admin', team: null }],
    ['lead', { id: 'user:lead@example.com', name: 'A\ufffdlead', role: 'team_admin', team: 'search' }],
    ['reader', { id: 'user:reader', role: 'viewer', team: null }],
  ])('%s begins single sign-on at one replica and ends it at another', async (account, me) => {
    const one = browser();
    const back = await one.visitProvider(account, '/console/keys?team=a%20b');
    one.gateway = d.last;
    expect(await one.comeBack(back)).toBe('/console/keys?team=a%20b');
    expect(await one.json('GET me')).toMatchObject({ ...me, method: 'oidc' });
    const [entry] = (await d.admin('GET audit')).data;
    expect(entry).toMatchObject({ action: 'console.sign_in', actor: me.id, changes: { subject: { to: account } } });
  });

  test.each(['//elsewhere.test', 'https://elsewhere.test/console', '/console\r\nset-cookie: a=b', '/consoled'])(
    'it does not go on to %j',
    async (next) => {
      const one = browser();
      expect(await one.comeBack(await one.visitProvider('boss', next))).toBe('/console');
    },
  );

  test.each<[string, string, (one: Browser) => Promise<URL>]>([
    ['a role only in a team that does not exist', 'team_missing', (one) => one.visitProvider('stranger')],
    ['another state', 'refused', (one) => one.visitProvider('boss', undefined, (query) => query.set('state', 'x'))],
    ['another nonce', 'refused', (one) => one.visitProvider('boss', undefined, (query) => query.set('nonce', 'x'))],
    [
      'another PKCE challenge',
      'refused',
      (one) => one.visitProvider('boss', undefined, (query) => query.set('code_challenge', 'x'.repeat(43))),
    ],
    [
      'another issuer',
      'refused',
      async (one) => new URL((await one.visitProvider('boss')).href.replace('iss=http', 'iss=https')),
    ],
    [
      "another browser's code",
      'refused',
      async (one) => (await one.visitProvider('reader'), browser().visitProvider('boss')),
    ],
    ['no sign-in under way', 'expired', () => browser().visitProvider('boss')],
    [
      'a code that has been used',
      'refused',
      async (one) => {
        const back = await one.visitProvider('boss');
        await copyOf(one).comeBack(back);
        return back;
      },
    ],
  ])('%s gives no entry', async (_case, failure, go) => {
    const one = browser();
    expect(await one.comeBack(await go(one))).toBe(`/console?sign_in_error=${failure}`);
    expect(await one.outcome('GET me')).toBe('401 missing_api_key');
  });

  test('the playground is billed to the person and their team, skips the cache, and is closed to a viewer', async () => {
    const lead = await browser().as('lead');
    const trial = { model: 'm', prompt: 'Hello', system: 'Be brief', max_tokens: 5 };
    const before = fake.seen.length;
    await lead.outcome('POST playground', trial);
    const reply = await lead.send('POST playground', trial);
    expect(await reply.text()).toMatch(/Hello[^]*data: \[DONE\]\n\n$/);
    expect(await d.row(reply)).toMatchObject({
      key_id: 'user:lead@example.com',
      team: 'search',
      tags: ['playground'],
      output_tokens: 5,
      cost_usd: 0.015,
    });
    expect(await lead.outcome('POST playground', { ...trial, model: 'dear' })).toBe('403 model_not_allowed');
    expect(await lead.outcome('POST playground', { ...trial, max_tokens: 2000 })).toBe('429 insufficient_quota');
    expect(await (await browser().as('reader')).outcome('POST playground', trial)).toBe('403 role_required');
    expect(fake.seen.slice(before).map(({ headers }) => headers.cookie)).toEqual([undefined, undefined]);
    await d.first.expectIdle();
  });

  test("a team admin's keys cannot get past its team's models or budget, or out of the team", async () => {
    const lead = await browser().as('lead');
    const { id, key, team } = await lead.json('POST keys', {
      name: 'wide',
      team: null,
      models: ['*'],
      budget: { usd: 1e6, period: 'day' },
    });
    expect([team, await d.outcome(key, 'dear'), await d.outcome(key, 'm', { max_tokens: 2000 })]).toEqual([
      'search',
      '403 model_not_allowed',
      '429 insufficient_quota',
    ]);
    expect(await lead.outcome(`PATCH keys/${id}`, { team: null })).toBe('403 other_team');
    for (const [route, body] of [
      ['POST keys', { name: 'k', role: 'admin' }],
      [`PATCH keys/${id}`, { role: 'admin' }],
      ['PATCH teams/search', { budget: null }],
      ['POST teams', { name: 'ghost' }],
      ['DELETE teams/search', {}],
    ] as const)
      expect([route, await lead.outcome(route, body)]).toEqual([route, '403 role_required']);
    expect(await lead.outcome('PATCH me', { role: 'admin' })).toBe('403 no_access');
    await d.admin('PATCH teams/search', { blocked: true });
    expect(await lead.outcome('GET keys')).toBe('401 signed_out');
    await d.admin('PATCH teams/search', { blocked: false });
    expect(await lead.outcome('GET keys')).toBe('401 signed_out');
  });

  test('sessions outlast a restart, but not their master key, their group or their time', async () => {
    const all = [await browser().withMasterKey(), await browser().as('boss'), await browser().as('lead')];
    const changes = {
      SLUICE_MASTER_KEY: `${MASTER_KEY}-new`,
      SLUICE_OIDC_ADMIN_GROUPS: 'others',
      SLUICE_OIDC_GROUPS_CLAIM: 'realm.roles',
      SLUICE_SIGN_IN_TTL: '2s',
    };
    await d.restart('SIGKILL', undefined, { env: { ...env, ...changes } });
    expect(await Promise.all(all.map((old) => copyOf(old).outcome('GET me')))).toEqual([
      '401 signed_out',
      '401 signed_out',
      'ok',
    ]);
    const brief = await browser().as('nested');
    expect(brief.csrf).not.toBe('none');
    await eventually(async () => expect(await copyOf(brief).outcome('GET me')).toBe('401 signed_out'));
  });

  return { browser, schema: () => env.SLUICE_DATABASE_SCHEMA };
}
