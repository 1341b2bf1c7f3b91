import { performance } from 'node:perf_hooks';
import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable, Logger } from '@nestjs/common';
import { isStopped } from '@sluice/accounts';
import type { Principal } from '@sluice/auth';
import type { McpServerConfig } from '@sluice/catalog';
import { ConfigStore } from '@sluice/config';
import { GatewayError, Secret, forbidden } from '@sluice/core';
import { Encryption } from '@sluice/encryption';
import { ConnectionRepository, type ConnectionRow, type UserConnection } from './connection.repository';
import { bindingOf, openGrant, type Grant } from './grant';
import { OauthError } from './oauth-error';
import { LEASE_MS, PAUSE_MS, Refresher } from './refresher';

/** A read of a connection is shared for this long, counted from when it began. */
const FRESH_MS = 200;
/** A read that took longer may have missed a disconnect, and is repeated. */
const MAX_READ_MS = 800;
const POLL_MS = 50;
const MAX_WAIT_MS = LEASE_MS + 5000;
const IDLE_MS = 60_000;

const logger = new Logger('mcp');

/** What this replica knows of one user's connection to one server. */
interface ConnectionState {
  read?: { readonly at: number; readonly row: Promise<UserConnection | undefined> } | undefined;
  usable?: { readonly server: McpServerConfig; readonly token: Secret; readonly until: number } | undefined;
  /** The version of the connection that each token came from, since an issuer may give the same token again. */
  readonly versions: WeakMap<Secret, string>;
  /** The version whose access token the server last refused. */
  refused?: string | undefined;
  /** The version of the last token that was handed out. */
  latest?: string;
  /** When the oldest read began that no timely result has followed. */
  waitingSince?: number | undefined;
  refreshing?: Promise<void> | undefined;
  failure?: { readonly error: GatewayError; readonly until: number };
}

/** Supplies users' access tokens. None is used unless the database has just confirmed the connection and its user. */
@Injectable()
export class UserTokens {
  private readonly held = new Map<string, ConnectionState>();
  private readonly sweeper = setInterval(() => this.sweep(), IDLE_MS).unref();

  constructor(
    private readonly repository: ConnectionRepository,
    private readonly refresher: Refresher,
    private readonly encryption: Encryption,
    private readonly config: ConfigStore,
  ) {}

  tokenFor(server: McpServerConfig, { userId, isDelegated }: Principal): Secret | Promise<Secret> {
    if (userId === undefined) {
      const problem = `The MCP server "${server.name}" acts for a user, and this credential has none.`;
      throw forbidden(
        'mcp_user_required',
        `${problem} Use a key or a login of a user who has connected at ${this.page}.`,
      );
    }
    if (isDelegated) {
      const problem = `This key cannot use its user's account at "${server.name}", because a team admin made or rotated it, or it was given to the user later.`;
      throw forbidden('mcp_key_delegated', `${problem} Use a login, or a key that you made yourself.`);
    }
    const held = this.of(server.name, userId);
    const { usable } = held;
    return usable?.server === server && performance.now() < usable.until
      ? usable.token
      : this.load(server, userId, held);
  }

  refused(server: McpServerConfig, userId: string, token: Secret): void {
    const held = this.of(server.name, userId);
    if (held.versions.get(token) !== held.latest) return;
    held.refused = held.latest;
    this.forget(server.name, userId);
  }

  /** True if the database has been silent for so long that a disconnect or a block may have been missed. */
  isUnconfirmed(server: string, userId: string): boolean {
    return performance.now() - (this.of(server, userId).waitingSince ?? Infinity) > MAX_READ_MS;
  }

  /** Makes a change take effect on this replica at once. */
  forget(server: string, userId: string): void {
    const held = this.of(server, userId);
    held.read = held.usable = undefined;
  }

  stop(): void {
    clearInterval(this.sweeper);
  }

  private get page(): string {
    return `${this.config.current.settings.consoleOrigin ?? ''}/console/connections`;
  }

  /** Keeps reading while it waits for a refresh, so that a slow authorization server cannot delay a disconnect. */
  private async load(server: McpServerConfig, user_id: string, held: ConnectionState): Promise<Secret> {
    for (const deadline = performance.now() + MAX_WAIT_MS; performance.now() < deadline;) {
      if (held.read === undefined || performance.now() - held.read.at >= FRESH_MS)
        held.read = { at: performance.now(), row: this.repository.find({ server: server.name, user_id }) };
      const { read } = held;
      held.waitingSince ??= read.at;
      const row = await read.row;
      if (performance.now() - read.at > MAX_READ_MS) continue;
      held.waitingSince = undefined;
      const [connection, grant] = this.check(server, row);
      const { access, refresh, renewAt, expiresAt } = grant.tokens;
      const now = Date.now();
      const isUsable = now < expiresAt && connection.version !== held.refused;
      const failure = held.failure && now < held.failure.until ? held.failure.error : undefined;
      const isDue = !isUsable || (now >= renewAt && refresh !== undefined);
      if (isDue && failure === undefined && now >= connection.leased_until)
        this.refresh(server, connection, grant, held);
      if (isUsable) {
        const token = new Secret(access);
        held.versions.set(token, (held.latest = connection.version));
        if (held.read === read) held.usable = { server, token, until: read.at + FRESH_MS };
        return token;
      }
      if (failure !== undefined) throw failure;
      await sleep(POLL_MS, undefined, { ref: false });
    }
    throw new OauthError(server, `the user's token was not ready within ${MAX_WAIT_MS / 1000} seconds`);
  }

  private check(server: McpServerConfig, row: UserConnection | undefined): [ConnectionRow, Grant] {
    if (row !== undefined && isStopped({ ...row, id: row.user_id, revision: 0, memberships: [] }))
      throw forbidden('user_blocked', 'The user is blocked, deactivated or deleted.');
    if (row === undefined)
      throw forbidden('mcp_not_connected', `Connect your account to the MCP server "${server.name}" at ${this.page}.`);
    if (row.secret === null || row.binding !== bindingOf(server, row)) {
      const message = `Your connection to the MCP server "${server.name}" has ended. Connect again at ${this.page}.`;
      throw forbidden('mcp_not_connected', message);
    }
    return [row, openGrant(this.encryption, row, row.secret)];
  }

  private refresh(server: McpServerConfig, row: ConnectionRow, grant: Grant, held: ConnectionState): void {
    held.refreshing ??= this.refresher
      .refresh(server, row, grant)
      .catch((thrown: unknown) => {
        held.failure = { error: GatewayError.from(thrown), until: Date.now() + PAUSE_MS };
        logger.warn(held.failure.error.message);
      })
      .finally(() => (held.refreshing = held.read = undefined));
  }

  private of(server: string, userId: string): ConnectionState {
    const key = `${server} ${userId}`;
    let held = this.held.get(key);
    if (held === undefined) this.held.set(key, (held = { versions: new WeakMap() }));
    return held;
  }

  private sweep(): void {
    for (const [key, { read, refreshing }] of this.held)
      if (refreshing === undefined && performance.now() - (read?.at ?? 0) > IDLE_MS) this.held.delete(key);
  }
}
