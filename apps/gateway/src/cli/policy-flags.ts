import type { Command } from 'commander';
import { budget, budgets, count, increase, json, limits, list, modelList, split, toolList } from './flag-values';

// Each function adds the flags of one class in the admin API's schema of accounts. A flag has its field's name.

export function withBudgetFlags(command: Command): Command {
  return command
    .option('--budget <usd/period>', 'such as 500/month, by day, week, month or total; or none', budget)
    .option('--alerts <percentages>', 'with --budget, such as 50,90 (default: 80)', (text) => split(text).map(Number))
    .option('--budgets <list>', 'all its further budgets, such as 20/day,100/month:MODEL; or none', budgets)
    .option('--increase <usd>', 'a temporary increase, such as 100, or 5/day for one of --budgets; or none', increase)
    .option('--until <time>', 'when --increase ends, such as 2027-01-31');
}

export function withSpendFlags(command: Command): Command {
  return withBudgetFlags(
    command
      .option('--rpm <n>', 'requests a minute, or none', count)
      .option('--tpm <n>', 'tokens a minute, or none', count)
      .option('--rpd <n>', 'requests a day, or none', count)
      .option('--tpd <n>', 'tokens a day, or none', count)
      .option('--max-concurrent <n>', 'requests at once, or none', count),
  );
}

/** Adds the flags of a customer or a tag. */
export function withAccountFlags(command: Command): Command {
  return withSpendFlags(command)
    .option('--metadata <json>', 'a JSON object', json)
    .option('--blocked', 'refuse its requests')
    .option('--no-blocked', 'accept its requests again');
}

/** Adds the flags for the models and the MCP tools that an account may use. */
export function withModelsFlag(command: Command): Command {
  return command
    .option('--models <names>', 'names or patterns with commas between them; all; or none', modelList)
    .option('--tools <patterns>', 'MCP tools, such as github/*,wiki/get_*; none; or inherit, for no list', toolList);
}

/** Adds the flags that keys, users, members and teams share. */
export function withPolicyFlags(command: Command): Command {
  return withAccountFlags(withModelsFlag(command)).option(
    '--guardrails <names>',
    'with commas between them, or none',
    list,
  );
}

/** Adds the flags for the default budget and limits of each of these kinds of account. */
export function withDefaultFlags(command: Command, ...kinds: ('user' | 'member' | 'customer')[]): Command {
  for (const kind of kinds) {
    command
      .option(`--${kind}-budget <usd/period>`, `each ${kind}'s default budget, or none`, budget)
      .option(`--${kind}-limits <limits>`, `each ${kind}'s default limits, such as rpm=60,tpd=100000; or none`, limits);
  }
  return command;
}
