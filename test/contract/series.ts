import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { newRequestId } from '@sluice/core';
import { Deployment, type Backend } from '../support/deployment';

const HOUR = 3_600_000;
const START = Math.floor(Date.now() / HOUR - 5) * HOUR;
const iso = (ms: number) => new Date(START + ms).toISOString();

function line(ms: number, fields: object) {
  const usage = { input_tokens: 1, output_tokens: 1, cost_usd: 0.001 };
  const row = {
    id: newRequestId(START + ms),
    time: iso(ms),
    key_id: 'k',
    team: 'a',
    endpoint: 'chat',
    model: 'm',
    status: 200,
    outcome: 'ok',
  };
  return `${JSON.stringify({ ...row, ...usage, ...fields, attempts: [] })}\n`;
}

export function seriesContract(backend: Backend) {
  let d: Deployment;
  const series = (query: string) => d.admin(`GET usage/series?${query}`);

  beforeAll(async () => {
    d = await Deployment.start({ ...backend, replicas: 1 }, {});
    const lines = [
      ...Array.from({ length: 100 }, (_, i) =>
        line(i, { duration_ms: i + 1, first_token_ms: i < 10 ? i + 1 : undefined }),
      ),
      line(60_000, { duration_ms: 9e6, outcome: 'error', team: 'b', tags: ['t'] }),
      line(60_001, { duration_ms: 0, cache: 'hit', saved_usd: 0.5, cost_usd: 0 }),
      // A busy hour, whose first fifth is fast and whose last tenth is slow.
      ...Array.from({ length: 3000 }, (_, i) =>
        line(2 * HOUR + 1200 * i, { duration_ms: i < 600 ? 500 : i < 2700 ? 1000 : 5000, tags: ['t'] }),
      ),
    ];
    await d.restart('SIGKILL', () =>
      writeFileSync(join(d.first.cwd, '.sluice/journal/000000000100.jsonl'), lines.join('')),
    );
    await d.usage('', { requests: 3102 });
  });

  test('has every step, exact sums, and times that leave out failures and hits', async () => {
    expect(await series(`step=hour&from=${iso(5)}&to=${iso(2 * HOUR + 5)}`)).toMatchObject({
      requests: 3102,
      cost_usd: 3.101,
      timed_requests: 3100,
      untimed_requests: 0,
      latency_p50_ms: 1000,
      data: [
        {
          time: iso(0),
          requests: 102,
          errors: 1,
          saved_usd: 0.5,
          timed_requests: 100,
          latency_p50_ms: 50,
          latency_p95_ms: 95,
          first_token_p50_ms: 5,
        },
        { time: iso(HOUR), requests: 0, cost_usd: 0, latency_p50_ms: null },
        { requests: 3000, timed_requests: 3000, latency_p50_ms: 1000, latency_p95_ms: 5000, first_token_p95_ms: null },
      ],
    });
  });

  test.each([
    ['', [100, 2], 100],
    ['&team=b', [0, 1], 0],
    ['&tag=t', [0, 1], 0],
    ['&key_id=other', [0, 0], 0],
    ['&model=other', [0, 0], 0],
  ])('goes by the minute, with the filter "%s"', async (filter, counts, timed) => {
    const { data, timed_requests } = await series(`step=minute&from=${iso(0)}&to=${iso(120_000)}${filter}`);
    expect([data.map(({ requests }: any) => requests), timed_requests]).toEqual([counts, timed]);
  });

  test("times only a confined principal's own team", async () => {
    await d.team({ name: 'b' });
    const { key } = await d.key({ team: 'b', role: 'viewer' });
    expect(await d.admin(`GET usage/series?step=hour&from=${iso(0)}`, undefined, key)).toMatchObject({
      requests: 1,
      timed_requests: 0,
    });
  });

  test('refuses too many steps', async () => {
    expect(await series(`step=minute&from=${iso(0)}`)).toMatchObject({
      http: 400,
      error: { code: 'report_too_large' },
    });
  });
}
