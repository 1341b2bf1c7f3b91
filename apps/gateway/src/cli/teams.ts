import type { TeamView } from '@sluice/admin';
import type { Command } from 'commander';
import { addNamedCommands } from './account-commands';
import { count } from './flag-values';
import { withDefaultFlags, withPolicyFlags } from './policy-flags';
import { modelsText, policyColumns } from './print';

export function addTeamCommands(teams: Command): void {
  addNamedCommands<TeamView>(teams, {
    noun: 'team',
    route: 'teams',
    withFlags: (command) =>
      withDefaultFlags(withPolicyFlags(command), 'member', 'customer')
        .option('--weight <n>', "its share of a provider's quota", count)
        .option('--history-days <n>', 'how long the database keeps its Responses history, or none', count)
        .option('--log-content', 'store its prompts and responses')
        .option('--no-log-content', 'stop storing its prompts and responses'),
    columns: (team) => ({
      name: team.name,
      status: team.blocked ? 'blocked' : 'active',
      weight: team.weight,
      models: modelsText(team.models),
      ...policyColumns(team),
    }),
    deletion: 'delete a team that has no keys left',
  });
}
