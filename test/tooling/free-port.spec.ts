import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { freePort, requireFree } from '../../apps/bench/src/free-port';
import { listen } from '../support/upstream';

test('a free port can be listened on, and is none that the system would hand out', async () => {
  const first =
    process.platform === 'linux' ? parseInt(readFileSync('/proc/sys/net/ipv4/ip_local_port_range', 'utf8')) : 49_152;
  const port = await freePort();
  expect(port).toBeLessThan(first);
  const server = createServer().listen(port, '127.0.0.1');
  await once(server, 'listening');
  await expect(requireFree(port)).rejects.toMatchObject({ code: 'EADDRINUSE' });
  server.close();
});

test('a port is not given twice, although nothing listens on it yet', async () => {
  const port = await freePort();
  await expect(freePort(() => port)).rejects.toThrow('Found no free port in 100 attempts.');
});

test('a port that something listens on is passed over', async () => {
  const busy = await listen(createServer());
  let calls = 0;
  const port = await freePort(() => (calls++ === 0 ? busy : 20_000 + calls));
  expect(port).toBe(20_000 + calls);
});
