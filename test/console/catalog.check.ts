import { audit } from './support/axe';
import { CATALOG_VIEWS, providerAt, storeCatalog, STORED_KEY } from './support/catalog';
import { button, expect, field, goTo, region, sharedStack, signIn, submit, test } from './support/fixtures';
import { MASTER_KEY } from './support/stack';

const held = sharedStack(storeCatalog);

test("axe finds no serious problem in the catalog's pages and dialogs", async ({ page }) => {
  await signIn(page, `${held.stack.url}/console`);
  for (const [name, path, open] of CATALOG_VIEWS) {
    await page.goto(`${held.stack.url}/console${path}`);
    await open?.(page);
    await audit(page, name);
  }
});

test('a credential is kept unless it is replaced, and is needed again when the URL changes', async ({ page }) => {
  const { stack } = held;
  const dialog = page.getByRole('dialog');
  await stack.admin('POST providers', providerAt(stack, 'kept', { headers: { 'x-fake': 'tokens=1' } }));
  await signIn(page, `${stack.url}/console/providers`);
  await expect(page.getByRole('row', { name: /^gemini/ })).toContainText('read-only');
  await expect(button(page, 'Edit gemini')).toHaveCount(0);

  await button(page, 'Edit kept').click();
  await expect(field(page, 'API key')).toHaveAttribute('placeholder', /^Set/);
  await expect(page.locator('input[type=password]')).toHaveCount(0);
  await dialog.getByText('Other settings').click();
  await field(page, 'Keep-alive timeout').fill('soon');
  await dialog.getByText('Other settings').click();
  await button(dialog, 'Save').click();
  await expect(field(page, 'Keep-alive timeout')).toBeFocused();
  await expect(field(page, 'Keep-alive timeout')).toHaveAccessibleDescription(/^Expected a duration/);
  await field(page, 'Keep-alive timeout').fill('9s');
  await submit(page);
  const [latest] = (await stack.admin('GET catalog/versions')).data;
  expect(latest.changes[0].fields).toEqual({ keep_alive_timeout: { from: null, to: '9s' } });

  await button(page, 'Edit kept').click();
  await field(page, 'Base URL').fill(`${stack.fakeUrl}/moved/v1`);
  await expect(dialog).toContainText('must be entered again');
  await button(dialog, 'Save').click();
  for (const label of ['API key', 'Value'])
    await expect(field(page, label)).toHaveAccessibleDescription(/Enter this again/);
  await field(page, 'API key').fill(STORED_KEY);
  await field(page, 'Value').fill('status=500');
  await dialog.getByPlaceholder('A model to call').fill('any');
  await page.keyboard.press('Enter');
  await expect(dialog).toContainText('The test failed.');
  await button(dialog, 'Remove this header').click();
  await expect(dialog).not.toContainText('The test failed.');
  await submit(page);
  await expect(page.getByRole('row', { name: /^kept/ })).toContainText('/moved/v1');
  expect((await stack.admin('GET providers/kept')).definition.headers).toBeUndefined();

  await button(page, 'Delete acme').click();
  await button(dialog, 'Delete provider').click();
  await expect(dialog.getByRole('alert')).toContainText('llama');
  await button(dialog, 'Cancel').click();
  await button(page, 'Delete kept').click();
  await submit(page, 'Delete provider');
  await expect(page.getByRole('row', { name: /^kept/ })).toHaveCount(0);

  await button(page, 'Add a provider').click();
  await expect(field(page, 'Region')).toHaveCount(0);
  await field(page, 'Type').selectOption('bedrock');
  await expect(field(page, 'Secret access key')).toBeVisible();
  await field(page, 'Type').selectOption('openai-compatible');
  await field(page, 'Name').fill('acme');
  await field(page, 'Base URL').fill(`${stack.fakeUrl}/v1`);
  await field(page, 'API key').fill(STORED_KEY);
  await button(dialog, 'Add provider').click();
  await expect(field(page, 'Name')).toHaveAccessibleDescription(/exists already/);
});

test("editing a model loses no field, places its errors, and does not undo someone else's change", async ({ page }) => {
  const { stack } = held;
  const dialog = page.getByRole('dialog');
  const first = {
    provider: 'acme',
    model: 'a',
    quota: { rpm: 5 },
    price: { input: 1.125, output: 2, cache_read: 0.1 },
  };
  const second = { provider: 'acme', model: 'b', tier: 1, drop: ['seed'] };
  const rest = { max_attempts: 2, cache: { ttl: '1h' }, groups: ['open'] };
  await stack.admin('POST models', { name: 'team/rich', targets: [first, second], ...rest });
  await signIn(page, `${stack.url}/console/models?search=rich`);
  await button(page, 'Edit team/rich').click();

  const json = field(page, "Target's other fields").last();
  await json.fill('{ "drop": ');
  await button(dialog, 'Save').click();
  await expect(json).toHaveAccessibleDescription(/not valid JSON/);
  await json.fill('{ "drop": ["seed"], "quota": { "rpm": "many" } }');
  await field(page, 'Output price').last().fill('3');
  await button(dialog, 'Save').click();
  await expect(json).toHaveAccessibleDescription(/quota.rpm: Expected/);
  await expect(field(page, 'Input price').last()).toHaveAccessibleDescription(/^This is required/);
  await json.fill('{ "drop": ["seed"] }');
  await field(page, 'Output price').last().fill('');
  await field(page, 'Output price').first().fill('4');
  await button(dialog, 'Move up').click();

  await stack.admin('PATCH models/team%2Frich', { aliases: ['theirs'] });
  let saves = 0;
  page.on('request', (request) => void (request.method() === 'PATCH' && saves++));
  await button(dialog, 'Save').dblclick();
  await expect(dialog.getByRole('alert')).toContainText(/someone else changed this model.*aliases \+ theirs/);
  expect(saves).toBe(1);
  await submit(page, 'Save on top');
  expect((await stack.admin('GET models/team%2Frich')).definition).toEqual({
    ...rest,
    aliases: ['theirs'],
    targets: [second, { ...first, price: { ...first.price, output: 4 } }],
  });

  await button(page, 'Delete team/rich').click();
  await submit(page, 'Delete model');
  await expect(page.getByText('No model matches')).toBeVisible();
  await goTo(page, 'Audit');
  await expect(page.getByRole('row').nth(1)).toContainText('Deleted a stored modelteam/rich');
  await expect(page.getByRole('row').nth(2)).toContainText(
    'target acme:a › price.output 2 → 4order of targets acme:a, acme:b → acme:b, acme:a',
  );
});

test('a drain takes one click, and a viewer sees it but is offered no change', async ({ page }) => {
  const { stack } = held;
  const status = async () => (await stack.chat(MASTER_KEY, 'smart', 'Hello')).status;
  await signIn(page, `${stack.url}/console/models`);
  await button(page, 'Drain claude-sonnet-4-5 at anthropic').dblclick({ delay: 150 });
  await expect(region(page, 'smart')).toContainText('Every target is drained. Its requests fail.');
  await expect.poll(status).toBe(503);
  await button(region(page, 'smart'), 'Undrain claude-sonnet-4-5 at anthropic').click();
  await expect.poll(status).toBe(200);

  await goTo(page, 'Providers');
  await button(page, 'Drain anthropic').click();
  await expect(region(page, 'Drains')).toContainText(/No target is left for.*smart/);
  await expect.poll(status).toBe(503);
  await stack.admin('POST drains', { provider: 'openai', model: 'gpt-5' });

  await page.context().clearCookies();
  await signIn(page, `${stack.url}/console/models`, 'finance');
  await expect(region(page, 'smart')).toContainText('Every target is drained');
  await expect(region(page, 'openai/*')).toContainText('Drained at openai: gpt-5.');
  await expect(page.getByRole('button', { name: /drain|edit|delete|add/i })).toHaveCount(0);
  await expect(page.getByRole('navigation')).not.toContainText(/Providers|History/);
});

test("a team's form sets and clears its days of history", async ({ page }) => {
  const { stack } = held;
  await stack.admin('POST teams', { name: 'keepers' });
  await signIn(page, `${stack.url}/console/teams/keepers`);
  for (const days of [30, null]) {
    await button(page, 'Edit').click();
    await field(page, 'Days of Responses history').fill(`${days ?? ''}`);
    await submit(page);
    expect((await stack.admin('GET teams/keepers')).history_days).toBe(days);
    await page.reload();
  }
});

test('a stored entry that the config has displaced shows its problem, and can be deleted', async ({ page }) => {
  const { stack } = held;
  await stack.admin('POST providers', providerAt(stack, 'twin'));
  await stack.admin('POST models', { name: 'twin', targets: [{ provider: 'twin' }] });
  await stack.reconfigure(({ providers, models }) => {
    Object.assign(providers, { twin: providers.openai });
    Object.assign(models, { twin: models.west });
  });
  await signIn(page, `${stack.url}/console`);
  for (const [title, noun] of [
    ['Models', 'model'],
    ['Providers', 'provider'],
  ] as const) {
    await goTo(page, title);
    await expect(page.getByRole('heading', { level: 1 })).toHaveText(title);
    await expect(page.getByRole('main')).toContainText('the config declares this name too');
    await expect(button(page, 'Edit twin')).toHaveCount(0);
    await button(page, 'Delete twin').click();
    await submit(page, `Delete ${noun}`);
    await expect(page.getByRole('main')).not.toContainText('the config declares this name too');
  }
});
