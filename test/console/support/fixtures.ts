import { test as base, expect, type Locator, type Page } from '@playwright/test';
import { MASTER_KEY, Stack, type Backend } from './stack';

export { expect };

/** Any test fails whose page throws, breaks the content security policy, or asks another host for anything. */
export const test = base.extend<{ watched: void }>({
  watched: [
    async ({ context }, use) => {
      const faults: string[] = [];
      context.on('weberror', (failure) => faults.push(failure.error().message));
      context.on('console', (message) => {
        if (message.type() === 'error' && !message.text().startsWith('Failed to load resource'))
          faults.push(message.text());
      });
      context.on('request', (request) => {
        const isOwn = request.url().startsWith('http://127.0.0.1:') || request.url().startsWith('http://localhost:');
        if (!isOwn) faults.push(request.url());
      });
      await use();
      expect(faults).toEqual([]);
    },
    { auto: true },
  ],
});

/** One for all the tests of a file. */
export function sharedStack(
  prepare?: (stack: Stack) => Promise<unknown>,
  kind?: 'demo' | 'company',
  backend?: Backend,
) {
  const held = {} as { stack: Stack };
  test.beforeAll(async () => {
    held.stack = await Stack.start(kind, backend);
    await prepare?.(held.stack);
  });
  test.afterAll(() => held.stack.close());
  return held;
}

/** With an account, through the identity provider. */
export async function signIn(page: Page, url: string, account?: string) {
  await page.goto(url);
  if (account === undefined) await page.getByLabel('Master key').fill(MASTER_KEY);
  else {
    await page.getByRole('link', { name: 'Continue with single sign-on' }).click();
    await page.getByLabel('Account').fill(account);
  }
  await page.keyboard.press('Enter');
  await expect(page.getByRole('navigation', { name: 'Pages' }).or(page.getByRole('alert')).first()).toBeVisible();
}

export async function settled(page: Page) {
  await expect(page.getByRole('heading', { level: 1 })).toBeAttached();
  await expect(page.locator('[aria-label=Loading]')).toHaveCount(0);
}

export const goTo = (page: Page, name: string) => page.getByRole('navigation').getByRole('link', { name }).click();
export const button = (page: Page | Locator, name: string) => page.getByRole('button', { name, exact: true });
export const stat = (page: Page, name: string) => page.locator(`[data-stat="${name}"] dd`).first();
export const region = (page: Page, name: string) => page.getByRole('region', { name });
export const field = (page: Page, label: string) => page.getByRole('dialog').getByLabel(label, { exact: true });

/** Presses a dialog's button, and waits for the dialog to close. */
export async function submit(page: Page, name = 'Save') {
  await button(page.getByRole('dialog'), name).click();
  await expect(page.getByRole('dialog')).toHaveCount(0);
}
