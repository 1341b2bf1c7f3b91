import { Module } from '@nestjs/common';
import { StorageModule } from '@sluice/storage';
import { PurgeRepository } from './purge.repository';
import { Purges } from './purges';
import { ResponseCache } from './response-cache';

@Module({
  imports: [StorageModule],
  providers: [PurgeRepository, Purges, ResponseCache],
  exports: [Purges, ResponseCache],
})
export class CacheModule {}
