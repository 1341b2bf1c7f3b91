import { Logger } from '@nestjs/common';
import type { ConfigOptions } from '@sluice/config';
import { announce, logWarnings } from './announce';
import { createGateway } from './create-gateway';
import { listen } from './listen';
import { logObserverErrors } from './observer-errors';
import { Shutdown } from './shutdown';
import type { WorkerLaunch } from './workers/messages';

/** Runs the gateway as a single process. */
export async function serve(flags: ConfigOptions['flags'], version: string): Promise<void> {
  const app = await createGateway(flags);
  const logger = new Logger('gateway');
  logWarnings(app, logger);
  logObserverErrors(logger);
  app.get(Shutdown).onSignals(app);
  announce(app, logger, version, await listen(app));
}

/** Runs the gateway as one of several workers. */
export async function serveAsWorker(launch: WorkerLaunch): Promise<void> {
  return (await import('./workers/worker.js')).runWorker(launch);
}
