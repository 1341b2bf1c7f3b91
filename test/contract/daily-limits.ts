import { toFile } from 'openai';
import { bearer, type Backend, type Deployment } from '../support/deployment';
import { refused, startOn, tenant } from '../support/fake-deployment';
import { HELLO } from '../support/gateway';
import { eventually } from '../support/wait';

/** `loseCounters` empties the shared store of counters, if the backend has one. */
export function dailyLimitsContract(backend: Backend, loseCounters: () => unknown = () => undefined) {
  let d: Deployment;
  type Tenant = Awaited<ReturnType<typeof tenant>>;

  beforeAll(async () => {
    ({ d } = await startOn(backend, (a) => ({
      config: {
        providers: { a: a.config },
        models: { m: { targets: [{ provider: 'a', model: 'gpt-4o' }] }, judge: { targets: [{ provider: 'a' }] } },
        guardrails: { safety: { type: 'moderation', model: 'judge', on_failure: 'block' } },
      },
      env: { SLUICE_JOB_POLL_INTERVAL: '200ms' },
    })));
  });
  afterAll(() => d.stop());

  /** Read from a request that uses no tokens. */
  const tokensLeft = async ({ key }: Tenant) =>
    Number((await d.last.send('/v1/batches', undefined, bearer(key))).headers.get('x-ratelimit-remaining-tokens'));
  const billedTokens = ({ id }: Tenant) =>
    eventually(async () => {
      const [{ input_tokens, output_tokens }] = (await d.admin(`GET requests?endpoint=job&key_id=${id}`)).data;
      return input_tokens + output_tokens;
    });
  async function startBatch({ openai }: Tenant, max_tokens: number, latency: number, content = 'Hi') {
    const body = { model: 'm', messages: [{ role: 'user', content }], max_tokens };
    const line = JSON.stringify({ custom_id: '1', method: 'POST', url: '/v1/chat/completions', body });
    const { id } = await openai.files.create({ file: await toFile(Buffer.from(line), 'in.jsonl'), purpose: 'batch' });
    const metadata = { fake: `latency=${latency}` };
    return openai.batches.create({
      input_file_id: id,
      endpoint: '/v1/chat/completions',
      completion_window: '24h',
      metadata,
    });
  }

  test('a batch holds its estimate of tpd and nothing of tpm, and then counts what it used', async () => {
    const owner = await tenant(d, { team: await d.team({ tpd: 1000 }), tpm: 5000 });
    const batch = await startBatch(owner, 6000, 3_600_000);
    expect(await d.outcome(owner.key, 'm', { max_tokens: 5 })).toBe('429 rate_limit_exceeded');
    expect(await refused(startBatch(owner, 5, 0))).toBe('429 rate_limit_exceeded');
    await owner.openai.batches.cancel(batch.id);
    const used = await billedTokens(owner);
    await eventually(async () => expect(await tokensLeft(owner)).toBe(1000 - used));
  });

  test('a batch whose prompts alone exceed tpd is refused', async () => {
    const owner = await tenant(d, { tpd: 1000 });
    expect(await refused(startBatch(owner, 5, 0, 'x'.repeat(5000)))).toBe('429 request_exceeds_limit');
  });

  test('a background response counts what it used', async () => {
    const owner = await tenant(d, { tpd: 1000 });
    await owner.openai.responses.create({ model: 'm', input: '[fake: latency=100]', background: true });
    const used = await billedTokens(owner);
    expect(used).toBeGreaterThan(16);
    await eventually(async () => expect(await tokensLeft(owner)).toBe(1000 - used));
  });

  test("requests, tokens and jobs' holds outlive a crash, without the gateway's own calls", async () => {
    const team = await d.team({ rpd: 3, guardrails: ['safety'] });
    const [counted, spender, holder] = [
      await tenant(d, { team }),
      await tenant(d, { tpd: 1000 }),
      await tenant(d, { tpd: 1000 }),
    ];
    for (let i = 0; i < 2; i++) expect(await d.outcome(counted.key)).toBe('ok');
    const { usage } = await spender.openai.chat.completions.create({ model: 'm', messages: HELLO });
    await startBatch(holder, 500, 3_600_000);
    const held = 1000 - (await tokensLeft(holder));
    expect(held).toBeGreaterThan(500);
    await d.restart('SIGKILL', loseCounters);
    await d.usage(`team=${team}`, { requests: 6 });
    await d.usage(`key_id=${spender.id}`, { requests: 1 });
    const burst = await Promise.all([0, 1, 2].map((i) => d.outcome(counted.key, 'm', {}, d.replicas[i % 2])));
    expect(burst.sort()).toEqual(['429 rate_limit_exceeded', '429 rate_limit_exceeded', 'ok']);
    expect([await tokensLeft(spender), await tokensLeft(holder)]).toEqual([1000 - usage!.total_tokens, 1000 - held]);
  });
}
