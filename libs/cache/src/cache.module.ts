import { Module } from '@nestjs/common';
import { StorageModule } from '@sluice/storage';
import { Purges } from './purges';
import { ResponseCache } from './response-cache';

@Module({ imports: [StorageModule], providers: [Purges, ResponseCache], exports: [Purges, ResponseCache] })
export class CacheModule {}
