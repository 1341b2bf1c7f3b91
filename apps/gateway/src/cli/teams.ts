import type { TeamView } from '@sluice/admin';
import type { Command } from 'commander';
import { count, toBody, withPolicyFlags, type PolicyFlags } from './policy-flags';
import { details, policyColumns, table } from './print';
import { remote } from './remote';

const TEAM_FLAGS = ['weight', 'logContent'];

const teamPath = (name: string): string => `teams/${encodeURIComponent(name)}`;

export function addTeamCommands(teams: Command): void {
  remote(
    teams.command('list', { isDefault: true }).description('list teams (the default)'),
    (client) => client.all<{ data: TeamView[]; next_cursor: null }>('teams', {}),
    ({ data }) =>
      table(
        data.map((team) => ({
          name: team.name,
          status: team.blocked ? 'blocked' : 'active',
          weight: team.weight,
          ...policyColumns(team),
        })),
        'There are no teams. "sluice teams create NAME" makes one.',
      ),
  );
  remote(
    withTeamFlags(teams.command('create <name>').description('make a team')),
    (client, flags: PolicyFlags, name) =>
      client.json<TeamView>('POST', 'teams', {}, { ...toBody(flags, TEAM_FLAGS), name }),
    details,
  );
  remote(
    teams.command('show <name>').description('show a team'),
    (client, _flags, name) => client.json<TeamView>('GET', teamPath(name)),
    details,
  );
  remote(
    withTeamFlags(teams.command('update <name>').description('change a team')),
    (client, flags: PolicyFlags, name) => client.json<TeamView>('PATCH', teamPath(name), {}, toBody(flags, TEAM_FLAGS)),
    details,
  );
  remote(
    teams.command('delete <name>').description('delete a team that has no keys left'),
    (client, _flags, name) => client.json<TeamView>('DELETE', teamPath(name)),
    ({ name }) => `The team ${name} is deleted.`,
  );
}

function withTeamFlags(command: Command): Command {
  return withPolicyFlags(command)
    .option('--weight <n>', "its share of a provider's quota", count)
    .option('--log-content', 'store its prompts and responses')
    .option('--no-log-content', 'stop storing its prompts and responses');
}
