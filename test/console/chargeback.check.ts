import { readFileSync } from 'node:fs';
import { HOSTILE } from './support/company';
import { button, expect, field, goTo, region, sharedStack, signIn, stat, submit, test } from './support/fixtures';

let ann: { id: string };
let call: { id: string };
const held = sharedStack(async (stack) => {
  await stack.admin('POST teams', { name: 'search', budget: { usd: 100, period: 'month' } });
  ann = await stack.admin('POST users', { email: 'ann@example.com', teams: ['search'] });
  const own = await stack.admin('POST keys', { name: 'laptop', team: 'search', user: ann.id, rpd: 1 });
  const app = await stack.admin('POST keys', { name: 'app', team: 'search' });
  await stack.spread();
  call = await stack.chat(own.key, 'smart', '[fake: tokens=20000]', { user: HOSTILE });
  for (let i = 0; i < 2; i++) await stack.chat(own.key, 'smart', 'Over the limit');
  for (let i = 0; i < 32; i++)
    await stack.chat(app.key, 'answers', `[fake: tokens=${100 + i}]`, { user: `customer-${i}` });
  await stack.reconfigure(({ models }) => (models.smart.targets[0]!.price.output = 30));
});

test('usage and requests are grouped and filtered by user, customer, provider and served model, and refusals are counted', async ({
  page,
}) => {
  await signIn(page, `${held.stack.url}/console/usage`);
  const rows = page.getByRole('table').locator('tbody tr');
  const groupBy = (by: string) => page.getByRole('combobox', { name: 'Group by' }).selectOption(by);
  for (const [by, names] of Object.entries({
    user: [/^ann@example.com.*\$0\.30$/, /^No user/],
    provider: [/^anthropic/, /^openai/],
    target_model: [/^claude-sonnet-4-5/, /^gpt-4o/],
  })) {
    await groupBy(by);
    await expect(rows).toHaveText(names);
  }
  // With this many groups, only the largest are fetched over time.
  await groupBy('end_user');
  await expect(rows).toHaveCount(33);
  await expect(rows.first()).toContainText(HOSTILE);
  await expect(region(page, 'Spend by day and customer')).toContainText(/customer-31.*customer-28Others/);

  await page.getByPlaceholder('User').fill('Ann <ANN@example.com>');
  await page.keyboard.press('Enter');
  await expect(stat(page, 'Requests')).toHaveText('1');
  const [download] = await Promise.all([page.waitForEvent('download'), button(page, 'Export CSV').click()]);
  expect(
    readFileSync(await download.path(), 'utf8')
      .trim()
      .split('\n'),
  ).toHaveLength(2);
  await page.getByPlaceholder('User').fill('anne@example.com');
  await page.keyboard.press('Enter');
  await expect(page.getByRole('alert')).toContainText('is not the address or the name of any user');

  for (const filter of [
    `user=${ann.id}`,
    'provider=anthropic',
    'target_model=claude-sonnet-4-5',
    `end_user=${encodeURIComponent(HOSTILE)}`,
  ]) {
    await page.goto(`${held.stack.url}/console/requests?${filter}`);
    await expect(rows).toHaveText([/smart.*ann@example.com/]);
  }
  await page.getByRole('link', { name: 'Refusals' }).click();
  await expect(rows).toHaveText([/^key:laptop.*2$/]);
  await groupBy('user');
  await expect(rows).toHaveText([/^ann@example.com.*2$/]);
});

test('a repricing is applied after a dry run, and an adjustment counts once even if its response is lost', async ({
  page,
}) => {
  const { stack } = held;
  const spent = async () => (await stack.admin('GET teams/search')).budget.spent_usd;
  const before = await spent();
  await signIn(page, `${stack.url}/console/corrections`);
  await button(page, 'New repricing').click();
  await field(page, 'First day (UTC) *').fill(new Date(Date.now() - 86_400_000).toISOString().slice(0, 10));
  await field(page, 'Reason *').fill(HOSTILE);
  await button(page, 'Dry run').dblclick();
  await expect(page.getByRole('dialog')).toContainText(/1 of 33 would change.*Difference\+\$0\.30/);
  expect(await spent()).toBe(before);
  await field(page, 'Model').fill('smart');
  await expect(button(page, 'Apply the new prices')).toHaveCount(0);
  await button(page, 'Dry run').click();
  await submit(page, 'Apply the new prices');
  await expect(region(page, 'Repricings').getByRole('row').nth(1)).toContainText(`smartCompleted10+$0.30${HOSTILE}`);

  await button(page, 'New adjustment').click();
  await field(page, 'Kind of account').selectOption('Key');
  await page.getByRole('dialog').getByLabel(/^Key/).first().fill('laptop');
  await field(page, 'Amount in dollars *').fill('$0.25');
  await field(page, 'Reason *').fill('Outage');
  await page.route('**/adjustments', async (route) => (await route.fetch(), route.abort()), { times: 1 });
  await button(page, 'Create adjustment').click();
  await expect(page.getByRole('alert')).toHaveText('The gateway could not be reached.');
  await button(page, 'Create adjustment').dblclick();
  await expect(region(page, 'Adjustments').getByRole('row')).toHaveText([
    /Amount/,
    /\$0\.25 creditKeylaptopUserann@example.comTeamsearchOutage/,
  ]);
  expect(await spent()).toBeCloseTo(before + 0.3 - 0.25, 8);

  await goTo(page, 'Usage');
  await expect(page.getByRole('row', { name: /search/ })).toContainText('-$0.25');
  await page.goto(`${stack.url}/console/requests/${call.id}`);
  await expect(
    page.getByText(/first recorded at \$0\.300\d+\. A repricing corrected its cost to \$0\.600/),
  ).toBeVisible();
});
