import type { Page } from '@playwright/test';
import { button, expect } from './fixtures';
import type { makeTraffic } from './traffic';

export type View = [name: string, path: string, open?: (page: Page) => Promise<unknown>];

/** Every page, and every dialog that changes nothing by being opened. */
export function viewsOf({ ann, search, failed, failedOver }: Awaited<ReturnType<typeof makeTraffic>>): View[] {
  const press = (name: string) => (page: Page) => button(page, name).click();
  return [
    ['overview', ''],
    ['requests', '/requests'],
    ['requests-fixed', '/requests?from=2020-01-01&attempt=failed'],
    [
      'key-filter',
      '/requests',
      async (page) => (
        await page.getByPlaceholder('Key').click(),
        page.getByRole('option', { name: 'help-desk' }).waitFor()
      ),
    ],
    ['request', `/requests/${failedOver.id}`],
    ['request-failed', `/requests/${failed.id}`],
    ['usage', '/usage'],
    ['keys', '/keys?revoked=1'],
    ['key', `/keys/${search.id}`],
    ['key-edit', `/keys/${search.id}`, press('Edit')],
    ['key-revoke', `/keys/${search.id}`, press('Revoke')],
    ['keys-bulk', '/keys', async (page) => (await press('Select all that match')(page), press('Set expiry')(page))],
    ['teams', '/teams'],
    ['team', '/teams/search'],
    ['team-new', '/teams', press('New team')],
    ['users', '/users'],
    ['user', `/users/${ann.id}`],
    ['user-edit', `/users/${ann.id}`, press('Edit')],
    ['customers', '/customers'],
    ['customer', '/customers/show?id=agent-41&team=support'],
    ['organization', '/organization'],
    ['defaults', '/organization', press('Edit defaults')],
    ['refusals', '/refusals'],
    ['corrections', '/corrections'],
    ['adjustment', '/corrections', press('New adjustment')],
    [
      'repricing',
      '/corrections',
      async (page) => {
        await button(page, 'New repricing').click();
        await page.getByLabel('First day').fill(await page.getByLabel('Last day').inputValue());
        await page.getByLabel('Reason').fill('New prices');
        await page.keyboard.press('Enter');
        await expect(page.getByText('Completed')).toBeVisible();
      },
    ],
    ['models', '/models'],
    [
      'model-test',
      '/models',
      async (page) => {
        await button(page, 'Test fast').click();
        await button(page, 'Send').click();
        await expect(page.getByRole('list', { name: 'Results' })).toBeVisible();
      },
    ],
    [
      'playground',
      '/playground?a=fast&b=smart',
      async (page) => {
        await page.getByLabel('Prompt', { exact: true }).fill('Explain a circuit breaker. [fake: tokens=70 pace=2]');
        await button(page, 'Send').click();
        await expect(page.locator('[data-stat=Cost]')).toHaveCount(2);
      },
    ],
    ['audit', '/audit'],
    ['not-found', '/keys/key_missing'],
  ];
}

/** The pages that need a person who has signed in as a member. */
export const MEMBER_VIEWS: View[] = [
  ['member', ''],
  ['login', `/login?challenge=${'a'.repeat(43)}&name=laptop`],
];
