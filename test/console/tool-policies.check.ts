import { button, expect, sharedStack, signIn, test } from './support/fixtures';

const held = sharedStack();

test('an admin grants a key tools, is shown the right spelling, and removes the list', async ({ page }) => {
  const { stack } = held;
  const { id } = await stack.admin('POST keys', { name: 'with-tools' });
  const field = page.getByRole('combobox', { name: 'Tools' }).or(page.getByRole('textbox', { name: 'Tools' }));
  const save = async (tools: string[] | null) => {
    await button(page, 'Save').click();
    await expect(page.getByRole('dialog')).toHaveCount(0);
    expect((await stack.admin(`GET keys/${id}`)).tools).toEqual(tools);
  };
  await signIn(page, `${stack.url}/console/keys/${id}`);
  await button(page, 'Edit').click();
  await page.getByLabel('Grant MCP tools').check();
  await field.fill('github__search');
  await field.press('Enter');
  await button(page, 'Save').click();
  await expect(page.getByRole('dialog')).toContainText('Write "github/search"');
  await field.press('Backspace');
  await field.fill('github/search');
  await field.press('Enter');
  await save(['github/search']);
  await expect(page.getByRole('main')).toContainText('github/search');

  await button(page, 'Edit').click();
  await page.getByLabel('Grant MCP tools').uncheck();
  await save(null);
});
