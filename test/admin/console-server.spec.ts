import { join } from 'node:path';
import { signInsContract } from '../contract/sign-ins';
import { Browser, ORIGIN, startIdentityProvider } from '../support/browser';
import { EMBEDDED } from '../support/deployment';
import { Gateway, ROOT, refusal, runToEnd } from '../support/gateway';
import { eventually } from '../support/wait';

describe('sessions in SQLite', () => void signInsContract(EMBEDDED));

describe('the pages', () => {
  let gateway: Gateway;
  beforeAll(async () => (gateway = await Gateway.start()));

  test('every path has the page, under a policy that allows no inline script and no other host', async () => {
    const nonces = [];
    for (const path of ['/console', '/console/', '/console/teams/a.b?c=d']) {
      const reply = await fetch(gateway.url + path);
      const page = await reply.text();
      const [, nonce] = /nonce="(.{24})"/.exec(page)!;
      nonces.push(nonce);
      expect(Object.fromEntries(reply.headers)).toMatchObject({
        'cache-control': 'no-store',
        'content-security-policy': `default-src 'none'; script-src 'self'; style-src 'self' 'nonce-${nonce}'; img-src 'self'; font-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'`,
      });
    }
    expect(new Set(nonces).size).toBe(3);
  });

  test('an asset is kept for good, and is compressed for those that take that', async () => {
    const [path] = /\/console\/assets\/\S+\.js/.exec(await (await gateway.send('/console')).text())!;
    const replies = await Promise.all(
      ['br, gzip', 'identity', 'gzip;q=0, br'].map((accepted) =>
        fetch(gateway.url + path, { headers: { 'accept-encoding': accepted } }),
      ),
    );
    expect(replies.map(({ headers }) => headers.get('content-encoding'))).toEqual(['gzip', null, null]);
    expect(replies[0]!.headers.get('cache-control')).toBe('public, max-age=31536000, immutable');
    expect(new Set(await Promise.all(replies.map((reply) => reply.text()))).size).toBe(1);
  });

  test.each(['gone.js', '..%2f..%2fgateway%2fsrc%2fmain.js', '..%5c..%5cmain.js', 'a%00.js', `${'a'.repeat(290)}.js`])(
    'there is no asset %s',
    async (name) => {
      expect(await refusal(gateway.send(`/console/assets/${name}`))).toMatchObject({
        status: 404,
        code: 'file_not_found',
      });
    },
  );

  test('without single sign-on, none is offered', async () => {
    const one = new Browser(gateway);
    expect([await one.json('GET sign-in'), await one.outcome('GET sign-in/oidc')]).toEqual([
      { oidc_url: null },
      '404 oidc_not_configured',
    ]);
  });
});

const OIDC = {
  SLUICE_CONSOLE_ORIGIN: ORIGIN,
  SLUICE_OIDC_ISSUER: 'https://localhost:1',
  SLUICE_OIDC_CLIENT_ID: 'c',
  SLUICE_OIDC_ADMIN_GROUPS: 'a',
};

test('openid-client is not loaded at the start, even when it is configured', async () => {
  const hook = `export const resolve = (name, context, next) => (name === 'openid-client' && process._rawDebug('LOADED'), next(name, context));`;
  const script = `require('node:module').register(${JSON.stringify(`data:text/javascript,${encodeURIComponent(hook)}`)});
    require(${JSON.stringify(join(ROOT, 'dist/apps/gateway/src/main.js'))});`;
  const gateway = await Gateway.start({ command: [process.execPath, '-e', script], env: OIDC });
  await new Browser(gateway).withMasterKey();
  expect(gateway.stderr).not.toContain('LOADED');
  const reply = await new Browser(gateway).send('GET sign-in/oidc');
  expect(reply.headers.get('location')).toBe('/console?sign_in_error=unavailable');
  await eventually(() => expect(gateway.stderr).toContain('LOADED'));
});

test('a provider that calls itself by another name is not used, and the log says so', async () => {
  const { env } = await startIdentityProvider({});
  const gateway = await Gateway.start({
    env: { ...OIDC, SLUICE_OIDC_ISSUER: env.SLUICE_OIDC_ISSUER.replace('localhost', '127.0.0.1') },
  });
  const reply = await new Browser(gateway).send('GET sign-in/oidc');
  expect(reply.headers.get('location')).toBe('/console?sign_in_error=unavailable');
  await eventually(() => expect(gateway.stdout).toMatch(/Single sign-on failed: .*issuer/));
});

test.each([
  [
    { SLUICE_OIDC_CLIENT_ID: 'c' },
    ['SLUICE_OIDC_ISSUER: missing', 'SLUICE_CONSOLE_ORIGIN: missing', 'SLUICE_OIDC_ADMIN_GROUPS: missing'],
  ],
  [
    { ...OIDC, SLUICE_OIDC_ISSUER: 'http://id.test/.well-known/x' },
    ['ISSUER: expected https', 'ISSUER: expected the issuer itself'],
  ],
  [
    { SLUICE_CONSOLE_ORIGIN: `${ORIGIN}/console`, SLUICE_OIDC_TEAM_ADMIN_GROUPS: 'leads' },
    ['ORIGIN: expected an origin', 'GROUPS: expected pairs'],
  ],
])('%j is refused', async (env, problems) => {
  const { code, stderr } = await runToEnd({ args: ['check'], env });
  expect([code, problems.filter((problem) => !stderr.includes(problem))]).toEqual([1, []]);
});
