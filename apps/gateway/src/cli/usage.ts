import type { UsageView } from '@sluice/admin';
import { Option, type Command } from 'commander';
import { dollars, table } from './print';
import { remote } from './remote';

type Flags = Partial<Record<'from' | 'to' | 'team' | 'keyId' | 'model' | 'tag' | 'groupBy', string>> & {
  csv?: boolean;
};

export function addUsageCommand(usage: Command): void {
  usage
    .option('--from <time>', 'a date such as 2027-01-01, or a time with its zone')
    .option('--to <time>', 'the end of the range (exclusive), in the same format')
    .option('--group-by <names>', 'any of team, key, model, tag and one of hour, day, month, with commas between them')
    .option('--team <name>', "only this team's")
    .option('--key-id <id>', "only this key's")
    .option('--model <name>', "only this model's")
    .option('--tag <tag>', 'only what has this tag')
    .addOption(new Option('--csv', 'print CSV, with every column').conflicts('json'));
  remote(
    usage,
    (client, { from, to, team, keyId, model, tag, groupBy, csv }: Flags): Promise<UsageView | Buffer> => {
      const query = { from, to, team, key_id: keyId, model, tag, group_by: groupBy };
      return csv
        ? client.bytes('GET', 'usage', { ...query, format: 'csv' })
        : client.all<unknown, UsageView>('usage', query);
    },
    (report) => show(report as UsageView),
  );
}

function show({ data, next_cursor, complete_until, ...totals }: UsageView): string {
  const groups = Object.keys(data[0] ?? {}).filter((name) => !(name in totals));
  const total = { ...Object.fromEntries(groups.map((name, i) => [name, i === 0 ? 'TOTAL' : ''])), ...totals };
  const rows = [...data, total].map((row) => ({
    ...Object.fromEntries(Object.entries(row).filter(([name]) => groups.includes(name))),
    requests: row.requests,
    errors: row.errors,
    input_tokens: row.input_tokens,
    output_tokens: row.output_tokens,
    cost_usd: row.cost_usd === null ? null : dollars(row.cost_usd),
  }));
  const notes = [
    totals.unpriced_requests > 0
      ? `\nRequests with no price, which are not in the cost: ${totals.unpriced_requests}.`
      : '',
    totals.estimated_requests > 0 ? `\nRequests whose usage is an estimate: ${totals.estimated_requests}.` : '',
    complete_until === null ? '' : `\nRequests that other replicas finished after ${complete_until} may be missing.`,
  ];
  return table(rows, '') + notes.join('');
}
