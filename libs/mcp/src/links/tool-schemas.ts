import { LRUCache } from 'lru-cache';
import type { Principal } from '@sluice/auth';
import type { McpServerConfig } from '@sluice/catalog';
import type { Json } from '../protocol/json';

/** Remembers which of a stateless server's tools want some of their arguments repeated in headers. */
export class ToolSchemas {
  private readonly known = new LRUCache<string, ReadonlyMap<string, Json>>({ max: 1000, ttl: 60_000 });

  /** Returns the input schemas that have an `x-mcp-header`, by the names of their tools. */
  async of(
    server: McpServerConfig,
    { userId }: Principal,
    list: () => Promise<Json[]>,
  ): Promise<ReadonlyMap<string, Json>> {
    const key = `${server.name} ${server.url} ${server.oauth?.grant === 'user' ? userId : ''}`;
    let schemas = this.known.get(key);
    if (schemas !== undefined) return schemas;
    const marked = (await list()).filter((tool) => tool.get('inputSchema')?.latin1.includes('"x-mcp-header"'));
    schemas = new Map(marked.map((tool) => [tool.get('name')?.string ?? '', (tool.get('inputSchema') as Json).copy()]));
    this.known.set(key, schemas);
    return schemas;
  }
}
