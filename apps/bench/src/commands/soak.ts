import { availableParallelism, cpus } from 'node:os';
import { resolve } from 'node:path';
import { Command, Option } from 'commander';
import { markdownTable } from '../report/format';
import type { Check } from '../soak/check';
import { crash } from '../soak/crash';
import type { SoakFlags } from '../soak/flags';
import { memory } from '../soak/memory';
import { overloadCpu, overloadInFlight } from '../soak/overload';
import { steady } from '../soak/steady';
import { streams } from '../soak/streams';
import { websockets } from '../soak/websockets';

const PHASES: Readonly<Record<string, (flags: SoakFlags) => Promise<Check[]>>> = {
  steady,
  'in-flight': overloadInFlight,
  cpu: overloadCpu,
  memory,
  streams,
  websockets,
  crash,
};

/** Runs the soak test and prints one table. A phase that throws counts as a missed check, and the others still run. */
async function soak(flags: SoakFlags): Promise<number> {
  if (process.platform !== 'linux') throw new Error("The soak reads Linux's /proc.");
  const rows: string[][] = [];
  let missed = 0;
  for (const [phase, run] of Object.entries(PHASES).filter(([name]) => flags.phases.includes(name))) {
    console.error(`Running: ${phase}`);
    const checks = await run(flags).catch(({ message }: Error): Check[] => [
      { name: 'The phase', measured: message, wanted: 'to finish', passed: false },
    ]);
    for (const { name, measured, wanted, passed } of checks) {
      rows.push([phase, name, measured, wanted, passed ? 'ok' : 'MISSED']);
      if (!passed) missed++;
    }
  }
  const machine = `Node ${process.versions.node} on ${availableParallelism()} cores of ${cpus()[0]?.model}`;
  const notes = [
    `${machine}.`,
    flags.sharedStores && `On PostgreSQL and Valkey, with ${flags.workers} worker${flags.workers > 1 ? 's' : ''}.`,
    flags.phases.includes('steady') && `Steady for ${flags.seconds} s at ${flags.rate} a second, seed ${flags.seed}.`,
    flags.phases.includes('memory') &&
      `Bodies of ${flags.bodyMib} MiB. No control group enforced the memory limit: peak RSS is judged against it.`,
  ];
  console.log(`# Soak\n\n${notes.filter(Boolean).join(' ')}\n`);
  console.log(markdownTable({ head: ['Phase', 'Check', 'Measured', 'Wanted', 'Result'], rows }));
  console.log(`\n${missed === 0 ? `All ${rows.length} checks passed` : `${missed} of ${rows.length} checks missed`}.`);
  return missed === 0 ? 0 : 1;
}

export function soakCommand(
  upTo: (max: number) => (text: string) => number,
  exitWith: (code: Promise<number>) => Promise<void>,
): Command {
  const names = Object.keys(PHASES);
  return new Command('soak')
    .description('test Sluice under long mixed traffic, overload and a memory limit. See docs/soak.md')
    .addOption(
      new Option(
        '--phases <names...>',
        'the phases to run (default: all, but crash only with several workers)',
      ).choices(names),
    )
    .addOption(
      new Option('--workers <count>', 'number of workers; more than one implies --shared-stores')
        .env('SLUICE_WORKERS')
        .argParser(upTo(16))
        .default(1),
    )
    .option('--shared-stores', 'run on a new PostgreSQL and a new Valkey', false)
    .option('--kills <count>', 'number of workers that the crash phase kills', upTo(100), 4)
    .option('--seconds <count>', 'duration of the steady traffic, after the warm-up', upTo(86_400), 1200)
    .option('--rate <count>', 'steady requests a second', upTo(5000), 50)
    .option('--seed <number>', 'random seed of the steady traffic', upTo(1e9), 1)
    .option('--overload-seconds <count>', 'duration of each overload', upTo(600), 20)
    .option('--memory-mib <size>', "the container's limit, for each worker", upTo(65_536), 512)
    .option('--body-mib <size>', 'the largest body allowed', upTo(60), 32)
    .option('--bodies <count>', 'number of bodies sent at once', upTo(1000), 40)
    .option('--streams <count>', 'number of streams, and of WebSockets, open at once', upTo(10_000), 5000)
    .option('--streams-mib <size>', 'the highest RSS allowed in a process, with all of them open', upTo(65_536), 400)
    .option('--preload <file>', 'a CommonJS module to load into the gateway', (file: string) => resolve(file))
    .action((flags: Omit<SoakFlags, 'phases'> & { phases?: string[] }) => {
      const hasWorkers = flags.workers > 1;
      const { phases = names.filter((name) => hasWorkers || name !== 'crash') } = flags;
      if (!hasWorkers && phases.includes('crash')) throw new Error('The crash phase needs --workers 2 or more.');
      return exitWith(soak({ ...flags, phases, sharedStores: flags.sharedStores || hasWorkers }));
    });
}
