import 'reflect-metadata';
import { hash } from 'node:crypto';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { loadConfiguration } from '@sluice/catalog';
import { PRESETS } from '@sluice/providers';
import { importConfig } from '../for-import';
import { served } from '../for-serving';

const folder = mkdtempSync(join(tmpdir(), 'sluice-test-'));
afterAll(() => rmSync(folder, { recursive: true }));

const ENV = { TOKEN: 'hush', LITELLM_MASTER_KEY: 'sk-master-0123456789' };
const otherFormat = { variables: [], pathVariable: 'CONFIG_FILE_PATH', translate: served };
const url = 'https://tools.example.com/mcp';
const path = join(folder, 'config.yaml');

function loadText(text: string) {
  writeFileSync(path, text);
  const { catalog, warnings } = loadConfiguration({ flags: { config: path }, vendors: PRESETS, otherFormat }, ENV);
  return { servers: catalog.mcpServers, said: warnings.join('\n') };
}

function load(fields: object, more: object = {}) {
  const loaded = loadText(
    stringify({ model_list: [], mcp_servers: { wiki: { url, ...fields }, other: { url } }, ...more }),
  );
  return { ...loaded, wiki: loaded.servers.get('wiki')! };
}

test.each([
  ['api_key', 'x-api-key', 'hush'],
  ['bearer_token', 'authorization', 'Bearer hush'],
  ['basic', 'authorization', 'Basic aHVzaA=='],
  ['token', 'authorization', 'token hush'],
  ['authorization', 'authorization', 'hush'],
])('the auth_type %s sets %s', (auth_type, header, value) => {
  const { wiki, said } = load({
    auth_type,
    auth_value: 'os.environ/TOKEN',
    static_headers: { 'X-Org': 7, Accept: '*/*' },
  });
  expect(Object.fromEntries([...wiki.headers].map(([name, secret]) => [name, secret.reveal()]))).toEqual({
    [header]: value,
    'x-org': '7',
  });
  expect(said).toContain('static_headers.accept: not applied');
});

test('OAuth is for each user unless the flow is client_credentials', () => {
  const client = {
    auth_type: 'oauth2',
    client_id: 'id',
    client_secret: 'os.environ/TOKEN',
    token_url: `${url}/t`,
    scopes: ['a'],
  };
  expect(load({ ...client, oauth2_flow: 'client_credentials' }).wiki.oauth).toMatchObject({
    grant: 'client-credentials',
    tokenUrl: `${url}/t`,
    scopes: ['a'],
  });
  expect(load({ ...client, authorization_url: `${url}/a` }).wiki.oauth).toMatchObject({
    grant: 'user',
    authorizationUrl: `${url}/a`,
  });
  expect(load(client).wiki.oauth).toMatchObject({ grant: 'user', clientId: 'id', tokenUrl: undefined });
});

test('a server keeps its alias, id, groups and costs', () => {
  const costs = { default_cost_per_query: 0.01, tool_name_to_cost_per_query: { find: 1e-7, free: 0, dear: 10 } };
  const fields = { alias: 'my docs', description: 'Two\nlines', access_groups: ['dev'], allow_all_keys: true };
  const { servers, said } = load({ ...fields, mcp_info: { mcp_server_cost_info: costs } });
  expect(servers.get('my-docs')).toMatchObject({
    description: 'Two lines',
    price: 1e7,
    toolPrices: new Map(Object.entries({ find: 100, free: 0, dear: 1e10 })),
    litellm: { names: [hash('sha256', `wiki|${url}|http||my docs`).slice(0, 32), 'wiki', 'my docs'], groups: ['dev'] },
  });
  expect(said).toContain('Add "my-docs/*"');
});

test.each([
  [{ allowed_tools: [] }, ['read', 'write']],
  [{ allowed_tools: ['wiki-read'] }, ['read']],
  [{ allowed_tools: ['*'] }, []],
  [{ disallowed_tools: ['wiki-write'] }, ['read']],
  [{ disallowed_tools: ['READ'] }, ['write']],
])('%j exposes %j', (fields, tools) => {
  const { wiki } = load(fields);
  expect(['read', 'write'].filter((tool) => wiki.exposes(tool))).toEqual(tools);
});

test.each([
  [{ transport: 'stdio', command: 'npx' }, 'stdio'],
  [{ transport: 'sse' }, 'sse'],
  [{ spec_path: 'api.json' }, 'OpenAPI'],
  [{ extra_headers: ['Authorization'] }, 'extra_headers'],
  [{ allowed_params: { read: ['id'] } }, 'allowed_params'],
  [{ available_on_public_internet: false }, 'internal'],
  [{ blocked_users: ['a'] }, 'may be a restriction'],
  [{ auth_type: 'aws_sigv4' }, 'aws_sigv4'],
  [{ auth_type: 'api_key', auth_value: 'os.environ/UNSET' }, 'UNSET'],
  [{ disallowed_tools: ['os.environ/UNSET'] }, 'disallowed_tools'],
  [{ static_headers: { a: 'two\nlines' } }, 'ASCII'],
  [{ url: 'nowhere' }, 'URL'],
])('%j skips only that server, with a notice', (fields, reason) => {
  const { servers, said } = load(fields);
  expect([...servers.keys()]).toEqual(['other']);
  expect(said).toMatch(new RegExp(`mcp_servers.wiki: skipped, because .*${reason}`));
});

test('a converted file refers to the same variables, and serves the same server', () => {
  const { wiki } = load({ auth_type: 'bearer_token', auth_value: 'os.environ/TOKEN', allowed_tools: ['read'] });
  const { text } = importConfig(path, ENV);
  expect(text).toContain('authorization: Bearer ${TOKEN}');
  const converted = loadText(text).servers.get('wiki')!;
  expect([converted.litellm, converted.exposes('read'), converted.exposes('write')]).toEqual([
    wiki.litellm,
    true,
    false,
  ]);
});
