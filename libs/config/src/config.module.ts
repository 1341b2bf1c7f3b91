import { Module, type DynamicModule } from '@nestjs/common';
import { ConfigModule as EnvironmentModule } from '@nestjs/config';
import { ConfigReloader } from './config-reloader';
import { ConfigStore } from './config-store';
import { readDotEnv } from './dot-env';
import type { Environment } from './environment';
import type { ConfigOptions } from './load-config';

/** Reads the environment and the file, before there is an application, since they decide which modules it has. */
export async function openConfig(options: ConfigOptions): Promise<ConfigStore> {
  const { variables: fromFile, warnings } = readDotEnv();
  await EnvironmentModule.forRoot({
    ignoreEnvFile: true,
    // @nestjs/config copies what this returns into the process's environment, where that has no value yet.
    validate: (variables: Environment) => ({ ...fromFile, ...variables }),
  });
  return ConfigStore.open({ ...options, warnings }, { ...process.env });
}

@Module({})
export class ConfigModule {
  static forRoot(store: ConfigStore): DynamicModule {
    const providers = [{ provide: ConfigStore, useValue: store }, ConfigReloader];
    return { module: ConfigModule, global: true, providers, exports: [ConfigStore] };
  }
}
