import type { Locator, Page } from '@playwright/test';
import { readNumber } from '../../apps/console/src/input/read-number';
import { button, expect, sharedStack, signIn, test } from './support/fixtures';

const held = sharedStack();

async function paste(page: Page, field: Locator, text: string) {
  await page.context().grantPermissions(['clipboard-read', 'clipboard-write']);
  await page.evaluate((copied) => navigator.clipboard.writeText(copied), text);
  await field.focus();
  await page.keyboard.press('ControlOrMeta+V');
}

test('a number is read as it was meant, or refused with the cause', () => {
  const read = (kind: 'whole' | 'dollars') => (text: string) => () =>
    readNumber(text, { label: 'It', kind, min: 1, max: 1e9 });
  const [whole, dollars] = [read('whole'), read('dollars')];
  for (const text of [
    '1500',
    ' 1,500 ',
    '1 500',
    '1\u202f500',
    '1_500',
    '1.5k',
    '1.5 K',
    '1.5e3',
    '１５００',
    '1500.0',
  ])
    expect(whole(text)(), text).toBe(1500);
  expect(['$1,000.50', '1000.5 USD', '1.0005k'].map((text) => dollars(text)())).toEqual([1000.5, 1000.5, 1000.5]);
  expect(['1.1M', '2 million', ' '].map((text) => whole(text)())).toEqual([1_100_000, 2_000_000, null]);
  for (const text of ['1,5', '1.000', '1.000,50', '0,500', '10,00']) expect(dollars(text), text).toThrow('is unclear');
  for (const text of ['lots', '€5', '5/month', '1 2', '0x10', 'k', '.', '$', '10²'])
    expect(dollars(text), text).toThrow('not a number');
  expect(whole('1.5')).toThrow('not a whole number');
  expect(whole('-5')).toThrow('negative');
  for (const text of ['0', '2B']) expect(whole(text)).toThrow('not between 1 and 1,000,000,000');
});

test('the key form saves what was typed or pasted, and the audit trail says what is unlimited', async ({ page }) => {
  const { stack } = held;
  const fields = { name: 'typed', models: [], rpd: 5, expires_at: '2099-01-31' };
  const { id } = await stack.admin('POST keys', fields);
  await signIn(page, `${stack.url}/console/keys/${id}`);
  await button(page, 'Edit').click();
  await page.getByLabel('Budget in dollars').pressSequentially('1,000');
  await page.getByLabel('Tokens a minute').pressSequentially('2M');
  await expect(page.getByText('That is 2,000,000.')).toBeVisible();
  await paste(page, page.getByLabel('Tokens a day'), ' 1 500 000\n');
  const models = page.getByRole('combobox', { name: 'Models' }).or(page.getByRole('textbox', { name: 'Models' }));
  await paste(page, models, '["fast", "claude[1m]"]');
  await paste(page, models, '- Spare Model\r\n- fast\r\nsmart openai/*');
  await page.getByLabel('Requests a minute').pressSequentially('1.5');
  await button(page, 'Save').click();
  await expect(page.getByRole('alert')).toHaveText('Requests a minute: "1.5" is not a whole number.');
  await page.getByLabel('Requests a minute').fill('');

  await page.getByLabel('Expires').pressSequentially('02');
  await button(page, 'Save').click();
  await expect(page.getByText('Expires: the date is incomplete, or does not exist.').first()).toBeVisible();
  expect(await stack.admin(`GET keys/${id}`)).toMatchObject({ budget: null });
  await page.getByLabel('Expires').fill('2099-02-28');
  await button(page, 'Save').click();
  await expect(page.getByRole('dialog')).toHaveCount(0);
  expect(await stack.admin(`GET keys/${id}`)).toMatchObject({
    budget: { usd: 1000 },
    tpm: 2_000_000,
    tpd: 1_500_000,
    rpm: null,
    models: ['fast', 'claude[1m]', 'Spare Model', 'smart', 'openai/*'],
    expires_at: '2099-02-28T00:00:00.000Z',
  });

  await stack.admin(`PATCH keys/${id}`, { models: null, rpd: null, budget: null, expires_at: null });
  await page.goto(`${stack.url}/console/audit?target=${id}`);
  const [lifted, edited] = [page.getByRole('row').nth(1), page.getByRole('row').nth(2)];
  for (const text of ['] → all models', 'rpd 5 → no limit', '} → no budget limit', 'Z → never'])
    await expect(lifted).toContainText(text);
  for (const text of ['models no models → [fast', 'tpm no limit → 2000000']) await expect(edited).toContainText(text);
});

test("a team admin's form sends only what was changed, and shows a refusal", async ({ page }) => {
  const { stack } = held;
  await stack.admin('POST teams', { name: 'search' });
  const limits = { rpm: 5, budget: { usd: 1.125, period: 'day' }, blocked: true, guardrails: ['pii'] };
  const { id } = await stack.admin('POST keys', { name: 'held', team: 'search', ...limits });
  await signIn(page, `${stack.url}/console/keys/${id}`, 'search-lead');
  await button(page, 'Edit').click();
  await page
    .getByRole('combobox', { name: 'Guardrails' })
    .or(page.getByRole('textbox', { name: 'Guardrails' }))
    .press('Backspace');
  const [reply] = await Promise.all([
    page.waitForResponse((response) => response.request().method() === 'PATCH'),
    button(page, 'Save').click(),
  ]);
  expect([reply.status(), reply.request().postDataJSON()]).toEqual([
    403,
    { guardrails: [], if_version: expect.any(Number) },
  ]);
  await expect(page.getByRole('alert')).toHaveText(
    'Guardrails: An admin set this to ["pii"]. Only an admin can loosen this.',
  );
});

test('a filter that cannot be applied shows an error, and never a wider report', async ({ page }) => {
  const base = `${held.stack.url}/console`;
  await signIn(page, `${base}/usage?range=dates&from=2026-01-01&to=2026-01-31`);
  await page.getByLabel('Last day').pressSequentially('02');
  await expect(page.getByRole('alert')).toContainText('Last day: the date is incomplete, or does not exist.');
  await expect(button(page, 'Export CSV')).toBeDisabled();
  await page.keyboard.type('28');
  await expect(page).toHaveURL(/to=2026-02-28/);
  await expect(page.getByText('No usage matches')).toBeVisible();

  for (const [path, cause] of Object.entries({
    'usage?range=dates&to=2026-02-31': '"2026-02-31" is not a date that exists',
    'usage?from=2026-02-02&to=2026-02-01': 'The last day is before the first day',
    'usage?range=7d&to=2026-02-01': 'both dates and the range',
    'usage?by=teams': '"by" must be one of',
    'requests?range=2h': '"range" must be one of',
    'requests?outcome=failed': '"outcome" must be',
    'audit?tema=search': 'no filter "tema"',
    'keys?team=a&team=b': 'given twice',
    '?range=1y': '"range" must be one of',
  })) {
    await page.goto(`${base}/${path}`);
    await expect(page.getByRole('alert')).toContainText(cause);
  }

  await page.goto(`${base}/playground?max_tokens=1.5`);
  await page.getByLabel('Prompt', { exact: true }).fill('Hello');
  await button(page, 'Send').click();
  await expect(page.getByRole('alert')).toHaveText('Token cap: "1.5" is not a whole number.');
});
