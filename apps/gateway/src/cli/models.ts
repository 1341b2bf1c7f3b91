import type { DrainList, ModelView } from '@sluice/admin';
import type { Command } from 'commander';
import { listCommand } from './account-commands';
import { addEntryCommands, repeated } from './entry-commands';
import { list } from './flag-values';
import { printable, table } from './print';
import { remote } from './remote';

export function addModelCommands(models: Command): void {
  addEntryCommands<ModelView>(models, {
    noun: 'model',
    route: 'models',
    withFlags: (command) =>
      command
        .option('--target <provider:model>', 'a target; repeat it for several; replaces all targets', repeated)
        .option('--fallbacks <names>', 'the models to try next, with commas between them', list),
    columns: ({ targets, fallbacks }) => ({
      targets: targets.map(({ provider, model, drained }) => `${provider}:${model}${drained ? ' (drained)' : ''}`),
      fallbacks,
    }),
  });
}

export function addDrainCommands(drains: Command): void {
  remote(listCommand(drains, 'drain'), (client) => client.json<DrainList>('GET', 'drains'), show);
  remote(
    drains
      .command('create <provider> [model]')
      .description("stop sending requests to a provider's model, or to all of its models")
      .option('--reason <text>', 'why, for the other admins'),
    (client, flags: object, provider, model) =>
      client.json<DrainList>('POST', 'drains', {}, { ...flags, provider, model }),
    show,
  );
  remote(
    drains.command('delete <provider> [model]').description('put what was drained back into rotation'),
    (client, _flags, provider, model) => client.json<DrainList>('DELETE', 'drains', { provider, model }),
    show,
  );
}

function show({ data, models_without_targets: models }: DrainList): string {
  const rows = data.map(({ provider, model, created_at, reason }) => ({
    provider,
    model: model ?? 'all',
    since: created_at,
    reason,
  }));
  const warning = `\nNo target is left for ${printable(models.join(', '))}. Only a fallback can serve those requests.`;
  return table(rows, 'Nothing is drained.') + (models.length === 0 ? '' : warning);
}
