import { Injectable, type BeforeApplicationShutdown } from '@nestjs/common';
import { LazyModuleLoader } from '@nestjs/core';
import type { McpRuntime } from './mcp-runtime';

/** Loads the MCP gateway on first use, since a server can be added at any time and most gateways have none. */
@Injectable()
export class McpLoader implements BeforeApplicationShutdown {
  /** Absent until `load` has finished. */
  loaded: McpRuntime | undefined = undefined;
  private loading: Promise<McpRuntime> | undefined = undefined;

  constructor(private readonly modules: LazyModuleLoader) {}

  load(): Promise<McpRuntime> {
    return (this.loading ??= import('./mcp-runtime.js').then(async ({ McpRuntime, McpRuntimeModule }) => {
      const module = await this.modules.load(() => McpRuntimeModule, { logger: false });
      return (this.loaded = module.get<McpRuntime, McpRuntime>(McpRuntime));
    }));
  }

  beforeApplicationShutdown(): void {
    this.loaded?.stop();
  }
}
