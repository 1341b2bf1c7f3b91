import { join } from 'node:path';
import { ROOT, runToEnd } from '../support/gateway';
import { bench } from './tools';

const FIGURE = expect.stringMatching(/^-?[\d,.]+( \([\d,.]+×\))?$/);
const figures = (count: number) => Array(count).fill(FIGURE);
const OFF = 'Key with limits and a budget';
const TRANSLATED = 'Translation to Messages';
const GUARDED = ['Guardrails pii and secrets', 'One operator pattern'];
const SHORT = ['--rounds', '1', '--time', '20', '--prompt-kb', '4'];

function rowsOf(report: string, title: string): string[][] {
  const lines = report.split(`### ${title}\n\n`)[1]!.split('\n\n')[0]!.trim().split('\n');
  return lines.slice(2).map((line) => line.slice(2, -2).split(' | '));
}

test('every variant passes its checks, and has its figures in each table', async () => {
  const run = await runToEnd(bench(['features', ...SHORT]));
  expect(run).toMatchObject({ code: 0, stdout: expect.stringContaining('| Hardware |') });
  expect(rowsOf(run.stdout, 'Cost of a request')).toEqual(
    [
      'Master key, no limits',
      OFF,
      'Shared stores',
      'Tracing',
      TRANSLATED,
      'LiteLLM file',
      'Cache hit',
      'Cache miss',
      ...GUARDED,
    ].map((name) => [name, ...figures(3)]),
  );
  expect(rowsOf(run.stdout, 'Hold-up')).toEqual([
    ['Nothing', '–', ...figures(4)],
    ...[OFF, ...GUARDED].map((name) => [`40 KB conversations: ${name}`, ...figures(5)]),
  ]);
}, 120_000);

test('growth reaches every key and model, and has a figure for each size', async () => {
  const run = await runToEnd(bench(['growth', ...SHORT, '--keys', '300', '--models', '30']));
  expect(run).toMatchObject({ code: 0, stdout: expect.stringContaining('| Hardware |') });
  expect(rowsOf(run.stdout, 'Keys')).toEqual([
    ['10', '10', ...figures(3)],
    ...['10', '30', '300'].map((busy) => ['300', busy, ...figures(3)]),
  ]);
  expect(rowsOf(run.stdout, 'Models')).toEqual(
    ['Sluice', 'LiteLLM'].flatMap((file) => ['Exact', 'Wildcards'].map((names) => [file, names, ...figures(4)])),
  );
  expect(rowsOf(run.stdout, 'Body size')).toEqual(
    ['Pass-through', TRANSLATED, ...GUARDED].flatMap((name) =>
      [4, 40, 400].map((kb) => [name, `${kb} KB conversation`, ...figures(2)]),
    ),
  );
}, 180_000);

test('keys uses every key on both stores, and prints the ratio of each part', async () => {
  const run = await runToEnd(bench(['keys', '--keys', '200', '--rounds', '1', '--time', '20']));
  expect(run).toMatchObject({ code: 0 });
  const ratio = expect.stringMatching(/^[\d,.]+×$/);
  expect(rowsOf(run.stdout, 'SQLite')).toEqual([
    ...['10', '200'].map((keys) => [keys, ...figures(2), '–', '–', ...figures(2)]),
    ['Ratio', '', ratio, '–', '–', ratio, ''],
  ]);
  expect(rowsOf(run.stdout, 'PostgreSQL and Valkey')).toEqual([
    ...['10', '200'].map((keys) => [keys, ...figures(6)]),
    ['Ratio', '', ratio, ratio, ratio, ratio, ''],
  ]);
}, 120_000);

test('replicas charges every request once, and projects each row', async () => {
  const run = await runToEnd(bench(['replicas', '--replicas', '1,2', '--time', '50', '--organization-budget']));
  expect(run).toMatchObject({ code: 0 });
  expect(rowsOf(run.stdout, 'Measured, for each request')).toEqual([
    ['1', '1', ...figures(7)],
    ['1', '32', ...figures(7)],
    ['2', '32', ...figures(7)],
  ]);
  expect(run.stdout.match(/^- From \d × \d+: the first limit is ".+", at about [\d,]+ /gm)).toHaveLength(3);
}, 120_000);

test('a feature that does not act, a response that is refused or a count that is short fails the checks', async () => {
  // In a process of its own, whose exit ends the gateways.
  const script = `
    const load = (name) => require(${JSON.stringify(join(ROOT, 'dist/apps/bench/src/features'))} + '/' + name);
    const [{ Testbed }, { VARIANTS }, { CHAT }] = ['testbed', 'variants', 'workloads'].map(load);
    const named = (start) => VARIANTS.find(({ name }) => name.startsWith(start));
    const [hit, pii] = ['Cache hit', 'Guardrails'].map(named);
    const untraced = { ...named('Tracing'), env: { OTEL_SDK_DISABLED: 'true' } };
    const oneKey = { name: 'One key', spread: { over: 'key', count: 2 } };
    const plain = { ...named('Master') };
    const noCache = { ...hit, env: {} };
    const oneWay = (apply) => ({ ...pii, config: { guardrails: { pii: { type: 'pii', apply } } } });
    const [inputOnly, outputOnly] = [oneWay('input'), oneWay('output')];
    const refusing = { name: 'Refusing', guardrails: ['short'], config: { guardrails: { short: { type: 'length', max_characters: 1 } } } };
    const brief = { connections: 1, seconds: 0.05 };
    const say = (check) => check.then(() => console.log('passed'), ({ message }) => console.log(message));
    Testbed.start([noCache, inputOnly, outputOnly, refusing, untraced, oneKey, plain], null).then(async (testbed) => {
      for (const variant of [noCache, inputOnly, outputOnly]) await say(testbed.probe(variant, CHAT));
      for (const variant of [noCache, refusing, untraced]) await say(testbed.measure(variant, CHAT, brief));
      const end = await testbed.load(oneKey, CHAT, { ...brief, seconds: 60, requests: 3 });
      await testbed.measure(oneKey, CHAT, { ...brief, seconds: 60, requests: 2 });
      await say(end());
      await say(testbed.checkSpread(oneKey, CHAT));
      for (const { probes } of ['Key', 'Translation', 'LiteLLM'].map(named))
        await say(testbed.probe(Object.assign(plain, { probes }), CHAT));
      for (const probe of named('Shared').probes.slice(2)) await say(testbed.probe(Object.assign(plain, { probes: [probe] }), CHAT));
      process.exit(0);
    });`;
  const { stdout, stderr } = await runToEnd({ ...bench([]), command: [process.execPath, '-e', script] });
  expect((stdout + stderr).trim().split('\n')).toEqual([
    'Cache hit, Small chat: x-sluice-cache was absent, not hit.',
    expect.stringContaining('in an answer did not reach the client as [EMAIL].'),
    expect.stringContaining('in a prompt did not reach the provider as [EMAIL].'),
    expect.stringMatching(/^Cache hit, Small chat: the provider answered \d+ requests, not 0\.$/),
    expect.stringMatching(/^Refusing, Small chat: \d+ failed, none succeeded\.$/),
    expect.stringMatching(/^Tracing, Small chat: the collector has 0 requests, not \d+\.$/),
    'One key, Small chat: the ledger gained 5 requests, not 3.',
    'One key, Small chat: the ledger has requests of 1 keys, not 2.',
    expect.stringContaining('x-ratelimit-limit-requests was absent, not 10000000.'),
    expect.stringContaining('x-sluice-dropped was absent, not seed.'),
    expect.stringContaining('x-litellm-model-group was absent, not demo.'),
    expect.stringContaining('A request beyond the budget was answered'),
    expect.stringContaining('lack the line sluice_store_up{store="postgres"} 1.'),
    expect.stringContaining('lack the line sluice_store_up{store="valkey"} 1.'),
  ]);
}, 120_000);
