import { Deployment, EMBEDDED, bearer } from '../support/deployment';
import { CENT, litellmCaller, spendAll } from '../support/litellm-rig';
import { Upstream } from '../support/upstream';

async function start(litellm_settings: object, router_settings?: object) {
  const upstream = await Upstream.start();
  const deployment = (model_name: string, provider: string, more = {}) => ({
    model_name,
    litellm_params: {
      ...{ model: `openai/${model_name}`, api_base: upstream.provider(provider).base_url, api_key: 'sk-fake' },
      ...{ input_cost_per_token: 0, output_cost_per_token: 0.002, ...more },
    },
  });
  const model_list = [
    deployment('m', 'a'),
    deployment('other', 'b'),
    deployment('capped', 'a', { max_budget: 0.01, budget_duration: '1d' }),
  ];
  const d = await Deployment.start(EMBEDDED, { config: { model_list, litellm_settings, router_settings } });
  const outcomes = async (key: string, headers: object, count: number) => {
    const statuses = [];
    while (statuses.length < count) statuses.push((await d.first.chat('m', CENT, bearer(key, headers))).status);
    return statuses;
  };
  return { d, call: litellmCaller(d), outcomes };
}

test("the file's budgets hold for deployments, users, customers, tags and all of a vendor's providers", async () => {
  const { d, call, outcomes } = await start(
    {
      ...{ max_budget: 9, budget_duration: '30d', max_end_user_budget: 0.01 },
      ...{
        max_internal_user_budget: 0.02,
        internal_user_budget_duration: '7d',
        default_internal_user_params: { rpm_limit: 50 },
      },
      tag_budget_config: { 'Big Evals': { max_budget: 0.01, budget_duration: '1d' } },
    },
    { provider_budget_config: { openai: { budget_limit: 0.07, time_period: '1d' } } },
  );
  const [{ key }, user] = [await call('/key/generate', {}), await call('/user/new', {})];
  expect(user).toMatchObject({ max_budget: 0.02, budget_duration: '7d', rpm_limit: 50 });
  expect([await spendAll(d, key, 'capped'), await spendAll(d, user.key)]).toEqual([
    '1 then 429 insufficient_quota',
    '2 then 429 insufficient_quota',
  ]);
  for (const headers of [{ 'x-litellm-customer-id': 'acme' }, { 'x-litellm-tags': 'Big Evals' }])
    expect(await outcomes(key, headers, 2)).toEqual([200, 429]);
  expect(await spendAll(d, key, 'other')).toBe('2 then 429 insufficient_quota');
  expect((await call('/provider/budgets')).providers).toEqual({
    openai: { budget_limit: 0.07, time_period: '1d', spend: 0.07, budget_reset_at: expect.any(String) },
  });
  expect((await d.admin('GET organization')).budget).toMatchObject({ usd: 9, period: 'month', spent_usd: 0.07 });
  expect(await call('/tag/list')).toMatchObject([{ name: 'Big Evals', spend: 0.01 }]);
});

test("max_end_user_budget_id makes a stored budget every customer's default", async () => {
  const { call, outcomes } = await start({ max_end_user_budget_id: 'free' });
  const [{ key }, headers] = [await call('/key/generate', {}), { 'x-litellm-customer-id': 'acme' }];
  await call('/budget/new', { budget_id: 'free', max_budget: 0.01 });
  expect(await outcomes(key, headers, 2)).toEqual([200, 429]);
  await call('/budget/update', { budget_id: 'free', max_budget: 0.02 });
  expect(await outcomes(key, headers, 2)).toEqual([200, 429]);
  expect((await call('/budget/delete', { id: 'free' })).http).toBe(409);
});
