import { hash } from 'node:crypto';
import { Gateway, MASTER_KEY, body, refusal, runToEnd } from '../support/gateway';
import { MountedSecret } from '../support/mounted-secret';
import { Upstream } from '../support/upstream';
import { eventually } from '../support/wait';
import { ResponsesSocket } from '../support/web-socket';

test('entries that can match nothing are refused, and are not printed', async () => {
  const secret = 'sk-sluice-leaked-0123456789abcdef';
  const denied_keys = [secret, 'key_short', 'ab'.repeat(31), hash('sha256', ''), hash('sha256', MASTER_KEY), {}, null];
  const { code, stderr } = await runToEnd({
    config: { denied_keys: [...denied_keys, hash('sha256', secret).toUpperCase(), 'key_mabcdefg0123456789ab'] },
    env: { SLUICE_DENIED_KEYS: secret },
    args: ['check'],
  });
  expect(code).toBe(1);
  expect(stderr.match(/denied_keys\[\d\]|SLUICE_DENIED_KEYS/g)).toEqual([
    ...denied_keys.map((_, i) => `denied_keys[${i}]`),
    'SLUICE_DENIED_KEYS',
  ]);
  expect(stderr).not.toContain('leaked');
});

test('a denied key loses its open WebSocket and the admin API, and works again when it is no longer listed', async () => {
  const upstream = await Upstream.start();
  const list = new MountedSecret({ denied: '' });
  const env = { SLUICE_DENIED_KEYS: `\${file:${list.folder}/denied:-}` };
  const gateway = await Gateway.start({ config: upstream.config, env });
  const { id, key } = await body(gateway.send('/admin/v1/keys', { name: 'leaked', role: 'admin' }));
  const listKeys = () => gateway.send('/admin/v1/keys', undefined, { headers: { authorization: `Bearer ${key}` } });
  const socket = await ResponsesSocket.open(gateway, key);
  expect(await socket.turn({ model: 'm', input: 'Hi' })).toMatchObject({ type: 'response.completed' });

  list.publish({ denied: `${'ab'.repeat(32)}\r\n${id}\r\n` });
  await eventually(async () => expect(await refusal(listKeys())).toMatchObject({ status: 401, code: 'key_revoked' }));
  expect(await socket.turn({ model: 'm', input: 'Hi' })).toMatchObject({ error: { code: 'key_revoked' } });

  list.publish({ denied: '' });
  await eventually(async () => expect((await listKeys()).status).toBe(200));
});
