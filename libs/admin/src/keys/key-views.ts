import { Injectable } from '@nestjs/common';
import {
  AccountStore,
  TeamNames,
  isSameKeyName,
  keyNotFound,
  keySettings,
  canSeeTeamId,
  canSeeTeamName,
  canSeeUser,
  oldSecrets,
  ownUserFilter,
  resolveTeamName,
  resolveTeamId,
  type KeyRow,
} from '@sluice/accounts';
import type { Principal } from '@sluice/auth';
import { ConfigStore, toPolicy, type KeyConfig } from '@sluice/config';
import { createAccount, isoTime } from '@sluice/core';
import { Paging } from '../paging';
import type { AdvisedKey } from '../policies/key-issuer';
import { PolicyViews, type ListedAccount } from '../policies/policy-views';
import type { PolicyView } from '../policies/policy.dto';
import type { KeyPage, KeyQuery, KeyView, KeyWithSecret } from './key.dto';

type ListedKey = ListedAccount & { readonly fields: Omit<KeyView, keyof PolicyView | 'status'> };

const [DECLARED, STORED] = [0, 1];

/** Builds the admin API's views of declared and stored keys. */
@Injectable()
export class KeyReader {
  constructor(
    private readonly store: AccountStore,
    private readonly config: ConfigStore,
    private readonly policyViews: PolicyViews,
    private readonly teams: TeamNames,
  ) {}

  /** Lists the declared keys by name, and then the stored keys, oldest first. */
  async list(principal: Principal, query: KeyQuery): Promise<KeyPage> {
    const team = resolveTeamName(principal, query.team);
    const userId = ownUserFilter(principal, query.user);
    const { name } = query;
    const paging = new Paging<[number, string]>(query, ['number', 'string']);
    const [part, after] = paging.after ?? [DECLARED, ''];
    const declared = this.config.current.access.keys
      .filter(
        (key) =>
          part === DECLARED &&
          userId === undefined &&
          key.name > after &&
          (name === undefined || isSameKeyName(key.name, name)) &&
          (team === undefined || key.team?.name === team),
      )
      .sort((a, b) => (a.name < b.name ? -1 : 1));
    const filter = {
      teamId: await resolveTeamId(principal, team, this.teams),
      userId,
      includeRevoked: query.include_revoked,
    };
    const afterId = part === STORED ? after : undefined;
    const rows = await (name === undefined
      ? this.store.keys.list(filter, afterId, paging.fetch)
      : this.store.scanKeys((keys) => keys.listNamed(name, filter, afterId, paging.fetch)));
    const all = [...declared.map(fromConfig), ...(await this.teams.named(rows)).map(fromRow)];
    const { data, next_cursor } = paging.cut(all, ({ stored, fields }) => [stored ? STORED : DECLARED, fields.id]);
    return { data: await this.toViews(data), next_cursor };
  }

  async one(principal: Principal, id: string): Promise<KeyView> {
    const declared = this.config.current.access.keys.find(({ name }) => name === id);
    if (declared !== undefined && canSeeTeamName(principal, declared.team?.name) && canSeeUser(principal, null))
      return (await this.toViews([fromConfig(declared)]))[0] as KeyView;
    const row = await this.store.keys.findById(id);
    if (row === undefined || !canSeeTeamId(principal, row.team) || !canSeeUser(principal, row.user_id))
      throw keyNotFound(id);
    return this.ofRow(row);
  }

  async ofRow(row: KeyRow): Promise<KeyView> {
    return (await this.toViews((await this.teams.named([row])).map(fromRow)))[0] as KeyView;
  }

  async withSecret({ row, secret, advice }: AdvisedKey): Promise<KeyWithSecret> {
    return { key: secret, ...(await this.ofRow(row)), ...advice };
  }

  /** Returns the names of the stored keys among these ids. Any other key's id is its name. */
  async names(ids: readonly string[]): Promise<Map<string, string>> {
    return new Map((await this.store.keys.findByIds(ids)).map((row) => [row.id, keySettings(row).name]));
  }

  private async toViews(keys: readonly ListedKey[]): Promise<KeyView[]> {
    const policyView = await this.policyViews.prepare(keys);
    return keys.map((key) => ({ ...key.fields, status: statusOf(key), ...policyView(key) }));
  }
}

function statusOf({ fields, account }: ListedKey): KeyView['status'] {
  if (fields.revoked_at !== null) return 'revoked';
  if (fields.expires_at !== null && Date.parse(fields.expires_at) <= Date.now()) return 'expired';
  return account.policy.blocked ? 'blocked' : 'active';
}

function fromConfig(key: KeyConfig): ListedKey {
  const { name, team, role, expiresAt } = key;
  return {
    account: createAccount('key', name, name, key),
    stored: undefined,
    fields: {
      id: name,
      name,
      hint: null,
      team: team?.name ?? null,
      user: null,
      role: role ?? null,
      raw_providers: [...key.rawProviders],
      expires_at: isoTime(expiresAt),
      revoked_at: null,
      previous_key_expires_at: null,
      old_keys_expire_at: [],
    },
  };
}

/** Converts a stored key. `row.team` must already hold the team's name instead of its id. */
function fromRow(row: KeyRow): ListedKey {
  const settings = keySettings(row);
  return {
    account: createAccount('key', row.id, settings.name, toPolicy(settings)),
    stored: { createdAt: row.created_at, version: row.revision, metadata: settings.metadata },
    fields: {
      id: row.id,
      name: settings.name,
      hint: row.hint,
      team: row.team,
      user: row.user_id,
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
