import { hash } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Gateway, body, scratch } from '../support/gateway';
import { MountedSecret } from '../support/mounted-secret';
import { FLAWLESS_ROTATION, keyNumber, rotateUnderLoad } from '../support/rotation';
import { Upstream } from '../support/upstream';
import { eventually } from '../support/wait';
import { sharedBackend } from './shared-backend';

const { backend, servers } = sharedBackend();
let upstream: Upstream;

beforeAll(async () => {
  upstream = await Upstream.start();
});

test('every worker follows a rotated key, with no failed request', async () => {
  const secret = new MountedSecret({ key: keyNumber(0) });
  const providers = { p: upstream.provider('p', { api_key: secret.reference('key') }) };
  const gateway = await Gateway.start({
    config: { providers, models: { '*': { targets: [{ provider: 'p' }] } } },
    env: { ...backend.fresh(), SLUICE_WORKERS: '2' },
  });
  expect(await rotateUnderLoad(gateway, upstream, secret, 2)).toMatchObject(FLAWLESS_ROTATION);
  gateway.child.kill();
  await gateway.exited;
});

test('the deny list stops cached keys while the database is down', async () => {
  const cwd = scratch({ 'sluice.json': JSON.stringify(upstream.config) });
  const gateway = await Gateway.start({ cwd, env: { ...backend.fresh(), SLUICE_CONFIG: 'sluice.json' } });
  const rotatedKey = async (name: string) => {
    const { id, key } = await body(gateway.send('/admin/v1/keys', { name }));
    return [key, (await body(gateway.send(`/admin/v1/keys/${id}/rotate`, { grace: '1h' }))).key] as [string, string];
  };
  const [byId, byHash] = [await rotatedKey('by-id'), await rotatedKey('by-hash')];
  const chat = (key: string) => gateway.chat('m', {}, { headers: { authorization: `Bearer ${key}` } });
  const uncached = 'sk-sluice-never-seen-0123456789';
  const statuses = () => Promise.all([...byId, ...byHash, uncached].map(async (key) => (await chat(key)).status));
  expect(await statuses()).toEqual([200, 200, 200, 200, 401]);

  await servers.postgres.crash();
  await eventually(async () => expect(await statuses()).toEqual([200, 200, 200, 200, 503]));
  const { key_id } = await gateway.record(await chat(byId[1]));
  const denied_keys = [key_id, hash('sha256', byHash[0]), hash('sha256', uncached)];
  writeFileSync(join(cwd, 'sluice.json'), JSON.stringify({ ...upstream.config, denied_keys }));
  await eventually(async () => expect(await statuses()).toEqual([401, 401, 401, 200, 401]));
});
