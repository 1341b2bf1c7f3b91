import { toIdentity } from './claims';
import { Flow } from './flow';

test.each([
  [{ email: 'a@example.com', email_verified: true }, 'user:a@example.com'],
  [{ email: 'a@example.com', xms_edov: true }, 'user:a@example.com'],
  [{ email: 'a@example.com' }, 'user:9'],
  [{ email: 'a@example.com', email_verified: false }, 'user:9'],
  [{ preferred_username: 'a@example.com' }, 'user:9'],
])('a person with %j is known as %s', (claims, person) => {
  expect(toIdentity({ sub: '9', ...claims }, { groupsClaim: 'groups', roles: [] } as any).person).toBe(person);
});

const BOSS = 'boss@example.com';

test.each([
  ['email', { email: BOSS, email_verified: true }, [BOSS]],
  ['email', { email: BOSS, email_verified: 'true' }, [BOSS]],
  ['email', { email: BOSS, email_verified: false }, []],
  ['email', { email: BOSS, email_verified: false, xms_edov: true }, []],
  ['email', { email: BOSS }, []],
  ['email', { email: [BOSS] }, []],
  ['emails', { emails: [BOSS], email: 'own@example.com', email_verified: true }, []],
  ['https://example.com/email', { 'https://example.com/email': BOSS }, []],
  ['user.email', { user: { email: BOSS, email_verified: true } }, [BOSS]],
  ['user.email', { user: { email: BOSS }, email_verified: true }, []],
  ['preferred_username', { preferred_username: BOSS }, []],
  ['preferred_username', { preferred_username: BOSS, email: BOSS, email_verified: true }, [BOSS]],
  ['groups', { groups: [BOSS] }, [BOSS]],
])('with the groups claim %s, a person with %j is in %j', (groupsClaim, claims, groups) => {
  const roles = [{ group: BOSS, role: 'admin', team: null }];
  expect(toIdentity({ sub: '9', ...claims }, { groupsClaim, roles } as any).groups).toEqual(groups);
});

test.each(['/console/../admin/v1/keys', '/console/%2E%2e/x', '/console/..\\..\\x', '//example.com/console'])(
  'signing in does not redirect to %s',
  (next) => expect(new Flow(next).next).toBe('/console'),
);

test("signing in redirects to any of the console's own pages", () => {
  expect(Flow.fromCookie(new Flow('/console/requests?model=a/../b').cookie).next).toBe(
    '/console/requests?model=a/../b',
  );
});

test.each([
  ['https://accounts.google.com', { hd: 'Example.com' }, ['domain:example.com', `email:${BOSS}`]],
  ['https://accounts.google.com', {}, []],
  ['https://id.example.com', {}, ['domain:example.com', `email:${BOSS}`]],
  ['https://id.example.com', { email_verified: false }, []],
  ['https://id.example.com', { email: 'boss@example.com.evil.test' }, []],
])('at %s, a verified address with %j is in %j', (issuer, claims, groups) => {
  const roles = [{ group: 'domain:example.com' }, { group: `email:${BOSS}` }];
  const all = { sub: '9', email: BOSS, email_verified: true, ...claims };
  expect(toIdentity(all, { issuer, groupsClaim: 'groups', roles } as any).groups).toEqual(groups);
});
