import { Module, type DynamicModule } from '@nestjs/common';
import { Catalog } from './catalog';
import { ConfigReloader } from './loading/config-reloader';
import { Configuration } from './loading/configuration';

@Module({})
export class CatalogModule {
  static forRoot(configuration: Configuration): DynamicModule {
    const providers = [
      { provide: Catalog, useValue: configuration.catalog },
      { provide: Configuration, useValue: configuration },
      ConfigReloader,
    ];
    return { module: CatalogModule, global: true, providers, exports: [Catalog, Configuration] };
  }
}
