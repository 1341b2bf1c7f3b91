import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Benchmark } from '../benchmark';
import { isContainer, readAnyDefinition } from '../definition';
import { Compose } from '../docker/compose';
import { Engine } from '../docker/engine';
import { isIsolated, rerunIsolated } from '../isolation';
import { planFor, type Mode } from '../plan';
import { Progress } from '../progress';
import { cpuChart } from '../report/charts';
import { htmlReport } from '../report/html';
import { markdownReport } from '../report/markdown';
import { faultsOf, type Results, type TargetInfo } from '../results';
import { describeTarget, prepareSetting } from '../setting';

export interface RunFlags {
  readonly mode: Mode;
  readonly targets: readonly string[];
  readonly cases?: readonly string[];
  readonly rounds?: number;
  readonly out?: string;
  readonly isolation: boolean;
}

const DIRECT: TargetInfo = {
  name: 'direct',
  title: 'Direct',
  unavailable: null,
  version: null,
  installedBytes: null,
  notes: 'The baseline: the load goes straight to the fake provider.',
  definition: null,
};

/** Runs the benchmark and returns the exit code, which is 1 if any response was wrong or any target failed. */
export async function run(flags: RunFlags): Promise<number> {
  const plan = planFor(flags.mode, flags.cases, flags.rounds);
  const definitions = flags.targets.filter((name) => name !== DIRECT.name).map(readAnyDefinition);
  const names = [DIRECT.name, ...definitions.map(({ name }) => name)];
  if (new Set(names).size < names.length) throw new Error('Two targets have the same name.');
  const engine = definitions.some(isContainer) ? Engine.find() : undefined;
  // Containers rule out isolation, because Docker publishes their ports outside the benchmark's network namespace.
  const exitCode = flags.isolation && engine === undefined && !isIsolated() ? await rerunIsolated() : undefined;
  if (exitCode !== undefined) return exitCode;

  const setting = prepareSetting(isIsolated());
  if (setting.versions.k6 === null)
    throw new Error('k6 is not installed. Put it on the PATH, or run apps/bench/install-peers.sh.');
  const why =
    engine === undefined ? 'this system cannot make a network namespace' : 'containers rule out a network namespace';
  const described = definitions.map((definition) => {
    const target = describeTarget(definition, engine !== undefined);
    const exposed = flags.isolation && !setting.isolated && target.name !== 'sluice' && !isContainer(definition);
    return exposed && target.unavailable === null
      ? { ...target, unavailable: `${why}; --no-isolation runs it anyway` }
      : target;
  });
  const targets = [DIRECT, ...described];
  for (const { title, unavailable } of targets)
    if (unavailable !== null) console.error(`${title} is unavailable: ${unavailable}.`);

  const startedAt = new Date().toISOString();
  const folder = flags.out ?? join('bench-results', startedAt.slice(0, 19).replaceAll(':', '-'));
  mkdirSync(folder, { recursive: true });
  const candidates = targets
    .filter(({ unavailable }) => unavailable === null)
    .map(({ name }) => ({ name, definition: definitions.find((definition) => definition.name === name) }));
  const { measurements, omissions, broken } = await Benchmark.run(
    plan,
    setting,
    candidates,
    new Progress(Benchmark.steps(plan, candidates.length)),
    engine && new Compose(engine),
  );

  const dropped = [...broken].map(([name, why]) => `${name} was given up on: ${why}`);
  writeReports(
    {
      format: 1,
      startedAt,
      plan,
      setting,
      targets: targets.map((target) => labelled(target, measurements)),
      measurements,
      omissions: [...dropped, ...omissions],
    },
    folder,
  );
  return broken.size > 0 || measurements.some((measurement) => faultsOf(measurement).length > 0) ? 1 : 0;
}

/** Adds "(emulated)" to an emulated target's title, so that every table and chart carries the warning. */
function labelled(target: TargetInfo, measurements: Results['measurements']): TargetInfo {
  const isEmulated = measurements.some((one) => one.target === target.name && one.container?.emulated);
  return isEmulated ? { ...target, title: `${target.title} (emulated)` } : target;
}

function writeReports(results: Results, folder: string): void {
  writeFileSync(join(folder, 'results.json'), JSON.stringify(results));
  const markdown = markdownReport(results);
  const files = { 'report.md': markdown, 'report.html': htmlReport(results), 'cpu.svg': cpuChart(results) };
  for (const [name, content] of Object.entries(files))
    if (content !== undefined) writeFileSync(join(folder, name), content);
  console.log(`\n${markdown}\nThe results and reports are in ${folder}`);
}
