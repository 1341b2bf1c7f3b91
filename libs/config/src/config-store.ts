import { isDeepStrictEqual } from 'node:util';
import { Logger } from '@nestjs/common';
import { BehaviorSubject, Subject, type Observable } from 'rxjs';
import { peekAt, type Environment } from './environment';
import { NoProviderError, configPath, loadConfig, type ConfigOptions } from './load-config';
import { ConfigError } from './problems';
import { describeSection } from './section';
import { NEED_RESTART, Settings } from './settings';
import { deploymentsLost } from './skipped-deployments';
import type { Snapshot } from './snapshot';

/** Holds the current snapshot. A request keeps the one that it started with. */
export class ConfigStore {
  private readonly logger = new Logger('config');
  private readonly subject: BehaviorSubject<Snapshot>;
  private readonly outcomes = new Subject<'ok' | 'error'>();
  private snapshot: Snapshot;

  private constructor(
    private readonly load: () => Snapshot,
    /** The file, if there is one, and its bytes as latin1 from just before it was first loaded. */
    readonly file: { readonly path: string; readonly firstContent: string | undefined } | undefined,
  ) {
    this.snapshot = load();
    this.subject = new BehaviorSubject(this.snapshot);
  }

  static async open(options: ConfigOptions, environment: Environment): Promise<ConfigStore> {
    const path = configPath(options, environment);
    const file = path === undefined ? undefined : { path, firstContent: await peekAt(path) };
    try {
      return new ConfigStore(() => loadConfig(options, environment), file);
    } catch (error) {
      if (!(error instanceof NoProviderError)) throw error;
      const demoUrl = await options.startDemo();
      return new ConfigStore(() => loadConfig(options, environment, demoUrl), file);
    }
  }

  get current(): Snapshot {
    return this.snapshot;
  }

  /** The current snapshot at once, then each later one. */
  get snapshots(): Observable<Snapshot> {
    return this.subject;
  }

  get reloads(): Observable<'ok' | 'error'> {
    return this.outcomes;
  }

  /** Swaps in what the file now says. If that is wrong, the old snapshot stays and the log says why. */
  reload(): void {
    const said = this.snapshot.warnings;
    try {
      const next = this.load();
      const lost = deploymentsLost(this.snapshot, next);
      if (lost.length > 0) throw new ConfigError(lost);
      this.snapshot = this.keepingStartupSettings(next);
    } catch (error) {
      const problems =
        error instanceof ConfigError
          ? [...error.problems, ...error.warnings.filter((text) => !said.includes(text))]
          : [String(error)];
      this.logger.error(`The config was not reloaded, and the old one is still in use:\n${problems.join('\n')}`);
      return this.outcomes.next('error');
    }
    this.subject.next(this.snapshot);
    for (const warning of this.snapshot.warnings) if (!said.includes(warning)) this.logger.warn(warning);
    this.logger.log(`The config was reloaded. Models: ${this.snapshot.models.length}.`);
    this.outcomes.next('ok');
  }

  private keepingStartupSettings(next: Snapshot): Snapshot {
    const old = this.snapshot.settings;
    if (old.masterKey !== undefined && next.settings.masterKey === undefined) {
      throw new ConfigError(['settings.master_key: missing; it cannot be removed without a restart']);
    }
    if ((this.snapshot.tls === undefined) !== (next.tls === undefined))
      throw new ConfigError(['settings.tls_cert_file: HTTPS cannot be turned on or off without a restart']);
    for (const [property, key] of [
      ['redisUrl', 'redis_url'],
      ['databaseUrl', 'database_url'],
    ] as const) {
      if (old[property]?.reveal() !== next.settings[property]?.reveal())
        this.logger.warn(`settings.${key} has changed, and takes effect at the next start.`);
    }
    const settings = Object.assign(new Settings(), next.settings);
    for (const { property, key } of describeSection(Settings)) {
      const name = NEED_RESTART.find((candidate) => candidate === property);
      if (name === undefined || isDeepStrictEqual(settings[name], old[name])) continue;
      this.logger.warn(`settings.${key} has changed, and takes effect at the next start.`);
      Object.assign(settings, { [name]: old[name] });
    }
    return { ...next, settings };
  }
}
