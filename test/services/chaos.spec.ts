import fc from 'fast-check';
import { Deployment, bearer } from '../support/deployment';
import { Gateway } from '../support/gateway';
import { eventually, sleep } from '../support/wait';
import { startStack } from './stack';

const CLIENTS = 12;
/** Longer than any timeout that the gateways are given. */
const HANG_MS = 25_000;

const plans = fc.sample(
  fc.record({
    stream: fc.boolean(),
    tokens: fc.integer({ min: 1, max: 40 }),
    pace: fc.constantFrom(0, 0, 2, 5, 5, 5, 10, 60),
    fault: fc.constantFrom(...Array(14).fill(''), 'status=500', 'cut=1', 'error=1', 'stall=1'),
    leaveAfter: fc.option(fc.nat(80), { freq: 2 }).map((ms) => (ms !== null && ms % 4 === 0 ? ms : undefined)),
  }),
  2000,
);

test('three replicas account for every response once, through faults, rollouts, crashes and outages', async () => {
  const { provider, postgres, valkey, providers, stores } = await startStack();
  const launch = {
    config: {
      providers,
      models: {
        m: { answer_timeout: '4s', max_attempts: 1, targets: [{ provider: 'fake', price: { input: 1, output: 2 } }] },
      },
    },
    env: {
      ...stores,
      SLUICE_DATABASE_TIMEOUT: '2s',
      SLUICE_STREAM_IDLE_TIMEOUT: '1s',
      SLUICE_BREAKER_FAILURES: '0',
    },
  };
  const d = await Deployment.start({ replicas: 3, fresh: () => ({}) }, launch);
  const team = await d.team({ max_concurrent: 500, tpm: 1e9, budget: { usd: 1000, period: 'total' } });
  const keys = await Promise.all(
    [1, 2, 3].map(() => d.key({ team, rpm: 1e6, max_concurrent: 200, budget: { usd: 500, period: 'month' } })),
  );
  for (const replica of d.replicas)
    for (const { key } of keys) await replica.send('/v1/models', undefined, bearer(key));

  const routed = new Set(d.replicas);
  const killed = new Set<Gateway>();
  const answered = new Map<string, [number, number]>();
  const wrong: string[] = [];
  let sent = 0;
  let running = true;

  async function request() {
    const n = sent++;
    const { stream, tokens, pace, fault, leaveAfter } = plans[n % plans.length]!;
    const replica = [...routed][n % routed.size]!;
    const messages = [
      { role: 'user', content: `${'word '.repeat(n % 50)}[fake: tokens=${tokens} pace=${pace} ${fault}]` },
    ];
    const fields = { messages, stream, stream_options: stream ? { include_usage: true } : undefined };
    try {
      const reply = await replica.chat('m', fields, {
        ...bearer(keys[n % 3].key),
        signal: AbortSignal.timeout(leaveAfter ?? HANG_MS),
      });
      const text = await reply.text();
      const usage = /"prompt_tokens":(\d+),"completion_tokens":(\d+)/.exec(text);
      if (reply.ok && usage && (!stream || text.endsWith('[DONE]\n\n')))
        answered.set(reply.headers.get('x-request-id')!, [Number(usage[1]), Number(usage[2])]);
      else if (fault === '' || (reply.status !== 200 && reply.status !== 502 && reply.status !== 504))
        wrong.push(`${reply.status} ${text.slice(-200)}`);
    } catch (error: any) {
      if (leaveAfter === undefined && (error.name === 'TimeoutError' || !killed.has(replica)))
        wrong.push(`${error.name} ${error.cause?.code}`);
    }
  }

  const clients = Array.from({ length: CLIENTS }, async () => {
    while (running) await request();
  });
  /** Traffic must go on being answered in every state. */
  const flow = async (ms = 0) => {
    const before = answered.size;
    await Promise.all([sleep(ms), eventually(() => expect(answered.size).toBeGreaterThan(before + 40), HANG_MS)]);
  };
  const replace = async (i: number, signal: 'SIGTERM' | 'SIGKILL') => {
    const old = d.replicas[i]!;
    routed.delete(old);
    if (signal === 'SIGKILL') killed.add(old);
    // As a load balancer would have noticed.
    else await sleep(500);
    old.child.kill(signal);
    expect(await old.exited).toBe(signal === 'SIGTERM' ? 0 : null);
    routed.add((d.replicas[i] = await Gateway.start({ ...launch, cwd: old.cwd })));
    await flow();
  };

  try {
    await flow(1500);
    for (const i of [0, 1, 2]) await replace(i, 'SIGTERM');
    await replace(1, 'SIGKILL');
    postgres.signal('SIGSTOP');
    await flow(5000).finally(() => postgres.signal('SIGCONT'));
    await flow(1500);
    await postgres.crash();
    await flow(2000);
    await postgres.launch();
    await flow(1500);
    valkey.signal('SIGSTOP');
    await flow(3000).finally(() => valkey.signal('SIGCONT'));
    await flow(1500);
    await valkey.kill();
    await flow(1500);
    await valkey.launch();
    await flow(2500);
    await replace(2, 'SIGKILL');
  } finally {
    running = false;
    await Promise.all(clients);
    await provider.close();
  }
  expect(wrong).toEqual([]);

  for (const replica of d.replicas) {
    await replica.expectIdle();
    await eventually(async () => expect(await replica.metric('sluice_ledger_backlog_bytes')).toBe(0));
  }
  const rows = await postgres.query(
    'select id, input_tokens::int, output_tokens::int, cost::float8, estimated, outcome from sluice.requests',
  );
  const byId = new Map(
    rows.map((row) => [row.id, [row.input_tokens, row.output_tokens, row.cost, row.estimated, row.outcome]]),
  );
  expect([...answered.keys()].map((id) => byId.get(id))).toEqual(
    [...answered.values()].map(([input, output]) => [input, output, 1000 * input + 2000 * output, 0, 'ok']),
  );
  expect(rows.length).toBeLessThanOrEqual(sent);
  expect(new Set(rows.map(({ outcome }) => outcome))).toEqual(new Set(['ok', 'error', 'cancelled']));
  const cost_usd = rows.reduce((sum, { cost }) => sum + cost, 0) / 1e9;
  expect(await d.admin(`GET usage?team=${team}`)).toMatchObject({ requests: rows.length, cost_usd });
  expect((await d.admin(`GET teams/${team}`)).budget.spent_usd).toBe(cost_usd);

  // With room for one request and its cost, any slot or reservation that was left held would refuse it.
  await d.admin(`PATCH teams/${team}`, { max_concurrent: 1, budget: { usd: cost_usd + 0.005, period: 'total' } });
  const probe = await d.key({ team, models: ['m'] });
  await eventually(
    async () => expect(await d.outcome(probe.key, 'm', { max_tokens: 2400 })).toBe('502 provider_unreachable'),
    45_000,
  );
  const slots = valkey.cli('keys', '*maxConcurrent').split('\n').filter(Boolean);
  expect(slots.map((name) => valkey.cli('zcount', name, Date.now(), '+inf')).filter((count) => count !== '0')).toEqual(
    [],
  );
}, 240_000);
