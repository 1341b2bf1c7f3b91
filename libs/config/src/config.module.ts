import { Module, type DynamicModule } from '@nestjs/common';
import { ConfigStore } from './config-store';

@Module({})
export class ConfigModule {
  static forRoot(store: ConfigStore): DynamicModule {
    const providers = [{ provide: ConfigStore, useValue: store }];
    return { module: ConfigModule, global: true, providers, exports: [ConfigStore] };
  }
}
