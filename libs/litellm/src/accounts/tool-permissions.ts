import { isDeepStrictEqual } from 'node:util';
import type { McpServerConfig } from '@sluice/catalog';
import { isToolPattern, splitToolPattern } from '@sluice/config';
import type { Settings, ToolPermission } from './facts';
import type { Fields, Refuse } from './fields';

export type KnownServer = Pick<McpServerConfig, 'name' | 'litellm'>;

export const NO_PERMISSION: ToolPermission = { mcp_servers: [], mcp_access_groups: [], mcp_tool_permissions: {} };

/** Reads the MCP fields of an `object_permission`. As in LiteLLM, an absent field keeps its value. */
export function readPermission(fields: Fields, before: ToolPermission): ToolPermission {
  const byServer = fields.record('mcp_tool_permissions');
  const lists = fields.within('mcp_tool_permissions', byServer ?? {});
  const list = (name: 'mcp_servers' | 'mcp_access_groups'): readonly string[] => fields.texts(name) ?? before[name];
  return {
    mcp_servers: list('mcp_servers'),
    mcp_access_groups: list('mcp_access_groups'),
    mcp_tool_permissions: byServer
      ? Object.fromEntries(Object.keys(byServer).map((server) => [server, lists.texts(server) ?? []]))
      : before.mcp_tool_permissions,
  };
}

/**
 * Converts a permission to `tools`, which is `undefined` if it names nothing. Whatever cannot be converted goes to
 * `refuse` and is left out, so the list then allows less than LiteLLM did, and never more.
 */
export function toTools(
  permission: ToolPermission,
  servers: readonly KnownServer[],
  refuse: Refuse,
): string[] | undefined {
  if (isDeepStrictEqual(permission, NO_PERMISSION)) return undefined;
  const find = (field: keyof ToolPermission, given: string): string[] => {
    const kind = field === 'mcp_access_groups' ? 'groups' : 'names';
    const found = servers.filter(({ litellm }) => litellm?.[kind].includes(given)).map(({ name }) => name);
    if (found.length === 0) refuse(field, `names ${JSON.stringify(given)}, for which Sluice has no MCP server`);
    if (found.length < 2 || kind === 'groups') return found;
    refuse(field, `names ${JSON.stringify(given)}, which several MCP servers are called`);
    return [];
  };
  const patterns = new Map<string, string[]>();
  for (const [given, tools] of Object.entries(permission.mcp_tool_permissions)) {
    for (const server of find('mcp_tool_permissions', given)) {
      const exact = tools
        .map((tool) => `${server}/${tool}`)
        .filter((tool) => isToolPattern(tool) && !tool.includes('*'));
      if (exact.length < tools.length) refuse('mcp_tool_permissions', 'must hold the exact names of tools');
      patterns.set(server, patterns.get(server)?.filter((tool) => exact.includes(tool)) ?? exact);
    }
  }
  for (const field of ['mcp_servers', 'mcp_access_groups'] as const)
    for (const server of permission[field].flatMap((given) => find(field, given)))
      if (!patterns.has(server)) patterns.set(server, [`${server}/*`]);
  return [...new Set([...patterns.values()].flat())].sort();
}

/** Returns an account's permission as it was given, or else as it follows from a list that has been set since. */
export function permissionOf({ tools, litellm }: Settings): ToolPermission | undefined {
  if (tools === undefined) return undefined;
  if (isDeepStrictEqual(litellm?.object_permission?.tools, tools)) return litellm?.object_permission?.given;
  const byServer = new Map<string, string[]>();
  for (const [server, tool] of tools.map(splitToolPattern))
    byServer.set(server, [...(byServer.get(server) ?? []), tool]);
  return {
    mcp_servers: [...byServer.keys()],
    mcp_access_groups: [],
    mcp_tool_permissions: Object.fromEntries([...byServer].filter(([, names]) => !names.includes('*'))),
  };
}
