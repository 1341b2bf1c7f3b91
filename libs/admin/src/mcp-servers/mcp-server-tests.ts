import { performance } from 'node:perf_hooks';
import { Injectable } from '@nestjs/common';
import type { Principal } from '@sluice/auth';
import type { McpServerConfig } from '@sluice/catalog';
import { GatewayError, invalidRequest } from '@sluice/core';
import { McpLoader, type Inspection } from '@sluice/mcp';
import { StoredCatalog, entryNotFound } from '@sluice/stored-catalog';
import { Entries } from '../catalog/entries';
import type { McpServerTest, McpServerTestView, McpToolView } from './mcp-server.dto';

const MAX_TOOLS = 2000;
const MAX_NAME_LENGTH = 200;
const MAX_TEXT_LENGTH = 1000;

/** Tries an MCP server's URL and credentials, under the same rules as saving them. No tool is called. */
@Injectable()
export class McpServerTests {
  constructor(
    private readonly entries: Entries,
    private readonly stored: StoredCatalog,
    private readonly loader: McpLoader,
  ) {}

  async run(principal: Principal, test: McpServerTest): Promise<McpServerTestView> {
    const server = await this.configOf(test);
    const { inspector } = await this.loader.load();
    const startedAt = performance.now();
    const result = await inspector.inspect(server, principal).catch((thrown: unknown) => GatewayError.from(thrown));
    const duration_ms = Math.round(performance.now() - startedAt);
    if (result instanceof GatewayError) {
      const error = shown(server, result.message, MAX_TEXT_LENGTH);
      return { ok: false, error, error_code: result.code, revision: null, tools: null, tool_count: null, duration_ms };
    }
    return {
      ok: true,
      error: null,
      error_code: null,
      revision: result.revision,
      tools: result.tools.slice(0, MAX_TOOLS).map((tool) => toTool(server, tool)),
      tool_count: result.tools.length,
      duration_ms,
    };
  }

  private async configOf(test: McpServerTest): Promise<McpServerConfig> {
    const { name, catalog } = await this.entries.preview('mcp_server', test, 'unsaved-server');
    const server = catalog.mcpServers.get(name);
    if (server !== undefined) return server;
    if (this.stored.find('mcp_server', name) === undefined) throw entryNotFound('mcp_server', name);
    throw invalidRequest('invalid_value', `The MCP server "${name}" is not served. Its "problem" gives the cause.`);
  }
}

function toTool(server: McpServerConfig, { name, description }: Inspection['tools'][number]): McpToolView {
  return {
    name: shown(server, name, MAX_NAME_LENGTH),
    description: description === undefined ? null : shown(server, description, MAX_TEXT_LENGTH),
    hidden: !server.exposes(name),
    price_usd: (server.toolPrices.get(name) ?? server.price) / 1e9,
  };
}

/** Cuts a server's text to a length, after removing any stored header that it quotes. */
function shown({ headers }: McpServerConfig, text: string, maxLength: number): string {
  const scrubbed = [...headers.values()].reduce((rest, secret) => secret.scrub(rest), text);
  return (scrubbed.length > maxLength ? `${scrubbed.slice(0, maxLength - 1)}…` : scrubbed).toWellFormed();
}
