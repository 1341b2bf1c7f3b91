import { Module } from '@nestjs/common';
import { ModelDiscovery } from './model-discovery';
import { Providers } from './providers';

@Module({ providers: [Providers, ModelDiscovery], exports: [Providers, ModelDiscovery] })
export class ProvidersModule {}
