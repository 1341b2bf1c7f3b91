import { bearer, type Deployment } from '../support/deployment';
import { MASTER_KEY } from '../support/gateway';
import { eventually } from '../support/wait';
import { SCIM_TOKEN, type Company } from './self-service';

const ENTERPRISE = 'urn:ietf:params:scim:schemas:extension:enterprise:2.0:User';

export function scimContract(company: Company) {
  let d: Deployment;
  beforeAll(() => void (d = company.d));

  async function scim(route: string, body?: object | string, token = SCIM_TOKEN): Promise<any> {
    const [, method, path] = /^(\w+) (.*)$/.exec(route)!;
    const reply = await d.first.send(`/scim/v2/${path}`, body, {
      method,
      ...bearer(token, { 'content-type': 'application/scim+json' }),
    });
    if (reply.status === 204) return { http: 204 };
    expect(reply.headers.get('content-type')).toMatch(/^application\/scim\+json/);
    return { ...((await reply.json()) as object), http: reply.status };
  }
  const patch = (path: string, ...Operations: object[]) => scim(`PATCH ${path}`, { Operations });
  const found = async (type: string, filter: string) =>
    (await scim(`GET ${type}?filter=${encodeURIComponent(filter)}`)).Resources.map(({ id }: any) => id);
  const provision = async (name: string) =>
    (await scim('POST Users', { userName: `${name}@example.com` })).id as string;
  const teamsOf = async (id: string) => (await d.admin(`GET users/${id}`)).teams;

  test('the SCIM token opens SCIM and nothing else, and every error has the standard form', async () => {
    expect([await d.outcome(SCIM_TOKEN), (await d.admin('GET users', undefined, SCIM_TOKEN)).http]).toEqual([
      '401 invalid_api_key',
      401,
    ]);
    const id = await provision('errors');
    const cases: [Promise<any>, number, string?][] = [
      [scim('GET Users', undefined, MASTER_KEY), 401],
      [scim('GET Users/none'), 404],
      [scim('GET Users/a%00'), 400, 'invalidValue'],
      [scim('GET Things'), 404],
      [scim('POST Bulk', {}), 501],
      [scim('POST Users', '{'), 400, 'invalidSyntax'],
      [scim('POST Users', {}), 400, 'invalidValue'],
      [scim('POST Users', { userName: 'ERRORS@example.com' }), 409, 'uniqueness'],
      [scim('POST Users', { userName: 'other', emails: [{ value: 'errors@example.com' }] }), 409, 'uniqueness'],
      [scim('GET Users?filter=userName co "a"'), 400, 'invalidFilter'],
      [scim('GET Users?filter=title eq "a"'), 400, 'invalidFilter'],
      [scim('GET Users?filter=id eq "a" or id eq "b"'), 400, 'invalidFilter'],
      [patch(`Users/${id}`, { op: 'move', path: 'active' }), 400, 'invalidSyntax'],
      [patch(`Users/${id}`, { op: 'remove' }), 400, 'noTarget'],
      [patch(`Users/${id}`, { op: 'add', path: 'a[' }), 400, 'invalidPath'],
      [patch(`Users/${id}`, { op: 'replace', path: 'active', value: 'no' }), 400, 'invalidValue'],
      [
        scim('POST Groups', {
          displayName: 'x',
          members: Array.from({ length: 50_001 }, (_, i) => ({ value: `u${i}` })),
        }),
        400,
        'invalidValue',
      ],
    ];
    for (const [reply, http, scimType] of cases)
      expect(await reply).toEqual({
        schemas: [expect.stringMatching(/:Error$/)],
        status: `${http}`,
        scimType,
        detail: expect.any(String),
        http,
      });
    expect(await scim('GET ServiceProviderConfig')).toMatchObject({ patch: { supported: true } });
    for (const { schema } of (await scim('GET ResourceTypes')).Resources)
      expect(await scim(`GET Schemas/${schema}`)).toMatchObject({ id: schema, attributes: expect.any(Array) });
  });

  test("Microsoft Entra ID's requests adopt a user, change them and stop them", async () => {
    const erin = await company.signIn('erin', { groups: ['ads-devs'] });
    const [{ token, secret, terminal }, { key }] = [
      await company.logIn(erin),
      await erin.json('POST keys', { name: 'k' }),
    ];
    expect(await found('Users', 'userName eq "erin@corp.example"')).toEqual([]);
    const emails = [{ primary: true, type: 'work', value: 'Erin@example.com' }];
    const body = {
      externalId: 'e1',
      userName: 'erin@corp.example',
      active: true,
      emails,
      roles: [],
      [ENTERPRISE]: { department: 'R' },
    };
    expect(await scim('POST Users', body)).toMatchObject({
      http: 201,
      id: erin.id,
      emails,
      meta: { resourceType: 'User' },
    });
    for (const filter of [
      'USERNAME Eq "ERIN@corp.example"',
      `externalId eq "e1" and id eq "${erin.id}"`,
      'emails[type eq "work"].value eq "erin@example.com"',
    ])
      expect(await found('Users', filter)).toEqual([erin.id]);
    await patch(
      `Users/${erin.id}`,
      { op: 'Replace', path: 'emails[type eq "work"].value', value: 'erin.new@example.com' },
      { op: 'Add', path: 'emails[type eq "home"].value', value: 'home@example.com' },
      { op: 'Add', path: `${ENTERPRISE}:manager`, value: 'x' },
      { op: 'Add', path: 'addresses[type eq "work"].locality', value: 'Oslo' },
      { op: 'replace', value: { 'name.givenName': 'Erin', 'name.familyName': 'Ødegård' } },
    );
    expect(await d.admin(`GET users/${erin.id}`)).toMatchObject({
      email: 'erin.new@example.com',
      name: 'Erin Ødegård',
    });

    const setActive = (value: string) => patch(`Users/${erin.id}`, { op: 'Replace', path: 'active', value });
    expect(await setActive('False')).toMatchObject({ http: 200, active: false });
    for (const credential of [token, key]) await d.becomes(credential, '403 user_blocked');
    expect(await terminal.outcome('POST terminal/token', { secret })).toBe('403 user_blocked');
    expect([await erin.outcome('GET me'), (await company.signIn('erin')).error]).toEqual([
      '401 signed_out',
      'user_stopped',
    ]);
    expect((await d.admin(`PATCH users/${erin.id}`, { blocked: false })).status).toBe('deactivated');
    await d.admin(`PATCH users/${erin.id}`, { blocked: true });
    await setActive('True');
    expect((await d.admin(`GET users/${erin.id}`)).status).toBe('blocked');
    expect([(await scim(`DELETE Users/${erin.id}`)).http, (await scim(`GET Users/${erin.id}`)).http]).toEqual([
      204, 404,
    ]);
    expect((await company.signIn('erin')).error).toBe('user_stopped');
  });

  test("Okta's requests page through users, replace one and deactivate one", async () => {
    const ids = [await provision('olga'), await provision('omar')];
    const { totalResults } = await scim('GET Users?count=0');
    const page = await scim(`GET Users?startIndex=${totalResults - 1}&count=100`);
    expect([page.itemsPerPage, page.Resources.map(({ id }: any) => id).sort()]).toEqual([2, ids.toSorted()]);
    expect(await patch(`Users/${ids[0]}`, { op: 'replace', value: { active: false } })).toMatchObject({
      active: false,
    });
    const replaced = await scim(`PUT Users/${ids[0]}`, {
      userName: 'olga',
      password: 'p',
      emails: [{ value: 'omar@example.com' }],
    });
    expect([replaced.http, replaced.active, replaced.password]).toEqual([200, false, undefined]);
    await d.admin(`DELETE users/${ids[1]}`);
    expect(await found('Users', 'userName eq "omar@example.com"')).toEqual([]);
    expect(await provision('omar')).toMatch(/^usr_/);
  });

  test('groups give teams by name or external id, and end a membership that a sign-in began', async () => {
    const gus = await company.signIn('gus', { groups: ['search-leads'] });
    const [one, two] = [await provision('gus'), await provision('hana')];
    const members = [{ value: one }, { value: two }, { value: 'a-nested-group' }];
    const group = await scim('POST Groups', { displayName: 'search-leads', members });
    expect(group).toMatchObject({ http: 201, members: members.slice(0, 2) });
    expect((await scim('POST Groups', { displayName: 'Search-Leads' })).http).toBe(409);
    const ads = await scim('POST Groups', { displayName: 'Ads', externalId: '0b1c-object-id', members: [] });
    expect(await patch(`Groups/${ads.id}`, { op: 'Add', path: 'members', value: members })).toEqual({ http: 204 });
    expect([await teamsOf(one), await teamsOf(two)]).toEqual(Array(2).fill(['ads', 'search']));
    expect((await company.signIn('hana', {})).me).toMatchObject({ role: 'member', user: { teams: ['ads', 'search'] } });
    expect(await found('Groups', `id eq "${ads.id}" and members[value eq "${two}"]`)).toEqual([ads.id]);
    expect(await scim(`GET Groups/${ads.id}?excludedAttributes=members`)).not.toHaveProperty('members');

    await patch(`Groups/${group.id}`, { op: 'remove', path: `members[value eq "${one}"]` });
    await patch(`Groups/${ads.id}`, { op: 'Remove', path: 'members', value: [{ $ref: null, value: two }] });
    expect([await teamsOf(one), await teamsOf(two), await gus.outcome('GET keys')]).toEqual([
      ['ads'],
      ['search'],
      '401 signed_out',
    ]);
    await patch(`Groups/${group.id}`, { op: 'replace', value: { id: group.id, displayName: 'unmapped' } });
    await scim(`DELETE Groups/${ads.id}`);
    expect([await teamsOf(one), await teamsOf(two)]).toEqual([[], []]);
    expect(await scim(`PUT Groups/${group.id}`, { displayName: 'ads-devs', members: [{ value: one }] })).toMatchObject({
      members: [{ value: one }],
    });
    expect([await teamsOf(one), await teamsOf(two)]).toEqual([['ads'], []]);
  });

  test('a new team or a new mapping takes effect without the provider', async () => {
    const ids = await Promise.all(Array.from({ length: 60 }, (_, i) => provision(`many-${i}`)));
    await scim('POST Groups', { displayName: 'later-devs', members: ids.map((value) => ({ value })) });
    await d.admin(`PUT teams/ads/members/${ids[0]}`, {});
    const sizeBecomes = (team: string, size: number) =>
      eventually(async () =>
        expect((await d.admin(`GET users?team=${team}&search=many-&limit=100`)).data).toHaveLength(size),
      );
    await d.team({ name: 'later' });
    await sizeBecomes('later', 60);
    await d.restart('SIGKILL', undefined, { env: { ...company.env, SLUICE_OIDC_TEAM_GROUPS: 'search=later-devs' } });
    await sizeBecomes('search', 60);
    expect(await teamsOf(ids[0]!)).toEqual(['ads', 'search']);
  });
}
