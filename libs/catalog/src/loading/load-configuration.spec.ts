import type { Vendor } from '../snapshot';
import { loadConfiguration } from './load-configuration';

const vendors = new Map<string, Vendor>([
  ['openai', { baseUrl: 'https://openai.test/v1', variablePrefix: 'OPENAI' }],
  ['azure', { variablePrefix: 'AZURE_OPENAI' }],
  ['oracle', { baseUrl: 'https://{region}.oracle.test', variablePrefix: 'ORACLE' }],
]);

const load = (file: string | undefined, environment = {}, flags = {}) => {
  const loaded = loadConfiguration({ flags, vendors }, { SLUICE_CONFIG_INLINE: file, ...environment });
  return { ...loaded, ...loaded.config, ...loaded.catalog };
};

const PROVIDERS = 'providers:\n  p: { type: openai, api_key: sk-1 }\n';
const MODELS = 'models:\n  m: { targets: [{ provider: p }] }\n';
const withProvider = (fields: string) => `providers:\n  p: { ${fields} }\n${MODELS}`;
const withModel = (fields: string) => `${PROVIDERS}models:\n  m: { targets: [{ provider: p }], ${fields} }\n`;
const withTarget = (fields: string) => `${PROVIDERS}models:\n  m:\n    targets:\n      - { ${fields} }\n`;

test('flags beat variables, which beat the file, and a blank variable is unset', () => {
  const file = `settings: { port: 1, host: file, max_attempts: 7 }\n${PROVIDERS}${MODELS}`;
  const { settings, models } = load(file, { PORT: '2', HOST: 'variable', SLUICE_MAX_ATTEMPTS: ' ' }, { port: '3' });
  expect([settings.port, settings.host, models[0]!.maxAttempts]).toEqual([3, 'variable', 7]);
});

test('the defaults are those promised', () => {
  expect(load(PROVIDERS + MODELS).settings).toMatchObject({
    host: '127.0.0.1',
    port: 4000,
    dataDir: '.sluice',
    requestTimeout: 600_000,
    streamIdleTimeout: 300_000,
    maxBodySize: 32 * 2 ** 20,
    maxInFlight: 10_000,
    drainDelay: 0,
  });
});

test('scalars keep their spelling, and anchors merge', () => {
  const { models, providers } = load(`
x-base: &base { type: azure, base_url: "https://a.test" }
providers:
  p: { <<: *base, api_key: 007, api_version: 2024-10-21, http2: yes }
models:
  3.10: { targets: [{ provider: p, model: 1e3 }], fallbacks: __proto__ }
  __proto__: { targets: [{ provider: p, weight: "2" }] }
`);
  expect([providers[0]!.apiKey!.reveal(), providers[0]!.apiVersion, providers[0]!.http2]).toEqual([
    '007',
    '2024-10-21',
    true,
  ]);
  expect(models.map(({ name, strategy, targets }) => [name, strategy, targets[0]!.model])).toEqual([
    ['3.10', 'ordered', '1e3'],
    ['__proto__', 'weighted', '__proto__'],
  ]);
});

test('a variable is only ever text, and is not expanded again', () => {
  const file = withTarget('provider: p, model: "${NAME} ${UNSET:-x} $${LITERAL}"');
  expect(load(file, { NAME: '", weight: $& ${OTHER}' }).models[0]!.targets[0]!.model).toBe(
    '", weight: $& ${OTHER} x ${LITERAL}',
  );
});

test('vendor variables count only when the file declares no provider', () => {
  const environment = {
    OPENAI_API_KEY: 'sk-1\n',
    AZURE_OPENAI_ENDPOINT: 'https://a.test',
    ORACLE_API_KEY: 'k',
    ORACLE_REGION: 'r-1',
  };
  const names = (file?: string) => load(file, environment).models.map(({ name }) => name);
  expect(names()).toEqual(['openai/*', 'azure/*', 'oracle/*']);
  expect(names('models: { m: { targets: [{ provider: openai }] } }')).toEqual(['m', 'openai/*', 'azure/*', 'oracle/*']);
  expect(names(PROVIDERS + MODELS)).toEqual(['m']);
  expect(load(undefined, environment).providers[2]!.baseUrl).toBe('https://r-1.oracle.test');
  expect(() => load(undefined, { AZURE_OPENAI_API_KEY: 'k' })).toThrow(/^AZURE_OPENAI_ENDPOINT: missing/);
});

test('unknown variables are warned of, but not service links, or those that the file or a client reads', () => {
  const environment = {
    SLUICE_PORT: '80',
    SLUICE_MASTERKEY: 'x',
    SLUICE_MINE: 'k',
    SLUICE_API_KEY: 'k',
    SLUICE_SERVICE_HOST: '192.0.2.1',
    SLUICE_PORT_80_TCP_PROTO: 'tcp',
    SLUICE_DB_PORT: 'tcp://192.0.2.1:5432',
  };
  expect(load(withProvider('type: openai, api_key: "${SLUICE_MINE}"'), environment).warnings).toEqual([
    'SLUICE_PORT is not a setting and is ignored. The nearest is PORT.',
    'SLUICE_MASTERKEY is not a setting and is ignored. The nearest is SLUICE_MASTER_KEY.',
  ]);
});

const bomb = [...'abcdefgh']
  .map(
    (name, i, all) =>
      `x-${name}: &${name} [${Array(9)
        .fill(i ? `*${all[i - 1]}` : 'x')
        .join()}]`,
  )
  .join('\n');

test.each<[string, string | RegExp]>([
  ['provider: {}', ':1: provider: unknown key. Did you mean "providers"?'],
  ['- a', ':1: expected a mapping'],
  ['# nothing', ': is empty'],
  ['a: 1\n---\nb: 2', 'more than one document'],
  ['providers:\n\tp: x', ':2: not valid YAML or JSON'],
  [`${PROVIDERS}${MODELS}  m: {}`, ':5: "m" appears twice'],
  [bomb, /alias|1000000 values/],
  ['x-a: &a [*a]', '32 levels'],
  [PROVIDERS, 'models: missing'],
  ['// mine\n{}', ':1: a comment starts with #'],
  ['providers:\n  p:\u00a0{}', ':2: there is a non-breaking space'],
  ...['$KEY', 'os.environ/KEY', '\\"key'].map((key): [string, string] => [
    withProvider(`type: openai, api_key: "${key}"`),
    "a variable's name",
  ]),
  [`settings:\n  request_timeout: 30\n${PROVIDERS}${MODELS}`, ':2: settings.request_timeout: expected a duration'],
  [withProvider('type: openai, api_key: ${KEY}'), 'put quotes around "${NAME}"'],
  [withProvider('type: openai, api_key: "${KEY}"'), ':2: providers.p.api_key: the variable KEY is not set'],
  [withProvider('type: openai, api_key: "${KEY"'), 'expected ${NAME}'],
  [withProvider('type: opnai'), 'unknown type "opnai". Did you mean "openai"?'],
  [withProvider('type: openai'), 'api_key: missing'],
  [withProvider('type: oracle, api_key: k'), 'region: missing'],
  [withProvider('type: openai, apikey: k'), 'Did you mean "api_key"?'],
  [withProvider('type: openai, base_url: "localhost:8000"'), 'base_url: expected a URL'],
  [withProvider('type: openai, base_url: "http://a.test/v1/chat/completions"'), 'without /chat/completions'],
  [withProvider('type: openai, headers: { Host: x }'), 'headers.Host: the gateway sets this header'],
  [withProvider('type: openai, headers: { a: "x\\ny" }'), 'headers.a: expected one line'],
  [withProvider('type: openai, api_key: k, ca_file: /no/such.pem'), 'ca_file: /no/such.pem: cannot be read'],
  [withProvider(`type: openai, api_key: k, ca_file: "${__filename}"`), 'expected certificates in PEM'],
  [
    withModel('strategy: random'),
    'expected one of ordered, weighted, least-busy, lowest-latency, lowest-cost, not "random"',
  ],
  [withModel('fallbacks: [n]'), ':4: models.m.fallbacks[0]: unknown model "n"'],
  [withModel('fallbacks: [m]'), 'cannot fall back to itself'],
  [withModel('aliases: [m]'), 'already names a model'],
  [withTarget('provider: q'), ':6: models.m.targets[0].provider: unknown provider "q"'],
  [withTarget('provider: p, model: "*"'), 'more stars'],
  [withTarget('provider: p, weight: -1'), 'weight: expected a number'],
  [withTarget('provider: p, price: { input: "0,15" }'), 'price.input: expected a number'],
  [`${withTarget('provider: p, weight: 2')}    strategy: ordered`, 'ordered takes no weights'],
])('the error in case %# names its location and cause', (file, message) => {
  expect(() => load(file)).toThrow(message);
});

test.each([
  'type: openai, api_key: "hunter2 x"',
  'type: openai, api_key: "hunter2',
  'type: openai, api_key: hunter2: x',
  'type: openai, api_key: *hunter2',
  'type: openai, api_key: !hunter2 x',
  'type: openai, base_url: "https://me:hunter2@a.test"',
  'type: openai, headers: hunter2',
])('the error for %s does not quote the secret', (fields) => {
  expect(() => load(withProvider(fields))).toThrow(/^(?!.*hunter2).+/s);
});

test('all errors are reported at once', () => {
  expect(() => load(withModel('fallbacks: [n], strateggy: x'), { PORT: '1e9', SLUICE_LOG_LEVEL: 'loud' })).toThrow(
    /^PORT: .*\nSLUICE_LOG_LEVEL: .*\n.*strateggy.*\n.*unknown model/,
  );
});

test("a base URL in a variable is never passed over in silence for the vendor's own", () => {
  const environment = { OPENAI_API_KEY: 'k', OPENAI_API_BASE: 'http://local.test/v1' };
  expect(load(undefined, environment).providers[0]!.baseUrl).toBe('http://local.test/v1');
  expect(load(PROVIDERS + MODELS, environment).warnings).toEqual([
    expect.stringContaining('OPENAI_API_BASE is ignored by the provider "p"'),
  ]);
});
