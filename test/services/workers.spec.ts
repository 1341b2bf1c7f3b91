import { once } from 'node:events';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { Agent, request } from 'node:http';
import { join } from 'node:path';
import { BIN, Gateway, HELLO, MASTER_KEY, scratch, type Launch } from '../support/gateway';
import { RawClient } from '../support/raw-client';
import { Upstream } from '../support/upstream';
import { eventually, gate, sleep } from '../support/wait';
import { END, say, sse } from '../support/wire';
import { sharedBackend } from './shared-backend';

const { backend, servers } = sharedBackend();
let upstream: Upstream;

beforeAll(async () => {
  upstream = await Upstream.start();
});

/** Returns the process id of each worker, by its number. It needs Linux. */
function workersOf({ child: { pid } }: Gateway): Record<number, number> {
  const children = readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8').match(/\d+/g) ?? [];
  const numberOf = (child: string) => /"number":(\d+)/.exec(readFileSync(`/proc/${child}/cmdline`, 'utf8'))?.[1];
  return Object.fromEntries(children.map((child) => [numberOf(child), Number(child)]));
}

/** Sends a request on a new connection, so that successive calls reach the workers in turn. */
function fresh(gateway: Gateway, path: string, body?: object, key = MASTER_KEY) {
  const options = { agent: new Agent(), method: body ? 'POST' : 'GET', headers: { authorization: `Bearer ${key}` } };
  return new Promise<{ status: number; text: string }>((resolve, reject) => {
    request(gateway.url + path, options, (response) => {
      response.toArray().then((pieces) => resolve({ status: response.statusCode!, text: pieces.join('') }), reject);
    })
      .on('error', reject)
      .end(body && JSON.stringify(body));
  });
}

async function chats(gateway: Gateway, count: number, model = 'm', key = MASTER_KEY) {
  const statuses = [];
  for (let i = 0; i < count; i++)
    statuses.push((await fresh(gateway, '/v1/chat/completions', { model, messages: HELLO }, key)).status);
  return statuses;
}

async function metric(gateway: Gateway, name: string) {
  const lines = (await fresh(gateway, '/metrics')).text.split('\n');
  const values = lines.filter((line) => line.startsWith(name) && /[ {]/.test(line[name.length]!));
  return values.reduce((sum, line) => sum + Number(line.split(' ').at(-1)), 0);
}

const messages = (gateway: Gateway, pattern: RegExp) => gateway.logs().filter(({ msg }) => pattern.test(msg));
const times = <T>(count: number, value: T) => Array<T>(count).fill(value);

async function stored(env: Record<string, string>, table: string) {
  const [{ count }] = await servers.postgres.query(`select count(*)::int from ${env.SLUICE_DATABASE_SCHEMA}.${table}`);
  return count;
}

describe('two workers', () => {
  const LIMITED = 'sk-limited-0123456789abcdef';
  let gateway: Gateway;
  let env: Record<string, string>;
  const write = (more: object = {}) =>
    JSON.stringify({ ...upstream.config, keys: { limited: { key: LIMITED, rpm: 5 } }, ...more });

  beforeAll(async () => {
    env = { ...backend.fresh(), SLUICE_CONFIG: 'sluice.json', SLUICE_DRAIN_DELAY: '1s', SLUICE_MISSPELT: '1' };
    const cwd = scratch({ 'sluice.json': write(), '.env': 'SLUICE_WORKERS=2\n' });
    // `setsid` gives the gateway a process group of its own.
    gateway = await Gateway.start({ env, cwd, command: ['/usr/bin/setsid', process.execPath, BIN] });
  });

  test('start as one gateway, with a folder each', async () => {
    expect(Object.keys(workersOf(gateway))).toEqual(['1', '2']);
    expect(gateway.stdout.match(/listening on .*/g)).toEqual([`listening on ${gateway.url} with 2 workers`]);
    expect(messages(gateway, /SLUICE_MISSPELT/)).toHaveLength(1);
    for (const folder of ['journal', 'workers/2/journal'])
      expect(existsSync(join(gateway.cwd, '.sluice', folder))).toBe(true);
    expect(await stored(env, 'replicas')).toBe(2);
  });

  test('share limits, and show one metrics page', async () => {
    expect(await chats(gateway, 8, 'm', LIMITED)).toEqual([...times(5, 200), ...times(3, 429)]);
    for (let scrape = 0; scrape < 2; scrape++) {
      expect(await metric(gateway, 'sluice_requests_total')).toBe(8);
      expect(await metric(gateway, 'sluice_request_duration_seconds_count')).toBe(8);
      expect(await metric(gateway, 'sluice_store_up{store="valkey"}')).toBe(1);
    }
    expect(await metric(gateway, 'sluice_workers_serving')).toBe(2);
  });

  test('reload on SIGHUP', async () => {
    gateway.child.kill('SIGHUP');
    await eventually(() => {
      const workers = messages(gateway, /config was reloaded/).map(({ msg }) => msg.split(':')[0]);
      expect(workers.sort()).toEqual(['Worker 1', 'Worker 2']);
    });
  });

  test('are replaced on the same port when both are killed, and lose no count or ledger row', async () => {
    await chats(gateway, 4);
    expect(await metric(gateway, 'sluice_requests_total')).toBe(12);
    // Each dies in the middle of being handed a connection.
    const pids = Object.values(workersOf(gateway));
    for (const pid of pids) process.kill(pid, 'SIGSTOP');
    const waiting = pids.map(() => new RawClient(gateway.port).socket);
    await Promise.all(waiting.map((socket) => once(socket, 'connect')));
    await sleep(50);
    for (const pid of pids) process.kill(pid, 'SIGKILL');
    for (const socket of waiting) socket.destroy();
    await eventually(() => expect(messages(gateway, /was killed by SIGKILL/)).toHaveLength(2));
    await eventually(async () => expect(await metric(gateway, 'sluice_workers_serving')).toBe(2), 25_000);
    await chats(gateway, 2);
    expect(await metric(gateway, 'sluice_requests_total')).toBe(14);
    expect(await metric(gateway, 'sluice_worker_restarts_total')).toBe(2);
    await eventually(async () => expect(await stored(env, 'requests')).toBe(11));
    expect(gateway.stdout.match(/listening on|SLUICE_MISSPELT/g)).toHaveLength(2);
  });

  test('stay ready while one is stopped, and do not replace it with one on another store', async () => {
    await chats(gateway, 2);
    writeFileSync(join(gateway.cwd, 'sluice.json'), write({ settings: { data_dir: 'elsewhere' } }));
    process.kill(workersOf(gateway)[2]!, 'SIGTERM');
    await eventually(() => expect(messages(gateway, /Worker 2 cannot start:\nsettings.data_dir/)).toHaveLength(1));
    expect((await fresh(gateway, '/health/ready')).status).toBe(200);
    expect(await metric(gateway, 'sluice_requests_total')).toBe(16);
    writeFileSync(join(gateway.cwd, 'sluice.json'), write());
    await eventually(async () => expect(await metric(gateway, 'sluice_workers_serving')).toBe(2), 25_000);
  });

  test('drain once on a signal to the whole process group', async () => {
    const { open, opened } = gate();
    const { model, calls } = upstream.lane(async (response) => {
      sse(response).write(say('one'));
      await opened;
      response.end(say('two') + END);
    });
    const body = { model, messages: HELLO, stream: true };
    const streams = [fresh(gateway, '/v1/chat/completions', body), fresh(gateway, '/v1/chat/completions', body)];
    await eventually(() => expect(calls).toHaveLength(2));
    const before = messages(gateway, /Shutting down/).length;
    process.kill(-gateway.child.pid!, 'SIGTERM');
    await eventually(() => expect(messages(gateway, /Shutting down/)).toHaveLength(before + 2));
    const probes = await Promise.all([fresh(gateway, '/health/ready'), fresh(gateway, '/health/ready')]);
    expect(probes.map(({ status }) => status)).toEqual([503, 503]);
    await eventually(() => expect(fresh(gateway, '/health/live')).rejects.toThrow());
    open();
    for (const { text } of await Promise.all(streams)) expect(text).toMatch(/two[^]*\[DONE\]/);
    expect(await gateway.exited).toBe(0);
    expect(gateway.logs().filter((line) => line.model === model)).toHaveLength(2);
    expect([await stored(env, 'requests'), await stored(env, 'replicas')]).toEqual([15, 0]);
  });
});

test('workers end with a killed primary, and a single process stores the journals that they left', async () => {
  const env = backend.fresh();
  const launch: Launch = { env, cwd: scratch() };
  const gateway = await Gateway.start({ ...launch, args: ['--num_workers', '2'] });
  const client = new RawClient(gateway.port, 'GET /health/live HTTP/1.1\r\nhost: a\r\n\r\n');
  await client.sees(/200 OK/);
  await servers.postgres.crash();
  expect(await chats(gateway, 6, 'demo')).toEqual(times(6, 200));
  gateway.child.kill('SIGKILL');
  // The workers hold the connection and the standard error of the primary.
  await Promise.all([gateway.exited, client.closed]);

  await servers.postgres.launch();
  expect([await stored(env, 'requests'), await stored(env, 'replicas')]).toEqual([0, 2]);
  await Gateway.start(launch);
  await eventually(async () => expect([await stored(env, 'requests'), await stored(env, 'replicas')]).toEqual([6, 1]));
});
