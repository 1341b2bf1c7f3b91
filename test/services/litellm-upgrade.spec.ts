import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { AT_RECORDING, FIXTURES, upgradeContract } from '../contract/litellm-upgrade';
import { runToEnd } from '../support/gateway';
import { pricedConfig, spendAll } from '../support/litellm-rig';
import { eventually } from '../support/wait';
import { dump } from './litellm-tables';
import { PostgresServer } from './postgres-server';

let postgres: PostgresServer;
let beforeUpgrade: { report: string; wroteNothing: boolean };

async function runImport(...flags: string[]) {
  const { code, stdout, stderr } = await runToEnd({
    args: ['import', 'litellm', '--database-url', `${postgres.url}?schema=source`, ...flags],
    config: await pricedConfig(),
    command: AT_RECORDING.command,
    env: { ...AT_RECORDING.env, DATABASE_URL: postgres.url },
  });
  expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
  return stdout;
}

const rig = upgradeContract('postgres', async (text) => {
  postgres = await PostgresServer.start();
  await postgres.query(text + readFileSync(join(FIXTURES, 'source.sql'), 'utf8'));
  const before = JSON.stringify(await dump(postgres, 'sluice'));
  const report = await runImport('--dry-run');
  beforeUpgrade = { report, wroteNothing: before === JSON.stringify(await dump(postgres, 'sluice')) };
  return { DATABASE_URL: postgres.url };
});

test('a dry run reads the database before it is upgraded, and writes nothing', () =>
  expect(beforeUpgrade).toEqual({
    report: expect.stringMatching(/not been upgraded[^]*Keys: 0 new/),
    wroteNothing: true,
  }));

test("a repeated import makes no duplicates, and moves a member's budget from the key to the membership", async () => {
  const report = await runImport();
  expect(report).toMatch(
    /user "removed": it has been deleted in Sluice[^]*Users: 0 new, .* to add: 0.\nMembers: 0 new[^]*Keys: 0 new/,
  );
  expect(report).not.toContain('both sides');
  expect((await rig.call('/key/info?key=sk-imported-member')).info).toMatchObject({
    user_id: 'listed',
    max_budget: null,
  });
  await rig.d.admin('PATCH teams/crew', { metadata: { synced: true } });
  for (const alias of ['own', 'member'])
    expect(await spendAll(rig.d, `sk-imported-${alias}`)).toBe('2 then 429 insufficient_quota');
});

test("what an old replica stores under a user's team during a rollout reaches the user", async () => {
  const { spend } = (await rig.call('/user/info?user_id=ada')).user_info;
  // These are the columns that release 9638efe writes.
  const columns =
    'time, key_id, endpoint, model, stream, status, outcome, duration_ms, estimated, cost, unpriced, attempts';
  await postgres.query(`insert into sluice.requests (id, team, ${columns})
      select left(id, -4) || 'ffff', 'user.ada', ${columns} from sluice.requests where id = '${rig.made.unshipped}';
    insert into sluice.objects (id, tenant, kind, provider, key_id, team, model, request_id)
      select 'file-late', 'team:user.ada', kind, provider, key_id, 'user.ada', model, request_id from sluice.objects
      where id = '${rig.made.file}'`);
  await eventually(async () =>
    expect((await rig.call('/user/info?user_id=ada')).user_info.spend).toBeCloseTo(spend + 0.01, 9),
  );
  expect((await rig.call('/v1/files/file-late', undefined, rig.made.ada.key)).http).toBe(200);
});

test("what an old replica stores for a member's key reaches the user and the membership", async () => {
  const { memberKeyId, unshipped } = rig.made;
  const spend = async () => [
    (await rig.call('/user/info?user_id=ada')).user_info.spend,
    (await rig.call('/team/info?team_id=lab')).team_memberships.find(({ user_id }: any) => user_id === 'ada').spend,
  ];
  const expected = (await spend()).map((usd) => expect.closeTo(usd + 0.01, 9));
  const columns = 'time, endpoint, model, stream, status, outcome, duration_ms, estimated, cost, unpriced, attempts';
  await postgres.query(`insert into sluice.requests (id, team, key_id, ${columns})
    select left(id, -4) || 'dddd', 'lab', '${memberKeyId}', ${columns} from sluice.requests where id = '${unshipped}'`);
  await eventually(async () => expect(await spend()).toEqual(expected));
});
