import { Injectable } from '@nestjs/common';
import { Authenticator, ToolGrants, type Principal } from '@sluice/auth';
import { Catalog } from '@sluice/catalog';
import { ConfigStore } from '@sluice/config';
import { GatewayError } from '@sluice/core';
import { OpenRequests } from '@sluice/http-server';
import type { LocalRequest } from '@sluice/inference';
import { overloaded } from '@sluice/limits';
import { ServerCredentials } from '../credentials/server-credentials';
import { TokenWatch } from '../credentials/token-watch';
import { Message } from '../protocol/message';
import { META } from '../protocol/revisions';
import { ClientSessions } from '../state/client-sessions';
import type { Reply } from '../upstream/reply';
import type { McpRequest } from './mcp-request';

const CHECK_MS = 400;
const MAX_DURATION_MS = 60 * 60_000;

const STREAM_ENDED = new GatewayError({
  kind: 'gateway',
  status: 503,
  code: 'stream_ended',
  message: 'The stream is over.',
});

/** Bounds the streams that wait for notifications, and ends each as soon as what it was opened under has changed. */
@Injectable()
export class ListeningStreams {
  private total = 0;
  private readonly byTenant = new Map<string, number>();

  constructor(
    private readonly config: ConfigStore,
    private readonly catalog: Catalog,
    private readonly authenticator: Authenticator,
    private readonly credentials: ServerCredentials,
    private readonly sessions: ClientSessions,
    private readonly openRequests: OpenRequests,
  ) {}

  /** Counts a stream, and returns the function that uncounts it. A tenant may take only as many as it leaves free. */
  take({ queueLane: tenant }: Principal): () => void {
    const { maxMcpStreams } = this.config.current.settings;
    const count = (change: number): void => {
      const own = (this.byTenant.get(tenant) ?? 0) + change;
      this.total += change;
      if (own === 0) this.byTenant.delete(tenant);
      else this.byTenant.set(tenant, own);
    };
    if ((this.byTenant.get(tenant) ?? 0) >= maxMcpStreams - this.total)
      throw overloaded(`${maxMcpStreams} open MCP streams`);
    count(1);
    return () => count(-1);
  }

  /** `server` is the route's server, if it has one. `listen` is the stateless client's request, which gets a last response. */
  plan(
    request: McpRequest,
    server: string | undefined,
    listen: Message | undefined,
    work: () => Promise<Reply>,
  ): LocalRequest {
    return request.control({ name: server ?? 'sluice', timeout: Infinity }, async () => {
      const release = this.take(request.call.principal);
      try {
        const tokens = new TokenWatch(this.credentials, request.call.principal);
        this.watch(request, server, await this.termsOf(request, server, tokens), tokens);
        request.keepAlive();
        return await work();
      } catch (error) {
        if (error !== STREAM_ENDED) throw error;
        request.open();
        const result = { resultType: 'complete', _meta: { [META.subscriptionId]: listen?.id } };
        return { status: 200, message: listen && Message.result(listen.id, result) };
      } finally {
        release();
      }
    });
  }

  /** A client reconnects when its stream ends, and then gets the refusal, or a stream under the new terms. */
  private watch(request: McpRequest, server: string | undefined, terms: string, tokens: TokenWatch): void {
    const endsAt = request.call.deadlines.startedAt + MAX_DURATION_MS;
    let checkAt = 0;
    request.onTick = (now): void => {
      if (this.openRequests.isClosing || now >= endsAt) return request.scope.abort(STREAM_ENDED);
      if (checkAt === Infinity && tokens.isAnyLost()) return request.scope.abort(STREAM_ENDED);
      if (now < checkAt) return;
      checkAt = Infinity;
      void this.termsOf(request, server)
        .catch(() => undefined)
        .then((current) => {
          checkAt = now + CHECK_MS;
          if (current === terms) return;
          if (server === undefined && !request.client.isStateless)
            void request.send(Message.notification('notifications/tools/list_changed'), '');
          request.scope.abort(STREAM_ENDED);
        });
    };
  }

  /** Returns a text that changes with anything that decides what the stream may carry. */
  private async termsOf({ call, client }: McpRequest, only: string | undefined, tokens?: TokenWatch): Promise<string> {
    const principal = await this.authenticator.attempt(call.request.headers);
    principal.checkBlocked();
    const grants = new ToolGrants(principal);
    const servers = [...this.catalog.current.mcpServers.values()].filter(
      ({ name }) => name === (only ?? name) && grants.coverage(name) !== 'none',
    );
    const connected = await Promise.allSettled(
      servers.map(async (server) => server.oauth && this.credentials.tokenFor(server, principal)),
    );
    tokens?.add(servers.filter((_, i) => connected[i]?.status === 'fulfilled'));
    const hasEnded = client.session?.relayed === undefined && (await this.sessions.stateOf(client.session)).hasEnded;
    return JSON.stringify([
      servers.map(({ name, url, guardrails }, i) => [name, url, guardrails, connected[i]?.status]),
      principal.accounts.map(({ policy }) => policy.tools),
      principal.guardrails,
      hasEnded,
    ]);
  }
}
