import { Gateway, MASTER_KEY, refusal } from '../support/gateway';
import { RawClient, chatRequest } from '../support/raw-client';
import { PROVIDER_KEY, Upstream, answer, status } from '../support/upstream';
import { eventually, sleep } from '../support/wait';
import { failure, say, sse } from '../support/wire';

let upstream: Upstream;

beforeAll(async () => {
  upstream = await Upstream.start();
});

describe('metrics', () => {
  test('add up to what happened', async () => {
    const gateway = await Gateway.start({ config: upstream.config });
    await gateway.chat(upstream.lane((response, call) => sleep(600).then(() => answer(response, call))).model);
    await gateway.stream(upstream.lane().model);
    await gateway.chat(`spare/${upstream.lane({ a: status(500) }).model}`);
    await gateway.stream(upstream.lane((response) => sse(response).end(say('half'))).model);
    const open = new RawClient(
      gateway.port,
      chatRequest(upstream.lane((response) => sse(response).write(say('x'))).model, { stream: true }),
    );
    await open.sees(/"x"/);
    expect(await gateway.metric('sluice_open_streams')).toBe(1);
    open.socket.destroy();
    await gateway.expectIdle();

    const expected: [string, Record<string, string>, number][] = [
      ['sluice_requests_total', { endpoint: 'chat', model: '*', provider: 'a', status: '200', outcome: 'ok' }, 2],
      ['sluice_requests_total', { model: 'spare/*', provider: 'b' }, 1],
      ['sluice_streams_total', { outcome: 'ok' }, 1],
      ['sluice_streams_total', { outcome: 'error' }, 1],
      ['sluice_streams_total', { outcome: 'cancelled' }, 1],
      ['sluice_attempts_total', {}, 6],
      ['sluice_attempts_total', { provider: 'a', outcome: 'provider' }, 2],
      ['sluice_tokens_total', { provider: 'b', type: 'input' }, 10],
      ['sluice_tokens_total', { provider: 'b', type: 'output' }, 5],
      ['sluice_request_duration_seconds_count', {}, 5],
      ['sluice_request_duration_seconds_bucket', { le: '+Inf' }, 5],
      ['sluice_time_to_first_token_seconds_count', {}, 3],
      ['sluice_overhead_seconds_count', {}, 5],
    ];
    for (const [name, labels, value] of expected)
      expect([name, labels, await gateway.metric(name, labels)]).toEqual([name, labels, value]);
    const providerTime =
      (await gateway.metric('sluice_request_duration_seconds_sum')) -
      (await gateway.metric('sluice_overhead_seconds_sum'));
    expect(providerTime).toBeGreaterThan(0.59);
    const logged = gateway.logs().reduce((sum, line) => sum + (line.cost_usd ?? 0), 0);
    expect(await gateway.metric('sluice_cost_usd_total')).toBeCloseTo(logged, 9);
    expect(await gateway.metric('process_resident_memory_bytes')).toBeGreaterThan(0);
  });

  test('take no label from a client, and need the token if one is set', async () => {
    const gateway = await Gateway.start({ config: upstream.config, env: { SLUICE_METRICS_TOKEN: 'scrape-token' } });
    await gateway.chat('typo-model');
    await gateway.send('/typo-path');
    await gateway.send('/v1/models/typo-id');
    expect((await refusal(gateway.send('/metrics'))).status).toBe(401);
    const page = await (
      await gateway.send('/metrics', undefined, { headers: { authorization: 'Bearer scrape-token' } })
    ).text();
    expect(page).toContain('sluice_requests_total{');
    expect(page).not.toContain('typo');
  });
});

describe('the log', () => {
  const SECRET_PROMPT = [{ role: 'user', content: 'my private words' }];

  test('has one JSON line for each request but probes, with no prompt or key', async () => {
    const gateway = await Gateway.start({ config: upstream.config, env: { NODE_ENV: 'production' } });
    const replies = [
      await gateway.chat(upstream.lane().model, { messages: SECRET_PROMPT }, { headers: { 'x-request-id': '"},{\\' } }),
      await gateway.chat(upstream.lane(status(400, failure('Bad: my private words'))).model),
      await gateway.chat(`spare/${upstream.lane({ a: status(500, failure('Bad: my private words')) }).model}`),
      await gateway.send('/v1/chat/completions', '{"messages": my private words'),
      await gateway.chat('x', {}, { headers: { authorization: 'Bearer sk-wrong' } }),
      await gateway.send('/v1/models/x'),
      await gateway.send(`/nowhere?key=${MASTER_KEY}`),
    ];
    for (const path of ['/health/live', '/health/ready', '/metrics'])
      expect((await fetch(gateway.url + path)).status).toBe(200);
    gateway.child.kill();
    await gateway.exited;

    const lines = gateway.stdout
      .trimEnd()
      .split('\n')
      .map((line) => JSON.parse(line));
    const requests = lines.filter(({ msg }) => msg === 'request');
    expect(requests.map(({ id, status }) => [id, status])).toEqual(
      replies.map((reply) => [reply.headers.get('x-request-id'), reply.status]),
    );
    expect(requests[0]).toMatchObject({
      client_request_id: '"},{\\',
      key_id: 'master',
      time: expect.stringMatching(/^\d{4}-.*Z$/),
    });
    for (const secret of ['private', MASTER_KEY, PROVIDER_KEY, 'sk-wrong'])
      expect(gateway.stdout + gateway.stderr).not.toContain(secret);
  });

  test('is readable when asked, and a client cannot forge a line in it', async () => {
    const gateway = await Gateway.start({ config: upstream.config, env: { SLUICE_LOG_FORMAT: 'pretty' } });
    await gateway.chat('x\u202e\u2028y');
    await eventually(() =>
      expect(gateway.stdout).toMatch(/^\d\d:\d\d:\d\d 200 chat x\\u202e\\u2028y -> a\/.* 10\+5 tokens \$0.02 /m),
    );
  });

  test('keeps only failures of ours or a provider at the level warn', async () => {
    const gateway = await Gateway.start({ config: upstream.config, env: { SLUICE_LOG_LEVEL: 'warn' } });
    await gateway.chat('x');
    await gateway.record(await gateway.chat(upstream.lane(status(401)).model));
    expect(gateway.logs()).toHaveLength(1);
  });

  test('a reader that stalls or leaves stops neither requests nor the exit', async () => {
    const [stalled, gone] = await Promise.all([
      Gateway.start({ config: upstream.config }),
      Gateway.start({ config: upstream.config }),
    ]);
    stalled.child.stdout.pause();
    gone.child.stdout.destroy();
    for (const gateway of [stalled, gone]) {
      for (let i = 0; i < 30; i++) {
        const replies = await Promise.all(Array.from({ length: 20 }, () => gateway.chat('x'.repeat(250))));
        expect(replies.every((reply) => reply.ok)).toBe(true);
      }
    }
    await eventually(async () => expect(await gone.metric('sluice_log_lines_dropped_total')).toBeGreaterThan(0));
    stalled.child.kill();
    await eventually(() => expect(stalled.child.exitCode).toBe(0));
  });
});

describe('CORS', () => {
  const preflight = (gateway: Gateway, origin: string) =>
    fetch(`${gateway.url}/v1/chat/completions`, {
      method: 'OPTIONS',
      headers: {
        origin,
        'access-control-request-method': 'POST',
        'access-control-request-headers': 'authorization,x-stainless-os',
      },
    });
  const allowed = (reply: Response) => reply.headers.get('access-control-allow-origin');
  const origin = 'https://app.example.com';

  test('is off by default', async () => {
    const gateway = await Gateway.start({ config: upstream.config });
    expect([
      allowed(await preflight(gateway, origin)),
      allowed(await gateway.chat('x', {}, { headers: { origin } })),
    ]).toEqual([null, null]);
  });

  test('admits the listed origins to responses, streams and errors', async () => {
    const gateway = await Gateway.start({
      config: upstream.config,
      env: { SLUICE_CORS_ORIGINS: `http://localhost:3000, ${origin}/` },
    });
    const asked = await preflight(gateway, origin);
    expect([asked.status, allowed(asked), asked.headers.get('access-control-allow-headers')]).toEqual([
      204,
      origin,
      'authorization,x-stainless-os',
    ]);
    expect(allowed(await preflight(gateway, 'https://other.example.com'))).toBeNull();
    for (const fields of [{}, { stream: true }, { messages: 1 }]) {
      const reply = await gateway.chat('x', fields, { headers: { origin } });
      expect(allowed(reply)).toBe(origin);
      const exposed = reply.headers.get('access-control-expose-headers');
      for (const name of reply.headers.keys()) if (/^x-(sluice|request)/.test(name)) expect(exposed).toContain(name);
    }
    expect(allowed(await gateway.send('/v1/models', undefined, { headers: { origin } }))).toBe(origin);
  });
});
