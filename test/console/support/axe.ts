import AxeBuilder from '@axe-core/playwright';
import type { Page } from '@playwright/test';
import { expect, settled } from './fixtures';

/** All of axe's rules in the light theme, and contrast again in the dark one at a phone's width, where nothing may spill. */
export async function audit(page: Page, name: string) {
  const find = async (axe: AxeBuilder) =>
    (await axe.setLegacyMode().analyze()).violations
      .filter(({ impact }) => impact === 'serious' || impact === 'critical')
      .flatMap(({ id, nodes }) =>
        nodes.map(({ html, failureSummary }) => `${id}: ${html.slice(0, 200)} ${failureSummary}`),
      );
  await settled(page);
  const light = await find(new AxeBuilder({ page }).options({ resultTypes: ['violations'] }));
  await page.emulateMedia({ colorScheme: 'dark' });
  await page.setViewportSize({ width: 390, height: 800 });
  await expect(page.locator('html')).toHaveAttribute('data-mantine-color-scheme', 'dark');
  const dark = await find(new AxeBuilder({ page }).withRules(['color-contrast', 'scrollable-region-focusable']));
  expect.soft([...light, ...dark], name).toEqual([]);
  await expect.poll(() => page.evaluate(() => document.documentElement.scrollWidth), name).toBe(390);
  await page.emulateMedia({ colorScheme: 'light' });
  await page.setViewportSize({ width: 1360, height: 850 });
  await expect(page.locator('html')).toHaveAttribute('data-mantine-color-scheme', 'light');
}
