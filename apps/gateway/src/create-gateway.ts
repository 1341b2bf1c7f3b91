import { NestFactory } from '@nestjs/core';
import type { NestFastifyApplication } from '@nestjs/platform-fastify';
import { ConfigStore, type ConfigOptions } from '@sluice/config';
import { loadLitellmModule, usesLitellm } from '@sluice/litellm';
import { GatewayLogger } from '@sluice/logging';
import { PRESETS } from '@sluice/providers';
import { startDemo } from './demo';
import { GatewayModule } from './gateway.module';
import { configureServer, createAdapter } from './http-server';

/** The whole application, ready to listen. Throws `ConfigError` if the configuration is wrong. */
export async function createGateway(flags: ConfigOptions['flags']): Promise<NestFastifyApplication> {
  const module = GatewayModule.forRoot(
    { flags, vendors: PRESETS, startDemo },
    usesLitellm() ? [await loadLitellmModule()] : [],
  );
  const options = { logger: false, abortOnError: false, bodyParser: false } as const;
  const app = await NestFactory.create<NestFastifyApplication>(module, createAdapter(), options);
  app.useLogger(app.get(GatewayLogger));
  configureServer(app, app.get(ConfigStore));
  return app.init();
}
