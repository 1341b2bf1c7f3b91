import { Argument, Command, InvalidArgumentError, Option } from 'commander';
import { MAX_ITEMS, accounts, type AccountsFlags } from './commands/accounts';
import { MAX_REQUESTS, canary, type CanaryFlags } from './commands/canary';
import { chargeback } from './commands/chargeback';
import { compare } from './commands/compare';
import { eventLoop, type EventLoopFlags } from './commands/event-loop';
import { features, type FeatureFlags } from './commands/features';
import { growth, type GrowthFlags } from './commands/growth';
import { keys, type KeysFlags } from './commands/keys';
import { ledger } from './commands/ledger';
import { lists, type ListsFlags } from './commands/lists';
import { mcp, type McpFlags } from './commands/mcp';
import { micro } from './commands/micro';
import { migrate } from './commands/migrate';
import { profile } from './commands/profile';
import { replicas, type ReplicasFlags } from './commands/replicas';
import { run, type RunFlags } from './commands/run';
import { soakCommand } from './commands/soak';
import { start } from './commands/start';
import { MODE_NAMES } from './plan';
import { readResults } from './results';

const list = (text: string): string[] => [...new Set(text.split(',').map((word) => word.trim()))];

const upTo =
  (max: number) =>
  (text: string): number => {
    if (!/^[1-9]\d*$/.test(text) || Number(text) > max)
      throw new InvalidArgumentError(`Expected a whole number from 1 to ${max}.`);
    return Number(text);
  };

/** Exits explicitly once stdout is flushed, because the exit handler kills the processes that the benchmark started. */
async function exitWith(code: Promise<number>): Promise<void> {
  const known = await code;
  process.stdout.write('', () => process.exit(known));
}
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => process.exit(130));

const program = new Command('npm run bench --').description("Sluice's benchmark. docs/benchmarks.md has the method.");

program
  .command('run', { isDefault: true })
  .description('measure each target, and write the reports (the default)')
  .addOption(new Option('--mode <mode>', 'how thorough to be').choices(MODE_NAMES).default('quick'))
  .option('--targets <names>', 'names or definition files; direct is always run', list, [
    'sluice',
    'sluice-deployed',
    'sluice-shared',
    'sluice-translating',
    'litellm',
    'portkey',
    'nginx',
  ])
  .option('--cases <names>', "such as chat-16,agent-4, overriding the mode's default", list)
  .option('--rounds <count>', "overriding the mode's default", upTo(100))
  .option('--out <folder>', 'where to write (default: bench-results/TIME)')
  .option('--no-isolation', 'do not use a network namespace')
  .action((flags: RunFlags) => exitWith(run(flags)));

program
  .command('compare <a> <b>')
  .description('say which changes between two results exceed the noise')
  .action((a: string, b: string) => console.log(compare(readResults(a), readResults(b))));

program
  .command('start <target>')
  .description('run one target in front of a fake provider, for k6 by hand')
  .option('--port <port>', 'port to listen on', upTo(65_535), 4001)
  .action((target: string, { port }: { port: number }) => exitWith(start(target, port)));

program
  .command('canary')
  .description('send a few capped requests to a real provider, with the key in CANARY_API_KEY')
  .requiredOption('--base-url <url>', "the provider's OpenAI-compatible base URL")
  .requiredOption('--model <name>', "the provider's model")
  .option(
    '--requests <count>',
    'requests for each gateway, alternately non-streaming and streaming',
    upTo(MAX_REQUESTS),
    4,
  )
  .addOption(
    new Option('--cap-field <name>', 'the request field that limits output tokens')
      .choices(['max_tokens', 'max_completion_tokens'])
      .default('max_tokens'),
  )
  .action((flags: CanaryFlags) => exitWith(canary(flags)));

program
  .command('ledger')
  .description('time reports on a large ledger while streams flow, in SQLite or PostgreSQL')
  .option('--database-url <url>', 'a PostgreSQL server, in which the run creates and leaves a new schema')
  .option('--rows <count>', 'number of ledger rows, spread over 30 days', upTo(1e9), 5_000_000)
  .action(({ rows, databaseUrl }: { rows: number; databaseUrl?: string }) => exitWith(ledger(rows, databaseUrl)));

program
  .command('chargeback')
  .description('time reports by user and provider in PostgreSQL, and live requests during a repricing')
  .requiredOption('--database-url <url>', 'a PostgreSQL server, in which the run creates and leaves a new schema')
  .option('--rows <count>', 'number of ledger rows, spread over 30 days', upTo(1e9), 5_000_000)
  .action(({ rows, databaseUrl }: { rows: number; databaseUrl: string }) => exitWith(chargeback(rows, databaseUrl)));

program
  .command('migrate')
  .description('move a large SQLite store to PostgreSQL, and compare its reports, keys and budgets')
  .option('--rows <count>', 'number of ledger rows, spread over 30 days', upTo(1e9), 1_000_000)
  .action(({ rows }: { rows: number }) => exitWith(migrate(rows)));

program
  .command('features')
  .description('measure what each feature costs, and print the tables')
  .option('--rounds <count>', 'number of rounds of each measurement', upTo(100), 3)
  .option('--time <ms>', 'duration of each measurement', upTo(60_000), 2000)
  .option('--prompt-kb <size>', 'size of the large prompt', upTo(3000), 200)
  .action((flags: FeatureFlags) => exitWith(features(flags)));

program
  .command('mcp')
  .description('compare the CPU of a relayed tool call with that of a small chat, and print the table')
  .option('--rounds <count>', 'number of rounds of each measurement', upTo(100), 3)
  .option('--time <ms>', 'duration of each measurement', upTo(60_000), 2000)
  .action((flags: McpFlags) => exitWith(mcp(flags)));

program
  .command('growth')
  .description('measure how cost grows with keys, models and body size, and print the tables')
  .addArgument(new Argument('[tables...]', 'the tables to print (default: all)').choices(['keys', 'models', 'bodies']))
  .option('--rounds <count>', 'number of rounds of each measurement', upTo(100), 3)
  .option('--time <ms>', 'duration of each measurement', upTo(60_000), 2000)
  .option('--keys <count>', 'the most stored keys', upTo(100_000), 100_000)
  .option('--models <count>', 'the most models', upTo(10_000), 1000)
  .option('--prompt-kb <size>', 'size of the smallest body; the largest is 100 times that', upTo(300), 200)
  .action((tables: string[], flags: GrowthFlags) => exitWith(growth(tables, flags)));

program
  .command('keys')
  .description('compare the cost of a request with 10 busy keys and with many, and print the ratio')
  .addArgument(new Argument('[stores...]', 'the stores to measure (default: both)').choices(['sqlite', 'postgres']))
  .option('--keys <count>', 'the larger number of busy keys', upTo(100_000), 100_000)
  .option('--teams <count>', 'number of teams that the keys are in', upTo(1000), 10)
  .option('--rounds <count>', 'number of loads on each gateway', upTo(100), 3)
  .option('--time <ms>', 'duration of each load', upTo(600_000), 3000)
  .action((stores: string[], flags: KeysFlags) => exitWith(keys(stores, flags)));

program
  .command('lists')
  .description("time the admin API's lists with many keys, and the lookups of keys meanwhile")
  .addArgument(new Argument('[stores...]', 'the stores to measure (default: both)').choices(['sqlite', 'postgres']))
  .option('--keys <count>', 'number of stored keys, each with a user', upTo(MAX_ITEMS), 100_000)
  .option('--days <count>', 'number of days on which each used key has spend', upTo(366), 3)
  .option('--rounds <count>', 'number of times that each list is read', upTo(100), 3)
  .action((stores: string[], flags: ListsFlags) => exitWith(lists(stores, flags)));

program
  .command('replicas')
  .description("measure the stores' cost for each request with several replicas, and project the size of a fleet")
  .option('--replicas <counts>', 'numbers of replicas', (text: string) => list(text).map(upTo(12)), [1, 2, 4])
  .option('--time <ms>', 'duration of each load; the warm-up takes four times as long', upTo(600_000), 6000)
  .option('--rate <count>', 'the requests a second to project for', upTo(1e7), 50_000)
  .option('--organization-budget', 'also charge every request to a budget of the organization', false)
  .action((flags: ReplicasFlags) => exitWith(replicas(flags)));

program
  .command('accounts')
  .description('measure start-up, CPU and memory with many users and customers, and print the tables')
  .addArgument(new Argument('[stores...]', 'the stores to measure (default: both)').choices(['sqlite', 'postgres']))
  .option('--users <count>', 'number of stored users, each with a key', upTo(MAX_ITEMS), 100_000)
  .option('--customers <count>', 'number of stored customers', upTo(MAX_ITEMS), MAX_ITEMS)
  .option('--memory <MiB>', 'the container memory limit that the heap and caches are sized for', upTo(65_536), 1024)
  .option('--time <ms>', 'duration of each load', upTo(600_000), 20_000)
  .action((stores: string[], flags: AccountsFlags) => exitWith(accounts(stores, flags)));

program
  .command('event-loop [filter]')
  .description('send requests at the documented limits, and print how long each holds the event loop')
  .option('--checkout <folder>', 'a built checkout to measure instead of this one')
  .action((filter: string | undefined, flags: EventLoopFlags) => exitWith(eventLoop(filter ?? '', flags)));

program
  .command('micro [filter]')
  .description('time the parts of the hot path, and count what they allocate')
  .option('--time <ms>', 'time spent on each operation', upTo(60_000), 1000)
  .action((filter: string | undefined, { time }: { time: number }) => exitWith(micro(filter ?? '', time)));

program
  .command('profile [case]')
  .description('write CPU and heap profiles of Sluice under a case, or under saturation')
  .option('--seconds <count>', 'duration of each pass', upTo(600), 5)
  .action((name: string | undefined, { seconds }: { seconds: number }) =>
    exitWith(profile(name ?? 'saturation', seconds)),
  );

program.addCommand(soakCommand(upTo, exitWith));

program.parseAsync().catch((error: Error) => {
  console.error(`error: ${error.message}`);
  process.exit(1);
});
