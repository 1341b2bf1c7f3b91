import type { Page } from '@playwright/test';
import { HOSTILE } from './support/company';
import { button, expect, goTo, settled, sharedStack, signIn, test } from './support/fixtures';
import { makeTraffic } from './support/traffic';

let traffic: Awaited<ReturnType<typeof makeTraffic>>;
const held = sharedStack(async (stack) => (traffic = await makeTraffic(stack, 0)));

/** As a script in the page would call it, with the person's cookie and CSRF token. */
const fromPage = (page: Page, route: string, body?: object) =>
  page.evaluate(
    async ([[method, path], text]) => {
      const headers = { 'x-sluice-csrf': (await (await fetch('/admin/v1/me')).json()).csrf_token };
      return (await fetch(`/admin/v1/${path}`, { method, headers, body: text })).status;
    },
    [route.split(' '), JSON.stringify(body)] as const,
  );

test('a team admin signs on, lands on the shared link, and cannot reach another team', async ({ page }) => {
  const { stack } = held;
  await stack.chatInStep(traffic.search.key, 'fast', 'Hello');
  await signIn(page, `${stack.url}/console/keys?search=search`, 'search-lead');
  await expect(page).toHaveURL(`${stack.url}/console/keys?search=search`);
  await expect(page.getByRole('row')).toHaveText([/Name/, /search-prod/, /search-staging/]);

  for (const name of ['Overview', 'Requests', 'Usage', 'Keys', 'Users', 'Teams', 'Models', 'Audit']) {
    await goTo(page, name);
    await expect(page.getByRole('heading', { name, level: 1 })).toBeVisible();
    await settled(page);
    await expect(page.getByRole('main')).toContainText(name === 'Models' ? 'smart' : 'search');
    await expect(page.getByRole('main')).not.toContainText(
      /support|help-desk|coding-agents|nightly-batch|answers|ann@/,
    );
  }
  for (const [name, empty] of [
    ['Customers', 'No customer has a record'],
    ['Corrections', 'No adjustments'],
  ] as const) {
    await goTo(page, name);
    await expect(page.getByText(empty)).toBeVisible();
    await expect(page.getByRole('main')).not.toContainText(/Repricings|New /);
  }
  await expect(page.getByRole('navigation')).not.toContainText('Organization');
  const [key, request] = [`keys/${traffic.support.id}`, `requests/${traffic.failedOver.id}`];
  for (const path of ['teams/support', key, request, 'requests?team=support', 'usage?team=support', '?team=support']) {
    await page.goto(`${stack.url}/console/${path}`);
    await expect(page.getByRole('alert')).toContainText(path.includes('?') ? 'Not allowed' : 'Not found');
  }

  const refusals: [string, number, object?][] = [
    ...['teams/support', key, request, `${request}/cost`, `${request}/content`].map((path): [string, number] => [
      `GET ${path}`,
      404,
    ]),
    ...['keys', 'requests', 'usage', 'audit', 'budgets'].map((path): [string, number] => [
      `GET ${path}?team=support`,
      403,
    ]),
    ['GET usage/series?step=day&from=2099-01-01&team=support', 403],
    [`PATCH ${key}`, 404, { blocked: true }],
    [`POST ${key}/rotate`, 404],
    [`DELETE ${key}`, 404],
    ['POST keys', 403, { name: 'theirs', team: 'support' }],
    ['PATCH teams/search', 403, { budget: { usd: 1e6, period: 'month' } }],
    ['PATCH teams/search', 403, { models: null }],
    ['PATCH me', 403, { role: 'team_admin', team: 'support' }],
    ['POST playground', 403, { model: 'answers', prompt: 'Hello' }],
  ];
  for (const [route, status, body] of refusals)
    expect([route, await fromPage(page, route, body)]).toEqual([route, status]);

  await page.goto(`${stack.url}/console/teams/search`);
  await button(page, 'New key').click();
  await expect(page.getByRole('dialog').getByRole('option', { name: /support|No team/ })).toHaveCount(0);
  await page.getByLabel('Name').fill('made-by-the-lead');
  await button(page, 'Create key').click();
  await button(page, 'Done').click();
  await expect(button(page, 'Edit')).toHaveCount(0);
  await goTo(page, 'Audit');
  await expect(page.getByRole('row').nth(1)).toContainText('user:search-lead@example.comCreated a keymade-by-the-lead');
});

test('someone with no group is told so, and stays out', async ({ page }) => {
  await signIn(page, `${held.stack.url}/console`, 'outsider');
  await expect(page.getByRole('alert')).toContainText('None of your groups has a role here');
  expect(await fromPage(page, 'GET keys')).toBe(401);
});

test('someone with two roles can change, a viewer is offered nothing to spend or change, and signing out ends every tab', async ({
  page,
  context,
}) => {
  await signIn(page, `${held.stack.url}/console`, 'two-hats');
  await page.getByRole('button', { name: /Team admin of search/ }).click();
  await page.getByRole('menuitem', { name: 'Viewer' }).click();
  await expect(page.getByRole('button', { name: /Viewer/ })).toContainText(HOSTILE);
  await goTo(page, 'Keys');
  await expect(page.getByRole('link', { name: 'help-desk' })).toBeVisible();
  await expect(button(page, 'New key')).toHaveCount(0);
  await goTo(page, 'Playground');
  await expect(page.getByText('A viewer cannot call models')).toBeVisible();

  const other = await context.newPage();
  await other.goto(`${held.stack.url}/console/requests?live=1`);
  await expect(other.getByRole('table')).toBeVisible();
  await page.getByRole('button', { name: /Viewer/ }).click();
  await page.getByRole('menuitem', { name: 'Sign out' }).click();
  for (const tab of [page, other]) await expect(tab.getByRole('heading', { name: 'Sign in to Sluice' })).toBeVisible();
});

test('hostile names, prompts and errors are text, and the policy stops a script that got in', async ({
  page,
  browser,
}) => {
  const { stack } = held;
  const { id, key } = await stack.admin('POST keys', {
    name: HOSTILE,
    team: 'support',
    metadata: { note: HOSTILE },
    models: ['*', HOSTILE],
    budget: { usd: 0.01, period: 'day' },
  });
  const tag = HOSTILE.slice(0, 60);
  const fields = { user: HOSTILE, max_tokens: 99 };
  const call = await stack.chatInStep(key, 'answers', `${HOSTILE} [fake: echo=1]`, fields, { 'x-sluice-tags': tag });
  const isText = async () => {
    await expect(page.getByRole('main')).toContainText(tag);
    await settled(page);
    await expect(page.locator('img[src=x], body script')).toHaveCount(0);
  };
  await signIn(page, `${stack.url}/console`);
  for (const path of [
    '',
    'keys',
    `keys/${id}`,
    'requests',
    'usage?by=key',
    'usage?by=tag',
    'audit',
    `teams/${encodeURIComponent(tag)}`,
    `requests/${call.id}`,
  ]) {
    await page.goto(`${stack.url}/console/${path}`);
    await isText();
  }
  await expect(page.getByRole('group', { name: 'The answer' })).toContainText(HOSTILE);
  await page.goto(`${stack.url}/console/playground?a=answers&b=${encodeURIComponent(HOSTILE)}`);
  await page.getByLabel('Prompt', { exact: true }).fill(`${HOSTILE} [fake: echo=1]`);
  await button(page, 'Send').click();
  await expect(page.getByRole('region', { name: 'First answer' })).toContainText(HOSTILE);
  await expect(page.getByRole('alert')).toContainText(`The model "${HOSTILE}" does not exist`);
  await isText();

  // In a context of its own, since a violation fails any other test.
  const bare = await browser.newPage();
  await bare.goto(`${stack.url}/console`);
  const blocked = bare.evaluate(
    (html) =>
      new Promise((resolve) => {
        document.addEventListener('securitypolicyviolation', ({ effectiveDirective }) =>
          resolve([effectiveDirective, 'pwned' in window]),
        );
        document.body.insertAdjacentHTML('beforeend', html);
      }),
    HOSTILE,
  );
  expect(await blocked).toEqual(['script-src-attr', false]);
  await bare.close();
});
