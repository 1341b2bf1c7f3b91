import { hash } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { isoTime, maySee, teamIdFor } from '@sluice/admin';
import { Directory, Registry, TeamNames, keySettings, type Principal, type KeyRow } from '@sluice/auth';
import { ConfigStore, type KeyConfig } from '@sluice/config';
import { GatewayError } from '@sluice/core';
import { Database, Sql, allOf, equals, join, sql, type Session } from '@sluice/storage';
import type { SettingsOfKey } from '../accounts/facts';
import { KEY_HASH } from '../accounts/names';
import { settingsOf } from './declared';

const BATCH = 1000;

export interface Key {
  readonly id: string;
  /** Its hash. For a key from the config it is the name, since a person may have chosen a secret that can be guessed. */
  readonly token: string;
  readonly hint: string;
  /** The team's id. */
  readonly team: string | null;
  readonly settings: SettingsOfKey;
  readonly createdAt: number | undefined;
  readonly isRevoked: boolean;
}

export interface KeyFilter {
  /** Sluice's name for it. */
  readonly team?: string;
  readonly alias?: string | null;
  readonly user_id?: string | null;
  readonly organization_id?: string | null;
  readonly withRevoked?: boolean;
}

/** Finds keys in the ways that LiteLLM names them. Only `byIds` leaves it to its caller to check who may see them. */
@Injectable()
export class KeyFinder {
  constructor(
    private readonly database: Database,
    private readonly registry: Registry,
    private readonly config: ConfigStore,
    private readonly directory: Directory,
    private readonly teams: TeamNames,
  ) {}

  /** `reference` is the key itself, its hash or its id. The key may have been revoked. */
  async find(caller: Principal, reference: string): Promise<Key | undefined> {
    const digest = hash('sha256', reference);
    const declared = this.config.current.access.keys.find((key) => key.hash === digest || key.name === reference);
    // What may be a secret is not sent to the database, which could log it.
    const where = /^key_[0-9a-z]{20}$/.test(reference)
      ? sql`id = ${reference}`
      : sql`hash in (${join(KEY_HASH.test(reference) ? [reference, digest] : [digest])})`;
    const [key] = declared
      ? [this.fromConfig(declared)]
      : (await this.database.rows<KeyRow>(sql`select * from sluice.keys where ${where}`)).map(fromRow);
    return key !== undefined && maySee(caller, key.team) ? key : undefined;
  }

  async one(caller: Principal, reference: string, param: string): Promise<Key> {
    const key = await this.find(caller, reference);
    if (key === undefined || key.isRevoked) throw keyNotFound(param);
    return key;
  }

  async all(caller: Principal, filter: KeyFilter): Promise<Key[]> {
    return this.byIds(await this.ids(caller, filter));
  }

  /** Those from the config, and then the stored ones, oldest first. Inside a transaction, give its session and no team. */
  async ids(caller: Principal, filter: KeyFilter, session?: Session): Promise<string[]> {
    const team = await teamIdFor(caller, filter.team, this.teams);
    const { alias: name, user_id, organization_id } = filter;
    const wanted = Object.entries({ name, user_id, organization_id }).filter(([, value]) => value != null);
    const matches = (settings: SettingsOfKey): boolean => {
      const has: Record<string, unknown> = { ...settings.litellm, name: settings.name };
      return wanted.every(([field, value]) => has[field] === value);
    };
    // PostgreSQL cannot read JSON that has an escaped NUL, so the text is searched, and what is found is parsed here.
    const search = new Sql(this.database.kind === 'postgres' ? 'strpos' : 'instr');
    const where = allOf(
      equals('team', team),
      !filter.withRevoked && sql`revoked_at is null`,
      ...wanted.map(([field, value]) => sql`${search}(settings, ${`"${field}":${JSON.stringify(value)}`}) > 0`),
    );
    const columns = new Sql(wanted.length === 0 ? 'id' : 'id, settings');
    const query = sql`select ${columns} from sluice.keys where ${where} order by id`;
    const rows = await (session?.rows<KeyRow>(query) ?? this.database.report((own) => own.rows<KeyRow>(query)));
    const declared = this.config.current.access.keys
      .map((key) => this.fromConfig(key))
      .filter((key) => (team === undefined || key.team === team) && matches(key.settings));
    return [...declared, ...rows.filter((row) => wanted.length === 0 || matches(keySettings(row)))].map(({ id }) => id);
  }

  /** In their order. The master key and JWTs are not among them. */
  async byIds(ids: readonly string[]): Promise<Key[]> {
    const found = new Map(this.config.current.access.keys.map((key) => [key.name, this.fromConfig(key)]));
    for (let at = 0; at < ids.length; at += BATCH)
      for (const row of await this.registry.keysWithIds(ids.slice(at, at + BATCH))) found.set(row.id, fromRow(row));
    return ids.flatMap((id) => found.get(id) ?? []);
  }

  private fromConfig(key: KeyConfig): Key {
    const { name, role, expiresAt } = key;
    const settings = { ...settingsOf(key), name, role, expires_at: isoTime(expiresAt) ?? undefined };
    const team = (key.team && this.directory.team(key.team.name)?.id) ?? null;
    return { id: name, token: name, hint: '', team, settings, createdAt: undefined, isRevoked: false };
  }
}

/** It does not say what was asked for, which may be a secret. */
export function keyNotFound(param: string): GatewayError {
  const message = `There is no such key as "${param}" names.`;
  return new GatewayError({ kind: 'request', status: 404, code: 'key_not_found', message, param });
}

function fromRow(row: KeyRow): Key {
  const { id, hash: token, hint, team, created_at: createdAt } = row;
  return { id, token, hint, team, settings: keySettings(row), createdAt, isRevoked: row.revoked_at !== null };
}
