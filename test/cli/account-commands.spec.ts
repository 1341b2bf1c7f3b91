import { createServer } from 'node:http';
import { CENT_PRICE, spendCent } from '../support/cents';
import { Deployment, EMBEDDED } from '../support/deployment';
import { runToEnd } from '../support/gateway';
import { Upstream, listen } from '../support/upstream';
import { json } from '../support/wire';

const HOSTILE = 'x\u001b[2J\u009b1m\u202ey';
let upstream: Upstream;
let d: Deployment;

const configAt = (price: object) => ({
  ...upstream.config,
  models: { '*': { targets: [{ provider: 'a', price }] } },
  keys: { declared: { key: 'sk-declared-0123456789' } },
});

beforeAll(async () => {
  upstream = await Upstream.start();
  d = await Deployment.start(EMBEDDED, { config: configAt(CENT_PRICE) });
});
afterAll(() => d.stop());

/** `more` has the arguments that contain spaces. */
const run = (line: string, ...more: string[]) => runToEnd({ args: [...line.split(' '), ...more], port: d.first.port });

async function sluice(line: string, ...more: string[]) {
  const { code, stdout, stderr } = await run(line, ...more);
  expect({ code, stderr: code === 0 ? '' : stderr }).toEqual({ code: 0, stderr: '' });
  return stdout;
}

const view = async (line: string, ...more: string[]) => JSON.parse(await sluice(line, ...more, '--json'));

async function failure(line: string, ...more: string[]) {
  const { code, stdout, stderr } = await run(line, ...more);
  expect({ code, stdout }).toEqual({ code: 1, stdout: '' });
  return stderr;
}

test('a user joins a team, gets a key, is held to the defaults, and is deleted', async () => {
  expect(await sluice('teams create search --member-budget $0.01/day --member-limits rpm=60,max-concurrent=2')).toMatch(
    /member_budget +\$0\.01\/day\nmember_limits +rpm=60 max_concurrent=2\n/,
  );
  const { id, personal_models } = await view(
    'users create Ann@Example.com --personal-models a,b*, --name',
    'Ann "A" Lée',
  );
  expect(personal_models).toEqual(['a', 'b*']);
  expect(await sluice(`users update ${id} --personal-models none`)).toMatch(/^personal_models +none$/m);
  await sluice('members add search', 'ann "a" Le\u0301e');
  const key = (await sluice('keys create laptop --team search --user ANN@example.com')).trim();
  expect([await spendCent(d.first, key), await spendCent(d.first, key)]).toEqual([
    'a',
    '429 insufficient_quota member:ann@example.com in search',
  ]);
  expect(await sluice('members search')).toMatch(new RegExp(`^${id} .* \\$0\\.01 of \\$0\\.01/day \\(default\\)`, 'm'));
  const increase = `members update search ${id} --increase 1 --until 2100-01-01`;
  expect(await failure(increase)).toContain('Add --budget 0.01/day');
  await sluice(`${increase} --budget 0.01/day`);
  expect(await spendCent(d.first, key)).toBe('a');
  await sluice('members remove search ann@example.com');
  expect(await failure('members update search ann@example.com --rpm 5')).toContain('There is no member');
  expect(await sluice('users delete ann@example.com')).toContain(id);
  expect(await d.outcome(key)).toBe('401 key_revoked');
}, 60_000);

test('a name is used only if it is unique, and never in place of an id or an address', async () => {
  const twins = [await d.key({ name: 'twin' }), await d.key({ name: 'twin' })];
  const namesakes = [await d.user({ name: 'Bo' }), await d.user({ name: 'bo' })];
  const absent = `key_${'0'.repeat(20)}`;
  const impostor = await d.key({ name: absent });
  await d.key({ name: 'declared' });
  await d.user({ name: 'gone@example.com' });
  const [keys, users, ...others] = await Promise.all([
    failure('keys revoke twin'),
    failure('users delete Bo'),
    failure(`keys revoke ${absent}`),
    failure('users delete gone@example.com'),
    failure('keys revoke declared'),
    failure('tags delete ..'),
  ]);
  for (const { id } of twins) expect(keys).toContain(id);
  for (const { id } of namesakes) expect(users).toContain(id);
  expect(others).toEqual(
    ['There is no key', 'There is no user', 'declared in the config', 'cannot be used'].map((text) =>
      expect.stringContaining(text),
    ),
  );
  for (const { key } of [...twins, impostor]) expect(await d.outcome(key)).toBe('ok');
  await d.admin(`DELETE keys/${twins[0].id}`);
  expect(await view('keys update twin --name none')).toMatchObject({ id: twins[1].id, name: 'none' });
}, 60_000);

test('a change to one part of the budgets keeps the other parts', async () => {
  const increase = { usd: 5, expires_at: '2100-01-01T00:00:00.000Z' };
  const model = 'ollama/llama3:8b';
  const budgets = [{ usd: 1, period: 'day', alerts: [50] }];
  await d.admin('POST tags', { name: 'evals', budget: { usd: 9, period: 'month', alerts: [70] }, budgets });
  await sluice(`tags update evals --budgets 2/day,$1,200.50/Week:${model} --increase 5/day --until 2100-01-01`);
  expect(await view('tags update evals --increase 5 --until 2100-01-01')).toMatchObject({
    budget: { usd: 9, alerts: [70], increase },
    budgets: [
      { usd: 2, alerts: [50], increase },
      { usd: 1200.5, period: 'week', model },
    ],
  });
  expect(await sluice('tags update evals --increase none')).toContain(
    `$0.00 of $2.00/day; $0.00 of $1200.50/week:${model}\n`,
  );
  expect((await d.admin('GET tags/evals')).budget.increase).toBeUndefined();
}, 60_000);

test('customers, provider budgets and the organization take effect', async () => {
  const team = await d.team();
  const { key } = await d.key({ team });
  const [, , organization] = await Promise.all([
    sluice(`customers create a/b? --team ${team} --blocked`),
    sluice('provider-budgets create all --providers a,b --budgets 0/day:closed'),
    sluice('organization update --customer-budget 0/day --user-limits rpd=900 --member-max-keys 0'),
  ]);
  expect(organization).toMatch(/user_limits +rpd=900\nmember_max_keys +0\n[^]*customer_budget +\$0\.00\/day\n/);
  expect(await spendCent(d.first, key, { user: 'a/b?' })).toBe('403 customer_blocked customer:a/b?');
  expect(await spendCent(d.first, key, { user: 'new' })).toBe('429 insufficient_quota customer:new');
  expect(await spendCent(d.first, key, { model: 'closed' })).toBe('429 insufficient_quota provider:all');
  await sluice(`customers update a/b? --team ${team} --no-blocked --budget 1/day`);
  expect(await spendCent(d.first, key, { user: 'a/b?' })).toBe('a');
  expect(await sluice('customers')).toMatch(/^a\/b\? .* \$0\.01 of \$1\.00\/day/m);
}, 60_000);

test('a month is reported, credited once however often that is asked, and repriced after a dry run', async () => {
  const team = await d.team({ customer_budget: { usd: 1, period: 'day' } });
  const { id: user, email } = await d.user({ teams: [team] });
  const { id, key } = await d.key({ name: 'billed', team, user, rpm: 1 });
  const ask = { model: 'billed-model', user: HOSTILE };
  expect([await spendCent(d.first, key, ask), await spendCent(d.first, key, ask)]).toMatchObject([
    'a',
    expect.any(String),
  ]);
  await d.admin(`DELETE keys/${id}`);
  const credit = 'adjustments create --key billed --reason outage --usd';
  expect(await sluice(`${credit} -1200.5`)).toContain('A credit of $1200.50 is recorded.');
  const repeats = await Promise.all(['-$1,200.50', '\u22121200.5', '(1,200.50)'].map((usd) => sluice(credit, usd)));
  for (const repeat of repeats) expect(repeat).toContain('credit of $1200.50 was made before');
  const [adjusted, served, listed, refused] = await Promise.all([
    sluice(`usage --user ${email} --group-by user`),
    sluice('usage --key billed --provider a --group-by end-user,target-model'),
    sluice(`adjustments --team ${team}`),
    sluice('refusals --key billed'),
  ]);
  expect(adjusted).toMatch(new RegExp(`^${user} +${email} +1 .* 0\\.01 +-1200\\.50$`, 'm'));
  expect(served).toMatch(/^x\ufffd\[2J\ufffd1m\ufffdy +billed-model +1 /m);
  expect(listed.trim().split('\n').slice(1)).toEqual([expect.stringMatching(/-1200\.50 +outage$/)]);
  expect(refused).toMatch(/^key:billed +rate_limit_exceeded +1$/m);

  await d.restart('SIGTERM', undefined, { config: configAt({ input: 0, output: 1000 }) });
  const [from, to] = [-1, 1].map((days) => new Date(Date.now() + days * 86_400_000).toISOString());
  const reprice = `repricings create --from ${from} --to ${to} --model billed-model`;
  expect(await sluice(`${reprice} --dry-run`)).toMatch(/difference_usd +-0\.005\nThis is a dry run/);
  expect(await view(`${reprice} --reason discount`)).toMatchObject({ status: 'completed', difference_usd: -0.005 });
  await d.usage(`team=${team}`, { cost_usd: 0.005 });
}, 60_000);

test('a long repricing is followed to its end', async () => {
  const { data } = await d.admin('GET repricings');
  const views = [{ ...data[0], status: 'running', requests: 0 }, data[0]];
  const port = await listen(createServer((_request, response) => json(response, views.shift())));
  const { stdout, stderr } = await run(`repricings show ${data[0].id} --wait --url http://127.0.0.1:${port}`);
  expect(stderr).toContain('0 requests examined');
  expect(stdout).toMatch(/status +completed/);
});

test('stored text cannot send escapes to the terminal, in a table, in JSON or in an error', async () => {
  await d.user({ email: 'odd@example.com', metadata: { note: HOSTILE } });
  const outputs = await Promise.all([
    sluice('users show odd@example.com'),
    sluice('users show odd@example.com --json'),
    failure('customers show', HOSTILE),
  ]);
  for (const output of outputs) expect(output).toMatch(/^(?:[ -~\n\ufffd])*1m(?:[ -~\n\ufffd])*$/);
  expect(JSON.parse(outputs[1]).metadata.note).toBe(HOSTILE);
});

test.each([
  ['tags create t --budget 1/day --budget 9/month', 'Further budgets go in --budgets'],
  ['tags create t --budgets 1,50/day', 'with a dot before the cents'],
  ['tags create t --budget 1/day --increase 5', '--until need each other'],
  ['teams create t --member-limits rps=5', 'any of rpm, tpm'],
])('sluice %s says what is wrong', async (line, message) => expect(await failure(line)).toContain(message));
