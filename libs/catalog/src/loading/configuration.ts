import { Logger } from '@nestjs/common';
import { Subject, type Observable } from 'rxjs';
import {
  ConfigError,
  ConfigStore,
  configPath,
  keepStartupSettings,
  loadEnvironment,
  peekAt,
  type Environment,
} from '@sluice/config';
import { Catalog } from '../catalog';
import { NoProviderError, loadConfiguration, type LoadOptions, type LoadedConfiguration } from './load-configuration';
import { deploymentsLost } from './skipped-deployments';

export interface OpenOptions extends LoadOptions {
  /** Starts the fake provider and returns its base URL. Called only if no provider is configured. */
  readonly startDemo: () => Promise<string>;
}

/** Owns the `ConfigStore` and the `Catalog`, and reloads them together, because one file declares both. */
export class Configuration {
  readonly config: ConfigStore;
  readonly catalog: Catalog;
  private readonly logger = new Logger('config');
  private readonly outcomes = new Subject<'ok' | 'error'>();
  private loaded: LoadedConfiguration;

  private constructor(
    private readonly load: () => LoadedConfiguration,
    /** The config file, if there is one, with its bytes as latin1 from just before the first load. */
    readonly file: { readonly path: string; readonly firstContent: string | undefined } | undefined,
  ) {
    this.loaded = load();
    this.config = new ConfigStore(this.loaded.config);
    this.catalog = new Catalog(this.loaded.catalog);
  }

  static async open(options: OpenOptions, environment: Environment): Promise<Configuration> {
    const path = configPath(options, environment);
    const file = path === undefined ? undefined : { path, firstContent: await peekAt(path) };
    try {
      return new Configuration(() => loadConfiguration(options, environment), file);
    } catch (error) {
      if (!(error instanceof NoProviderError)) throw error;
      const demoUrl = await options.startDemo();
      return new Configuration(() => loadConfiguration(options, environment, demoUrl), file);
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

  /** Loads the file again. If it has any problem, both stores keep their snapshots, and the problems are logged. */
  reload(): void {
    const old = this.loaded;
    const isNew = (warning: string): boolean => !old.warnings.includes(warning);
    try {
      const next = this.load();
      const lost = deploymentsLost(old, next);
      if (lost.length > 0) throw new ConfigError(lost);
      const config = keepStartupSettings(old.config, next.config, (message) => this.logger.warn(message));
      this.loaded = { ...next, config };
    } catch (error) {
      const problems =
        error instanceof ConfigError ? [...error.problems, ...error.warnings.filter(isNew)] : [String(error)];
      this.logger.error(`The config was not reloaded, and the old one is still in use:\n${problems.join('\n')}`);
      return this.outcomes.next('error');
    }
    const { config, catalog, warnings } = this.loaded;
    // Both snapshots are replaced before any subscriber runs, so that none sees new settings with an old catalog.
    this.config.replace(config);
    this.catalog.replace(catalog);
    this.config.publish();
    this.catalog.publish();
    for (const warning of warnings.filter(isNew)) this.logger.warn(warning);
    this.logger.log(`The config was reloaded. Models: ${catalog.models.length}.`);
    this.outcomes.next('ok');
  }
}

/** Reads `.env` and the config file. This runs before the Nest application exists, because they decide its modules. */
export async function openConfiguration(options: OpenOptions): Promise<Configuration> {
  const { environment, warnings } = await loadEnvironment();
  return Configuration.open({ ...options, warnings }, environment);
}
