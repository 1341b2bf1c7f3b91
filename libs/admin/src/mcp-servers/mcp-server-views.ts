import { Injectable } from '@nestjs/common';
import { AccountDirectory } from '@sluice/accounts';
import { Principal, ToolGrants } from '@sluice/auth';
import { Catalog } from '@sluice/catalog';
import { StoredCatalog, entryNotFound } from '@sluice/stored-catalog';
import { Entries } from '../catalog/entries';
import { pageByName } from '../paging';
import type { PageQuery } from '../paging.dto';
import { accountListsOf } from '../policies/account-lists';
import type { McpServerPage, McpServerView } from './mcp-server.dto';

/** Shows the MCP servers that a principal may see. Only an admin sees URLs, definitions and servers that are not served. */
@Injectable()
export class McpServerViews {
  constructor(
    private readonly catalog: Catalog,
    private readonly stored: StoredCatalog,
    private readonly entries: Entries,
    private readonly directory: AccountDirectory,
  ) {}

  async list(principal: Principal, query: PageQuery): Promise<McpServerPage> {
    const { data, next_cursor } = pageByName(await this.visibleTo(principal), query, (name) => name);
    return { data: data.map((name) => this.toView(principal, name)), next_cursor };
  }

  async one(principal: Principal, name: string): Promise<McpServerView> {
    if (!(await this.visibleTo(principal)).includes(name)) throw entryNotFound('mcp_server', name);
    return this.toView(principal, name);
  }

  /** Returns the servers' names. A viewer who is confined to no team sees every server that is served. */
  private async visibleTo(principal: Principal): Promise<string[]> {
    if (principal.role === 'admin') {
      await this.stored.refresh();
      return this.entries.namesWith('mcp_server', [...this.catalog.current.mcpServers.values()]);
    }
    const names = [...this.catalog.current.mcpServers.keys()];
    if ((principal.confinedTo ?? principal.confinedToUser) === undefined) return names;
    const organization = principal.accounts.filter(({ kind }) => kind === 'organization');
    const lists = (await accountListsOf(principal, this.directory)).map((accounts) => [...accounts, ...organization]);
    const grants = [principal, ...lists.map((accounts) => new Principal(principal.keyId, accounts))].map(
      (one) => new ToolGrants(one),
    );
    return names.filter((name) => grants.some((grant) => grant.coverage(name) !== 'none'));
  }

  private toView({ role }: Principal, name: string): McpServerView {
    const server = this.catalog.current.mcpServers.get(name);
    const isAdmin = role === 'admin';
    return {
      ...this.entries.view('mcp_server', name, isAdmin),
      served: server !== undefined,
      description: server?.description ?? null,
      url: isAdmin && server ? server.url.replace(/\?.*/s, '') : null,
      oauth: server?.oauth?.grant ?? null,
    };
  }
}
