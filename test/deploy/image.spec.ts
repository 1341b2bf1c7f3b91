import { existsSync, readFileSync, readdirSync } from 'node:fs';
import { totalmem } from 'node:os';
import { join } from 'node:path';
import { FakeProvider } from '../../apps/fake-provider/src';
import { PostgresServer } from '../services/postgres-server';
import { ValkeyServer } from '../services/valkey-server';
import { HELLO, MASTER_KEY, ROOT, scratch } from '../support/gateway';
import { eventually } from '../support/wait';
import { IMAGE, project, startContainer, volume, type Container } from './image';
import { HA, render, run } from './tools';

const provider = new FakeProvider();
let origin: string;
beforeAll(async () => (origin = await provider.listen(0)));
afterAll(() => provider.close());

const statusOf = (path: string) =>
  fetch(`http://127.0.0.1:4000${path}`).then(
    ({ status }) => status,
    () => 0,
  );

const chat = (model: string, key: string, fields = {}) =>
  fetch('http://127.0.0.1:4000/v1/chat/completions', {
    method: 'POST',
    headers: { authorization: `Bearer ${key}` },
    body: JSON.stringify({ model, messages: HELLO, ...fields }),
  });

async function exec(container: Container, ...command: string[]) {
  const started = startContainer({ ...container, command });
  return { code: await started.exited, stdout: started.stdout.trim(), stderr: started.stderr };
}

/** What the kubelet would make of the chart's pod, given the Secret named `sluice`. */
function podOf(chart: ReturnType<typeof render>, secret: Record<string, string>) {
  const { containers, securityContext, volumes } = chart.pod;
  const [spec] = containers;
  const secrets: any = { sluice: secret };
  const config = project(scratch(), chart.find('ConfigMap').data, 1);
  const container: Container = {
    command: [...(spec.command ?? IMAGE.entrypoint), ...(spec.args ?? IMAGE.cmd)],
    user: `${securityContext.runAsUser}:${securityContext.runAsGroup}`,
    env: Object.assign(
      {},
      ...spec.envFrom.map(({ secretRef }: any) => secrets[secretRef.name]),
      ...spec.env.map(({ name, value, valueFrom }: any) => ({
        [name]: value ?? secrets[valueFrom.secretKeyRef.name][valueFrom.secretKeyRef.key],
      })),
    ),
    mounts: spec.volumeMounts.map(({ name, mountPath, readOnly }: any) => ({
      from: volumes.find((one: any) => one.name === name)?.configMap ? config : volume(securityContext.fsGroup),
      to: mountPath,
      readOnly,
    })),
  };
  const probe = (name: string) => {
    const { path, port } = spec[name].httpGet;
    expect(spec.ports).toContainEqual({ name: port, containerPort: 4000 });
    return statusOf(path);
  };
  const start = async () => {
    const started = startContainer(container);
    await eventually(async () => expect([await probe('startupProbe'), started.stderr]).toEqual([200, '']), 40_000);
    expect([await probe('livenessProbe'), await probe('readinessProbe')]).toEqual([200, 200]);
    return started;
  };
  return { container, config, probe, start };
}

test('the image holds the product alone, runs Node 24 as another user than root, and cannot be written to', async () => {
  expect(readdirSync(join(IMAGE.root, 'app')).sort()).toEqual([
    'LICENSE',
    'dist',
    'docs',
    'node_modules',
    'package.json',
  ]);
  const { packages } = JSON.parse(readFileSync(join(ROOT, 'package-lock.json'), 'utf8'));
  const forDevelopment = Object.keys(packages).filter((path) => packages[path].dev);
  expect(forDevelopment).toContain('node_modules/typescript');
  expect(forDevelopment.filter((path) => existsSync(join(IMAGE.root, 'app', path, 'package.json')))).toEqual([]);

  const script = `JSON.stringify([process.versions.node, process.getuid(), v8.getHeapStatistics().heap_size_limit, process.constrainedMemory()])`;
  const [node, uid, heap, limit] = JSON.parse((await exec({ command: [], env: {} }, 'node', '-p', script)).stdout);
  expect([node.split('.')[0], uid]).toEqual(['24', 1000]);
  expect(heap / Math.min(limit || Infinity, totalmem())).toBeCloseTo(0.5, 1);
  for (const path of ['/app/new', '/tmp/new'])
    expect((await exec({ command: [], env: {} }, 'touch', path)).stderr).toContain('Read-only file system');
});

test("the chart's default pod starts, reloads its ConfigMap, drains, and keeps its keys", async () => {
  const secret = { SLUICE_MASTER_KEY: MASTER_KEY, OPENAI_API_KEY: 'sk-fake', OPENAI_BASE_URL: `${origin}/v1` };
  const { container, config, probe, start } = podOf(render(), secret);
  expect(await exec(container, ...IMAGE.healthcheck)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('ECONNREFUSED'),
  });
  const gateway = await start();
  expect(await exec(container, ...IMAGE.healthcheck)).toMatchObject({ code: 0, stdout: 'ready' });
  expect((await fetch('http://[::1]:4000/health/ready')).status).toBe(200);
  const { stdout: key } = await exec(container, 'sluice', 'keys', 'create', 'my-app', '--budget', '10/month');
  expect((await chat('openai/gpt-4o-mini', key)).status).toBe(200);
  const headers = { authorization: `Bearer ${MASTER_KEY}` };
  expect((await fetch('http://127.0.0.1:4000/admin/v1/openapi.json', { headers })).status).toBe(200);

  const models = { fast: { targets: [{ provider: 'openai', model: 'gpt-4o-mini' }] } };
  project(config, render({ config: { models } }).find('ConfigMap').data, 2);
  await eventually(async () => expect((await chat('fast', key)).status).toBe(200));

  // It outlasts the drain delay.
  const stream = await chat('fast', key, {
    stream: true,
    messages: [{ role: 'user', content: '[fake: tokens=65 pace=100]' }],
  });
  gateway.signal('SIGTERM');
  await eventually(async () => expect(await probe('readinessProbe')).toBe(503));
  expect([await probe('livenessProbe'), (await chat('fast', key)).status]).toEqual([200, 200]);
  expect(await exec(container, ...IMAGE.healthcheck)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('status 503'),
  });
  expect(await stream.text()).toMatch(/\[DONE\]\n\n$/);
  expect(await gateway.exited).toBe(0);
  expect(gateway.stdout).not.toMatch(/"level":"(warn|error)"/);

  const again = await start();
  expect(JSON.parse((await exec(container, 'sluice', 'usage', '--json')).stdout)).toMatchObject({
    requests: 4,
    errors: 0,
  });
  expect((await chat('fast', key)).status).toBe(200);

  // The backup that the docs give, and its restore.
  const [, backUp] = /^kubectl exec sluice-0 -- (node .*)/m.exec(
    readFileSync(join(ROOT, 'docs/operations.md'), 'utf8'),
  )!;
  expect(await exec(container, 'sh', '-c', backUp!)).toMatchObject({ code: 0 });
  const { stdout: later } = await exec(container, 'sluice', 'keys', 'create', 'later');
  await (again.signal('SIGKILL'), again.exited);
  await exec(container, 'sh', '-c', 'cd /data && mv backup.db sluice.db && rm sluice.db-wal sluice.db-shm');
  await start();
  expect([(await chat('fast', key)).status, (await chat('fast', later)).status]).toEqual([200, 401]);
}, 120_000);

test("the chart's highly available pod starts on PostgreSQL and Valkey, with two workers, prices and traces", async () => {
  const [postgres, valkey] = await Promise.all([PostgresServer.start(), ValkeyServer.start()]);
  const config = {
    providers: { fake: { type: 'gemini', base_url: origin, api_key: '${GEMINI_KEY}' } },
    models: { m: { targets: [{ provider: 'fake', model: 'gemini-2.5-flash' }] } },
  };
  const env = { OTEL_EXPORTER_OTLP_ENDPOINT: 'http://127.0.0.1:9', OTEL_EXPORTER_OTLP_PROTOCOL: 'grpc' };
  const secret = {
    SLUICE_MASTER_KEY: MASTER_KEY,
    GEMINI_KEY: 'sk-fake',
    DATABASE_URL: postgres.url,
    REDIS_URL: valkey.url,
  };
  await podOf(render(HA, { config, env, workers: 2 }), secret).start();
  expect((await chat('m', MASTER_KEY)).headers.get('x-sluice-cost-usd')).toMatch(/^0\.0+[1-9]/);
  await eventually(async () =>
    expect(await postgres.query('select model from sluice.requests')).toEqual([{ model: 'm' }]),
  );
  const page = await (await fetch('http://127.0.0.1:4000/metrics')).text();
  expect(page).toContain('sluice_store_up{store="valkey"} 1');
  expect(page).toContain('sluice_workers_serving 2');
}, 120_000);

test("the compose file's gateway and fake provider answer together", async () => {
  const { services } = JSON.parse(run('docker-compose', ['--env-file', '/dev/null', 'config', '--format', 'json']));
  const hosts = join(scratch({ hosts: '127.0.0.1 fake-provider\n' }), 'hosts');
  for (const { entrypoint, command, environment = {}, volumes = [] } of [services['fake-provider'], services.gateway]) {
    const mounts = volumes.map(({ type, source, target, read_only }: any) => ({
      from: type === 'bind' ? source : volume(1000),
      to: target,
      readOnly: read_only,
    }));
    startContainer({
      command: [...(entrypoint ?? IMAGE.entrypoint), ...(command ?? IMAGE.cmd)],
      env: environment,
      mounts: [...mounts, { from: hosts, to: '/etc/hosts', readOnly: true }],
    });
  }
  await eventually(async () => expect(await statusOf('/health/ready')).toBe(200), 40_000);
  const check = services['fake-provider'].healthcheck.test.slice(1);
  expect(await exec({ command: [], env: {} }, ...check)).toMatchObject({ code: 0 });
  expect(await (await chat('demo', services.gateway.environment.SLUICE_MASTER_KEY)).text()).toContain(
    'Hello from the fake',
  );
}, 60_000);
