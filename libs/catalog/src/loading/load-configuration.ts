import {
  ConfigError,
  SecretFiles,
  beginLoad,
  checkNames,
  readConfig,
  type ConfigOptions,
  type Environment,
  type ListedDeployment,
  type ProviderBudgetSettings,
  type Report,
  type Snapshot,
} from '@sluice/config';
import { buildCatalog } from '../build-catalog';
import { readGuardrails } from '../guardrails/read-guardrails';
import { unmatchedTools } from '../mcp/unmatched-tools';
import type { CatalogSnapshot, Vendor } from '../snapshot';
import type { CatalogSource } from '../sources/catalog-source';
import { demoSource } from '../sources/demo-source';
import { environmentSource } from '../sources/environment-source';
import type { MergedCatalog, StoredEntry } from '../stored/stored-entry';
import { StoredMerger } from '../stored/stored-merger';
import { unmatchedBudgets } from './unmatched-budgets';

export interface LoadOptions extends ConfigOptions {
  readonly vendors: ReadonlyMap<string, Vendor>;
}

/** The result of one successful load of the file and the environment. */
export interface LoadedConfiguration {
  readonly config: Snapshot;
  /** What the file and the environment declare. */
  readonly catalog: CatalogSnapshot;
  /** The variables, including those that a file in another format sets. */
  readonly environment: () => Environment;
  /** Adds the database's entries to `catalog`. */
  readonly merge: (stored: readonly StoredEntry[], files?: SecretFiles) => MergedCatalog;
  /** Validates one entry, without making `merge` forget the entries that it has validated. */
  readonly mergeAlone: (entry: StoredEntry) => MergedCatalog;
  /** The deployments that a file in another format lists, including skipped ones. Empty for Sluice's own format. */
  readonly listedDeployments: readonly ListedDeployment[];
  /** True if no provider is configured, so that the fake provider responds. */
  readonly demo: boolean;
  readonly warnings: readonly string[];
}

const NO_PROVIDER =
  'No provider is configured. Set a variable such as OPENAI_API_KEY, or name a file with --config or SLUICE_CONFIG. To keep all providers in the database, set SLUICE_ENCRYPTION_KEY.';

/** Thrown if the only problem is that no provider is configured, so that the demo can be served instead. */
export class NoProviderError extends ConfigError {}

/** Reads the settings and the catalog, and throws one `ConfigError` with all problems of both. Uses no network. */
export function loadConfiguration(options: LoadOptions, given: Environment, demoUrl?: string): LoadedConfiguration {
  const { vendors } = options;
  const load = beginLoad(options, given);
  const { environment, sharedCa, settings, sections, report, problems, warnings, listedDeployments } = load;
  const { providers, models, mcpServers } = sections;
  const sources: CatalogSource[] = [{ providers, models, mcpServers, guardrails: sections.guardrails, report }];
  if (providers.size === 0 && settings.discoverProviders)
    sources.push(environmentSource(vendors, environment, problems));

  const guardrails = readGuardrails(sources, load);
  const config = readConfig(load, [...guardrails.keys()]);

  const isEmpty =
    mcpServers.size === 0 && sources.every((source) => source.providers.size === 0 && !source.models?.size);
  const demo = isEmpty && settings.discoverProviders && !(config.production && settings.encryptionKey !== undefined);
  if (demo) {
    if (config.production) problems.push(NO_PROVIDER);
    if (problems.length > 0) throw new ConfigError(problems, warnings);
    if (demoUrl === undefined) throw new NoProviderError([NO_PROVIDER]);
    sources.push(demoSource(demoUrl, report));
  }
  const context = { vendors, environment, sharedCa, settings, guardrails, warnings };
  const catalog = buildCatalog(sources, context);
  if (problems.length === 0) checkBudgetedProviders(config, catalog, report);
  if (problems.length > 0) throw new ConfigError(problems, warnings);

  warnings.push(...unmatchedBudgets(config, catalog), ...unmatchedTools(config, catalog));
  if (settings.masterKey !== undefined && settings.masterKey.reveal().length < 16)
    warnings.push('The master key is shorter than 16 characters, and could be guessed.');
  const merger = new StoredMerger(catalog, context);
  const merge = (stored: readonly StoredEntry[], files = new SecretFiles()): MergedCatalog =>
    merger.merge(stored, files);
  const mergeAlone = (entry: StoredEntry): MergedCatalog =>
    new StoredMerger(catalog, context).merge([entry], new SecretFiles());
  return { config, catalog, environment: () => environment, merge, mergeAlone, listedDeployments, demo, warnings };
}

/** Reports a provider budget that names an unknown provider, since it would limit nothing. */
function checkBudgetedProviders({ access }: Snapshot, catalog: CatalogSnapshot, report: Report): void {
  const known = catalog.providers.map(({ name }) => name);
  for (const { name, settings } of access.named.filter(({ kind }) => kind === 'provider')) {
    const { providers = [name] } = settings as ProviderBudgetSettings;
    if (providers.length === 0) report(['provider_budgets', name, 'providers'], 'is empty');
    checkNames('provider', providers, known, ['provider_budgets', name], report);
  }
}
