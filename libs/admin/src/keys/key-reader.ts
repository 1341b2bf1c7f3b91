import { Injectable } from '@nestjs/common';
import { Registry, TeamNames, keySettings, oldSecrets, toGrant, type Principal, type KeyRow } from '@sluice/auth';
import { ConfigStore, type KeyConfig } from '@sluice/config';
import { accountOf } from '@sluice/core';
import { GrantViews, isoTime, type Shown } from '../grants/grant-views';
import type { GrantView } from '../grants/grant.dto';
import { maySee, maySeeNamed, teamFor, teamIdFor } from '../input/who';
import { Paging } from '../paging';
import { keyNotFound } from '../refusals';
import type { KeyPage, KeyQuery, KeyView } from './key.dto';

type Listed = Shown & { readonly own: Omit<KeyView, keyof GrantView | 'status'> };

const [DECLARED, STORED] = [0, 1];

/** Keys from the config and from the database, as one list. */
@Injectable()
export class KeyReader {
  constructor(
    private readonly registry: Registry,
    private readonly config: ConfigStore,
    private readonly views: GrantViews,
    private readonly teams: TeamNames,
  ) {}

  /** Those from the config by name, and then the stored ones, oldest first. */
  async list(caller: Principal, query: KeyQuery): Promise<KeyPage> {
    const team = teamFor(caller, query.team);
    const paging = new Paging<[number, string]>(query, ['number', 'string']);
    const [part, after] = paging.after ?? [DECLARED, ''];
    const declared = this.config.current.access.keys
      .filter((key) => part === DECLARED && key.name > after && (team === undefined || key.team?.name === team))
      .sort((a, b) => (a.name < b.name ? -1 : 1));
    const rows = await this.registry.keys({
      team: await teamIdFor(caller, team, this.teams),
      revoked: query.include_revoked === true,
      after: part === STORED ? after : undefined,
      limit: paging.fetch,
    });
    const all = [...declared.map(fromConfig), ...(await this.teams.named(rows)).map(fromRow)];
    const { data, next_cursor } = paging.cut(all, ({ stored, own }) => [stored ? STORED : DECLARED, own.id]);
    return { data: await this.describe(data), next_cursor };
  }

  async one(caller: Principal, id: string): Promise<KeyView> {
    const declared = this.config.current.access.keys.find(({ name }) => name === id);
    if (declared !== undefined && maySeeNamed(caller, declared.team?.name))
      return (await this.describe([fromConfig(declared)]))[0] as KeyView;
    const [row] = await this.registry.keysWithIds([id]);
    if (row === undefined || !maySee(caller, row.team)) throw keyNotFound(id);
    return this.view(row);
  }

  async view(row: KeyRow): Promise<KeyView> {
    return (await this.describe((await this.teams.named([row])).map(fromRow)))[0] as KeyView;
  }

  /** The names of those that are stored. Any other key's id is its name. */
  async names(ids: readonly string[]): Promise<Map<string, string>> {
    const names = new Map<string, string>();
    for (const left = [...new Set(ids)]; left.length > 0;)
      for (const row of await this.registry.keysWithIds(left.splice(0, 1000))) names.set(row.id, keySettings(row).name);
    return names;
  }

  private async describe(keys: readonly Listed[]): Promise<KeyView[]> {
    const common = await this.views.of(keys);
    return keys.map((key) => ({ ...key.own, status: statusOf(key), ...common(key) }));
  }
}

function statusOf({ own, grant }: Listed): KeyView['status'] {
  if (own.revoked_at !== null) return 'revoked';
  if (own.expires_at !== null && Date.parse(own.expires_at) <= Date.now()) return 'expired';
  return grant.blocked ? 'blocked' : 'active';
}

function fromConfig(key: KeyConfig): Listed {
  const { name, team, role, expiresAt } = key;
  return {
    account: accountOf('key', name),
    grant: key,
    stored: undefined,
    own: {
      id: name,
      name,
      hint: null,
      team: team?.name ?? null,
      role: role ?? null,
      raw_providers: [...key.rawProviders],
      expires_at: isoTime(expiresAt),
      revoked_at: null,
      previous_key_expires_at: null,
      old_keys_expire_at: [],
    },
  };
}

/** The row must have its team's name in place of the id. */
function fromRow(row: KeyRow): Listed {
  const settings = keySettings(row);
  return {
    account: accountOf('key', row.id),
    grant: toGrant(settings.name, settings),
    stored: { createdAt: row.created_at, metadata: settings.metadata },
    own: {
      id: row.id,
      name: settings.name,
      hint: row.hint,
      team: row.team,
      role: settings.role ?? null,
      raw_providers: [...(settings.raw_providers ?? [])],
      expires_at: settings.expires_at ?? null,
      revoked_at: isoTime(row.revoked_at),
      previous_key_expires_at: isoTime(row.previous_until),
      old_keys_expire_at: oldSecrets(row).flatMap(({ until }) =>
        until > Date.now() ? new Date(until).toISOString() : [],
      ),
    },
  };
}
