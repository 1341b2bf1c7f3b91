import { Injectable } from '@nestjs/common';
import {
  AccountDirectory,
  AccountStore,
  TeamNames,
  canSeeDeclaredKey,
  canSeeKey,
  keyNotFound,
  keySettings,
  oldSecrets,
  ownUserFilter,
  resolveTeamId,
  resolveTeamName,
  type KeyRow,
} from '@sluice/accounts';
import type { Principal } from '@sluice/auth';
import { ConfigStore, toPolicy, type KeyConfig } from '@sluice/config';
import { createAccount, isoTime } from '@sluice/core';
import { Ledger } from '@sluice/ledger';
import { Database } from '@sluice/storage';
import { Paging } from '../paging';
import type { AdvisedKey } from '../policies/key-issuer';
import { PolicyViews, type ListedAccount } from '../policies/policy-views';
import type { PolicyView } from '../policies/policy.dto';
import { dependsOnLedger, toSearch } from './key-query';
import { KeySearchRepository, lastUsedDays, type KeyPosition } from './key-search.repository';
import type { KeyPolicyView } from './key-accounts.dto';
import { KeyAccounts, type OwnedKey, type AccountEffects } from './key-accounts';
import type { KeyPage, KeyQuery, KeyView, KeyWithSecret } from './key.dto';

type ListedKey = ListedAccount &
  OwnedKey & { readonly fields: Omit<KeyView, keyof PolicyView | keyof AccountEffects | 'status' | 'last_used_on'> };

/** Builds the admin API's views of declared and stored keys. */
@Injectable()
export class KeyViews {
  constructor(
    private readonly store: AccountStore,
    private readonly config: ConfigStore,
    private readonly policyViews: PolicyViews,
    private readonly teams: TeamNames,
    private readonly directory: AccountDirectory,
    private readonly accounts: KeyAccounts,
    private readonly database: Database,
    private readonly ledger: Ledger,
  ) {}

  /** Unless the query has another order, lists the declared keys by name, and then the stored keys, oldest first. */
  async list(principal: Principal, query: KeyQuery): Promise<KeyPage> {
    const team = resolveTeamName(principal, query.team);
    const userId = ownUserFilter(principal, query.user);
    const paging = new Paging<KeyPosition>(query, [query.sort === 'expires' ? 'string' : 'number', 'string']);
    const declared = this.config.current.access.keys.filter(
      (key) => userId === undefined && (team === undefined || key.team?.name === team),
    );
    const search = {
      ...toSearch(query),
      teamId: await resolveTeamId(principal, team, this.teams),
      userId,
      usersOf: principal.confinedToId,
      after: paging.after,
      limit: paging.fetch,
    };
    // The order and the filters must see the same spend as the views do.
    if (dependsOnLedger(query)) await this.ledger.tryCatchUp();
    const found = await this.database.report((session) => new KeySearchRepository(session).find(search, declared));
    const { data, next_cursor } = paging.cut(found, ({ position }) => position);
    const rows = await this.store.keys.findByIds(data.map(({ position }) => position[1]));
    const stored = new Map((await this.fromRows(rows)).map((key) => [key.fields.id, key]));
    const byName = new Map(declared.map((key) => [key.name, key]));
    const keys = data.flatMap(({ position: [, id], isDeclared }) =>
      isDeclared ? this.fromConfig(byName.get(id) as KeyConfig) : (stored.get(id) ?? []),
    );
    return { data: await this.toViews(keys), next_cursor };
  }

  async one(principal: Principal, id: string): Promise<KeyView> {
    return (await this.toViews([await this.find(principal, id)]))[0] as KeyView;
  }

  async policy(principal: Principal, id: string): Promise<KeyPolicyView> {
    return this.accounts.policyOf(principal, await this.find(principal, id));
  }

  async ofRow(row: KeyRow): Promise<KeyView> {
    return (await this.toViews(await this.fromRows([row])))[0] as KeyView;
  }

  async withSecret({ row, secret, advice }: AdvisedKey): Promise<KeyWithSecret> {
    return { key: secret, ...(await this.ofRow(row)), ...advice };
  }

  /** Returns the names of the stored keys among these ids. Any other key's id is its name. */
  async names(ids: readonly string[]): Promise<Map<string, string>> {
    return new Map((await this.store.keys.findByIds(ids)).map((row) => [row.id, keySettings(row).name]));
  }

  private async find(principal: Principal, id: string): Promise<ListedKey> {
    const declared = this.config.current.access.keys.find(({ name }) => name === id);
    if (declared !== undefined && canSeeDeclaredKey(principal, declared)) return this.fromConfig(declared);
    const row = await this.store.keys.findById(id);
    if (row === undefined || !canSeeKey(principal, row)) throw keyNotFound(id);
    return (await this.fromRows([row]))[0] as ListedKey;
  }

  private fromConfig(key: KeyConfig): ListedKey {
    return fromConfig(key, (key.team && this.directory.team(key.team.name)?.id) ?? null);
  }

  private async fromRows(rows: readonly KeyRow[]): Promise<ListedKey[]> {
    const nameOf = await this.teams.namesOf(rows.map(({ team }) => team));
    return rows.map((row) => fromRow(row, nameOf(row.team)));
  }

  private async toViews(keys: readonly ListedKey[]): Promise<KeyView[]> {
    const policyView = await this.policyViews.prepare(keys);
    const effects = await this.accounts.effectsOn(keys);
    const lastUsed = await lastUsedDays(
      this.database,
      keys.map(({ fields }) => fields.id),
    );
    return keys.map((key, i) => ({
      ...key.fields,
      status: statusOf(key),
      ...(effects[i] as AccountEffects),
      last_used_on: isoTime(lastUsed.get(key.fields.id))?.slice(0, 10) ?? null,
      ...policyView(key),
    }));
  }
}

function statusOf({ fields, account }: ListedKey): KeyView['status'] {
  if (fields.revoked_at !== null) return 'revoked';
  if (fields.expires_at !== null && Date.parse(fields.expires_at) <= Date.now()) return 'expired';
  return account.policy.blocked ? 'blocked' : 'active';
}

function fromConfig(key: KeyConfig, teamId: string | null): ListedKey {
  const { name, team, role, expiresAt } = key;
  return {
    account: createAccount('key', name, name, key),
    teamId,
    userId: null,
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

function fromRow(row: KeyRow, teamName: string | null): ListedKey {
  const settings = keySettings(row);
  return {
    account: createAccount('key', row.id, settings.name, toPolicy(settings)),
    row,
    teamId: row.team,
    userId: row.user_id,
    hash: row.hash,
    fields: {
      id: row.id,
      name: settings.name,
      hint: row.hint,
      team: teamName,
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
