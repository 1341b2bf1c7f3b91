import { BATCH_KEY } from './company';
import type { Stack } from './stack';

const month = (usd: number) => ({ usd, period: 'month' });
const words = (tokens: number) => 'The order has shipped. '.repeat(tokens / 6);

/** Accounts and real calls, with one of each thing that a page can show. `rounds` more are of ordinary traffic. */
export async function makeTraffic(stack: Stack, rounds: number) {
  await stack.admin('POST teams', {
    name: 'search',
    models: ['fast', 'smart', 'regional'],
    rpm: 2000,
    tpm: 4e6,
    budget: month(300),
  });
  await stack.admin('POST teams', { name: 'support', budget: month(150), guardrails: ['pii'], log_content: true });
  await stack.admin('POST teams', { name: 'coding-agents', max_concurrent: 40, budget: month(1000) });
  const key = (name: string, team: string, more = {}) => stack.admin('POST keys', { name, team, ...more });
  const search = await key('search-prod', 'search', { rpm: 1200, budget: month(250) });
  const support = await key('help-desk', 'support');
  const ann = await stack.admin('POST users', {
    email: 'ann@example.com',
    name: 'Ann Lee',
    teams: ['coding-agents'],
    budget: { ...month(600), increase: { usd: 200, expires_at: '2099-01-01' } },
    budgets: [{ usd: 80, period: 'day', model: 'smart' }],
  });
  await stack.admin('POST customers', { id: 'agent-41', team: 'support', budget: month(20) });
  await stack.admin('POST provider-budgets', { name: 'gemini', budget: month(500) });
  await stack.admin('POST adjustments', { user: ann.id, usd: -0.01, reason: 'Retries during an outage' });
  const agents = await key('claude-code', 'coding-agents', { user: ann.id, models: ['smart'], tpm: 2e6 });
  const staging = await key('search-staging', 'search', { models: ['fast'], rpm: 60, expires_at: '2099-01-01' });
  await stack.admin(`PATCH keys/${staging.id}`, { rpm: 120, budget: { usd: 5, period: 'week' } });
  await stack.admin(`DELETE keys/${(await key('old-prototype', 'search')).id}`);

  await stack.spread();

  for (let i = 0; i < rounds; i++) {
    const script = (tokens: number, latency: number) =>
      `[fake: tokens=${tokens + ((i * 37) % 90)} pace=2 latency=${latency + ((i * 131) % 400)}] ${i}`;
    const stream = { stream: true };
    await Promise.all([
      stack.chat(search.key, 'fast', words(2000 + 400 * i) + script(60, 180), stream, { 'x-sluice-tags': 'ranking' }),
      stack.chat(search.key, 'smart', words(1200 + 100 * i) + script(120, 420), stream, {
        'x-sluice-tags': 'summaries',
      }),
      stack.chat(staging.key, 'fast', words(600) + script(40, 150)),
      stack.chat(support.key, 'answers', `${words(900)} [fake: tokens=180 latency=520] ${i % 7}`),
      stack.chat(agents.key, 'smart', words(3000 + 900 * i) + script(300, 700), stream),
      stack.chat(BATCH_KEY, i % 3 ? 'fast' : 'smart', words(5000) + script(90, 300)),
    ]);
  }
  for (let i = 0; i < 5; i++) await stack.chat(support.key, 'west', 'Where is my order?');
  await stack.chat(staging.key, 'smart', 'This model is refused');
  const failed = await stack.chat(agents.key, 'smart', '[fake: status=400] Hello');
  const ask = `Draft a reply to sam@example.com about the late order. [fake: tokens=140 latency=${rounds && 380} pace=2]`;
  const fields = { stream: true, seed: 7, frequency_penalty: 0.2 };
  const failedOver = await stack.chat(support.key, 'regional', ask, fields, {
    'x-sluice-tags': 'replies',
    'x-sluice-user': 'agent-41',
  });
  await stack.spread();
  return { ann, search, support, failed, failedOver };
}
