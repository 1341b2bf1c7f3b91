import { readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { HTTPRoute } from '@kubernetes-models/gateway-api/gateway.networking.k8s.io/v1';
import { PrometheusRule, ServiceMonitor } from '@kubernetes-models/prometheus-operator/monitoring.coreos.com/v1';
import { parse } from 'yaml';
import { EndpointRoutes } from '../../libs/inference/src/endpoints/endpoint-routes';
import { Conversations } from '../../libs/inference/src/history/conversations';
import { Gateway, ROOT } from '../support/gateway';
import { CHART, EVERYTHING, HA, render, run, valuesFlags } from './tools';

const read = (file: string) => readFileSync(join(ROOT, file), 'utf8');
const everything = render(HA, EVERYTHING);

test('the chart passes its lint, and the plain manifests are current', () => {
  for (const values of [[], [HA], [HA, EVERYTHING]])
    expect(run('helm', ['lint', '--strict', CHART, ...valuesFlags(values)])).toContain('0 chart(s) failed');
  expect(run('node', ['scripts/manifests.mjs', '--check'])).toBe('');
});

test("the chart and the compose file have the package's version", () => {
  const { version } = JSON.parse(read('package.json'));
  expect(parse(read('deploy/chart/Chart.yaml'))).toMatchObject({ version, appVersion: version });
  expect(read('docker-compose.yml')).toContain(`image: sluice-gateway:${version}\n`);
});

test('the default is one replica on a volume', () => {
  const { all, find } = render();
  expect(all.map(({ kind }) => kind)).toEqual(['ServiceAccount', 'ConfigMap', 'Service', 'Service', 'StatefulSet']);
  expect(find('StatefulSet').spec).toMatchObject({
    replicas: 1,
    volumeClaimTemplates: [{ metadata: { name: 'data' } }],
  });
});

test('with a TLS secret the pods serve HTTPS, and all that connects to them speaks it', () => {
  const { pod, find } = render(HA, EVERYTHING, { tls: { secret: 'sluice-tls', serverName: 'sluice.example.com' } });
  const [{ startupProbe, livenessProbe, readinessProbe, env, volumeMounts }] = pod.containers;
  for (const { httpGet } of [startupProbe, livenessProbe, readinessProbe]) expect(httpGet.scheme).toBe('HTTPS');
  expect(env).toContainEqual({ name: 'SLUICE_TLS_KEY_FILE', value: '/etc/sluice-tls/tls.key' });
  expect(volumeMounts).toContainEqual({ name: 'tls', mountPath: '/etc/sluice-tls', readOnly: true });
  expect(pod.volumes).toContainEqual({ name: 'tls', secret: { secretName: 'sluice-tls' } });
  expect(find('Ingress').metadata.annotations['nginx.ingress.kubernetes.io/backend-protocol']).toBe('HTTPS');
  expect(find('ServiceMonitor').spec.endpoints[0]).toMatchObject({ scheme: 'https' });
  new ServiceMonitor(find('ServiceMonitor')).validate();
  expect(() => render({ env: { SSL_CERTFILE_PATH: '/tls.crt' } })).toThrow('use tls.secret');
});

test('every template is covered by these tests', () => {
  const text = run('helm', ['template', 'sluice', CHART, ...valuesFlags([HA, EVERYTHING])]);
  const templates = readdirSync(join(CHART, 'templates')).filter((name) => name.endsWith('.yaml'));
  expect(templates.filter((name) => !text.includes(`templates/${name}`))).toEqual(['checks.yaml']);
});

test.each([
  [{ replicas: 2 }, 'needs PostgreSQL and Valkey'],
  [{ replicas: 2, database: { secret: 'a' } }, 'needs PostgreSQL and Valkey'],
  [{ replicas: 2, valkey: { secret: 'a' } }, 'needs PostgreSQL and Valkey'],
  [{ workers: 'auto', database: { secret: 'a' } }, 'More than one worker needs'],
  [{ workers: 'many' }, 'workers'],
  [{ autoscaling: { enabled: true } }, 'needs PostgreSQL and Valkey'],
  [{ persistence: { enabled: false }, database: { secret: 'a' } }, 'Without a volume'],
  [{ autoscaling: { minReplicas: 11 } }, 'minReplicas is above'],
  [{ config: { teams: {} }, existingConfigMap: 'mine' }, 'Keep one'],
  [{ httpRoute: { enabled: true } }, 'must name a Gateway'],
  [{ env: { SLUICE_DRAIN_TIMEOUT: '10m' } }, 'use shutdown.timeoutSeconds'],
  [{ extraEnv: [{ name: 'DATABASE_URL', value: 'x' }] }, 'use database.secret'],
  [{ config: { settings: { drain_delay: '1s' } } }, 'use shutdown.delaySeconds'],
  [{ config: 'settings:\n  port: 80\n' }, 'use service.port'],
  [{ nodeSelector: { spot: true } }, 'nodeSelector'],
  [{ replicaCount: 3 }, 'replicaCount'],
  [{ shutdown: { timeoutSeconds: '60s' } }, 'timeoutSeconds'],
  [{ ingress: { hosts: [] } }, 'hosts'],
])('%j is refused', (values, reason) => {
  expect(() => render(values)).toThrow(reason);
});

test('the grace period covers the whole shutdown', () => {
  const { pod } = render({ shutdown: { delaySeconds: 7, timeoutSeconds: 100, flushSeconds: 20 } });
  expect(pod.terminationGracePeriodSeconds).toBe(132);
  expect(pod.containers[0].env).toEqual(
    expect.arrayContaining([
      { name: 'SLUICE_DRAIN_DELAY', value: '7s' },
      { name: 'SLUICE_DRAIN_TIMEOUT', value: '100s' },
      { name: 'SLUICE_FLUSH_TIMEOUT', value: '20s' },
    ]),
  );
});

test('values arrive as they were written, and a new config restarts nothing', () => {
  expect(everything.pod.containers[0].env).toContainEqual({ name: 'SLUICE_MAX_IN_FLIGHT', value: '1000000' });
  expect(everything.pod.containers[0].image).toBe('example.com/sluice:20261225');
  expect(everything.find('ConfigMap').data['sluice.yaml']).toContain('tpm: 2000000\n');
  const config = '  z: "{{ .Values }}: ${KEY}"\n\n  a: café # <b>\n';
  const changed = render({ config, env: { ODD: '"a": <b>\n& \\n é' } });
  expect(changed.find('ConfigMap').data['sluice.yaml']).toBe(config);
  expect(changed.pod.containers[0].env).toContainEqual({ name: 'ODD', value: '"a": <b>\n& \\n é' });
  expect(render({ config }).find('StatefulSet')).toEqual(render().find('StatefulSet'));
});

test('the routes reach every inference path, and nothing reaches the metrics through them', async () => {
  const ingress = everything.find('Ingress').spec.rules[0].http.paths.map(({ path }: any) => path);
  const { rules } = everything.find('HTTPRoute').spec;
  expect(rules.flatMap(({ matches }: any) => matches).map(({ path }: any) => path.value)).toEqual([
    ...ingress,
    '/admin',
    '/console',
  ]);
  for (const rule of rules) expect(rule.timeouts).toEqual({ request: '0s' });
  const isExposed = (path: string) => ingress.some((prefix: string) => `${path}/`.startsWith(`${prefix}/`));
  const served = new EndpointRoutes(
    ...(Array(7).fill(Conversations.prototype) as ConstructorParameters<typeof EndpointRoutes>),
  )
    .all()
    .map(({ url }) => url);
  expect([...served, '/models', '/v1/models/a'].filter((path) => !isExposed(path))).toEqual([]);
  expect(['/', '/metrics', '/health/live', '/admin/v1/keys', '/console'].filter(isExposed)).toEqual([]);

  // Some proxies match a path as it is written, and pass it on so.
  const gateway = await Gateway.start();
  const statusOf = (path: string) =>
    run('curl', ['-so', '/dev/null', '-w', '%{http_code}', '--path-as-is', gateway.url + path]);
  expect(['/metrics', '/v1/metrics', '/v1/../metrics', '/v1/%2e%2e/metrics', '/v1//metrics'].map(statusOf)).toEqual([
    '200',
    ...Array(4).fill('404'),
  ]);
});

describe("custom resources meet their projects' schemas", () => {
  const models = { HTTPRoute, PrometheusRule, ServiceMonitor };
  test.each(Object.entries(models))('%s', (kind, Model) => {
    const resource = everything.find(kind);
    expect(resource.apiVersion).toBe(Model.apiVersion);
    new Model(resource).validate();
    const spec = { rules: 1, groups: 1, endpoints: 1 };
    expect(() => new Model({ ...resource, spec }).validate()).toThrow();
  });

  test('the monitor selects one Service, and the rules and the dashboard are those in the files', () => {
    const wanted = Object.entries(everything.find('ServiceMonitor').spec.selector.matchLabels);
    const selected = everything.all.filter(
      ({ kind, metadata }) => kind === 'Service' && wanted.every(([name, value]) => metadata.labels[name] === value),
    );
    expect(selected.map(({ metadata }) => metadata.name)).toEqual(['sluice']);
    expect(everything.find('PrometheusRule').spec).toEqual(parse(read('deploy/chart/files/alerts.yaml')));
    const { data } = everything.all.find(({ metadata }) => metadata.name === 'sluice-dashboard');
    expect(JSON.parse(data['sluice.json'])).toEqual(JSON.parse(read('deploy/chart/files/dashboard.json')));
  });
});
