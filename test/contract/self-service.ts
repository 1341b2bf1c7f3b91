import { hash, randomBytes, sign } from 'node:crypto';
import { readFileSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { Browser, MEMBER_GROUPS, PEOPLE, startIdentityProvider } from '../support/browser';
import { Deployment, bearer, type Backend } from '../support/deployment';
import { startFake } from '../support/fake-deployment';
import { Process, runToEnd, scratch } from '../support/gateway';
import { rsaKeys } from '../support/rsa-keys';
import { eventually } from '../support/wait';

export const SCIM_TOKEN = 'scim-token-for-tests-0123456789abcdef';
const GROUPS = {
  ...MEMBER_GROUPS,
  SLUICE_OIDC_TEAM_GROUPS: 'search=search-devs, ads=ads-devs, ads=0b1c-object-id, later=later-devs',
  SLUICE_OIDC_ADMIN_GROUPS: 'email:Boss@workspace.example',
  SLUICE_OIDC_TEAM_ADMIN_GROUPS: 'search=search-leads',
  SLUICE_OIDC_VIEWER_GROUPS: 'readers',
};

const { publicKey, privateKey } = rsaKeys();
const encode = (value: object) => Buffer.from(JSON.stringify(value)).toString('base64url');

export function signJwt(claims: object) {
  const text = `${encode({ alg: 'RS256' })}.${encode({ aud: 'sluice', exp: 9e9, ...claims })}`;
  return `${text}.${sign('sha256', Buffer.from(text), privateKey).toString('base64url')}`;
}

/** One deployment with single sign-on and SCIM, which the contracts of a file share. */
export class Company {
  d!: Deployment;
  env!: Record<string, string>;
  provider!: Awaited<ReturnType<typeof startIdentityProvider>>;

  constructor(backend: Backend, env: Record<string, string> = {}) {
    beforeAll(async () => {
      const [provider, fake] = await Promise.all([startIdentityProvider(PEOPLE), startFake()]);
      this.provider = provider;
      this.env = {
        ...backend.fresh(),
        ...provider.env,
        ...GROUPS,
        SLUICE_SCIM_TOKEN: SCIM_TOKEN,
        ...env,
      };
      const model = { targets: [{ provider: 'fake', model: 'm', price: { input: 1000, output: 1000 } }] };
      const teams = { search: { models: ['m'], member_budget: { usd: 5, period: 'month' } }, ads: {} };
      const folder = scratch({ 'keys.json': JSON.stringify({ keys: [publicKey.export({ format: 'jwk' })] }) });
      const trusted = { audience: 'sluice', jwks_file: join(folder, 'keys.json') };
      const jwt = {
        jobs: { ...trusted, issuer: 'jobs', teams: { stored: 'old', 'stored#2': 'new' } },
        mail: { ...trusted, issuer: 'mail', user: 'email', teams: { ads: '*' } },
        people: { ...trusted, issuer: provider.env.SLUICE_OIDC_ISSUER, user: 'subject' },
      };
      const config = { providers: { fake: fake.config }, models: { m: model, dear: model }, teams, jwt };
      this.d = await Deployment.start(backend, { env: this.env, config });
    });
  }

  /** Signs in with these claims. `error` is the failure's code, if any. */
  async signIn(account: string, claims?: object) {
    const own = { email: `${account}@example.com`, email_verified: true };
    if (claims !== undefined) await this.provider.setAccount(account, { ...own, ...claims });
    const browser = new Browser(this.d.first);
    const error = (await browser.comeBack(await browser.visitProvider(account)))!.split('sign_in_error=')[1];
    const me = await browser.json('GET me');
    return Object.assign(browser, { error, me, id: me.user?.id as string });
  }

  /** Does over HTTP what `sluice login` and `sluice token` do, at the other replica. */
  async logIn(browser: Browser, team?: string) {
    const verifier = randomBytes(32).toString('base64url');
    const { code } = await browser.json('POST logins', { challenge: hash('sha256', verifier, 'base64url'), team });
    const terminal = new Browser(this.d.last);
    const { secret, id } = await terminal.json('POST terminal/login', { code, verifier });
    const { token } = await terminal.json('POST terminal/token', { secret });
    expect(await this.d.outcome(token)).toBe('ok');
    return { id, secret, token, code, verifier, terminal };
  }
}

export function selfServiceContract(company: Company) {
  const signIn = company.signIn.bind(company);
  let d: Deployment;
  beforeAll(() => void (d = company.d));

  test('teams follow groups, and those from the API stay', async () => {
    const made = await d.user({ email: 'ann@example.com', teams: [await d.team({ name: 'manual' })] });
    const ann = await signIn('ann', { email: 'Ann@Example.com', groups: ['search-devs', 'ads-devs'] });
    expect(ann.me).toMatchObject({ role: 'member', user: { id: made.id, teams: ['ads', 'manual', 'search'] } });
    const { key } = await ann.json('POST keys', { name: 'k', team: 'ads' });
    const teams = async () => (await d.admin(`GET users/${made.id}`)).teams;

    const idToken = { email: 'ann@workspace.example', email_verified: true, hd: 'workspace.example' };
    expect((await signIn('ann', { idToken, userInfoFails: true })).id).toBe(made.id);
    expect((await signIn('ann', { userInfoFails: true })).error).toBe('unavailable');
    expect((await signIn('ann', { overage: true })).error).toBe('group_overage');
    expect(await teams()).toEqual(['ads', 'manual', 'search']);
    expect((await signIn('ann', { idToken: { groups: ['ads-devs'] }, userInfoFails: true })).id).toBe(made.id);
    expect(await teams()).toEqual(['ads', 'manual']);
    expect((await signIn('ann', { groups: [] })).error).toBe('no_access');
    expect(await teams()).toEqual(['manual']);
    await d.becomes(key, '403 not_a_member');
  });

  test('only verified claims give a role or a user', async () => {
    const boss = { email: 'boss@workspace.example', hd: 'workspace.example' };
    expect((await signIn('googler')).me).toMatchObject({ role: 'member', user: { teams: [], team_optional: true } });
    expect((await signIn('boss', boss)).me.seats.map(({ role }: any) => role)).toEqual(['admin', 'member']);
    const users = (await d.admin('GET users')).data.length;
    for (const [claims, error] of [
      [{ groups: ['other'] }, 'no_access'],
      [{ groups: ['domain:workspace.example', 'email:boss@workspace.example'] }, 'no_access'],
      [{ email: boss.email, email_verified: false }, 'no_access'],
      [{ email: 'x@workspace.example', hd: 'other.example' }, 'no_access'],
      [{ email: boss.email, email_verified: false, groups: ['ads-devs'] }, 'unverified_email'],
      [boss, 'account_conflict'],
      [{ hasgroups: true }, 'group_overage'],
    ] as const)
      expect([claims, (await signIn('mallory', claims)).error]).toEqual([claims, error]);
    expect((await d.admin('GET users')).data).toHaveLength(users);
  });

  test('a member sees only what is their own', async () => {
    const [dev, other] = [await signIn('dev'), await signIn('other', { groups: ['search-devs'] })];
    const mine = await dev.json('POST keys', { name: 'mine', budget: { usd: 1, period: 'day' } });
    const theirs = await other.json('POST keys', { name: 'theirs', budget: { usd: 1, period: 'day' } });
    expect(mine).toMatchObject({ user: dev.id, team: 'search' });
    const listed = async (path: string, field: string) =>
      (await dev.json(`GET ${path}`)).data.map((row: any) => row[field]);
    expect(await listed('keys', 'id')).toEqual([mine.id]);
    expect(await listed('users?team=search', 'id')).toEqual([dev.id]);
    expect(await listed('budgets', 'kind')).toEqual(['member', 'key']);
    expect(await listed('models', 'name')).toEqual(['m']);
    for (const [route, outcome] of [
      [`GET teams/search/members/${dev.id}`, 'ok'],
      [`GET teams/search/members/${other.id}`, '403 other_user'],
      [`GET teams/ads/members/${dev.id}`, '404 team_not_found'],
      [`GET teams/absent/members/${dev.id}`, '404 team_not_found'],
      [`GET keys?user=${other.id}`, '403 other_user'],
      [`GET logins?user=${other.id}`, '403 other_user'],
      [`GET users/${other.id}`, '404 user_not_found'],
      ...['GET', 'PATCH', 'DELETE'].map((method) => [`${method} keys/${theirs.id}`, '404 key_not_found']),
      [`POST keys/${theirs.id}/rotate`, '404 key_not_found'],
      ...['teams', 'teams/search/members', 'audit', 'organization'].map((path) => [`GET ${path}`, '403 role_required']),
    ] as [string, string][])
      expect([route, await dev.outcome(route)]).toEqual([route, outcome]);
    expect((await d.admin('GET keys', undefined, mine.key)).http).toBe(403);
    const reply = await dev.send('POST playground', { model: 'm', prompt: 'Hello', max_tokens: 5 });
    await reply.text();
    expect(await d.row(reply)).toMatchObject({ team: 'search', key_id: 'user:dev@example.com' });
    await eventually(async () =>
      expect((await d.admin(`GET teams/search/members/${dev.id}`)).budget.spent_usd).toBeGreaterThan(0),
    );
    const { error } = await dev.json('POST playground', { model: 'dear', prompt: 'Hi' });
    expect(error.sluice_code ?? error.code).toBe('model_not_allowed');
  });

  test("no report shows a member anything of a colleague's, whatever its filters", async () => {
    const [eve, max] = [
      await signIn('eve', { groups: ['search-devs'] }),
      await signIn('max', { groups: ['search-devs'] }),
    ];
    const spend = async (person: typeof eve, name: string) => {
      const { id, key } = await person.json('POST keys', { name, budget: { usd: 1, period: 'day' } });
      const init = bearer(key, { 'x-sluice-tags': `${name}-tag`, 'x-sluice-user': `${name}-customer` });
      const row = await d.row(await d.last.chat('m', { max_tokens: 5 }, init));
      expect(await d.outcome(key, 'dear')).toBe('403 model_not_allowed');
      for (const account of [{ user: person.id }, { key_id: id }])
        expect((await d.admin('POST adjustments', { ...account, usd: 0.25, reason: name })).http).toBe(201);
      await eventually(async () => expect((await d.admin(`GET refusals?key_id=${id}`)).refusals).toBe(1));
      return { id, row };
    };
    const [theirs, mine] = await Promise.all([spend(max, 'hidden'), spend(eve, 'own')]);
    const [time, foreign] = [Date.now(), new RegExp(`hidden|max@|${max.id}|${theirs.id}|${theirs.row.id}`)];
    const [from, to] = [time - 3_600_000, time + 3_600_000].map((ms) => new Date(ms).toISOString());
    const filters = [`key_id=${theirs.id}`, 'tag=hidden-tag', 'end_user=hidden-customer'];
    for (const [path, count] of [
      ...['key,user', 'team,day', 'tag', 'end_user', 'model,provider'].map((by) => [
        `usage?group_by=${by}`,
        'requests',
      ]),
      ...['minute', 'hour', 'day'].map((step) => [`usage/series?step=${step}&from=${from}&to=${to}`, 'requests']),
      ['refusals?group_by=key,user,account', 'refusals'],
      ['requests?limit=100'],
      ['adjustments?limit=100'],
    ] as [string, string?][]) {
      const isLedger = /^(usage|requests)/.test(path);
      const others = isLedger ? filters : filters.slice(0, 1);
      for (const filter of ['', '&team=search', ...others.map((other) => `&${other}`)]) {
        const report = await eve.json(`GET ${path}${filter}`);
        const size = count ? report[count] : report.data?.length;
        const isOwn = filter === '' || filter === '&team=search';
        expect([path, filter, report.error, size > 0]).toEqual([path, filter, undefined, isOwn]);
        if (count) expect([path, filter, size]).toEqual([path, filter, Number(isOwn)]);
        if (path.includes('series')) expect([path, filter, report.timed_requests]).toEqual([path, filter, size]);
        expect(JSON.stringify(report)).not.toMatch(foreign);
      }
      expect([path, await eve.outcome(`GET ${path}&user=${max.id}`)]).toEqual([path, '403 other_user']);
    }
    for (const path of [
      'usage?format=csv&group_by=key',
      'budgets',
      'budgets?team=search',
      'keys?name=hidden',
      'users?search=max',
    ]) {
      const reply = await eve.send(`GET ${path}`);
      expect([path, reply.status, await reply.text()]).toEqual([path, 200, expect.not.stringMatching(foreign)]);
    }
    for (const part of ['', '/cost']) {
      expect(await eve.outcome(`GET requests/${mine.row.id}${part}`)).toBe('ok');
      expect(await eve.outcome(`GET requests/${theirs.row.id}${part}`)).toBe('404 request_not_found');
    }
  });

  test("a target's load counts every team's requests, so no member or team's role sees it", async () => {
    const targetOf = ({ data }: any) => data.find(({ name }: any) => name === 'm').targets[0];
    const seenBy = async (fields: object) =>
      targetOf(await d.admin('GET models', undefined, (await d.key(fields)).key));
    const hidden = { breaker: 'closed', in_flight: null, queued: null };
    expect(targetOf(await (await signIn('dev')).json('GET models'))).toMatchObject(hidden);
    expect(await seenBy({ role: 'team_admin', team: 'search' })).toMatchObject(hidden);
    expect(await seenBy({ role: 'viewer' })).toMatchObject({ in_flight: 0, queued: 0 });
  });

  test('a member does not learn which team their former key has moved to', async () => {
    const kim = await signIn('kim', { groups: ['search-devs'] });
    const { id, key } = await kim.json('POST keys', { name: 'moves' });
    await d.row(await d.last.chat('m', { max_tokens: 5 }, bearer(key)));
    const groups = async () => (await kim.json('GET usage?group_by=key')).data;
    expect(await groups()).toMatchObject([{ key_id: id, key_team: 'search' }]);
    expect(await d.admin(`PATCH keys/${id}`, { team: 'ads', user: null })).toMatchObject({ http: 200 });
    expect(await groups()).toMatchObject([{ key_id: id, key_team: null }]);
  });

  test("a member's list of models ignores personal_models in a team, as their requests do", async () => {
    const pat = await signIn('pat', { groups: ['search-devs'] });
    await d.admin(`PATCH users/${pat.id}`, { personal_models: [] });
    await company.logIn(pat);
    expect((await pat.json('GET models')).data).toMatchObject([{ name: 'm' }]);
  });

  test('keys are found by their whole name, in pages', async () => {
    const ids = [];
    for (const name of ['Caf\u00e9 "1"', ' Cafe\u0301 "1" ', 'Caf\u00e9 "1" old'])
      ids.push((await d.key({ name, metadata: { name: 'Caf\u00e9 "1"' } })).id);
    const pages = await d.pages(`keys?limit=1&name=${encodeURIComponent('Caf\u00e9 "1"')}`);
    expect(pages.flat().map(({ id }) => id)).toEqual(ids.slice(0, 2).sort());
  });

  test("a member's keys stay within the admin's limits, their teams and every restriction", async () => {
    const bob = await signIn('bob', { groups: ['search-devs', 'ads-devs'] });
    await d.admin('PATCH organization', { member_max_keys: 2, member_max_key_days: 7 });
    for (const [fields, outcome] of [
      [{ team: null }, '400 team_required'],
      [{ team: 'manual' }, '403 not_a_member'],
      [{ user: 'usr_other' }, '403 role_required'],
      [{ role: 'viewer' }, '403 role_required'],
      [{ raw_providers: ['fake'] }, '403 role_required'],
      [{ expires_at: '2999-01-01' }, '400 invalid_value'],
    ] as const)
      expect([fields, await bob.outcome('POST keys', { name: 'k', team: 'search', ...(fields as object) })]).toEqual([
        fields,
        outcome,
      ]);
    const made = await Promise.all(
      [1, 2, 3].map(() => bob.json('POST keys', { name: 'k', team: 'search', expires_at: null })),
    );
    expect(made.flatMap(({ error }) => error?.code ?? [])).toEqual(['too_many_keys']);
    const { id, expires_at, created_at } = made.find(({ key }) => key);
    expect(Date.parse(expires_at) - Date.parse(created_at)).toBe(7 * 86_400_000);

    const lead = await signIn('lead', { groups: ['search-leads'] });
    expect(await lead.outcome(`PATCH keys/${id}`, { rpm: 10, blocked: true })).toBe('ok');
    expect(await bob.outcome(`PATCH keys/${id}`, { rpm: 5, name: 'renamed' })).toBe('ok');
    const rotated = await bob.json(`POST keys/${id}/rotate`, {});
    expect(rotated).toMatchObject({ status: 'blocked', rpm: 5, expires_at });
    for (const change of [
      { rpm: 11 },
      { blocked: false },
      { expires_at: null },
      { team: null },
      { team: 'ads' },
      { user: null },
    ])
      expect([change, await bob.outcome(`PATCH keys/${id}`, change)]).toEqual([change, '403 role_required']);
    expect(await bob.outcome(`DELETE keys/${id}`)).toBe('ok');
    await d.admin('PATCH organization', { member_max_keys: 0 });
    expect(await bob.outcome('POST keys', { name: 'k', team: 'ads' })).toBe('403 too_many_keys');
    await d.admin('PATCH organization', { member_max_keys: null, member_max_key_days: null });
  });

  test('a viewer can act as a member, which lets them spend nothing', async () => {
    const reader = await signIn('reader', { groups: ['readers'] });
    expect(await reader.outcome('POST keys', { name: 'k' })).toBe('403 role_required');
    expect(await reader.outcome('PATCH me', { role: 'member' })).toBe('ok');
    expect(await reader.outcome('POST keys', { name: 'k' })).toBe('403 no_team');
    expect(await reader.outcome('POST logins', { challenge: 'x'.repeat(43) })).toBe('403 no_team');
    expect(await reader.outcome('POST playground', { model: 'm', prompt: 'Hi' })).toBe('403 no_team');
  });

  test('a blocked or deleted user loses sessions and tokens, and cannot sign in again', async () => {
    const claims = { groups: ['ads-devs'] };
    const carl = await signIn('carl', claims);
    const { token } = await company.logIn(carl);
    await d.admin(`PATCH users/${carl.id}`, { blocked: true });
    await d.becomes(token, '403 user_blocked');
    expect([await carl.outcome('GET me'), (await signIn('carl')).error]).toEqual(['401 signed_out', 'user_stopped']);
    await d.admin(`PATCH users/${carl.id}`, { blocked: false });
    await d.becomes(token, '401 login_ended');
    await d.admin(`DELETE users/${carl.id}`);
    expect((await signIn('carl', { ...claims, email: 'renamed@example.com' })).error).toBe('user_stopped');
    expect((await signIn('carl2', { ...claims, email: 'carl@example.com' })).error).toBe('user_stopped');
    const again = await d.user({ email: 'carl@example.com' });
    expect((await signIn('carl', claims)).id).toBe(again.id);
  });

  test('a token cannot be altered or made from a code alone, writes nothing, and follows its team', async () => {
    const dana = await signIn('dana', { groups: ['search-devs', 'ads-devs'] });
    const [one, two] = [await company.logIn(dana, 'search'), await company.logIn(dana, 'ads')];
    const { terminal, token } = one;
    const { code } = await dana.json('POST logins', { challenge: 'x'.repeat(43), team: 'ads' });
    for (const given of [one.code, code])
      expect(await terminal.outcome('POST terminal/login', { code: given, verifier: one.verifier })).toBe(
        '401 invalid_code',
      );
    const audit = async () => (await d.admin('GET audit?limit=1')).data;
    const before = await audit();
    await terminal.json('POST terminal/token', { secret: one.secret });
    expect(await audit()).toEqual(before);
    expect(await terminal.outcome('POST terminal/token', { secret: one.secret.replace(one.id, two.id) })).toBe(
      '401 login_ended',
    );
    const variants = [token.replace(/\.\d{13}\./, '.9999999999999.'), token.replace(one.id, two.id), `${token}x`];
    for (const variant of variants) expect(await d.outcome(variant)).toBe('401 invalid_token');
    expect(await d.outcome(token.replace(/\.\d{13}\./, '.1.'))).toBe('401 token_expired');
    expect([await d.outcome(one.secret), await d.outcome(token, 'dear')]).toEqual([
      '401 invalid_api_key',
      '403 model_not_allowed',
    ]);
    expect((await d.admin('GET keys', undefined, token)).http).toBe(403);
    const row = await d.row(await d.last.chat('m', {}, { headers: { authorization: `Bearer ${token}` } }));
    expect(row).toMatchObject({ key_id: `login:${dana.id}`, team: 'search' });

    expect((await dana.json('GET logins')).data.map(({ id }: any) => id)).toEqual([two.id, one.id]);
    await d.admin(`DELETE teams/search/members/${dana.id}`);
    await d.becomes(token, '403 not_a_member');
    expect(await (await signIn('dev')).outcome(`DELETE logins/${two.id}`)).toBe('404 login_not_found');
    expect(await dana.outcome(`DELETE logins/${two.id}`)).toBe('ok');
    await d.becomes(two.token, '401 login_ended');
  });

  test('a JWT follows a stored team, and not a later team of the same name', async () => {
    const [old, next] = [signJwt({ iss: 'jobs', sub: 'old' }), signJwt({ iss: 'jobs', sub: 'new' })];
    expect(await d.outcome(old)).toBe('403 team_missing');
    await d.team({ name: 'stored' });
    await d.becomes(old, 'ok');
    await d.admin('PATCH teams/stored', { blocked: true });
    await d.becomes(old, '403 team_blocked');
    await d.admin('DELETE teams/stored');
    await d.team({ name: 'stored' });
    await d.becomes(next, 'ok');
    expect(await d.outcome(old)).toBe('403 team_missing');
  });

  test('a JWT follows a user, by subject or by verified address', async () => {
    const [iss, email] = [company.env.SLUICE_OIDC_ISSUER, 'Jo@example.com'];
    const [bySubject, byAddress] = [
      signJwt({ iss, sub: 'jo' }),
      signJwt({ iss: 'mail', sub: 's', email, email_verified: true }),
    ];
    const outcomes = () => Promise.all([d.outcome(bySubject), d.outcome(byAddress)]);
    expect(await outcomes()).toEqual(['403 no_user', '403 no_user']);
    const { id } = await signIn('jo', { groups: ['ads-devs'] });
    await eventually(async () => expect(await outcomes()).toEqual(['ok', 'ok']));
    expect(await d.outcome(signJwt({ iss: 'mail', sub: 's', email }))).toBe('403 no_user');
    for (const [change, expected] of [
      [{ teams: [] }, ['ok', '403 not_a_member']],
      [{ blocked: true }, ['403 user_blocked', '403 user_blocked']],
      [{ blocked: false, email: 'moved@example.com', models: [] }, ['403 model_not_allowed', '403 no_user']],
    ]) {
      await d.admin(`PATCH users/${id}`, change);
      await eventually(async () => expect(await outcomes()).toEqual(expected));
    }
  });

  test('sluice login, token and logout, with a pasted code and with a local browser', async () => {
    const dev = await signIn('dev');
    const env = { HOME: scratch(), SLUICE_MASTER_KEY: undefined };
    const sluice = (...args: string[]) => runToEnd({ args, env });
    expect((await sluice('login', '--url', `127.0.0.1:${d.last.port}`)).stderr).toContain(
      'start the address with http://',
    );
    const logIn = async (more: object) => {
      const run = new Process({ args: ['login', '--url', `${d.last.url}/v1/`], env: { ...env, ...more } });
      const link = await eventually(
        () => new URL(/https:\/\/console\.test\/console\/login\S+(?=\n)/.exec(run.stderr)![0]),
      );
      const { port, ...query } = Object.fromEntries(link.searchParams);
      const { code, redirect_url } = await dev.json('POST logins', { ...query, port: port && Number(port) });
      if (redirect_url === null) run.child.stdin.write(`wrong\n  ${code} \r\n`);
      else expect(await (await fetch(redirect_url)).text()).toContain('You are logged in');
      expect([await run.exited, run.stderr]).toEqual([0, expect.stringContaining('to the team "search"')]);
      return { settings: JSON.parse(run.stdout), isLocal: redirect_url !== null };
    };
    expect(await logIn({ BROWSER: '/bin/true', SSH_TTY: '/dev/pts/0' })).toEqual({
      isLocal: false,
      settings: {
        apiKeyHelper: expect.stringContaining(` token --url ${d.last.url}`),
        env: { ANTHROPIC_BASE_URL: d.last.url, ANTHROPIC_MODEL: 'm', ANTHROPIC_DEFAULT_HAIKU_MODEL: 'm' },
      },
    });
    const runs = await Promise.all([sluice('token'), sluice('token')]);
    for (const { stdout, stderr } of runs)
      expect([stdout.split('\n').length, stderr, await d.outcome(stdout.trim())]).toEqual([2, '', 'ok']);

    expect((await logIn({ BROWSER: '/bin/true' })).isLocal).toBe(true);
    await d.becomes(runs[0].stdout.trim(), '401 login_ended');
    const folder = join(env.HOME, '.config/sluice/logins');
    const files = readdirSync(folder).map((name) => join(folder, name));
    expect([folder, ...files].map((path) => statSync(path).mode & 0o777)).toEqual([0o700, 0o600]);
    const { secret } = JSON.parse(readFileSync(files[0]!, 'utf8'));
    expect((await sluice('logout')).code).toBe(0);
    expect(await dev.outcome('POST terminal/token', { secret })).toBe('401 login_ended');
    expect(await sluice('token')).toMatchObject({
      code: 1,
      stdout: '',
      stderr: expect.stringContaining('not logged in'),
    });
  });
}
