import { createCipheriv, hash, randomBytes } from 'node:crypto';
import { Deployment } from '../support/deployment';
import { runToEnd } from '../support/gateway';
import { litellmCaller } from '../support/litellm-rig';
import { Upstream } from '../support/upstream';
import { eventually } from '../support/wait';
import { LitellmTables, dump, secretOf } from './litellm-tables';
import { sharedBackend } from './shared-backend';

const { backend, servers } = sharedBackend();
const SALT = 'sk-salt';
/** PyNaCl made this from `openai/gpt-4o`. */
const MODEL = '5d76oNnkN8KR-6iPpZK_EKzpHmAx7ycsnK53uXMgWdFKuTc13rZCYnRoT3nn4Psumgr1KZU=';

function sealed(text: string, salt = SALT) {
  const nonce = randomBytes(12);
  const cipher = createCipheriv('aes-256-gcm', hash('sha256', salt, 'buffer'), nonce);
  return `v2:gcm:${Buffer.concat([nonce, cipher.update(text), cipher.final(), cipher.getAuthTag()]).toString('base64url')}`;
}

const config = { model_list: [], general_settings: { store_model_in_db: true } };
const COUNTS = 'Model deployments: 3 new, 0 changed, 0 unchanged. Not imported: 2.';
let [d, tables, schema]: [Deployment, LitellmTables, string] = [] as any;

const run = async (env: object, ...flags: string[]) => {
  const args = ['import', 'litellm', '--database-url', tables.url, ...flags];
  const { stdout, stderr } = await runToEnd({ args, config, env: { ...d.env, LITELLM_SALT_KEY: SALT, ...env } });
  return stdout + stderr;
};
const count = async (table: string) => (await servers.postgres.query(`select 1 from ${schema}.${table}`)).length;

beforeAll(async () => {
  const upstream = await Upstream.start();
  d = await Deployment.start(backend, { config, env: { SLUICE_ENCRYPTION_KEY: 'a1'.repeat(32) } });
  tables = await LitellmTables.create(servers.postgres, 'public');
  const connection = { api_base: sealed(`${upstream.origin}/a/v1`), api_key: sealed('sk-hush') };
  const row = (model_id: string, params: object, model_info: object = {}) => ({
    ...{ model_id, model_name: model_id, model_info },
    litellm_params: { model: MODEL, use_in_pass_through: false, ...params },
  });
  await tables.add('CredentialsTable', { credential_name: 'shared', credential_values: connection });
  await tables.add(
    'ProxyModelTable',
    row('direct', connection, { access_groups: ['beta'] }),
    row('named', { litellm_credential_name: sealed('shared'), tags: ['paid'] }),
    row('edited', connection),
    row('of-team', connection, { team_id: 't' }),
    row('stale', { ...connection, api_key: sealed('sk-hush', 'sk-older') }),
  );
  await tables.add('TeamTable', { team_id: 't', models: ['beta'] });
  await tables.keys({ own: { models: ['named'] }, member: { team_id: 't' } });
  schema = d.env!.SLUICE_DATABASE_SCHEMA as string;
});

test('a wrong or missing key is named, and neither that nor a dry run writes anything', async () => {
  expect(await run({ LITELLM_SALT_KEY: 'sk-wrong' })).toContain('LITELLM_SALT_KEY does not decrypt');
  expect(await run({ LITELLM_SALT_KEY: undefined })).toContain('LITELLM_SALT_KEY is not set');
  expect(await run({ SLUICE_ENCRYPTION_KEY: undefined })).toContain('needs SLUICE_ENCRYPTION_KEY');
  expect(await run({ LITELLM_SALT_KEY: undefined, LITELLM_MASTER_KEY: SALT }, '--dry-run')).toContain(COUNTS);
  expect([await count('keys'), await count('catalog_entries')]).toEqual([0, 0]);
});

test('running replicas serve the imported models to the keys and teams that list them', async () => {
  const report = await run({});
  for (const line of [COUNTS, 'by its team_id', 'api_key was encrypted under another', 'tags: not applied'])
    expect(report).toContain(line);
  await eventually(async () => expect(await d.outcome(secretOf('own'), 'named')).toBe('ok'));
  expect(await d.outcome(secretOf('member'), 'direct')).toBe('ok');
  expect(await d.outcome(secretOf('member'), 'named')).toMatch(/^403/);
  expect((await d.admin('GET providers')).data.map(({ name }: any) => name)).toEqual(['openai']);
  expect(report + JSON.stringify(await dump(servers.postgres, schema))).not.toContain('sk-hush');
});

test("another import takes LiteLLM's changes, and keeps Sluice's", async () => {
  const call = litellmCaller(d);
  expect(await run({})).toContain('0 new, 0 changed, 3 unchanged');
  expect(await count('catalog_versions')).toBe(1);

  await call('/model/delete', { id: 'named' });
  await call('/model/update', { litellm_params: { timeout: 9 }, model_info: { id: 'edited' } });
  await tables.run(`update #ProxyModelTable set litellm_params = litellm_params || '{"timeout": 7}'`);
  expect(await run({})).toMatch(
    /\(named\): deleted in Sluice\n.*\(edited\): changed on both sides[^]*0 new, 1 changed/,
  );
  expect((await d.admin('GET models/direct')).definition.answer_timeout).toBe('7s');
  expect((await d.admin('GET models/edited')).definition.answer_timeout).toBe('9s');
});
