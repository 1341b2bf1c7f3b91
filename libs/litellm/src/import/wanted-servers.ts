import type { Fields, LoadedConfiguration } from '@sluice/catalog';
import { Section } from '../config/input/section';
import { rendered, resolved, type Mapping } from '../config/input/values';
import { translateServer } from '../config/mcp/server';
import { reasonToSkip } from '../config/mcp/servers';
import { Skip } from '../config/model-list/skip';
import { Notices } from '../config/notices';
import { digest } from '../stored-json';
import { decrypt, looksEncrypted } from './decrypt';
import type { Row } from './litellm.repository';
import { textOf, type Source } from './source';
import { jsonOf, saltKeys } from './wanted-models';

/** A row of `LiteLLM_MCPServerTable` as an entry of the stored catalog, or the reason why it cannot be one. */
export type WantedServer = { readonly id: string; readonly label: string } & (
  | { readonly problem: string }
  | { readonly name: string; readonly fields: Fields; readonly digest: string; readonly notes: readonly string[] }
);

/** Columns that only describe a row or its history. */
const DESCRIPTIVE =
  /^(?:created|updated|submitted|reviewed)_|^(?:server_name|status|last_health_check|health_check_error|source_url|review_notes|byok_.*)$/;
const ENCRYPTED = ['auth_value', 'client_id', 'client_secret'];

export function wantedServers(source: Source, loaded: LoadedConfiguration): WantedServer[] {
  const rows = source.all('mcpServers').sort((a, b) => String(a.server_id).localeCompare(String(b.server_id)));
  return rows.map((row) => {
    const id = String(row.server_id);
    const ownName = textOf(row.server_name) ?? textOf(row.alias) ?? id;
    const label = `MCP server "${ownName}" (${id})`;
    const notices = new Notices();
    try {
      const section = new Section(label, settingsOf(row, saltKeys(loaded)), notices);
      const { name, fields } = translateServer(ownName, section, { notices, keepsUnset: false });
      const plain = rendered(fields, resolved) as Fields;
      const problem = [...loaded.mergeAlone({ kind: 'mcp_server', name, fields: plain }).problems.values()].flat()[0];
      if (problem !== undefined) throw new Skip(`Sluice refuses it (${[...problem.path, problem.text].join(': ')})`);
      // The digest is stored, so it covers the credentials only in their encrypted form.
      const columns = Object.entries(row).filter(([column]) => !DESCRIPTIVE.test(column));
      return { id, label, name, fields: plain, digest: digest([ownName, columns]), notes: notices.lines };
    } catch (error) {
      return { id, label, problem: reasonToSkip(error) };
    }
  });
}

/** Returns a row in the form that LiteLLM's file has. */
function settingsOf(row: Row, keys: readonly string[]): Mapping {
  const { credentials, mcp_access_groups, approval_status, ...columns } = row;
  if (!['active', 'approved'].includes(textOf(approval_status) ?? 'active')) throw new Skip('it has not been approved');
  const settings = { ...columns, ...jsonOf(credentials), access_groups: mcp_access_groups } as Record<string, unknown>;
  for (const column of ['mcp_info', 'static_headers', 'env', 'tool_name_to_display_name', 'tool_name_to_description'])
    settings[column] = jsonOf(settings[column]);
  for (const name of ENCRYPTED) {
    const value = settings[name];
    if (!looksEncrypted(value)) continue;
    settings[name] = decrypt(value, ...keys);
    if (settings[name] === undefined) throw new Skip(`LITELLM_SALT_KEY does not decrypt its ${name}`);
  }
  return Object.fromEntries(Object.entries(settings).filter(([name]) => !DESCRIPTIVE.test(name))) as Mapping;
}
