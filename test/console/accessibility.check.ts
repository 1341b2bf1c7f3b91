import type { Locator, Page } from '@playwright/test';
import { audit } from './support/axe';
import { button, expect, settled, sharedStack, signIn, test } from './support/fixtures';
import { MASTER_KEY } from './support/stack';
import { makeTraffic } from './support/traffic';
import { MEMBER_VIEWS, viewsOf, type View } from './support/views';

let traffic: Awaited<ReturnType<typeof makeTraffic>>;
const held = sharedStack(async (stack) => (traffic = await makeTraffic(stack, 0)));

async function auditViews(page: Page, views: readonly View[], account?: string) {
  const base = `${held.stack.url}/console`;
  await signIn(page, base, account);
  for (const [name, path, open] of views) {
    await page.goto(base + path);
    await open?.(page);
    await audit(page, name);
  }
}

test('axe finds no serious problem in any page', async ({ page }) => {
  await page.goto(`${held.stack.url}/console?sign_in_error=refused`);
  await audit(page, 'sign-in');
  await auditViews(
    page,
    viewsOf(traffic).filter(([, , open]) => !open),
  );
});

test('axe finds no serious problem in any dialog', async ({ page }) => {
  await auditViews(
    page,
    viewsOf(traffic).filter(([, , open]) => open),
  );
  await page.goto(`${held.stack.url}/console/keys/${traffic.search.id}`);
  await button(page, 'Rotate').click();
  await button(page, 'Rotate key').click();
  await button(page, 'Done').waitFor();
  await audit(page, 'secret');
  await button(page, 'Done').click();
  await page.getByRole('button', { name: /Master key/ }).click();
  await audit(page, 'menu');
});

test("axe finds no serious problem in a member's pages", ({ page }) => auditViews(page, MEMBER_VIEWS, 'two-teams'));

test('every flow works with the keyboard alone', async ({ page }) => {
  const { stack } = held;
  const { keyboard } = page;
  const reach = async (target: Locator, key = 'Tab') => {
    const element = await target.elementHandle();
    // A dialog takes the focus on a timer, which no person can outrun.
    const isFocused = () =>
      element.evaluate((it) => new Promise((done) => setTimeout(() => done(it === document.activeElement))));
    for (let i = 0; i < 80 && !(await isFocused()); i++) await keyboard.press(key);
    await expect(target).toBeFocused();
  };
  const press = async (target: Locator, key?: string) => (await reach(target, key), keyboard.press('Enter'));
  const type = async (target: Locator, text: string) => (await reach(target), keyboard.type(text));
  const visit = async (name: string) => {
    await press(page.getByRole('navigation').getByRole('link', { name }), 'Shift+Tab');
    await expect(page.getByRole('main')).toBeFocused();
    await settled(page);
  };

  await page.goto(`${stack.url}/console`);
  await type(page.getByLabel('Master key'), `${MASTER_KEY}\n`);
  await press(page.getByRole('link', { name: 'Skip to the page' }));
  await reach(page.getByRole('radio', { name: '24h' }));
  await keyboard.press('ArrowRight');
  await expect(page).toHaveURL(/range=7d/);

  await visit('Teams');
  await press(button(page, 'New team'));
  await expect(page.getByLabel('Name')).toBeFocused();
  await keyboard.press('Escape');
  await expect(button(page, 'New team')).toBeFocused();
  await keyboard.press('Enter');
  await type(page.getByLabel('Name'), 'typed\n');
  await press(button(page, 'New key'));
  await type(page.getByLabel('Name'), 'by-keyboard');
  await type(page.getByLabel('All models'), ' ');
  await type(
    page.getByRole('combobox', { name: 'Models' }).or(page.getByRole('textbox', { name: 'Models' })),
    'smart\n',
  );
  await press(button(page, 'Create key'));
  const secret = await page.getByRole('group', { name: 'The secret' }).innerText();
  await expect(button(page, 'Copy: The secret')).toBeFocused();
  await reach(page.getByRole('tab', { name: 'curl' }));
  await keyboard.press('ArrowLeft');
  await expect(page.getByRole('tabpanel')).toContainText('model = "smart"');
  await press(button(page, 'Done'));
  await expect(button(page, 'New key')).toBeFocused();
  const call = await stack.chatInStep(secret, 'smart', 'Hello');

  await visit('Requests');
  await type(page.getByRole('switch', { name: 'Live' }), ' ');
  await type(page.getByRole('combobox', { name: 'Team' }), 't');
  await expect(page.getByRole('row')).toHaveCount(2);
  await press(page.getByRole('table').getByRole('link'));
  await expect(page).toHaveURL(new RegExp(call.id));
  await press(page.getByRole('link', { name: 'by-keyboard' }));
  await press(button(page, 'Edit'));
  await type(page.getByLabel('Requests a minute'), '9\n');
  await expect(page.getByRole('region', { name: 'Limits' })).toContainText('Requests a minute9');
  await press(button(page, 'Rotate'));
  await type(page.getByLabel('The old secret'), 'A');
  await press(button(page, 'Rotate key'));
  await press(button(page, 'Done'));
  expect((await stack.chatInStep(secret, 'smart', 'Hello')).text).toContain('key_rotated');
  await press(button(page, 'Revoke'));
  await press(button(page, 'Revoke key'));
  await expect(button(page, 'Revoke')).toHaveCount(0);
  await press(page.getByRole('link', { name: 'typed' }));
  await press(button(page, 'Delete'));
  await press(button(page, 'Delete team'));
  await expect(page).toHaveURL(/\/teams$/);

  await visit('Corrections');
  await press(button(page, 'New adjustment'));
  await type(page.getByLabel('Kind of account'), 'U');
  await type(page.getByRole('dialog').getByLabel(/^User/).first(), 'ann');
  await page.getByRole('option', { name: 'ann@example.com' }).waitFor();
  await keyboard.press('ArrowDown');
  await keyboard.press('Enter');
  await type(page.getByLabel('Amount in dollars'), '2');
  await type(page.getByRole('dialog').getByLabel('Reason'), 'Typed\n');
  await expect(page.getByRole('row', { name: /Typed/ })).toContainText('$2.00 creditUserann@example.com');
  await expect(button(page, 'New adjustment')).toBeFocused();

  await visit('Models');
  await press(button(page, 'Test fast'));
  await press(button(page, 'Send'));
  await expect(page.getByRole('list', { name: 'Results' })).toBeVisible();
  await keyboard.press('Escape');
  await visit('Playground');
  await type(page.getByLabel('Prompt', { exact: true }), 'Hello');
  await keyboard.press('Control+Enter');
  await expect(page.locator('[data-stat=Cost]')).toHaveCount(2);
  await visit('Usage');
  await Promise.all([page.waitForEvent('download'), press(button(page, 'Export CSV'))]);

  await press(page.getByRole('button', { name: /Master key/ }), 'Shift+Tab');
  await press(page.getByRole('menuitem', { name: 'Sign out' }), 'ArrowDown');
  await press(page.getByRole('link', { name: 'Continue with single sign-on' }));
  await type(page.getByLabel('Account'), 'platform\n');
  await expect(page.getByRole('button', { name: /Platform admin/ })).toBeVisible();
});

for (const [key, from, to] of [
  ['Tab', 'Name', 'Budget in dollars'],
  ['Shift+Tab', 'Budget in dollars', 'Name'],
] as const) {
  test(`${key} past a date keeps its place when the browser is too busy for timers`, async ({ page }) => {
    await page.clock.install();
    await signIn(page, `${held.stack.url}/console/keys`);
    await button(page, 'New key').first().click();
    const field = (label: string) => page.getByRole('dialog').getByLabel(label);
    await expect(field('Name')).toBeFocused();
    await field(from).focus();
    await page.clock.pauseAt(Date.now() + 60_000);
    for (let i = 0; i < 20 && !(await field(to).evaluate((it) => it === document.activeElement)); i++)
      await page.keyboard.press(key);
    await expect(field(to)).toBeFocused();
    await page.clock.runFor(100);
    await expect(field(to)).toBeFocused();
  });
}
