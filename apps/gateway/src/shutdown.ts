import { Injectable, Logger, type INestApplication } from '@nestjs/common';
import { firstValueFrom, fromEvent, merge, race, share, take, throttleTime, timer } from 'rxjs';
import { ConfigStore } from '@sluice/config';
import { Readiness } from '@sluice/health';
import { HttpServer, OpenRequests } from '@sluice/http-server';
import { OpenCalls } from '@sluice/inference';
import { Ledger } from '@sluice/ledger';
import { LogOutput } from '@sluice/logging';

/** The time allowed for each final step, which is instant unless a client or the log's reader has stalled. */
const FINAL_STEP_TIMEOUT_MS = 1000;
/** A signal that comes this soon after another counts as the same signal. */
const REPEAT_MS = 250;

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

  onSignals(app: INestApplication): void {
    const signals = merge(fromEvent(process, 'SIGTERM'), fromEvent(process, 'SIGINT')).pipe(
      // At a terminal, Ctrl-C arrives twice: once directly, and once forwarded by npm.
      throttleTime(REPEAT_MS),
      share(),
    );
    // This subscription is never closed, so that no signal ever has its default effect of killing the process.
    signals.subscribe();
    signals
      .pipe(take(1))
      .subscribe(() => void this.run(app, firstValueFrom(signals)).then((code) => process.exit(code)));
  }

  /** Runs the shutdown steps and returns the exit code. `secondSignal` skips the waiting, but none of the steps. */
  private async run(app: INestApplication, secondSignal: Promise<unknown>): Promise<number> {
    const ledger = app.get(Ledger);
    const { drainDelay, drainTimeout } = this.config.current.settings;
    this.logger.log(`Shutting down. Open requests: ${this.open.count}.`);
    this.readiness.markStopping();
    this.open.startClosing();
    await within(drainDelay, secondSignal);

    this.server.stopAccepting();
    await within(drainTimeout, secondSignal, this.open.drained());

    if (this.open.count > 0) this.logger.warn(`Ending the requests that are still open: ${this.open.count}.`);
    this.calls.abortAll();
    await within(FINAL_STEP_TIMEOUT_MS, this.open.drained());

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
