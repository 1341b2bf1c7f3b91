import { createSign } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { toFile } from 'openai';
import { Browser, startIdentityProvider } from '../support/browser';
import { sdkClients } from '../support/clients';
import { Deployment, bearer, type Backend } from '../support/deployment';
import { startFake, tenant } from '../support/fake-deployment';
import { scratch } from '../support/gateway';
import { rsaKeys } from '../support/rsa-keys';
import { litellmCaller } from '../support/litellm-rig';
import { eventually } from '../support/wait';

const ISSUER = 'https://issuer.test';
const CENT = { max_tokens: 5 };

/** `accepted`, or the status and the gateway's own code. LiteLLM's routes are on, which moves it to `sluice_code`. */
const refused = (call: Promise<unknown>) =>
  call.then(
    () => 'accepted',
    ({ status, error }) => `${status} ${error.sluice_code}`,
  );

export function teamIdsContract(backend: Backend) {
  const { publicKey, privateKey } = rsaKeys();
  const folder = scratch({ 'keys.json': JSON.stringify({ keys: [publicKey.export({ format: 'jwk' })] }) });
  const file = join(folder, 'sluice.yaml');
  let base: object;
  let d: Deployment;

  function token(sub: string) {
    const parts = [{ alg: 'RS256' }, { iss: ISSUER, aud: 'sluice', sub, exp: Date.now() / 1000 + 3600 }];
    const text = parts.map((part) => Buffer.from(JSON.stringify(part)).toString('base64url')).join('.');
    return `${text}.${createSign('sha256').update(text).sign(privateKey, 'base64url')}`;
  }

  /** Reloads every replica with only this team in the file, or with none. The team gets a key and a JWT subject. */
  async function declare(team?: string) {
    const jwt = {
      ci: { issuer: ISSUER, audience: 'sluice', jwks_file: join(folder, 'keys.json'), teams: { [`${team}`]: team } },
    };
    const access = team && { teams: { [team]: {} }, keys: { [team]: { key: `sk-declared-for-${team}`, team } }, jwt };
    writeFileSync(file, JSON.stringify({ ...base, ...(access || {}) }));
    for (const replica of d.replicas) {
      replica.child.kill('SIGHUP');
      await eventually(async () => {
        const { data } = (await (await replica.send('/admin/v1/keys')).json()) as any;
        expect(data.filter(({ source }: any) => source === 'config').map(({ id }: any) => id)).toEqual(
          team ? [team] : [],
        );
      });
    }
    return `sk-declared-for-${team}`;
  }

  const sdk = (key: string) => sdkClients(d.last.url, key).openai;
  const upload = async (key: string, text = 'private', purpose: any = 'user_data') =>
    (
      await sdk(key).files.create(
        { file: await toFile(Buffer.from(text), 'a.jsonl'), purpose },
        { query: { model: 'm' } },
      )
    ).id;
  const download = (key: string, id: string) => refused(sdk(key).files.content(id));

  async function remove(team: string) {
    for (const { id } of (await d.admin(`GET keys?team=${team}`)).data) await d.admin(`DELETE keys/${id}`);
    expect(await d.admin(`DELETE teams/${team}`)).toMatchObject({ http: 200 });
  }

  beforeAll(async () => {
    const targets = [{ provider: 'a', model: 'real', price: { input: 0, output: 2000 } }];
    base = {
      providers: { a: (await startFake()).config },
      models: {
        m: { targets },
        cached: { targets, cache: true },
        free: { targets: [{ ...targets[0], price: { input: 0, output: 0 } }] },
      },
    };
    writeFileSync(file, JSON.stringify(base));
    const { env } = await startIdentityProvider({ lead: { email: 'lead@example.com', groups: ['leads'] } });
    const roles = { SLUICE_OIDC_TEAM_ADMIN_GROUPS: 'left-the-file=leads' };
    d = await Deployment.start(backend, { env: { ...env, ...roles, SLUICE_CONFIG: file, SLUICE_LITELLM: 'true' } });
  });
  afterAll(() => d.stop());

  describe("a new team with a deleted team's name", () => {
    const team = 'search';
    const settings = { name: team, budget: { usd: 0.05, period: 'total' }, rpd: 10, log_content: true };
    const old = {} as Record<'key' | 'file' | 'batch' | 'response' | 'request', string>;
    let key: string, lead: string;

    beforeAll(async () => {
      await d.team(settings);
      const first = await tenant(d, { team });
      const line = {
        custom_id: '1',
        method: 'POST',
        url: '/v1/chat/completions',
        body: { model: 'm', messages: [{ role: 'user', content: 'Hi' }], ...CENT },
      };
      old.key = first.id;
      old.file = await upload(first.key, JSON.stringify(line), 'batch');
      old.response = (await first.openai.responses.create({ model: 'free', input: 'Hi' })).id;
      old.request = (await d.row(await d.last.chat('cached', CENT, bearer(first.key)))).id;
      expect((await d.last.chat('cached', CENT, bearer(first.key))).headers.get('x-sluice-cache')).toBe('hit');
      const batch = { input_file_id: old.file, endpoint: '/v1/chat/completions', completion_window: '24h' } as const;
      old.batch = (await first.openai.batches.create({ ...batch, metadata: { fake: 'latency=3600000' } })).id;
      await d.usage(`team=${team}`, { requests: 5, cost_usd: 0.01 });
      await remove(team);
      await d.team(settings);
      [key, lead] = [(await d.key({ team })).key, (await d.key({ team, role: 'team_admin' })).key];
    });

    test('has none of its history, content, keys or audit entries', async () => {
      const asLead = (route: string) => d.admin(route, undefined, lead);
      expect(await asLead('GET usage')).toMatchObject({ requests: 0 });
      expect(await asLead('GET usage/series?step=day&from=' + new Date().toISOString())).toMatchObject({
        timed_requests: 0,
      });
      expect((await asLead('GET requests')).data).toEqual([]);
      expect((await asLead(`GET teams/${team}`)).budget.spent_usd).toBe(0);
      expect((await asLead('GET keys?include_revoked=true')).data).toHaveLength(2);
      expect((await asLead('GET audit')).data).toHaveLength(3);
      for (const path of [
        `keys/${old.key}`,
        ...['', '/cost', '/content'].map((end) => `requests/${old.request}${end}`),
      ])
        expect([path, (await asLead(`GET ${path}`)).http]).toEqual([path, 404]);
      for (const path of ['usage', 'requests', 'audit', 'keys'])
        expect((await asLead(`GET ${path}?team=${team}%231`)).error.code).toBe('other_team');
    });

    test("has none of it on LiteLLM's routes", async () => {
      const call = litellmCaller(d);
      const today = new Date().toISOString().slice(0, 10);
      expect((await call(`/team/info?team_id=${team}`)).team_info.spend).toBe(0);
      expect(await call('/spend/logs', undefined, lead)).toEqual([]);
      expect(await call(`/spend/logs/v2?team_id=${team}`)).toMatchObject({ total: 0 });
      expect(
        (await call(`/team/daily/activity?team_ids=${team}&start_date=${today}&end_date=${today}`)).results,
      ).toEqual([]);
      expect(await call(`/key/info?key=${old.key}`, undefined, lead)).toMatchObject({ http: 404 });
      expect(await call(`/spend/logs?request_id=${old.request}`)).toMatchObject([{ team_id: `${team}#1` }]);
    });

    test('has none of its files, batches or stored responses', async () => {
      const openai = sdk(key);
      const outcomes = [
        openai.files.content(old.file),
        openai.batches.retrieve(old.batch),
        openai.responses.retrieve(old.response),
        openai.responses.create({ model: 'free', input: 'Hi', previous_response_id: old.response }),
      ].map(refused);
      expect(await Promise.all(outcomes)).toEqual([
        '404 file_not_found',
        '404 batch_not_found',
        ...Array(2).fill('404 response_not_found'),
      ]);
      expect([(await openai.files.list()).data, (await openai.batches.list()).data]).toEqual([[], []]);
    });

    test('has a cache, a budget and daily limits of its own', async () => {
      const cache = async () => (await d.last.chat('cached', CENT, bearer(key))).headers.get('x-sluice-cache');
      expect([await cache(), await cache()]).toEqual(['miss', 'hit']);
      expect(await d.admin('DELETE cache', undefined, lead)).toMatchObject({ purged: `team:${team}` });
      for (let i = 0; i < 3; i++) expect(await d.outcome(key, 'm', CENT)).toBe('ok');
      expect((await d.first.chat('cached', CENT, bearer(key))).headers.get('x-sluice-cache')).toBe('miss');
    });

    test('is apart from it in the reports of an admin', async () => {
      await d.usage('group_by=team', {
        data: [
          { team: `${team}#1`, cost_usd: 0.01 },
          { team, cost_usd: 0.05 },
        ],
      });
      expect(await d.admin(`GET usage?team=${team}%231`)).toMatchObject({ cost_usd: 0.01 });
      expect(await d.admin(`GET requests/${old.request}`)).toMatchObject({ team: `${team}#1` });
      expect((await d.admin(`GET keys?team=${team}%231&include_revoked=true`)).data).toMatchObject([{ id: old.key }]);
      expect((await d.admin(`GET audit?team=${team}%231`)).data[0]).toMatchObject({
        action: 'team.delete',
        team: `${team}#1`,
      });
    });
  });

  test("a team in the file that takes a deleted team's name has nothing of it, by key or by JWT", async () => {
    const team = await d.team();
    const id = await upload((await d.key({ team })).key);
    await remove(team);
    const key = await declare(team);
    expect([await download(key, id), await download(token(team), id)]).toEqual(Array(2).fill('404 file_not_found'));
    const own = await upload(key);
    expect(await download(token(team), own)).toBe('accepted');
    await d.restart('SIGTERM');
    expect([await download(key, id), await download(key, own)]).toEqual(['404 file_not_found', 'accepted']);
    expect((await d.admin(`GET requests?team=${team}%231`)).data).toHaveLength(1);
  });

  test('a stored team that takes the name of one that left the file has none of its files, keys or sessions', async () => {
    const team = 'left-the-file';
    const id = await upload(await declare(team));
    const orphan = await d.key({ team });
    const browser = await new Browser(d.first).as('lead');
    await declare();
    await d.team({ name: team });
    expect(await browser.outcome('GET me')).toBe('401 signed_out');
    expect(await download((await d.key({ team })).key, id)).toBe('404 file_not_found');
    expect(await d.outcome(orphan.key)).toBe('403 team_missing');
    expect(await d.admin(`PATCH keys/${orphan.id}`, { team })).toMatchObject({ http: 200, team });
    await d.becomes(orphan.key, 'ok');
    expect(await download(orphan.key, id)).toBe('404 file_not_found');
  });

  test('a stored team keeps what it owns while the file declares it, and afterwards', async () => {
    const team = await d.team();
    await remove(team);
    await d.team({ name: team });
    const { key } = await d.key({ team });
    const id = await upload(key);
    expect([await download(await declare(team), id), await download(key, id)]).toEqual(['accepted', 'accepted']);
    await declare();
    expect(await download(key, id)).toBe('accepted');
  });
}
