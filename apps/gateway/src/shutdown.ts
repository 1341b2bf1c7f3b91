import { Injectable, Logger, type INestApplication } from '@nestjs/common';
import { firstValueFrom, race, timer } from 'rxjs';
import { ConfigStore } from '@sluice/config';
import { Readiness } from '@sluice/health';
import { HttpServer, OpenRequests } from '@sluice/http-server';
import { OpenCalls } from '@sluice/inference';
import { Ledger } from '@sluice/ledger';
import { LogOutput } from '@sluice/logging';
import { onStopSignal } from './stop-signals';

/** The time allowed for each final step, which is instant unless a client or the log's reader has stalled. */
const FINAL_STEP_TIMEOUT_MS = 1000;
/** A worker that stops on its own serves its open connections for this long, so that busy clients are told to move. */
const RECONNECT_MS = 1000;

export interface ShutdownOptions {
  /** Resolves to skip the waiting, but none of the steps. */
  readonly hurry: Promise<unknown>;
  /** True for a worker that stops on its own. The gateway stays ready, so no load balancer needs time to notice. */
  readonly isAlone?: boolean;
  /** Runs after the last request has ended, while the stores are still open. */
  readonly beforeClose?: () => Promise<void>;
}

/** Shuts the gateway down gracefully. The steps must run in this order so that no request or record is lost. */
@Injectable()
export class Shutdown {
  private readonly logger = new Logger('gateway');

  constructor(
    private readonly config: ConfigStore,
    private readonly readiness: Readiness,
    private readonly server: HttpServer,
    private readonly open: OpenRequests,
    private readonly calls: OpenCalls,
    private readonly output: LogOutput,
  ) {}

  /** Shuts down and exits at the first signal. A second signal skips the waiting. */
  onSignals(app: INestApplication): void {
    let skipWaiting: (() => void) | undefined;
    onStopSignal(() => {
      if (skipWaiting !== undefined) return skipWaiting();
      const hurry = new Promise<void>((resolve) => (skipWaiting = resolve));
      void this.run(app, { hurry }).then((code) => process.exit(code));
    });
  }

  /** Runs the shutdown steps and returns the exit code. */
  async run(app: INestApplication, { hurry, isAlone, beforeClose }: ShutdownOptions): Promise<number> {
    const ledger = app.get(Ledger);
    const { drainDelay, drainTimeout } = this.config.current.settings;
    this.logger.log(`Shutting down. Open requests: ${this.open.count}.`);
    this.server.startClosing();
    if (!isAlone) {
      this.readiness.markStopping();
      await within(drainDelay, hurry);
    }

    this.server.stopAccepting();
    if (isAlone) await within(RECONNECT_MS, hurry);
    await within(drainTimeout, hurry, this.open.drained());

    if (this.open.count > 0) this.logger.warn(`Ending the requests that are still open: ${this.open.count}.`);
    this.calls.abortAll();
    await within(FINAL_STEP_TIMEOUT_MS, this.open.drained());

    await within(FINAL_STEP_TIMEOUT_MS, this.server.http2Closed());
    if (beforeClose !== undefined) await within(FINAL_STEP_TIMEOUT_MS, beforeClose());
    await app.close();
    await within(FINAL_STEP_TIMEOUT_MS, this.open.drained());
    const lost = ledger.onlyInMemory;
    if (lost > 0)
      this.logger.error(
        `Requests lost from the ledger, since neither the journal nor the database could be written: ${lost}.`,
      );
    await within(FINAL_STEP_TIMEOUT_MS, this.output.written());
    return lost > 0 ? 1 : 0;
  }
}

function within(ms: number, ...events: Promise<unknown>[]): Promise<unknown> {
  return firstValueFrom(race(timer(ms), ...events));
}
