import { NestFactory } from '@nestjs/core';
import type { NestFastifyApplication } from '@nestjs/platform-fastify';
import { openConfiguration } from '@sluice/catalog';
import type { ConfigOptions } from '@sluice/config';
import { configureServer, createAdapter } from '@sluice/http-server';
import { RESPONSE_HEADERS } from '@sluice/inference';
import { LITELLM_FORMAT, loadLitellmModule, usesLitellm } from '@sluice/litellm';
import { GatewayLogger } from '@sluice/logging';
import { PRESETS } from '@sluice/providers';
import { loadScimModule } from '@sluice/scim';
import { startDemo } from './demo';
import { GatewayModule } from './gateway.module';
import { ModelFactsStarter } from './model-facts-starter';

/** Creates the whole application, ready to listen. Throws a `ConfigError` if the configuration is invalid. */
export async function createGateway(flags: ConfigOptions['flags']): Promise<NestFastifyApplication> {
  const configuration = await openConfiguration({ flags, vendors: PRESETS, startDemo, otherFormat: LITELLM_FORMAT });
  const { config } = configuration;
  const adapters = usesLitellm(config.current, process.env) ? [await loadLitellmModule()] : [];
  if (config.current.settings.scimToken !== undefined) adapters.push(await loadScimModule());
  const options = { logger: false, abortOnError: false, bodyParser: false } as const;
  const module = GatewayModule.forRoot(configuration, adapters);
  const app = await NestFactory.create<NestFastifyApplication>(module, createAdapter(config.current), options);
  app.useLogger(app.get(GatewayLogger));
  configureServer(app, config, RESPONSE_HEADERS);
  // The overlay comes first, because other modules may price requests as they start.
  await app.get(ModelFactsStarter).start();
  return app.init();
}
