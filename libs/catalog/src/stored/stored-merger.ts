import { isRecord, rawOf, type Report, type SecretFiles } from '@sluice/config';
import { ModelPattern } from '@sluice/core';
import type { CatalogContext } from '../build-catalog';
import { inheritGuardrails } from '../guardrails/inherit-guardrails';
import type { McpServerConfig } from '../mcp/mcp-server';
import { readMcpServer } from '../mcp/read-mcp-server';
import { checkModelReferences, readModel, type ModelContext } from '../models/read-models';
import { usesCloudIdentity } from '../providers/cloud-identity';
import { readProvider } from '../providers/read-providers';
import type { CatalogSnapshot, Drain, ModelConfig, ProviderConfig } from '../snapshot';
import { StoredAccess } from './stored-access';
import { entryKey, type EntryKind, type EntryProblem, type MergedCatalog, type StoredEntry } from './stored-entry';
import { ValidEntries } from './valid-entries';

const DECLARED = 'the config declares this name too, and its entry is the one in use';
const CLOUD_IDENTITY =
  "has no credentials of its own, and a stored provider may use the gateway's cloud identity only if SLUICE_STORED_CLOUD_IDENTITY is true";
const DOT_SEGMENT = 'expected a name other than "." and "..", which the path of a URL cannot hold';

const FILE_FIELDS = ['credentials_file', 'ca_file'];

/**
 * Adds stored entries to one declared catalog, through the file's validator. The file must be valid alone, so it wins
 * every clash, and an invalid stored entry is left out without affecting the others.
 */
export class StoredMerger {
  private readonly providers = new ValidEntries<ProviderConfig>();
  private readonly servers = new ValidEntries<McpServerConfig>();
  private readonly models = new ValidEntries<ModelConfig>();

  constructor(
    private readonly declared: CatalogSnapshot,
    private readonly context: CatalogContext,
  ) {}

  merge(entries: readonly StoredEntry[], files: SecretFiles): MergedCatalog {
    const { declared, context } = this;
    const problems = new Map<string, EntryProblem[]>();
    const reporter = (kind: EntryKind): Report => {
      return ([, name, ...path], text) => {
        const key = entryKey({ kind, name: name as string });
        problems.set(key, [...(problems.get(key) ?? []), { path, text }]);
      };
    };
    const of = (kind: EntryKind): StoredEntry[] => entries.filter((entry) => entry.kind === kind);
    for (const { kind, name } of entries)
      if (kind !== 'drain' && /^\.\.?$/.test(name)) reporter(kind)([kind, name], DOT_SEGMENT);
    const access = new StoredAccess(context.settings, context.environment, files);

    const providers = new Map<string, ProviderConfig | undefined>(declared.providers.map((one) => [one.name, one]));
    this.providers.begin();
    for (const entry of of('provider')) {
      const report = reporter('provider');
      if (providers.has(entry.name)) report(['providers', entry.name], DECLARED);
      else {
        const provider = this.readProvider(entry, access, report);
        providers.set(entry.name, problems.has(entryKey(entry)) ? undefined : provider);
      }
    }
    const models = this.readModels(of('model'), { ...context, providers, report: reporter('model') }).filter(
      ({ name, targets }) =>
        targets.length > 0 && (problems.get(entryKey({ kind: 'model', name })) ?? []).every(isMissingAlternative),
    );
    const mcpServers = new Map(declared.mcpServers);
    this.servers.begin();
    for (const entry of of('mcp_server')) {
      const server = this.readServer(entry, access, reporter('mcp_server'));
      if (server !== undefined && !problems.has(entryKey(entry))) mcpServers.set(entry.name, server);
    }
    const served = new Set([...declared.models, ...models].flatMap(({ name, aliases }) => [name, ...aliases]));
    const catalog = {
      ...declared,
      mcpServers,
      providers: [...providers.values()].filter((provider) => provider !== undefined),
      models:
        models.length === 0
          ? declared.models
          : inheritGuardrails(
              [...declared.models, ...this.withWildcardGuardrails(models)],
              context.settings.guardrails,
            ),
      drains: of('drain').map(({ fields }) => fields as unknown as Drain),
      unservedModels: of('model')
        .flatMap(({ name, fields }) => [name, fields.aliases].flat())
        .filter((name): name is string => typeof name === 'string' && !served.has(name)),
    };
    return { catalog, problems };
  }

  /** A stored model takes its name's traffic from a declared wildcard, which must not lift that wildcard's guardrails. */
  private withWildcardGuardrails(models: readonly ModelConfig[]): ModelConfig[] {
    const wildcards = this.declared.models
      .filter(({ name, guardrails }) => name.includes('*') && guardrails.length > 0)
      .flatMap(({ name, aliases, guardrails }) =>
        [name, ...aliases].map((one) => ({ pattern: new ModelPattern(one), guardrails })),
      );
    return models.map((model) => {
      const names = [model.name, ...model.aliases];
      const covering = wildcards.filter(({ pattern }) => names.some((name) => pattern.match(name) !== undefined));
      return { ...model, guardrails: [...model.guardrails, ...covering.flatMap(({ guardrails }) => guardrails)] };
    });
  }

  private readProvider(entry: StoredEntry, access: StoredAccess, report: Report): ProviderConfig | undefined {
    const path = ['providers', entry.name];
    const fields = access.resolve(entry, FILE_FIELDS, path, report);
    if (fields === undefined) return undefined;
    const context = { ...this.context, reach: access.reach, warnings: [] };
    const provider = this.providers.get([entry.name, fields], withoutValues(report), (noting) =>
      readProvider(entry.name, rawOf(fields), context, noting),
    );
    if (provider !== undefined && access.reach !== undefined && usesCloudIdentity(provider))
      report(path, CLOUD_IDENTITY);
    return provider;
  }

  private readServer(entry: StoredEntry, access: StoredAccess, report: Report): McpServerConfig | undefined {
    const path = ['mcp_servers', entry.name];
    if (this.declared.mcpServers.has(entry.name)) return void report(path, DECLARED);
    const fields = access.resolve(entry, FILE_FIELDS, path, report);
    if (fields === undefined) return undefined;
    return this.servers.get([entry.name, fields], withoutValues(report), (noting) =>
      readMcpServer(entry.name, rawOf(fields), { ...this.context, reach: access.reach }, noting),
    );
  }

  private readModels(entries: readonly StoredEntry[], context: ModelContext): ModelConfig[] {
    const taken = new Set(this.declared.models.flatMap(({ name, aliases }) => [name, ...aliases]));
    this.models.begin();
    const models = entries.flatMap(({ name, fields }) => {
      if (taken.has(name)) {
        context.report(['models', name], DECLARED);
        return [];
      }
      reportUnservedProviders(name, fields.targets, context);
      const read = (report: Report): ModelConfig | undefined => readModel(name, rawOf(fields), { ...context, report });
      const isCurrent = ({ targets }: ModelConfig): boolean =>
        targets.length === (fields.targets as unknown[]).length &&
        targets.every(({ provider }) => context.providers.get(provider.name) === provider);
      return this.models.get([name, fields], context.report, read, isCurrent) ?? [];
    });
    for (const { name, targets } of models)
      if (targets.length === 0) context.report(['models', name, 'targets'], 'has no target that can be used');
    checkModelReferences(models, [...taken, ...entries.map(({ name }) => name)], context);
    return models;
  }
}

/** Reports the targets whose provider is invalid. The file's validator does not, since that fails the whole file. */
function reportUnservedProviders(model: string, targets: unknown, { providers, report }: ModelContext): void {
  for (const [i, target] of (Array.isArray(targets) ? targets : []).entries()) {
    const name = isRecord(target) && typeof target.provider === 'string' ? target.provider.trim() : '';
    if (providers.has(name) && providers.get(name) === undefined)
      report(['models', model, 'targets', i, 'provider'], `the provider "${name}" has a problem, and is not served`);
  }
}

/** An invalid value may have come from a variable or a file, so its problem does not quote it. */
function withoutValues(report: Report): Report {
  return (path, problem) => report(path, problem.replace(/, not ".*"$/s, ''));
}

/** A model that has lost one target or one fallback is still served by the rest. */
function isMissingAlternative({ path }: EntryProblem): boolean {
  return (path[0] === 'targets' && path[2] === 'provider') || String(path[0]).endsWith('fallbacks');
}
