// Writes every view to test-results/screenshots, in both themes and at a narrow width, and one to docs/console.png.
import { join } from 'node:path';
import type { Page } from '@playwright/test';
import { CATALOG_VIEWS, storeCatalog } from './support/catalog';
import { button, settled, signIn, test } from './support/fixtures';
import { addHistory } from './support/history';
import { ROOT, Stack } from './support/stack';
import { makeTraffic } from './support/traffic';
import { MEMBER_VIEWS, viewsOf } from './support/views';

const LOOKS = [
  ['light', 'light', { width: 1360, height: 904 }],
  ['dark', 'dark', { width: 1360, height: 904 }],
  ['narrow', 'light', { width: 390, height: 800 }],
] as const;

async function shoot(page: Page, name: string) {
  await settled(page);
  await page.mouse.move(0, 0);
  for (const [look, colorScheme, size] of LOOKS.toReversed()) {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize(size);
    // The charts follow a new size a moment later.
    await page.waitForTimeout(300);
    const fullPage = (await page.getByRole('dialog').count()) === 0;
    await page.screenshot({ path: join(ROOT, `test-results/screenshots/${name}-${look}.png`), fullPage });
  }
}

test('every view', async ({ page }) => {
  const stack = await Stack.start();
  try {
    await page.goto(`${stack.url}/console`);
    await shoot(page, 'sign-in');
    await signIn(page, `${stack.url}/console`, 'platform');
    await shoot(page, 'first-run');
    const traffic = await makeTraffic(stack, 10);
    await addHistory(stack);
    // The restart has forgotten breakers and latencies.
    for (const model of ['west', 'west', 'west', 'fast', 'fast', 'fast', 'smart', 'answers'])
      for (const stream of [true, false])
        await stack.chat(traffic.support.key, model, 'Hello [fake: latency=240 pace=9]', { stream });
    for (const [path, share] of [
      [`keys/${traffic.search.id}`, 0.93],
      ['teams/coding-agents', 0.72],
      ['teams/support', 0.45],
    ] as const) {
      const { budget } = await stack.admin(`GET ${path}`);
      await stack.admin(`PATCH ${path}`, {
        budget: { usd: Math.ceil(budget.spent_usd / share / 5) * 5, period: 'month' },
      });
    }
    for (const [name, path, open] of viewsOf(traffic)) {
      await page.goto(`${stack.url}/console${path}`);
      await open?.(page);
      await shoot(page, name);
      if (name === 'overview') await page.screenshot({ path: join(ROOT, 'docs/console.png') });
    }
    await page.goto(`${stack.url}/console/keys/${traffic.search.id}`);
    await button(page, 'Rotate').click();
    await button(page, 'Rotate key').click();
    await button(page, 'Done').waitFor();
    await shoot(page, 'key-secret');
    await storeCatalog(stack);
    for (const [name, path, open] of CATALOG_VIEWS) {
      await page.goto(`${stack.url}/console${path}`);
      await open?.(page);
      await shoot(page, name);
    }
    await page.context().clearCookies();
    await signIn(page, `${stack.url}/console`, 'two-teams');
    for (const [name, path] of MEMBER_VIEWS) {
      await page.goto(`${stack.url}/console${path}`);
      await shoot(page, name);
    }
  } finally {
    await stack.close();
  }
});
