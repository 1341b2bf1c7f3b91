import { scimContract } from '../contract/scim';
import { Company, selfServiceContract } from '../contract/self-service';
import { sharedBackend } from './shared-backend';

const { backend: SHARED, servers } = sharedBackend();

describe('self-service on PostgreSQL', () => {
  const company = new Company(SHARED);
  selfServiceContract(company);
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
});
