import { button, expect, field } from './fixtures';
import type { Stack } from './stack';
import type { View } from './views';

export const STORED_KEY = 'sk-stored-0123456789';

export function providerAt(stack: Stack, name: string, more: object = {}) {
  return { name, type: 'openai-compatible', base_url: `${stack.fakeUrl}/${name}/v1`, api_key: STORED_KEY, ...more };
}

/** Stores what `CATALOG_VIEWS` show. The catalog must be empty. */
export async function storeCatalog(stack: Stack) {
  await stack.admin('POST providers', providerAt(stack, 'acme', { headers: { 'x-tenant': 'blue' } }));
  const scout = { provider: 'acme', model: 'llama-4-scout', price: { input: 0.2, output: 0.6, cache_read: 0.05 } };
  await stack.admin('POST models', { name: 'llama', targets: [scout], fallbacks: ['smart'] });
  await stack.admin('PATCH models/llama', {
    targets: [
      { ...scout, price: { ...scout.price, output: 0.8 } },
      { provider: 'openai', model: 'gpt-4o-mini', tier: 1 },
    ],
  });
  await stack.admin('POST drains', { provider: 'azure-west', reason: 'Wrong answers since 09:10' });
}

export const CATALOG_VIEWS: View[] = [
  ['providers', '/providers'],
  [
    'provider-edit',
    '/providers',
    async (page) => {
      await button(page, 'Edit acme').click();
      await page.getByText('Other settings').click();
      await button(page, 'Test').click();
      await expect(page.getByText(/It lists \d+ models/)).toBeVisible();
    },
  ],
  ['models-drained', '/models?search=azure'],
  [
    'model-edit',
    '/models?search=llama',
    async (page) => {
      await button(page, 'Edit llama').click();
      await field(page, 'Weight').first().fill('heavy');
      await button(page, 'Save').click();
      await expect(page.getByText('Correct the marked field.')).toBeVisible();
    },
  ],
  ['history', '/history'],
  [
    'rollback',
    '/history',
    async (page) => {
      await button(page, 'Roll back to version 2').click();
      await button(page, 'Roll back').waitFor();
    },
  ],
];
