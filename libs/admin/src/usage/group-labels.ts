import { Injectable } from '@nestjs/common';
import { AccountStore, TeamNames, canSeeKey, canSeeTeamName, userLabel } from '@sluice/accounts';
import type { Principal } from '@sluice/auth';
import { ConfigStore } from '@sluice/config';
import { KeyViews } from '../keys/key-views';
import { isPeriod } from './grouping';

type Values = readonly (string | number)[];

/** Returns the fields that show a group, in the order of a CSV report's columns. */
export function fieldsOfGroup(group: string): string[] {
  if (group === 'key') return ['key_id', 'key_name'];
  if (group === 'user') return ['user', 'user_name'];
  return [isPeriod(group) ? 'time' : group];
}

/** Turns the stored values of a report's groups into the fields that the API shows, with the accounts' names. */
@Injectable()
export class GroupLabels {
  constructor(
    private readonly keys: KeyViews,
    private readonly teams: TeamNames,
    private readonly store: AccountStore,
    private readonly config: ConfigStore,
  ) {}

  /** Returns the name of each key's team, by the key's id. A key that the principal can no longer see has none. */
  async teamsOfKeys(principal: Principal, ids: readonly string[]): Promise<Map<string, string | null>> {
    const declared = this.config.current.access.keys
      .map(({ name, team }) => ({ id: name, team: team?.name ?? null }))
      .filter(({ team }) => canSeeTeamName(principal, team));
    const rows = await this.store.keys.findByIds([...new Set(ids)]);
    const stored = await this.teams.named(rows.filter((row) => canSeeKey(principal, row)));
    return new Map([...declared, ...stored].map(({ id, team }) => [id, team]));
  }

  /** Looks up the names for these rows, and returns a function that gives the fields of any of them. */
  async prepare(groups: readonly string[], rows: readonly { values: Values }[]): Promise<(values: Values) => object> {
    const idsOf = (group: string): string[] => [
      ...new Set(rows.flatMap(({ values }) => (values[groups.indexOf(group)] as string | undefined) || [])),
    ];
    const users = await this.store.users.findByIds(idsOf('user'));
    const names = new Map([
      ['key', await this.keys.names(idsOf('key'))],
      ['user', new Map(users.map((row) => [row.id, userLabel(row)]))],
    ]);
    const teamName = await this.teams.namesOf(idsOf('team'));
    const fields = groups.map(fieldsOfGroup);
    return (values) => {
      const shown: Record<string, string | null> = {};
      for (const [i, group] of groups.entries()) {
        const [value, [field, nameField]] = [values[i] as string, fields[i] as [string, string?]];
        if (field === 'time') shown.time = new Date(value).toISOString();
        else shown[field] = group === 'team' ? teamName(value) : value || null;
        if (nameField !== undefined) shown[nameField] = names.get(group)?.get(value) ?? (value || null);
      }
      return shown;
    };
  }
}
