import { Module, type DynamicModule, type Type } from '@nestjs/common';
import { AdminModule } from '@sluice/admin';
import { CatalogModule, Configuration } from '@sluice/catalog';
import { ConfigModule } from '@sluice/config';
import { ConsoleModule } from '@sluice/console';
import { CoreModule } from '@sluice/core';
import { HealthModule } from '@sluice/health';
import { HttpServerModule } from '@sluice/http-server';
import { InferenceModule } from '@sluice/inference';
import { LoggingModule } from '@sluice/logging';
import { McpModule } from '@sluice/mcp';
import { MetricsModule } from '@sluice/metrics';
import { TracingModule } from '@sluice/tracing';
import { ModelFactsStarter } from './model-facts-starter';
import { Shutdown } from './shutdown';

@Module({
  imports: [
    CoreModule,
    LoggingModule,
    HttpServerModule,
    InferenceModule,
    McpModule,
    AdminModule,
    ConsoleModule,
    HealthModule,
    MetricsModule,
    TracingModule,
  ],
  providers: [ModelFactsStarter, Shutdown],
})
export class GatewayModule {
  static forRoot(configuration: Configuration, adapters: readonly Type[]): DynamicModule {
    return {
      module: GatewayModule,
      imports: [ConfigModule.forRoot(configuration.config), CatalogModule.forRoot(configuration), ...adapters],
    };
  }
}
