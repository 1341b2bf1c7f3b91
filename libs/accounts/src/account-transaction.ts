import { isoTime } from '@sluice/core';
import type { Session } from '@sluice/storage';
import { deleteTeamSessions, deleteUserSessions } from './account-session.repository';
import { newFields } from './apply-patch';
import { AuditRepository } from './audit/audit.repository';
import { RevisionRepository } from './audit/revision.repository';
import type { CustomerRow } from './customers/customer-row';
import { CustomerRepository } from './customers/customer.repository';
import type { KeyRow } from './keys/key-row';
import { KeyRepository, type KeyFilter } from './keys/key.repository';
import { oldSecrets } from './keys/old-secrets';
import { LoginRepository } from './logins/login.repository';
import { NamedAccountRepository, type NamedAccountRow } from './named/named-account.repository';
import { assignTeamId } from './teams/assign-team-id';
import { TeamIdRepository } from './teams/team-id.repository';
import { teamIdOf, teamSettings, type TeamRow } from './teams/team-row';
import { TeamRepository } from './teams/team.repository';
import { deleteUserConnections } from './users/mcp-connection.repository';
import { UserIdentityRepository } from './users/user-identity.repository';
import { isStopped, type UserRow } from './users/user-row';
import { UserRepository } from './users/user.repository';

export interface AuditEvent {
  readonly action: string;
  readonly changes: object;
}

/** A transaction on accounts. Everything that is saved through it gets an audit entry and a new revision. */
export class AccountTransaction {
  readonly time: number = Date.now();
  readonly keys: KeyRepository;
  readonly teams: TeamRepository;
  readonly users: UserRepository;
  readonly identities: UserIdentityRepository;
  readonly customers: CustomerRepository;
  readonly named: NamedAccountRepository;
  /** The person whom the actor claims to act for. The claim is unverified, so it is recorded beside the actor. */
  onBehalfOf: string | undefined = undefined;

  private constructor(
    readonly session: Session,
    private readonly actor: string,
    private revision: number,
  ) {
    this.keys = new KeyRepository(session);
    this.teams = new TeamRepository(session);
    this.users = new UserRepository(session);
    this.identities = new UserIdentityRepository(session);
    this.customers = new CustomerRepository(session);
    this.named = new NamedAccountRepository(session);
  }

  /** Takes the revision lock, and so waits for any other change to finish. */
  static async begin(session: Session, actor: string): Promise<AccountTransaction> {
    await RevisionRepository.lock(session);
    return new AccountTransaction(session, actor, await new RevisionRepository(session).current());
  }

  /** Assigns an id that no team has had to a team that is about to be stored. */
  newTeamId(name: string): Promise<string> {
    return assignTeamId(this.session, name, 'api');
  }

  /** Returns the id of the latest team with this name, which may have been deleted. */
  async latestTeamId(name: string): Promise<string> {
    return (await new TeamIdRepository(this.session).findLatest(name))?.id ?? name;
  }

  /** Without `adminLimits`, all the key's settings count as set by an admin from now on. */
  async saveKey(key: Omit<KeyRow, 'revision'>, event: AuditEvent, adminLimits?: object): Promise<KeyRow> {
    const revision = await this.audit(key.id, key.team, event);
    const admin_limits = adminLimits === undefined ? null : JSON.stringify({ revision, limits: adminLimits });
    const row = { ...key, admin_limits, revision };
    const [, ...olderHashes] = oldSecrets(key).map(({ hash }) => hash);
    await KeyRepository.save(this.session, row, olderHashes);
    return row;
  }

  revokeKey(key: KeyRow): Promise<KeyRow> {
    const changes = newFields({ revoked_at: isoTime(this.time) });
    return this.saveKey({ ...key, revoked_at: this.time }, { action: 'key.revoke', changes });
  }

  async revokeKeys(filter: KeyFilter): Promise<void> {
    const ids = await this.keys.listIds(filter);
    for (const { id } of ids) await this.revokeKey((await this.keys.findById(id)) as KeyRow);
  }

  async saveTeam(team: Omit<TeamRow, 'revision'>, event: AuditEvent): Promise<TeamRow> {
    const row = { ...team, revision: await this.audit(team.name, teamIdOf(team), event) };
    await TeamRepository.save(this.session, row);
    // Otherwise the sessions would work again once the team was unblocked, or another team took its name.
    if (row.deleted_at !== null || teamSettings(row).blocked) await deleteTeamSessions(this.session, row.name);
    if (row.deleted_at !== null) await UserRepository.deleteMembersOf(this.session, teamIdOf(row));
    return row;
  }

  /** `teamId` is the team whose audit trail shows the change, if the change is to a membership. */
  async saveUser(user: Omit<UserRow, 'revision'>, event: AuditEvent, teamId: string | null = null): Promise<UserRow> {
    const row = { ...user, revision: await this.audit(user.id, teamId, event) };
    await UserRepository.save(this.session, row);
    // Otherwise the sessions would work again once the user was unblocked.
    if (isStopped(row)) {
      await deleteUserSessions(this.session, row.id, row.email);
      await LoginRepository.end(this.session, row.id, undefined, this.time);
    }
    if (row.deleted_at !== null) await UserIdentityRepository.releaseAllOf(this.session, row.id);
    if (row.deleted_at !== null) await deleteUserConnections(this.session, row.id);
    return row;
  }

  async saveCustomer(customer: Omit<CustomerRow, 'revision'>, event: AuditEvent): Promise<CustomerRow> {
    const row = { ...customer, revision: await this.audit(customer.end_user, customer.team || null, event) };
    await CustomerRepository.save(this.session, row);
    return row;
  }

  async saveNamed(account: Omit<NamedAccountRow, 'revision'>, event: AuditEvent): Promise<NamedAccountRow> {
    const target = account.kind === 'organization' ? account.kind : account.name;
    const row = { ...account, revision: await this.audit(target, null, event) };
    await NamedAccountRepository.save(this.session, row);
    return row;
  }

  /** Returns the audit event for deleting something of this kind, such as `team`, in this transaction. */
  deletion(kind: string): AuditEvent {
    return { action: `${kind}.delete`, changes: newFields({ deleted_at: isoTime(this.time) }) };
  }

  /** Adds an entry to the audit trail, and returns the new revision. */
  async audit(target: string, team: string | null, { action, changes }: AuditEvent): Promise<number> {
    const { session, time, actor, onBehalfOf } = this;
    const id = ++this.revision;
    if (onBehalfOf !== undefined) changes = { ...changes, on_behalf_of: { from: null, to: onBehalfOf } };
    await RevisionRepository.set(session, id);
    await AuditRepository.insert(session, { id, time, actor, action, target, team, changes: JSON.stringify(changes) });
    return id;
  }
}
