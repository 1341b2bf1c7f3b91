import { toVisitor } from './claims';
import { Flow } from './flow';

test.each([
  [{ email: 'a@example.com' }, 'user:a@example.com'],
  [{ email: 'a@example.com', email_verified: false }, 'user:9'],
  [{ preferred_username: 'a@example.com' }, 'user:9'],
])('a person with %j is known as %s', (claims, person) => {
  expect(toVisitor({ sub: '9', ...claims }, { groupsClaim: 'groups', roles: [] } as any).person).toBe(person);
});

test.each(['/console/../admin/v1/keys', '/console/%2E%2e/x', '/console/..\\..\\x', '//example.com/console'])(
  'a sign-in does not go on to %s',
  (next) => expect(new Flow(next).next).toBe('/console'),
);

test("a sign-in goes on to any of the console's own pages", () => {
  expect(Flow.fromCookie(new Flow('/console/requests?model=a/../b').cookie).next).toBe(
    '/console/requests?model=a/../b',
  );
});
