import { spawn } from 'node:child_process';
import { join } from 'node:path';
import type { Page } from '@playwright/test';
import { eventually, sleep } from '../support/wait';
import { audit } from './support/axe';
import { HOSTILE } from './support/company';
import { button, expect, goTo, region, sharedStack, signIn, submit, test } from './support/fixtures';
import { ROOT } from './support/stack';

let output = '';
let stop: (() => unknown) | undefined;
test.afterAll(() => stop?.());

const held = sharedStack(async (stack) => {
  const child = spawn(process.execPath, [join(ROOT, 'test/support/protected-tools.mjs')], { env: {} });
  stop = () => child.kill();
  child.stdout.on('data', (data) => (output += data));
  const url = await eventually(() => /serving (\S+)\n/.exec(output)![1], 25_000);
  await stack.reconfigure((config: any) => {
    config.mcp_servers = { notes: { url, oauth: 'user', description: HOSTILE } };
    config.settings = { ...config.settings, mcp_oauth_private_networks: true };
  });
  await stack.admin('POST teams', { name: 'search', tools: ['notes/*'] });
});

async function whoAmI(key: string) {
  const [version, method] = ['2026-07-28', 'tools/call'];
  const _meta = {
    'io.modelcontextprotocol/protocolVersion': version,
    'io.modelcontextprotocol/clientCapabilities': {},
  };
  const reply = await fetch(`${held.stack.chatUrl}/mcp/notes`, {
    method: 'POST',
    headers: {
      authorization: `Bearer ${key}`,
      accept: 'application/json, text/event-stream',
      'content-type': 'application/json',
      ...{ 'mcp-protocol-version': version, 'mcp-method': method, 'mcp-name': 'whoami' },
    },
    body: JSON.stringify({ jsonrpc: '2.0', id: 1, method, params: { name: 'whoami', _meta } }),
  });
  return reply.text();
}

async function connect(page: Page) {
  await button(page, 'Connect').click();
  await page.getByLabel('Notes account').fill('dana');
  await button(page, 'Allow').click();
  await expect(region(page, 'Your connections')).toContainText('Connected');
}

test('a member connects at a real authorization server, and the member or an admin disconnects', async ({ page }) => {
  const { stack } = held;
  const url = `${stack.url}/console/connections`;
  await signIn(page, `${stack.url}/console`, 'dev');
  await goTo(page, 'Connections');
  await expect(region(page, 'Your connections')).toContainText(`${HOSTILE}Not connected`);
  await expect(region(page, 'All connections')).toHaveCount(0);
  const { id } = (await stack.admin('GET users')).data[0];
  const { key } = await stack.admin('POST keys', { name: 'agent', team: 'search', user: id });
  expect(await whoAmI(key)).toContain(url);

  await connect(page);
  await expect(page).toHaveURL(url);
  await audit(page, 'connections');
  expect(await whoAmI(key)).toContain('You are dana.');
  // The access token lasts two seconds.
  await sleep(2100);
  expect(await whoAmI(key)).toContain('You are dana.');
  await button(page, 'Disconnect').click();
  await submit(page, 'Disconnect account');
  await expect(region(page, 'Your connections')).toContainText('Not connected');
  await expect.poll(() => output).toContain('revoked');
  await page.goto(`${url}/notes?state=made-up&code=made-up`);
  await expect(page.getByRole('alert')).toContainText('was not begun in this browser');

  await page.goto(url);
  await connect(page);
  await page.context().clearCookies();
  await signIn(page, url);
  await expect(region(page, 'All connections')).toContainText('dev@example.com');
  await button(page, 'Disconnect').click();
  await submit(page, 'Disconnect account');
  await expect.poll(() => whoAmI(key)).toContain('mcp_not_connected');
});
