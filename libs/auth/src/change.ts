import { join, sql, type Session } from '@sluice/storage';
import { oldSecrets } from './old-secrets';
import { teamIdOf, teamSettings, type KeyRow, type TeamRow } from './stored';
import { addTeamId, readTeamIds } from './team-id-table';

export interface AuditRow {
  /** The revision that the change made. */
  readonly id: number;
  readonly time: number;
  /** The id of the key that made it. */
  readonly actor: string;
  readonly action: string;
  readonly target: string;
  /** The team's id. */
  readonly team: string | null;
  /** JSON: `{field: {from, to}}`. */
  readonly changes: string;
}

export interface AuditNote {
  readonly action: string;
  readonly changes: object;
}

/** A transaction on keys and teams. Nothing can be saved through it without its audit entry. */
export class Change {
  readonly time: number = Date.now();
  /** Whom the actor says that it acts for. Nobody has checked that, so it is noted beside the actor. */
  onBehalfOf: string | undefined = undefined;

  private constructor(
    readonly session: Session,
    private readonly actor: string,
    private revision: number,
  ) {}

  /** Locking the revision makes changes commit in its order, so a replica that follows it misses none. */
  static async lock(session: Session): Promise<void> {
    await session.run(sql`update sluice.revision set value = value`);
  }

  static async begin(session: Session, actor: string): Promise<Change> {
    await Change.lock(session);
    const [row] = await session.rows<{ value: number }>(sql`select value from sluice.revision`);
    return new Change(session, actor, row?.value ?? 0);
  }

  async key(id: string): Promise<KeyRow | undefined> {
    return (await this.session.rows<KeyRow>(sql`select * from sluice.keys where id = ${id}`))[0];
  }

  async team(name: string): Promise<TeamRow | undefined> {
    const query = sql`select * from sluice.teams where name = ${name} and deleted_at is null`;
    return (await this.session.rows<TeamRow>(query))[0];
  }

  /** An id that no team has had, for a team that is about to be stored. */
  newTeamId(name: string): Promise<string> {
    return addTeamId(this.session, name, 'api');
  }

  /** The id of the latest team of this name, which may have been deleted. */
  async latestTeamId(name: string): Promise<string> {
    return (await readTeamIds(this.session, [name])).get(name)?.at(-1)?.id ?? name;
  }

  async countKeys(teamId: string): Promise<number> {
    const query = sql`select count(*) as count from sluice.keys where team = ${teamId} and revoked_at is null`;
    return (await this.session.rows<{ count: number }>(query))[0]?.count ?? 0;
  }

  async countTeams(): Promise<number> {
    const query = sql`select count(*) as count from sluice.teams where deleted_at is null`;
    return (await this.session.rows<{ count: number }>(query))[0]?.count ?? 0;
  }

  /** Without `adminLimits`, all of the key's settings count as an admin's from now on. */
  async saveKey(key: Omit<KeyRow, 'revision'>, note: AuditNote, adminLimits?: object): Promise<KeyRow> {
    const revision = await this.audit(key.id, key.team, note);
    const admin_limits = adminLimits === undefined ? null : JSON.stringify({ revision, limits: adminLimits });
    const { id, team, settings, hash, hint, previous_hash, previous_until, created_at, revoked_at } = key;
    const secrets = join([hash, hint, previous_hash, previous_until, key.older_secrets ?? null]);
    await this.session.run(sql`
      insert into sluice.keys (id, team, settings, admin_limits, created_at, revoked_at, revision,
        hash, hint, previous_hash, previous_until, older_secrets)
      values (${join([id, team, settings, admin_limits, created_at, revoked_at, revision])}, ${secrets})
      on conflict (id) do update set team = excluded.team, settings = excluded.settings,
        admin_limits = excluded.admin_limits, revoked_at = excluded.revoked_at, revision = excluded.revision,
        hash = excluded.hash, hint = excluded.hint, previous_hash = excluded.previous_hash,
        previous_until = excluded.previous_until, older_secrets = excluded.older_secrets`);
    // This table is the index by which a key is found from one of its older secrets.
    for (const old of oldSecrets(key).slice(1))
      await this.session.run(sql`insert into sluice.key_secrets values (${old.hash}, ${id}) on conflict do nothing`);
    return { ...key, admin_limits, revision };
  }

  async saveTeam(team: Omit<TeamRow, 'revision'>, note: AuditNote): Promise<TeamRow> {
    const row = { ...team, revision: await this.audit(team.name, teamIdOf(team), note) };
    await this.session.run(sql`
      insert into sluice.teams (name, id, settings, created_at, deleted_at, revision)
      values (${join([row.name, row.id, row.settings, row.created_at, row.deleted_at, row.revision])})
      on conflict (name) do update set id = excluded.id, settings = excluded.settings,
        created_at = excluded.created_at, deleted_at = excluded.deleted_at, revision = excluded.revision`);
    // Or they would work again once it was unblocked, or its name was given to another team.
    if (row.deleted_at !== null || teamSettings(row).blocked)
      await this.session.run(sql`delete from sluice.sign_ins where team = ${row.name}`);
    return row;
  }

  /** Gives the new revision. */
  async audit(target: string, teamId: string | null, { action, changes }: AuditNote): Promise<number> {
    const revision = ++this.revision;
    if (this.onBehalfOf !== undefined) changes = { ...changes, on_behalf_of: { from: null, to: this.onBehalfOf } };
    await this.session.run(sql`update sluice.revision set value = ${revision}`);
    await this.session.run(sql`insert into sluice.audit (id, time, actor, action, target, team, changes)
      values (${join([revision, this.time, this.actor, action, target, teamId, JSON.stringify(changes)])})`);
    return revision;
  }
}
