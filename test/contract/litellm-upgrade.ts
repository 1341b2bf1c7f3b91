import { hash } from 'node:crypto';
import { appendFileSync, cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Deployment, bearer } from '../support/deployment';
import { BIN, ROOT, scratch } from '../support/gateway';
import { CENT, litellmCaller, type Call } from '../support/litellm-rig';
import { Upstream } from '../support/upstream';
import { eventually } from '../support/wait';
import { json } from '../support/wire';

export const FIXTURES = join(ROOT, 'test/fixtures/litellm-users');

/** The clock starts soon after the fixtures were recorded. */
export const AT_RECORDING = {
  command: [process.execPath, '--import', join(ROOT, 'test/support/set-clock.mjs'), BIN],
  env: { CLOCK_START: '2026-12-03T10:30:00Z', SLUICE_JOB_POLL_INTERVAL: '200ms', SLUICE_LITELLM: 'true' },
};

/** `restore` loads a dump into an empty database, and returns its variables. `record.mjs` shows what the dump holds. */
export function upgradeContract(
  kind: 'sqlite' | 'postgres',
  restore: (dump: string, dataDir: string) => Promise<Record<string, string>>,
) {
  const made = JSON.parse(readFileSync(join(FIXTURES, kind, 'made.json'), 'utf8'));
  const rig = { made } as { made: any; d: Deployment; call: Call };
  let upstream: Upstream;
  const user = async (id: string) => (await rig.d.admin(`GET users?search="user_id":"${id}"`)).data[0];
  const configAt = (output: number) => {
    const model = { targets: [{ provider: 'a', model: 'real', price: { input: 0, output } }] };
    return { providers: { a: upstream.provider('a', { type: 'openai' }) }, models: { m: model, other: model } };
  };

  beforeAll(async () => {
    upstream = await Upstream.start();
    upstream.onGet = (response, url) => json(response, { id: url.split('/').at(-1), status: 'in_progress' });
    const cwd = scratch();
    cpSync(join(FIXTURES, kind, 'journal'), join(cwd, '.sluice/journal'), { recursive: true });
    const journal = join(cwd, '.sluice/journal/000000000003.jsonl');
    const line = JSON.parse(readFileSync(journal, 'utf8').trim().split('\n').at(-1)!);
    const dump = readFileSync(join(FIXTURES, kind, 'dump.sql'), 'utf8');
    // The journal also has a request of a member's key, and the key that made Ada's own requests is no longer hers.
    const key_id = (made.memberKeyId = dump
      .split('\n')
      .find((row) => row.includes(hash('sha256', made.adaInLab.key)))!
      .match(/key_\w{20}/)![0]);
    made.ofMember = `${line.id.slice(0, -4)}eeee`;
    appendFileSync(
      journal,
      `${JSON.stringify({ ...line, id: made.ofMember, key_id, team: 'lab', output_tokens: 0, cost_usd: 0 })}\n`,
    );
    const moves = ['usage', 'requests'].map(
      (table) =>
        `update ${kind === 'sqlite' ? '' : 'sluice.'}${table} set key_id = key_id || '-moved' where team = 'user.ada';`,
    );
    const env = await restore(dump + moves.join('\n'), join(cwd, '.sluice'));
    const config = configAt(2000);
    rig.d = await Deployment.start({ replicas: 1, fresh: () => env }, { cwd, config, ...AT_RECORDING });
    rig.call = litellmCaller(rig.d);
  }, 60_000);
  afterAll(() => rig.d.stop());

  test('the teams that stood for users are users, with their policy, address, teams and spend', async () => {
    const { d, call } = rig;
    expect((await d.admin('GET teams')).data.map(({ name }: any) => name)).toEqual(['crew', 'lab', 'user.operator']);
    expect(await call('/user/info?user_id=ada')).toMatchObject({
      user_info: {
        user_alias: 'Ada',
        models: ['m'],
        max_budget: 1,
        budget_duration: '30d',
        spend: 0.03,
        teams: ['lab'],
        metadata: { nul: '\0' },
      },
      keys: [{ team_id: null }, { team_id: null }, { team_id: 'lab' }],
    });
    const emails = [];
    for (const id of ['ada', 'twin', 'Teams Only', 'imp']) emails.push((await user(id)).email);
    expect(emails).toEqual(['ada@example.com', null, null, 'imp@example.com']);
    expect((await call('/user/info?user_id=imp')).user_info).toMatchObject({ max_budget: 0.05, spend: 0.03 });
    expect((await call('/user/info?user_id=removed')).http).toBe(404);
    const { team_info, team_memberships } = await call('/team/info?team_id=lab');
    expect(team_info.members_with_roles.map(({ user_id, role }: any) => `${user_id} ${role}`).sort()).toEqual([
      'ada user',
      'lead admin',
    ]);
    expect(team_memberships).toContainEqual(expect.objectContaining({ user_id: 'ada', spend: 0.01 }));
  });

  test("the ledger gives the user their requests, including the journal's, and no team stands for them", async () => {
    const { d, call } = rig;
    const { id } = await user('ada');
    expect(await d.admin(`GET requests/${made.unshipped}`)).toMatchObject({ user: id, team: null });
    expect(await d.admin(`GET usage?user=${id}`)).toMatchObject({ cost_usd: 0.05 });
    for (const query of ['', '&tag=prod', `&user=${id}`]) {
      const { data } = await d.admin(`GET usage?group_by=team${query}`);
      expect(data.map(({ team, cost_usd }: any) => `${team} ${cost_usd}`).sort()).toEqual(['lab 0.01', 'null 0.04']);
    }
    expect((await call('/spend/logs?user_id=ada')).filter(({ spend }: any) => spend > 0)).toHaveLength(5);
    expect(await d.admin(`GET requests/${made.ofMember}`)).toMatchObject({ user: id, team: 'lab' });
    expect(await d.admin('GET usage?provider=unknown&group_by=user')).toMatchObject({ data: [] });
  });

  test("a repricing changes a user's spend only by the requests that it counted", async () => {
    for (const [price, spend] of [
      [1000, 0.015],
      [2000, 0.03],
    ] as const) {
      await rig.d.restart('SIGTERM', undefined, { config: configAt(price) });
      await rig.d.admin('POST repricings', { from: '2026-12-01', to: '2027-01-01', reason: 'A new price' });
      await eventually(async () => expect((await rig.call('/user/info?user_id=ada')).user_info.spend).toBe(spend));
    }
  });

  test('every key that worked still does, and no restriction or confinement is lost', async () => {
    const { d, call } = rig;
    const expected = {
      ...{ operator: 'ok', adaInLab: 'ok', teamsOnlyInLab: 'ok', viewer: 'ok', stranger: 'ok' },
      ...{ ada: '403 model_not_allowed', early: '403 model_not_allowed', teamsOnly: '403 model_not_allowed' },
      leaverInLab: '403 user_blocked',
    };
    for (const [name, outcome] of Object.entries(expected))
      expect([name, await d.outcome(made[name].key, 'other', CENT)]).toEqual([name, outcome]);
    expect((await call('/key/list', undefined, made.viewer.key)).http).toBe(403);
  });

  test('files and batches keep their owner, and the unbilled batch is billed to the user', async () => {
    const { d } = rig;
    const statuses = [];
    for (const [path, name] of [
      [`files/${made.file}`, 'early'],
      [`batches/${made.batch}`, 'ada'],
      [`files/${made.strangerFile}`, 'stranger'],
      [`files/${made.file}`, 'stranger'],
    ] as const)
      statuses.push((await d.first.send(`/v1/${path}`, undefined, bearer(made[name].key))).status);
    expect(statuses).toEqual([200, 200, 200, 404]);
    const line = {
      custom_id: '1',
      response: { status_code: 200, body: { usage: { prompt_tokens: 1, completion_tokens: 5 } } },
    };
    upstream.onGet = (response, url) =>
      json(
        response,
        url.includes('/content') ? line : { id: made.batch, status: 'completed', output_file_id: 'file-out' },
      );
    const { id } = await user('ada');
    await eventually(async () =>
      expect((await d.admin('GET requests?endpoint=job')).data).toMatchObject([{ user: id, team: null }]),
    );
  });

  return rig;
}
