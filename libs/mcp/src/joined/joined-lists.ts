import { performance } from 'node:perf_hooks';
import { Injectable, Logger } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import type { McpServerConfig } from '@sluice/catalog';
import { ConfigStore } from '@sluice/config';
import { GatewayError, Throttle } from '@sluice/core';
import type { Client } from '../links/link';
import { Links } from '../links/links';
import { listAll } from '../links/list-all';
import { Json } from '../protocol/json';
import { Message } from '../protocol/message';
import { META, STATELESS } from '../protocol/revisions';
import { ownerOf } from '../state/client-sessions';
import type { Reply } from '../upstream/reply';
import { Scope, timedOut } from '../upstream/scope';

const FETCH_TIMEOUT_MS = 30_000;
const logger = new Logger('mcp');

interface Fetch {
  readonly startedAt: number;
  /** The list as JSON, which each reader parses for itself, since readers edit it. */
  readonly list: Promise<Buffer>;
}

/** Fetches servers' whole lists for `/mcp`, without letting a slow server hold up the others. */
@Injectable()
export class JoinedLists {
  private readonly fetching = new Map<string, Fetch>();
  private readonly lastKnown = new LRUCache<string, Buffer>({
    maxSize: 32 * 2 ** 20,
    sizeCalculation: ({ length }, key) => length + key.length + 200,
    ttl: 24 * 60 * 60_000,
  });
  private readonly warnings = new Throttle(10_000);

  constructor(
    private readonly config: ConfigStore,
    private readonly links: Links,
  ) {}

  /** If the server is slow, returns the list that it last gave this credential, and lets the fetch go on for next time. */
  async of(client: Client, server: McpServerConfig, method: string, scope: Scope): Promise<readonly Json[]> {
    const key = `${ownerOf(client.principal)} ${server.name} ${server.url} ${method} ${client.isStateless}`;
    const { startedAt, list } = this.fetching.get(key) ?? this.start(key, client, server, method);
    const { mcpListWait } = this.config.current.settings;
    const waited = scope
      .sleep(Math.max(startedAt + mcpListWait - performance.now(), 0))
      .then(() => this.lastKnown.get(key));
    const bytes = await Promise.race([list, waited]);
    if (bytes === undefined) throw timedOut(server.name, mcpListWait);
    return Json.parse(bytes).items;
  }

  fetch(client: Client, server: McpServerConfig, method: string): Promise<Json[]> {
    return Scope.within(Math.min(FETCH_TIMEOUT_MS, server.timeout), server.name, async (scope) => {
      const link = await this.links.between(client, server, scope);
      const _meta = client.isStateless
        ? { [META.version]: STATELESS, [META.capabilities]: client.capabilities, [META.clientInfo]: client.info }
        : undefined;
      const page = (cursor: unknown): Promise<Reply> =>
        link.request(Message.request(0, method, { cursor, _meta }), { scope, emit: () => undefined });
      return listAll(server.name, method, page);
    });
  }

  private start(key: string, client: Client, server: McpServerConfig, method: string): Fetch {
    const list = this.fetch(client, server, method).then((items) => Json.of(items).toBuffer());
    const fetch = { startedAt: performance.now(), list };
    this.fetching.set(key, fetch);
    void list
      .then(
        (bytes) => this.lastKnown.set(key, bytes),
        (thrown: unknown) => {
          const { status, message } = GatewayError.from(thrown);
          this.lastKnown.delete(key);
          if (status >= 500 && this.warnings.allow())
            logger.warn(`${method} at /mcp lacks the server "${server.name}". ${message}`);
        },
      )
      .finally(() => this.fetching.delete(key));
    return fetch;
  }
}
