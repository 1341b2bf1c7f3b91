import { NestFactory } from '@nestjs/core';
import { ConfigModule, ConfigStore, type ConfigOptions, type Snapshot } from '@sluice/config';
import { PRESETS } from '@sluice/providers';

/** The configuration as `serve` would load it. It starts and writes nothing. */
export async function loadSnapshot(flags: ConfigOptions['flags']): Promise<Snapshot> {
  const module = ConfigModule.forRoot({
    flags,
    vendors: PRESETS,
    startDemo: () => Promise.resolve('http://127.0.0.1/v1'),
  });
  const context = await NestFactory.createApplicationContext(module, { logger: false, abortOnError: false });
  const snapshot = context.get(ConfigStore).current;
  await context.close();
  return snapshot;
}
