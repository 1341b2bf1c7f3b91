import { cleanEnvironment } from '../../apps/bench/src/paths';
import { EMBEDDED, bearer } from '../support/deployment';
import { MASTER_KEY, runToEnd, scratch } from '../support/gateway';
import { CENT, sha256, startLitellm } from '../support/litellm-rig';

async function run(command: string[], env: object = {}) {
  // Without this variable it downloads its prices at every start.
  const own = { LITELLM_LOCAL_MODEL_COST_MAP: 'True', COLUMNS: '200', ...env };
  const { code, stdout, stderr } = await runToEnd({ command, env: { ...cleanEnvironment(scratch()), ...own } });
  expect({ code, stderr: code === 0 ? '' : stderr }).toEqual({ code: 0, stderr: '' });
  return stdout;
}

test("LiteLLM's own command lists models, and generates, lists and deletes keys", async () => {
  const { d } = await startLitellm(EMBEDDED);
  const cli = (line: string) =>
    run(['litellm-proxy', ...line.split(' ')], { LITELLM_PROXY_URL: d.first.url, LITELLM_PROXY_API_KEY: MASTER_KEY });

  expect(
    JSON.parse(await cli('models list --format json'))
      .map(({ id }: any) => id)
      .sort(),
  ).toEqual(['grouped', 'm', 'other']);
  const { key } = JSON.parse(
    await cli('keys generate --models m --duration 24h --key-alias from-the-cli --user-id ada'),
  );
  expect([await d.outcome(key), await d.outcome(key, 'other')]).toEqual(['ok', '403 model_not_allowed']);
  expect(await cli('keys list --user-id ada')).toMatch(
    new RegExp(`1 keys out of 1[^]*${sha256(key)}\\W+from-the-cli\\W+ada\\W+None\\W+0.01`),
  );
  expect(JSON.parse(await cli(`keys delete --keys ${key}`))).toEqual({ deleted_keys: [key] });
  expect(await d.outcome(key)).toBe('401 key_revoked');
}, 120_000);

test("LiteLLM's own command adds, updates and deletes a deployment", async () => {
  const { d, call } = await startLitellm(EMBEDDED);
  const env = { LITELLM_PROXY_URL: d.first.url, LITELLM_PROXY_API_KEY: MASTER_KEY };
  const cli = async (line: string) => JSON.parse(await run(['litellm-proxy', 'models', ...line.split(' ')], env));
  const { base_url } = await d.admin('GET providers/a');

  const { model_id } = await cli(
    `add added -p model=openai/real -p api_key=sk-own -p api_base=${base_url} -i owner=ml`,
  );
  await cli(`update ${model_id} -p rpm=60`);
  expect(await d.outcome(MASTER_KEY, 'added')).toBe('ok');
  expect((await call(`/model/info?litellm_model_id=${model_id}`)).data).toMatchObject([
    { litellm_params: { rpm: 60 }, model_info: { owner: 'ml', db_model: true } },
  ]);
  await cli(`delete ${model_id}`);
  expect(await d.outcome(MASTER_KEY, 'added')).toBe('400 model_not_found');
}, 120_000);

const VALIDATE = `
import json, os, pydantic
from litellm.proxy._types import *
from litellm.types.proxy.management_endpoints.common_daily_activity import *
from litellm.types.proxy.management_endpoints.team_endpoints import *
from litellm.types.proxy.management_endpoints.internal_user_endpoints import *
from litellm.types.tag_management import *
for name, answer in json.loads(os.environ['ANSWERS']).items():
    pydantic.TypeAdapter(globals()[name]).validate_python(answer)
    print(name)
`;

test("the responses are valid by LiteLLM's own types", async () => {
  const { d, call } = await startLitellm(EMBEDDED);
  const [team_id, user_id, limits] = ['t', 'u', { max_budget: 5, budget_duration: '30d', models: ['m'] }];
  const made = {
    LiteLLM_TeamTable: await call('/team/new', { team_id, ...limits }),
    NewUserResponse: await call('/user/new', { user_id, user_role: 'internal_user', ...limits }),
    TeamAddMemberResponse: await call('/team/member_add', {
      team_id,
      member: { role: 'user', user_id },
      max_budget_in_team: 2,
    }),
    TeamMemberUpdateResponse: await call('/team/member_update', { team_id, user_id, role: 'admin' }),
    LiteLLM_BudgetTable: await call('/budget/new', { budget_id: 'b', max_budget: 5, model_max_budget: { m: 1 } }),
    LiteLLM_EndUserTable: await call('/customer/new', { user_id: 'c', budget_id: 'b' }),
    TagConfig: (await call('/tag/new', { name: 'evals', budget_id: 'b' })).tag,
    GenerateKeyResponse: await call('/key/generate', { team_id, user_id, duration: '1d', ...limits }),
  };
  await d.row(await d.first.chat('m', CENT, bearer(made.GenerateKeyResponse.key)));
  const [row] = await call('/spend/logs');
  const day = row.startTime.slice(0, 10);
  const answers = {
    ...made,
    KeyListResponseObject: await call('/key/list?return_full_object=true'),
    TeamInfoResponseObject: await call('/team/info?team_id=t'),
    TeamListResponseObject: (await call('/team/list'))[0],
    TeamListResponse: await call('/v2/team/list'),
    UserInfoResponse: await call('/user/info?user_id=u'),
    UserListResponse: await call('/user/list'),
    ProviderBudgetResponse: await call('/provider/budgets'),
    // This type takes two fields as JSON text. The route itself gives them parsed.
    LiteLLM_SpendLogs: {
      ...row,
      metadata: JSON.stringify(row.metadata),
      request_tags: JSON.stringify(row.request_tags),
    },
    SpendAnalyticsPaginatedResponse: await call(`/team/daily/activity?start_date=${day}&end_date=${day}`),
  };
  expect(Object.values(answers).filter(({ error }) => error)).toEqual([]);
  const valid = await run(['python', '-c', VALIDATE], { ANSWERS: JSON.stringify(answers) });
  expect(valid.trim().split('\n')).toEqual(Object.keys(answers));
}, 60_000);
