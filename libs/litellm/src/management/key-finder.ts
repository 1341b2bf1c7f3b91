import { hash } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import {
  AccountDirectory,
  AccountStore,
  TeamNames,
  keySettings,
  canSeeTeamId,
  resolveTeamId,
  type AccountTransaction,
  type KeyRepository,
  type KeyRow,
} from '@sluice/accounts';
import type { Principal } from '@sluice/auth';
import { ConfigStore, type KeyConfig } from '@sluice/config';
import { GatewayError, isoTime } from '@sluice/core';
import type { SettingsOfKey } from '../accounts/facts';
import { KEY_HASH } from '../accounts/names';
import { settingsOf } from './declared';

export interface Key {
  readonly id: string;
  /** The key's hash. A declared key shows its name instead, because its secret may be guessable from the hash. */
  readonly token: string;
  readonly hint: string;
  /** The team's id. */
  readonly team: string | null;
  /** The user's id in Sluice. */
  readonly userId: string | null;
  readonly settings: SettingsOfKey;
  readonly createdAt: number | undefined;
  readonly isRevoked: boolean;
}

export interface KeyFilter {
  /** The team's name in Sluice. */
  readonly team?: string;
  readonly alias?: string | null;
  /** The user's id in Sluice. */
  readonly userId?: string;
  readonly organization_id?: string | null;
  readonly withRevoked?: boolean;
}

/** Finds keys in the ways that LiteLLM names them. Every method except `byIds` checks who may see them. */
@Injectable()
export class KeyFinder {
  constructor(
    private readonly store: AccountStore,
    private readonly config: ConfigStore,
    private readonly directory: AccountDirectory,
    private readonly teams: TeamNames,
  ) {}

  /** Finds a key, even a revoked one. `reference` is the key's secret, its hash or its id. */
  async find(principal: Principal, reference: string): Promise<Key | undefined> {
    const digest = hash('sha256', reference);
    const declared = this.config.current.access.keys.find((key) => key.hash === digest || key.name === reference);
    const key = declared ? this.fromConfig(declared) : await this.findStored(reference, digest);
    return key !== undefined && canSeeTeamId(principal, key.team) ? key : undefined;
  }

  async one(principal: Principal, reference: string, param: string): Promise<Key> {
    const key = await this.find(principal, reference);
    if (key === undefined || key.isRevoked) throw keyNotFound(param);
    return key;
  }

  async all(principal: Principal, filter: KeyFilter): Promise<Key[]> {
    return this.byIds(await this.ids(principal, filter));
  }

  /** Lists the declared keys, then the stored keys, oldest first. Inside a transaction, pass its `change` and no team. */
  async ids(principal: Principal, filter: KeyFilter, change?: AccountTransaction): Promise<string[]> {
    const team = await resolveTeamId(principal, filter.team, this.teams);
    const { alias: name, userId, organization_id } = filter;
    const wanted = Object.entries({ name, organization_id }).filter(([, value]) => value != null);
    const matches = (settings: SettingsOfKey): boolean => {
      const has: Record<string, unknown> = { ...settings.litellm, name: settings.name };
      return wanted.every(([field, value]) => has[field] === value);
    };
    const where = { teamId: team, userId, includeRevoked: filter.withRevoked };
    // The search also matches these fields elsewhere in the settings, such as in the metadata, so each result is checked.
    const query = async (keys: KeyRepository): Promise<Pick<KeyRow, 'id'>[]> =>
      wanted.length === 0
        ? keys.listIds(where)
        : (await keys.searchSettings(where, wanted)).filter((row) => matches(keySettings(row)));
    const rows = await (change ? query(change.keys) : this.store.scanKeys(query));
    const declared = this.config.current.access.keys
      .map((key) => this.fromConfig(key))
      .filter((key) => userId === undefined && (team === undefined || key.team === team) && matches(key.settings));
    return [...declared, ...rows].map(({ id }) => id);
  }

  /** Returns the keys in the order of `ids`. The master key and JWTs are left out. */
  async byIds(ids: readonly string[]): Promise<Key[]> {
    const found = new Map(this.config.current.access.keys.map((key) => [key.name, this.fromConfig(key)]));
    for (const row of await this.store.keys.findByIds(ids)) found.set(row.id, fromRow(row));
    return ids.flatMap((id) => found.get(id) ?? []);
  }

  /** A reference that may be a secret is never sent to the database, which could log it. */
  private async findStored(reference: string, digest: string): Promise<Key | undefined> {
    const row = /^key_[0-9a-z]{20}$/.test(reference)
      ? await this.store.keys.findById(reference)
      : await this.store.keys.findByCurrentHash(KEY_HASH.test(reference) ? [reference, digest] : [digest]);
    return row && fromRow(row);
  }

  private fromConfig(key: KeyConfig): Key {
    const { name, role, expiresAt } = key;
    const settings = { ...settingsOf(key), name, role, expires_at: isoTime(expiresAt) ?? undefined };
    const team = (key.team && this.directory.team(key.team.name)?.id) ?? null;
    return { id: name, token: name, hint: '', team, userId: null, settings, createdAt: undefined, isRevoked: false };
  }
}

/** The message omits the requested key, which may be a secret. */
export function keyNotFound(param: string): GatewayError {
  const message = `The key given in "${param}" does not exist.`;
  return new GatewayError({ kind: 'request', status: 404, code: 'key_not_found', message, param });
}

function fromRow(row: KeyRow): Key {
  const { id, hash: token, hint, team, user_id: userId, created_at: createdAt } = row;
  return { id, token, hint, team, userId, settings: keySettings(row), createdAt, isRevoked: row.revoked_at !== null };
}
