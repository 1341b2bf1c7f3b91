import { generateKeyPairSync } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { freePort } from '../../apps/bench/src/free-port';
import { Process, ROOT, scratch } from '../support/gateway';
import { eventually } from '../support/wait';
import { CHART, EVERYTHING, HA, run, valuesFlags } from './tools';

let env: { KUBECONFIG: string };
let serial = 0;

const kubectl = (args: string[], input?: object) =>
  run('kubectl', ['--warnings-as-errors', ...args], { env, input: input && JSON.stringify(input) });

/** A real API server on etcd. It has no nodes and no controllers, so it admits pods and never runs one. */
beforeAll(async () => {
  const [client, peer, port] = [await freePort(), await freePort(), await freePort()];
  const folder = scratch({
    'tokens.csv': 'token-for-tests,admin,1,system:masters\n',
    'signing.pem': generateKeyPairSync('rsa', { modulusLength: 2048 }).privateKey.export({
      type: 'pkcs1',
      format: 'pem',
    }),
    kubeconfig: JSON.stringify({
      'current-context': 'test',
      contexts: [{ name: 'test', context: { cluster: 'test', user: 'admin' } }],
      clusters: [
        { name: 'test', cluster: { server: `https://127.0.0.1:${port}`, 'certificate-authority': 'apiserver.crt' } },
      ],
      users: [{ name: 'admin', user: { token: 'token-for-tests' } }],
    }),
  });
  env = { KUBECONFIG: join(folder, 'kubeconfig') };
  const start = (program: string, flags: Record<string, string | number>) =>
    new Process({
      command: [program, ...Object.entries(flags).map(([name, value]) => `--${name}=${value}`)],
      cwd: folder,
      env: { PATH: process.env.PATH },
    });
  const etcd = `http://127.0.0.1:${client}`;
  start('etcd', {
    'listen-client-urls': etcd,
    'advertise-client-urls': etcd,
    'listen-peer-urls': `http://127.0.0.1:${peer}`,
  });
  const server = start('kube-apiserver', {
    'etcd-servers': etcd,
    'bind-address': '127.0.0.1',
    'advertise-address': '127.0.0.1',
    'endpoint-reconciler-type': 'none',
    'secure-port': port,
    'cert-dir': folder,
    'token-auth-file': 'tokens.csv',
    'service-cluster-ip-range': '10.96.0.0/16',
    'service-account-issuer': 'https://kubernetes.default.svc',
    'service-account-key-file': 'signing.pem',
    'service-account-signing-key-file': 'signing.pem',
  });
  await eventually(() => expect(kubectl(['get', '--raw', '/readyz'])).toBe('ok'), 90_000).catch((error: Error) => {
    throw new Error(`${error.message}\n${server.stderr.slice(-2000)}`);
  });
}, 120_000);

function restrictedNamespace() {
  const name = `test-${serial++}`;
  const labels = {
    'pod-security.kubernetes.io/enforce': 'restricted',
    'pod-security.kubernetes.io/warn': 'restricted',
  };
  kubectl(['create', '-f', '-'], { apiVersion: 'v1', kind: 'Namespace', metadata: { name, labels } });
  return name;
}

/** Pod Security refuses pods and only warns of workloads, so this makes the pod that a controller would. */
function createPod(namespace: string) {
  const [{ spec }] = JSON.parse(kubectl(['-n', namespace, 'get', 'statefulsets,deployments', '-o', 'json'])).items;
  for (const { metadata } of spec.volumeClaimTemplates ?? [])
    spec.template.spec.volumes.push({ name: metadata.name, persistentVolumeClaim: { claimName: 'claim' } });
  const pod = {
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: { ...spec.template.metadata, name: 'pod' },
    spec: spec.template.spec,
  };
  return kubectl(['-n', namespace, 'create', '-f', '-'], pod);
}

const helm = (namespace: string, values: (string | object)[], release = 'sluice') =>
  run('helm', ['upgrade', '--install', release, CHART, '-n', namespace, ...valuesFlags(values)], { env });

const BUILT_IN_ONLY = {
  httpRoute: { enabled: false },
  monitoring: { serviceMonitor: { enabled: false }, alerts: { enabled: false } },
};

test.each([
  ['the default values', []],
  ['the highly available values', [HA]],
  ['every built-in resource', [HA, EVERYTHING, BUILT_IN_ONLY]],
  ['no volume', [HA, { persistence: { enabled: false } }]],
])('a restricted namespace accepts %s', (_name, values) => {
  const namespace = restrictedNamespace();
  const manifest = run('helm', ['template', 'sluice', CHART, ...valuesFlags(values)]);
  run(
    'kubectl',
    [
      '-n',
      namespace,
      'apply',
      '--server-side',
      '--dry-run=server',
      '--validate=strict',
      '--warnings-as-errors',
      '-f',
      '-',
    ],
    { env, input: manifest },
  );
  expect(helm(namespace, values)).toContain('STATUS: deployed');
  expect(createPod(namespace)).toBe('pod/pod created\n');
});

test('and refuses a pod that may gain privileges', () => {
  const namespace = restrictedNamespace();
  helm(namespace, [{ securityContext: { allowPrivilegeEscalation: true } }]);
  expect(() => createPod(namespace)).toThrow(/forbidden: violates PodSecurity "restricted/);
});

test('a release with the longest name can be upgraded to several replicas', () => {
  const [namespace, release] = [restrictedNamespace(), 'a'.repeat(53)];
  helm(namespace, [], release);
  expect(helm(namespace, [HA], release)).toContain('REVISION: 2');
});

test("the docs' kustomization gives the pod its image and its config", () => {
  const [, kustomization] = /# kustomization.yaml\n([^`]*)/.exec(
    readFileSync(join(ROOT, 'docs/kubernetes.md'), 'utf8'),
  )!;
  const [namespace, folder] = [restrictedNamespace(), scratch({ 'sluice.yaml': 'models: {}' })];
  writeFileSync(join(folder, 'kustomization.yaml'), kustomization!.replace('..', relative(folder, ROOT)));
  kubectl(['-n', namespace, 'apply', '-k', folder]);
  const get = (name: string) => JSON.parse(kubectl(['-n', namespace, 'get', name, '-o', 'json']));
  expect(get('configmap/sluice').data).toEqual({ 'sluice.yaml': 'models: {}' });
  expect(get('statefulset/sluice').spec.template.spec.containers[0].image).toMatch(/^example.com\/sluice-gateway:/);
});

test.each(['single', 'ha'])('kubectl apply -k takes deploy/kubernetes/%s', (variant) => {
  const namespace = restrictedNamespace();
  expect(kubectl(['-n', namespace, 'apply', '-k', `deploy/kubernetes/${variant}`])).toContain(
    'statefulset.apps/sluice created',
  );
  expect(createPod(namespace)).toBe('pod/pod created\n');
});
