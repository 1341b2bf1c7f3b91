import type { Page } from '@playwright/test';
import { BATCH_KEY, HOSTILE } from './support/company';
import { button, expect, field, goTo, region, sharedStack, signIn, submit, test } from './support/fixtures';

const month = (usd: number) => ({ usd, period: 'month' });
const held = sharedStack(async (stack) => {
  await stack.admin('POST teams', { name: 'search', member_budget: { ...month(20), alerts: [40] } });
  await stack.admin('POST teams', { name: 'support', customer_budget: { usd: 5, period: 'day' } });
  await stack.admin('PATCH organization', { user_budget: month(200) });
});

const group = (page: Page, name: string) => page.getByRole('group', { name, exact: true });
const textbox = (page: Page, name: string) =>
  page.getByRole('dialog').getByRole('textbox', { name }).or(page.getByRole('dialog').getByRole('combobox', { name }));

test('an admin creates a user, gives them a team and a key, and blocks, removes and deletes them', async ({ page }) => {
  const { stack } = held;
  for (let i = 0; i < 51; i++) await stack.admin('POST users', { email: `person${i}@example.com` });
  await signIn(page, `${stack.url}/console/users`);
  await expect(page.getByRole('row')).toHaveCount(51);
  await button(page, 'Show more').click();
  await expect(page.getByRole('row')).toHaveCount(52);

  await button(page, 'New user').click();
  await field(page, 'Email').fill(' Ann@Example.com ');
  await field(page, 'Name').fill(HOSTILE);
  await submit(page, 'Create user');
  await expect(page.getByRole('heading', { name: 'ann@example.com' })).toBeVisible();
  await expect(region(page, 'Details')).toContainText(HOSTILE);
  await expect(region(page, 'Limits')).toContainText(/of \$200 a monthDefault/);
  const id = page.url().split('/').at(-1)!;

  // The default is shown, and is not saved as the user's own budget.
  await button(page, 'Edit').click();
  await expect(field(page, 'Budget in dollars')).toHaveAttribute('placeholder', 'Default: $200 a month');
  await field(page, 'Requests a minute').fill('90');
  await submit(page);
  expect(await stack.admin(`GET users/${id}`)).toMatchObject({ rpm: 90, budget: { is_default: true } });

  await page.goto(`${stack.url}/console/teams/search`);
  await button(page, 'New member').click();
  await textbox(page, 'User').fill('nobody@example.com');
  await page.keyboard.press('Enter');
  await expect(page.getByRole('alert')).toContainText('is not the address or the name of any user');
  await textbox(page, 'User').fill('ann@');
  await page.getByRole('option', { name: 'ann@example.com' }).click();
  await submit(page, 'Create member');
  await region(page, 'Members').getByRole('link', { name: 'ann@example.com' }).click();
  await expect(region(page, 'Limits')).toContainText(/of \$20 a monthDefault/);
  await button(page, 'Edit').click();
  await field(page, 'Budget in dollars').fill('35');
  await submit(page);
  await button(page, 'New key').click();
  await expect(textbox(page, 'User')).toHaveValue('ann@example.com');
  await field(page, 'Name *').fill('laptop');
  await button(page, 'Create key').click();
  const secret = await group(page, 'The secret').innerText();
  await submit(page, 'Done');
  const call = () => stack.chatInStep(secret, 'smart', '[fake: tokens=2000]');

  await page.goto(`${stack.url}/console/requests/${(await call()).id}`);
  await region(page, 'Details').getByRole('link', { name: 'ann@example.com' }).click();
  await expect(region(page, 'Teams')).toContainText(/search.*\$0\.03 of \$35 a month/);
  await expect(region(page, 'Keys')).toContainText('laptop');
  await button(page, 'Block').click();
  await submit(page, 'Block user');
  expect((await call()).text).toContain('user_blocked');
  await button(page, 'Unblock').click();
  await submit(page, 'Unblock user');

  await region(page, 'Teams').getByRole('link', { name: 'search' }).click();
  await button(page, 'Remove').click();
  await submit(page, 'Remove member');
  expect((await call()).text).toContain('not_a_member');
  await goTo(page, 'Audit');
  await expect(page.getByRole('row').nth(1)).toContainText('Removed a memberann@example.comsearch');
  await goTo(page, 'Users');
  await page.getByLabel('Search').fill('ANN@');
  await page.getByRole('link', { name: 'ann@example.com' }).click();
  await button(page, 'Delete').click();
  await submit(page, 'Delete user');
  expect((await call()).text).toContain('key_revoked');
});

test('a form edits several budgets, an increase and defaults, and keeps what it does not show', async ({ page }) => {
  const { stack } = held;
  const increase = { usd: 10, expires_at: '2099-01-01T10:30:00.000Z' };
  const daily = { usd: 5, period: 'day', alerts: [30], increase };
  await stack.admin('PATCH teams/search', {
    budget: { ...month(100), alerts: [50], increase },
    budgets: [daily],
    metadata: { a: 1 },
  });
  await signIn(page, `${stack.url}/console/teams/search`);
  await expect(region(page, 'Limits')).toContainText(/of \$110 a monthIncludes \$10 more until.*of \$15 a day/);

  await button(page, 'Edit').click();
  await group(page, 'Budget 2').getByLabel('Budget in dollars').fill('6');
  await button(group(page, 'Budget 1'), 'Remove the increase').click();
  await button(page, 'Add another budget').click();
  await button(page, 'Save').click();
  await expect(page.getByRole('alert')).toHaveText('Budget 3: enter an amount, or remove the budget.');
  const third = group(page, 'Budget 3');
  await third.getByLabel('Budget in dollars').fill('40');
  await third.getByLabel('For the model').fill('claude-*');
  await button(third, 'Add a temporary increase').click();
  await page.keyboard.type('1.5k');
  await third.getByLabel('Increase ends').fill('2020-01-01');
  await button(page, 'Save').click();
  await expect(page.getByRole('alert')).toContainText('2020-01-01 has already begun');
  await third.getByLabel('Increase ends').fill('2098-05-01');
  await submit(page);
  await expect(region(page, 'Limits')).toContainText('of $1,540 a monthFor claude-*');

  await button(page, 'Edit defaults').click();
  await group(page, 'Each member').getByLabel('Budget in dollars').fill('25');
  await group(page, 'Each customer').getByLabel('Requests a minute').fill('60');
  await submit(page);
  await expect(region(page, 'Defaults')).toContainText('Each member$25 a monthEach customer60 rpm');
  const team = await stack.admin('GET teams/search');
  expect(team.budget.increase).toBeUndefined();
  expect(team).toMatchObject({
    budget: { usd: 100, alerts: [50] },
    budgets: [
      { ...daily, usd: 6 },
      { ...month(40), model: 'claude-*', increase: { usd: 1500, expires_at: '2098-05-01T00:00:00.000Z' } },
    ],
    member_budget: { usd: 25, alerts: [40] },
    customer_budget: null,
    metadata: { a: 1 },
  });
});

test('any customer can be looked up, blocked and given a budget, and its record deleted', async ({ page }) => {
  const { stack } = held;
  const { key } = await stack.admin('POST keys', { name: 'help-desk', team: 'support' });
  const id = `org/${'0123456789'.repeat(12)}?%2F#é ${HOSTILE}`;
  const call = () => stack.chatInStep(key, 'smart', '[fake: tokens=2000]', { user: id });
  await call();
  await signIn(page, `${stack.url}/console/customers?team=support`);
  await page.getByLabel('Look up a customer').fill(id);
  await page.keyboard.press('Enter');
  await expect(region(page, 'Limits')).toContainText('$0.03 of $5 a day');
  await button(page, 'Block').click();
  await submit(page, 'Block customer');
  expect((await call()).text).toContain('customer_blocked');
  await expect(region(page, 'Details')).toContainText('RecordStored');
  await button(page, 'Edit').click();
  await field(page, 'Block all its requests').uncheck();
  await field(page, 'Budget in dollars').fill('0.01');
  await submit(page);
  expect((await call()).text).toContain('budget');
  await button(page, 'Delete').click();
  await submit(page, 'Delete record');
  expect((await call()).status).toBe(200);

  const uuid = '3f2b8c1e-7a54-4d09-9c6e-51d2a8b7e0f4';
  await stack.admin('POST customers', { id: `${uuid.slice(0, -1)}5` });
  await goTo(page, 'Customers');
  await button(page, 'New customer').click();
  await field(page, 'End-user id *').fill(uuid);
  await page.getByLabel('All teams share').check();
  await submit(page, 'Create customer');
  await goTo(page, 'Customers');
  await page.getByLabel('Id starts with').fill(uuid);
  await expect(page.getByRole('row')).toHaveText([/Id/, /e0f4.*Shared by all/]);
});

test('the organization, tags and providers get budgets, to which the overview links', async ({ page }) => {
  const { stack } = held;
  await stack.chatInStep(BATCH_KEY, 'fast', 'Hello');
  await signIn(page, `${stack.url}/console/organization`);
  await button(page, 'Edit').click();
  await field(page, 'Budget in dollars').fill('0');
  await submit(page);
  await button(page, 'New tag').click();
  await field(page, 'Name *').fill('a/b c');
  await field(page, 'Budget in dollars').fill('0');
  await submit(page, 'Create tag');
  await button(page, 'New provider budget').click();
  await field(page, 'Name *').fill('azure');
  await textbox(page, 'Providers').pressSequentially('azure-east,azure-west,');
  await field(page, 'Budget in dollars').fill('0');
  await submit(page, 'Create provider budget');
  expect(await stack.admin('GET provider-budgets/azure')).toMatchObject({ providers: ['azure-east', 'azure-west'] });
  await region(page, 'Tags').getByRole('link', { name: 'evals' }).click();
  await expect(page.getByText('Config · read-only')).toBeVisible();
  await expect(button(page, 'Edit')).toHaveCount(0);

  for (const [link, title, remove] of [
    ['a/b c (tag)', 'a/b c', 'Delete tag'],
    ['azure (provider)', 'azure', 'Delete provider budget'],
    ['Organization', 'Organization'],
  ]) {
    await goTo(page, 'Overview');
    await region(page, 'Budgets nearest').getByRole('link', { name: link }).click();
    await expect(page.getByRole('heading', { level: 1 })).toHaveText(title!);
    await expect(page.getByRole('main')).toContainText('of $0 a month');
    if (remove)
      await button(page, 'Delete')
        .click()
        .then(() => submit(page, remove));
  }
  await expect(page.getByRole('row')).toHaveText([/Name/, /evals/]);
});
