import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { Deployment, EMBEDDED, bearer } from '../support/deployment';
import { litellmCaller } from '../support/litellm-rig';
import { ToolServer } from '../support/mcp';

let d: Deployment;

async function toolsOf(key: string) {
  const client = new Client({ name: 'test', version: '1' });
  await client.connect(new StreamableHTTPClientTransport(new URL('/mcp', d.first.url), { requestInit: bearer(key) }));
  const { tools } = await client.listTools();
  await client.close();
  return tools.map(({ name }) => name);
}

beforeAll(async () => {
  const { url } = await ToolServer.start('session');
  const mcp_servers = { wiki: { url, allowed_tools: ['echo', 'count'], access_groups: ['docs'] } };
  d = await Deployment.start(EMBEDDED, { config: { model_list: [], mcp_servers } });
});

test("a LiteLLM file's server is served within its allowed_tools, to the keys that have a permission", async () => {
  const generate = async (object_permission: object) =>
    (await litellmCaller(d)('/key/generate', { object_permission })).key;
  expect(await toolsOf(await generate({}))).toEqual([]);
  expect(await toolsOf(await generate({ mcp_access_groups: ['docs'] }))).toEqual(['wiki__echo', 'wiki__count']);
  expect(await toolsOf(await generate({ mcp_tool_permissions: { wiki: ['echo', 'fail'] } }))).toEqual(['wiki__echo']);
});

test("a team admin's list gives nothing once the team's list is removed, and follows the organization's", async () => {
  const team = await d.team({ tools: ['wiki/echo'] });
  const lead = await d.key({ team, role: 'team_admin' });
  const { key } = await d.admin('POST keys', { name: 'own', tools: ['*'] }, lead.key);
  expect(await toolsOf(key)).toEqual(['wiki__echo']);
  await d.admin(`PATCH teams/${team}`, { tools: null });
  expect(await toolsOf(key)).toEqual([]);
  await d.admin('PATCH organization', { tools: ['wiki/count'] });
  expect(await toolsOf(key)).toEqual(['wiki__count']);
});
