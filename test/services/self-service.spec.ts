import { scimContract } from '../contract/scim';
import { Company, selfServiceContract, signJwt } from '../contract/self-service';
import { bearer } from '../support/deployment';
import { sharedBackend } from './shared-backend';

const { backend: SHARED, servers } = sharedBackend();

describe('self-service on PostgreSQL', () => {
  const company = new Company(SHARED, { SLUICE_LITELLM: 'true' });
  selfServiceContract(company);

  test("LiteLLM's routes refuse a member's session, key and token", async () => {
    const [kim, lee] = [
      await company.signIn('kim', { groups: ['search-devs'] }),
      await company.signIn('lee', { groups: ['search-devs'] }),
    ];
    const [mine, theirs] = await Promise.all([kim, lee].map((person) => person.json('POST keys', { name: 'k' })));
    const keys = [mine.key, (await company.logIn(kim)).token];
    for (const path of [
      `/key/info?key=${theirs.id}`,
      '/key/list',
      `/user/info?user_id=${lee.id}`,
      '/team/info?team_id=search',
      '/spend/logs',
    ]) {
      const replies = [kim.fetch(path), ...keys.map((key) => company.d.first.send(path, undefined, bearer(key)))];
      expect([path, (await Promise.all(replies)).map(({ status }) => status)]).toEqual([path, [401, 403, 403]]);
    }
  });

  // This contract comes late, because it changes the mapping of groups to teams.
  scimContract(company);

  test('a session that an earlier release stored has no user, and works until that person is blocked', async () => {
    const old = await company.signIn('old', { groups: ['search-leads'] });
    const table = `${company.env.SLUICE_DATABASE_SCHEMA}.sign_ins`;
    await servers.postgres.query(`update ${table} set user_id = null where user_id = $1`, [old.id]);
    expect(await old.json('GET me')).toMatchObject({ user: null, seats: [{ role: 'team_admin', team: 'search' }] });
    expect(await old.outcome('POST keys', { name: 'k' })).toBe('ok');
    await company.d.admin(`PATCH users/${old.id}`, { blocked: true });
    expect(await old.outcome('GET me')).toBe('401 signed_out');
  });

  test('a login that a replica has seen needs no database, for its tokens or for new ones', async () => {
    const { secret, terminal } = await company.logIn(await company.signIn('steady', { groups: ['search-leads'] }));
    await servers.postgres.crash();
    const { token } = await terminal.json('POST terminal/token', { secret });
    expect(await company.d.outcome(token)).toBe('ok');
  });

  test('a replica that starts during the outage does not tell a JWT that its stored team is missing', async () => {
    company.d.replicas.pop()!.child.kill('SIGKILL');
    await company.d.restart('SIGKILL');
    expect(await company.d.outcome(signJwt({ iss: 'jobs', sub: 'new' }))).toMatch(/^503 /);
  });
});
