// Stands in for Docker, so that the harness's side of it can be run without an engine. With `engine` it serves
// the API, and runs each of the compose file's services as a process. Otherwise it is the command, and asks that.
// Its answers have the fields that Docker's API reference gives. FAULT is `emulated` or `oom`.
import { spawn } from 'node:child_process';
import console from 'node:console';
import { once } from 'node:events';
import { mkdtempSync, readFileSync } from 'node:fs';
import { createServer, request } from 'node:http';
import { dirname, join } from 'node:path';
import process from 'node:process';
import { json, text } from 'node:stream/consumers';

const socketPath = process.env.DOCKER_HOST.slice('unix://'.length);
const args = process.argv.slice(2);
const containers = new Map();

async function start(service, env) {
  const container = containers.get(service);
  const root = process.env.ROOT;
  const config = readFileSync(join(root, 'deploy/compose/sluice/sluice.yaml'), 'utf8');
  const { freePort } = await import(join(root, 'dist/apps/bench/src/free-port.js'));
  container.port = await freePort();
  const main = join(root, 'dist/apps', service, 'src/main.js');
  container.child = spawn(process.execPath, [main, '--port', container.port], {
    cwd: mkdtempSync(join(dirname(socketPath), service)),
    env: {
      SLUICE_MASTER_KEY: env.SLUICE_MASTER_KEY,
      SLUICE_CONFIG_INLINE: config.replace('fake-provider:4010', `127.0.0.1:${containers.get('fake-provider').port}`),
    },
    stdio: 'ignore',
  });
}

async function command({ args, env }) {
  console.log(JSON.stringify(args));
  if (args[0] === 'context') return process.env.DOCKER_HOST;
  const name = args.at(-1);
  const verb = args.find((word) => ['up', 'start', 'stop', 'rm', 'ps', 'down'].includes(word));
  if (verb === 'up') containers.set(name, {});
  if (verb === 'start') await start(name, env);
  if (verb === 'stop') containers.get(name).child?.kill('SIGKILL');
  if (verb === 'down') for (const { child } of containers.values()) child?.kill('SIGKILL');
  return verb === 'ps' ? name : '';
}

function api(path) {
  if (path === '/version') return { Arch: process.env.FAULT === 'emulated' ? 'arm64' : 'amd64' };
  if (path.startsWith('/images/'))
    return { Id: `sha256:${'1'.repeat(64)}`, RepoDigests: [], Size: 300 * 2 ** 20, Architecture: 'amd64' };
  const [, , name, what] = path.split(/[/?]/);
  const { child, port } = containers.get(name);
  if (what === 'update') return {};
  if (what === 'stats') {
    const total_usage = parseInt(readFileSync(`/proc/${child.pid}/schedstat`, 'utf8'));
    const memory_stats = { usage: 150 * 2 ** 20, stats: { inactive_file: 50 * 2 ** 20 } };
    return { cpu_stats: { cpu_usage: { total_usage } }, memory_stats, pids_stats: { current: 12 } };
  }
  const isKilled = process.env.FAULT === 'oom' && name === 'gateway';
  return {
    Image: `sha256:${'1'.repeat(64)}`,
    Config: { Image: 'sluice-gateway:0.1.0' },
    RestartCount: Number(isKilled),
    State: { Running: true, OOMKilled: isKilled },
    NetworkSettings: { Ports: { '9/tcp': null, '4000/tcp': [{ HostIp: '127.0.0.1', HostPort: `${port}` }] } },
  };
}

if (args[0] === 'engine') {
  createServer(async (incoming, response) => {
    response.end(incoming.url === '/command' ? await command(await json(incoming)) : JSON.stringify(api(incoming.url)));
  }).listen(socketPath, () => console.error('listening'));
} else {
  const sent = request({ socketPath, path: '/command', method: 'POST' }).end(
    JSON.stringify({ args, env: process.env }),
  );
  console.log(await text((await once(sent, 'response'))[0]));
}
