import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ENCRYPTION_KEY, STORED_KEY, contentsOf, storedCatalogContract } from '../contract/stored-catalog';
import { Deployment, EMBEDDED } from '../support/deployment';
import { MASTER_KEY, scratch } from '../support/gateway';
import { Upstream } from '../support/upstream';
import { eventually } from '../support/wait';

describe('the stored catalog in SQLite', () => storedCatalogContract(EMBEDDED));

let upstream: Upstream;
beforeAll(async () => (upstream = await Upstream.start()));

async function store(d: Deployment) {
  const { model } = upstream.lane();
  const provider = await d.admin('POST providers', {
    name: 'own',
    ...upstream.provider('own', { api_key: STORED_KEY }),
  });
  await d.admin('POST models', { name: model, targets: [{ provider: 'own' }] });
  return { model, provider };
}

test('outside production the encryption key is generated when it is first needed, and kept', async () => {
  const d = await Deployment.start(EMBEDDED, {});
  const file = join(d.first.cwd, '.sluice/encryption.key');
  expect(existsSync(file)).toBe(false);
  const { model } = await store(d);
  await d.restart('SIGKILL');
  expect([existsSync(file), await d.outcome(MASTER_KEY, model)]).toEqual([true, 'ok']);
  expect(contentsOf(d.first.cwd)).not.toContain(STORED_KEY);
});

test('in production a credential needs a configured key, and with one no provider need be declared', async () => {
  const env = { NODE_ENV: 'production' };
  const without = await Deployment.start(EMBEDDED, { config: upstream.config, env });
  expect((await store(without)).provider.error.code).toBe('encryption_key_required');
  const d = await Deployment.start(EMBEDDED, { env: { ...env, SLUICE_ENCRYPTION_KEY: ENCRYPTION_KEY } });
  expect((await d.admin('GET models')).data).toEqual([]);
  expect(await d.outcome(MASTER_KEY, (await store(d)).model)).toBe('ok');
});

test('a reload that would break a stored model is refused, and at a start the file wins', async () => {
  const [{ model, order }, shadowed] = [upstream.lane(), upstream.lane()];
  const cwd = scratch();
  const write = (providers: string[], names: string[]) =>
    writeFileSync(
      join(cwd, 'c.json'),
      JSON.stringify({
        providers: Object.fromEntries(providers.map((name) => [name, upstream.provider(name)])),
        models: Object.fromEntries(names.map((name) => [name, { targets: [{ provider: 'a' }] }])),
      }),
    );
  write(['a', 'b', 'c'], ['x']);
  const d = await Deployment.start(EMBEDDED, { cwd, args: ['-c', 'c.json'] });
  await d.admin('POST models', { name: model, targets: [{ provider: 'b' }, { provider: 'c' }] });
  await d.admin('POST models', { name: shadowed.model, targets: [{ provider: 'c' }] });
  write(['a', 'c'], [shadowed.model]);
  await eventually(() => expect(d.first.stdout + d.first.stderr).toMatch(/not reloaded.*break the stored model/s));
  for (const name of [model, shadowed.model]) await d.outcome(MASTER_KEY, name);

  await d.restart('SIGKILL');
  for (const name of [model, shadowed.model]) await d.outcome(MASTER_KEY, name);
  expect([order(), shadowed.order()]).toEqual(['bc', 'ca']);
  expect((await d.admin(`GET models/${model}`)).problem).toContain('unknown provider "b"');
  expect(await d.admin(`GET models/${shadowed.model}`)).toMatchObject({
    source: 'config',
    problem: expect.any(String),
  });
  await d.admin(`DELETE models/${shadowed.model}`);
  expect(await d.admin(`GET models/${shadowed.model}`)).toMatchObject({ source: 'config', problem: null });
});

test("a stored model keeps the guardrails of the file's wildcard, and reports a target that it has lost", async () => {
  const config = {
    providers: { a: upstream.provider('a') },
    guardrails: { leaks: { type: 'pii', action: 'block' } },
    models: { 'a/*': { targets: [{ provider: 'a', model: '*' }], guardrails: ['leaks'] } },
  };
  const d = await Deployment.start(EMBEDDED, { config, env: { SLUICE_ENCRYPTION_KEY: ENCRYPTION_KEY } });
  const { model } = await store(d);
  const targets = ['own', 'a'].map((provider) => ({ provider, model }));
  await d.admin('POST models', { name: 'a/stored', targets });
  const personal = { messages: [{ role: 'user', content: 'Write to ann@example.com' }] };
  expect(await d.outcome(MASTER_KEY, model, personal)).toBe('ok');
  expect(await d.outcome(MASTER_KEY, 'a/stored', personal)).toMatch(/^4\d\d .*guardrail/);

  await d.restart('SIGKILL', undefined, { env: { SLUICE_ENCRYPTION_KEY: 'b2'.repeat(32) } });
  expect(await d.outcome(MASTER_KEY, 'a/stored')).toBe('ok');
  expect((await d.admin('GET models/a%2Fstored')).problem).toContain('the provider "own" has a problem');
});
