import type { LoggerService } from '@nestjs/common';
import { config } from 'rxjs';

/**
 * rxjs rethrows a subscriber's error from a timer, which ends the process and every open request with it. From now on
 * it is logged instead, and the subscriber stays subscribed. An error from the start itself still stops the start,
 * because its timer was set before this one.
 */
export function logObserverErrors(logger: Pick<LoggerService, 'error'>): void {
  setTimeout(() => {
    config.onUnhandledError = (error: unknown) =>
      void logger.error(`An observer failed: ${(error as Error | undefined)?.stack ?? String(error)}`);
  });
}
