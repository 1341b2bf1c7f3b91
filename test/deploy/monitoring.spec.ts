import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse, stringify } from 'yaml';
import { freePort } from '../../apps/bench/src/free-port';
import { Gateway, Process, ROOT, scratch } from '../support/gateway';
import { eventually, sleep } from '../support/wait';
import { CHART, run } from './tools';

const ALERTS = join(CHART, 'files/alerts.yaml');
const rules: any[] = parse(readFileSync(ALERTS, 'utf8')).groups[0].rules;
const dashboard = JSON.parse(readFileSync(join(CHART, 'files/dashboard.json'), 'utf8'));

let gateway: Gateway;
let prometheus: string;
let isLoading = true;
let load: Promise<void>;

const ask = (script: string) => ({ messages: [{ role: 'user', content: `[fake: ${script}]` }] });

beforeAll(async () => {
  gateway = await Gateway.start({ env: { SLUICE_MAX_ATTEMPTS: '1' } });
  const round = async () => {
    await (await gateway.chat('demo')).text();
    await (await gateway.chat('demo', ask('status=500'))).text();
    await gateway.stream('demo', ask('tokens=5 pace=5'));
  };
  await round();
  load = (async () => {
    while (isLoading) await Promise.all([round(), sleep(100)]);
  })();
  const target = { targets: [`127.0.0.1:${gateway.port}`], labels: { namespace: 'llm' } };
  const config = {
    global: { scrape_interval: '1s', evaluation_interval: '1s' },
    rule_files: [ALERTS],
    scrape_configs: [{ job_name: 'sluice', static_configs: [target] }],
  };
  const address = `127.0.0.1:${await freePort()}`;
  prometheus = `http://${address}/api/v1`;
  new Process({
    command: ['prometheus', '--config.file=config.yaml', '--storage.tsdb.path=data', `--web.listen-address=${address}`],
    cwd: scratch({ 'config.yaml': stringify(config) }),
    env: { PATH: process.env.PATH },
  });
  await eventually(async () => expect(await valuesOf('count_over_time(up[1m]) > 3')).toHaveLength(1), 50_000);
}, 90_000);

afterEach(() => expect(gateway.child.exitCode).toBeNull());

async function api(path: string, query: Record<string, string> = {}) {
  const answer: any = await (await fetch(`${prometheus}/${path}?${new URLSearchParams(query).toString()}`)).json();
  expect(answer).toMatchObject({ status: 'success' });
  return answer.data;
}

const valuesOf = async (query: string): Promise<number[]> =>
  (await api('query', { query })).result.map(({ value }: any) => Number(value[1]));

test.each([
  ['all', { namespace: '.*', job: '.*', model: '.*' }],
  ['one of each', { namespace: 'llm', job: 'sluice', model: 'demo' }],
])('every query of the dashboard has data, with %s chosen', async (_name, chosen) => {
  const variables: Record<string, string> = { ...chosen, __rate_interval: '1m', __range: '1h' };
  const queries = dashboard.panels.flatMap(({ targets = [] }: any) => targets.map(({ expr }: any) => expr));
  expect(queries.length).toBeGreaterThan(20);
  for (const query of queries) {
    const values = await valuesOf(query.replace(/\$(\w+)/g, (_: string, name: string) => variables[name]));
    expect([query, values.length > 0 && values.every(Number.isFinite)]).toEqual([query, true]);
  }
  for (const { name, query } of dashboard.templating.list.filter(({ type }: any) => type === 'query')) {
    const [, metric, label] = /^label_values\((\w+), (\w+)\)$/.exec(query)!;
    expect([name, await api(`label/${label}/values`, { 'match[]': metric! })]).toEqual([label, [expect.any(String)]]);
  }
});

test('every rule can be evaluated, names only metrics that exist, and sees the failures', async () => {
  const page = await (await gateway.send('/metrics')).text();
  const metrics = rules.flatMap(({ expr }) => expr.match(/\b(?:sluice|process)_\w+/g) ?? []);
  const absent = new Set(metrics.filter((name) => !new RegExp(`^${name}[{ ]`, 'm').test(page)));
  // These exist only with several workers.
  expect(absent).toEqual(new Set(['sluice_workers', 'sluice_workers_serving', 'sluice_worker_restarts_total']));
  await eventually(async () => {
    const { groups } = await api('rules');
    expect(groups[0].rules.map(({ health }: any) => health)).toEqual(rules.map(() => 'ok'));
    expect(groups[0].rules.filter(({ state }: any) => state !== 'inactive').map(({ name }: any) => name)).toEqual([
      'SluiceErrors',
    ]);
  }, 25_000);
});

test('promtool accepts the metrics page', async () => {
  isLoading = false;
  await load;
  const input = await (await gateway.send('/metrics')).text();
  expect(run('promtool', ['check', 'metrics'], { input })).toBe('');
  expect(() => run('promtool', ['check', 'metrics'], { input: `${input}\n# TYPE a counter\na 1\n` })).toThrow('_total');
});

test("promtool accepts the rules and the compose file's config, and each rule has a test and a place in the docs", () => {
  expect(run('promtool', ['check', 'rules', ALERTS])).toContain(`${rules.length} rules found`);
  expect(run('promtool', ['check', 'config', '--syntax-only', 'deploy/compose/prometheus.yaml'])).toContain('SUCCESS');
  const tests = join(__dirname, 'alerts.test.yaml');
  expect(run('promtool', ['test', 'rules', tests])).toContain('SUCCESS');
  for (const file of [tests, join(ROOT, 'docs/operations.md')])
    expect(rules.map(({ alert }) => alert).filter((name) => !readFileSync(file, 'utf8').includes(name))).toEqual([]);
});
