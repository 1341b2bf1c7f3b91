import { Injectable } from '@nestjs/common';
import { Database, allOf, equals, join, sql, type Session, type Sql } from '@sluice/storage';

export interface Owner {
  readonly server: string;
  readonly user_id: string;
}

export interface ConnectionRow extends Owner {
  /** A hash of what the grant was given for. See `bindingOf`. */
  readonly binding: string;
  readonly issuer: string;
  readonly context: string;
  /** The encrypted grant. Null once the authorization server has refused it. */
  readonly secret: string | null;
  /** A random value that changes with the tokens. */
  readonly version: string;
  /** No replica may begin a refresh before this time. */
  readonly leased_until: number;
  readonly connected_at: number;
}

/** A connection, with the columns of its user. */
export interface UserConnection extends ConnectionRow {
  readonly email: string | null;
  readonly settings: string;
  readonly created_at: number;
  readonly deleted_at: number | null;
}

/** A connection that a user has begun. A user has at most one for each server. */
export interface AuthorizationRow extends Owner {
  readonly proof: string;
  readonly binding: string;
  readonly issuer: string;
  readonly expires_at: number;
}

export interface ConnectionFilter {
  readonly server?: string | undefined;
  readonly user_id?: string | undefined;
  readonly after?: readonly [string, string] | undefined;
  readonly limit: number;
}

const ownedBy = ({ server, user_id }: Owner): Sql => sql`server = ${server} and user_id = ${user_id}`;
const unchanged = (row: ConnectionRow): Sql => sql`${ownedBy(row)} and version = ${row.version}`;

/** The `mcp_connections` and `mcp_authorizations` tables. */
@Injectable()
export class ConnectionRepository {
  constructor(private readonly database: Database) {}

  async find({ server, user_id }: Owner): Promise<UserConnection | undefined> {
    return (await this.list({ server, user_id, limit: 1 }))[0];
  }

  list({ server, user_id, after, limit }: ConnectionFilter): Promise<UserConnection[]> {
    const isLater = after && sql`(server, user_id) > (${join(after)})`;
    return this.database.rows(sql`select c.*, u.email, u.settings, u.created_at, u.deleted_at
      from sluice.mcp_connections as c join sluice.users as u on u.id = c.user_id
      where ${allOf(equals('server', server), equals('user_id', user_id), isLater)}
      order by server, user_id limit ${limit}`);
  }

  /** Moves the lease's end, if neither the lease nor the tokens have changed since `row` was read. */
  lease(row: ConnectionRow, until: number): Promise<boolean> {
    return this.change(sql`update sluice.mcp_connections set leased_until = ${until}
      where ${unchanged(row)} and leased_until = ${row.leased_until}`);
  }

  /** Returns false if the connection has been removed or replaced. */
  renew(row: ConnectionRow, secret: string, version: string, leasedUntil: number): Promise<boolean> {
    return this.change(sql`update sluice.mcp_connections
      set secret = ${secret}, version = ${version}, leased_until = ${leasedUntil} where ${unchanged(row)}`);
  }

  expire(row: ConnectionRow): Promise<boolean> {
    return this.change(sql`update sluice.mcp_connections set secret = null where ${unchanged(row)}`);
  }

  async begin(row: AuthorizationRow): Promise<void> {
    await this.change(sql`insert into sluice.mcp_authorizations
      values (${join([row.server, row.user_id, row.proof, row.binding, row.issuer, row.expires_at])})
      on conflict (server, user_id) do update set proof = excluded.proof, binding = excluded.binding,
        issuer = excluded.issuer, expires_at = excluded.expires_at`);
  }

  /** Returns an authorization to only one caller. The row stays, so that a disconnect can still cancel it. */
  async claim(owner: Owner, proof: string): Promise<AuthorizationRow | undefined> {
    const [row] = await this.database.transaction((session) =>
      session.rows<AuthorizationRow>(sql`update sluice.mcp_authorizations set expires_at = 0
        where ${ownedBy(owner)} and proof = ${proof} and expires_at > ${Date.now()} returning *`),
    );
    return row;
  }

  /** Turns an authorization into a connection. Returns false if it has been cancelled. */
  static async complete(session: Session, proof: string, row: ConnectionRow): Promise<boolean> {
    const { server, user_id, binding, issuer, context, secret, version, leased_until, connected_at } = row;
    const ended = await session.run(
      sql`delete from sluice.mcp_authorizations where ${ownedBy(row)} and proof = ${proof}`,
    );
    if (ended === 0) return false;
    await session.run(sql`delete from sluice.mcp_connections where ${ownedBy(row)}`);
    await session.run(sql`insert into sluice.mcp_connections
      values (${join([server, user_id, binding, issuer, context, secret, version, leased_until, connected_at])})`);
    return true;
  }

  static async delete(session: Session, owner: Owner): Promise<ConnectionRow | undefined> {
    await session.run(sql`delete from sluice.mcp_authorizations where ${ownedBy(owner)}`);
    const query = sql`delete from sluice.mcp_connections where ${ownedBy(owner)} returning *`;
    return (await session.rows<ConnectionRow>(query))[0];
  }

  private async change(query: Sql): Promise<boolean> {
    return (await this.database.use((session) => session.run(query))) > 0;
  }
}
