import { Module } from '@nestjs/common';
import { StorageModule } from '@sluice/storage';
import { DeliveriesRepository } from './deliveries.repository';
import { Outbox } from './outbox';

@Module({ imports: [StorageModule], providers: [DeliveriesRepository, Outbox], exports: [Outbox] })
export class ExportsModule {}
