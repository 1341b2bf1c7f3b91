import { createCipheriv, hash, randomBytes } from 'node:crypto';
import { Deployment } from '../support/deployment';
import { runToEnd } from '../support/gateway';
import { LitellmTables, dump } from './litellm-tables';
import { sharedBackend } from './shared-backend';

const { backend, servers } = sharedBackend();
const SALT = 'sk-salt';
const url = 'https://tools.example.com/mcp';
const config = { model_list: [], mcp_servers: { filed: { url, access_groups: ['dev'] } } };
let [d, tables]: [Deployment, LitellmTables] = [] as any;

function sealed(text: string, salt = SALT) {
  const nonce = randomBytes(12);
  const cipher = createCipheriv('aes-256-gcm', hash('sha256', salt, 'buffer'), nonce);
  return `v2:gcm:${Buffer.concat([nonce, cipher.update(text), cipher.final(), cipher.getAuthTag()]).toString('base64url')}`;
}

async function run(...flags: string[]) {
  const args = ['import', 'litellm', '--database-url', tables.url, ...flags];
  const { code, stdout, stderr } = await runToEnd({ args, config, env: { ...d.env, LITELLM_SALT_KEY: SALT } });
  expect({ code, stderr }).toMatchObject({ code: 0 });
  return stdout;
}

const toolsByKey = async () =>
  Object.fromEntries((await d.admin('GET keys')).data.map(({ name, tools }: any) => [name, tools]));

beforeAll(async () => {
  d = await Deployment.start(backend, { config, env: { SLUICE_ENCRYPTION_KEY: 'a1'.repeat(32) } });
  tables = await LitellmTables.create(servers.postgres, 'public');
  const server = (server_name: string, more: object = {}) => ({
    server_id: `id-${server_name}`,
    server_name,
    url,
    transport: 'http',
    ...more,
  });
  await tables.add(
    'MCPServerTable',
    server('github', {
      auth_type: 'bearer_token',
      credentials: { auth_value: sealed('hush-hush') },
      mcp_access_groups: ['dev'],
    }),
    server('inner', { available_on_public_internet: false }),
    server('pending', { approval_status: 'pending_review' }),
    server('foreign', { auth_type: 'api_key', credentials: { auth_value: sealed('a', 'another') } }),
    server('filed'),
  );
  const permissions = {
    grouped: { mcp_access_groups: ['dev'] },
    narrow: { mcp_servers: ['id-github'], mcp_tool_permissions: { 'id-github': ['search'] } },
    named: { mcp_servers: ['github'] },
    lost: { mcp_servers: ['id-inner', 'id-pending', 'id-foreign', 'id-filed'] },
    empty: {},
  };
  await tables.add(
    'ObjectPermissionTable',
    ...Object.entries(permissions).map(([object_permission_id, row]) => ({ object_permission_id, ...row })),
  );
  await tables.keys(Object.fromEntries(Object.keys(permissions).map((id) => [id, { object_permission_id: id }])));
  await tables.add('TeamTable', { team_id: 'search', object_permission_id: 'narrow' });
}, 60_000);

test('stored servers and permissions are imported, and a skipped server is granted to nobody', async () => {
  expect(await run('--dry-run')).toContain('(id-github): new');
  const report = await run();
  for (const name of ['inner', 'pending', 'foreign', 'filed'])
    expect(report).toContain(`(id-${name}): skipped, because`);
  expect(await toolsByKey()).toEqual({
    grouped: ['filed/*', 'github/*'],
    narrow: ['github/search'],
    named: ['github/*'],
    lost: [],
    empty: null,
  });
  expect((await d.admin('GET teams/search')).tools).toEqual(['github/search']);
  const stored = JSON.stringify(await dump(servers.postgres, d.env!.SLUICE_DATABASE_SCHEMA!));
  expect([stored.includes('tools.example.com'), stored.includes('hush-hush')]).toEqual([true, false]);
}, 60_000);

test('another import follows the changes in LiteLLM', async () => {
  expect(await run()).toContain('Keys: 0 new, 0 changed, 5 unchanged');
  await tables.run("update #MCPServerTable set mcp_access_groups = '{}' where server_id = 'id-github'");
  expect(await run()).toContain('(id-github): changed\n');
  expect(await toolsByKey()).toMatchObject({ grouped: ['filed/*'], named: ['github/*'] });
}, 60_000);
