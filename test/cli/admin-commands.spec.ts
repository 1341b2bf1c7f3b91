import { Gateway, body, runToEnd } from '../support/gateway';
import { bearer } from '../support/deployment';

const NO_KEY = { SLUICE_MASTER_KEY: undefined };
let gateway: Gateway;

beforeAll(async () => (gateway = await Gateway.start({ env: NO_KEY })));

const sluice = (line: string, env: object = {}) =>
  runToEnd({ args: line.split(' '), cwd: gateway.cwd, port: gateway.port, env: { ...NO_KEY, ...env } });

test('a team and a key are created, used, billed, changed and ended, with the generated master key', async () => {
  expect(
    (await sluice('teams create search --budget 500/month --alerts 50,90 --models demo,x* --history-days 30')).stdout,
  ).toMatch(/budget +\$0\.00 of \$500\.00\/month.*history_days +30\n/s);
  const made = await sluice('keys create app --team search --rpm 60 --max-concurrent 2 --expires-at 2099-01-01');
  const [key, id] = [made.stdout.trim(), /^id +(\S+)/m.exec(made.stderr)![1]];
  const { usage } = await body(gateway.chat('demo', {}, bearer(key, { 'x-sluice-tags': 'a\tb' })));
  expect((await sluice('keys --team search')).stdout).toMatch(/app +search +- +active +all +rpm=60 max_concurrent=2/);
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

test('usage marks the months that its range covers only in part', async () => {
  await sluice('teams create past');
  for (const time of ['2020-01-20', '2020-02-20', '2020-03-05']) {
    expect(await sluice(`adjustments create --team past --usd 1 --reason x --time ${time}`)).toMatchObject({ code: 0 });
  }
  const { stdout } = await sluice('usage --group-by month --from 2020-01-15 --to 2020-03-10');
  const lastColumn = stdout
    .trimEnd()
    .split('\n')
    .map((line) => line.split(/ {2,}/).at(-1));
  expect(lastColumn).toEqual(['PARTIAL', 'from 2020-01-15', '-', 'before 2020-03-10', '3.00']);
  expect((await sluice('usage --group-by month --from 2020-01-01 --to 2020-04-01')).stdout).not.toContain('PARTIAL');
}, 60_000);

test('each reason why a new key cannot work is a warning on its own line', async () => {
  const { stdout, stderr } = await sluice('keys create useless --models absent --expires-at 2020-01-01');
  expect(stderr.match(/^warning: .*/gm)).toEqual([
    expect.stringContaining('expired'),
    expect.stringContaining('no model'),
  ]);
  expect(stdout).toMatch(/^sk-sluice-\w+\n$/);
});

test('a key that is refused is named by where it came from', async () => {
  const { stderr } = await sluice('keys', { SLUICE_MASTER_KEY: 'sk-not-the-master-key' });
  expect(stderr).toMatch(/^error: The API key is not valid. It came from SLUICE_MASTER_KEY\. /);
});

test.each([
  ['keys create k --budget 5', /such as 500\/month/],
  ['keys create k --alerts 50', /--alerts needs --budget/],
  ['keys create k --rpm 0', /"rpm" must be a whole number/],
  ['keys remove k', /unexpected 'remove'. The subcommands of keys are list, create, show, update, rotate, revoke/],
  ['keys list k', /too many arguments/],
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
