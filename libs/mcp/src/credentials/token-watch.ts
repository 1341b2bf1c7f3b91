import type { Principal } from '@sluice/auth';
import type { McpServerConfig } from '@sluice/catalog';
import type { ServerCredentials } from './server-credentials';

/** Checks each of a stream's connections by itself, so that one's slow refresh cannot hide another's disconnect. */
export class TokenWatch {
  /** The servers that have no check under way. */
  private readonly idle: McpServerConfig[] = [];
  private readonly checking = new Set<McpServerConfig>();
  private isLost = false;

  constructor(
    private readonly credentials: ServerCredentials,
    private readonly principal: Principal,
  ) {}

  add(servers: readonly McpServerConfig[]): void {
    this.idle.push(...servers.filter(({ oauth }) => oauth?.grant === 'user'));
  }

  /** Begins new checks, and returns true if an earlier one failed, or is held up by the database. */
  isAnyLost(): boolean {
    for (const server of this.idle.splice(0)) void this.check(server);
    return this.isLost || [...this.checking].some((server) => this.credentials.isUnconfirmed(server, this.principal));
  }

  private async check(server: McpServerConfig): Promise<void> {
    this.checking.add(server);
    try {
      await this.credentials.tokenFor(server, this.principal);
      this.checking.delete(server);
      this.idle.push(server);
    } catch {
      this.isLost = true;
    }
  }
}
