import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import type { McpServerConfig } from '@sluice/catalog';
import { Encryption } from '@sluice/encryption';
import { ConnectionRepository, type ConnectionRow } from './connection.repository';
import { sealGrant, type Grant } from './grant';
import { OauthClients } from './oauth-clients';
import { OauthError } from './oauth-error';
import { REQUEST_TIMEOUT_MS } from './oauth-http';
import { TokenEndpoint, type Tokens } from './token-endpoint';

export const LEASE_MS = 2 * REQUEST_TIMEOUT_MS;
/** No replica refreshes a connection again for this long, whether the last refresh worked or not. */
export const PAUSE_MS = 1000;
const STORE_RETRY_MS = 500;
const STORE_ATTEMPTS = 120;

/** Refreshes a user's tokens under a lease, since an issuer may revoke the grant if a refresh token is used twice. */
@Injectable()
export class Refresher {
  constructor(
    private readonly repository: ConnectionRepository,
    private readonly endpoint: TokenEndpoint,
    private readonly clients: OauthClients,
    private readonly encryption: Encryption,
  ) {}

  /** Does nothing if another replica takes the lease first. The outcome is in the database. */
  async refresh(server: McpServerConfig, row: ConnectionRow, grant: Grant): Promise<void> {
    const { refresh: refresh_token } = grant.tokens;
    if (refresh_token === undefined) return void (await this.repository.expire(row));
    const leased = { ...row, leased_until: Date.now() + LEASE_MS };
    if (!(await this.repository.lease(row, leased.leased_until))) return;
    let tokens: Tokens;
    try {
      tokens = await this.endpoint.request(server, grant, { grant_type: 'refresh_token', refresh_token });
    } catch (error) {
      const refusal = error instanceof OauthError ? error.refusal : undefined;
      // A configured client's secret can be corrected, and then the grant works again.
      const isClientGone = refusal === 'invalid_client' && grant.registration !== undefined;
      if (isClientGone) await this.clients.forget(server, grant);
      if (isClientGone || refusal === 'invalid_grant' || refusal === 'bad_refresh_token')
        return void (await this.repository.expire(row));
      await this.repository.lease(leased, Date.now() + PAUSE_MS);
      throw error;
    }
    if (await this.store(row, sealGrant(this.encryption, row, { ...grant, tokens }))) return;
    // Revoking could also end a newer connection, for which the issuer may use the same grant.
    if ((await this.repository.find(row)) === undefined) await this.endpoint.revoke(server, grant, tokens);
  }

  /** The old refresh token may be spent, so the new one is kept through a short outage of the database. */
  private async store(row: ConnectionRow, secret: string): Promise<boolean> {
    for (let attempt = 1; ; attempt++) {
      try {
        return await this.repository.renew(row, secret, randomUUID(), Date.now() + PAUSE_MS);
      } catch (error) {
        if (attempt === STORE_ATTEMPTS) throw error;
        await sleep(STORE_RETRY_MS, undefined, { ref: false });
      }
    }
  }
}
