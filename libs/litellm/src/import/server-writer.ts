import type { LoadedConfiguration } from '@sluice/catalog';
import { ConfigError } from '@sluice/config';
import { GatewayError } from '@sluice/core';
import { OfflineEditor, type CatalogDraft } from '@sluice/stored-catalog';
import type { KnownServer } from '../accounts/tool-permissions';
import type { Report } from './report';
import { listOf } from './source';
import { ACTOR, type Target } from './target';
import type { WantedServer } from './wanted-servers';

/** The annotation of an imported server. `version` is the entry's version, unless it has been edited in Sluice since. */
interface ServerMark {
  readonly id: string;
  readonly digest: string;
  readonly version: number;
}

/** Writes LiteLLM's stored MCP servers as one version of the stored catalog. */
export class ServerWriter {
  constructor(
    private readonly loaded: LoadedConfiguration,
    private readonly report: Report,
    /** If true, nothing is written, and only the servers of earlier imports are returned. */
    private readonly isSkipped: boolean,
  ) {}

  /** Returns the servers that LiteLLM's permissions can refer to, with those that the config declares. */
  async write(servers: readonly WantedServer[], target: Target): Promise<KnownServer[]> {
    const declared = [...this.loaded.catalog.mcpServers.values()];
    if (servers.length === 0) return declared;
    let stored: KnownServer[] = [];
    await target.batch(async ({ reader, change }) => {
      try {
        await new OfflineEditor(this.loaded).change(reader, change, { actor: ACTOR, action: 'import' }, (draft) => {
          stored = servers.flatMap((server) => this.copy(server, draft) ?? []);
        });
      } catch (error) {
        if (!(error instanceof GatewayError) || error.status >= 500) throw error;
        throw new ConfigError([`LiteLLM's MCP servers cannot be stored. ${error.message} No account was imported.`]);
      }
    });
    return [...declared, ...stored];
  }

  private copy(server: WantedServer, draft: CatalogDraft): KnownServer | undefined {
    const { id, label } = server;
    const found = draft.list('mcp_server').find(({ annotations }) => markOf(annotations)?.id === id);
    const skip = (reason: string): undefined =>
      void this.report.add(
        'Not imported',
        `${label}: skipped, because ${reason}${found ? '. Its earlier import is still served' : ''}`,
      );
    if ('problem' in server) return skip(server.problem);
    const { fields, digest } = server;
    // A server keeps its first name, which other accounts' lists may hold.
    const name = found?.name ?? server.name;
    const known = { name, litellm: { names: listOf(fields.litellm_names), groups: listOf(fields.litellm_groups) } };
    const mark = markOf(found?.annotations);
    if (draft.isDeclared('mcp_server', name) || (found === undefined && draft.find('mcp_server', name)))
      return skip(`Sluice has another server named "${name}"`);
    if (mark?.digest === digest) return known;
    if (this.isSkipped) return skip('of --skip-models');
    if (found !== undefined && found.version !== mark?.version) {
      this.report.add('Kept as in Sluice', `${label}: changed on both sides, so no imported account is granted it`);
      return undefined;
    }
    if (found !== undefined) draft.delete('mcp_server', name);
    draft.create('mcp_server', name, fields, { litellm_server: { id, digest, version: draft.version + 1 } });
    for (const note of [`${label}: ${found ? 'changed' : 'new'}`, ...server.notes]) this.report.add('Notes', note);
    return known;
  }
}

function markOf(annotations: Readonly<Record<string, unknown>> | undefined): ServerMark | undefined {
  return annotations?.litellm_server as ServerMark | undefined;
}
