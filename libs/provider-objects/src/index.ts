export { factsOf, type BatchSize, type FileFacts, type JobFacts } from './facts';
export { Jobs } from './jobs';
export { linesOf } from './json-lines';
export { objectRow, pathTo, snapshotOf, type ObjectRow } from './object-row';
export { ProviderObjects } from './provider-objects';
export { ProviderObjectsModule } from './provider-objects.module';
export { JobBill, jobPrice } from './job-bill';
export { hasUnbilledJobs } from './objects.repository';
export { storeCreatedObjects } from './store-created-objects';
