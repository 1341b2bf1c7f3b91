import { Injectable } from '@nestjs/common';
import { AccountStore, UserEditor, type AccountTransaction, type QueryRunner, type UserInput } from '@sluice/accounts';
import { conflict, invalidRequest, notFound } from '@sluice/core';
import { Database } from '@sluice/storage';
import { parseFilter } from '../protocol/filter';
import type { Operation } from '../protocol/operations';
import { ACTOR, USER_SCHEMA, metaOf, type Query, type Resource, type ResourceEndpoint } from '../protocol/resources';
import { nameKey } from '../protocol/values';
import { ScimUserRepository, type ScimUserRow, type UserCondition } from './scim-user.repository';
import { addressOf, applyToUser, displayNameOf, type UserAttributes } from './user-attributes';

const FILTERS = new Map<string, UserCondition['attribute']>([
  ['id', 'id'],
  ['username', 'userName'],
  ['externalid', 'externalId'],
  ['emails', 'email'],
  ['emails.value', 'email'],
]);

/** `/Users`. It shows only the users that SCIM has provisioned, and a user's SCIM id is the user's own id. */
@Injectable()
export class ScimUsers implements ResourceEndpoint {
  constructor(
    private readonly database: Database,
    private readonly store: AccountStore,
    private readonly editor: UserEditor,
  ) {}

  async list({ filter, offset, limit }: Query): Promise<{ total: number; resources: Resource[] }> {
    const conditions = parseFilter(filter, FILTERS);
    const read = async (runner: QueryRunner): Promise<{ total: number; resources: Resource[] }> => {
      const users = new ScimUserRepository(runner);
      return {
        total: await users.count(conditions),
        resources: (await users.list(conditions, offset, limit)).map(toResource),
      };
    };
    // Every filter uses an index. Without one, the query may read every user.
    return conditions.length > 0 ? read(this.database) : this.database.report(read);
  }

  async get(id: string): Promise<Resource> {
    return toResource(await find(this.database, id));
  }

  /** Adopts a user who already has the address, such as one who has signed in, so that SCIM can remove them later. */
  create(operations: readonly Operation[]): Promise<string> {
    const attributes = operations.reduce(applyToUser, { active: true });
    return this.store.transaction(ACTOR, async (change) => {
      const name_key = await checkUserName(change, attributes, undefined);
      const input = toInput(attributes);
      const existing = input.email ? await change.users.findByEmail(input.email) : undefined;
      if (existing !== undefined && (await new ScimUserRepository(change.session).find('id', existing.id)))
        throw conflict('user_exists', `A user with the address "${existing.email}" has been provisioned already.`);
      const { id } = existing
        ? await this.editor.update(change, existing, input)
        : await this.editor.create(change, input);
      await save(change, { id, name_key, created_at: change.time }, attributes);
      return id;
    });
  }

  update(id: string, operations: readonly Operation[], mode: 'patch' | 'replace'): Promise<void> {
    return this.store.transaction(ACTOR, async (change) => {
      const row = await find(change.session, id);
      const before = JSON.parse(row.attributes) as UserAttributes;
      const attributes = operations.reduce(applyToUser, mode === 'patch' ? before : { active: before.active });
      const name_key = await checkUserName(change, attributes, id);
      const input = toInput(attributes);
      // A leaver's address may have been given to a colleague. That conflict must not stop the deactivation.
      const keepsAddress = input.deactivated && input.email && (await change.users.findByEmail(input.email));
      await this.editor.update(
        change,
        await this.editor.find(change, id),
        keepsAddress ? { ...input, email: undefined } : input,
      );
      await save(change, { ...row, name_key }, attributes);
    });
  }

  delete(id: string): Promise<void> {
    return this.store.transaction(ACTOR, async (change) => {
      await find(change.session, id);
      await this.editor.delete(change, await this.editor.find(change, id));
      await ScimUserRepository.delete(change.session, id);
    });
  }
}

async function find(runner: QueryRunner, id: string): Promise<ScimUserRow> {
  const row = await new ScimUserRepository(runner).find('id', id);
  if (row === undefined) throw notFound('user', id);
  return row;
}

/** Returns the user name's key, unless the name is missing or belongs to another user than `id`. */
async function checkUserName(
  change: AccountTransaction,
  { userName }: UserAttributes,
  id: string | undefined,
): Promise<string> {
  if (userName === undefined) throw invalidRequest('invalid_value', '"userName" is required.');
  const holder = await new ScimUserRepository(change.session).find('userName', userName);
  if (holder !== undefined && holder.id !== id) throw conflict('user_exists', `There is a user "${userName}" already.`);
  return nameKey(userName);
}

function save(
  change: AccountTransaction,
  row: Pick<ScimUserRow, 'id' | 'name_key' | 'created_at'>,
  attributes: UserAttributes,
): Promise<void> {
  const columns = { external_id: attributes.externalId ?? null, attributes: JSON.stringify(attributes) };
  return ScimUserRepository.save(change.session, { ...row, ...columns, updated_at: change.time });
}

function toInput(attributes: UserAttributes): UserInput {
  const email = addressOf(attributes);
  const name = displayNameOf(attributes) ?? (email === undefined ? attributes.userName : undefined);
  return { email, name, deactivated: attributes.active === false || null };
}

function toResource(row: ScimUserRow): Resource {
  return { schemas: [USER_SCHEMA], id: row.id, ...(JSON.parse(row.attributes) as object), meta: metaOf('User', row) };
}
