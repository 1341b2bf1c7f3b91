import { readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { FakeProvider } from '../../apps/fake-provider/src';
import { runToEnd, scratch } from '../support/gateway';
import { bench } from './tools';

const read = (folder: string) => JSON.parse(readFileSync(join(folder, 'results.json'), 'utf8'));

test('every shipped target is measured without an error, and one that is not installed is reported', async () => {
  const out = scratch();
  const run = await runToEnd(
    bench([
      '--mode',
      'check',
      '--targets',
      'sluice,sluice-deployed,sluice-shared,sluice-translating,litellm,portkey,nginx,kong',
      '--cases',
      'chat-4,agent-turn-1,embed-1',
      '--out',
      out,
    ]),
  );
  expect(run).toMatchObject({ code: 0, stderr: expect.stringContaining('Kong is unavailable: not installed.') });
  expect(readdirSync(out).sort()).toEqual(['cpu.svg', 'report.html', 'report.md', 'results.json']);

  const { measurements, setting, targets } = read(out);
  expect(setting).toMatchObject({
    isolated: true,
    commit: expect.stringMatching(/^[\da-f]{40}$/),
    versions: { k6: '1.2.3' },
  });
  expect(targets.map(({ version }: any) => version)).toEqual([
    null,
    expect.any(String),
    expect.any(String),
    expect.any(String),
    expect.any(String),
    '1.82.6',
    '1.15.2',
    expect.stringMatching(/^1\./),
    null,
  ]);
  for (const target of [
    'sluice',
    'sluice-deployed',
    'sluice-shared',
    'sluice-translating',
    'litellm',
    'portkey',
    'nginx',
  ]) {
    const own = measurements.filter((m: any) => m.target === target);
    expect(own.map(({ phase }: any) => phase).join()).toMatch(/^warm,warm,warm,saturation,(rate,rate,)?cold$/);
    for (const { load, samples, readyMs, phase } of own) {
      expect([load.failed, load.succeeded > 0, samples.at(-1).cpuMs > 0, readyMs !== null]).toEqual([
        0,
        true,
        true,
        phase === 'cold',
      ]);
    }
  }
  // nginx does its work in a child, so this shows that the whole tree is sampled.
  expect(measurements.find((m: any) => m.target === 'nginx').samples.at(-1).threads).toBe(2);
  expect(measurements.find((m: any) => m.target === 'direct')).toMatchObject({ samples: null, cgroup: null });
  expect((await runToEnd(bench(['compare', out, join(out, 'results.json')]))).stdout).toMatch(/\d+ not judged/);
}, 400_000);

test('a target that answers without the provider, leaves requests hanging, or does not start, fails the run', async () => {
  const folder = scratch({
    'cheat.yaml': `{ command: ['{node}', '{root}/dist/apps/fake-provider/src/main.js', --port, '{port}'], ready: /health, version: echo 1.0 }`,
    // Only k6 names itself, so this hangs wrk's requests alone.
    'hanging.yaml': JSON.stringify({
      command: [
        '{node}',
        '-e',
        `require('http').createServer((q, s) => (q.method === 'GET' || q.headers['user-agent']) && s.end()).listen({port}, '127.0.0.1')`,
      ],
      ready: '/',
      version: 'echo 1.0',
    }),
    'broken.yaml': `{ command: [sh, -c, 'echo no licence; exit 1'], ready: /, version: echo 1.0 }`,
  });
  const targets = ['cheat', 'hanging', 'broken'].map((name) => join(folder, `${name}.yaml`)).join();
  const { code, stdout } = await runToEnd(bench(['--mode', 'check', '--targets', targets, '--out', folder]));
  expect(code).toBe(1);
  expect(stdout).toMatch(/cheat, chat-4 warm, round 1: \d+ answers did not come from the provider/);
  expect(stdout).toContain('hanging, chat-8 saturation, round 1: 8 failed');
  expect(stdout).toContain('broken was given up on: broken did not get ready. no licence');
}, 120_000);

test('k6 and wrk each send every key of a target that has several, and the keys are dealt out to its teams', async () => {
  const folder = scratch();
  const recorder = `
    let keys = 0;
    const seen = new Set();
    require('http').createServer(async (request, response) => {
      const body = Buffer.concat(await request.toArray());
      if (request.url === '/keys') return response.end(JSON.stringify({ key: keys++ + ':' + JSON.parse(body).team }));
      const line = (request.headers['user-agent'] ? 'k6 ' : 'wrk ') + request.headers.authorization + '\\n';
      if (request.url.startsWith('/v1/') && seen.size < seen.add(line).size) require('fs').appendFileSync('${folder}/seen', line);
      response.end('{}');
    }).listen({port}, '127.0.0.1')`;
  const definition = { command: ['{node}', '-e', recorder], ready: '/', version: 'echo 1.0', key_route: '/keys' };
  const file = join(
    scratch({ 'keys.yaml': JSON.stringify({ ...definition, key_count: 10, team_count: 2 }) }),
    'keys.yaml',
  );
  await runToEnd(bench(['--mode', 'check', '--targets', file, '--out', folder]));
  const seen = readFileSync(join(folder, 'seen'), 'utf8');
  for (const client of ['k6', 'wrk']) {
    const keys = [...seen.matchAll(new RegExp(`^${client} Bearer (\\d):team-(\\d)$`, 'gm'))];
    expect(new Set(keys.map(([, key]) => key)).size).toBe(10);
    expect(new Set(keys.map(([, , team]) => team))).toEqual(new Set(['0', '1']));
  }
}, 120_000);

test('the canary sends only what it says, capped, and shows no key or content', async () => {
  const fake = new FakeProvider({ apiKey: 'sk-canary-secret', script: 'tokens=500' });
  const args = ['canary', '--base-url', `${await fake.listen(0)}/v1`, '--model', 'some-model', '--requests', '2'];
  const good = await runToEnd(bench(args, { CANARY_API_KEY: 'sk-canary-secret' }));
  expect(fake.stats).toMatchObject({ requests: 4, completed: 4, output_tokens: 64 });
  const bad = await runToEnd(bench(args, { CANARY_API_KEY: 'sk-canary-wrong' }));
  await fake.close();

  expect([good.code, bad.code]).toEqual([0, 1]);
  expect(good.stdout.match(/^\| (Sluice|LiteLLM) \| (whole|stream) \| 200 \| yes .* \| 6 \| 16 \|$/gm)).toHaveLength(4);
  expect(bad.stdout.match(/\| no \|/g)).toHaveLength(2);
  for (const { stdout, stderr, cwd } of [good, bad]) {
    expect(stdout + stderr).not.toMatch(/sk-canary|hello/i);
    expect(readdirSync(cwd)).toEqual([]);
  }
}, 120_000);

test('the soak passes on shared stores with two workers, checks each process, and survives a kill', async () => {
  const flags = '--phases steady crash --seconds 2 --rate 25 --kills 1'.split(' ');
  const { code, stdout } = await runToEnd(bench(['soak', ...flags], { SLUICE_WORKERS: '2' }));
  expect({ code, stdout }).toMatchObject({ code: 0, stdout: expect.stringContaining('All 43 checks passed.') });
  expect(stdout.match(/(?<=Heap after collection, )[\w ]+\w/g)).toEqual(['primary', 'worker 1', 'worker 2']);
}, 240_000);

test('every microbenchmark gives a time and its allocations', async () => {
  const { code, stdout } = await runToEnd(bench(['micro', '--time', '20']));
  expect(code).toBe(0);
  expect(stdout.match(/^\| [a-z ]+: .* \| [\d,.]+ ±[\d.]+% \| [\d,]+ \| -?[\d,]+ \|$/gm)).toHaveLength(12);
}, 60_000);

test('the profiles are written outside the repository, and show the pipeline', async () => {
  const temporary = scratch();
  const { code, stdout } = await runToEnd(bench(['profile', '--seconds', '2'], { TMPDIR: temporary }));
  const folder = /profiles are in (\S+),/.exec(stdout)![1]!;
  expect([code, folder.startsWith(temporary)]).toEqual([0, true]);
  for (const file of ['cpu.cpuprofile', 'heap.heapprofile'])
    expect(readFileSync(join(folder, file), 'utf8')).toContain('"functionName":"run"');
  expect(stdout).toMatch(/\w+ libs\/\w+\/src\//);
}, 60_000);
