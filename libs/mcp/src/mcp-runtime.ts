import { Injectable, Module } from '@nestjs/common';
import { AuthModule } from '@sluice/auth';
import { HttpServerModule } from '@sluice/http-server';
import { InferenceModule } from '@sluice/inference';
import { LedgerModule } from '@sluice/ledger';
import { StorageModule } from '@sluice/storage';
import { ControlRate } from './calls/control-rate';
import { ListeningStreams } from './calls/listening-streams';
import { McpCalls } from './calls/mcp-calls';
import { MeteredCalls } from './calls/metered-calls';
import { CredentialsModule } from './credentials/credentials.module';
import { ServerCredentials } from './credentials/server-credentials';
import { Inspector } from './joined/inspector';
import { JoinedLists } from './joined/joined-lists';
import { JoinedRoute } from './joined/joined-route';
import { Links } from './links/links';
import { ParkedCalls } from './links/parked-calls';
import { UpstreamSessions } from './links/upstream-sessions';
import { ServerRoute } from './server-route';
import { ClientSessions } from './state/client-sessions';
import { Mailbox } from './state/mailbox';
import { Seal } from './state/seal';
import { SharedState } from './state/shared-state';
import { StateRepository } from './state/state.repository';
import { TaskOwners } from './state/task-owners';
import { ServerClients } from './upstream/server-clients';

/** What the rest of the gateway may use of this library, once it has been loaded. */
@Injectable()
export class McpRuntime {
  constructor(
    readonly calls: McpCalls,
    readonly inspector: Inspector,
    readonly credentials: ServerCredentials,
    private readonly clients: ServerClients,
    private readonly state: SharedState,
    private readonly mailbox: Mailbox,
  ) {}

  /** Nest calls no lifecycle hook in a module that was loaded lazily. */
  stop(): void {
    for (const part of [this.credentials, this.clients, this.state, this.mailbox]) part.stop();
  }
}

@Module({
  imports: [AuthModule, CredentialsModule, HttpServerModule, InferenceModule, LedgerModule, StorageModule],
  providers: [
    McpRuntime,
    ...[McpCalls, MeteredCalls, ListeningStreams, ControlRate],
    ...[ServerRoute, JoinedRoute, JoinedLists, Inspector],
    ...[Links, ParkedCalls, UpstreamSessions, ServerClients],
    ...[ClientSessions, Mailbox, Seal, SharedState, StateRepository, TaskOwners],
  ],
})
export class McpRuntimeModule {}
