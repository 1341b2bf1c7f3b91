import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { join } from 'node:path';
import { AWS_KEYS, Fleet, target } from '../support/fleet';
import { Gateway, refusal, runToEnd, scratch } from '../support/gateway';
import { listen } from '../support/upstream';
import { eventually } from '../support/wait';
import { json } from '../support/wire';

let fleet: Fleet;
beforeAll(async () => (fleet = await Fleet.providersOnly()));

/** Whatever else a test sets, no library may go looking for a cloud's metadata server. */
const NO_CLOUD = {
  AWS_EC2_METADATA_DISABLED: 'true',
  METADATA_SERVER_DETECTION: 'none',
  AZURE_TOKEN_CREDENTIALS: 'EnvironmentCredential',
};

async function tokenServer(answer: (response: ServerResponse, request: IncomingMessage) => unknown) {
  const asked: { url: string; body: string; headers: IncomingMessage['headers'] }[] = [];
  const server = createServer((request, response) => {
    void request.toArray().then((pieces) => {
      asked.push({ url: request.url!, body: Buffer.concat(pieces).toString(), headers: request.headers });
      answer(response, request);
    });
  });
  const host = `127.0.0.1:${await listen(server)}`;
  return { host, url: `http://${host}`, asked };
}

function start(kind: string, settings: object, env: Record<string, string> = {}) {
  const { type, base_url, region, project, api } = fleet.providers[kind];
  const config = {
    providers: { [kind]: { type, base_url, region, project, api, ...settings } },
    models: { m: { targets: [target(kind)] } },
  };
  return Gateway.start({ config, env: { HOME: scratch(), ...NO_CLOUD, ...env } });
}

/** Several requests at once and one more, so that a token that is fetched for each would show. */
async function expectServed(gateway: Gateway) {
  const replies = [
    ...(await Promise.all([gateway.chat('m'), gateway.chat('m', { stream: true })])),
    await gateway.chat('m'),
  ];
  expect(replies.map(({ status }) => status)).toEqual([200, 200, 200]);
}

describe('AWS', () => {
  const ROLE = 'arn:aws:iam::123456789012:role/bedrock';
  const sts = (action: string, lifetime = 3_600_000) =>
    tokenServer((response) => {
      const keys = `<AccessKeyId>${AWS_KEYS.accessKeyId}</AccessKeyId><SecretAccessKey>${AWS_KEYS.secretAccessKey}</SecretAccessKey>`;
      const credentials = `<Credentials>${keys}<Expiration>${new Date(Date.now() + lifetime).toISOString()}</Expiration></Credentials>`;
      response.end(`<${action}Response><${action}Result>${credentials}</${action}Result></${action}Response>`);
    });

  test('a bearer key', async () => {
    await expectServed(await start('bedrock', { api_key: 'key-of-bedrock-0123456789' }));
    expect(fleet.last.headers.authorization).toBe('Bearer key-of-bedrock-0123456789');
  });

  test("the chain's variables", async () => {
    await expectServed(
      await start(
        'bedrock',
        {},
        { AWS_ACCESS_KEY_ID: AWS_KEYS.accessKeyId, AWS_SECRET_ACCESS_KEY: AWS_KEYS.secretAccessKey },
      ),
    );
    expect(fleet.last.headers.authorization).toMatch(
      /^AWS4-HMAC-SHA256 Credential=AKIDFORTESTS0001\/\d{8}\/us-east-1\/bedrock\//,
    );
  });

  test('a profile', async () => {
    const folder = scratch({
      keys: `[team]\naws_access_key_id=${AWS_KEYS.accessKeyId}\naws_secret_access_key=${AWS_KEYS.secretAccessKey}\n`,
    });
    await expectServed(
      await start('bedrock', { profile: 'team' }, { AWS_SHARED_CREDENTIALS_FILE: join(folder, 'keys') }),
    );
  });

  test("a Kubernetes service account's token (IRSA)", async () => {
    const { url, asked } = await sts('AssumeRoleWithWebIdentity');
    const env = {
      AWS_ROLE_ARN: ROLE,
      AWS_WEB_IDENTITY_TOKEN_FILE: join(scratch({ token: 'pod-token' }), 'token'),
      AWS_ENDPOINT_URL_STS: url,
    };
    await expectServed(await start('bedrock', {}, env));
    expect(asked).toMatchObject([{ body: expect.stringContaining('WebIdentityToken=pod-token') }]);
  });

  test.each([
    [3_600_000, 1],
    [10_000, 2],
  ])('an assumed role whose keys last %i ms is assumed at least %i times', async (lifetime, times) => {
    const { url, asked } = await sts('AssumeRole', lifetime);
    const settings = {
      access_key_id: 'AKIDOTHER',
      secret_access_key: 'another-secret',
      role_arn: ROLE,
      external_id: 'tenant-1',
    };
    await expectServed(await start('bedrock', settings, { AWS_ENDPOINT_URL_STS: url }));
    expect(Math.min(asked.length, 2)).toBe(times);
    expect(asked[0]).toMatchObject({
      body: expect.stringContaining('ExternalId=tenant-1'),
      headers: { authorization: expect.stringContaining('AKIDOTHER') },
    });
  });

  test('a wrong secret is our fault, and is not shown', async () => {
    const gateway = await start('bedrock', {
      access_key_id: AWS_KEYS.accessKeyId,
      secret_access_key: 'the-wrong-secret',
    });
    expect(await refusal(gateway.chat('m'))).toMatchObject({ status: 502, code: 'provider_auth_failed' });
    expect(gateway.stdout + gateway.stderr).not.toContain('the-wrong-secret');
  });

  test('no credentials at all is a 502, and the log says why', async () => {
    const gateway = await start('bedrock', {});
    expect(await refusal(gateway.chat('m'))).toMatchObject({
      status: 502,
      message: expect.stringContaining('could not get credentials'),
    });
    await eventually(() => expect(gateway.stdout).toContain('Could not load credentials'));
  });

  test('a token server that hangs is given up', async () => {
    const { url } = await tokenServer(() => undefined);
    const settings = { access_key_id: 'AKIDOTHER', secret_access_key: 'another-secret', role_arn: ROLE };
    const gateway = await start('bedrock', settings, { AWS_ENDPOINT_URL_STS: url, SLUICE_CONNECT_TIMEOUT: '1s' });
    expect(await refusal(gateway.chat('m'))).toMatchObject({ status: 502, code: 'provider_auth_failed' });
    await gateway.expectIdle();
  });
});

describe('Google', () => {
  const token = (kind: string) => ({
    access_token: `key-of-${kind}-0123456789`,
    token_type: 'Bearer',
    expires_in: 3600,
  });

  test.each(['vertex-gemini', 'vertex-claude'])('a federated identity in a file serves %s', async (kind) => {
    const { url, asked } = await tokenServer((response) => json(response, token(kind)));
    const folder = scratch({ subject: 'pod-token' });
    const account = {
      type: 'external_account',
      audience: '//iam.googleapis.com/projects/1/locations/global/workloadIdentityPools/p/providers/k',
      subject_token_type: 'urn:ietf:params:oauth:token-type:jwt',
      token_url: `${url}/v1/token`,
      credential_source: { file: join(folder, 'subject') },
    };
    const file = join(scratch({ account: JSON.stringify(account) }), 'account');
    await expectServed(
      await (kind === 'vertex-gemini'
        ? start(kind, { credentials_file: file })
        : start(kind, {}, { GOOGLE_APPLICATION_CREDENTIALS: file })),
    );
    expect(asked).toMatchObject([{ body: expect.stringMatching(/cloud-platform.*pod-token/) }]);
  });

  test("a cluster's metadata server", async () => {
    const { host, asked } = await tokenServer((response, request) =>
      request.url!.includes('/token')
        ? json(response, token('vertex-gemini'), 200, { 'metadata-flavor': 'Google' })
        : response.writeHead(404, { 'metadata-flavor': 'Google' }).end(),
    );
    await expectServed(
      await start('vertex-gemini', {}, { GCE_METADATA_HOST: host, METADATA_SERVER_DETECTION: 'assume-present' }),
    );
    expect(asked.filter(({ url }) => url.includes('/token'))).toHaveLength(1);
  });

  test('a damaged key file is not quoted in the log', async () => {
    const file = join(scratch({ account: '{"private_key": top-secret-material' }), 'account');
    const gateway = await start('vertex-gemini', {}, { GOOGLE_APPLICATION_CREDENTIALS: file });
    await gateway.record(await gateway.chat('m'));
    expect(gateway.stdout).toContain('could not get credentials');
    expect(gateway.stdout).not.toContain('top-secret');
  });
});

test('Azure without a key uses an Entra token, here from a managed identity', async () => {
  const { url, asked } = await tokenServer((response) =>
    json(response, {
      access_token: 'key-of-azure-0123456789',
      expires_on: `${Math.floor(Date.now() / 1000) + 86_400}`,
    }),
  );
  await expectServed(
    await start(
      'azure',
      {},
      { AZURE_TOKEN_CREDENTIALS: 'ManagedIdentityCredential', IDENTITY_ENDPOINT: `${url}/token`, IDENTITY_HEADER: 'h' },
    ),
  );
  expect(asked).toMatchObject([{ url: expect.stringContaining('cognitiveservices.azure.com') }]);
});

test("no cloud's library is loaded until a request needs it", async () => {
  const hook = `process.on('SIGUSR2', () => console.log('LOADED', Object.keys(require.cache).filter((file) => /@aws-sdk|@smithy|@azure|google-auth|gpt-tokenizer/.test(file)).length));`;
  const config = {
    providers: { ...fleet.providers, entra: { type: 'azure', base_url: fleet.providers.azure.base_url } },
    models: { m: { targets: [target('anthropic')] }, b: { targets: [target('bedrock')] } },
  };
  const gateway = await Gateway.start({
    config,
    env: { ...NO_CLOUD, NODE_OPTIONS: `--require ${join(scratch({ 'hook.js': hook }), 'hook.js')}` },
  });
  for (const [model, loaded] of [
    ['m', /LOADED 0/],
    ['b', /LOADED [1-9]/],
  ] as const) {
    await gateway.chat(model);
    gateway.child.kill('SIGUSR2');
    await eventually(() => expect(gateway.stdout).toMatch(loaded));
  }
});

describe('configuration', () => {
  test("variables alone enable each vendor, and a cloud's own do not", async () => {
    const env = { ANTHROPIC_API_KEY: 'a', GEMINI_API_KEY: 'g', VERTEX_PROJECT: 'acme', BEDROCK_REGION: 'eu-west-1' };
    const { stdout } = await runToEnd({ args: ['check'], env });
    for (const url of [
      'api.anthropic.com;',
      'generativelanguage.googleapis.com;',
      '//aiplatform.googleapis.com;',
      'bedrock-runtime.eu-west-1.amazonaws.com;',
    ])
      expect(stdout).toContain(url);
    expect(
      (await runToEnd({ args: ['check'], env: { AWS_REGION: 'eu-west-1', GOOGLE_CLOUD_PROJECT: 'acme' } })).stdout,
    ).toContain('No provider');
  });

  test('what is valid and will not work gets a warning', async () => {
    const providers = { v: { type: 'vertex', project: 'acme', api_key: 'k' } };
    const targets = [
      { provider: 'v', model: 'claude-opus-4-5' },
      { provider: 'v', rules: { like: 'cluade' } },
      { provider: 'v', rules: { like: 'gemini-2.5-pro' } },
    ];
    const { code, stderr } = await runToEnd({ args: ['check'], config: { providers, models: { m: { targets } } } });
    expect([code, stderr.trim().split('\n')]).toEqual([
      0,
      [expect.stringContaining('takes no API key'), expect.stringContaining('"cluade"')],
    ]);
  });

  test('each mistake is named', async () => {
    const providers = {
      a: { type: 'vertex' },
      b: { type: 'bedrock', base_url: 'http://127.0.0.1:1', access_key_id: 'x' },
      c: {
        type: 'anthropic',
        api_key: 'k',
        api: 'chat',
        role_arn: 'arn:aws:iam::1:role/x',
        base_url: 'http://127.0.0.1:1/v1/messages',
      },
      d: { type: 'bedrock', region: 'us-east-1', api_key: 'k', profile: 'p' },
    };
    const models = { m: { targets: [{ provider: 'd', rules: { reasonning: 'none', efforts: ['huge'] } }] } };
    const { code, stderr } = await runToEnd({ args: ['check'], config: { providers, models } });
    expect(code).toBe(1);
    for (const problem of [
      'a.project: missing',
      'b.region: missing',
      'b.secret_access_key: missing',
      'c.api: anthropic speaks',
      'c.role_arn: only bedrock',
      'without /v1/messages',
      'd.profile: cannot',
      'Did you mean "reasoning"',
      'efforts: expected a list',
    ]) {
      expect(stderr).toContain(problem);
    }
  });
});
