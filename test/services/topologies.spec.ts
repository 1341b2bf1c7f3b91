import { join } from 'node:path';
import { generate } from 'selfsigned';
import { freePort } from '../../apps/bench/src/free-port';
import { Gateway, scratch } from '../support/gateway';
import { Upstream } from '../support/upstream';
import { eventually } from '../support/wait';
import { countAdmitted, keysWith, storeIs } from './replicas';
import { ValkeyServer, startCluster } from './valkey-server';

const NAMES = [...'abcdefgh'];

let upstream: Upstream;
beforeAll(async () => (upstream = await Upstream.start()));

/** Each key has a team too, so that every claim spans two counters. */
function start(url: string, env: object = {}) {
  const teams = Object.fromEntries(NAMES.map((name) => [name, { rpd: 5 }]));
  const keys = keysWith(Object.fromEntries(NAMES.map((name) => [name, { team: name, max_concurrent: 100 }])));
  return Promise.all(
    [0, 1].map(() =>
      Gateway.start({
        config: { ...upstream.config, teams, keys },
        env: { REDIS_URL: url, SLUICE_STORE_TIMEOUT: '2s', ...env },
      }),
    ),
  );
}

test('TLS with a private CA, a user and a database', async () => {
  const pems = await generate([{ name: 'commonName', value: 'test' }], {
    algorithm: 'sha256',
    extensions: [
      { name: 'basicConstraints', cA: true },
      { name: 'subjectAltName', altNames: [{ type: 7, ip: '127.0.0.1' }] },
    ],
  });
  const folder = scratch({ cert: pems.cert, key: pems.private });
  const port = await freePort();
  const files = `tls-cert-file ${folder}/cert\ntls-key-file ${folder}/key`;
  const server = await ValkeyServer.start(
    `tls-port ${port}\n${files}\ntls-auth-clients no\nuser app on >p@ss-word-123 ~sluice:* +@all`,
  );
  const trusting = { SLUICE_CA_FILE: join(folder, 'cert') };
  expect(await countAdmitted(await start(`rediss://app:p%40ss-word-123@127.0.0.1:${port}/2`, trusting), 'a', 20)).toBe(
    5,
  );
  expect(server.cli('info', 'keyspace')).toMatch(/^# Keyspace\s+db2:/);

  const [[untrusting], [mistaken]] = await Promise.all([
    start(`rediss://app:p%40ss-word-123@127.0.0.1:${port}`),
    start(`rediss://app:wrong-pass-word@127.0.0.1:${port}`, trusting),
  ]);
  await eventually(() =>
    expect([untrusting!.stdout, mistaken!.stdout]).toEqual([
      expect.stringMatching(/unavailable.*certificate/),
      expect.stringMatching(/unavailable.*WRONGPASS/),
    ]),
  );
  expect(untrusting!.stdout + mistaken!.stdout + mistaken!.stderr).not.toMatch(/ss-word/);
}, 60_000);

test('Sentinel, through a failover', async () => {
  const primary = await ValkeyServer.start('repl-diskless-sync-delay 0');
  const standby = await ValkeyServer.start(`replicaof 127.0.0.1 ${primary.port}`);
  await eventually(() => expect(standby.cli('info', 'replication')).toContain('master_link_status:up'));
  const sentinel = await ValkeyServer.start(
    `sentinel monitor main 127.0.0.1 ${primary.port} 1\nsentinel down-after-milliseconds main 1500`,
    ['--sentinel'],
  );
  const replicas = await start(`redis+sentinel://127.0.0.1:${sentinel.port}/main`);
  expect(await countAdmitted(replicas, 'a', 3)).toBe(3);
  await eventually(
    () =>
      expect([standby.cli('dbsize'), sentinel.cli('sentinel', 'replicas', 'main')]).toEqual([
        primary.cli('dbsize'),
        expect.stringMatching(/master-link-status\sok/),
      ]),
    15_000,
  );
  await primary.kill();
  await eventually(() => expect(standby.cli('role')).toMatch(/^master/), 20_000);
  await storeIs(replicas, 1);
  expect([await countAdmitted(replicas, 'a', 20), await countAdmitted(replicas, 'b', 20)]).toEqual([2, 5]);
}, 90_000);

test('Cluster, with teams on every node', async () => {
  const { nodes, url } = await startCluster();
  const replicas = await start(url);
  expect(await Promise.all(NAMES.map((name) => countAdmitted(replicas, name, 12)))).toEqual(NAMES.map(() => 5));
  expect(nodes.map((node) => node.cli('dbsize'))).not.toContain('0');
}, 60_000);
