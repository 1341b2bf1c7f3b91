import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { audit } from './support/axe';
import { button, expect, field, goTo, region, sharedStack, signIn, submit, test } from './support/fixtures';

const MARKUP = '<img src=x onerror=alert(1)>';
const TOOLS = Array.from({ length: 2500 }, (_, i) => ({
  name: i === 0 ? MARKUP + 'n'.repeat(500) : `tool-${i}`,
  description: i === 0 ? MARKUP + 'd'.repeat(5000) : '',
}));

/** Lists the tools above at `/huge`, and never responds at any other path. */
const awkward = createServer((request, response) => {
  if (request.url !== '/huge') return;
  void json(request).then(({ id }: any) => {
    const result = { supportedVersions: ['2026-07-28'], tools: TOOLS };
    response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify({ jsonrpc: '2.0', id, result }));
  });
});
test.afterAll(() => awkward.close().closeAllConnections());

const held = sharedStack(async (stack) => {
  await once(awkward.listen(0, '127.0.0.1'), 'listening');
  const origin = `http://127.0.0.1:${(awkward.address() as AddressInfo).port}`;
  await stack.admin('POST mcp-servers', { name: 'asleep', url: `${origin}/asleep` });
  await stack.admin('POST mcp-servers', { name: 'huge', url: `${origin}/huge`, description: MARKUP });
  await stack.admin('POST mcp-servers', { name: 'paid', url: `${stack.fakeUrl}/mcp`, price: 0.25 });
  await stack.admin('POST teams', { name: 'search', tools: ['paid'], log_content: true });
  const { key } = await stack.admin('POST keys', { name: 'agent', team: 'search' });
  const _meta = {
    'io.modelcontextprotocol/protocolVersion': '2026-07-28',
    'io.modelcontextprotocol/clientCapabilities': {},
  };
  for (const name of ['echo', 'echo', 'fail']) {
    const params = { name, arguments: { text: MARKUP }, _meta };
    const reply = await fetch(`${stack.url}/mcp/paid`, {
      method: 'POST',
      headers: {
        authorization: `Bearer ${key}`,
        accept: 'application/json, text/event-stream',
        'mcp-protocol-version': '2026-07-28',
        'mcp-method': 'tools/call',
        'mcp-name': name,
      },
      body: JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/call', params }),
    });
    expect(await reply.text()).toContain('"result"');
  }
});

test("a slow server holds nothing up, a server's text stays text, and its use leads to its requests", async ({
  page,
}) => {
  await signIn(page, `${held.stack.url}/console/mcp`);
  await expect(page.getByRole('row', { name: /^huge/ })).toContainText(/<img.*Working.*2,500/);
  await expect(page.getByRole('row', { name: /^asleep/ })).toContainText('Testing');
  await audit(page, 'MCP servers');

  await page.getByRole('link', { name: 'huge' }).click();
  const tools = region(page, 'Tools');
  await expect(tools.getByRole('row')).toHaveCount(101);
  await tools.getByLabel('Find a tool').fill('<img');
  await expect(tools.getByRole('row').last()).toContainText(`${MARKUP}ddd`);
  await expect(page.locator('main img')).toHaveCount(0);
  await page.getByRole('tab', { name: 'Codex' }).click();
  await expect(page.getByLabel('Snippet for Codex', { exact: true })).toContainText(`"${held.stack.url}/mcp/huge"`);
  await audit(page, 'an MCP server');

  await page.goto(`${held.stack.url}/console/mcp/paid`);
  const use = region(page, 'Use in the last 30 days');
  await expect(use.getByRole('row', { name: /^echo/ }).getByRole('cell')).toHaveText(['echo', '2', '0', /^\$0\.50/]);
  await use.getByRole('link', { name: '1', exact: true }).click();
  await page.getByRole('row', { name: /Tool error.*paid\/fail/ }).click();
  await expect(region(page, 'How the cost was reached')).toContainText(/Per call.*Tool call1\$0\.25.*MCP server paid/);
  await expect(region(page, 'Timeline')).toContainText('The server or its tool reported an error');
  await expect(region(page, 'Call')).toContainText(MARKUP);
  await expect(region(page, 'Result')).toContainText('The tool failed');
});

test('an admin tests, adds, edits and deletes a server, and a member sees only what is granted', async ({ page }) => {
  const { stack } = held;
  const dialog = page.getByRole('dialog');
  await signIn(page, `${stack.url}/console/mcp?dialog=new`);
  await dialog.getByLabel(/^Name/).fill('a__b');
  await field(page, 'URL').fill(`${stack.fakeUrl}/mcp/session`);
  await button(dialog, 'Add a header').click();
  await field(page, 'Header name').fill('x-token');
  await field(page, 'Value').fill('token-of-the-server');
  await button(dialog, 'Test').click();
  await expect(dialog).toContainText(/listed 3 tools.*2025-11-25/);
  await button(dialog, 'Add MCP server').click();
  await expect(dialog.getByLabel(/^Name/)).toHaveAccessibleDescription(/Expected a name/);
  await audit(page, 'the form of an MCP server');
  await dialog.getByLabel(/^Name/).fill('own');
  await submit(page, 'Add MCP server');

  await button(page, 'Edit own').click();
  await field(page, 'URL').fill(`${stack.fakeUrl}/mcp`);
  await button(dialog, 'Save').click();
  await expect(field(page, 'Value')).toHaveAccessibleDescription(/Enter this again/);
  await field(page, 'Value').fill('another-token');
  await submit(page);
  await button(page, 'Delete own').click();
  await submit(page, 'Delete MCP server');
  await goTo(page, 'History');
  await expect(page.getByRole('row').nth(1)).toContainText('Deleted MCP server own');
  await goTo(page, 'Audit');
  await expect(page.getByRole('row').nth(2)).toContainText('Changed a stored MCP server');

  await page.context().clearCookies();
  await signIn(page, `${stack.url}/console/mcp`, 'dev');
  await expect(page.getByRole('table').getByRole('link')).toHaveText(['paid']);
  await page.getByRole('link', { name: 'paid' }).click();
  await expect(page.getByText('No calls in the last 30 days')).toBeVisible();
  await expect(page.locator('main')).not.toContainText(stack.fakeUrl);
});
