import { X509Certificate } from 'node:crypto';
import { createServer } from 'node:https';
import { selfSigned, type Certificate } from '../support/certificates';
import { AWS_KEYS } from '../support/fleet';
import { Gateway, scratch } from '../support/gateway';
import { Upstream, listen } from '../support/upstream';
import { eventually } from '../support/wait';

const NAMES = ['system', 'shared', 'own', 'unknown'] as const;
const servers = {} as Record<(typeof NAMES)[number], Certificate & { origin: string }>;
let exported = 0;

beforeAll(async () => {
  const upstream = await Upstream.start();
  for (const name of NAMES) {
    const certificate = await selfSigned(name, '127.0.0.1');
    const server = createServer(certificate, (request, response) =>
      request.url === '/export' ? response.end(void exported++) : upstream.handle(request, response),
    );
    servers[name] = { ...certificate, origin: `https://127.0.0.1:${await listen(server)}` };
  }
});

/** OpenSSL finds a certificate in a folder by the SHA-1 of its subject, which for this subject is fixed. */
function hashedFolder({ cert }: Certificate) {
  expect(new X509Certificate(cert).subject).toBe('CN=system');
  return scratch({ 'b8314912.0': cert });
}

test.each([
  ['NODE_EXTRA_CA_CERTS', () => ({ NODE_EXTRA_CA_CERTS: servers.system.certFile })],
  ['SSL_CERT_FILE', () => ({ SSL_CERT_FILE: servers.system.certFile })],
  ["OpenSSL's store", () => ({ NODE_OPTIONS: '--use-openssl-ca', SSL_CERT_DIR: hashedFolder(servers.system) })],
])('CA files add to the trust that %s gives, each only where it is named', async (_how, system) => {
  const at = (name: keyof typeof servers, more = {}) => ({
    type: 'openai-compatible',
    base_url: `${servers[name].origin}/a`,
    ...more,
  });
  const ownFile = { ca_file: servers.own.certFile };
  const providers = {
    system: at('system', ownFile),
    shared: at('shared', ownFile),
    own: at('own', ownFile),
    unnamed: at('own'),
    unknown: at('unknown', ownFile),
  };
  const models = Object.fromEntries(Object.keys(providers).map((provider) => [provider, { targets: [{ provider }] }]));
  exported = 0;
  const gateway = await Gateway.start({
    config: { providers, models },
    env: {
      ...system(),
      SLUICE_CA_FILE: servers.shared.certFile,
      SLUICE_MAX_ATTEMPTS: '1',
      SLUICE_EXPORT_WEBHOOK_URL: `${servers.system.origin}/export`,
      SLUICE_WEBHOOK_SECRET: 'a-secret-of-enough-length',
    },
  });
  const statuses = [];
  for (const model of Object.keys(models)) statuses.push((await gateway.chat(model)).status);
  expect(statuses).toEqual([200, 200, 200, 502, 502]);
  await eventually(() => expect(exported).toBeGreaterThan(0), 15_000);
  gateway.child.kill('SIGKILL');
});

test("AWS's library trusts a provider's CA file when it assumes a role", async () => {
  const keys = `<AccessKeyId>${AWS_KEYS.accessKeyId}</AccessKeyId><SecretAccessKey>secret</SecretAccessKey>`;
  const result = `<AssumeRoleResult><Credentials>${keys}</Credentials></AssumeRoleResult>`;
  const signatures: unknown[] = [];
  const server = createServer(servers.own, (request, response) => {
    if (request.url !== '/') signatures.push(request.headers.authorization);
    response.end(`<AssumeRoleResponse>${result}</AssumeRoleResponse>`);
  });
  const origin = `https://127.0.0.1:${await listen(server)}`;
  const role = { access_key_id: 'AKIDOTHER', secret_access_key: 'another-secret', role_arn: 'arn:aws:iam::1:role/r' };
  const aws = { type: 'bedrock', base_url: origin, region: 'us-east-1', ca_file: servers.own.certFile, ...role };
  const gateway = await Gateway.start({
    config: { providers: { aws }, models: { m: { targets: [{ provider: 'aws' }] } } },
    env: { HOME: scratch(), AWS_EC2_METADATA_DISABLED: 'true', AWS_ENDPOINT_URL_STS: origin, SLUICE_MAX_ATTEMPTS: '1' },
  });
  await gateway.chat('m');
  expect(signatures).toEqual([expect.stringContaining(AWS_KEYS.accessKeyId)]);
});
