import { hash } from 'node:crypto';
import type { Session } from '../../session';
import { Sql, join, sql, type SqlValue } from '../../sql';

// No row gets a new revision, so replicas of the previous release go on using the teams and keys that they have cached.

const PAGE_SIZE = 1000;
const EMAIL = /^[^\s@\p{C}<>,;]{1,64}@[^\s@\p{C}<>,;]{1,255}$/u;

interface Member {
  readonly role: string;
  readonly user_id: string | null;
  readonly user_email: string | null;
}

/** The parts of schema 3's settings that the conversion reads or changes. */
interface Settings {
  [field: string]: unknown;
  budget?: { usd: number };
  litellm?: {
    user_id?: string;
    user_email?: string;
    user_alias?: string;
    members?: Member[];
    implied?: true;
    imported?: { settings: Record<string, string | undefined>; facts: Record<string, string | undefined> };
  };
}

interface Row {
  readonly settings: string;
  readonly created_at: number;
  readonly revision: number;
}

type TeamRow = Row & { readonly id: string; readonly name: string; readonly deleted_at: number | null };
type KeyRow = Row & { readonly id: string; readonly team: string | null; readonly revoked_at: number | null };

interface User extends Omit<Row, 'settings'> {
  readonly id: string;
  readonly settings: Settings & { litellm: NonNullable<Settings['litellm']> };
  readonly deleted_at: number | null;
  /** The membership's settings and creation time, by the team's id. */
  readonly teams: Map<string, [settings: object, createdAt: number]>;
  hasTeamKeys?: true;
}

/** Creates the users and memberships, and gives them their keys. Returns how many teams and keys were converted. */
export async function convertAccounts(session: Session): Promise<{ teams: number; keys: number }> {
  const users = new Users();
  const teams = await session.rows<TeamRow>(sql`select coalesce(id, name) as id, name, settings, created_at, deleted_at,
    revision from sluice.teams where settings like '%"litellm":%' order by created_at, name`);
  for (const team of teams) users.addIfUserTeam(team);
  for (const team of teams) await convertMembers(session, team, users);
  const keys = await convertKeys(session, users);
  await saveUsers(session, users.all);
  const converted = [...users.byTeam].map(([team, { id }]) => [team, id]);
  await insert(session, 'converted_teams', converted);
  await session.run(sql`update sluice.teams set deleted_at = ${Date.now()}
    where deleted_at is null and coalesce(id, name) in (select team from sluice.converted_teams)`);
  await session.run(sql`delete from sluice.sign_ins
    where team in (select name from sluice.teams where coalesce(id, name) in (select team from sluice.converted_teams))`);
  return { teams: converted.length, keys };
}

class Users {
  readonly all: User[] = [];
  readonly byTeam = new Map<string, User>();
  private readonly byLitellmId = new Map<string, User>();

  /** Only /user/new and the import gave a team a `user_id`. A team that an operator named `user.*` has none. */
  addIfUserTeam(team: TeamRow): void {
    const { models, weight, log_content, litellm, ...policy } = JSON.parse(team.settings) as Settings;
    if (litellm?.user_id === undefined || !team.name.startsWith('user.')) return;
    const digests = litellm.imported?.settings;
    if (digests) Object.assign(digests, { personal_models: digests.models, models: undefined });
    const name = litellm.user_alias ?? litellm.user_id;
    const settings = { ...policy, name, personal_models: models, litellm };
    if (digests) digests.name = digest(name);
    this.byTeam.set(team.id, this.add(litellm.user_id, team, settings, team.deleted_at));
  }

  /** Returns the user with this LiteLLM id. One that was only ever named gets a record with no policy. */
  named(user_id: string, { revision }: Row): User {
    const settings = { name: user_id, litellm: { user_id, implied: true as const } };
    return this.byLitellmId.get(user_id) ?? this.add(user_id, { created_at: 0, revision }, settings, null);
  }

  withEmail(email: string): User | undefined {
    return this.all.find(({ settings, deleted_at }) => deleted_at === null && settings.litellm.user_email === email);
  }

  private add(
    litellmId: string,
    from: Omit<Row, 'settings'>,
    settings: User['settings'],
    deleted_at: number | null,
  ): User {
    // The import derives ids in the same way, and so recognises a user who has been deleted.
    const time = Math.max(from.created_at, 0).toString(36).padStart(8, '0');
    const id = `usr_${time}${hash('sha256', litellmId).slice(0, 12)}`;
    const created_at = from.created_at || Date.now();
    const user = { id, settings, created_at, revision: from.revision, deleted_at, teams: new Map() };
    this.all.push(user);
    if (deleted_at === null) this.byLitellmId.set(litellmId, user);
    return user;
  }
}

async function convertMembers(session: Session, team: TeamRow, users: Users): Promise<void> {
  const settings = JSON.parse(team.settings) as Settings;
  const { members, imported } = settings.litellm ?? {};
  if (members === undefined || team.deleted_at !== null) return;
  for (const { role, user_id, user_email } of members) {
    const id = user_id ?? (user_email && (users.withEmail(user_email)?.settings.litellm.user_id ?? user_email));
    if (!id) continue;
    const user = users.named(id, team);
    user.settings.litellm.user_email ??= user_email ?? undefined;
    user.teams.set(team.id, [{ litellm: { role } }, team.created_at]);
  }
  delete settings.litellm?.members;
  delete imported?.facts.members;
  await session.run(sql`update sluice.teams set settings = ${JSON.stringify(settings)} where name = ${team.name}`);
}

async function convertKeys(session: Session, users: Users): Promise<number> {
  let count = 0;
  for (let after: string | undefined = ''; after !== undefined;) {
    const page: KeyRow[] = await session.rows<KeyRow>(sql`select id, team, settings, created_at, revoked_at, revision
      from sluice.keys where id > ${after} order by id limit ${PAGE_SIZE}`);
    const rows = page.flatMap((key) => convertKey(key, users));
    await insert(session, 'converted_keys', rows);
    count += rows.length;
    after = page[PAGE_SIZE - 1]?.id;
  }
  await session.run(sql`update sluice.keys as k set user_id = c.user_id, team = c.team, settings = c.settings
    from sluice.converted_keys as c where c.key_id = k.id`);
  return count;
}

/** Returns the key's row of `converted_keys`, if it has a user. */
function convertKey(key: KeyRow, users: Users): SqlValue[][] {
  const settings = JSON.parse(key.settings) as Settings;
  const owner = users.byTeam.get(key.team ?? '');
  if (owner !== undefined) {
    // Every role but admin was confined to the user's team. Without a team, it would reach every team.
    if (settings.role !== 'admin') delete settings.role;
    return [[key.id, owner.id, null, JSON.stringify(settings)]];
  }
  if (settings.litellm?.user_id === undefined) return [];
  const user = users.named(settings.litellm.user_id, key);
  if (key.team !== null && key.revoked_at === null) {
    user.hasTeamKeys = true;
    if (!user.teams.has(key.team)) user.teams.set(key.team, [{ litellm: { implied: true } }, key.created_at]);
  }
  return [[key.id, user.id, key.team, key.settings]];
}

async function saveUsers(session: Session, users: readonly User[]): Promise<void> {
  const taken = new Set<string>();
  const rows = users.map(({ id, settings, created_at, deleted_at, revision, hasTeamKeys }) => {
    // A budget of zero is how LiteLLM confines a user to team keys, which a user's budget now covers.
    if (hasTeamKeys && settings.budget?.usd === 0) Object.assign(settings, { budget: undefined, personal_models: [] });
    const email = settings.litellm.user_email?.trim().normalize().toLowerCase() ?? '';
    const isUsable = EMAIL.test(email) && (deleted_at !== null || taken.size < taken.add(email).size);
    return [id, isUsable ? email : null, JSON.stringify(settings), created_at, deleted_at, revision];
  });
  await insert(session, 'users (id, email, settings, created_at, deleted_at, revision)', rows);
  const live = users.filter(({ deleted_at }) => deleted_at === null);
  const identities = live.map(({ id, settings }) => ['litellm', settings.litellm.user_id as string, id]);
  await insert(session, 'user_identities (source, external_id, user_id)', identities);
  const members = live.flatMap(({ id, teams }) =>
    [...teams].map(([team, [settings, createdAt]]) => [id, team, JSON.stringify(settings), 'api', createdAt]),
  );
  await insert(session, 'members (user_id, team, settings, source, created_at)', members);
}

async function insert(session: Session, table: string, rows: readonly SqlValue[][]): Promise<void> {
  for (let at = 0; at < rows.length; at += PAGE_SIZE) {
    const values = rows.slice(at, at + PAGE_SIZE).map((row) => sql`(${join(row)})`);
    await session.run(sql`insert into ${new Sql(`sluice.${table}`)} values ${join(values)}`);
  }
}

/** The digest by which the import tells whether a field has been changed since it wrote it. */
function digest(value: unknown): string {
  return hash('sha256', JSON.stringify(value), 'base64url').slice(0, 12);
}
