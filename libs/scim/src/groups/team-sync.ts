import { performance } from 'node:perf_hooks';
import { Injectable, type OnModuleDestroy, type OnModuleInit } from '@nestjs/common';
import {
  AccountDirectory,
  AccountStore,
  TeamLookup,
  UserEditor,
  UserRepository,
  type QueryRunner,
  type UserRow,
} from '@sluice/accounts';
import { ConfigStore, groupRoles, isImpliedGroup, teamsOfGroups } from '@sluice/config';
import { Database, repeat } from '@sluice/storage';
import { ACTOR } from '../protocol/resources';
import { ScimUserRepository } from '../users/scim-user.repository';
import { ScimGroupRepository } from './scim-group.repository';

const POLL_MS = 500;
/** A full pass at this interval repairs what a replica with older settings did during a rollout. */
const FULL_PASS_MS = 60 * 60_000;
const PAGE_SIZE = 500;
/** The number of users in one transaction, which holds up every other change to accounts. */
const BATCH_SIZE = 50;

/**
 * Gives provisioned users the teams that their groups map to. All users are checked at start-up, and whenever the
 * mapping or one of its teams changes, so the identity provider never has to send its groups again.
 */
@Injectable()
export class TeamSync implements OnModuleInit, OnModuleDestroy {
  /** The mapping of the last full pass. Unset while some users may not match it. */
  private applied: { readonly mapping: string; readonly until: number } | undefined = undefined;
  private failures = 0;
  private stop: (() => void) | undefined = undefined;

  constructor(
    private readonly config: ConfigStore,
    private readonly database: Database,
    private readonly directory: AccountDirectory,
    private readonly store: AccountStore,
    private readonly teams: TeamLookup,
    private readonly editor: UserEditor,
  ) {}

  onModuleInit(): void {
    this.stop = repeat(POLL_MS, () => this.syncAllIfNeeded());
  }

  onModuleDestroy(): void {
    this.stop?.();
    this.stop = undefined;
  }

  /** If this fails part of the way, a full pass finishes the work. */
  async sync(userIds: readonly string[]): Promise<void> {
    try {
      await this.directory.sync();
      for (let i = 0; i < userIds.length; i += PAGE_SIZE) {
        const outdated = await this.findOutdated(userIds.slice(i, i + PAGE_SIZE));
        while (outdated.length > 0) await this.update(outdated.splice(0, BATCH_SIZE));
      }
    } catch (error) {
      this.failures++;
      this.applied = undefined;
      throw error;
    }
  }

  private async syncAllIfNeeded(): Promise<void> {
    const mapping = JSON.stringify(
      groupRoles(this.config.current.settings).map(({ group, team }) => team && [group, this.directory.team(team)?.id]),
    );
    if (!this.database.isUp || (this.applied?.mapping === mapping && performance.now() < this.applied.until)) return;
    const { failures } = this;
    this.applied = undefined;
    for (let after: string | undefined = ''; after !== undefined && this.stop !== undefined;) {
      const ids: string[] = await new ScimUserRepository(this.database).idsAfter(after, PAGE_SIZE);
      await this.sync(ids);
      after = ids[PAGE_SIZE - 1];
    }
    if (failures === this.failures) this.applied = { mapping, until: performance.now() + FULL_PASS_MS };
  }

  /** Reads without the lock, so that a pass which finds nothing to do holds nothing up. */
  private async findOutdated(userIds: readonly string[]): Promise<string[]> {
    return (await this.read(this.database, userIds)).flatMap(([{ id, memberships }, names]) => {
      const wanted = names.flatMap((name) => this.directory.team(name)?.id ?? []);
      const isCurrent =
        memberships.every(({ team, source }) => source !== 'scim' || wanted.includes(team)) &&
        wanted.every((teamId) => memberships.some(({ team, source }) => team === teamId && source !== 'sso'));
      return isCurrent ? [] : id;
    });
  }

  private update(userIds: readonly string[]): Promise<void> {
    return this.store.transaction(ACTOR, async (change) => {
      for (const [user, names] of await this.read(change.session, userIds))
        await this.editor.syncTeams(change, user, 'scim', await this.teams.findIds(change, names));
    });
  }

  /** Returns each user with the names of the teams that the user's groups map to, by name or by external id. */
  private async read(runner: QueryRunner, userIds: readonly string[]): Promise<[UserRow, string[]][]> {
    const roles = groupRoles(this.config.current.settings).filter(({ group }) => !isImpliedGroup(group));
    const groups = new Map(userIds.map((id) => [id, [] as string[]]));
    for (const { user_id, name, external_id } of await new ScimGroupRepository(runner).groupsOf(userIds))
      groups.get(user_id)?.push(name, external_id ?? name);
    const users = (await new UserRepository(runner).findByIds(userIds)).filter(({ deleted_at }) => deleted_at === null);
    return users.map((user) => [user, teamsOfGroups(roles, groups.get(user.id) ?? [])]);
  }
}
