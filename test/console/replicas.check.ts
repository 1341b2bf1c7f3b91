import { readFileSync } from 'node:fs';
import { STORED_KEY } from './support/catalog';
import { button, expect, field, goTo, sharedStack, signIn, submit, test } from './support/fixtures';
import { MASTER_KEY } from './support/stack';

const held = sharedStack(undefined, 'company', 'replicas');

test('an admin adds a provider and a model, calls it on another replica, breaks it and rolls back', async ({
  page,
}) => {
  const { stack } = held;
  const dialog = page.getByRole('dialog');
  const expectStatus = (status: number) =>
    expect.poll(async () => (await stack.chat(MASTER_KEY, 'own', 'Hello')).status).toBe(status);
  expect(stack.chatUrl).not.toBe(stack.url);
  await expectStatus(404);

  await signIn(page, `${stack.url}/console/providers`, 'platform');
  await button(page, 'Add a provider').click();
  await field(page, 'Name').fill('acme');
  await field(page, 'Type').selectOption('openai-compatible');
  await field(page, 'Base URL').fill(`${stack.fakeUrl}/acme/v1`);
  await field(page, 'API key').fill(STORED_KEY);
  await button(dialog, 'Test').click();
  await expect(dialog).toContainText(/The provider responded.*It lists \d+ models/);
  await submit(page, 'Add provider');

  await page.getByRole('row', { name: /acme/ }).getByRole('link', { name: 'Add a model' }).click();
  await field(page, 'Name').fill('own');
  await dialog.getByPlaceholder('The same as the name').click();
  const option = page.getByRole('listbox').getByRole('option').first();
  const picked = await option.innerText();
  await option.click();
  await field(page, 'Input price').fill('$2');
  await field(page, 'Output price').fill('8');
  await submit(page, 'Add model');
  await expect(page.getByRole('table', { name: 'Targets of own' })).toContainText(
    `acme${picked}No recent callsClosed1$2.00$8.00`,
  );
  await expectStatus(200);

  await goTo(page, 'Providers');
  await button(page, 'Edit acme').click();
  await field(page, 'API key').fill('sk-wrong-0123456789');
  await button(dialog, 'Add a header').click();
  await field(page, 'Header name').fill('x-fake');
  await field(page, 'Value').fill('status=401');
  await button(dialog, 'Test').click();
  await submit(page);
  await expectStatus(502);

  await goTo(page, 'History');
  await expect(page.getByRole('row').nth(1)).toContainText(
    /platform@example.com.*Changed provider acme.*api_key replaced/,
  );
  await button(page, 'Roll back to version 2').click();
  await expect(dialog).toContainText('headers.x-fake [redacted] removed');
  // A change on the way makes the preview stale, so the first attempt must do nothing.
  await stack.admin('PATCH models/own', { aliases: ['mine'] });
  await button(dialog, 'Roll back').click();
  await expect(dialog).toContainText(/aliases mine removed.*Check the new preview/);
  await expectStatus(502);
  await submit(page, 'Roll back');
  await expectStatus(200);
  await expect(page.getByRole('row').nth(1)).toContainText('Rolled back to version 2');

  const [download] = await Promise.all([page.waitForEvent('download'), button(page, 'Export YAML').click()]);
  const exported = readFileSync(await download.path(), 'utf8');
  expect(exported).toContain('api_key: ${ACME_API_KEY}');
  expect(exported + JSON.stringify(await stack.stopGateway())).not.toContain(STORED_KEY);
});
