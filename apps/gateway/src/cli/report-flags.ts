import { Option, type Command } from 'commander';

export function withRangeFlags(command: Command, isMandatory = false): Command {
  const options = [
    new Option('--from <time>', 'a date such as 2027-01-01, or a time with its zone'),
    new Option('--to <time>', 'the end of the range (exclusive), in the same format'),
  ];
  for (const option of options) command.addOption(option.makeOptionMandatory(isMandatory));
  return command;
}

/** Adds the filters that every report has. `withPayerIds` turns them into a query. */
export function withReportFlags(command: Command): Command {
  return withRangeFlags(command)
    .option('--team <name>', "only this team's")
    .option('--user <user>', "only this user's, by id, address or name")
    .option('--key <key>', "only this key's, by id or name")
    .addOption(new Option('--key-id <id>', 'only those with this key id, which need not exist now').conflicts('key'));
}
