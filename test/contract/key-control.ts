import type { Backend, Deployment } from '../support/deployment';
import { startLitellm, type Call } from '../support/litellm-rig';

const SET = {
  blocked: true,
  models: ['m', 'b*'],
  rpm: 10,
  tpm: 10,
  rpd: 10,
  tpd: 10,
  max_concurrent: 10,
  budget: { usd: 10, period: 'week', alerts: [50] },
  expires_at: '2099-01-01T00:00:00.000Z',
  guardrails: ['pii'],
};
const RATES = ['rpm', 'tpm', 'rpd', 'tpd', 'max_concurrent'];

export function keyControlContract(backend: Backend) {
  let d: Deployment, call: Call, team: string, lead: string;
  /** `ok`, or the status and the field that the refusal names. */
  const asLead = async (id: string, fields: object) => {
    const { http, error } = await d.admin(`PATCH keys/${id}`, fields, lead);
    return http === 200 ? 'ok' : `${http} ${error.param}`;
  };

  beforeAll(async () => {
    ({ d, call } = await startLitellm({
      ...backend,
      fresh: () => ({ ...backend.fresh(), SLUICE_KEY_CACHE_SIZE: '100' }),
    }));
    team = await d.team();
    lead = (await d.key({ team, role: 'team_admin' })).key;
  });
  afterAll(() => d.stop());

  describe('a team admin', () => {
    test.each<[string, unknown]>([
      ...Object.keys(SET).map((field): [string, unknown] => [field, null]),
      ...RATES.map((field): [string, unknown] => [field, 11]),
      ['blocked', false],
      ['models', ['m', 'other']],
      ['models', ['*']],
      ['models', ['m*']],
      // It fits the pattern, but it is a group, whose model does not.
      ['models', ['beta']],
      ['budget', { usd: 10.01, period: 'week' }],
      ['budget', { usd: 10, period: 'day' }],
      ['budget', { usd: 10, period: 'month' }],
      ['budget', { usd: 10, period: 'week', alerts: [90] }],
      ['budget', { usd: 10, period: 'week', alerts: null }],
      ['expires_at', '2099-01-02'],
      ['guardrails', ['secrets']],
      ['role', 'viewer'],
    ])('cannot loosen %s to %j', async (field, value) => {
      const { id } = await d.key({ team, ...SET });
      expect(await asLead(id, { [field]: value })).toBe(`403 ${field}`);
      expect(await d.admin(`GET keys/${id}`)).toMatchObject(SET);
    });

    test("can tighten every field, and go back to the admin's values", async () => {
      const { id } = await d.key({ team, ...SET });
      const tighter = {
        ...Object.fromEntries(RATES.map((field) => [field, 1])),
        models: ['big-*', 'bigger'],
        budget: { usd: 1, period: 'total', alerts: [25, 50] },
        expires_at: '2098-01-01',
        guardrails: ['pii', 'secrets'],
      };
      expect([await asLead(id, tighter), await asLead(id, SET), await asLead(id, { rpm: 11 })]).toEqual([
        'ok',
        'ok',
        '403 rpm',
      ]);
    });

    test('can clear what it set itself, even after an admin has changed another field', async () => {
      const { id } = await d.admin('POST keys', { name: 'own', ...SET }, lead);
      await d.admin(`PATCH keys/${id}`, { name: 'renamed', tpm: 5 });
      const cleared = Object.fromEntries(Object.keys(SET).map((field) => [field, null]));
      expect([await asLead(id, cleared), await asLead(id, { ...cleared, tpm: 5 })]).toEqual(['403 tpm', 'ok']);
    });

    test('cannot lift its own block once an admin has blocked the key too, until the admin lifts it', async () => {
      const { id } = await d.key({ team });
      expect([await asLead(id, { blocked: true }), await asLead(id, { blocked: false })]).toEqual(['ok', 'ok']);
      await asLead(id, { blocked: true });
      await d.admin(`PATCH keys/${id}`, { blocked: true });
      expect(await asLead(id, { blocked: false })).toBe('403 blocked');
      await d.admin(`PATCH keys/${id}`, { blocked: false });
      expect([await asLead(id, { blocked: true }), await asLead(id, { blocked: false })]).toEqual(['ok', 'ok']);
    });

    test("cannot shed an admin's limits by rotating, nor rotate a key that it could not make", async () => {
      const { id } = await d.key({ team, ...SET });
      const { key } = await d.admin(`POST keys/${id}/rotate`, {}, lead);
      expect([await d.outcome(key), await asLead(id, { blocked: false })]).toEqual(['403 key_blocked', '403 blocked']);
      const admin = await d.key({ team, role: 'admin' });
      expect(await d.admin(`POST keys/${admin.id}/rotate`, {}, lead)).toMatchObject({
        http: 403,
        error: { param: 'role' },
      });
    });

    test.each([
      ['/key/unblock', {}, 'blocked'],
      ['/key/update', { blocked: false }, 'blocked'],
      ['/key/update', { max_budget: null }, 'budget'],
      ['/key/update', { budget_duration: '1d' }, 'budget'],
      ['/key/update', { models: [] }, 'models'],
      ['/key/update', { duration: '-1' }, 'expires_at'],
      ['/key/update', { guardrails: ['secrets'] }, 'guardrails'],
      ['/key/regenerate', { rpm_limit: 11 }, 'rpm'],
    ])("cannot loosen a key through LiteLLM's %s with %j", async (path, fields, param) => {
      const { id, key, hint } = await d.key({ team, ...SET });
      expect(await call(path, { key, ...fields }, lead)).toMatchObject({ http: 403, error: { param } });
      expect(await d.admin(`GET keys/${id}`)).toMatchObject({ ...SET, hint });
    });
  });

  describe('rotation', () => {
    const rotate = (id: string, grace: string) => d.admin(`POST keys/${id}/rotate`, { grace });
    const outcomes = (keys: string[]) => Promise.all(keys.map((key) => d.outcome(key)));

    test('each secret keeps its own grace, up to a limit, and no grace ends them all', async () => {
      const { id, key } = await d.key();
      const keys = [key];
      for (let i = 0; i < 5; i++) keys.push((await rotate(id, '24h')).key);
      expect((await d.admin(`GET keys/${id}`)).old_keys_expire_at).toHaveLength(5);
      expect(await rotate(id, '24h')).toMatchObject({ http: 409, error: { code: 'too_many_old_keys' } });
      expect(await outcomes(keys.toReversed())).toEqual(Array(6).fill('ok'));
      expect(await call('/key/generate', { key })).toMatchObject({ http: 409 });
      await d.becomes((await rotate(id, '0s')).key, 'ok');
      expect((await outcomes(keys)).map((outcome) => outcome.slice(0, 3))).toEqual(Array(6).fill('401'));
    });

    test('a short grace does not cut an earlier long one short', async () => {
      const { id, key } = await d.key();
      const second = (await rotate(id, '24h')).key;
      await rotate(id, '1ms');
      await d.becomes(second, '401 key_rotated');
      expect(await d.outcome(key)).toBe('ok');
    });

    test('a replica that has not cached the key finds it by an older secret', async () => {
      const { id, key } = await d.key();
      for (let i = 0; i < 3; i++) await rotate(id, '24h');
      await Promise.all(
        Array.from({ length: 10 }, async () => {
          for (let i = 0; i < 11; i++) await d.key();
        }),
      );
      expect(await d.outcome(key)).toBe('ok');
    });
  });
}
