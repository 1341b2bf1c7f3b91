import { join, sql, type Session } from '@sluice/storage';
import { readInBatches, type QueryRunner } from '../query-runner';

/** The id by which another system, such as an identity provider or LiteLLM, knows a user. */
export interface IdentityRow {
  /** The other system. */
  readonly source: string;
  readonly external_id: string;
  readonly user_id: string;
}

const OIDC = 'oidc:';

/** Returns the source of the identities that an OpenID provider's subjects have. */
export function oidcSource(issuer: string): string {
  return OIDC + issuer.replace(/\/$/, '');
}

/** The `user_identities` table. A user has at most one identity for each source. */
export class UserIdentityRepository {
  constructor(private readonly runner: QueryRunner) {}

  async findUserId(source: string, externalId: string): Promise<string | undefined> {
    return (await this.findByExternalIds(source, [externalId]))[0]?.user_id;
  }

  findByExternalIds(source: string, ids: readonly string[]): Promise<IdentityRow[]> {
    return readInBatches(ids, (batch) =>
      this.runner.rows(
        sql`select * from sluice.user_identities where source = ${source} and external_id in (${join(batch)})`,
      ),
    );
  }

  findByUserIds(source: string, ids: readonly string[]): Promise<IdentityRow[]> {
    return readInBatches(ids, (batch) =>
      this.runner.rows(
        sql`select * from sluice.user_identities where source = ${source} and user_id in (${join(batch)})`,
      ),
    );
  }

  /** Replaces the user's identity at this source, and takes that identity from any deleted user. */
  static async save(session: Session, { source, external_id, user_id }: IdentityRow): Promise<void> {
    await session.run(sql`delete from sluice.user_identities where user_id = ${user_id} and source = ${source}`);
    await session.run(sql`delete from sluice.user_identities where source = ${source} and external_id = ${external_id}
      and exists (select 1 from sluice.users where id = user_identities.user_id and deleted_at is not null)`);
    await session.run(sql`insert into sluice.user_identities values (${join([source, external_id, user_id])})`);
  }

  /** Frees a deleted user's identities, except those at OpenID providers, by which a leaver's sign-in is refused. */
  static async releaseAllOf(session: Session, userId: string): Promise<void> {
    await session.run(
      sql`delete from sluice.user_identities where user_id = ${userId} and source not like ${`${OIDC}%`}`,
    );
  }
}
