import { Module } from '@nestjs/common';
import { StorageModule } from '@sluice/storage';
import { DeliveriesRepository } from './deliveries.repository';
import { Outbox } from './outbox';
import { ChunksRepository } from './s3/chunks.repository';
import { S3Export } from './s3/s3-export';

@Module({
  imports: [StorageModule],
  providers: [ChunksRepository, DeliveriesRepository, Outbox, S3Export],
  exports: [Outbox, S3Export],
})
export class ExportsModule {}
