import { Deployment, EMBEDDED, bearer } from '../support/deployment';
import { Upstream, inTurn } from '../support/upstream';
import { eventually } from '../support/wait';
import { json } from '../support/wire';

let upstream: Upstream;
let d: Deployment;

beforeAll(async () => {
  upstream = await Upstream.start();
  const price = { input: 1000, output: 2000, tools: { web_search: 0.5 }, tiers: { priority: { factor: 2 } } };
  const config = {
    providers: { a: upstream.provider('a', { type: 'openai' }) },
    models: { '*': { targets: [{ provider: 'a', price }], max_attempts: 2 } },
  };
  d = await Deployment.start(EMBEDDED, { config, env: { SLUICE_JOB_POLL_INTERVAL: '100ms' } });
});

/** Its tokens cost $3. */
const response = (tools: string[], more: object = {}) => ({
  id: `resp_${crypto.randomUUID()}`,
  object: 'response',
  status: 'completed',
  output: tools.map((tool) => ({ type: `${tool}_call`, status: 'completed' })),
  usage: { input_tokens: 1000, output_tokens: 1000 },
  ...more,
});

async function ask(key: string, answers: object[], fields: object = {}) {
  const { model } = upstream.lane(inTurn(...answers.map((answer) => (to: any) => json(to, answer))));
  const reply = await d.first.send(
    '/v1/responses',
    { model, input: 'Hi', max_output_tokens: 16, ...fields },
    bearer(key),
  );
  await reply.text();
  return reply;
}

test('a unit with no rate leaves no cost header, and the rest still counts against the budget', async () => {
  const { id, key } = await d.key({ budget: { usd: 3.5, period: 'total' } });
  const reply = await ask(key, [response(['web_search', 'image_generation', 'image_generation'])]);
  expect([reply.status, reply.headers.get('x-sluice-cost-usd')]).toEqual([200, null]);
  const row = await d.row(reply);
  expect(row).toMatchObject({
    cost_usd: 3.5,
    unpriced: true,
    unpriced_items: ['image_generation'],
    units: { web_search: 1, image_generation: 2 },
  });
  expect(await d.admin(`GET requests/${row.id}/cost`)).toMatchObject({
    unpriced: true,
    charges: [
      {
        cost_usd: null,
        partial_cost_usd: 3.5,
        lines: [
          { item: 'input', cost_usd: 1 },
          { item: 'output', cost_usd: 2 },
          { item: 'web_search', quantity: 1, cost_usd: 0.5 },
          { item: 'image_generation', quantity: 2, usd_per_million: null, unpriced: true },
        ],
      },
    ],
  });
  await d.usage(`key_id=${id}`, { cost_usd: 3.5, unpriced_requests: 1 });
  expect(await d.first.metric('sluice_cost_usd_total')).toBe(3.5);
  expect((await ask(key, [response([])])).status).toBe(429);
});

test('the units of every attempt add up, and each attempt has its own lines', async () => {
  const failed = response(['web_search'], { status: 'failed', error: { code: 'server_error', message: 'It broke.' } });
  const reply = await ask((await d.key()).key, [
    failed,
    response(['web_search', 'web_search'], { service_tier: 'priority' }),
  ]);
  expect(reply.headers.get('x-sluice-cost-usd')).toBe('10.5');
  const row = await d.row(reply);
  expect(row).toMatchObject({
    unpriced: false,
    unpriced_items: [],
    service_tier: 'priority',
    units: { web_search: 3 },
  });
  const { charges } = await d.admin(`GET requests/${row.id}/cost`);
  expect(charges.map(({ lines }: any) => lines.map(({ cost_usd }: any) => cost_usd))).toEqual([
    [1, 2, 0.5],
    [2, 4, 1],
  ]);
});

test('a background response is billed for its tools, at the tier that it got', async () => {
  const { id, key } = await d.key();
  const done = response(['web_search', 'code_interpreter'], { service_tier: 'default' });
  upstream.onGet = (to) => json(to, done);
  await ask(key, [{ ...done, status: 'queued', output: [], usage: null }], {
    background: true,
    service_tier: 'priority',
  });
  await eventually(async () =>
    expect((await d.admin(`GET requests?endpoint=job&key_id=${id}`)).data).toMatchObject([
      {
        cost_usd: 3.5,
        unpriced: true,
        unpriced_items: ['code_interpreter'],
        units: { web_search: 1, code_interpreter: 1 },
      },
    ]),
  );
});
