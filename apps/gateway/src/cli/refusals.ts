import type { RefusalsView } from '@sluice/admin';
import type { Command } from 'commander';
import { withPayerIds, type PayerFlags } from './names';
import { table } from './print';
import { remote } from './remote';
import { withReportFlags } from './report-flags';

export function addRefusalsCommand(refusals: Command): void {
  remote(
    withReportFlags(refusals)
      .option('--account <kind:name>', 'only what this account refused, such as team:search')
      .option('--reason <code>', 'only this error, such as insufficient_quota')
      .option(
        '--group-by <names>',
        'any of team, user, key, account, reason and one of hour, day, with commas between them (default: account,reason)',
      ),
    async (client, flags: PayerFlags) =>
      client.all<unknown, RefusalsView>('refusals', await withPayerIds(client, flags)),
    ({ data, refusals: total, from, to }) =>
      `${table(
        data.map((group) => ({ ...group })),
        '',
      )}\nRefused from ${from} to ${to}: ${total}.`.trimStart(),
  );
}
