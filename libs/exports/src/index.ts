export { DeliveriesRepository } from './deliveries.repository';
export { ExportsModule } from './exports.module';
export { Outbox } from './outbox';
