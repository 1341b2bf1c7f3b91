import { Gateway, body, runToEnd } from '../support/gateway';
import { bearer } from '../support/deployment';

const NO_KEY = { SLUICE_MASTER_KEY: undefined };
let gateway: Gateway;

beforeAll(async () => (gateway = await Gateway.start({ env: NO_KEY })));

const sluice = (line: string, env: object = {}) =>
  runToEnd({ args: line.split(' '), cwd: gateway.cwd, port: gateway.port, env: { ...NO_KEY, ...env } });

test('a team and a key are created, used, billed, changed and ended, with the generated master key', async () => {
  expect((await sluice('teams create search --budget 500/month --alerts 50,90 --models demo,x*')).stdout).toMatch(
    /budget +\$0\.00 of \$500\.00\/month/,
  );
  const made = await sluice('keys create app --team search --rpm 60 --max-concurrent 2 --expires-at 2099-01-01');
  const [key, id] = [made.stdout.trim(), /^id +(\S+)/m.exec(made.stderr)![1]];
  const { usage } = await body(gateway.chat('demo', {}, bearer(key, { 'x-sluice-tags': 'a\tb' })));
  expect((await sluice('keys')).stdout).toMatch(/app +search +- +active +all +rpm=60 max_concurrent=2/);
  expect((await sluice('usage --group-by team,tag')).stdout).toMatch(
    new RegExp(`^search +a\ufffdb +1 +0 +${usage.prompt_tokens} .*\nTOTAL +1 `, 'm'),
  );
  expect((await sluice('usage --group-by key --csv')).stdout).toContain(`\r\n${id},app,1,0,`);
  expect(JSON.parse((await sluice(`keys update ${id} --rpm none --models none --json`)).stdout)).toMatchObject({
    rpm: null,
    max_concurrent: 2,
    models: [],
    blocked: false,
  });
  expect(await sluice('keys', { SLUICE_ADMIN_KEY: key })).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/^error: This route needs at least the role viewer/),
  });
  expect((await sluice(`keys rotate ${id} --grace 0s`)).stdout).toMatch(/^sk-sluice-\w+\n$/);
  expect(await sluice(`keys revoke ${id}`)).toMatchObject({ code: 0 });
  expect(await sluice('teams delete search')).toMatchObject({ code: 0 });
  expect((await sluice('teams list')).stdout).toContain('There are no teams');
}, 60_000);

test.each([
  ['keys create k --budget 5', /such as 500\/month/],
  ['keys create k --alerts 50', /--alerts needs --budget/],
  ['keys create k --rpm 0', /"rpm" must be a whole number/],
  ['keys remove k', /too many arguments/],
  ['keys show absent', /There is no key "absent"/],
  ['usage --url localhost:4000', /expected the gateway's address/],
])('sluice %s says what is wrong', async (line, message) => {
  expect(await sluice(line)).toMatchObject({ code: 1, stdout: '', stderr: expect.stringMatching(message) });
});

test('a gateway that is not running is named', async () => {
  gateway.child.kill('SIGKILL');
  await gateway.exited;
  expect((await sluice('usage')).stderr).toContain(`no gateway answered at ${gateway.url} (ECONNREFUSED)`);
});
