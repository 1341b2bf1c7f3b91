import type { INestApplication } from '@nestjs/common';
import { MasterKey } from '@sluice/auth';
import { Configuration } from '@sluice/catalog';
import { banner, describeWorkers } from './banner';
import { warningsFor } from './warnings';

export function logWarnings(app: INestApplication, logger: { warn(message: string): void }): void {
  for (const warning of warningsFor(app.get(Configuration).current)) logger.warn(warning);
}

/** Says that the gateway is listening: in one log line in production, and otherwise with the banner. */
export function announce(
  app: INestApplication,
  logger: { log(message: string): void },
  version: string,
  url: string,
): void {
  const { current, catalog } = app.get(Configuration);
  const loaded = { ...current, catalog: catalog.current };
  const { production, settings, workers } = loaded.config;
  if (production) return logger.log(`Sluice ${version} is listening on ${url}${describeWorkers(workers)}`);
  const stream = settings.logFormat === 'json' ? process.stderr : process.stdout;
  stream.write(banner({ version, url, loaded, keyFile: app.get(MasterKey).file }));
}
