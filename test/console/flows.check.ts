import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { button, expect, goTo, sharedStack, signIn, stat, test } from './support/fixtures';
import { MASTER_KEY, ROOT, Stack } from './support/stack';

const held = sharedStack();

test('an admin makes a team and a key, calls with it, finds the request and its spend, and revokes the key', async ({
  page,
}) => {
  const { stack } = held;
  await page.goto(`${stack.url}/console/teams`);
  await page.getByLabel('Master key').fill('sk-wrong');
  await button(page, 'Sign in').click();
  await expect(page.getByRole('alert')).toHaveText('That is not the master key.');
  await signIn(page, `${stack.url}/console/teams`);
  expect(
    await page.evaluate(() => [
      document.cookie,
      JSON.stringify([{ ...localStorage }, { ...sessionStorage }]).includes('sk-'),
    ]),
  ).toEqual(['', false]);

  await button(page, 'New team').click();
  await page.getByLabel('Name').fill('not a name');
  await page.getByLabel('Budget in dollars').fill('1');
  await button(page, 'Create team').click();
  await expect(page.getByRole('alert')).toContainText('Name: This must be up to 64 letters');
  await page.getByLabel('Name').fill('payments');
  await button(page, 'Create team').click();
  await expect(page).toHaveURL(/\/teams\/payments$/);

  await button(page, 'New key').click();
  await page.getByLabel('Name').fill('checkout');
  await page.getByLabel('Requests a minute').fill('1200');
  await button(page, 'Create key').click();
  const secret = await page.getByRole('group', { name: 'The secret' }).innerText();
  await button(page, 'Done').click();
  await expect(page.getByRole('row', { name: /checkout/ })).toContainText('1.2K rpm');
  expect(await page.content()).not.toContain(secret);

  await goTo(page, 'Requests');
  await page.getByRole('combobox', { name: 'Team' }).selectOption('payments');
  await page.getByRole('switch', { name: 'Live' }).click();
  await expect(page).toHaveURL(/\?team=payments&live=1$/);
  await expect(page.getByText('No request matches')).toBeVisible();
  for (let i = 0; i < 5; i++) await stack.chat(MASTER_KEY, 'west', 'Open its breaker');
  const call = await stack.chatInStep(secret, 'regional', '[fake: tokens=2000]', { seed: 1 });
  const { usage } = JSON.parse(call.text);
  const cost = `$${((usage.prompt_tokens * 3 + 2000 * 15) / 1e6).toFixed(6)}`;
  await page
    .getByRole('row', { name: /regional/ })
    .getByText('2 attempts')
    .click();

  await expect(page).toHaveURL(`${stack.url}/console/requests/${call.id}`);
  await page.reload();
  await expect(page.getByRole('region', { name: 'Timeline' }).getByRole('listitem')).toHaveText([
    /azure-west.*Skipped.*breaker was open/,
    /azure-east.*Failed.*Attempt 1 · HTTP 503/,
    /anthropic.*Answered.*Attempt 2 · HTTP 200/,
    /The rest/,
  ]);
  await expect(page.getByRole('region', { name: 'Dropped in translation' })).toContainText('seed');
  await expect(page.getByRole('row', { name: /^Output/ }).getByRole('cell')).toHaveText([
    'Output',
    '2,000',
    '$15.00',
    '$0.030000',
  ]);
  await expect(stat(page, 'Cost')).toHaveText(cost);

  await goTo(page, 'Overview');
  await expect(stat(page, 'Spend')).toHaveText('$0.03');
  await expect(page.getByRole('region', { name: 'Budgets nearest' })).toContainText('payments$0.03 of $1 a month');
  await goTo(page, 'Usage');
  await page.getByRole('combobox', { name: 'Group by' }).selectOption('key');
  await expect(page.getByRole('row', { name: /checkout/ })).toContainText('$0.03');
  const [download] = await Promise.all([page.waitForEvent('download'), button(page, 'Export CSV').click()]);
  expect(readFileSync(await download.path(), 'utf8')).toMatch(new RegExp(`,checkout,1,0,.*,${Number(cost.slice(1))},`));
  await goTo(page, 'Models');
  // Errors are counted across replicas, but a breaker is its replica's own.
  const breaker = stack.chatUrl === stack.url ? 'Open' : 'Closed';
  await expect(page.getByRole('table', { name: 'Targets of west' })).toContainText(new RegExp(`100%.*${breaker}`));

  await goTo(page, 'Keys');
  await expect(page.getByRole('row', { name: /nightly-batch/ })).toContainText('read-only');
  await page.getByRole('link', { name: 'checkout' }).click();
  await button(page, 'Revoke').click();
  await button(page, 'Revoke key').click();
  await expect(button(page, 'Revoke')).toHaveCount(0);
  expect(await stack.chatInStep(secret, 'fast', 'Hello')).toMatchObject({
    status: 401,
    text: expect.stringContaining('key_revoked'),
  });
  await goTo(page, 'Audit');
  await expect(page.getByRole('row').nth(1)).toContainText('masterRevoked a keycheckout');
});

test('a form sends only what was changed, and "no model" is not "all models"', async ({ page }) => {
  const { stack } = held;
  const fields = { expires_at: '2099-01-01T10:30:00.000Z', budget: { usd: 5, period: 'day', alerts: [50] }, rpm: 5 };
  const { id } = await stack.admin('POST keys', { name: 'kept', ...fields });
  await signIn(page, `${stack.url}/console/keys/${id}`);
  await button(page, 'Edit').click();
  await stack.admin(`PATCH keys/${id}`, { tpm: 7 });
  await page.getByLabel('Requests a minute').fill('');
  await page.getByLabel('Budget in dollars').fill('1500.25');
  await page.getByLabel('All models').uncheck();
  await button(page, 'Save').click();
  await expect(page.getByRole('alert')).toContainText(/someone else changed this key.*Tokens a minute \+ 7/);
  await button(page, 'Save on top').click();
  await page.getByLabel('Save it even if it cannot work').check();
  await button(page, 'Save').click();
  await expect(page.getByRole('dialog')).toHaveCount(0);
  expect(await stack.admin(`GET keys/${id}`)).toMatchObject({
    ...fields,
    budget: { usd: 1500.25, alerts: [50] },
    rpm: null,
    tpm: 7,
    models: [],
  });
});

test('the playground streams two models at once, can be stopped, and shows a failure as one', async ({ page }) => {
  await signIn(page, `${held.stack.url}/console/playground?a=answers&b=smart`);
  const lanes = ['First', 'Second'].map((name) => page.getByRole('region', { name: `${name} answer` }));
  const send = async (prompt: string, state: string) => {
    await page.getByLabel('Prompt', { exact: true }).fill(prompt);
    await button(page, 'Send').click();
    for (const lane of lanes) await expect(lane.getByRole('status')).toHaveText(state);
  };
  await send('[fake: stall=3]', 'Streaming');
  for (const lane of lanes) await expect(lane).toContainText('Hello from the');
  await button(page, 'Stop both').click();
  for (const lane of lanes) await expect(lane.getByRole('status')).toHaveText('Stopped');
  await send('[fake: tokens=100]', 'Done');
  await expect(stat(page, 'Tokens in, out')).toHaveText('8, 100');
  await expect(page.locator('[data-stat=Cost] dd')).toHaveText(['$0.001020', '$0.001524']);
  await send('[fake: cut=3 pace=20]', 'Failed');
});

test('a first run shows snippets that work, and then its traffic; an outage shows as an error', async ({ page }) => {
  const stack = await Stack.start('demo');
  try {
    await signIn(page, `${stack.url}/console`);
    await expect(page.getByRole('heading', { name: 'Make your first call' })).toBeVisible();
    await expect(page.getByRole('link', { name: 'Add a provider' })).toHaveAttribute(
      'href',
      '/console/providers?dialog=new',
    );
    const env = { PATH: '/usr/bin:/bin', SLUICE_API_KEY: (await stack.admin('POST keys', { name: 'first' })).key };
    const snippet = async (client: string) => {
      await page.getByRole('tab', { name: client }).click();
      await expect(page.getByRole('group', { name: `Snippet for ${client}` })).toContainText('"demo"');
      return page.getByRole('group', { name: `Snippet for ${client}` }).innerText();
    };
    const node = [process.execPath, '--input-type=module', '-e'];
    const commands = [
      ['/bin/sh', '-c', await snippet('curl')],
      [...node, await snippet('OpenAI JS')],
      [...node, await snippet('Anthropic JS')],
    ];
    for (const [command, ...args] of commands)
      expect(execFileSync(command!, args, { env, cwd: ROOT, encoding: 'utf8', stdio: 'pipe' })).toContain(
        'Hello from the fake provider',
      );
    await expect(stat(page, 'Requests')).toHaveText(/^[123]$/);

    await stack.stopGateway();
    await goTo(page, 'Keys');
    await expect(page.getByRole('alert')).toContainText('The gateway could not be reached.');
    await stack.startGateway();
    await button(page, 'Try again').click();
    await expect(page.getByRole('row')).toHaveCount(2);

    // The code of this page is fetched only when it is first opened.
    await page.context().setOffline(true);
    await goTo(page, 'Audit');
    await button(page, 'Try again').click();
    await expect(page.getByRole('alert')).toContainText('The gateway could not be reached.');
    await page.context().setOffline(false);
    await button(page, 'Try again').click();
    await expect(page.getByRole('table', { name: 'Audit' })).toBeVisible();
  } finally {
    await stack.close();
  }
});
