import type { Page } from '@playwright/test';
import { audit } from './support/axe';
import { button, expect, field, region, sharedStack, signIn, stat, test } from './support/fixtures';
import { MASTER_KEY } from './support/stack';

const STATUSES = [503, 401, 404, 429];
const keys = { search: '', support: '' };

const held = sharedStack(async (stack) => {
  await stack.reconfigure((config: any) => {
    for (const status of [...STATUSES, 400]) {
      const provider = `p${status}`;
      config.providers[provider] = { ...config.providers['azure-west'], headers: { 'x-fake': `status=${status}` } };
      config.models[`m${status}`] = { max_attempts: 1, targets: [{ provider, model: 'gpt-4o' }], fallbacks: ['smart'] };
    }
    config.models['wild/*'] = { max_attempts: 1, targets: [{ provider: 'p404', model: '*' }] };
    config.models.mixed = {
      targets: [
        { provider: 'openai', model: 'vectors', price: { input: 0.02 } },
        { provider: 'openai', model: 'sorter', price: { request: 0.002 } },
        { provider: 'openai', model: 'painter', price: { image: 0.04 } },
      ],
    };
  });
  await stack.admin('POST teams', { name: 'search', log_content: true });
  await stack.admin('POST teams', { name: 'support', rpd: 5 });
  for (const team of ['search', 'support'] as const)
    keys[team] = (await stack.admin('POST keys', { name: team, team })).key;
  await stack.spread();
  for (const status of STATUSES) await stack.chat(keys.search, `m${status}`, 'Hi');
  for (const name of ['one', 'two']) await stack.chat(keys.search, `wild/${name}`, 'Hi');
  await stack.chat(keys.search, 'answers', 'Hi');
  await stack.chat(keys.search, 'answers', '[fake: status=400]');
  for (let i = 0; i < 20; i++) await stack.chat(keys.support, i === 0 ? 'west' : 'smart', 'Hi');
  await expect.poll(async () => (await stack.admin('GET usage')).requests).toBe(13);
  await expect.poll(async () => (await stack.admin(`GET usage/series?${lastHour()}`)).refusals).toBe(15);
});

const lastHour = () => `step=minute&from=${new Date(Date.now() - 3_600_000).toISOString()}`;
const targets = (page: Page, model: string) => page.getByRole('table', { name: `Targets of ${model}`, exact: true });

async function callFailingTool() {
  const version = '2026-07-28';
  const _meta = {
    'io.modelcontextprotocol/protocolVersion': version,
    'io.modelcontextprotocol/clientCapabilities': {},
  };
  const reply = await fetch(`${held.stack.url}/mcp/tools`, {
    method: 'POST',
    headers: {
      authorization: `Bearer ${MASTER_KEY}`,
      accept: 'application/json',
      'mcp-protocol-version': version,
      'mcp-method': 'tools/call',
      'mcp-name': 'fail',
    },
    body: JSON.stringify({
      jsonrpc: '2.0',
      id: 1,
      method: 'tools/call',
      params: { name: 'fail', arguments: {}, _meta },
    }),
  });
  const { result }: any = await reply.json();
  return { id: reply.headers.get('x-request-id')!, said: result.content[0].text };
}

test('the overview shows refusals and failed attempts for every team and range, and a key shows its refusals', async ({
  page,
}) => {
  await signIn(page, `${held.stack.url}/console/?team=support`);
  for (const range of ['1h', '7d', '90d']) {
    await page.getByText(range, { exact: true }).click();
    await expect(page.locator('[data-stat=Refused]')).toContainText('75%15 of 20 calls');
  }
  await expect(page.locator('[data-stat="Failed attempts"]')).toContainText('1 at azure-west');
  await expect(region(page, 'Failures')).toContainText('ErrorsRefusalsFailed attempts');
  await expect(page.getByText('Latency is the whole time of the requests that succeeded')).toBeVisible();

  await page.getByRole('link', { name: 'support', exact: true }).click();
  await page.getByRole('table').getByRole('link').first().click();
  await region(page, 'Details').getByRole('link').first().click();
  await expect(page).toHaveURL(/\/keys\//);
  await expect(page.locator('[data-stat=Refused]')).toContainText('75%15 of 20 calls');
  await expect(page.locator('[data-stat="Failed attempts"]')).toContainText('Not counted');
  await page.getByRole('link', { name: 'See the reasons' }).click();
  await expect(page.getByRole('row')).toHaveText([/Reason/, /^team:support.*15$/]);

  await page.goto(`${held.stack.url}/console/?team=search&range=1h`);
  await expect(stat(page, 'Refused')).toHaveText('0%');
  await expect(page.locator('[data-stat="Failed attempts"]')).toHaveText(/attempts73 at p404, .*2 other providers/);
  expect(await held.stack.admin(`GET usage/series?${lastHour()}&model=smart`)).toMatchObject({ refusals: null });
});

test("a team admin sees each target's errors in the team's own traffic, and the providers' messages", async ({
  page,
}) => {
  const { stack } = held;
  await signIn(page, `${stack.url}/console/models`, 'search-lead');
  for (const [model, text] of Object.entries({
    m503: /100% \(1 of 1\)The provider failed \(HTTP 503\) at /,
    m401: /100% \(1 of 1\)The gateway's key or URL for it is wrong \(HTTP 401\)/,
    m404: /100% \(1 of 1\)The provider does not know the model \(HTTP 404\)/,
    m429: /100% \(1 of 1\)The provider was at a rate limit \(HTTP 429\)/,
    'wild/*': /100% \(2 of 2\).* for two at /,
    answers: /50% \(1 of 2\)/,
    smart: /0% \(0 of 4\)/,
    west: /No recent calls(Closed|Open)/,
  }))
    await expect(targets(page, model)).toContainText(text);
  await expect(targets(page, 'm429').getByRole('link')).toHaveAttribute(
    'href',
    /\/requests\?provider=p429&target_model=gpt-4o&attempt=failed&from=.+&to=./,
  );

  await targets(page, 'wild/*').getByRole('link').click();
  await expect(page.getByRole('table', { name: 'Requests' }).locator('tbody tr')).toHaveText([/wild\/two/]);

  const [down, refused] = [await stack.chat(keys.search, 'm503', 'Hi'), await stack.chat(keys.search, 'm400', 'Hi')];
  await expect.poll(() => stack.admin(`GET requests/${refused.id}/content`).catch(() => null)).not.toBeNull();
  // This is the response while another replica has not yet stored the request.
  await page.route(`**/admin/v1/requests/${down.id}`, (route) => route.fulfill({ status: 404 }), { times: 2 });
  for (const [status, { id }] of [[503, down] as const, [400, refused] as const]) {
    await page.goto(`${stack.url}/console/requests/${id}`);
    await expect(region(page, 'Timeline')).toContainText(`It said: The script asked for status ${status}.`);
  }
});

test('a test gives a result for each target, whatever its state and kind', async ({ page }) => {
  const { stack } = held;
  for (let i = 0; i < 6; i++) await stack.chat(keys.search, 'west', 'Hi');
  await signIn(page, `${stack.url}/console/models`);
  await targets(page, 'regional')
    .getByRole('row', { name: /azure-east/ })
    .getByRole('button')
    .click();
  await expect(targets(page, 'regional')).toContainText('Drained');
  const run = async (model: string, expected: RegExp[], name?: string) => {
    await button(page, `Test ${model}`).click();
    if (name) await field(page, 'A name that matches it').fill(name);
    await button(page, 'Send').click();
    await expect(page.getByRole('list', { name: 'Results' }).getByRole('listitem')).toHaveText(expected);
  };
  await run('regional', [/^azure-west.*Failed.*It said: .* 500/, /^azure-east.*FailedDrained.*It said: .* 503/]);
  await audit(page, 'a test that failed');
  await page.keyboard.press('Escape');
  await run('openai/*', [/text-embedding-3-smallAnsweredSee the embeddings/], 'openai/text-embedding-3-small');
  await page.keyboard.press('Escape');
  await run('mixed', [/Answered.* embeddings request/, /Answered.* rerank request/, /Not testedA model for images/]);
});

test("a member sees nothing of their team's other traffic, and can test a model", async ({ page }) => {
  await signIn(page, `${held.stack.url}/console/models`, 'dev');
  await expect(targets(page, 'm503')).toContainText(/No recent calls(Closed|Open)/);
  await button(page, 'Test m429').click();
  await button(page, 'Send').click();
  await expect(page.getByRole('list', { name: 'Results' })).toContainText('Failed');
  await expect(page.getByText('100% (1 of 1)')).toBeVisible();
});

test('a message that could quote the prompt is stored only as logged content', async ({ page }) => {
  const { stack } = held;
  const { key } = await stack.admin('POST keys', { name: 'private', team: 'data' });
  await stack.admin('POST mcp-servers', { name: 'tools', url: `${stack.fakeUrl}/mcp` });
  const tool = await callFailingTool();
  const [unlogged, logged] = [await stack.chatInStep(key, 'm400', 'Hi'), await stack.chat(keys.search, 'm400', 'Hi')];
  await expect.poll(() => stack.admin(`GET requests/${logged.id}`).catch(() => null)).not.toBeNull();
  await expect(stack.admin(`GET requests/${unlogged.id}/content`)).rejects.toThrow('log_content');
  await signIn(page, `${stack.url}/console/requests/${logged.id}`, 'finance');
  await expect(region(page, 'Timeline')).toContainText("The provider's message could quote the prompt");
  await page.goto(`${stack.url}/console/requests/${tool.id}`);
  await expect(region(page, 'Timeline')).toContainText("The server's message is the call's result");

  const written = JSON.stringify([await stack.admin('GET requests?limit=100'), await stack.stopGateway()]);
  expect(written).toContain('The script asked for status 503.');
  expect(written).not.toContain('The script asked for status 400.');
  expect(written).not.toContain(tool.said);
});
