import type { ProviderBudgetView, TagView } from '@sluice/admin';
import type { Command } from 'commander';
import type { AccountFlags } from './account-body';
import { addNamedCommands, update } from './account-commands';
import { count, list } from './flag-values';
import { withAccountFlags, withBudgetFlags, withDefaultFlags, withModelsFlag, withSpendFlags } from './policy-flags';
import { budgetsText, details, policyColumns } from './print';
import { remote } from './remote';

export function addTagCommands(tags: Command): void {
  addNamedCommands<TagView>(tags, {
    noun: 'tag',
    route: 'tags',
    withFlags: withAccountFlags,
    columns: (tag) => ({ name: tag.name, status: tag.blocked ? 'blocked' : 'active', ...policyColumns(tag) }),
    deletion: "delete a tag's settings; requests can still carry the tag",
  });
}

export function addProviderBudgetCommands(budgets: Command): void {
  addNamedCommands<ProviderBudgetView>(budgets, {
    noun: 'provider budget',
    route: 'provider-budgets',
    withFlags: (command) =>
      withBudgetFlags(command).option(
        '--providers <names>',
        'those that share it (default: the one of its name)',
        list,
      ),
    columns: (view) => ({ name: view.name, providers: view.providers, budget: budgetsText(view), source: view.source }),
    deletion: 'delete a provider budget',
  });
}

export function addOrganizationCommands(organization: Command): void {
  remote(
    organization.command('show', { isDefault: true }).description('show the organization (the default)'),
    (client) => client.json<object>('GET', 'organization'),
    details,
  );
  const command = organization
    .command('update')
    .description('change the organization')
    .option('--member-max-keys <n>', 'how many keys of their own members may have; none means the default', count)
    .option('--member-max-key-days <n>', 'the longest lifetime of such a key; none means the default', count);
  remote(
    withDefaultFlags(withSpendFlags(withModelsFlag(command)), 'user', 'customer'),
    (client, flags: AccountFlags) => update(client, { path: 'organization' }, flags),
    details,
  );
}
