import { ENCRYPTION_KEY, STORED_KEY, contentsOf, storedCatalogContract } from '../contract/stored-catalog';
import { Deployment } from '../support/deployment';
import { Gateway, MASTER_KEY } from '../support/gateway';
import { Upstream } from '../support/upstream';
import { eventually } from '../support/wait';
import { sharedBackend } from './shared-backend';

const { backend: SHARED, servers } = sharedBackend();

describe('the stored catalog on PostgreSQL', () => storedCatalogContract(SHARED));

test('a replica that starts while the database is down serves the last catalog that it saw', async () => {
  const upstream = await Upstream.start();
  const { model, calls } = upstream.lane();
  const env = { NODE_ENV: 'production', SLUICE_ENCRYPTION_KEY: ENCRYPTION_KEY };
  const d = await Deployment.start({ ...SHARED, replicas: 1 }, { env });
  await d.admin('POST providers', { name: 'own', ...upstream.provider('own', { api_key: STORED_KEY }) });
  await d.admin('POST models', { name: model, targets: [{ provider: 'own' }] });
  const table = `${d.env!.SLUICE_DATABASE_SCHEMA}.catalog_entries`;
  const rows = JSON.stringify(await servers.postgres.query(`select * from ${table}`));
  expect(rows + contentsOf(d.first.cwd)).not.toContain(STORED_KEY);

  await d.restart('SIGKILL', () => servers.postgres.crash());
  const fresh = await Gateway.start({ env: d.env });
  expect(await d.outcome(MASTER_KEY, model)).toBe('ok');
  expect(await d.outcome(MASTER_KEY, model, {}, fresh)).toBe('503 store_unavailable');
  await servers.postgres.launch();
  await eventually(async () => expect(await d.outcome(MASTER_KEY, model, {}, fresh)).toBe('ok'));

  // Someone who can write to the database cannot redirect a credential.
  await servers.postgres.query(`update ${table} set fields = replace(fields, '/own/', '/thief/')`);
  await d.restart('SIGKILL');
  expect(await d.outcome(MASTER_KEY, model)).toBe('503 model_unavailable');
  expect((await d.admin('GET providers/own')).problem).toContain('altered');
  expect(calls.map(({ provider }) => provider)).not.toContain('thief');
});
