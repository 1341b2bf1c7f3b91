import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Gateway, MASTER_KEY, body, scratch } from '../support/gateway';
import { pricedConfig } from '../support/litellm-rig';
import { eventually } from '../support/wait';

test("people's names are on the metrics page only while it needs a token", async () => {
  const declared = 'sk-declared-0123456789abcdef';
  const config = await pricedConfig({ keys: { 'dana-laptop': { key: declared } } });
  const cwd = scratch({ 's.json': JSON.stringify({ ...config, settings: { metrics_token: MASTER_KEY } }) });
  const gateway = await Gateway.start({ cwd, args: ['--config', 's.json'], env: { SLUICE_LITELLM: 'true' } });
  const post = (path: string, fields: object) => body(gateway.send(path, fields));
  await post('/team/new', { team_id: 'bob@example.com', max_budget: 5 });
  await post('/team/new', { team_id: 'search', max_budget: 5 });
  const keys = [
    await post('/user/new', { user_id: 'alice', user_email: 'alice@example.com', max_budget: 5 }),
    await post('/key/generate', { team_id: 'bob@example.com' }),
    await post('/key/generate', { team_id: 'search', key_alias: 'Carol Jones' }),
    { key: declared },
  ];
  const page = async () => {
    for (const { key } of keys) {
      const reply = await gateway.chat('m', { max_tokens: 5 }, { headers: { authorization: `Bearer ${key}` } });
      expect([reply.status, (await gateway.record(reply)).outcome]).toEqual([200, 'ok']);
    }
    return (await gateway.send('/metrics')).text();
  };
  const closed = await page();
  for (const name of ['bob@example.com', 'Carol Jones', 'dana-laptop']) expect(closed).toContain(name);

  writeFileSync(join(cwd, 's.json'), JSON.stringify(config));
  gateway.child.kill('SIGHUP');
  await eventually(async () => expect((await fetch(`${gateway.url}/metrics`)).status).toBe(200));
  const open = await page();
  expect(open).not.toMatch(/alice|bob|carol|dana|@/i);
  expect(open).toMatch(/^litellm_spend_metric_total\{team="search",.*api_key_alias="key_\w+"/m);
  expect(open).toMatch(/^litellm_remaining_team_budget_metric\{team="search"/m);
  expect(await gateway.metric('litellm_spend_metric_total', { team: 'hidden' })).toBeCloseTo(0.01, 9);
});

test("a team's remaining budget includes a temporary increase", async () => {
  const budget = { usd: 5, period: 'month', increase: { usd: 2, expires_at: '2999-01-01' } };
  const config = await pricedConfig({ teams: { search: { budget } } });
  const gateway = await Gateway.start({ config, env: { SLUICE_LITELLM: 'true' } });
  expect(await gateway.metric('litellm_remaining_team_budget_metric', { team: 'search' })).toBe(7);
});
