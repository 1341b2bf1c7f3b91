import { toFile } from 'openai';
import { EMBEDDED } from '../support/deployment';
import { startOn, tenant } from '../support/fake-deployment';
import { Gateway, body, refusal, runToEnd, scratch } from '../support/gateway';
import { MountedSecret } from '../support/mounted-secret';
import { FLAWLESS_ROTATION, keyNumber, rotateUnderLoad } from '../support/rotation';
import { Upstream, answer, inTurn, status } from '../support/upstream';
import { eventually, gate } from '../support/wait';
import { failure, json } from '../support/wire';

let upstream: Upstream;

beforeAll(async () => {
  upstream = await Upstream.start();
});

async function start(settings: object = {}, names = ['p']) {
  const secret = new MountedSecret({ key: keyNumber(0) });
  const providers = Object.fromEntries(
    names.map((name) => [name, upstream.provider(name, { api_key: secret.reference('key') })]),
  );
  const models = { '*': { strategy: 'weighted', targets: names.map((provider) => ({ provider })) } };
  return { secret, gateway: await Gateway.start({ config: { settings, providers, models } }) };
}

const logged = (gateway: Gateway, pattern: RegExp, count = 1) =>
  eventually(() => expect(gateway.logs().filter(({ msg }) => pattern.test(msg))).toHaveLength(count));

test("a provider's key is rotated under load with no failed request", async () => {
  const { gateway, secret } = await start();
  expect(await rotateUnderLoad(gateway, upstream, secret)).toMatchObject(FLAWLESS_ROTATION);
  expect(gateway.stdout + gateway.stderr).not.toContain('key-number');
});

test('a request that retries after a rotation sends the new key, and the breaker of the old key is forgotten', async () => {
  const { gateway, secret } = await start({ breaker_failures: 2, breaker_cooldown: '10m' });
  const { open, opened } = gate();
  const retrying = upstream.lane(inTurn((response) => opened.then(() => json(response, failure('late'), 500)), answer));
  const pending = gateway.chat(retrying.model);
  const revoked = upstream.lane((response, call) =>
    (call.headers.authorization!.endsWith(keyNumber(0)) ? status(401) : answer)(response, call),
  );
  await eventually(async () => {
    await gateway.chat(revoked.model);
    expect(gateway.stdout).toContain('is now open');
    expect(retrying.calls).toHaveLength(1);
  });
  secret.publish({ key: keyNumber(1) });
  await logged(gateway, /was reloaded/);
  open();
  expect([(await pending).status, (await gateway.chat(revoked.model)).status]).toEqual([200, 200]);
  expect(retrying.calls.map(({ headers }) => headers.authorization)).toEqual(
    [0, 1].map((n) => `Bearer ${keyNumber(n)}`),
  );
});

test('conversations stay with their targets through a rotation', async () => {
  const { gateway, secret } = await start({}, ['a', 'b', 'c']);
  const targets = () =>
    Promise.all(
      [...'0123456789'].map(async (id) => {
        const reply = await body(gateway.chat('m', {}, { headers: { 'x-sluice-conversation': id } }));
        return reply.choices[0].message.content;
      }),
    );
  const before = await targets();
  expect(new Set(before).size).toBeGreaterThan(1);
  secret.publish({ key: keyNumber(1) });
  await logged(gateway, /was reloaded/);
  expect(await targets()).toEqual(before);
});

test('files, stored responses and cache entries outlive a rotation', async () => {
  const secret = new MountedSecret({ token: 'first' });
  const { d } = await startOn(EMBEDDED, (a) => ({
    config: {
      providers: { a: { ...a.config, headers: { 'x-token': secret.reference('token') } } },
      models: { m: { targets: [{ provider: 'a', model: 'gpt-4o' }], cache: true } },
    },
  }));
  const { openai } = await tenant(d);
  const ask = () => openai.responses.create({ model: 'm', input: 'Hi' });
  const response = await ask();
  const file = await openai.files.create({ file: await toFile(Buffer.from('text'), 'a.pdf'), purpose: 'user_data' });
  secret.publish({ token: 'second' });
  await logged(d.first, /was reloaded/);
  const after = await Promise.all([ask(), openai.responses.retrieve(response.id), openai.files.retrieve(file.id)]);
  expect(after.map(({ id }) => id)).toEqual([response.id, response.id, file.id]);
});

test('a missing or invalid file keeps the old secret until the file is repaired', async () => {
  const secret = new MountedSecret({ key: keyNumber(0) });
  const env = { SLUICE_KEYS: `app: { key: '${secret.reference('key')}' }` };
  const gateway = await Gateway.start({ config: upstream.config, env });
  const chat = (n: number) => gateway.chat('m', {}, { headers: { authorization: `Bearer ${keyNumber(n)}` } });
  secret.publish({});
  await logged(gateway, /SLUICE_KEYS:1: app.key: the file .* does not exist/);
  secret.publish({ key: `${keyNumber(1)} and a note` });
  await logged(gateway, /app.key: expected/);
  expect((await chat(0)).status).toBe(200);
  expect(await gateway.metric('sluice_config_reloads_total', { outcome: 'error' })).toBe(2);
  secret.publish({ key: keyNumber(1) });
  await logged(gateway, /was reloaded/);
  expect((await chat(1)).status).toBe(200);
  expect(await refusal(chat(0))).toMatchObject({ status: 401 });
  expect(gateway.stdout + gateway.stderr).not.toContain('key-number');
});

test('a setting that applies only at the start says so when its file changes', async () => {
  const secret = new MountedSecret({ origin: 'https://a.example.com' });
  const settings = { cors_origins: secret.reference('origin') };
  const gateway = await Gateway.start({ config: { ...upstream.config, settings } });
  secret.publish({ origin: 'https://b.example.com' });
  await logged(gateway, /settings.cors_origins has changed, and takes effect at the next start/);
});

test('a secret in the wrong field is not printed', async () => {
  const config = { ...upstream.config, settings: { request_timeout: '${file:key}' } };
  const { code, stderr } = await runToEnd({ config, args: ['check'], cwd: scratch({ key: keyNumber(0) }) });
  expect(code).toBe(1);
  expect(stderr).toMatch(/request_timeout: expected .*, not "\[from a file\]"/);
});
