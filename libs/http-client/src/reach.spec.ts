import { once } from 'node:events';
import { createServer, type AddressInfo } from 'node:net';
import { Secret } from '@sluice/core';
import { createConnector } from './connector';
import { OutOfReachError, isOutOfReach } from './reach';

test.each([
  ['169.254.169.254', true, true],
  ['::ffff:169.254.170.2', true, true],
  ['64:ff9b::a9fe:a9fe', true, true],
  ['fd00:ec2::254', true, true],
  ['100.100.100.200', true, true],
  ['10.1.2.3', false, true],
  ['::1', false, true],
  ['::ffff:7f00:1', false, true],
  ['0.0.0.0', false, true],
  ['203.0.113.9', false, false],
  ['2001:db8::1', false, false],
])('%s: metadata %s, private %s', (address, isMetadata, isPrivate) => {
  expect([isOutOfReach(address, 'no-metadata'), isOutOfReach(address, 'public')]).toEqual([isMetadata, isPrivate]);
});

test('no connection is opened to an address that is out of reach, by number, by name or through a proxy', async () => {
  let connections = 0;
  const server = createServer((socket) => (connections++, socket.destroy())).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  for (const proxy of [undefined, new Secret(`http://127.0.0.1:${port}`)])
    for (const host of ['127.0.0.1', '0x7f.1', 'localhost'])
      await expect(
        createConnector({ reach: 'public', proxy }, 1000)(new URL(`http://${host}:${port}`)),
      ).rejects.toThrow(OutOfReachError);
  const [socket] = await Promise.all([
    createConnector({ reach: 'no-metadata' }, 1000)(new URL(`http://127.0.0.1:${port}`)),
    once(server, 'connection'),
  ]);
  socket.destroy();
  server.close();
  expect(connections).toBe(1);
});
