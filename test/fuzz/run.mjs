import { spawnSync } from 'node:child_process';
import console from 'node:console';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { join } from 'node:path';
import process from 'node:process';
import { Command, InvalidArgumentError } from 'commander';
import { compile } from './compile.mjs';

const home = process.env.FUZZER ?? join(homedir(), '.cache/sluice-fuzzer');
const jazzer = join(home, 'node_modules/.bin/jazzer');
const all = readdirSync(join(import.meta.dirname, 'targets')).map((file) => file.replace(/\.ts$/, ''));

function count(text) {
  if (!/^[1-9]\d{0,8}$/.test(text)) throw new InvalidArgumentError('Expected a whole number above 0.');
  return text;
}

const program = new Command('npm run fuzz --')
  .argument('[target...]', all.join(', '))
  .option('--time <seconds>', 'for each target, going on from its corpus', count, '60')
  .option('--runs <count>', 'this many executions for each target instead, from its seeds alone', count)
  .option('--seed <number>', 'for the mutations', count)
  .parse();
const { time, runs, seed } = program.opts();
for (const name of program.args)
  if (!all.includes(name)) program.error(`No target "${name}". Known: ${all.join(', ')}.`);
if (!existsSync(jazzer)) program.error('The fuzzer is not installed. Run: bash test/fuzz/install.sh');

/** Says whether the target passed. */
function fuzz(name, build) {
  const corpus = join(runs ? build : home, 'corpus', name);
  const [seeds, findings] = [join(build, 'seeds', name), join(home, 'findings', name)];
  const [dictionary, report] = [join(build, `${name}.dict`), join(build, `${name}.report`)];
  for (const folder of [corpus, seeds, findings]) mkdirSync(folder, { recursive: true });
  for (const file of [dictionary, report]) writeFileSync(file, '');
  const options = [
    ...['--includes', join(build, 'libs/'), '--excludes', '.module.js', '--disable_bug_detectors', '.*'],
    ...['--timeout', '10000', ...(name.endsWith('requests') ? [] : ['--sync'])],
    '--',
    ...[`-dict=${dictionary}`, `-artifact_prefix=${findings}/`, '-max_len=4096', `-seed=${seed ?? 0}`],
    ...(runs ? [`-runs=${runs}`, '-reload=0'] : [`-max_total_time=${time}`]),
  ];
  const folders = [corpus, seeds, ...(runs ? [] : [findings])];
  const { status, signal, stderr } = spawnSync(
    process.execPath,
    [jazzer, join(build, 'test/fuzz/entry.js'), ...folders, ...options],
    {
      cwd: build,
      env: { FUZZ: JSON.stringify({ name, seeds, dictionary, findings, report }) },
      encoding: 'utf8',
      maxBuffer: 2 ** 28,
    },
  );
  const first = /INITED cov: (\d+)/.exec(stderr);
  const last = /#(\d+)\s+DONE +cov: (\d+)/.exec(stderr);
  const found = readFileSync(report, 'utf8');
  const ran = status === 0 && first !== null && last !== null;
  if (ran) console.log(`${name}: ${last[1]} executions, from ${first[1]} to ${last[2]} edges`);
  else console.error(`${name}: the fuzzer stopped early (${status ?? signal})\n${stderr.slice(-4000)}`);
  if (found !== '') console.error(found);
  return ran && found === '';
}

const build = mkdtempSync(join(tmpdir(), 'sluice-fuzz-'));
try {
  compile(join(import.meta.dirname, '../..'), build, join(home, 'compiled'));
  for (const name of program.args.length > 0 ? program.args : all) if (!fuzz(name, build)) process.exitCode = 1;
} finally {
  rmSync(build, { recursive: true });
}
