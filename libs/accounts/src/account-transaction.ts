import type { Session } from '@sluice/storage';
import { AuditRepository } from './audit/audit.repository';
import { RevisionRepository } from './audit/revision.repository';
import type { KeyRow } from './keys/key-row';
import { KeyRepository } from './keys/key.repository';
import { oldSecrets } from './keys/old-secrets';
import { assignTeamId } from './teams/assign-team-id';
import { TeamIdRepository } from './teams/team-id.repository';
import { teamIdOf, teamSettings, type TeamRow } from './teams/team-row';
import { deleteTeamSessions } from './teams/team-session.repository';
import { TeamRepository } from './teams/team.repository';

export interface AuditEvent {
  readonly action: string;
  readonly changes: object;
}

/** A transaction on keys and teams. Everything that is saved through it gets an audit entry and a new revision. */
export class AccountTransaction {
  readonly time: number = Date.now();
  readonly keys: KeyRepository;
  readonly teams: TeamRepository;
  /** The person whom the actor claims to act for. The claim is unverified, so it is recorded beside the actor. */
  onBehalfOf: string | undefined = undefined;

  private constructor(
    readonly session: Session,
    private readonly actor: string,
    private revision: number,
  ) {
    this.keys = new KeyRepository(session);
    this.teams = new TeamRepository(session);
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

  async saveTeam(team: Omit<TeamRow, 'revision'>, event: AuditEvent): Promise<TeamRow> {
    const row = { ...team, revision: await this.audit(team.name, teamIdOf(team), event) };
    await TeamRepository.save(this.session, row);
    // Otherwise the sessions would work again once the team was unblocked, or another team took its name.
    if (row.deleted_at !== null || teamSettings(row).blocked) await deleteTeamSessions(this.session, row.name);
    return row;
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
