import { HOSTILE } from './support/company';
import {
  button,
  expect,
  field,
  goTo,
  region,
  settled,
  sharedStack,
  signIn,
  stat,
  submit,
  test,
} from './support/fixtures';
import { Terminal } from './support/terminal';

const held = sharedStack(async (stack) => {
  await stack.admin('POST teams', { name: 'search', member_budget: { usd: 20, period: 'month' }, log_content: true });
  await stack.admin('POST teams', { name: 'support' });
  const { key } = await stack.admin('POST keys', { name: 'somebody-else', team: 'search' });
  await stack.chatInStep(key, 'fast', 'Hello');
});

test("a member makes a key within an admin's limits, sees only their own, and is offered nothing that is refused", async ({
  page,
}) => {
  const { stack } = held;
  const base = `${stack.url}/console`;
  await signIn(page, `${base}/organization`);
  await button(page, 'Edit key limits').click();
  await page.getByLabel('Keys at once').fill('1');
  await page.getByLabel('Longest lifetime').fill('7');
  await submit(page);
  await page.context().clearCookies();

  const refused: string[] = [];
  page.on(
    'response',
    (response) => void (response.status() === 403 && refused.push(`${response.request().method()} ${response.url()}`)),
  );
  await signIn(page, base, 'two-teams');
  await button(page, 'New key').click();
  await expect(page.getByText('In 7 days at the latest')).toBeVisible();
  await field(page, 'Name *').fill('notebook');
  await button(page, 'Create key').click();
  const secret = await page.getByRole('group', { name: 'The secret' }).innerText();
  await submit(page, 'Done');
  const call = await stack.chatInStep(secret, 'smart', '[fake: tokens=2000]', { user: 'acme' });
  await page.reload();
  await expect(region(page, 'Teams')).toContainText(/search.*\$0\.03 of \$20 a month/);

  await goTo(page, 'Playground');
  await page.getByRole('combobox', { name: 'Team' }).selectOption('support');
  await page.getByLabel('Prompt', { exact: true }).fill('Hello');
  await button(page, 'Send').click();
  await expect(stat(page, 'Cost')).toBeVisible();

  // Every link that a member can reach is followed.
  const paths = new Set(['/console', `/console/requests/${call.id}`]);
  for (const path of paths) {
    await page.goto(stack.url + path);
    await settled(page);
    await expect(page.getByRole('main')).not.toContainText(
      /somebody-else|Not allowed|Not found|Not available|could not be loaded/,
    );
    const links = await page
      .locator('a[href^="/console"]')
      .evaluateAll((all) => all.map((link) => link.getAttribute('href')!));
    for (const link of links) if (!link.startsWith('/console/requests/')) paths.add(link);
  }
  expect([...paths]).toEqual(expect.arrayContaining(['/console/usage', expect.stringContaining('/keys/key_')]));
  await page.goto(`${base}/audit`);
  await expect(page.getByText('Your role has no such page')).toBeVisible();
  expect(refused).toEqual([]);

  await goTo(page, 'Keys');
  await button(page, 'New key').click();
  await field(page, 'Name *').fill('one-too-many');
  await button(page, 'Create key').click();
  await expect(page.getByRole('alert')).toContainText('Revoke one first');
  await submit(page, 'Cancel');
  await page.getByRole('link', { name: 'notebook' }).click();
  await button(page, 'Revoke').click();
  await submit(page, 'Revoke key');
  expect((await stack.chatInStep(secret, 'smart', 'Hello')).status).toBe(401);
});

test('a login link survives signing in, gives a code only on approval, and the login can be ended', async ({
  page,
}) => {
  const { stack } = held;
  const terminal = new Terminal(stack);
  try {
    const login = terminal.start(`sluice login --url ${stack.url} --team support`);
    const link = new URL(await login.link());
    const machine = HOSTILE.slice(0, 60);
    link.searchParams.set('name', machine);
    await signIn(page, link.href);
    await expect(page.getByRole('alert')).toContainText('A login belongs to a person.');
    await page.context().clearCookies();
    await signIn(page, link.href, 'two-teams');
    await expect(page.getByRole('main')).toContainText(machine);
    await expect(page.getByLabel('Team')).toHaveValue('support');
    expect((await stack.admin('GET audit?action=login.create')).data).toEqual([]);
    await button(page, 'Approve').click();
    login.stdin.write(`${await page.getByRole('group', { name: 'The code' }).innerText()}\n`);
    expect(await login.exited).toMatchObject({ code: 0, stderr: expect.stringContaining('"support"') });
    expect((await stack.admin('GET audit?action=login.create')).data).toHaveLength(1);
    const token = (await terminal.run('sluice token')).stdout.trim();
    expect((await stack.chatInStep(token, 'fast', 'Hello')).status).toBe(200);

    await goTo(page, 'Overview');
    await button(region(page, 'Terminal logins'), 'End').click();
    await submit(page, 'End login');
    expect((await stack.chatInStep(token, 'fast', 'Hello')).status).toBe(401);
  } finally {
    terminal.close();
  }
});

test("Entra's group overage is named", async ({ page }) => {
  await signIn(page, `${held.stack.url}/console`, 'crowded');
  await expect(page.getByRole('alert')).toContainText('Microsoft Entra ID left out your groups');
});
