import { Logger } from '@nestjs/common';
import { Subject, type Observable } from 'rxjs';
import {
  ConfigError,
  ConfigStore,
  SecretFiles,
  configPath,
  keepStartupSettings,
  loadEnvironment,
  peekAt,
  type Environment,
} from '@sluice/config';
import { Catalog } from '../catalog';
import { describeProblems, newProblems } from '../stored/entry-problems';
import { entryKey, type MergedCatalog, type StoredEntry } from '../stored/stored-entry';
import { NoProviderError, loadConfiguration, type LoadOptions, type LoadedConfiguration } from './load-configuration';
import { deploymentsLost } from './skipped-deployments';

export interface OpenOptions extends LoadOptions {
  /** Starts the fake provider and returns its base URL. Called only if no provider is configured. */
  readonly startDemo: () => Promise<string>;
}

/**
 * Owns the `ConfigStore` and the `Catalog`, and reloads them together, because one file declares both. The
 * catalog also has the entries that the database supplies.
 */
export class Configuration {
  readonly config: ConfigStore;
  readonly catalog: Catalog;
  /** The files that stored entries refer to. */
  readonly storedFiles = new SecretFiles();
  private readonly logger = new Logger('config');
  private readonly outcomes = new Subject<'ok' | 'error'>();
  private loaded: LoadedConfiguration;
  /** Absent while the database has not been read. */
  private stored: readonly StoredEntry[] | undefined = [];
  private merged: MergedCatalog;

  private constructor(
    private readonly load: () => LoadedConfiguration,
    /** The config file, if there is one, with its bytes as latin1 from just before the first load. */
    readonly file: { readonly path: string; readonly firstContent: string | undefined } | undefined,
    /** The files that the latest load's references named. */
    readonly secretFiles: SecretFiles,
  ) {
    this.loaded = load();
    this.merged = this.loaded.merge([]);
    this.config = new ConfigStore(this.loaded.config);
    this.catalog = new Catalog(this.loaded.catalog);
  }

  static async open(options: OpenOptions, environment: Environment): Promise<Configuration> {
    const path = configPath(options, environment);
    const file = path === undefined ? undefined : { path, firstContent: await peekAt(path) };
    const secretFiles = new SecretFiles();
    const load = (demoUrl?: string): LoadedConfiguration =>
      secretFiles.during(() => loadConfiguration({ ...options, secretFiles }, environment, demoUrl));
    try {
      return new Configuration(load, file, secretFiles);
    } catch (error) {
      if (!(error instanceof NoProviderError)) throw error;
      const demoUrl = await options.startDemo();
      return new Configuration(() => load(demoUrl), file, secretFiles);
    }
  }

  /** The result of the latest successful load. */
  get current(): LoadedConfiguration {
    return this.loaded;
  }

  /** Emits the outcome of each reload. */
  get reloads(): Observable<'ok' | 'error'> {
    return this.outcomes;
  }

  /** The number of stored entries that have a problem. */
  get problemCount(): number {
    return this.merged.problems.size;
  }

  /** Describes what is wrong with a stored entry on this replica, if anything is. */
  problemOf(entry: Pick<StoredEntry, 'kind' | 'name'>): string | undefined {
    const problems = this.merged.problems.get(entryKey(entry));
    return problems && describeProblems(problems);
  }

  /** Replaces the database's entries in the catalog. `undefined` means that they are not known. */
  useStored(stored: readonly StoredEntry[] | undefined): void {
    if (stored?.length === 0 && this.stored?.length === 0) return;
    this.stored = stored;
    const merged = this.mergeInto(this.loaded);
    for (const problem of newProblems(this.merged, merged))
      this.logger.error(`This replica cannot fully serve the stored ${problem}.`);
    this.replaceCatalog(merged);
    this.catalog.publish();
  }

  /** Loads the file again. If it has any problem, both stores keep their snapshots, and the problems are logged. */
  reload(): void {
    const old = this.loaded;
    const isNew = (warning: string): boolean => !old.warnings.includes(warning);
    let merged: MergedCatalog;
    try {
      const next = this.load();
      merged = this.mergeInto(next);
      const broken = newProblems(this.merged, merged).map((problem) => `This would break the stored ${problem}.`);
      const lost = [...deploymentsLost(old, next), ...broken];
      if (lost.length > 0) throw new ConfigError(lost);
      const config = keepStartupSettings(old.config, next.config, (message) => this.logger.warn(message));
      this.loaded = { ...next, config };
    } catch (error) {
      const problems =
        error instanceof ConfigError ? [...error.problems, ...error.warnings.filter(isNew)] : [String(error)];
      this.logger.error(`The config was not reloaded, and the old one is still in use:\n${problems.join('\n')}`);
      return this.outcomes.next('error');
    }
    const { config, warnings } = this.loaded;
    // Both snapshots are replaced before any subscriber runs, so that none sees new settings with an old catalog.
    this.config.replace(config);
    this.replaceCatalog(merged);
    this.config.publish();
    this.catalog.publish();
    for (const warning of warnings.filter(isNew)) this.logger.warn(warning);
    this.logger.log(`The config was reloaded. Models: ${merged.catalog.models.length}.`);
    this.outcomes.next('ok');
  }

  private mergeInto({ merge }: LoadedConfiguration): MergedCatalog {
    return this.storedFiles.during(() => ({ ...merge(this.stored ?? [], this.storedFiles), warnings: [] }));
  }

  private replaceCatalog(merged: MergedCatalog): void {
    this.merged = merged;
    this.catalog.replace({ ...merged.catalog, isIncomplete: this.stored === undefined });
  }
}

/** Reads `.env` and the config file. This runs before the Nest application exists, because they decide its modules. */
export async function openConfiguration(options: OpenOptions): Promise<Configuration> {
  const { environment, warnings } = await loadEnvironment();
  return Configuration.open({ ...options, warnings }, environment);
}
