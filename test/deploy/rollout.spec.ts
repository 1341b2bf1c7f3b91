import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { freePort } from '../../apps/bench/src/free-port';
import { k6 } from '../bench/tools';
import { startStack } from '../services/stack';
import { Deployment, bearer } from '../support/deployment';
import { Gateway, Process, scratch } from '../support/gateway';
import { eventually } from '../support/wait';

/** It never tries a request again, so that whatever a replica drops reaches k6. */
const haproxyConfig = (port: number, stats: number, replicas: Gateway[]) => `
global
  maxconn 1000
defaults
  mode http
  retries 0
  timeout connect 5s
  timeout client 1m
  timeout server 1m
  timeout check 10s
frontend stats
  bind 127.0.0.1:${stats}
  stats enable
  stats uri /
listen sluice
  bind 127.0.0.1:${port}
  balance roundrobin
  option httpchk GET /health/ready
${replicas.map(({ port }, i) => `  server r${i} 127.0.0.1:${port} check inter 250ms fall 2 rise 1`).join('\n')}
`;

test('behind HAProxy, a rolling restart drops no request, cuts no stream, and loses no row', async () => {
  const { provider, providers, stores } = await startStack();
  const launch = {
    config: {
      providers,
      models: { demo: { max_attempts: 1, targets: [{ provider: 'fake', price: { input: 1, output: 2 } }] } },
    },
    env: { ...stores, SLUICE_DRAIN_DELAY: '2s' },
  };
  const ports = [await freePort(), await freePort(), await freePort()];
  const d = await Deployment.start({ replicas: 3, fresh: () => ({}) }, launch, ports);
  const { key, id } = await d.key({ rpm: 1e6, max_concurrent: 1000, budget: { usd: 1000, period: 'total' } });
  const [port, stats] = [await freePort(), await freePort()];
  const cwd = scratch({ 'haproxy.cfg': haproxyConfig(port, stats, d.replicas) });
  new Process({ command: ['haproxy', '-db', '-f', 'haproxy.cfg'], cwd, env: { PATH: process.env.PATH } });
  const seenAs = (i: number, state: string) =>
    eventually(async () => {
      const csv = await (await fetch(`http://127.0.0.1:${stats}/;csv`)).text();
      expect(csv).toMatch(new RegExp(`^sluice,r${i},.*,${state},`, 'm'));
    });
  await seenAs(0, 'UP');

  let rolling = true;
  /** One run after another until the rollout is over, since stopping k6 would itself cut streams. */
  async function load(variables: object) {
    const results: any[] = [];
    while (rolling) {
      const RESULT_FILE = join(scratch(), 'result.json');
      const { stderr } = await k6('rate.js', {
        TARGET: `http://127.0.0.1:${port}`,
        API_KEY: key,
        RESULT_FILE,
        ...variables,
      });
      results.push({ ...JSON.parse(readFileSync(RESULT_FILE, 'utf8'))[0], stderr });
    }
    return results;
  }
  const loads = Promise.all([
    load({ OPERATION: 'chat', RATE: '60', DURATION: '9s' }),
    load({ OPERATION: 'long-stream', SIZE: '400', RATE: '3', DURATION: '14s' }),
  ]);

  try {
    for (const [i, old] of d.replicas.entries()) {
      await eventually(async () => expect(await old.metric('sluice_open_streams')).toBeGreaterThan(0), 60_000);
      // Those of k6 may be about to end. This one outlasts the drain delay.
      const messages = [{ role: 'user', content: '[fake: tokens=40 pace=100]' }];
      const stream = await old.chat('demo', { messages, stream: true }, bearer(key));
      old.child.kill('SIGTERM');
      await seenAs(i, 'DOWN');
      expect(await stream.text()).toMatch(/\[DONE\]\n\n$/);
      expect(await old.exited).toBe(0);
      d.replicas[i] = await Gateway.start({ ...launch, port: old.port, cwd: old.cwd });
      await seenAs(i, 'UP');
    }
  } finally {
    rolling = false;
    await loads.finally(() => provider.close());
  }

  const runs = (await loads).flat();
  expect(runs.filter(({ failed, succeeded }) => failed > 0 || succeeded === 0)).toEqual([]);
  const requests = runs.reduce((sum, { succeeded }) => sum + succeeded, d.replicas.length);
  const { input_tokens, output_tokens } = provider.stats;
  expect(provider.stats).toMatchObject({ requests, completed: requests });
  const cost_usd = (input_tokens + 2 * output_tokens) / 1e6;
  await d.usage(`key_id=${id}`, { requests, errors: 0, estimated_requests: 0, input_tokens, output_tokens, cost_usd });
}, 240_000);
