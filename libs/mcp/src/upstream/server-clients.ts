import { performance } from 'node:perf_hooks';
import { Injectable } from '@nestjs/common';
import type { Principal } from '@sluice/auth';
import { Catalog, type McpServerConfig } from '@sluice/catalog';
import { ConfigStore } from '@sluice/config';
import { Transport } from '@sluice/http-client';
import { ServerCredentials } from '../credentials/server-credentials';
import type { Json } from '../protocol/json';
import { Message } from '../protocol/message';
import { GATEWAY_META, STATELESS } from '../protocol/revisions';
import { resultOf } from './reply';
import type { Scope } from './scope';
import { ServerClient } from './server-client';

const POOL = { http2: false, keepAliveTimeout: 4000, maxConnectionAge: 5 * 60_000 };
const DISCOVERY_TTL_MS = 60_000;

/** Keeps a client for each server, and knows which revisions the server speaks. */
@Injectable()
export class ServerClients {
  private readonly clients = new WeakMap<McpServerConfig, ServerClient>();
  private readonly transports = new Map<string, Transport>();
  private readonly revisions = new WeakMap<
    McpServerConfig,
    { readonly isStateless: boolean; readonly until: number }
  >();

  constructor(
    catalog: Catalog,
    private readonly config: ConfigStore,
    private readonly credentials: ServerCredentials,
  ) {
    catalog.snapshots.subscribe(({ mcpServers }) => {
      const inUse = new Set([...mcpServers.values()].map(networkOf));
      for (const [network, transport] of this.transports) {
        if (inUse.has(network)) continue;
        this.transports.delete(network);
        // Open calls may still have messages to send.
        setTimeout(() => transport.close(), config.current.settings.requestTimeout).unref();
      }
    });
  }

  of(server: McpServerConfig): ServerClient {
    let client = this.clients.get(server);
    if (client !== undefined) return client;
    const transport =
      this.transports.get(networkOf(server)) ??
      new Transport(new URL(server.url).origin, { ...server, ...POOL }, this.config.current.settings.connectTimeout);
    this.transports.set(networkOf(server), transport);
    this.clients.set(server, (client = new ServerClient(server, transport, this.credentials, this.config)));
    return client;
  }

  /**
   * True if the server speaks the stateless revision, which it is asked at most once a minute. A tool call cannot be
   * used to find out, because it is never sent twice.
   */
  isStateless(server: McpServerConfig, scope: Scope, principal: Principal): boolean | Promise<boolean> {
    const known = this.revisions.get(server);
    if (known !== undefined && performance.now() < known.until) return known.isStateless;
    return this.discover(server, scope, principal).then((result) => result !== undefined);
  }

  /** Returns the result of `server/discover`, or `undefined` if the server speaks only session-based revisions. */
  async discover(server: McpServerConfig, scope: Scope, principal: Principal): Promise<Json | undefined> {
    const request = Message.request(0, 'server/discover', { _meta: GATEWAY_META });
    const reply = await this.of(server).send(request, { scope, principal, version: STATELESS });
    // A gateway in front of the server, or a redirect, says nothing about the server's revisions.
    if ([429, 502, 503, 504].includes(reply.status) || (reply.status >= 300 && reply.status < 400))
      resultOf(server.name, reply);
    const result = reply.message?.result;
    const isStateless = result?.get('supportedVersions')?.items.some(({ string }) => string === STATELESS) ?? false;
    // Some session-based servers fail on an unknown method, and a stateless one may only have failed for a moment.
    const until = performance.now() + (reply.status >= 500 ? DISCOVERY_TTL_MS / 60 : DISCOVERY_TTL_MS);
    this.revisions.set(server, { isStateless, until });
    return isStateless ? result : undefined;
  }

  stop(): void {
    for (const transport of this.transports.values()) transport.destroy();
  }
}

function networkOf({ name, url, ca, proxy, reach }: McpServerConfig): string {
  return JSON.stringify([name, url, ca, proxy?.reveal(), reach]);
}
