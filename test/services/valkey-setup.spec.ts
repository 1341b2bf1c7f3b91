import 'reflect-metadata';
import { connect } from 'node:net';
import { createServer } from 'node:tls';
import { Logger } from '@nestjs/common';
import { readValkeyUrl } from '@sluice/config';
import { Valkey, ValkeyPool } from '@sluice/storage';
import { freePort } from '../../apps/bench/src/free-port';
import { selfSigned, type Certificate } from '../support/certificates';
import { runToEnd } from '../support/gateway';
import { listen } from '../support/upstream';
import { eventually } from '../support/wait';
import { ValkeyServer } from './valkey-server';

Logger.overrideLogger(false);

const opened: Valkey[] = [];
afterEach(() => Promise.all(opened.splice(0).map((valkey) => valkey.onApplicationShutdown())));

let certificate: Certificate;
let single: ValkeyServer;
let sentinel: ValkeyServer;
let nodes: ValkeyServer[];
/** The name that each TLS connection asked for. */
const asked: unknown[] = [];
const front = { single: 0, sentinel: 0, node: 0 };

async function open(url: string) {
  const settings = { storeTimeout: 10_000 } as any;
  opened.push(await Valkey.open({ valkey: readValkeyUrl(url, certificate.cert), settings }));
  return opened.at(-1)!;
}

/** Ends TLS in front of a server, as a hosted service's proxy does. The certificate has a name and no address. */
function tlsInFrontOf(port: () => number) {
  return listen(
    createServer({ ...certificate, noDelay: true }, (socket) => {
      asked.push((socket as any).servername);
      const onward = connect({ port: port(), host: '127.0.0.1', noDelay: true }).on('error', () => socket.destroy());
      socket
        .on('error', () => onward.destroy())
        .pipe(onward)
        .pipe(socket);
    }),
  );
}

beforeAll(async () => {
  certificate = await selfSigned('localhost');
  single = await ValkeyServer.start('databases 4');
  front.single = await tlsInFrontOf(() => single.port);
  // The Sentinel cannot reach its primary through TLS, but still announces it, by address.
  sentinel = await ValkeyServer.start(`sentinel monitor main 127.0.0.1 ${front.single} 1`, ['--sentinel']);
  front.sentinel = await tlsInFrontOf(() => sentinel.port);
  nodes = [];
  for (const i of [0, 1]) {
    front.node = await tlsInFrontOf(() => nodes[i]!.port);
    const bus = await freePort();
    nodes.push(
      await ValkeyServer.start(
        `cluster-enabled yes\ncluster-port ${bus}\ncluster-announce-ip 127.0.0.1\ncluster-announce-port ${front.node}
        maxmemory 8mb\nmaxmemory-policy allkeys-lru\nuser no-info on >password ~* +@all -info`,
      ),
    );
    nodes[i]!.cli('cluster', 'addslotsrange', i * 8192, i * 8192 + 8191);
    if (i > 0) nodes[0]!.cli('cluster', 'meet', '127.0.0.1', nodes[i]!.port, bus);
  }
  for (const node of nodes) await eventually(() => expect(node.cli('cluster', 'info')).toContain('cluster_state:ok'));
}, 60_000);

test.each([
  ['one server', () => `rediss://localhost:${front.single}`],
  ['a Sentinel that announces addresses', () => `rediss+sentinel://localhost:${front.sentinel}/main`],
  ['a cluster that announces addresses', () => `rediss+cluster://localhost:${front.node}`],
])("over TLS, %s is asked for by the URL's name and checked against it", async (_what, url) => {
  asked.length = 0;
  const valkey = await open(url());
  await eventually(() => expect(valkey.isUp).toBe(true));
  const keys = [...'abcdef'];
  expect(await Promise.all(keys.map((key) => valkey.run((client) => client.set(key, 1))))).toEqual(
    keys.map(() => 'OK'),
  );
  expect(new Set(asked)).toEqual(new Set(['localhost']));
});

test('a certificate for another name is still refused', async () => {
  const urls = [`rediss://127.0.0.1:${front.single}`, `rediss+cluster://127.0.0.1:${front.node}`];
  const all = await Promise.all(
    urls.map((url) =>
      Valkey.open({ valkey: readValkeyUrl(url, certificate.cert), settings: { storeTimeout: 500 } as any }),
    ),
  );
  opened.push(...all);
  expect(all).toMatchObject([
    { isUp: false, connectionError: expect.stringMatching(/does not match/) },
    { isUp: false },
  ]);
});

test.each([
  ['a cluster', () => nodes[0]!.url, /part of a cluster. Start the URL with redis\+cluster:/],
  ['a cluster that refuses INFO', () => nodes[0]!.url.replace('//', '//no-info:password@'), /part of a cluster/],
  ['a Sentinel', () => sentinel.url, /is a Sentinel/],
  ['one server as a cluster', () => single.url.replace('redis', 'redis+cluster'), /not part of a cluster/],
  ['a database out of range', () => `${single.url}/4`, /refuses the database number 4 \(.*out of range/],
])('a URL for %s is refused', async (_what, url, cause) => {
  await expect(open(url())).rejects.toThrow(cause);
});

test('the refusal stops the start', async () => {
  expect(await runToEnd({ env: { REDIS_URL: `${single.url}/99` } })).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/^error: REDIS_URL: the server refuses the database number 99/),
  });
});

test('a server that comes back without the database is not used', async () => {
  const server = await ValkeyServer.start();
  const valkey = await open(`${server.url}/3`);
  await eventually(() => expect(valkey.isUp).toBe(true));
  server.cli('acl', 'setuser', 'default', '-select');
  server.cli('client', 'kill', 'type', 'normal');
  await eventually(() => expect(valkey).toMatchObject({ connectionError: expect.stringMatching(/database number 3/) }));
  expect(valkey.isUp).toBe(false);
});

test('on a cluster, a flood of entries makes no node evict', async () => {
  const valkey = await open(`rediss+cluster://localhost:${front.node}`);
  await eventually(() => expect(valkey.isUp).toBe(true));
  const pool = new ValkeyPool(valkey, 'cache', 2 ** 30);
  const names = Array.from({ length: 800 }, (_, i) => i.toString(16).padStart(4, '0'));
  await pool.set('quiet', 'quiet00', 'kept', 60_000);
  for (const name of names) await pool.set('chatty', name, Buffer.alloc(20_000, name), 60_000);
  expect(await pool.get(['quiet00', names[0]!, names.at(-1)!])).toEqual([
    Buffer.from('kept'),
    undefined,
    expect.anything(),
  ]);
  for (const node of nodes) expect(node.cli('info', 'stats')).toMatch(/evicted_keys:0\s/);
});
