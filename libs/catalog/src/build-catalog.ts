import { Settings } from '@sluice/config';
import type { GuardrailConfig } from './guardrails/guardrails';
import { readMcpServer } from './mcp/read-mcp-server';
import { readModels } from './models/read-models';
import { readProvider, type ProviderContext } from './providers/read-providers';
import type { CatalogSnapshot, ProviderConfig } from './snapshot';
import { reportInSource, servedBy, type CatalogSource } from './sources/catalog-source';

export interface CatalogContext extends ProviderContext {
  /** The settings, some of which are defaults for every model. */
  readonly settings: Settings;
  /** The result of `readGuardrails` for the same sources. Guardrails are read first, because keys and teams name them. */
  readonly guardrails: ReadonlyMap<string, GuardrailConfig | undefined>;
}

/** Merges and validates the sources. The result is valid only if no source was given a problem to report. */
export function buildCatalog(sources: readonly CatalogSource[], context: CatalogContext): CatalogSnapshot {
  const report = reportInSource(sources);
  const providers = new Map<string, ProviderConfig | undefined>();
  const rawModels = new Map(sources.flatMap(({ models = [] }) => [...models]));
  for (const source of sources) {
    for (const [name, raw] of source.providers) {
      const provider = readProvider(name, raw, context, source.report);
      if (source.isDiscovered && provider === undefined) continue;
      providers.set(name, provider);
      if (source.isDiscovered && !rawModels.has(`${name}/*`)) rawModels.set(`${name}/*`, servedBy(name, '*'));
    }
  }
  // With an encryption key, the models may all be stored in the database.
  if (providers.size > 0 && rawModels.size === 0 && context.settings.encryptionKey === undefined)
    report(['models'], 'missing; expected at least one model');
  const servers = sources.flatMap(({ mcpServers = [], report }) =>
    [...mcpServers].flatMap(([name, raw]) => readMcpServer(name, raw, context, report) ?? []),
  );
  return {
    providers: [...providers.values()].filter((provider) => provider !== undefined),
    models: readModels(rawModels, { ...context, providers, report }),
    guardrails: context.guardrails as ReadonlyMap<string, GuardrailConfig>,
    mcpServers: new Map(servers.map((server) => [server.name, server])),
    drains: [],
    unservedModels: [],
    isIncomplete: false,
  };
}
