import type { Page } from '@playwright/test';
import { smallUsd } from '../../apps/console/src/format/numbers';
import { button, expect, field, goTo, region, sharedStack, signIn, submit, test } from './support/fixtures';

const held = sharedStack(async (stack) => {
  await stack.admin('POST teams', { name: 'narrow', models: ['smart'] });
});

const alert = (page: Page) => page.getByRole('dialog').getByRole('alert');

/** Goes to a page without loading the console again. */
const open = (page: Page, path: string) =>
  page.evaluate(
    (to) => (history.pushState({}, '', to), dispatchEvent(new PopStateEvent('popstate'))),
    `/console/${path}`,
  );

test("no account's form undoes a change that was made while it was open", async ({ page }) => {
  const { stack } = held;
  const user = await stack.admin('POST users', { email: 'ann@example.com', teams: ['narrow'] });
  await stack.admin('POST tags', { name: 'batch' });
  await stack.admin('POST provider-budgets', { name: 'gemini' });
  await signIn(page, `${stack.url}/console/teams`);
  const budget = { usd: 7, period: 'day' };
  const member = `teams/narrow/members/${user.id}`;
  for (const [path, route, more] of [
    ['teams/narrow', 'PATCH teams/narrow'],
    [`users/${user.id}`, `PATCH users/${user.id}`],
    [member, `PUT ${member}`],
    ['customers/show?id=acme', 'POST customers', { id: 'acme' }],
    ['organization/tags/batch', 'PATCH tags/batch'],
    ['organization/providers/gemini', 'PATCH provider-budgets/gemini'],
    ['organization', 'PATCH organization'],
  ] as const) {
    await open(page, path);
    await button(page, 'Edit').click();
    await field(page, 'Budget in dollars').fill('900');
    await stack.admin(route, { budget, ...more });
    await button(page, 'Save').dblclick();
    await expect(alert(page)).toContainText(/Nothing was saved.*Budget in dollars \+ \$7 a day/);
    const read = () => stack.admin(more ? 'GET customers/acme' : route.replace(/^\w+/, 'GET'));
    expect((await read()).budget).toMatchObject(budget);
    await submit(page, 'Save on top');
    expect((await read()).budget.usd).toBe(900);
  }
  await stack.admin('PATCH organization', { budget: null });
});

test('a key is made once, only knowingly if it cannot work, and its secret outlasts Escape', async ({ page }) => {
  const { stack } = held;
  const named = async (name: string) => (await stack.admin(`GET keys?name=${name}`)).data;
  const secret = page.getByRole('group', { name: 'The secret' });
  const snippet = page.getByRole('group', { name: 'Snippet for curl' });
  const submitTwice = () =>
    page
      .locator('[role=dialog] form')
      .evaluate((form: HTMLFormElement) => (form.requestSubmit(), form.requestSubmit()));
  await signIn(page, `${stack.url}/console/teams/narrow`);
  await button(page, 'New key').click();
  await page.getByLabel('Name').fill('once');
  await submitTwice();
  await expect(snippet).toContainText('"model": "smart"');
  await page.keyboard.press('Escape');
  await page.mouse.click(2, 2);
  expect((await stack.chatInStep(await secret.innerText(), 'smart', 'Hello')).status).toBe(200);
  await submit(page, 'Done');
  expect(await named('once')).toHaveLength(1);

  await button(page, 'New key').click();
  await page.getByLabel('Name').fill('useless');
  const expires = page.getByLabel('Expires');
  await expires.fill('2020-01-01');
  await button(page, 'Create key').click();
  await expect(expires).toHaveAccessibleDescription('The key has already expired.');
  await expect(expires).toBeFocused();
  await expires.fill('');
  await page.getByLabel('All models').uncheck();
  await field(page, 'Models').fill('fast');
  await page.keyboard.press('Enter');
  await page.getByLabel('Name').press('Enter');
  await expect(alert(page)).toHaveText(
    'Models: The key can call no model, because the team "narrow" allows none of its models.',
  );
  expect(await named('useless')).toEqual([]);
  await page.getByLabel('Create it even if it cannot work').check();
  await button(page, 'Create key').dblclick();
  await expect(snippet).toContainText('"model": "MODEL"');
  await expect(alert(page)).toContainText('The key can call no model');
  await submit(page, 'Done');
  expect(await named('useless')).toHaveLength(1);

  await page.getByRole('link', { name: 'once' }).click();
  await button(page, 'Rotate').click();
  await submitTwice();
  await expect(secret).toBeVisible();
  await submit(page, 'Done');
  expect((await named('once'))[0].old_keys_expire_at).toHaveLength(1);

  await button(page, 'Edit').click();
  await expires.fill('2020-01-01');
  await button(page, 'Save').click();
  await expect(expires).toHaveAccessibleDescription('The key has already expired.');
  expect((await named('once'))[0].status).toBe('active');
  await page.getByLabel('Save it even if it cannot work').check();
  await submit(page);
  await button(page, 'Edit').click();
  await field(page, 'Requests a minute').fill('5');
  await submit(page);
  expect(await named('once')).toMatchObject([{ status: 'expired', rpm: 5 }]);

  await open(page, 'teams?dialog=new');
  await page.getByLabel('Name').fill('narrow');
  await button(page, 'Add another budget').click();
  await page.getByLabel('Budget in dollars').last().fill('lots');
  await button(page, 'Create team').click();
  await expect(page.locator('[aria-invalid=true]')).toHaveValue('lots');
  await button(page, 'Remove this budget').click();
  await button(page, 'Create team').click();
  await expect(page.getByLabel('Name')).toHaveAccessibleDescription(/There is a team "narrow" already/);
});

test('a missing or blocked team is named as the cause, and a tab cannot act in a role that it does not show', async ({
  page,
}) => {
  const { stack } = held;
  await signIn(page, `${stack.url}/console`, 'search-lead');
  await expect(page.getByRole('alert')).toContainText('Your team does not exist');
  await stack.admin('POST teams', { name: 'search', blocked: true });
  await page.context().clearCookies();
  await signIn(page, `${stack.url}/console`, 'search-lead');
  await expect(page.getByRole('alert')).toContainText('Your team is blocked');
  await stack.admin('PATCH teams/search', { blocked: false });
  await page.context().clearCookies();
  await signIn(page, `${stack.url}/console/playground?a=smart&b=`, 'two-hats');
  const prompt = page.getByLabel('Prompt', { exact: true });
  await prompt.fill('Private');
  await page.evaluate(async () => {
    const headers = { 'x-sluice-csrf': (await (await fetch('/admin/v1/me')).json()).csrf_token };
    await fetch('/admin/v1/me', { method: 'PATCH', headers, body: '{"role":"member"}' });
  });
  await button(page, 'Send').click();
  await expect(page.getByRole('alert')).toContainText('your role or your team has changed');
  await goTo(page, 'Keys');
  await button(page, 'New key').click();
  await page.getByLabel('Name').fill('stale');
  await button(page, 'Create key').click();
  await expect(alert(page)).toContainText('your role or your team has changed');
  await submit(page, 'Cancel');

  await page.getByRole('button', { name: /Team admin of search/ }).click();
  await page.getByRole('menuitem', { name: 'Member' }).click();
  await expect(page.getByRole('link', { name: 'Audit' })).toHaveCount(0);
  await goTo(page, 'Playground');
  await expect(prompt).toHaveValue('');
  await expect(page.getByRole('alert')).toHaveCount(0);
});

test("the playground's lanes stop alone, show what was billed, and keep each result under its model", async ({
  page,
}) => {
  const { stack } = held;
  await signIn(page, `${stack.url}/console/playground?a=answers&b=smart`);
  const [first, second] = [region(page, 'First answer'), region(page, 'Second answer')];
  const prompt = page.getByLabel('Prompt', { exact: true });
  const billed = async (model: string) => (await stack.admin(`GET requests?key_id=master&model=${model}`)).data;
  await prompt.fill('[fake: stall=3]');
  await button(page, 'Send').dblclick();
  for (const lane of [first, second]) await expect(lane).toContainText('Hello from the');
  await button(page, 'Stop the first model').click();
  await expect(first.locator('[data-stat=Cost] dd')).toHaveText(/^\$0\.\d+ \(estimate\)$/);
  const [request, ...others] = await billed('answers');
  expect(others).toEqual([]);
  await expect(first).toContainText(smallUsd(request.cost_usd));

  await first.getByRole('link', { name: /See the request/ }).click();
  await expect(region(page, 'Timeline')).toBeVisible();
  await page.goBack();
  await expect(prompt).toHaveValue('[fake: stall=3]');
  await expect(first).toContainText(/Hello from the.*Stopped/);
  await expect(second).toContainText(/Hello from the.*Streaming/);
  expect(
    await page.evaluate(() => JSON.stringify([{ ...localStorage }, { ...sessionStorage }, history.state])),
  ).not.toContain('fake');

  await second.getByLabel('Second model', { exact: true }).fill('');
  await expect(second).toContainText('Choose a model');
  await expect(first).toContainText('Hello from the');

  const received = async () => (await (await fetch(`${stack.fakeUrl}/stats`)).json()).requests;
  const before = await received();
  await prompt.fill('Before any token [fake: latency=20000]');
  await button(page, 'Send').click();
  await expect.poll(received).toBe(before + 1);
  await button(page, 'Stop the first model').click();
  await expect(first.locator('[data-stat=Cost] dd')).toBeVisible();
  await expect(first.getByRole('link')).toHaveAttribute('href', `/console/requests/${(await billed('answers'))[0].id}`);
});
