import { Injectable } from '@nestjs/common';
import {
  Directory,
  Registry,
  teamIdOf,
  teamSettings,
  toTeam,
  type Change,
  type Principal,
  type Team,
  type TeamRow,
  type TeamSettings,
} from '@sluice/auth';
import { Catalog } from '@sluice/catalog';
import { ConfigStore } from '@sluice/config';
import { accountOf } from '@sluice/core';
import { checkGuardrails } from '../grants/check-names';
import { edit } from '../grants/edit';
import type { Extension } from '../grants/extension';
import { GrantViews, isoTime, type Shown } from '../grants/grant-views';
import { maySee } from '../input/who';
import { Paging } from '../paging';
import type { PageQuery } from '../paging.dto';
import { conflict, declaredInConfig, notFound } from '../refusals';
import type { NewTeam, TeamChange, TeamPage, TeamView } from './team.dto';

/** Every replica holds all of them in memory. */
export const MAX_TEAMS = 10_000;

type Listed = Shown & { readonly grant: Team };

/** Teams from the config and from the database, as one list by name. */
@Injectable()
export class Teams {
  constructor(
    private readonly registry: Registry,
    private readonly directory: Directory,
    private readonly config: ConfigStore,
    private readonly catalog: Catalog,
    private readonly views: GrantViews,
  ) {}

  async list(caller: Principal, query: PageQuery): Promise<TeamPage> {
    const paging = new Paging<[string]>(query, ['string']);
    const all = await this.find(caller, caller.confinedTo, paging.after?.[0], paging.fetch);
    const { data, next_cursor } = paging.cut(all, ({ grant }) => [grant.name]);
    return { data: await this.describe(data), next_cursor };
  }

  async one(caller: Principal, name: string): Promise<TeamView> {
    const [team] = await this.describe(await this.find(caller, name, undefined, 1));
    if (team === undefined) throw notFound('team', name);
    return team;
  }

  create(caller: Principal, { name, ...input }: NewTeam, extension: Extension<TeamRow> = {}): Promise<TeamView> {
    checkGuardrails(this.catalog.current, input.guardrails);
    return this.changing(caller, name, async (change, before) => {
      if (before !== undefined) throw conflict('team_exists', `There is a team "${name}" already.`);
      if ((await change.countTeams()) >= MAX_TEAMS)
        throw conflict('too_many_teams', `The limit is ${MAX_TEAMS} teams.`);
      const given = { ...input, ...(await extension.prepare?.(change, name, undefined)) };
      const { after, changes } = edit<TeamSettings>({}, given);
      const id = await change.newTeamId(name);
      const row = { id, name, settings: JSON.stringify(after), created_at: change.time, deleted_at: null };
      return change.saveTeam(row, { action: 'team.create', changes });
    });
  }

  update(caller: Principal, name: string, input: TeamChange, extension: Extension<TeamRow> = {}): Promise<TeamView> {
    checkGuardrails(this.catalog.current, input.guardrails);
    return this.changing(caller, name, async (change, before) => {
      if (before === undefined) throw notFound('team', name);
      const given = { ...input, ...(await extension.prepare?.(change, name, before)) };
      const { after, changes } = edit(teamSettings(before), given);
      if (Object.keys(changes).length === 0) return before;
      return change.saveTeam({ ...before, settings: JSON.stringify(after) }, { action: 'team.update', changes });
    });
  }

  delete(caller: Principal, name: string, extension: Extension<TeamRow> = {}): Promise<TeamView> {
    return this.changing(caller, name, async (change, before) => {
      if (before === undefined) throw notFound('team', name);
      await extension.prepare?.(change, name, before);
      const keys = await change.countKeys(teamIdOf(before));
      if (keys > 0)
        throw conflict(
          'team_has_keys',
          `The team "${name}" still has keys: ${keys}. Revoke or move them, or block the team.`,
        );
      const { changes } = edit({}, { deleted_at: isoTime(change.time) });
      return change.saveTeam({ ...before, deleted_at: change.time }, { action: 'team.delete', changes });
    });
  }

  private async changing(
    caller: Principal,
    name: string,
    work: (change: Change, before: TeamRow | undefined) => Promise<TeamRow>,
  ): Promise<TeamView> {
    if (this.config.current.access.teams.some((team) => team.name === name)) throw declaredInConfig('team', name);
    const row = await this.registry.change(caller.keyId, async (change) => work(change, await change.team(name)));
    return (await this.describe([fromRow(row)]))[0] as TeamView;
  }

  /** One in the config hides a stored one of the same name. */
  private async find(
    caller: Principal,
    name: string | undefined,
    after: string | undefined,
    limit: number,
  ): Promise<Listed[]> {
    await this.directory.resolveIds();
    const declared = this.config.current.access.teams
      .filter((team) => team.name > (after ?? '') && team.name === (name ?? team.name))
      .flatMap((team) => this.directory.team(team.name) ?? [])
      .map((grant): Listed => ({ account: accountOf('team', grant.id), grant, stored: undefined }));
    const stored = (await this.registry.teams({ name, after, limit })).map(fromRow);
    const byName = new Map([...stored, ...declared].map((team) => [team.grant.name, team]));
    return [...byName.values()]
      .filter(({ grant }) => maySee(caller, grant.id))
      .sort((a, b) => (a.grant.name < b.grant.name ? -1 : 1));
  }

  private async describe(teams: readonly Listed[]): Promise<TeamView[]> {
    const common = await this.views.of(teams);
    return teams.map((team) => ({
      name: team.grant.name,
      ...common(team),
      weight: team.grant.weight,
      log_content: team.grant.logContent,
    }));
  }
}

function fromRow(row: TeamRow): Listed {
  const stored = { createdAt: row.created_at, metadata: teamSettings(row).metadata };
  return { account: accountOf('team', teamIdOf(row)), grant: toTeam(row), stored };
}
