// This test runs the real Claude Code, so it is a project of its own, which needs what test/agents needs.
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { homedir, networkInterfaces } from 'node:os';
import { join } from 'node:path';
import { SCIM_TOKEN } from './support/company';
import { button, expect, goTo, region, sharedStack, signIn, test } from './support/fixtures';
import { Terminal } from './support/terminal';

const BIN = join(process.env.AGENTS ?? join(homedir(), '.cache/sluice-agents'), 'node_modules/.bin');

test.beforeAll(() => {
  if (!existsSync(BIN)) throw new Error('The agents are not installed. Run test/agents/install.sh.');
  if (
    Object.values(networkInterfaces())
      .flat()
      .some((address) => !address!.internal)
  )
    throw new Error(
      'Claude Code must have no network but loopback. Run: unshare --net sh -c "ip link set lo up && npm run test:onboarding"',
    );
});

const held = sharedStack((stack) =>
  stack.admin('POST teams', { name: 'search', models: ['smart'], member_budget: { usd: 50, period: 'month' } }),
);

test("a new developer gets from sign-in to a working Claude Code with no admin's help, and a SCIM deactivation stops them", async ({
  page,
}) => {
  const { stack } = held;
  const terminal = new Terminal(stack, [BIN]);
  const claude = () =>
    terminal.run('claude --print Hello', {
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
      CLAUDE_CODE_MAX_RETRIES: '0',
    });
  const scim = async (method: string, path: string, body: object) => {
    const headers = { authorization: `Bearer ${SCIM_TOKEN}`, 'content-type': 'application/scim+json' };
    const response = await fetch(`${stack.url}/scim/v2/${path}`, { method, headers, body: JSON.stringify(body) });
    expect(response.ok).toBe(true);
    return response.json();
  };
  try {
    expect((await stack.admin('GET users')).data).toEqual([]);
    await signIn(page, `${stack.url}/console`, 'dev');
    // The command's own browser does nothing, and this page opens the link instead.
    const login = terminal.start(await page.getByRole('group', { name: 'The login command' }).innerText(), {
      BROWSER: '/bin/true',
    });
    await page.goto(await login.link());
    await button(page, 'Approve').click();
    await expect(page.getByText('You can close this tab')).toBeVisible();
    const { code, stdout: settings } = await login.exited;
    expect(code).toBe(0);
    mkdirSync(join(terminal.home, '.claude'));
    writeFileSync(join(terminal.home, '.claude/settings.json'), settings);

    expect(await claude()).toMatchObject({ code: 0, stdout: expect.stringContaining('Hello from the fake provider') });
    await page.goto(`${stack.url}/console`);
    await expect(region(page, 'Teams')).toContainText(/search.*\$0\.0*[1-9]\d* of \$50 a month/);
    await expect(region(page, 'Keys')).toContainText('No keys yet');
    const token = (
      await terminal.run(await page.getByRole('group', { name: 'The token command' }).innerText())
    ).stdout.trim();
    expect((await stack.chat(token, 'smart', 'Hello')).status).toBe(200);
    const served = async () => (await stack.admin('GET requests?outcome=ok')).data.length;
    const before = await served();

    const { id } = await scim('POST', 'Users', {
      schemas: ['urn:ietf:params:scim:schemas:core:2.0:User'],
      userName: 'dev@example.com',
    });
    await scim('PATCH', `Users/${id}`, {
      schemas: ['urn:ietf:params:scim:api:messages:2.0:PatchOp'],
      Operations: [{ op: 'replace', path: 'active', value: false }],
    });
    expect(await stack.chat(token, 'smart', 'Hello')).toMatchObject({
      status: 403,
      text: expect.stringContaining('user_blocked'),
    });
    expect(await claude()).toMatchObject({
      code: 1,
      stdout: expect.not.stringContaining('Hello from the fake provider'),
    });
    expect(await served()).toBe(before);
    await goTo(page, 'Keys');
    await page.getByRole('link', { name: 'Continue with single sign-on' }).click();
    await expect(page.getByRole('alert')).toContainText('Your user has been blocked, deactivated or deleted.');
  } finally {
    terminal.close();
  }
});
