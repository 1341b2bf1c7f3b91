import type { LoggerService } from '@nestjs/common';
import { config } from 'rxjs';

/**
 * Logs errors that rxjs subscribers throw, and leaves the subscribers subscribed. By default rxjs rethrows such an
 * error from a timer, which ends the process and every open request. An error thrown during startup still stops the
 * process, because its timer fires before the one that installs this handler.
 */
export function logObserverErrors(logger: Pick<LoggerService, 'error'>): void {
  setTimeout(() => {
    config.onUnhandledError = (error: unknown) =>
      void logger.error(`An observer failed: ${(error as Error | undefined)?.stack ?? String(error)}`);
  });
}
