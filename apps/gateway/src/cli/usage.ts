import type { UsageView } from '@sluice/admin';
import { Option, type Command } from 'commander';
import { withPayerIds, type PayerFlags } from './names';
import { partialPeriod, type RangeFlags } from './partial-period';
import { dollars, table } from './print';
import { remote } from './remote';
import { withReportFlags } from './report-flags';

export function addUsageCommand(usage: Command): void {
  withReportFlags(usage)
    .option('--end-user <id>', "only this customer's")
    .option('--model <name>', "only this model's, as clients name it")
    .option('--provider <name>', 'only what this provider served')
    .option('--target-model <name>', 'only what this model of a provider served')
    .option('--tag <tag>', 'only what has this tag')
    .addOption(
      new Option('--untagged <which>', 'only what has no tag, or include that in a report by tag').choices([
        'only',
        'include',
      ]),
    )
    .option(
      '--group-by <names>',
      'any of team, user, key, end_user, model, provider, target_model, tag and one of hour, day, month, with commas between them',
      // The groups may be spelt like the flags.
      (text) => text.replaceAll('-', '_'),
    )
    .addOption(new Option('--csv', 'print CSV, with every column and the range of each row').conflicts('json'));
  remote(
    usage,
    async (client, { csv, ...flags }: PayerFlags & RangeFlags & { csv?: boolean }): Promise<UsageView | Buffer> => {
      const query = await withPayerIds(client, flags);
      return csv
        ? client.bytes('GET', 'usage', { ...query, format: 'csv' })
        : client.all<unknown, UsageView>('usage', query);
    },
    (report, flags) => show(report as UsageView, flags),
  );
}

function show({ data, next_cursor, complete_until, ...totals }: UsageView, flags: RangeFlags): string {
  const groups = Object.keys(data[0] ?? {}).filter((name) => !(name in totals));
  const total = { ...Object.fromEntries(groups.map((name, i) => [name, i === 0 ? 'TOTAL' : ''])), ...totals };
  const isAdjusted = [...data, totals].some((row) => row.adjustment_usd !== 0);
  const now = Date.now();
  const parts = data.map(({ time }) => (time === undefined ? null : partialPeriod(flags, time, now)));
  const isPartial = parts.some((part) => part !== null);
  const rows = [...data, total].map((row, i) => ({
    ...Object.fromEntries(Object.entries(row).filter(([name]) => groups.includes(name))),
    requests: row.requests,
    errors: row.errors,
    input_tokens: row.input_tokens,
    output_tokens: row.output_tokens,
    cost_usd: row.cost_usd === null ? null : dollars(row.cost_usd),
    ...(isAdjusted && { adjustment_usd: dollars(row.adjustment_usd) }),
    ...(isPartial && { partial: row === total ? '' : parts[i] }),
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
