import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import Ajv from 'ajv';
import { Deployment, EMBEDDED, bearer } from '../support/deployment';
import { MASTER_KEY, ROOT, refusal, runToEnd } from '../support/gateway';
import { Upstream, status } from '../support/upstream';

const document = JSON.parse(readFileSync(join(ROOT, 'docs/openapi.json'), 'utf8'));
let upstream: Upstream;
let d: Deployment;

beforeAll(async () => {
  upstream = await Upstream.start();
  d = await Deployment.start(EMBEDDED, { config: upstream.config, env: { SLUICE_BREAKER_FAILURES: '1' } });
});

describe('access', () => {
  const ROUTES = {
    'GET /health/live': 'open',
    'GET /health/ready': 'open',
    'GET /metrics': 'open',
    'GET /v1beta/models': 'key',
    'GET /v1beta/models/*': 'key',
    'POST /v1beta/models/*': 'key',
    'POST /model/:id/converse': 'key',
    'POST /model/:id/converse-stream': 'key',
    ...Object.fromEntries(
      [
        'GET /models',
        'GET /models/*',
        'POST /chat/completions',
        'POST /embeddings',
        'POST /responses',
        'POST /messages',
        'POST /messages/count_tokens',
        ...['completions', 'moderations', 'rerank', 'files', 'batches'].map((path) => `POST /${path}`),
        ...['generations', 'edits', 'variations'].map((path) => `POST /images/${path}`),
        ...['speech', 'transcriptions', 'translations'].map((path) => `POST /audio/${path}`),
        ...['files', 'batches'].flatMap((path) => [`GET /${path}`, `GET /${path}/:id`]),
        'GET /files/:id/content',
        'DELETE /files/:id',
        'POST /batches/:id/cancel',
        'GET /responses/:id',
        'GET /responses/:id/input_items',
        'POST /responses/:id/cancel',
        'DELETE /responses/:id',
        'POST /responses/compact',
        'POST /conversations',
        'GET /conversations/:id',
        'POST /conversations/:id',
        'DELETE /conversations/:id',
        'POST /conversations/:id/items',
        'GET /conversations/:id/items',
        'GET /conversations/:id/items/:item',
        'DELETE /conversations/:id/items/:item',
      ].flatMap((route) => [
        [route, 'key'],
        [route.replace(' ', ' /v1'), 'key'],
      ]),
    ),
    ...Object.fromEntries(
      ['GET', 'POST', 'PUT', 'PATCH', 'DELETE'].map((method) => [`${method} /raw/:id/*`, 'granted']),
    ),
    ...Object.fromEntries(
      ['GET', 'POST', 'DELETE'].flatMap((method) => ['', '/:id'].map((rest) => [`${method} /mcp${rest}`, 'key'])),
    ),
    'DELETE /admin/v1/cache': 'team_admin',
    'GET /admin/v1/requests/:id/content': 'team_admin',
    'GET /admin/v1/keys': 'member',
    'POST /admin/v1/keys': 'writer',
    'GET /admin/v1/keys/:id': 'member',
    'GET /admin/v1/keys/:id/policy': 'member',
    'PATCH /admin/v1/keys/:id': 'writer',
    'DELETE /admin/v1/keys/:id': 'writer',
    'POST /admin/v1/keys/:id/rotate': 'writer',
    'GET /admin/v1/teams': 'viewer',
    'POST /admin/v1/teams': 'admin',
    'GET /admin/v1/teams/:name': 'viewer',
    'PATCH /admin/v1/teams/:name': 'admin',
    'DELETE /admin/v1/teams/:name': 'admin',
    ...Object.fromEntries(
      ['users/:id', 'customers/:id', 'tags/:name', 'provider-budgets/:name'].flatMap((item) => {
        const [list] = item.split('/');
        const reader = list === 'users' ? 'member' : 'viewer';
        return [
          [`GET /admin/v1/${list}`, reader],
          [`POST /admin/v1/${list}`, 'admin'],
          [`GET /admin/v1/${item}`, reader],
          [`PATCH /admin/v1/${item}`, 'admin'],
          [`DELETE /admin/v1/${item}`, 'admin'],
        ];
      }),
    ),
    'GET /admin/v1/teams/:name/members': 'viewer',
    'GET /admin/v1/teams/:name/members/:user': 'member',
    'PUT /admin/v1/teams/:name/members/:user': 'admin',
    'DELETE /admin/v1/teams/:name/members/:user': 'admin',
    'GET /admin/v1/organization': 'viewer',
    'PATCH /admin/v1/organization': 'admin',
    'GET /admin/v1/usage': 'member',
    'GET /admin/v1/requests': 'member',
    'GET /admin/v1/requests/:id': 'member',
    'GET /admin/v1/requests/:id/cost': 'member',
    'GET /admin/v1/usage/series': 'member',
    'GET /admin/v1/usage/teams': 'viewer',
    'GET /admin/v1/budgets': 'member',
    'GET /admin/v1/me': 'member',
    'PATCH /admin/v1/me': 'member',
    'POST /admin/v1/playground': 'writer',
    ...Object.fromEntries(['GET', 'POST', 'DELETE'].map((method) => [`${method} /admin/v1/sign-in`, 'open'])),
    'GET /admin/v1/sign-in/oidc': 'open',
    'GET /admin/v1/sign-in/oidc/callback': 'open',
    ...Object.fromEntries(['', '/*', '/assets/*'].map((path) => [`GET /console${path}`, 'open'])),
    'GET /admin/v1/refusals': 'member',
    'GET /admin/v1/adjustments': 'member',
    'POST /admin/v1/adjustments': 'admin',
    'GET /admin/v1/repricings': 'viewer',
    'GET /admin/v1/repricings/:id': 'viewer',
    'POST /admin/v1/repricings': 'admin',
    'GET /admin/v1/mcp-connections': 'admin',
    'GET /admin/v1/mcp-connections/mine': 'member',
    'POST /admin/v1/mcp-connections/:server/start': 'member',
    'POST /admin/v1/mcp-connections/:server/finish': 'member',
    'DELETE /admin/v1/mcp-connections/:server/users/:user': 'member',
    'GET /admin/v1/logins': 'member',
    'POST /admin/v1/logins': 'member',
    'DELETE /admin/v1/logins/:id': 'member',
    ...Object.fromEntries(['login', 'token', 'logout'].map((step) => [`POST /admin/v1/terminal/${step}`, 'open'])),
    'GET /admin/v1/audit': 'viewer',
    'GET /admin/v1/mcp-servers': 'member',
    'GET /admin/v1/mcp-servers/:name': 'member',
    'GET /admin/v1/models': 'member',
    'GET /admin/v1/models/:name': 'member',
    'POST /admin/v1/models/:name/test': 'writer',
    'GET /admin/v1/target-errors': 'member',
    ...Object.fromEntries(
      [
        ...['providers', 'models', 'mcp-servers'].flatMap((list) => [
          `POST ${list}`,
          `PATCH ${list}/:name`,
          `DELETE ${list}/:name`,
        ]),
        ...[
          'GET providers',
          'GET providers/:name',
          'GET provider-types',
          'POST provider-tests',
          'POST mcp-server-tests',
        ],
        ...['GET drains', 'POST drains', 'DELETE drains'],
        ...['GET catalog/versions', 'POST catalog/rollbacks', 'GET catalog/export'],
        ...['GET encryption', 'POST encryption/rotate'],
      ].map((route) => [route.replace(' ', ' /admin/v1/'), 'admin']),
    ),
    'GET /admin/v1/learned-rules': 'admin',
    'DELETE /admin/v1/learned-rules': 'admin',
    'GET /admin/v1/openapi.json': 'viewer',
  };

  test('the table above has every route that the server has', async () => {
    const script = `
      const routes = [];
      require('node:diagnostics_channel').subscribe('fastify.initialization', ({ fastify }) =>
        fastify.addHook('onRoute', ({ method, url }) => method === 'HEAD' || routes.push(method + ' ' + url)));
      require(${JSON.stringify(join(ROOT, 'dist/apps/gateway/src'))}).createGateway({})
        .then(() => process.stdout.write(JSON.stringify(routes), () => process.exit()));`;
    const { stdout } = await runToEnd({ command: [process.execPath, '-e', script], config: upstream.config });
    expect(JSON.parse(stdout).sort()).toEqual(Object.keys(ROUTES).sort());
  });

  test('each route lets in exactly those that the table says', async () => {
    const team = await d.team();
    const callers: Record<string, string> = { open: 'sk-nobody', key: (await d.key()).key };
    for (const role of ['viewer', 'team_admin', 'admin']) callers[role] = (await d.key({ team, role })).key;
    callers.granted = MASTER_KEY;
    const levels = Object.keys(callers);
    for (const [route, role] of Object.entries(ROUTES)) {
      // These callers have a team, so only an admin among them may see what spans all teams.
      const spansTeams = /\/(?:organization|tags|provider-budgets|repricings)/.test(route);
      // No key can be a member. The lowest role of a key is viewer, and the lowest that may write is team_admin.
      const least = spansTeams ? 'admin' : ({ member: 'viewer', writer: 'team_admin' }[role] ?? role);
      const [method, path] = route.split(' ') as [string, string];
      const statuses = [];
      for (const key of Object.values(callers)) {
        const reply = await d.first.send(path.replace(/:\w+|\*/g, 'x'), method === 'GET' ? undefined : 'not json', {
          method,
          ...bearer(key),
        });
        statuses.push([401, 403].includes(reply.status) ? reply.status : 'in');
      }
      expect([route, statuses]).toEqual([
        route,
        levels.map((_, i) => (i >= levels.indexOf(least) ? 'in' : i === 0 ? 401 : 403)),
      ]);
    }
  });

  test('the OpenAPI document is served, and has the same routes and roles', async () => {
    expect(await d.admin('GET openapi.json')).toMatchObject(document);
    const described = Object.entries<any>(document.paths).flatMap(([path, methods]) =>
      Object.entries<any>(methods).map(([method, { description }]) => [
        `${method.toUpperCase()} ${path.replace(/\{(\w+)\}/g, ':$1')}`,
        /`(\w+)`/.exec(description)![1],
      ]),
    );
    expect(described.sort()).toEqual(
      Object.entries(ROUTES)
        .filter(([route]) => route.includes('/admin/'))
        .sort(),
    );
  });
});

test('responses have the fields that the document gives them, and no others', async () => {
  const team = await d.team({ budget: { usd: 5, period: 'day' } });
  const { key } = await d.key({ team, expires_at: '2099-01-01T10:00+02:00', budget: { usd: 500, period: 'total' } });
  const lane = upstream.lane({ a: status(500) });
  await d.outcome(key, 'm', { max_tokens: 5 });
  await d.first.chat(`spare/${lane.model}`);
  const closed = JSON.stringify(document.components, (_, value) =>
    value?.properties
      ? { ...value, additionalProperties: false }
      : value?.nullable && value.allOf
        ? { anyOf: [{ type: 'null' }, ...value.allOf] }
        : value,
  );
  const ajv = new Ajv({ strict: false });
  const series = `usage/series?step=hour&from=${new Date(Date.now() - 60_000).toISOString()}`;
  for (const path of [
    'keys',
    'teams',
    'usage?group_by=day,team,key,model',
    series,
    'requests',
    'audit',
    'models',
    'budgets',
  ]) {
    const { schema } = document.paths[`/admin/v1/${path.split('?')[0]}`].get.responses[200].content['application/json'];
    const { http, ...answer } = await d.admin(`GET ${path}`);
    ajv.validate({ ...schema, components: JSON.parse(closed) }, answer);
    expect([path, http, answer.data.length > 0, ajv.errors]).toEqual([path, 200, true, null]);
  }
  expect((await d.admin('GET models')).data).toMatchObject([
    { name: '*', targets: [{ provider: 'a', breaker: 'open', price: { input: 1000, output: 2000 } }] },
    { name: 'b/*', targets: [{ breaker: 'closed', price: null, latency_ms: expect.any(Number) }] },
    { name: 'spare/*', fallbacks: ['b/*'] },
  ]);
});

const deep = (levels: number) => `${'{"a":'.repeat(levels)}1${'}'.repeat(levels)}`;

test.each(
  [
    ['POST keys', {}, 'name', /is required/],
    ['POST keys', { name: ' ' }, 'name', /text of 1 to 200/],
    ['POST keys', { name: 'a\0' }, 'name', /control/],
    ['POST keys', { name: 'k', max_concurent: 1 }, 'max_concurent', /Did you mean "max_concurrent"/],
    ['POST keys', '{"name":"k","__proto__":{"role":"admin"}}', '__proto__', /not known/],
    ['POST keys', { name: 'k', rpm: 0 }, 'rpm', /whole number from 1/],
    ['POST keys', { name: 'k', rpm: '5' }, 'rpm', /whole number/],
    ['POST keys', { name: 'k', tpm: 1.5 }, 'tpm', /whole number/],
    ['POST keys', { name: 'k', models: 'fast' }, 'models', /a list/],
    ['POST keys', { name: 'k', models: [['fast']] }, 'models', /a list/],
    ['POST keys', { name: 'k', budget: 5 }, 'budget', /an object/],
    ['POST keys', { name: 'k', budget: [] }, 'budget', /an object/],
    ['POST keys', { name: 'k', budget: { usd: 5 } }, 'budget.period', /required: one of day/],
    ['POST keys', '{"name":"k","budget":{"usd":1e999,"period":"day"}}', 'budget.usd', /dollars/],
    ['POST keys', { name: 'k', budget: { usd: 1, period: 'day', alerts: [0.8] } }, 'budget.alerts', /percentages/],
    ['POST keys', { name: 'k', expires_at: '2027-02-31' }, 'expires_at', /a date/],
    ['POST keys', { name: 'k', expires_at: '2027-02-01T10:00' }, 'expires_at', /with its zone/],
    ['POST keys', { name: 'k', role: 'team_admin' }, 'role', /needs a team/],
    ['POST keys', '{"name":"k","metadata":{"id":12345678901234567890}}', 'metadata', /2\^53/],
    ['POST keys', `{"name":"k","metadata":${deep(9000)}}`, 'metadata', /8 levels/],
    ['POST keys', `{"name":${'['.repeat(30_000)}${']'.repeat(30_000)}}`, 'name', /text/],
    ['POST keys', '{"name":', null, /not valid JSON/],
    ['POST keys', '[]', null, /a JSON object/],
    ['PATCH keys/x', { name: null }, 'name', /text/],
    ['POST keys/x/rotate', { grace: 60 }, 'grace', /a duration/],
    ['POST teams', { name: '..' }, 'name', /letters/],
    ['PATCH teams/x', { name: 'y' }, 'name', /not known/],
    ['GET keys/a%00', undefined, 'id', /NUL/],
    ['GET keys?limit=0', undefined, 'limit', /1 to 1000/],
    ['GET keys?cursor=abc', undefined, 'cursor', /next_cursor/],
    ['GET usage?keyid=k', undefined, 'keyid', /Did you mean "key_id"/],
    ['GET usage?key_id=', undefined, 'key_id', /text/],
    ['GET usage?team=a&team=b', undefined, 'team', /twice/],
    ['GET usage?group_by=day,hour', undefined, 'group_by', /one of hour/],
    ['GET usage?from=2027-01-01&to=2027-01-01', undefined, 'to', /not included/],
  ].map((row, i) => [i, ...row] as any),
)('bad input %i to %s names its field', async (_i, route, fields, param, message) => {
  expect(await d.admin(route, fields)).toMatchObject({
    http: 400,
    error: { param, message: expect.stringMatching(message) },
  });
});

test('a body may have any content type or none, and one that is too large is told the limit', async () => {
  for (const headers of [
    {},
    { 'content-type': 'application/x-www-form-urlencoded' },
    { 'content-type': 'application/json' },
  ] as Record<string, string>[])
    expect((await d.first.send('/admin/v1/keys', Buffer.from('\ufeff{"name":"k"}'), { headers })).status).toBe(201);
  expect(await refusal(d.first.send('/admin/v1/keys', { name: 'x'.repeat(70_000) }))).toMatchObject({
    status: 413,
    message: expect.stringContaining('64KiB'),
  });
});
