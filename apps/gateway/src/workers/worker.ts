import { Logger } from '@nestjs/common';
import type { NestFastifyApplication } from '@nestjs/platform-fastify';
import { Configuration } from '@sluice/catalog';
import { Readiness } from '@sluice/health';
import { GatewayLogger, LogOutput } from '@sluice/logging';
import { MetricsPage, type MetricFamily } from '@sluice/metrics';
import { announce, logWarnings } from '../announce';
import { createGateway } from '../create-gateway';
import { listen } from '../listen';
import { logObserverErrors } from '../observer-errors';
import { Shutdown } from '../shutdown';
import { onStopSignal } from '../stop-signals';
import type { WorkerLaunch } from './messages';
import { PrimaryLink } from './primary-link';
import { checkSharedSettings, sharedSettingsOf } from './shared-settings';
import { WorkerLogger } from './worker-logger';

const ALIVE_MS = 1000;

/** Runs the gateway in a worker process, which listens, reloads and stops when the primary tells it to. */
export async function runWorker({ flags, version, workers, shared }: WorkerLaunch): Promise<void> {
  const isFirst = shared === undefined;
  let named!: WorkerLogger;
  const app = await createGateway(flags, {
    workers,
    checkConfig: (config) => shared && checkSharedSettings(config, shared),
    wrapLogger: (logger) => (named = new WorkerLogger(logger, workers.number, isFirst)),
  });
  named.mutesWarnings = false;
  const logger = new Logger('gateway');
  // These messages are about the whole gateway, so they do not name the worker.
  const unnamed = {
    log: (message: string): void => app.get(GatewayLogger).log(message, 'gateway'),
    warn: (message: string): void => app.get(GatewayLogger).warn(message, 'gateway'),
  };
  if (isFirst) logWarnings(app, unnamed);
  logObserverErrors(logger);

  const primary = new PrimaryLink();
  setInterval(() => void primary.send({ type: 'alive' }), ALIVE_MS);
  primary.on('reload', () => app.get(Configuration).reload());
  stopOnRequest(app, primary, shareMetrics(app.get(MetricsPage), primary, logger));

  const [permission, started] = [primary.next('listen'), primary.next('started')];
  const config = app.get(Configuration).config.current;
  void primary.send({ type: 'loaded', prettyLog: app.get(LogOutput).pretty, shared: sharedSettingsOf(config) });
  const url = await listen(app, (await permission).port);
  if (isFirst) void started.then(() => announce(app, unnamed, version, url));
}

/** Serves the metrics of all workers on this one's page. Returns a function that sends the primary this one's own. */
function shareMetrics(page: MetricsPage, primary: PrimaryLink, logger: Logger): () => Promise<void> {
  const scrapes = new Map<number, (metrics: readonly MetricFamily[]) => void>();
  let lastId = 0;
  page.source = (): Promise<readonly MetricFamily[]> =>
    new Promise((resolve) => {
      scrapes.set(++lastId, resolve);
      void primary.send({ type: 'scrape', id: lastId });
    });
  primary.on('page', ({ id, metrics }) => {
    scrapes.get(id)?.(metrics);
    scrapes.delete(id);
  });

  // Reports are sent one at a time, so that an older one never follows a newer one.
  let sent = Promise.resolve();
  const report = (): Promise<void> =>
    (sent = sent
      .then(async () => primary.send({ type: 'metrics', metrics: await page.own() }))
      .catch((error: unknown) => logger.error(`The metrics could not be collected: ${String(error)}`)));
  primary.on('collect', () => void report());
  return report;
}

function stopOnRequest(app: NestFastifyApplication, primary: PrimaryLink, reportMetrics: () => Promise<void>): void {
  // Only the primary can tell a signal to this worker from one to the whole process group.
  onStopSignal(() => void primary.send({ type: 'signalled' }));
  primary.on('stop', () => app.get(Readiness).markStopping());
  const hurried = primary.next('hurry');
  void Promise.race([primary.next('stop'), primary.next('retire')]).then(async ({ type }) => {
    const isAlone = type === 'retire';
    // A worker that never listened has no client to wait for.
    const hurry = app.getHttpServer().listening ? hurried : Promise.resolve();
    const code = await app.get(Shutdown).run(app, { hurry, isAlone, beforeClose: isAlone ? reportMetrics : undefined });
    process.exit(code);
  });
}
