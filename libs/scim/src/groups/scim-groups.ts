import { randomBytes } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { AccountStore, applyPatch, readInBatches, type AccountTransaction, type QueryRunner } from '@sluice/accounts';
import { conflict, invalidRequest, notFound } from '@sluice/core';
import { Database } from '@sluice/storage';
import { parseFilter } from '../protocol/filter';
import type { Operation } from '../protocol/operations';
import { ACTOR, GROUP_SCHEMA, metaOf, type Query, type Resource, type ResourceEndpoint } from '../protocol/resources';
import { ScimUserRepository } from '../users/scim-user.repository';
import { MAX_MEMBERS, applyToGroup, type GroupAttributes } from './group-attributes';
import { ScimGroupRepository, type GroupCondition, type GroupRow } from './scim-group.repository';
import { TeamSync } from './team-sync';

const FILTERS = new Map<string, GroupCondition['attribute']>([
  ['id', 'id'],
  ['displayname', 'displayName'],
  ['externalid', 'externalId'],
  ['members', 'member'],
  ['members.value', 'member'],
]);

/** `/Groups`. Every group is stored, and a change responds once its users' teams have followed. */
@Injectable()
export class ScimGroups implements ResourceEndpoint {
  private readonly groups: ScimGroupRepository;

  constructor(
    private readonly database: Database,
    private readonly store: AccountStore,
    private readonly teamSync: TeamSync,
  ) {
    this.groups = new ScimGroupRepository(database);
  }

  /** A page ends early once it has as many members as one group can. */
  async list(query: Query): Promise<{ total: number; resources: Resource[] }> {
    const conditions = parseFilter(query.filter, FILTERS);
    const resources: Resource[] = [];
    let memberCount = 0;
    for (const row of await this.groups.list(conditions, query.offset, query.limit)) {
      const members = query.wants('members') ? await this.groups.members(row.id) : [];
      resources.push(toResource(row, members));
      if ((memberCount += members.length) >= MAX_MEMBERS) break;
    }
    return { total: await this.groups.count(conditions), resources };
  }

  async get(id: string, query: Query): Promise<Resource> {
    return toResource(await find(this.database, id), query.wants('members') ? await this.groups.members(id) : []);
  }

  async create(operations: readonly Operation[]): Promise<string> {
    const id = `grp_${randomBytes(10).toString('hex')}`;
    await this.change((change) => this.save(change, id, undefined, operations, 'replace'));
    return id;
  }

  update(id: string, operations: readonly Operation[], mode: 'patch' | 'replace'): Promise<void> {
    return this.change(async (change) => this.save(change, id, await find(change.session, id), operations, mode));
  }

  delete(id: string): Promise<void> {
    return this.change(async (change) => {
      const { name } = await find(change.session, id);
      const members = await new ScimGroupRepository(change.session).members(id);
      await ScimGroupRepository.delete(change.session, id);
      await change.audit(id, null, { action: 'group.delete', changes: { name: { from: name, to: null } } });
      return members;
    });
  }

  /** `work` returns the users whose groups it has changed. */
  private async change(work: (change: AccountTransaction) => Promise<string[]>): Promise<void> {
    await this.teamSync.sync(await this.store.transaction(ACTOR, work));
  }

  private async save(
    change: AccountTransaction,
    id: string,
    before: GroupRow | undefined,
    operations: readonly Operation[],
    mode: 'patch' | 'replace',
  ): Promise<string[]> {
    const groups = new ScimGroupRepository(change.session);
    const old = new Set(await groups.members(id));
    // A PUT that leaves out `externalId` keeps it, because losing it could end the group's mapping.
    const group: GroupAttributes = {
      displayName: mode === 'patch' ? before?.name : undefined,
      externalId: before?.external_id ?? undefined,
      members: new Set(mode === 'patch' ? old : []),
    };
    for (const operation of operations) applyToGroup(group, operation);
    const { displayName: name, externalId: external_id = null, members } = group;
    if (name === undefined) throw invalidRequest('invalid_value', '"displayName" is required.');
    // Microsoft Entra ID allows groups with the same name, which their external ids tell apart.
    const namesakes = await groups.list([{ attribute: 'displayName', value: name }], 0, 1000);
    if (namesakes.some((other) => other.id !== id && (external_id === null || other.external_id === external_id)))
      throw conflict('group_exists', `There is a group "${name}" already.`);
    // A member that is no provisioned user, such as a nested group, is left out.
    const users = new ScimUserRepository(change.session);
    const found = await readInBatches(
      [...members].filter((member) => !old.has(member)),
      (batch) => users.existing(batch),
    );
    const added = found.map((user) => user.id);
    const removed = [...old].filter((member) => !members.has(member));
    const { changes } = applyPatch({ name: before?.name, external_id: before?.external_id }, { name, external_id });
    const isRenamed = Object.keys(changes).length > 0;
    if (added.length + removed.length > 0)
      changes.members = { from: old.size, to: old.size + added.length - removed.length };
    if (Object.keys(changes).length === 0) return [];
    const row = { id, name, external_id, created_at: before?.created_at ?? change.time, updated_at: change.time };
    await ScimGroupRepository.save(change.session, row, added, removed);
    await change.audit(id, null, { action: before === undefined ? 'group.create' : 'group.update', changes });
    return [...added, ...(isRenamed ? old : removed)];
  }
}

async function find(runner: QueryRunner, id: string): Promise<GroupRow> {
  const [row] = await new ScimGroupRepository(runner).list([{ attribute: 'id', value: id }], 0, 1);
  if (row === undefined) throw notFound('group', id);
  return row;
}

function toResource(row: GroupRow, members: readonly string[]): Resource {
  return {
    schemas: [GROUP_SCHEMA],
    id: row.id,
    externalId: row.external_id ?? undefined,
    displayName: row.name,
    members: members.map((value) => ({ value })),
    meta: metaOf('Group', row),
  };
}
