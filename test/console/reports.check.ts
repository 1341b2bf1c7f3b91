import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { newRequestId } from '../../libs/core/src/request-id';
import { button, expect, goTo, region, sharedStack, signIn, stat, test } from './support/fixtures';
import { MASTER_KEY } from './support/stack';

const now = new Date();
const thisMonth = Date.UTC(now.getUTCFullYear(), now.getUTCMonth());
const lastDay = new Date(thisMonth - 86_400_000).toISOString();

const held = sharedStack(async (stack) => {
  await stack.stopGateway();
  const time = Date.parse(lastDay);
  const past = { time: lastDay, id: newRequestId(time), endpoint: 'chat', key_id: 'nightly-batch', model: 'old' };
  const line = JSON.stringify({ ...past, status: 200, outcome: 'ok', duration_ms: 5, cost_usd: 2, attempts: [] });
  const journal = join(stack.folder, '.sluice/journal');
  mkdirSync(journal, { recursive: true });
  writeFileSync(join(journal, '000000000900.jsonl'), `{"sluice_journal":1}\n${line}\n`);
  await stack.startGateway();

  const prodOf = async (team: string) => (
    await stack.admin('POST teams', { name: team }),
    stack.admin('POST keys', { name: 'prod', team })
  );
  const [search, gone] = [await prodOf('search'), await prodOf('gone')];
  await stack.spread();
  await stack.chat(search.key, 'regional', 'Hello', {}, { 'x-request-id': 'order-17', 'x-sluice-tags': 'a,b' });
  await stack.chat(gone.key, 'west', 'Hello');
  await stack.admin(`DELETE keys/${gone.id}`);
  await stack.admin('DELETE teams/gone');
  await stack.admin('POST teams', { name: 'gone' });
  await stack.admin('DELETE teams/gone');
  await expect.poll(async () => (await stack.admin('GET usage')).requests).toBe(3);
});

test("at a month's end, Usage says which time, model, key, team and tag each figure is for", async ({ page }) => {
  const rows = page.getByRole('table').locator('tbody tr');
  const choose = (name: string, label: string) =>
    page.getByRole('combobox', { name, exact: true }).selectOption({ label });
  const chart = region(page, 'Spend by');
  const month = new Date(lastDay).toLocaleString('en-US', { month: 'short', year: 'numeric', timeZone: 'UTC' });
  const day = lastDay.slice(0, 10);

  await signIn(page, `${held.stack.url}/console/usage?step=month&from=${day}&to=${day}`);
  const part = month.replace(' ', ` ${Number(day.slice(8))}, `);
  await expect(chart).toContainText(`${part} UTC`);
  await expect(page.getByRole('heading', { name: `${part} UTC` })).toBeVisible();
  const [download] = await Promise.all([page.waitForEvent('download'), button(page, 'Export CSV').click()]);
  expect(download.suggestedFilename()).toBe(`usage-by-month-and-team-${day}-to-${day}.csv`);
  expect(
    readFileSync(await download.path(), 'utf8')
      .trim()
      .split('\r\n'),
  ).toEqual([
    expect.stringMatching(/^time,team,requests,.*,adjustment_usd,from,to,partial$/),
    expect.stringContaining(`,${lastDay},${new Date(thisMonth).toISOString()},true`),
  ]);
  await choose('Time', 'Last month');
  await expect(chart).toContainText(month);
  await expect(stat(page, 'Spend')).toHaveText('$2.00');
  await choose('Step', 'Daily');
  await expect(chart).toContainText(`${month.slice(0, 3)} 1 UTC`);
  await choose('Time', 'This month');
  await expect(stat(page, 'Requests')).toHaveText('2');
  await expect(page.getByRole('heading', { name: 'UTC, so far' })).toBeVisible();

  await choose('Group by', 'By requested model');
  await expect(rows).toHaveText([/^regionalclaude-sonnet-4-5/, /^westgpt-4.1/]);
  await choose('Group by', 'By key');
  await expect(rows).toHaveText([/^prod \(search\)/, /^prod \(gone#1\)/]);
  await page.getByPlaceholder('Key').fill('pro');
  await page.getByRole('option', { name: 'prod (search)' }).click();
  await expect(rows).toHaveCount(1);
  await expect(stat(page, 'Errors')).toHaveText('0');
  await expect(page.getByPlaceholder('Key')).toHaveValue('prod (search)');
  await page.getByPlaceholder('Key').fill('');
  await choose('Group by', 'By tag');
  await expect(rows).toHaveText([/^a/, /^b/, /^Untagged/]);
  await expect(page.getByText('can add up to more than the total')).toBeVisible();
  await expect(page.getByRole('combobox', { name: 'Team' })).toContainText('gone (deleted)');
  await choose('Team', 'gone#1 (deleted)');
  await expect(rows).toHaveText([/^Untagged/]);
});

test('in an incident, Requests is filtered, keeps a fixed time, follows slow calls, and is found again by Back', async ({
  page,
}) => {
  const { stack } = held;
  const rows = page.getByRole('table').locator('tbody tr');
  await signIn(
    page,
    `${stack.url}/console/requests?provider=azure-east&target_model=gpt-4.1&attempt=failed&from=${lastDay}`,
  );
  await expect(rows).toHaveText([/200regional/]);
  await goTo(page, 'Requests');
  for (const [label, text, row] of [
    ['Status code', '502', /west/],
    ["Client's request id", 'order-17', /regional/],
    ['Model contains', 'OL', /old/],
    ['Provider', 'azure-west', /west/],
  ] as const) {
    await page.getByLabel(label).fill(text);
    await expect(rows).toHaveText([row]);
    await page.getByLabel(label).fill('');
    await expect(rows).toHaveCount(3);
  }
  await page.getByLabel('Status code').fill('5xx');
  await expect(page.getByRole('alert')).toContainText('The status code must be one whole code');
  await page.getByLabel('Status code').fill('');
  await expect(rows).toHaveCount(3);
  await page.getByRole('combobox', { name: 'Time' }).selectOption('90d');
  await button(page, 'Fix the range').click();
  await expect(page).toHaveURL(/\?from=[^&]+Z&to=[^&]+Z$/);
  await page.getByLabel('End, in your time zone').fill(new Date(thisMonth).toISOString().slice(0, 16));
  await expect(rows).toHaveText([/old/]);

  await goTo(page, 'Requests');
  await page.getByRole('switch', { name: 'Live' }).click();
  await expect(rows).toHaveCount(3);
  const slow = new AbortController();
  await fetch(`${stack.chatUrl}/v1/chat/completions`, {
    method: 'POST',
    headers: { authorization: `Bearer ${MASTER_KEY}` },
    body: JSON.stringify({
      model: 'fast',
      stream: true,
      messages: [{ role: 'user', content: '[fake: tokens=900 pace=100]' }],
    }),
    signal: slow.signal,
  });
  await Promise.all(Array.from({ length: 60 }, () => stack.chat(MASTER_KEY, 'smart', 'Quick')));
  await expect(rows).toHaveCount(63);
  slow.abort();
  await expect(rows.first()).toContainText('fast');
  await expect(rows).toHaveCount(64);

  await page.getByRole('switch', { name: 'Live' }).click();
  const expectPlaceKept = async (count: number, goBack: () => Promise<unknown>) => {
    await expect(rows).toHaveCount(count);
    await rows.last().scrollIntoViewIfNeeded();
    const [url, top] = [page.url(), await page.evaluate(() => scrollY)];
    expect(top).toBeGreaterThan(500);
    await rows.last().getByRole('link').first().click();
    await expect(page).not.toHaveURL(url);
    await goBack();
    await expect(page).toHaveURL(url);
    await expect(rows).toHaveCount(count);
    await expect.poll(() => page.evaluate(() => scrollY)).toBe(top);
  };
  await page.getByLabel('Model contains').fill('smart');
  await expect(page).toHaveURL(/smart/);
  await button(page, 'Show more').click();
  await expectPlaceKept(60, () => page.goBack());
  await expectPlaceKept(60, () => page.getByRole('main').getByRole('link', { name: 'Requests' }).click());

  await Promise.all(Array.from({ length: 55 }, (_, i) => stack.admin('POST keys', { name: `k${i}`, team: 'search' })));
  await goTo(page, 'Keys');
  await page.getByRole('combobox', { name: 'Team' }).selectOption('search');
  await button(page, 'Show more').click();
  await expectPlaceKept(56, () => page.goBack());
});
