import { Sql, allOf, equals, join, sql, type Session } from '@sluice/storage';
import { countRows } from '../count.repository';
import { readInBatches, type QueryRunner } from '../query-runner';
import { SettingsSql } from '../settings-sql.repository';
import { keySettings, type KeyRow } from './key-row';

export interface KeyFilter {
  readonly teamId?: string;
  readonly userId?: string;
  readonly includeRevoked?: boolean;
}

/** The `keys` table, and `key_secrets`, which is only an index that finds a key by one of its older secrets. */
export class KeyRepository {
  constructor(private readonly runner: QueryRunner) {}

  async findById(id: string): Promise<KeyRow | undefined> {
    return (await this.runner.rows<KeyRow>(sql`select * from sluice.keys where id = ${id}`))[0];
  }

  findByIds(ids: readonly string[]): Promise<KeyRow[]> {
    return readInBatches(ids, (batch) => this.runner.rows(sql`select * from sluice.keys where id in (${join(batch)})`));
  }

  /** Finds a key whose current secret has one of these hashes. */
  async findByCurrentHash(hashes: readonly string[]): Promise<KeyRow | undefined> {
    return (await this.runner.rows<KeyRow>(sql`select * from sluice.keys where hash in (${join(hashes)})`))[0];
  }

  /** Finds the keys whose current or old secrets have these hashes, even if the secrets no longer work. */
  findByAnyHash(hashes: readonly string[]): Promise<KeyRow[]> {
    const list = join(hashes);
    return this.runner.rows(sql`select * from sluice.keys where hash in (${list}) or previous_hash in (${list})
      union select * from sluice.keys where id in (select key_id from sluice.key_secrets where hash in (${list}))`);
  }

  /** Returns one page of keys, oldest first. `after` is the last id on the previous page. */
  list(filter: KeyFilter, after: string | undefined, limit: number): Promise<KeyRow[]> {
    const where = allOf(matching(filter), after !== undefined && sql`id > ${after}`);
    return this.runner.rows(sql`select * from sluice.keys where ${where} order by id limit ${limit}`);
  }

  /** Returns the ids of all the matching keys, oldest first. */
  listIds(filter: KeyFilter): Promise<Pick<KeyRow, 'id'>[]> {
    return this.runner.rows(sql`select id from sluice.keys where ${matching(filter)} order by id`);
  }

  /** Returns the keys whose settings contain each of these fields at any depth, oldest first. */
  searchSettings(filter: KeyFilter, fields: readonly [string, unknown][]): Promise<Pick<KeyRow, 'id' | 'settings'>[]> {
    const where = allOf(
      matching(filter),
      ...fields.map(([name, value]) => this.settingsContain(`"${name}":${JSON.stringify(value)}`)),
    );
    return this.runner.rows(sql`select id, settings from sluice.keys where ${where} order by id`);
  }

  async findWithRawProvider(provider: string): Promise<KeyRow | undefined> {
    const where = allOf(
      matching({}),
      this.settingsContain('"raw_providers":["'),
      this.settingsContain(`"${provider}"`),
    );
    const rows = await this.runner.rows<KeyRow>(sql`select * from sluice.keys where ${where}`);
    return rows.find((row) => keySettings(row).raw_providers?.includes(provider));
  }

  /** Returns the keys that changed after `revision`, in revision order. */
  changedAfter(revision: number, limit: number): Promise<KeyRow[]> {
    return this.runner.rows(
      sql`select * from sluice.keys where revision > ${revision} order by revision limit ${limit}`,
    );
  }

  count(filter: KeyFilter): Promise<number> {
    return countRows(this.runner, sql`from sluice.keys where ${matching(filter)}`);
  }

  /** Inserts or updates a key, and indexes it by `olderHashes`. */
  static async save(session: Session, key: KeyRow, olderHashes: readonly string[]): Promise<void> {
    const { id, team, user_id, settings, admin_limits = null, created_at, revoked_at, revision } = key;
    const secrets = join([key.hash, key.hint, key.previous_hash, key.previous_until, key.older_secrets ?? null]);
    await session.run(sql`
      insert into sluice.keys (id, team, user_id, settings, admin_limits, created_at, revoked_at, revision,
        hash, hint, previous_hash, previous_until, older_secrets)
      values (${join([id, team, user_id, settings, admin_limits, created_at, revoked_at, revision])}, ${secrets})
      on conflict (id) do update set team = excluded.team, user_id = excluded.user_id, settings = excluded.settings,
        admin_limits = excluded.admin_limits, revoked_at = excluded.revoked_at, revision = excluded.revision,
        hash = excluded.hash, hint = excluded.hint, previous_hash = excluded.previous_hash,
        previous_until = excluded.previous_until, older_secrets = excluded.older_secrets`);
    for (const hash of olderHashes)
      await session.run(sql`insert into sluice.key_secrets values (${hash}, ${id}) on conflict do nothing`);
  }

  /** The settings are searched as text, because PostgreSQL cannot parse JSON that contains an escaped NUL. */
  private settingsContain(text: string): Sql {
    return new SettingsSql(this.runner).contains(sql`settings`, text);
  }
}

function matching({ teamId, userId, includeRevoked }: KeyFilter): Sql {
  return allOf(equals('team', teamId), equals('user_id', userId), !includeRevoked && sql`revoked_at is null`);
}
