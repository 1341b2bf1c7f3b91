export { ExportsModule } from './exports.module';
export { Outbox } from './outbox';
