import { join } from 'node:path';
import { ROOT, runToEnd } from '../support/gateway';
import { bench } from './tools';

const FIGURE = expect.stringMatching(/^-?[\d,.]+( \([\d,.]+×\))?$/);
const figures = (count: number) => Array(count).fill(FIGURE);
const GUARDED = ['Guardrails pii and secrets', 'One operator pattern'];

function rowsOf(report: string, title: string): string[][] {
  const lines = report.split(`### ${title}\n\n`)[1]!.split('\n\n')[0]!.trim().split('\n');
  return lines.slice(2).map((line) => line.slice(2, -2).split(' | '));
}

test('every variant passes its checks, and has its figures in each table', async () => {
  const run = await runToEnd(bench(['features', '--rounds', '1', '--time', '50', '--prompt-kb', '4']));
  expect(run).toMatchObject({ code: 0, stdout: expect.stringContaining('| Hardware |') });
  expect(rowsOf(run.stdout, 'Cost of a request')).toEqual(
    ['Features off', 'Cache hit', 'Cache miss', ...GUARDED].map((name) => [name, ...figures(3)]),
  );
  expect(rowsOf(run.stdout, 'Growth')).toEqual(
    GUARDED.flatMap((name) => [4, 40, 400].map((kb) => [name, `${kb} KB conversation`, ...figures(3)])),
  );
  expect(rowsOf(run.stdout, 'Hold-up')).toEqual([
    ['Nothing', '–', ...figures(4)],
    ...['Features off', ...GUARDED].map((name) => [`40 KB conversations: ${name}`, ...figures(5)]),
  ]);
}, 120_000);

test('a feature that does not act, or an answer that is refused, fails the checks', async () => {
  // In a process of its own, whose exit ends the gateways.
  const script = `
    const load = (name) => require(${JSON.stringify(join(ROOT, 'dist/apps/bench/src/features'))} + '/' + name);
    const [{ Rig }, { VARIANTS }, { CHAT }] = ['rig', 'variants', 'workloads'].map(load);
    const [, hit, , pii] = VARIANTS;
    const noCache = { ...hit, env: {} };
    const oneWay = (apply) => ({ ...pii, config: { guardrails: { pii: { type: 'pii', apply } } } });
    const [inputOnly, outputOnly] = [oneWay('input'), oneWay('output')];
    const refusing = { name: 'Refusing', guardrails: ['short'], config: { guardrails: { short: { type: 'length', max_characters: 1 } } } };
    const say = (check) => check.then(() => console.log('passed'), ({ message }) => console.log(message));
    Rig.start([noCache, inputOnly, outputOnly, refusing], null).then(async (rig) => {
      for (const variant of [noCache, inputOnly, outputOnly]) await say(rig.probe(variant, CHAT));
      for (const variant of [noCache, refusing]) await say(rig.measure(variant, CHAT, { connections: 1, seconds: 0.05 }));
      process.exit(0);
    });`;
  const { stdout, stderr } = await runToEnd({ ...bench([]), command: [process.execPath, '-e', script] });
  expect((stdout + stderr).trim().split('\n')).toEqual([
    'Cache hit, Small chat: x-sluice-cache was absent, not hit.',
    expect.stringContaining('in an answer did not reach the client as [EMAIL].'),
    expect.stringContaining('in a prompt did not reach the provider as [EMAIL].'),
    expect.stringMatching(/^Cache hit, Small chat: the provider answered \d+ requests, not 0\.$/),
    expect.stringMatching(/^Refusing, Small chat: \d+ failed, none succeeded\.$/),
  ]);
}, 120_000);
