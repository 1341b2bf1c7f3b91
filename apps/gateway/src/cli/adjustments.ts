import type { AdjustmentView, CreatedAdjustment } from '@sluice/admin';
import type { Command } from 'commander';
import { listCommand, listing } from './account-commands';
import { usd } from './flag-values';
import { withPayerIds, type PayerFlags } from './names';
import { details, dollars } from './print';
import { remote } from './remote';
import { withReportFlags } from './report-flags';

export function addAdjustmentCommands(adjustments: Command): void {
  remote(
    withReportFlags(listCommand(adjustments, 'adjustment')).option('--customer <id>', "only this customer's"),
    async (client, flags: PayerFlags) => client.all<AdjustmentView>('adjustments', await withPayerIds(client, flags)),
    listing((view) => {
      const { id, time, team, user, key_id, customer, reason } = view;
      return { id, time, team, user, key_id, customer, usd: dollars(view.usd), reason };
    }, 'There are no adjustments.'),
  );
  remote(
    adjustments
      .command('create')
      .description('credit or charge one key, team or user')
      .requiredOption('--usd <amount>', 'negative for a credit, such as -12.50, or positive for a charge', usd)
      .requiredOption('--reason <text>', 'why, for the audit trail')
      .option('--key <key>', "a key's id or name")
      .option('--team <name>', "a team's name")
      .option('--user <user>', "a user's id, address or name")
      .option('--customer <id>', 'a customer of that account, whose spend is adjusted too')
      .option('--time <time>', 'the past moment that it counts at (default: now)')
      .option('--idempotency-key <text>', 'what identifies a repeat (default: the same values within a day)'),
    async (client, flags: PayerFlags) =>
      client.json<CreatedAdjustment>('POST', 'adjustments', {}, await withPayerIds(client, flags)),
    ({ repeated, ...view }) => {
      const kind = `${view.usd < 0 ? 'credit' : 'charge'} of $${dollars(Math.abs(view.usd))}`;
      const outcome = repeated
        ? `This ${kind} was made before, so nothing has changed. To make another, give a new --idempotency-key.`
        : `A ${kind} is recorded.`;
      return `${details({ ...view, usd: dollars(view.usd) })}\n\n${outcome}`;
    },
  );
}
