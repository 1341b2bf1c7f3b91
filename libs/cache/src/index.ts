export { CacheModule } from './cache.module';
export { readDirectives, type Directives } from './directives';
export { Purges } from './purges';
export { ALL, ResponseCache, modelScope } from './response-cache';
export type { CacheHit, CacheSlot } from './slot';
