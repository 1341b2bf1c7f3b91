import { readFileSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Deployment, bearer, type Backend } from '../support/deployment';
import { MASTER_KEY, runToEnd, scratch } from '../support/gateway';
import { Upstream } from '../support/upstream';
import { eventually } from '../support/wait';

export const ENCRYPTION_KEY = 'a1'.repeat(32);
export const STORED_KEY = 'sk-stored-0123456789abcdef';
const HEADER = 'header-secret-0123456789';

/** Returns everything in a folder's files, as text. */
export function contentsOf(folder: string) {
  const files = readdirSync(folder, { recursive: true, encoding: 'utf8' }).map((name) => join(folder, name));
  return files.flatMap((file) => (statSync(file).isFile() ? readFileSync(file, 'latin1') : [])).join('');
}

export function storedCatalogContract(backend: Backend) {
  const secrets = scratch({ key: 'sk-from-a-file-0123456789\n' });
  let upstream: Upstream;
  let d: Deployment;
  let serial = 0;

  beforeAll(async () => {
    upstream = await Upstream.start();
    const config = {
      providers: { a: upstream.provider('a'), b: upstream.provider('b') },
      models: {
        declared: { aliases: ['nickname'], targets: [{ provider: 'a' }] },
        'pair/*': { targets: ['a', 'b'].map((provider) => ({ provider, model: '*' })) },
      },
    };
    const env = {
      SLUICE_ENCRYPTION_KEY: ENCRYPTION_KEY,
      SLUICE_STORED_VARIABLES: 'TEAM_*, S*',
      SLUICE_STORED_FILES: secrets,
      TEAM_KEY: 'sk-from-a-variable-0123456789',
      OTHER_KEY: 'sk-not-for-admins-0123456789',
    };
    d = await Deployment.start(backend, { config, env });
  });

  /** Stores a provider, and a model that it serves from a lane of its own. */
  async function add(provider: object = {}, target: object = {}) {
    const [name, lane] = [`p${serial++}`, upstream.lane()];
    const fields = upstream.provider(name, { api_key: STORED_KEY, ...provider });
    expect(await d.admin('POST providers', { name, ...fields })).toMatchObject({ http: 201, source: 'database' });
    const model = await d.admin('POST models', { name: lane.model, targets: [{ provider: name, ...target }] });
    expect(model).toMatchObject({ http: 201, source: 'database', problem: null });
    await d.becomes(MASTER_KEY, 'ok', lane.model);
    return { name, ...lane, version: model.version, last: () => lane.calls.at(-1)! };
  }

  async function refusal(route: string, body?: object) {
    const { http, error } = await d.admin(route, body);
    return `${http} ${error?.code}: ${error?.message}`;
  }

  const text = async (path: string) => (await d.first.send(`/admin/v1/${path}`)).text();

  test('a stored model is served on every replica with its price and typed fields, until it is deleted', async () => {
    const extra = { top_k: 5, nested: { on: true, list: [1.5, 'x', null] }, text: '${KEPT}' };
    const { model, last, name } = await add({}, { price: { input: 1000, output: 0 }, extra_body: extra });
    expect(last()).toMatchObject({ body: extra, headers: { authorization: `Bearer ${STORED_KEY}` } });
    const row = await d.row(await d.last.chat(model));
    expect([row.attempts[0].provider, row.cost_usd]).toEqual([name, row.input_tokens / 1000]);
    expect(await d.admin(`DELETE models/${model}`)).toMatchObject({ http: 200 });
    await d.becomes(MASTER_KEY, '404 model_not_found', model);
    expect(await d.admin(`DELETE providers/${name}`)).toMatchObject({ http: 200 });
  });

  test('credentials are in no response, log or file, and survive other changes', async () => {
    const { name, model, last } = await add({ headers: { 'x-token': HEADER } });
    const { definition } = await d.admin(`GET providers/${name}`);
    expect(definition).toMatchObject({ api_key: '[redacted]', headers: { 'x-token': '[redacted]' } });
    const change = { ...definition, name, headers: { ...definition.headers, 'x-more': 'more' } };
    expect(await d.admin(`PATCH providers/${name}`, change)).toMatchObject({ http: 200 });
    await eventually(async () => {
      await d.outcome(MASTER_KEY, model);
      expect(last().headers).toMatchObject({
        'x-token': HEADER,
        'x-more': 'more',
        authorization: `Bearer ${STORED_KEY}`,
      });
    });
    const shown = await Promise.all(['providers', 'models', 'audit', 'catalog/versions', 'catalog/export'].map(text));
    for (const page of shown) expect(page).toContain(name);
    const kept = d.replicas.flatMap(({ cwd, stdout, stderr }) => [contentsOf(cwd), stdout, stderr]);
    expect([...shown, ...kept].join()).not.toMatch(new RegExp(`${STORED_KEY}|${HEADER}`));
  });

  test('a credential is never sent to a new address unless it is given again', async () => {
    const { name, model, last } = await add({ headers: { 'x-token': HEADER } });
    const base_url = `${upstream.origin}/elsewhere/v1`;
    for (const change of [
      { base_url },
      { base_url, api_key: '[redacted]' },
      { base_url, api_key: 'sk-new' },
      { type: 'openai' },
    ]) {
      expect(await refusal(`PATCH providers/${name}`, change)).toMatch(/^400 credential_required.*given again/);
      expect(await refusal('POST provider-tests', { name, definition: change })).toMatch(/^400 credential_required/);
    }
    expect(await refusal('POST provider-tests', { name: 'a', definition: { base_url } })).toMatch(/^409/);
    expect(upstream.gets.join()).not.toContain('elsewhere');
    await d.admin(`PATCH providers/${name}`, { base_url, api_key: 'sk-new', headers: null });
    await eventually(async () => {
      await d.outcome(MASTER_KEY, model);
      expect(last()).toMatchObject({ provider: 'elsewhere', headers: { authorization: 'Bearer sk-new' } });
    });
    expect(last().headers['x-token']).toBeUndefined();
  });

  test.each([
    [{ api_key: '${OTHER_KEY}' }, 'SLUICE_STORED_VARIABLES'],
    [{ api_key: '${SLUICE_MASTER_KEY}' }, 'SLUICE_STORED_VARIABLES'],
    [{ headers: { x: 'Bearer ${OTHER_KEY:-none}' } }, 'SLUICE_STORED_VARIABLES'],
    [{ base_url: 'http://127.0.0.1:1/${OTHER_KEY}' }, 'SLUICE_STORED_VARIABLES'],
    [{ api_key: `\${file:${secrets}/../key}` }, 'SLUICE_STORED_FILES'],
    [{ api_key: `\${file:${secrets}-other/key}` }, 'SLUICE_STORED_FILES'],
    [{ ca_file: 'ca.pem' }, 'SLUICE_STORED_FILES'],
    [{ type: 'vertex', project: 'p', api_key: null, credentials_file: 'key.json' }, 'SLUICE_STORED_FILES'],
    [
      { type: 'vertex', project: 'p', api_key: null, credentials_json: '{"type":"external_account"}' },
      'service account',
    ],
    [{ type: 'vertex', project: 'p', api_key: null }, 'SLUICE_STORED_CLOUD_IDENTITY'],
    [{ type: 'bedrock', region: 'us-east-1', api_key: ' ', profile: 'x' }, 'SLUICE_STORED_CLOUD_IDENTITY'],
    [{ type: 'azure', api_key: null }, 'SLUICE_STORED_CLOUD_IDENTITY'],
    [{ api_key: '[redacted]' }, 'placeholder'],
    [{ apikey: 'x' }, 'Did you mean "api_key"?'],
    [{ name: 'two words' }, 'expected a name'],
    [{ name: '..' }, 'path of a URL'],
    [{ constructor: 1 }, '"constructor" is not known'],
  ])('the provider %j is refused', async (fields, cause) => {
    const refused = await refusal('POST providers', { name: 'refused', ...upstream.provider('x'), ...fields });
    expect(refused).toMatch(/^400/);
    expect(refused).toContain(cause);
  });

  test('a blank credential or a malformed URL leaves a provider as it is', async () => {
    const { name } = await add();
    expect(await refusal(`PATCH providers/${name}`, { api_key: ' ' })).toMatch(/^400.*send null/);
    expect(await refusal(`PATCH providers/${name}`, { base_url: { toString: 1 } })).toMatch(/^400/);
    expect(await d.admin(`PATCH providers/${name}`, { api_key: null })).toMatchObject({ http: 200 });
  });

  test('an allowed variable or file is read, and the file is followed', async () => {
    expect((await add({ api_key: '${TEAM_KEY}' })).last().headers.authorization).toContain('a-variable');
    const { model, last } = await add({ api_key: `\${file:${secrets}/key}` });
    expect(last().headers.authorization).toContain('a-file');
    writeFileSync(join(secrets, 'key'), 'sk-rotated-0123456789');
    await eventually(async () => {
      expect(await d.outcome(MASTER_KEY, model)).toBe('ok');
      expect(last().headers.authorization).toContain('rotated');
    });
  });

  test('the config stays read-only, names cannot clash, and references cannot be broken', async () => {
    const { name, model, version } = await add({ raw: true });
    const targets = [{ provider: 'a' }];
    for (const route of ['PATCH models/declared', 'DELETE models/declared', 'PATCH providers/a', 'DELETE providers/a'])
      expect(await refusal(route, {})).toMatch(/^409 read_only/);
    for (const taken of ['declared', 'nickname', ` ${model} `])
      expect(await refusal('POST models', { name: taken, targets })).toMatch(/^409 model_exists/);
    expect(await refusal('POST providers', { name: 'a', ...upstream.provider('a') })).toMatch(/^409 provider_exists/);
    for (const fields of [
      { aliases: ['nickname'] },
      { aliases: [model] },
      { fallbacks: ['absent'] },
      { guardrails: ['absent'] },
      { targets: [{ provider: 'absent' }] },
    ])
      expect(await refusal('POST models', { name: 'new', targets, ...fields })).toMatch(/^400 invalid_value/);

    await d.admin('POST models', { name: 'team/*', targets, fallbacks: [model] });
    expect(await refusal(`DELETE models/${model}`)).toMatch(/^409 in_use.*model "team\/\*"/);
    expect(await refusal(`DELETE providers/${name}`)).toMatch(new RegExp(`^409 in_use.*model "${model}"`));
    await d.admin(`DELETE models/${encodeURIComponent('team/*')}`);
    expect(await d.admin(`PATCH models/${model}`, { targets, if_version: version })).toMatchObject({ http: 200 });
    expect(await refusal(`PATCH models/${model}`, { aliases: ['x'], if_version: version })).toMatch(
      /^409 version_conflict/,
    );
    const key = await d.key({ raw_providers: [name] });
    expect(await refusal(`DELETE providers/${name}`)).toContain(key.id);
    expect(await d.admin('POST provider-budgets', { name, budget: { usd: 1, period: 'day' } })).toMatchObject({
      http: 201,
    });
    expect(await refusal(`DELETE providers/${name}`)).toContain('provider budget');
  });

  test('changes made at once each get a version, and only one of them gets a name', async () => {
    const create = (name: string, i: number) =>
      d.replicas[i % d.replicas.length]!.send('/admin/v1/models', { name, targets: [{ provider: 'a' }] });
    const replies = await Promise.all(['same', 'same', 'same', 'one', 'two'].map(create));
    expect(replies.map(({ status }) => status).sort()).toEqual([201, 201, 201, 409, 409]);
    const { data } = await d.admin('GET catalog/versions?limit=3');
    expect(data.map(({ changes }: any) => changes[0].name).sort()).toEqual(['one', 'same', 'two']);
  });

  test('a rollback shows its changes first, restores credentials, and leaves drains alone', async () => {
    const { name, model, version, last } = await add();
    await d.admin(`PATCH providers/${name}`, { api_key: 'sk-wrong-0123456789' });
    await d.admin(`DELETE models/${model}`);
    await d.admin('POST drains', { provider: 'b' });
    await d.becomes(MASTER_KEY, '404 model_not_found', model);
    const preview = await d.admin('POST catalog/rollbacks', { version, dry_run: true });
    expect(preview).toMatchObject({ version: version + 3 });
    expect(preview.changes).toEqual([
      { kind: 'provider', name, change: 'update', fields: { api_key: { from: '[redacted]', to: '[redacted]' } } },
      { kind: 'model', name: model, change: 'create', fields: { targets: { from: null, to: [{ provider: name }] } } },
    ]);
    expect(await refusal('POST catalog/rollbacks', { version, if_version: version })).toMatch(/^409 version_conflict/);
    expect(await refusal('POST catalog/rollbacks', { version: version + 9 })).toMatch(/^404/);
    expect(await d.admin('POST catalog/rollbacks', { version })).toMatchObject({ version: version + 4 });
    await d.becomes(MASTER_KEY, 'ok', model);
    expect(last().headers.authorization).toBe(`Bearer ${STORED_KEY}`);
    expect((await d.admin('GET drains')).data).toMatchObject([{ provider: 'b', model: null }]);
    await d.admin('DELETE drains?provider=b');
  });

  test("a target of the config's is drained in one step", async () => {
    const [lane, other] = [upstream.lane(), upstream.lane()];
    const servedBy = async ({ model, calls }: typeof lane) => {
      const outcome = await d.outcome(MASTER_KEY, `pair/${model}`);
      return outcome === 'ok' ? calls.at(-1)!.provider : outcome;
    };
    expect(await refusal('POST drains', { provider: 'aa' })).toContain('Did you mean "a"?');
    await d.admin('POST drains', { provider: 'a', model: lane.model, reason: 'Incident' });
    await eventually(async () => expect(await servedBy(lane)).toBe('b'));
    expect(await servedBy(other)).toBe('a');
    const row = await d.row(await d.last.chat(`pair/${lane.model}`));
    expect(row.skipped).toMatchObject([{ provider: 'a', reason: 'drained' }]);
    await d.admin('POST drains', { provider: 'b', model: '*' });
    await eventually(async () => expect(await servedBy(lane)).toBe('503 target_drained'));
    expect((await d.admin('POST drains', { provider: 'a' })).models_without_targets).toContain('declared');
    for (const query of [`a&model=${lane.model}`, 'a', 'b&model=*']) await d.admin(`DELETE drains?provider=${query}`);
    await eventually(async () => expect(await servedBy(lane)).toBe('a'));
  });

  test('a provider is tested before it is saved, and the test call is in the ledger', async () => {
    const { model, calls } = upstream.lane();
    const definition = upstream.provider('tried', { api_key: STORED_KEY });
    upstream.onGet = (response) => response.end(JSON.stringify({ data: [{ id: 'two' }, { id: 'one' }] }));
    expect(await d.admin('POST provider-tests', { definition, model })).toMatchObject({
      ok: true,
      models: ['one', 'two'],
    });
    expect(calls).toHaveLength(1);
    await eventually(async () => expect((await d.admin(`GET requests?model=${model}`)).data).toHaveLength(1));
    upstream.onGet = (response) => response.writeHead(401).end();
    expect(await d.admin('POST provider-tests', { name: 'a' })).toMatchObject({
      ok: false,
      error: expect.stringContaining('401'),
    });
    expect(await text('providers')).not.toContain('tried');
  });

  test("only an admin sees a model's definition", async () => {
    const { model } = await add();
    const { key } = await d.key({ role: 'viewer' });
    const reply = await d.last.send(`/admin/v1/models/${model}`, undefined, bearer(key));
    expect(await reply.json()).toMatchObject({ source: 'database', definition: null });
  });

  test('the export is a valid config once its variables are set', async () => {
    await add({}, { extra_body: { text: '${KEPT}' } });
    const exported = (await text('catalog/export')).replace(
      'providers:\n',
      `providers:\n  a: ${JSON.stringify(upstream.provider('a'))}\n`,
    );
    const variables = [...exported.matchAll(/^# {3}(\w+)$/gm)].map(([, name]) => [name, 'sk-any']);
    const env = { ...Object.fromEntries(variables), TEAM_KEY: 'sk-any' };
    const checked = await runToEnd({ args: ['check', '-c', 'c.yaml'], cwd: scratch({ 'c.yaml': exported }), env });
    expect(checked).toMatchObject({ code: 0, stderr: '' });
  });

  test('the encryption key is rotated, for old versions too', async () => {
    const { name, model, version, last } = await add();
    await d.admin(`PATCH providers/${name}`, { api_key: 'sk-second-0123456789' });
    await d.admin(`PATCH models/${model}`, { aliases: [`pair/${model}`] });
    const env = { ...d.env, SLUICE_ENCRYPTION_KEY: 'B2'.repeat(32) };
    await d.restart('SIGKILL', undefined, { env });
    expect((await d.admin(`GET providers/${name}`)).problem).toContain('SLUICE_OTHER_ENCRYPTION_KEYS');
    expect(await d.outcome(MASTER_KEY, `pair/${model}`)).toBe('503 model_unavailable');
    expect(await d.last.metric('sluice_stored_entries_invalid')).toBeGreaterThan(0);
    expect(await d.admin('POST encryption/rotate')).toMatchObject({ is_rotated: false });

    await d.restart('SIGKILL', undefined, { env: { ...env, SLUICE_OTHER_ENCRYPTION_KEYS: ENCRYPTION_KEY } });
    expect(await d.outcome(MASTER_KEY, model)).toBe('ok');
    expect(await d.admin('POST encryption/rotate')).toMatchObject({ is_rotated: true });
    await d.restart('SIGKILL', undefined, { env });
    await d.admin('POST catalog/rollbacks', { version });
    await eventually(async () => {
      expect(await d.outcome(MASTER_KEY, model)).toBe('ok');
      expect(last().headers.authorization).toBe(`Bearer ${STORED_KEY}`);
    });
  });
}
