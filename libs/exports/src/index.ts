export { DeliveriesRepository } from './deliveries.repository';
export { ExportsModule } from './exports.module';
export { Outbox } from './outbox';
export { ChunksRepository } from './s3/chunks.repository';
export { S3Export } from './s3/s3-export';
