import type { Page } from '@playwright/test';
import { button, expect, field, goTo, region, sharedStack, signIn, submit, test } from './support/fixtures';

const month = (usd: number) => ({ usd, period: 'month' });
const keys: Record<string, any> = {};
const held = sharedStack(async (stack) => {
  await stack.admin('POST teams', { name: 'search', models: ['fast', 'smart'], rpm: 4321, budget: month(5) });
  await stack.admin('POST teams', { name: 'fleet' });
  const dev = await stack.admin('POST users', { email: 'dev@example.com', teams: ['search'] });
  for (let i = 0; i < 52; i++)
    keys[`worker-${i}`] = await stack.admin('POST keys', { name: `worker-${i}`, team: 'fleet' });
  const expires_at = new Date(Date.now() + 3 * 86_400_000).toISOString();
  keys.laptop = await stack.admin('POST keys', { name: 'laptop', team: 'search', user: dev.id, models: ['fast'] });
  keys.trial = await stack.admin('POST keys', { name: 'trial', expires_at, budget: month(1) });
  await stack.admin('POST adjustments', { key_id: keys.trial.id, usd: 0.9, reason: 'A test' });
  await stack.chatInStep(keys.laptop.key, 'fast', 'Hello');
  await expect.poll(async () => (await stack.admin('GET keys?used_since=2020-01-01')).data.length).toBe(1);
});

const rows = (page: Page) => page.getByRole('table', { name: 'Keys' }).locator('tbody tr');
const choose = (page: Page, name: string, label: string) =>
  page.getByRole('combobox', { name, exact: true }).selectOption({ label });

test('keys beyond the first page are sorted, filtered, found and changed together', async ({ page }) => {
  const { stack } = held;
  const urls: string[] = [];
  page.on('request', (request) => urls.push(request.url()));
  await signIn(page, `${stack.url}/console/keys`);
  await expect(rows(page)).toHaveCount(50);
  const today = new Date().toISOString().slice(0, 10);
  const filters = [
    ['Expiry', 'Expires in 7 days', 'Any expiry', `trial.*${keys.trial.expires_at.slice(0, 10)}Never`],
    ['Last use', 'Used in 7 days', 'Any last use', `laptop.*Never${today}`],
    ['Budget used', '80% used or more', 'Any budget', 'trial.*90%'],
  ] as const;
  for (const [name, choice, any, text] of filters) {
    await choose(page, name, choice);
    await expect(rows(page)).toHaveText([new RegExp(text)]);
    await choose(page, name, any);
  }
  for (const [order, first] of Object.entries({
    'Earliest expiry first': 'trial',
    'Latest use first': 'laptop',
    'Fullest budget first': 'trial',
  })) {
    await choose(page, 'Order', order);
    await expect(rows(page).first()).toContainText(first);
  }
  await expect(page).toHaveURL(/\?sort=budget$/);

  const search = page.getByRole('searchbox', { name: 'Search' });
  const searches = [
    ['dev@example', 'laptop'],
    [`…${keys.trial.hint}`, 'trial'],
    [keys.laptop.id, 'laptop'],
    [`Bearer ${keys.trial.key}`, 'trial'],
  ];
  for (const [text, name] of searches) {
    await search.fill(text);
    await expect(rows(page).filter({ hasNotText: 'worker' })).toHaveText([new RegExp(name)]);
  }
  await goTo(page, 'Requests');
  const filter = page.getByPlaceholder('Key');
  const options = page.getByRole('listbox').getByRole('option');
  await filter.click();
  await expect(options.last()).toHaveText('Type a name or a team to find others.');
  await expect(options.filter({ hasText: 'trial' })).toHaveCount(0);
  await filter.fill(keys.trial.key);
  await options.filter({ hasText: 'trial' }).click();
  await expect(page).toHaveURL(new RegExp(`key_id=${keys.trial.id}$`));
  await expect(filter).toHaveValue('trial');
  await filter.fill('worker-51');
  await expect(options).toHaveText(['worker-51']);
  await filter.press('Enter');
  await expect(page).toHaveURL(new RegExp(`key_id=${keys['worker-51'].id}$`));
  expect([page.url(), ...urls].filter((url) => url.includes(keys.trial.key.slice(10, -4)))).toEqual([]);

  await page.goBack();
  await search.fill('fleet');
  await expect(rows(page)).toHaveCount(50);
  await button(page, 'Select all that match').click();
  await expect(page.getByText('52 keys selected')).toBeVisible();
  await stack.admin(`DELETE keys/${keys['worker-7'].id}`);
  await button(page, 'Block').click();
  await button(page, 'Block 52 keys').click();
  await expect(page.getByRole('alert')).toContainText('Done for 51 of 52 keys.', { timeout: 30_000 });
  await expect(page.getByRole('dialog').getByRole('row').nth(1)).toContainText(/worker-7.*has been revoked/);
  await submit(page, 'Done');
  await button(page, 'Select none').click();
  expect((await stack.admin('GET audit?action=key.update&team=fleet')).data).toHaveLength(51);

  const changes = [
    ['Unblock', 'Unblock 1 key', { blocked: false }],
    ['Set expiry', 'Set the expiry of 1 key', { expires_at: '2090-01-01T00:00:00.000Z' }],
    ['Revoke', 'Revoke 1 key', { status: 'revoked' }],
  ] as const;
  for (const [label, confirm, expected] of changes) {
    await page.getByLabel('Select worker-51').check();
    await button(page, label).click();
    if (label === 'Set expiry') await field(page, 'Expires (UTC)').fill('2090-01-01');
    await button(page, confirm).click();
    await submit(page, 'Done');
    expect(await stack.admin(`GET keys/${keys['worker-51'].id}`)).toMatchObject(expected);
  }
});

test("a key shows its team's state and policy, can be blocked, and links to its audit trail", async ({ page }) => {
  const { stack } = held;
  await stack.admin('POST adjustments', { team: 'search', usd: 5, reason: 'A test' });
  await signIn(page, `${stack.url}/console/keys?search=laptop`, 'platform');
  await expect(rows(page)).toHaveText([/laptopTeam over budget.*From teamFrom team/]);
  await stack.admin('PATCH teams/search', { blocked: true });
  await page.getByRole('link', { name: 'laptop' }).click();
  await expect(page.getByRole('main')).toContainText(/Team blocked.*refused, because its team is blocked/);
  await expect(region(page, 'Effective policy')).toContainText(
    /ModelsfastThis keyModelsfastsmartTeam search.*Limits4\.3\w+ rpmTeam search.*of \$5 a monthTeam search/,
  );
  await stack.admin('PATCH teams/search', { blocked: false });
  await button(page, 'Block').click();
  await submit(page, 'Block key');
  await expect.poll(async () => (await stack.chat(keys.laptop.key, 'fast', 'Hello')).text).toContain('key_blocked');

  await page.getByRole('link', { name: 'Show the audit trail' }).click();
  const entries = page.getByRole('table', { name: 'Audit' }).locator('tbody tr');
  await expect(entries).toHaveText([new RegExp(`, ${new Date().getFullYear()}.*Changed a key`), /Created a key/]);
  await page.getByLabel('Who').fill('platform@example.com');
  await expect(entries).toHaveText([/Changed a key/]);
  await page.goto(`${stack.url}/console/audit?search=trial&action=key.create`);
  await expect(entries).toHaveText([/Created a keytrial/]);
  await page.getByLabel('Last day').fill('2020-01-01');
  await expect(page.getByText('No entry matches')).toBeVisible();
  await page.getByLabel('Last day').fill('');
  await page.getByLabel('Name, email or date').fill(await page.evaluate(() => new Date().toLocaleDateString('sv')));
  await expect(entries).toHaveCount(50);
});

test("a member is told that the team sets limits, and is not shown the team's figures", async ({ page }) => {
  await signIn(page, `${held.stack.url}/console/keys/${keys.laptop.id}`, 'dev');
  await expect(region(page, 'Effective policy')).toContainText('BudgetsSet, but not visible in your roleTeam search');
  const reply = await page.evaluate(async (id) => (await fetch(`/admin/v1/keys/${id}/policy`)).json(), keys.laptop.id);
  expect(reply.accounts.at(-1)).toEqual({ kind: 'team', id: 'search', policy: null });
  await expect(page.getByRole('link', { name: 'Show the audit trail' })).toHaveCount(0);
});
