import { Fields } from '../accounts/fields';
import { NO_PERMISSION, readPermission, toTools, type KnownServer } from '../accounts/tool-permissions';
import type { Row } from './litellm.repository';
import type { Source } from './source';
import type { Wanted } from './wanted';
import { jsonOf } from './wanted-models';

/** Converts the MCP permissions of keys and teams. LiteLLM grants no server through any other kind of account. */
export class ToolConverter {
  constructor(
    private readonly source: Source,
    private readonly servers: readonly KnownServer[],
  ) {}

  /** Adds the tools of a key's or a team's row to its account. */
  addTo<Account extends Wanted>(wanted: Account, { object_permission_id }: Row): Account {
    const row = this.source.get('permissions', object_permission_id);
    if (row === undefined) return wanted;
    const notes: string[] = [];
    const note = (name: string, problem: string): void => void notes.push(`object_permission.${name} ${problem}`);
    const fields = new Fields({ ...row, mcp_tool_permissions: jsonOf(row.mcp_tool_permissions) }, note);
    const given = readPermission(fields, NO_PERMISSION);
    // A permission that cannot be read may hold a restriction, so it allows nothing.
    const tools = notes.length > 0 ? [] : toTools(given, this.servers, note);
    if (tools === undefined) return wanted;
    return {
      ...wanted,
      settings: { ...wanted.settings, tools },
      facts: { ...wanted.facts, object_permission: { given, tools } },
      notes: [...wanted.notes, ...notes],
    };
  }
}
