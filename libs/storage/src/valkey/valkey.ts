import { Logger, type OnApplicationShutdown } from '@nestjs/common';
import { BehaviorSubject, Subject, filter, firstValueFrom, race, timer, type Observable } from 'rxjs';
import { ConfigError, type StartupConfig, type ValkeyConfig } from '@sluice/config';
import { Throttle, formatDuration } from '@sluice/core';
import { connectValkey, type ValkeyClient } from './connect-valkey';
import { ValkeySetupError, checkValkey, connectionFailure, isReplyError, isSharded } from './valkey-setup';

export type { ValkeyClient };

const PROBE_MS = 250;
const START_WAIT_MS = 3000;
const WARN_EVERY_MS = 10_000;

const logger = new Logger('storage');

/**
 * The connection to Valkey or Redis. Every call has a deadline. After one call fails, the rest fail immediately until a
 * probe succeeds, so requests do not wait during an outage.
 */
export class Valkey implements OnApplicationShutdown {
  /** True if one script may use only keys of the same hash slot. It is assumed until the server has been reached. */
  isSharded = true;
  private readonly state = new BehaviorSubject(false);
  private readonly setupErrors = new Subject<ValkeySetupError>();
  private readonly pending = new Set<Promise<unknown>>();
  private probeTimer: NodeJS.Timeout | undefined = undefined;
  private readonly warnings = new Throttle(WARN_EVERY_MS);
  private warned = false;
  private closed = false;
  private hasAskedAboutShards = false;
  private connectionError = 'it did not answer';

  private constructor(
    /** Absent if Valkey is not configured. */
    readonly client: ValkeyClient | undefined,
    private readonly config: ValkeyConfig | undefined,
    private readonly timeout: number,
  ) {}

  /**
   * A server that does not match the URL fails start-up. An unreachable server does not, or every new replica would
   * have to wait for it.
   */
  static async open({ valkey: config, settings }: Pick<StartupConfig, 'valkey' | 'settings'>): Promise<Valkey> {
    const valkey = new Valkey(config && (await connectValkey(config)), config, settings.storeTimeout);
    if (valkey.client === undefined) return valkey;
    valkey.client.on('error', (error: Error) => valkey.noteFailure(connectionFailure(error)));
    valkey.client.on('ready', () => valkey.probe());
    valkey.client.on('close', () => valkey.recordOutage('the connection closed'));
    const outcome = await firstValueFrom(race(valkey.recovered, valkey.setupErrors, timer(START_WAIT_MS)));
    if (!(outcome instanceof ValkeySetupError)) return valkey;
    await valkey.onApplicationShutdown();
    throw new ConfigError([`REDIS_URL: ${outcome.message}`]);
  }

  get isUp(): boolean {
    return this.state.value;
  }

  get recovered(): Observable<boolean> {
    return this.state.pipe(filter(Boolean));
  }

  /** Nest's logger is not ready until the application is. */
  onModuleInit(): void {
    if (this.client !== undefined && !this.isUp) this.recordOutage(this.connectionError);
  }

  /**
   * Rejects if Valkey is down, or if the command fails or times out. A command that times out may still be executed.
   */
  run<T>(command: (client: ValkeyClient) => Promise<T>): Promise<T> {
    if (!this.isUp) return Promise.reject(new Error('Valkey is down.'));
    const result = this.withDeadline(command).catch((error: Error) => {
      this.recordOutage(error.message);
      throw error;
    });
    this.finishBeforeClosing(result);
    return result;
  }

  /** Makes the shutdown wait for work that uses the connection. */
  finishBeforeClosing(work: Promise<unknown>): void {
    const forget = (): void => void this.pending.delete(tracked);
    const tracked: Promise<unknown> = work.then(forget, forget);
    this.pending.add(tracked);
  }

  /**
   * Like `run`, for everything except counters. A command that the server rejects does not mark Valkey as down, since
   * that would affect limits.
   */
  async runOptional<T>(command: (client: ValkeyClient) => Promise<T>): Promise<T> {
    const result = await this.run((client) =>
      command(client).catch((error: unknown) => {
        if (isReplyError(error)) return error;
        throw error;
      }),
    );
    if (isReplyError(result)) throw result;
    return result;
  }

  async onApplicationShutdown(): Promise<void> {
    await Promise.all(this.pending);
    this.closed = true;
    clearTimeout(this.probeTimer);
    this.client?.disconnect();
  }

  private withDeadline<T>(command: (client: ValkeyClient) => Promise<T>): Promise<T> {
    return new Promise((resolve, reject) => {
      // If this process was stalled, the reply may be waiting to be read. `setImmediate` lets it be read first.
      const late = (): void =>
        void setImmediate(() => reject(new Error(`it did not answer within ${formatDuration(this.timeout)}`)));
      const deadline = setTimeout(late, this.timeout);
      void command(this.client as ValkeyClient)
        .then(resolve, reject)
        .finally(() => clearTimeout(deadline));
    });
  }

  private noteFailure(error: Error): void {
    this.connectionError = error.message;
    if (!(error instanceof ValkeySetupError)) return;
    const isStarting = this.setupErrors.observed;
    this.setupErrors.next(error);
    // During start-up, the failure is reported by the error that `open` throws.
    if (!isStarting) this.recordOutage(error.message);
  }

  private recordOutage(why: string): void {
    if (this.closed) return;
    const wasUp = this.isUp;
    if (wasUp) this.state.next(false);
    this.probeTimer ??= setTimeout(() => this.probe(), PROBE_MS).unref();
    if ((!wasUp && why !== this.connectionError) || !this.warnings.allow()) return;
    this.warned = true;
    logger.warn(`Valkey is unavailable (${why.slice(0, 200)}). Until it is back, this replica enforces limits alone.`);
  }

  private async check(client: ValkeyClient): Promise<void> {
    const config = this.config as ValkeyConfig;
    await checkValkey(client, config);
    // The answer must not change later, since open reservations are laid out by it.
    if (!this.hasAskedAboutShards) this.isSharded = await isSharded(client, config);
    this.hasAskedAboutShards = true;
  }

  private probe(): void {
    clearTimeout(this.probeTimer);
    this.probeTimer = undefined;
    this.withDeadline((client) => this.check(client)).then(
      () => {
        if (this.warned) logger.log('Valkey is back.');
        this.warned = false;
        if (!this.isUp && !this.closed) this.state.next(true);
      },
      (error: Error) =>
        error instanceof ValkeySetupError ? this.noteFailure(error) : this.recordOutage(error.message),
    );
  }
}
