import type { LoggerService } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import type { NestFastifyApplication } from '@nestjs/platform-fastify';
import { openConfiguration } from '@sluice/catalog';
import type { ConfigOptions, Snapshot, Workers } from '@sluice/config';
import { configureServer, createAdapter } from '@sluice/http-server';
import { RESPONSE_HEADERS } from '@sluice/inference';
import { LITELLM_FORMAT, loadLitellmModule, usesLitellm } from '@sluice/litellm';
import { GatewayLogger } from '@sluice/logging';
import { PRESETS } from '@sluice/providers';
import { loadScimModule } from '@sluice/scim';
import { startDemo } from './demo';
import { GatewayModule } from './gateway.module';
import { ModelFactsStarter } from './model-facts-starter';

/** What is different in a process that is one of several workers. */
export interface WorkerHooks {
  readonly workers: Workers;
  /** Runs before anything is opened, and may throw a `ConfigError`. */
  checkConfig(config: Snapshot): void;
  wrapLogger(logger: LoggerService): LoggerService;
}

/** Creates the whole application, ready to listen. Throws a `ConfigError` if the configuration is invalid. */
export async function createGateway(
  flags: ConfigOptions['flags'],
  hooks?: WorkerHooks,
): Promise<NestFastifyApplication> {
  const workers = hooks?.workers;
  const configuration = await openConfiguration({
    flags,
    workers,
    vendors: PRESETS,
    startDemo,
    otherFormat: LITELLM_FORMAT,
  });
  const { config } = configuration;
  hooks?.checkConfig(config.current);
  const adapters = usesLitellm(config.current, process.env) ? [await loadLitellmModule()] : [];
  if (config.current.settings.scimToken !== undefined) adapters.push(await loadScimModule());
  const options = { logger: false, abortOnError: false, bodyParser: false } as const;
  const module = GatewayModule.forRoot(configuration, adapters);
  const app = await NestFactory.create<NestFastifyApplication>(module, createAdapter(config.current), options);
  const logger = app.get(GatewayLogger);
  app.useLogger(hooks?.wrapLogger(logger) ?? logger);
  await configureServer(app, config, RESPONSE_HEADERS);
  // The overlay comes first, because other modules may price requests as they start.
  await app.get(ModelFactsStarter).start();
  return app.init();
}
